#include <wavesmith/kit/sources.h>

bool ws_needs_literal(const ws_target *target, ws_op op, unsigned at, ws_operand source)
{
    /* The constant that v_fmaak and its like hold is never their first source, and never inline. */
    const bool is_held = at > 0 && ws_op_does(op, WS_ISA_HOLDS_CONSTANT);
    return ws_is_constant(source) &&
           (is_held ||
            !ws_isa_is_inline(target, source.constant, ws_op_machine_info(op)->srcs[at]));
}

static bool has_short_encoding(const ws_target *target, const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    if (!ws_isa_has_short_form(target, (ws_isa_op)instr->op) || instr->fields.clamp ||
        instr->fields.omod || (info->src_count > 1 && !ws_in_vgprs(instr->srcs[1])))
        return false;

    /* A short encoding implies vcc, which no mask is sure to get. */
    WS_EACH_DEF(instr, def) {
        if (def->reg_class == WS_CLASS_MASK)
            return false;
    }
    for (unsigned i = 0; i < info->src_count; i++) {
        const ws_operand src = instr->srcs[i];
        if (src.modifiers || src.select != WS_SELECT_DWORD ||
            info->srcs[i].number == WS_NUMBER_MASK)
            return false;
    }
    return true;
}

static bool takes_literal(const ws_target *target, const ws_instr *instr, unsigned at)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    /* A literal has 32 bits, and how they are widened differs between opcodes. */
    if (info->srcs[at].bits > 32 || info->srcs[at].number == WS_NUMBER_MASK)
        return false;
    if (info->kind != WS_KIND_VALU || (info->flags & WS_ISA_HOLDS_CONSTANT))
        return true;
    if (instr->fields.dpp != WS_DPP_NONE)
        return false;
    return ws_target_has(target, WS_FEATURE_VOP3_LITERAL) ||
           (at == 0 && has_short_encoding(target, instr));
}

static unsigned bus_limit(const ws_target *target, ws_op op)
{
    const bool is_wide_shift =
        op == WS_OP_V_LSHLREV_B64 || op == WS_OP_V_LSHRREV_B64 || op == WS_OP_V_ASHRREV_I64;
    return is_wide_shift ? 1 : target->constant_bus;
}

static bool repeats_earlier_source(const ws_instr *instr, unsigned at)
{
    for (unsigned i = 0; i < at; i++) {
        if (ws_same(instr->srcs[i], instr->srcs[at]))
            return true;
    }
    return false;
}

static bool count_sources(const ws_target *target, const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    unsigned literals = 0;
    unsigned scalars = 0;
    for (unsigned i = 0; i < info->src_count; i++) {
        const ws_operand src = instr->srcs[i];
        if (ws_needs_literal(target, instr->op, i, src)) {
            if (!takes_literal(target, instr, i))
                return false;
            literals += !repeats_earlier_source(instr, i);
        } else if (ws_in_sgprs(src)) {
            scalars += !repeats_earlier_source(instr, i);
        }
    }
    return literals <= 1 &&
           (info->kind != WS_KIND_VALU || literals + scalars <= bus_limit(target, instr->op));
}

/* One source that is no VGPR exceeds no count, but may be a literal that has no room. */
static inline bool sources_fit(const ws_target *target, const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    unsigned others = 0, last = 0;
    for (unsigned i = 0; i < info->src_count; i++) {
        const bool is_other = !ws_in_vgprs(instr->srcs[i]);
        others += is_other;
        last = is_other ? i : last;
    }
    if (others > 1)
        return count_sources(target, instr);
    return others == 0 || !ws_is_constant(instr->srcs[last]) ||
           takes_literal(target, instr, last) ||
           !ws_needs_literal(target, instr->op, last, instr->srcs[last]);
}

bool ws_sources_fit(const ws_target *target, const ws_instr *instr)
{
    return sources_fit(target, instr);
}

bool ws_swap_sources(const ws_target *target, ws_instr *instr)
{
    if (!ws_op_does(instr->op, WS_ISA_COMMUTES)) {
        const ws_isa_op swapped = ws_isa_swapped((ws_isa_op)instr->op);
        if (swapped == WS_ISA_NO_OP || !ws_isa_has(target, swapped))
            return false;
        instr->op = (ws_op)swapped;
    }
    const ws_operand first = instr->srcs[0];
    instr->srcs[0] = instr->srcs[1];
    instr->srcs[1] = first;
    return true;
}

bool ws_arrange_sources(const ws_target *target, ws_instr *instr)
{
    const bool is_backwards = ws_op_machine_info(instr->op)->src_count >= 2 &&
                              ws_in_vgprs(instr->srcs[0]) && !ws_in_vgprs(instr->srcs[1]);
    if (is_backwards && instr->fields.dpp == WS_DPP_NONE)
        ws_swap_sources(target, instr);
    return sources_fit(target, instr);
}
