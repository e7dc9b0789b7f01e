/* Makes ALU instructions. The opcode table gives the results' types, and sources that the
 * instruction cannot read as they are get moved to a register that it can. */
#include "isel.h"

#include <wavesmith/kit/sources.h>

static ws_type result_type(const selector *s, ws_op op, unsigned at)
{
    const ws_isa_info *info = ws_op_machine_info(op);
    const ws_isa_type type = info->defs[at];
    if (type.number == WS_NUMBER_MASK)
        return ws_mask(s->program);
    if (info->kind == WS_KIND_SALU || op == WS_OP_V_READFIRSTLANE_B32 || op == WS_OP_V_READLANE_B32)
        return ws_scalar(WS_MAX(type.bits, 32));
    return vector_type(s, type.bits);
}

/* Gives a source the width that the opcode reads. A scalar never has less than a register. */
__attribute__((noinline)) static ws_operand sized_source(selector *s, ws_isa_type type,
                                                         ws_operand operand)
{
    if (type.bits == 0 || type.bits == operand.bits || ws_in_sgprs(operand))
        return operand;
    return type.bits < operand.bits ? piece(s, operand, 0, type.bits) : widen(s, operand);
}

static ws_operand with_modifiers_of(ws_operand operand, ws_operand original)
{
    operand.modifiers = original.modifiers;
    operand.tied = original.tied;
    return operand;
}

static ws_operand without_modifiers(ws_operand operand)
{
    return with_modifiers_of(operand, ws_absent());
}

/* Whether the instruction would fit with this literal in an SGPR, which is cheaper than a VGPR. */
static bool fits_with_scalar(const selector *s, ws_instr *instr, unsigned at)
{
    const ws_operand literal = instr->srcs[at];
    instr->srcs[at] = ws_value_operand(0, ws_scalar(32));
    const bool fits = ws_sources_fit(s->target, instr);
    instr->srcs[at] = literal;
    return fits;
}

static ws_operand hold(selector *s, ws_class reg_class, ws_operand literal)
{
    /* Only the block's end is sure to come after the earlier copies. */
    if (s->at.before != s->at.block->last || reg_class == WS_CLASS_WAVE_VECTOR)
        return copy_as(s, ws_type_make(reg_class, literal.bits), literal);
    return ws_hold_literal(&s->literals, &s->at, reg_class, literal, s->program->value_count);
}

static void move_source(selector *s, ws_instr *instr, unsigned at)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const ws_operand original = instr->srcs[at];
    const ws_operand plain = without_modifiers(original);
    const bool is_literal = ws_needs_literal(s->target, instr->op, at, original);

    ws_operand moved;
    if (info->srcs[at].number == WS_NUMBER_MASK)
        moved = is_literal ? copy_as(s, ws_mask(s->program), plain) : plain;
    else if (is_literal && (info->kind == WS_KIND_SALU || fits_with_scalar(s, instr, at)))
        moved = hold(s, WS_CLASS_SCALAR, widen(s, plain));
    else if (info->kind == WS_KIND_VALU && is_literal)
        moved = sized_source(s, info->srcs[at], hold(s, s->vector_class, widen(s, plain)));
    else if (info->kind == WS_KIND_VALU && ws_in_sgprs(original))
        moved = sized_source(s, info->srcs[at], in_vgprs(s, widen(s, plain)));
    else
        moved = plain;
    instr->srcs[at] = with_modifiers_of(moved, original);
}

/* How much there is to gain from reading a scalar source from a VGPR. */
static uint32_t merit_as_vector(selector *s, ws_operand src)
{
    if (!ws_is_value(src) || src.reg_class != WS_CLASS_SCALAR)
        return 0;
    const forms *known = forms_of(s, src);
    return known->vector && known->vector_block == s->at.block->index ? UINT32_MAX
                                                                      : rivals_of(s, src);
}

