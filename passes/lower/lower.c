/* Takes an allocated program to the physical level. Phis become copies on their edges; then each
 * pseudo-operation becomes machine instructions, and each value the register that it is in. */
#include "lower.h"

#include <wavesmith/kit/budget.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/kit/subregisters.h>
#include <wavesmith/kit/values.h>

static inline void raise_above(ws_reg *sgprs, ws_reg *vgprs, ws_reg reg, unsigned dwords)
{
    const ws_reg end = reg + dwords;
    *vgprs = WS_MAX(*vgprs, ws_reg_is_vector(reg) ? end : 0);
    *sgprs = WS_MAX(*sgprs, reg < WS_REG_VCC ? end : 0);
}

/* Finds the used values, and puts the reserved registers above all others. */
static void survey(lowering *l)
{
    ws_reg sgprs = WS_REG_SGPR0;
    ws_reg vgprs = WS_REG_VGPR0;
    bool *is_used = l->is_used = WS_NEW_ARRAY(l->arena, bool, l->program->value_count);
    WS_EACH_BLOCK(l->program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_DEF(instr, def) {
                raise_above(&sgprs, &vgprs, def->reg, ws_dwords(*def));
                l->has_narrow_values |= ws_is_narrow(ws_type_of(*def));
            }
            WS_EACH_SRC(instr, src) {
                is_used[ws_entry_of(src)] = true;
            }
        }
    }
    const ws_interface *interface = &l->program->interface;
    for (uint32_t i = 0; i < interface->argument_count; i++)
        raise_above(&sgprs, &vgprs, interface->arguments[i].reg, interface->arguments[i].dwords);

    const ws_reserve reserve = ws_reserve_of(l->program, l->has_narrow_values);
    l->reserved.descriptor = ws_round_up(sgprs, reserve.descriptor_sgprs ? 4 : 2);
    l->reserved.spare_sgpr = l->reserved.descriptor + reserve.descriptor_sgprs;
    l->reserved.lanes = vgprs;
    l->reserved.spare_vgpr = vgprs + reserve.lane_vgprs;
}

/* Without a branch, which the processor could not predict. */
static void make_physical(ws_operand *operand)
{
    const bool is_value = ws_is_value(*operand);
    operand->kind += is_value * (WS_OPERAND_REGISTER - WS_OPERAND_VALUE);
    operand->constant &= (uint64_t)is_value - 1;
    operand->fixed = operand->early_clobber = false;
}

static ws_operand any_bits_for(const ws_instr *instr, ws_operand src)
{
    if (src.tied)
        return ws_register(instr->defs[0].reg, ws_type_of(src));
    if (ws_in_vgprs(src))
        return ws_register(WS_REG_VGPR0, ws_type_of(src));
    if (ws_op_has_kind(instr->op, WS_KIND_SALU) ||
        (ws_op_has_kind(instr->op, WS_KIND_VALU) && src.reg_class != WS_CLASS_MASK))
        return ws_constant(0, src.bits);
    return ws_register(WS_REG_SGPR0, ws_type_of(src));
}

/* Drops the pinned values that follow the opcode's own operands, since its flags imply them. */
static void lower_machine_instr(lowering *l, ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    while (instr->def_count > info->def_count && ws_is_pinned(instr->defs[instr->def_count - 1]))
        instr->def_count--;
    while (instr->src_count > info->src_count && ws_is_pinned(instr->srcs[instr->src_count - 1]))
        instr->src_count--;

    if (ws_gathers_into_four(l->target, instr))
        instr->defs[0].bits = 64;

    const bool makes_part =
        l->has_narrow_values && instr->def_count > 0 && ws_is_subregister(instr->defs[0]);
    const unsigned kept_bytes = makes_part ? crossing_bytes(l, instr->defs[0].reg) : 0;
    if (l->has_narrow_values)
        note_sources(&l->crossing, instr);

    WS_EACH_DEF(instr, def) {
        make_physical(def);
    }
    WS_EACH_SRC(instr, src) {
        if (ws_is_undefined(*src))
            *src = any_bits_for(instr, *src);
        make_physical(src);
    }
    if (l->has_narrow_values)
        ws_address_subregisters(l->target, instr, kept_bytes);
}

