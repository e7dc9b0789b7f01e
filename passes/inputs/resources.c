/* Descriptors and push constants.
 *
 * Under mesa3d each descriptor set is an array of hardware descriptors behind a 32-bit pointer, and
 * the push constants take the user SGPRs that are left. Under HSA everything is in the kernarg
 * segment, and the shader makes its own descriptors. */
#include "inputs.h"

#include <wavesmith/kit/needs.h>
#include <wavesmith/kit/stages.h>

enum {
    RING_TABLE_SGPRS = 2,
    VERTEX_SGPRS = 5,    /* the buffers, three draw parameters and the view */
    FRAGMENT_SGPRS = 2,  /* the view and the sample count */
    PRIMITIVE_SGPRS = 3, /* the view, and the layouts on both sides */
    STREAMOUT_SGPRS = 2,
    MOST_SETS_IN_REGISTERS = 8,
};

/* What the program reads, as bit masks. */
typedef struct demand {
    uint64_t sets; /* those from 63 on share the last bit */
    uint64_t push_dwords;
    unsigned group_counts;
    bool needs_push_pointer;
} demand;

static void lay_out_bindings(ws_interface *interface)
{
    uint32_t offset = 0;
    for (uint32_t i = 0; i < interface->binding_count; i++) {
        ws_binding *binding = &interface->bindings[i];
        const bool starts_set = i > 0 && binding->set != interface->bindings[i - 1].set;
        if (starts_set && interface->abi == WS_ABI_MESA3D)
            offset = 0;
        binding->offset = offset;
        offset += binding->count * ws_descriptor_bytes(binding->type);
    }

    if (interface->abi == WS_ABI_HSA) {
        interface->kernarg_push_offset = offset;
        interface->kernarg_group_count_offset = offset + ws_round_up(interface->push_bytes, 4);
        interface->kernarg_bytes = interface->kernarg_group_count_offset + 4 * AXES;
    }
}

static uint64_t first_byte(const ws_instr *load)
{
    return load->srcs[1].constant + (uint32_t)load->fields.offset;
}

/* The dwords that a load of push constants reads; 0 if registers cannot stand in for them. */
static uint64_t dwords_read(const ws_instr *load)
{
    if (!ws_is_constant(load->srcs[1]))
        return 0;
    const unsigned piece_bytes = load->defs[0].bits / 8;
    const uint64_t first = first_byte(load);
    const uint64_t end = first + (uint64_t)load->def_count * piece_bytes;
    if (first % WS_MIN(piece_bytes, 4) != 0 || end > UINT64_C(4) * MOST_PUSH_DWORDS ||
        piece_bytes > 8)
        return 0;
    return ws_low_bits((unsigned)(end + 3) / 4) & ~ws_low_bits((unsigned)first / 4);
}

static void note_demand(const ws_program *program, const ws_instr *instr, demand *needs)
{
    if (instr->op == WS_OP_DESCRIPTOR) {
        needs->sets |= UINT64_C(1) << WS_MIN(program->interface.bindings[instr->index].set, 63);
    } else if (instr->op == WS_OP_BUILTIN && instr->builtin == WS_BUILTIN_GROUP_COUNT) {
        needs->group_counts |= 1U << instr->index % AXES;
    } else if (instr->op == WS_OP_LOAD) {
        const uint64_t dwords = dwords_read(instr);
        needs->push_dwords |= dwords;
        needs->needs_push_pointer |= dwords == 0;
    }
}

static ws_status check_kernel(const lowering *state)
{
    const ws_program *program = state->program;
    if (program->stages != WS_STAGE_COMPUTE)
        return ws_fail(state->context, NULL, "abi=hsa is for compute shaders only");
    for (uint32_t i = 0; i < program->interface.binding_count; i++) {
        const ws_binding *binding = &program->interface.bindings[i];
        if (binding->type > WS_DESCRIPTOR_STORAGE_BUFFER)
            return ws_fail(state->context, NULL,
                           "abi=hsa takes plain buffers only, and binding %u of set %u is none",
                           binding->binding, binding->set);
    }
    return WS_CHANGED;
}

/* The user SGPRs that a stage may want for itself, some of them in later passes. */
static int stage_sgprs(const ws_program *program, const demand *needs)
{
    if (program->stages == WS_STAGE_COMPUTE)
        return __builtin_popcount(needs->group_counts);
    if (program->stages == WS_STAGE_FRAGMENT)
        return FRAGMENT_SGPRS;
    const int streamout =
        ws_streams_out(&program->interface.graphics.streamout) ? STREAMOUT_SGPRS : 0;
    if (program->stages != WS_STAGE_VERTEX)
        return PRIMITIVE_SGPRS + streamout;
    return VERTEX_SGPRS + streamout + (ws_unit_state(program->unit, "next-stage") != NULL);
}

static bool may_be_half(const ws_program *program)
{
    return program->stages < WS_STAGE_FRAGMENT &&
           ws_target_has(program->target, WS_FEATURE_MERGED_STAGES) &&
           (ws_find_stage(program->unit, WS_STAGE_TESS_CONTROL | WS_STAGE_GEOMETRY) ||
            ws_unit_state(program->unit, "next-stage"));
}

/* Where stages are merged, each may take half of what there is. */
static int most_user_sgprs(const ws_program *program)
{
    const ws_target *target = program->target;
    if (program->stages == WS_STAGE_COMPUTE)
        return target->user_sgprs;
    return target->graphics_user_sgprs / (may_be_half(program) ? 2 : 1);
}

