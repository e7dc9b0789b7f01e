/* What a vector instruction can do on the side: negate a source or take its magnitude, fetch it
 * from another lane, and scale or clamp the result. */
#include "combine.h"

#include <math.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/sources.h>

enum {
    SIGN_MODIFIERS = WS_MOD_NEG | WS_MOD_ABS,
    DPP_SEARCH_LIMIT = 8,
};

static bool is_float_multiply(ws_op op)
{
    return op == WS_OP_V_MUL_F16 || op == WS_OP_V_MUL_F32 || op == WS_OP_V_MUL_F64;
}

/* The source of a binary instruction that is not the constant; absent if there is no constant. */
static ws_operand beside_constant(const ws_instr *instr, ws_operand *constant)
{
    for (unsigned i = 0; i < 2; i++) {
        if (ws_is_constant(instr->srcs[i]) && is_plain(instr->srcs[i])) {
            *constant = instr->srcs[i];
            return instr->srcs[1 - i];
        }
    }
    return ws_absent();
}

static ws_operand apply_signs(ws_operand inner, unsigned outer)
{
    if (outer & WS_MOD_ABS)
        inner.modifiers = (uint8_t)((inner.modifiers & ~SIGN_MODIFIERS) | (outer & SIGN_MODIFIERS));
    else
        inner.modifiers ^= outer & WS_MOD_NEG;
    return inner;
}

/* If the instruction only changes the sign of a float of this width: its source, with modifiers
 * that do the same. Absent otherwise. */
static ws_operand as_modified_source(const ws_instr *instr, unsigned bits)
{
    const bool flips = instr->op == WS_OP_V_XOR_B32 || instr->op == WS_OP_S_XOR_B32;
    const bool masks = instr->op == WS_OP_V_AND_B32 || instr->op == WS_OP_S_AND_B32;
    if ((!flips && !masks && !is_float_multiply(instr->op)) || !has_plain_fields(instr))
        return ws_absent();

    ws_operand constant = ws_absent();
    const ws_operand operand = beside_constant(instr, &constant);
    if (!ws_is_value(operand) || constant.bits != bits)
        return ws_absent();
    if (flips)
        return ws_equals(constant, UINT64_C(1) << 31) ? apply_signs(operand, WS_MOD_NEG)
                                                      : ws_absent();
    if (masks)
        return ws_equals(constant, INT32_MAX) ? apply_signs(operand, WS_MOD_ABS) : ws_absent();
    return operand.modifiers && ws_float_value(constant) == 1.0 ? operand : ws_absent();
}

static bool takes_modifiers(const ws_instr *instr)
{
    return ws_op_has_kind(instr->op, WS_KIND_VALU) && instr->fields.dpp == WS_DPP_NONE &&
           instr->src_count <= MOST_SOURCES &&
           !ws_op_does(instr->op, WS_ISA_ONLY_SHORT | WS_ISA_HOLDS_CONSTANT | WS_ISA_PACKED |
                                      WS_ISA_MIXES | WS_ISA_ACCUMULATES);
}

/* A subtraction has a short encoding where a sum with a negated source has none. */
static void subtract_instead(draft *next)
{
    const ws_op op = next->instr.op;
    if (op != WS_OP_V_ADD_F32 && op != WS_OP_V_ADD_F16)
        return;
    for (unsigned i = 0; i < 2; i++) {
        const ws_operand negated = next->srcs[i];
        if (negated.modifiers != WS_MOD_NEG || !is_plain(next->srcs[1 - i]))
            continue;
        next->instr.op = op == WS_OP_V_ADD_F32 ? WS_OP_V_SUB_F32 : WS_OP_V_SUB_F16;
        next->srcs[0] = next->srcs[1 - i];
        next->srcs[1] = apply_signs(negated, WS_MOD_NEG);
        return;
    }
}

bool only_changes_sign(const ws_instr *instr)
{
    const unsigned bits = instr->srcs[!ws_is_constant(instr->srcs[0])].bits;
    return instr->src_count == 2 && !ws_is_absent(as_modified_source(instr, bits)) &&
           ws_is_value(instr->defs[0]);
}

static bool fold_sign(combiner *c, ws_instr *instr, unsigned at)
{
    const ws_isa_type type = ws_op_machine_info(instr->op)->srcs[at];
    const bool is_selected = instr->op == WS_OP_V_CNDMASK_B32 && at < 2;
    const ws_instr *inner = producer(c, instr, instr->srcs[at]);
    if (!inner || (type.number != WS_NUMBER_FLOAT && !is_selected))
        return false;

    const ws_operand modified = as_modified_source(inner, type.bits);
    if (ws_is_absent(modified))
        return false;

    draft next;
    start_draft(&next, instr, instr->op, instr->src_count, instr->srcs);
    next.srcs[at] = apply_signs(modified, instr->srcs[at].modifiers);
    subtract_instead(&next);
    return adopt(c, instr, &next);
}

void fold_source_modifiers(combiner *c, ws_instr *instr)
{
    if (!takes_modifiers(instr))
        return;

    /* A rewrite may exchange the sources, so it starts the search again. */
    for (unsigned at = 0; at < instr->src_count;) {
        const ws_operand src = instr->srcs[at];
        at = ws_is_value(src) && c->changes_sign[src.value] && fold_sign(c, instr, at) ? 0 : at + 1;
    }
}