void fit_sources(selector *s, ws_instr *instr)
{
    if (ws_arrange_sources(s->target, instr))
        return;

    /* Sources move from the last to the first. */
    if (ws_op_has_kind(instr->op, WS_KIND_VALU) && instr->src_count >= 2 &&
        ws_in_sgprs(instr->srcs[0]) && ws_in_sgprs(instr->srcs[1]) &&
        merit_as_vector(s, instr->srcs[0]) > merit_as_vector(s, instr->srcs[1]))
        ws_swap_sources(s->target, instr);

    ws_instr *before = s->at.before;
    s->at.before = instr;
    for (unsigned at = ws_op_machine_info(instr->op)->src_count; at-- > 0;) {
        move_source(s, instr, at);
        if (ws_sources_fit(s->target, instr))
            break;
    }
    s->at.before = before;
    ws_arrange_sources(s->target, instr);
}

ws_instr *emit_alu(selector *s, ws_op op, unsigned count, const ws_operand *srcs)
{
    const ws_isa_info *info = ws_op_machine_info(op);
    ws_instr *instr = ws_instr_new(s->program, op, info->def_count, count);
    bool reads_only_vgprs = true;
    for (unsigned i = 0; i < count; i++) {
        ws_operand *src = &instr->srcs[i];
        *src = srcs[i];
        if (i < info->src_count && src->bits != info->srcs[i].bits)
            *src = sized_source(s, info->srcs[i], *src);
        reads_only_vgprs &= src->reg_class == WS_CLASS_VECTOR;
    }
    for (unsigned i = 0; i < info->def_count; i++)
        ws_set_def(s->program, instr, i, ws_new_value(s->program, result_type(s, op, i)));

    instr->origin = s->at.origin;
    instr->flags = s->at.flags;
    ws_instr_insert(s->at.block, s->at.before, instr);
    if (!reads_only_vgprs)
        fit_sources(s, instr);
    return instr;
}

ws_operand as_mask(ws_instr *instr)
{
    instr->defs[0].reg_class = WS_CLASS_MASK;
    return instr->defs[0];
}

ws_operand scc_result(selector *s, ws_instr *instr)
{
    const unsigned at = instr->def_count;
    ws_instr_resize(s->program, instr, at + 1, instr->src_count);
    ws_set_def(s->program, instr, at,
               ws_fixed(ws_new_value(s->program, ws_scalar(32)), WS_REG_SCC));
    return instr->defs[at];
}

ws_operand add32(selector *s, ws_operand a, ws_operand b, bool cannot_wrap)
{
    if (ws_equals(b, 0))
        return a;
    if (ws_is_constant(a) && ws_is_constant(b))
        return ws_constant(a.constant + b.constant, 32);

    ws_op op = WS_OP_S_ADD_U32;
    if (ws_in_vgprs(a) || ws_in_vgprs(b))
        op = has(s, WS_OP_V_ADD_NC_U32) ? WS_OP_V_ADD_NC_U32 : WS_OP_V_ADD_CO_U32;
    ws_instr *instr = EMIT(s, op, a, b);
    if (cannot_wrap)
        instr->flags |= WS_INSTR_NO_WRAP;
    return instr->defs[0];
}

ws_operand subtract32(selector *s, ws_operand a, ws_operand b)
{
    if (!ws_in_vgprs(a) && !ws_in_vgprs(b))
        return ALU(s, WS_OP_S_SUB_U32, a, b);
    return ALU(s, has(s, WS_OP_V_SUB_NC_U32) ? WS_OP_V_SUB_NC_U32 : WS_OP_V_SUB_CO_U32, a, b);
}

ws_operand choose_lanes(selector *s, ws_operand mask, ws_operand if_true, ws_operand if_false)
{
    if (ws_equals(mask, 0) || ws_equals(mask, UINT64_MAX))
        return mask.constant ? if_true : if_false;
    if (if_true.bits <= 32)
        return ALU(s, WS_OP_V_CNDMASK_B32, if_false, if_true, mask);

    const unsigned count = ws_dwords(if_true);
    ws_instr *pack = ws_instr_new(s->program, WS_OP_PACK, 1, count);
    for (unsigned i = 0; i < count; i++) {
        const ws_operand true_dword = piece(s, if_true, i, 32);
        pack->srcs[i] = choose_lanes(s, mask, true_dword, piece(s, if_false, i, 32));
    }
    ws_set_def(s->program, pack, 0, ws_new_value(s->program, vector_type(s, if_true.bits)));
    ws_instr_insert(s->at.block, s->at.before, pack);
    return pack->defs[0];
}