ws_status plan_resources(lowering *state)
{
    ws_program *program = state->program;
    lay_out_bindings(&program->interface);
    if (program->interface.abi == WS_ABI_HSA)
        return check_kernel(state);

    demand needs = {0};
    for (uint32_t i = 0; i < state->launch_reads.count; i++)
        note_demand(program, state->launch_reads.items[i], &needs);

    if (program->interface.part != WS_PART_WHOLE && may_be_half(program)) {
        state->sets_in_table = needs.sets >> WS_HALF_SETS;
        state->inline_push = needs.push_dwords & ws_low_bits(WS_HALF_PUSH_DWORDS);
        return WS_CHANGED;
    }

    const int sets = __builtin_popcountll(needs.sets);
    state->sets_in_table = sets > MOST_SETS_IN_REGISTERS || needs.sets >> 63;
    int room = most_user_sgprs(program) - RING_TABLE_SGPRS - (state->sets_in_table ? 1 : sets) -
               stage_sgprs(program, &needs);
    if (needs.needs_push_pointer || __builtin_popcountll(needs.push_dwords) > room)
        room--;

    /* Keeping the lowest leaves the others next to each other, for few wide loads. */
    state->inline_push = needs.push_dwords;
    while (__builtin_popcountll(state->inline_push) > WS_MAX(room, 0))
        state->inline_push &= ws_low_bits(63 - (unsigned)__builtin_clzll(state->inline_push));
    return WS_CHANGED;
}

static ws_operand set_address(lowering *state, uint32_t set)
{
    if (!state->sets_in_table)
        return pointer_argument(state, WS_ARGUMENT_DESCRIPTOR_SET, set);

    const ws_operand table = pointer_argument(state, WS_ARGUMENT_SET_TABLE, 0);
    const ws_instr *load = load_constant(&state->entry.at, table, ws_u32(0), 4 * set, 1, 32);
    return ws_pack2(&state->entry, load->defs[0], ws_u32(WS_POINTER_HIGH));
}

/* A kernel argument is an address and a size. */
static ws_operand build_descriptor(lowering *state, ws_folder *f, ws_operand element_offset,
                                   uint32_t binding_offset)
{
    const ws_operand kernarg = pointer_argument(state, WS_ARGUMENT_KERNARG_POINTER, 0);
    const ws_operand *words =
        load_constant(&f->at, kernarg, element_offset, binding_offset, 3, 32)->defs;
    const ws_operand address_high = ws_iand(f, words[1], ws_u32(0xffff));
    return WS_BUILD(&f->at, WS_OP_PACK, ws_generic(128), words[0], address_high, words[2],
                    ws_u32(state->program->target->buffer_descriptor_flags));
}

void lower_descriptor(lowering *state, ws_instr *instr)
{
    const ws_interface *interface = &state->program->interface;
    const ws_binding *binding = &interface->bindings[instr->index];
    ws_folder f = {.at = ws_before(state->program, instr)};
    f.at.flags = WS_INSTR_NO_WRAP;
    const ws_operand element =
        ws_imul(&f, instr->srcs[0], ws_u32(ws_descriptor_bytes(binding->type)));
    f.at.flags = 0;

    ws_operand descriptor;
    if (interface->abi == WS_ABI_HSA) {
        descriptor = build_descriptor(state, &f, element, binding->offset);
    } else {
        const ws_operand set = set_address(state, binding->set);
        ws_instr *load =
            load_constant(&f.at, set, element, binding->offset + (uint32_t)instr->fields.offset, 1,
                          instr->defs[0].bits);
        load->memory.alignment = BUFFER_DESCRIPTOR_BYTES;
        descriptor = load->defs[0];
    }
    replace_instr(state, instr, descriptor);
}

static ws_operand push_address(lowering *state, uint32_t *offset)
{
    const ws_interface *interface = &state->program->interface;
    if (interface->abi == WS_ABI_MESA3D)
        return pointer_argument(state, WS_ARGUMENT_PUSH_POINTER, 0);
    *offset += interface->kernarg_push_offset;
    return pointer_argument(state, WS_ARGUMENT_KERNARG_POINTER, 0);
}

static ws_operand push_dword(lowering *state, ws_folder *f, uint32_t dword)
{
    if (state->inline_push >> dword & 1)
        return argument(state, WS_ARGUMENT_PUSH_CONSTANT, dword);

    uint32_t offset = 4 * dword;
    const ws_operand base = push_address(state, &offset);
    return load_constant(&f->at, base, ws_u32(0), offset, 1, 32)->defs[0];
}

static ws_operand push_piece(lowering *state, ws_folder *f, uint32_t byte, unsigned bits)
{
    const ws_operand low = push_dword(state, f, byte / 4);
    if (bits == 64)
        return ws_pack2(f, low, push_dword(state, f, byte / 4 + 1));
    return bits == 32 ? low : ws_extract(f, low, byte % 4 * 8 / bits, bits);
}

void lower_push_load(lowering *state, ws_instr *load)
{
    const uint64_t dwords = dwords_read(load);
    const unsigned bits = load->defs[0].bits;

    /* Narrow pieces are cut from whole dwords, which a scalar load can fetch. */
    if ((dwords & state->inline_push) || (dwords && bits < 32)) {
        ws_folder f = {.at = ws_before(state->program, load)};
        for (unsigned i = 0; i < load->def_count; i++) {
            const uint32_t byte = (uint32_t)first_byte(load) + i * bits / 8;
            if (ws_is_value(load->defs[i]))
                ws_replace(&state->replaced, load->defs[i].value,
                           push_piece(state, &f, byte, bits));
        }
        ws_instr_remove(load);
        return;
    }

    uint32_t offset = (uint32_t)load->fields.offset;
    load->srcs[0] = push_address(state, &offset);
    load->fields.offset = (int32_t)offset;
    load->memory.storage = WS_STORAGE_GLOBAL;
    load->memory.access |= WS_ACCESS_INVARIANT;
    load->memory.alignment = WS_MIN(load->memory.alignment, 4);
}