static void lower_lane_access(lowering *l, const ws_instr *instr)
{
    const unsigned lanes = l->program->interface.wave_size;
    const ws_operand scalar = instr->op == WS_OP_SPILL ? instr->srcs[0] : instr->defs[0];
    for (unsigned i = 0; i < ws_dwords(scalar); i++) {
        const ws_reg reg = l->reserved.lanes + (instr->index + i) / lanes;
        const ws_operand holder = ws_register(reg, ws_type_make(WS_CLASS_WAVE_VECTOR, 32));
        const ws_operand lane = ws_u32((instr->index + i) % lanes);
        if (instr->op == WS_OP_RELOAD)
            EMIT(l, V_READLANE_B32, dword(scalar.reg + i), holder, lane);
        else
            EMIT(l, V_WRITELANE_B32, holder, dword(scalar.reg + i), lane, holder);
    }
}

static void lower_constant_data(lowering *l, ws_reg address)
{
    const ws_operand low = dword(address);
    const ws_operand high = dword(address + 1);
    ws_build_into(&l->builder, WS_OP_S_GETPC_B64, registers(address, 2), 0, NULL);
    if (ws_target_has(l->target, WS_BUG_GETPC_ZERO_EXTENDS))
        EMIT(l, S_SEXT_I32_I16, high, high);
    EMIT(l, S_ADD_U32, low, low, ws_u32(0))->flags |= WS_INSTR_CONSTANT_DATA;
    EMIT(l, S_ADDC_U32, high, high, ws_u32(0));
}

static ws_status lower_pseudo(lowering *l, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_START:
        break;
    case WS_OP_COPY:
    case WS_OP_PACK:
    case WS_OP_SPLIT:
        lower_copy(l, instr);
        break;
    case WS_OP_JUMP:
    case WS_OP_BRANCH:
    case WS_OP_END:
        lower_terminator(l, instr);
        break;
    case WS_OP_SPILL:
    case WS_OP_RELOAD:
        lower_lane_access(l, instr);
        break;
    case WS_OP_CONSTANT_DATA:
        lower_constant_data(l, instr->defs[0].reg);
        break;
    case WS_OP_SCRATCH_LOAD:
    case WS_OP_SCRATCH_STORE:
        return lower_scratch_access(l, instr);
    default:
        return ws_fail(l->context, instr, "%s has no machine code", ws_op_name(instr->op));
    }
    return WS_CHANGED;
}

static ws_status lower_instr(lowering *l, ws_instr *instr)
{
    if (l->has_narrow_values)
        forget_results(l, &l->crossing, instr);
    if (ws_op_is_machine(instr->op)) {
        lower_machine_instr(l, instr);
        return WS_CHANGED;
    }

    if (instr->op == WS_OP_EXIT_UNLESS) {
        WS_PUSH(l->arena, l->early_exits, instr);
    } else if (instr->op != WS_OP_BARRIER) {
        l->builder = ws_before(l->program, instr);
        if (lower_pseudo(l, instr) == WS_FAILED)
            return WS_FAILED;
        ws_instr_remove(instr);
    }
    if (l->has_narrow_values)
        note_sources(&l->crossing, instr);
    return WS_CHANGED;
}

static ws_status lower_block(lowering *l, ws_block *block, live_bytes *entries)
{
    forget_scratch_bases(l);
    if (entries)
        l->crossing = live_bytes_after(entries, block);
    WS_EACH_INSTR_REVERSE(block, instr) {
        if (lower_instr(l, instr) == WS_FAILED)
            return WS_FAILED;
    }
    if (entries)
        entries[block->index] = l->crossing;
    block->edges[WS_LANE_EDGES] = (ws_edges){0};
    return WS_CHANGED;
}

static ws_status run(ws_context *context, ws_program *program)
{
    lowering l = {
        .context = context,
        .program = program,
        .target = program->target,
        .arena = ws_scratch(context),
    };
    const bool must_set_up_scratch =
        program->interface.scratch_bytes && !ws_target_has(l.target, WS_FEATURE_PRESET_SCRATCH);
    if (must_set_up_scratch)
        require_scratch_offset(program);
    survey(&l);
    replace_phis(&l);

    live_bytes *entries = l.has_narrow_values ? find_live_bytes(&l) : NULL;
    WS_EACH_BLOCK_REVERSE(program, block) {
        if (lower_block(&l, block, entries) == WS_FAILED)
            return WS_FAILED;
    }
    for (uint32_t i = 0; i < l.early_exits.count; i++)
        lower_early_exit(&l, l.early_exits.items[i]);
    if (must_set_up_scratch)
        set_up_scratch(&l);
    program->level = WS_LEVEL_PHYSICAL;
    ws_statistic(context, "copies", l.copies);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "lower", .summary = "turn phis, copies and branches into machine code",
               .required = "allocated", .provided = "physical", .invalidated = "allocated",
               .run = run);
