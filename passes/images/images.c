/* Turns texture and texel operations into image and buffer instructions, with generic operands. */
#include "images.h"

#include <wavesmith/kit/loops.h>

enum {
    STATE_SAMPLES_AS_LAYERS
};

static const ws_option state[] = {
    [STATE_SAMPLES_AS_LAYERS] = WS_OPTION_BOOL(
        "samples-as-layers", false,
        "multisampled images without layers are bound as arrays, a layer to a sample"),
    WS_OPTION_END,
};

typedef ws_status lowerer(lowering *l);

static lowerer *lowerer_of(ws_op op)
{
    switch (op) {
    case WS_OP_TEXTURE_SAMPLE:
    case WS_OP_TEXTURE_GATHER:
        return lower_sample;
    case WS_OP_TEXTURE_LOD:
        return lower_lod_query;
    case WS_OP_TEXEL_LOAD:
        return lower_texel_load;
    case WS_OP_TEXEL_STORE:
        return lower_texel_store;
    case WS_OP_TEXEL_ATOMIC:
        return lower_texel_atomic;
    case WS_OP_TEXTURE_SIZE:
    case WS_OP_TEXTURE_LEVELS:
    case WS_OP_TEXTURE_SAMPLES:
        return lower_query;
    default:
        return NULL;
    }
}

static bool binds_images(const ws_interface *interface)
{
    for (uint32_t i = 0; i < interface->binding_count; i++) {
        if (interface->bindings[i].type > WS_DESCRIPTOR_STORAGE_BUFFER)
            return true;
    }
    return false;
}

typedef WS_LIST(ws_instr *) instr_list;

static instr_list find_operations(const ws_program *program, ws_arena *arena,
                                  uint32_t *uses_as_half)
{
    instr_list found = {0};
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (lowerer_of(instr->op))
                WS_PUSH(arena, found, instr);
            else if (instr->op == WS_OP_F2F && instr->defs[0].bits == 16 && instr->flags == 0 &&
                     ws_is_value(instr->srcs[0]))
                uses_as_half[instr->srcs[0].value]++;
        }
    }
    return found;
}

static ws_status run(ws_context *context, ws_program *program)
{
    if (!binds_images(&program->interface))
        return WS_UNCHANGED;

    uint32_t *uses_as_half = WS_NEW_ARRAY(ws_scratch(context), uint32_t, program->value_count);
    const instr_list operations = find_operations(program, ws_scratch(context), uses_as_half);
    lowering l = {
        .context = context,
        .program = program,
        .target = program->target,
        .samples_are_layers = ws_state_bool(context, STATE_SAMPLES_AS_LAYERS),
        .uses = ws_count_uses(program, ws_scratch(context)),
        .uses_as_half = uses_as_half,
        .replaced = {.arena = ws_scratch(context)},
    };
    for (uint32_t i = 0; i < operations.count; i++) {
        ws_instr *instr = operations.items[i];
        l.instr = instr;
        l.folder.at = ws_before(program, instr);
        ws_resolve_sources(&l.replaced, instr);
        if (lowerer_of(instr->op)(&l) == WS_FAILED)
            return WS_FAILED;
        ws_instr_remove(instr);
    }
    ws_resolve_program(&l.replaced, program);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "lower-images",
               .summary = "turn texture and texel operations into the chip's image instructions",
               .required = "generic", .forbidden = "inputs", .preserved = ws_control_flow_analyses,
               .state = state, .run = run);
