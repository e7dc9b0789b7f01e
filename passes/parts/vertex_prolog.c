/* Adds the prolog that fetches a vertex shader's attributes, with the code that does so for a whole
 * shader. It runs in the hardware stage that the export slot has given the main part. */
#include "../export/export.h"
#include "../inputs/inputs.h"
#include "parts.h"

enum {
    STATE_PART,
};

static const ws_option state_keys[] = {
    [STATE_PART] = STATE_OPTION_PART,
    WS_OPTION_END,
};

static ws_needs attributes_taken(ws_context *context, ws_program *shader)
{
    ws_needs needs = {0};

    ws_remove_dead_code(shader, ws_scratch(context));
    WS_EACH_BLOCK(shader, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == WS_OP_ARGUMENT && instr->argument == WS_ARGUMENT_INPUT)
                ws_needs_add(&needs, instr->argument, instr->index);
        }
    }
    return needs;
}

/* In a merged stage the last lanes may have no vertex. They fetch element 0, which is cheaper than
 * a branch, and leaves all lanes active for the moves of what the prolog keeps. */
static void cover_spare_lanes(lowering *state)
{
    ws_program *prolog = state->program;
    ws_folder f = {.at = ws_before(prolog, prolog->first->first)};
    const ws_operand all_lanes = ws_constant(UINT64_MAX, prolog->interface.wave_size);
    const ws_operand lane = WS_BUILD(&f.at, WS_OP_COUNT_BELOW, ws_generic(32), all_lanes);
    const ws_operand counts = take_argument(&f.at, WS_ARGUMENT_WAVE_INFO, 0);
    const ws_operand has_vertex = ws_ult(&f, lane, ws_iand(&f, counts, ws_u32(UINT8_MAX)));

    WS_EACH_INSTR(prolog->first, instr) {
        if (!ws_op_has_kind(instr->op, WS_KIND_BUFFER))
            continue;
        f.at = ws_before(prolog, instr);
        instr->srcs[1] = ws_choose(&f, has_vertex, instr->srcs[1], ws_u32(0));
    }
}

static ws_status add_prolog(ws_context *context, const ws_program *shader, const ws_needs *needs)
{
    ws_program *prolog = new_part(shader->unit, WS_STAGE_VERTEX, WS_PART_PROLOG);
    lowering state = {
        .context = context,
        .program = prolog,
        .replaced = {.arena = ws_scratch(context)},
        .entry = {.at = ws_before(prolog, prolog->last->last),
                  .numbering = ws_numbering_new(prolog, ws_scratch(context))},
    };

    prolog->interface.stage = shader->interface.stage;
    prolog->interface.wave_size = shader->interface.wave_size;
    EACH_NEEDED(needs, slot, channel)
    {
        hand_over(prolog, WS_ARGUMENT_INPUT, ws_input_index(slot, channel, WS_MANNER_PLAIN),
                  build_indexed(&state.entry.at, WS_OP_INPUT, 4 * slot + channel, 0, NULL));
    }
    find_reads(&state);
    if (fetch_attributes(&state) == WS_FAILED)
        return WS_FAILED;
    ws_resolve_program(&state.replaced, prolog);
    if (is_merged(prolog))
        cover_spare_lanes(&state);
    if (prolog->interface.stage == WS_HW_HS && ws_target_has(prolog->target, WS_BUG_LS_VGPR_INIT))
        allow_for_shifted_inputs(&(exporter){.context = context, .program = prolog});
    return WS_CHANGED;
}

static ws_program *find_vertex_part(const ws_unit *unit)
{
    for (uint32_t i = 0; i < unit->programs.count; i++) {
        ws_program *program = unit->programs.items[i];

        if ((program->stages & WS_STAGE_VERTEX) && ws_takes_over(&program->interface))
            return program;
    }
    return NULL;
}

static ws_status run(ws_context *context, ws_unit *unit)
{
    ws_program *shader = find_vertex_part(unit);
    ws_needs needs;

    if (!shader)
        return WS_UNCHANGED;
    if (ws_state_int(context, STATE_PART) != LONE_VERTEX_PROLOG)
        needs = attributes_taken(context, shader);
    else if (read_needs(context, unit, LONE_VERTEX_PROLOG, &needs) == WS_FAILED)
        return WS_FAILED;
    else
        unit->programs.count = 0; /* the stand-in for the main part has served */
    return add_prolog(context, shader, &needs);
}

WS_DEFINE_PASS(.name = "add-vertex-prolog", .summary = "make the part that fetches attributes",
               .state = state_keys, .required = "generic inputs", .forbidden = "legal",
               .run_unit = run);