/* The omod field that multiplies by this factor; 0 if there is none. */
static unsigned scale_for(const combiner *c, const ws_instr *multiply, double factor)
{
    /* The hardware ignores the field if it keeps denormals, and loses the sign of zero. */
    const ws_interface *interface = &c->program->interface;
    if (multiply->op != WS_OP_V_MUL_F32 || (interface->float_mode & WS_FLOAT_DENORMALS_32) ||
        interface->ieee_mode || (multiply->flags & (WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS)))
        return 0;
    if (factor == 2.0)
        return 1;
    if (factor == 4.0)
        return 2;
    return factor == 0.5 ? 3 : 0;
}

/* Makes a sum, product or multiply-add give the opposite result, but for the sign of a zero. */
static bool negate_result(draft *next)
{
    switch (next->instr.op) {
    case WS_OP_V_MAD_F32:
    case WS_OP_V_FMA_F16:
    case WS_OP_V_FMA_F32:
    case WS_OP_V_FMA_F64:
        next->srcs[2].modifiers ^= WS_MOD_NEG;
        next->srcs[0].modifiers ^= WS_MOD_NEG;
        return true;
    case WS_OP_V_ADD_F16:
    case WS_OP_V_ADD_F32:
    case WS_OP_V_ADD_F64:
        next->srcs[1].modifiers ^= WS_MOD_NEG;
        next->srcs[0].modifiers ^= WS_MOD_NEG;
        return true;
    case WS_OP_V_SUB_F32:
    case WS_OP_V_SUBREV_F32:
        next->instr.op = next->instr.op == WS_OP_V_SUB_F32 ? WS_OP_V_SUBREV_F32 : WS_OP_V_SUB_F32;
        return true;
    default:
        next->srcs[0].modifiers ^= WS_MOD_NEG;
        return is_float_multiply(next->instr.op);
    }
}

bool fold_result_modifier(combiner *c, ws_instr *instr)
{
    if (!is_float_multiply(instr->op) || instr->fields.omod ||
        (!ws_is_constant(instr->srcs[0]) && !ws_is_constant(instr->srcs[1])))
        return false;
    ws_operand factor = ws_absent();
    const ws_operand operand = beside_constant(instr, &factor);
    const ws_instr *inner = sole_producer(c, instr, operand);
    if (!inner || !is_plain(apply_signs(operand, operand.modifiers & WS_MOD_NEG)) ||
        !takes_modifiers(inner) || !has_plain_fields(inner) || inner->def_count != 1 ||
        ws_op_machine_info(inner->op)->defs[0].number != WS_NUMBER_FLOAT)
        return false;

    const double magnitude = fabs(ws_float_value(factor));
    const bool negates = (ws_float_value(factor) < 0) != (operand.modifiers == WS_MOD_NEG);
    const unsigned scale = scale_for(c, instr, magnitude);
    if (scale == 0 && !((instr->fields.clamp || negates) && magnitude == 1.0))
        return false;

    /* A product that goes on into a sum is better left for fusing. */
    if (!instr->fields.clamp && c->uses_in_sums[instr->defs[0].value] > 0)
        return false;

    draft next;
    start_draft(&next, instr, inner->op, inner->src_count, inner->srcs);
    next.instr.fields.omod = scale;
    const bool keeps_zero =
        (instr->flags | inner->flags) & (WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS);
    if (negates && (keeps_zero || !negate_result(&next)))
        return false;
    if (!adopt(c, instr, &next))
        return false;
    instr->flags |= inner->flags;
    return true;
}

static bool same_lanes_between(const ws_instr *first, const ws_instr *last)
{
    const ws_instr *instr = last;
    for (unsigned i = 0; instr != first; i++, instr = instr->prev) {
        if (!instr || i == DPP_SEARCH_LIMIT || ws_writes_exec(instr))
            return false;
    }
    return true;
}

bool fold_lane_movement(combiner *c, ws_instr *instr)
{
    if (instr->src_count != 2 || instr->def_count != 1 || instr->defs[0].bits != 32 ||
        !ws_in_vgprs(instr->defs[0]) || !ws_in_vgprs(instr->srcs[0]) ||
        !ws_in_vgprs(instr->srcs[1]) || !has_plain_fields(instr) || !is_plain(instr->srcs[0]) ||
        !is_plain(instr->srcs[1]))
        return false;

    for (unsigned at = 0; at < 2; at++) {
        const ws_instr *move = ws_definition(c->program, instr->srcs[at]);
        if (!move || move->op != WS_OP_V_MOV_B32 || move->fields.dpp != WS_DPP16 ||
            move->src_count != 1 || c->uses[move->defs[0].value] != 1 ||
            !same_lanes_between(move, instr))
            continue;

        draft next;
        start_draft(&next, instr, instr->op, 2, instr->srcs);
        if (at == 1 && !ws_swap_sources(c->target, &next.instr))
            continue;
        next.srcs[0] = move->srcs[0];
        next.instr.fields = move->fields;
        if (ws_isa_has_short_form(c->target, (ws_isa_op)next.instr.op) &&
            !ws_op_does(instr->op, WS_ISA_CROSS_LANE | WS_ISA_ACCUMULATES))
            return adopt(c, instr, &next);
    }
    return false;
}
