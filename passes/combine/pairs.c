/* Pairs of instructions that the chip has as one. */
#include "combine.h"

#include <wavesmith/kit/fold.h>

/* outer(inner(a, b), c) is fused(a, b, c). Both take their sources in the order of the operator:
 * a shift has its count second. */
typedef struct pair_rule {
    ws_op outer, inner, fused;
} pair_rule;

static const pair_rule rules[] = {
    {WS_OP_V_ADD_NC_U32, WS_OP_V_MUL_U32_U24, WS_OP_V_MAD_U32_U24},
    {WS_OP_V_ADD_NC_U32, WS_OP_V_MUL_I32_I24, WS_OP_V_MAD_I32_I24},
    {WS_OP_V_ADD_NC_U32, WS_OP_V_LSHLREV_B32, WS_OP_V_LSHL_ADD_U32},
    {WS_OP_V_ADD_NC_U32, WS_OP_V_ADD_NC_U32, WS_OP_V_ADD3_U32},
    {WS_OP_V_ADD_NC_U32, WS_OP_V_XOR_B32, WS_OP_V_XAD_U32},
    {WS_OP_V_LSHLREV_B32, WS_OP_V_ADD_NC_U32, WS_OP_V_ADD_LSHL_U32},
    {WS_OP_V_OR_B32, WS_OP_V_LSHLREV_B32, WS_OP_V_LSHL_OR_B32},
    {WS_OP_V_OR_B32, WS_OP_V_AND_B32, WS_OP_V_AND_OR_B32},
    {WS_OP_V_OR_B32, WS_OP_V_OR_B32, WS_OP_V_OR3_B32},
    {WS_OP_V_XOR_B32, WS_OP_V_XOR_B32, WS_OP_V_XOR3_B32},
    {WS_OP_V_MIN_F32, WS_OP_V_MIN_F32, WS_OP_V_MIN3_F32},
    {WS_OP_V_MIN_I32, WS_OP_V_MIN_I32, WS_OP_V_MIN3_I32},
    {WS_OP_V_MIN_U32, WS_OP_V_MIN_U32, WS_OP_V_MIN3_U32},
    {WS_OP_V_MIN_F16, WS_OP_V_MIN_F16, WS_OP_V_MIN3_F16},
    {WS_OP_V_MAX_F32, WS_OP_V_MAX_F32, WS_OP_V_MAX3_F32},
    {WS_OP_V_MAX_I32, WS_OP_V_MAX_I32, WS_OP_V_MAX3_I32},
    {WS_OP_V_MAX_U32, WS_OP_V_MAX_U32, WS_OP_V_MAX3_U32},
    {WS_OP_V_MAX_F16, WS_OP_V_MAX_F16, WS_OP_V_MAX3_F16},
    {WS_OP_V_MIN_F32, WS_OP_V_MAX_F32, WS_OP_V_MAXMIN_F32},
    {WS_OP_V_MIN_I32, WS_OP_V_MAX_I32, WS_OP_V_MAXMIN_I32},
    {WS_OP_V_MIN_U32, WS_OP_V_MAX_U32, WS_OP_V_MAXMIN_U32},
    {WS_OP_V_MAX_F32, WS_OP_V_MIN_F32, WS_OP_V_MINMAX_F32},
    {WS_OP_V_MAX_I32, WS_OP_V_MIN_I32, WS_OP_V_MINMAX_I32},
    {WS_OP_V_MAX_U32, WS_OP_V_MIN_U32, WS_OP_V_MINMAX_U32},
};

/* A binary instruction as a vector opcode, with its sources in the order of the operator. */
typedef struct binary {
    ws_op op;
    ws_operand a, b;
} binary;

static binary as_binary(const ws_instr *instr)
{
    if (instr->src_count != 2 || !has_plain_fields(instr) || ws_is_register(instr->srcs[0]) ||
        ws_is_register(instr->srcs[1]))
        return (binary){.op = WS_OP_NONE};

    binary view = {instr->op, instr->srcs[0], instr->srcs[1]};
    if (instr->op == WS_OP_V_LSHLREV_B32)
        view = (binary){instr->op, instr->srcs[1], instr->srcs[0]};
    else if (instr->op == WS_OP_S_LSHL_B32)
        view.op = WS_OP_V_LSHLREV_B32;
    else if (instr->op == WS_OP_S_ADD_U32 || instr->op == WS_OP_V_ADD_CO_U32)
        view.op = WS_OP_V_ADD_NC_U32;
    return view;
}

static bool is_ordered(ws_op min, ws_operand low, ws_operand high)
{
    if (min == WS_OP_V_MIN_F32)
        return ws_float_value(low) <= ws_float_value(high);
    if (min == WS_OP_V_MIN_I32)
        return (int32_t)low.constant <= (int32_t)high.constant;
    return low.constant <= high.constant;
}

/* min(max(x, low), high) is the median, which also takes a NaN to `low`. */
static bool fuse_clamp(combiner *c, ws_instr *instr, binary inner, ws_operand high)
{
    static const pair_rule clamps[] = {
        {WS_OP_V_MIN_F32, WS_OP_V_MAX_F32, WS_OP_V_MED3_F32},
        {WS_OP_V_MIN_I32, WS_OP_V_MAX_I32, WS_OP_V_MED3_I32},
        {WS_OP_V_MIN_U32, WS_OP_V_MAX_U32, WS_OP_V_MED3_U32},
    };
    if (!ws_is_constant(inner.a) || !ws_is_constant(high) || !is_plain(inner.a) || !is_plain(high))
        return false;
    for (size_t i = 0; i < WS_COUNT(clamps); i++) {
        if (clamps[i].outer == instr->op && clamps[i].inner == inner.op)
            return is_ordered(instr->op, inner.a, high) &&
                   REWRITE(c, instr, clamps[i].fused, inner.b, inner.a, high);
    }
    return false;
}

static bool fuse_vector_source(combiner *c, ws_instr *instr, ws_op outer, ws_operand made,
                               ws_operand other)
{
    const ws_instr *producing = sole_producer(c, instr, made);
    if (!producing || !is_plain(made))
        return false;
    if (producing->op == WS_OP_V_NOT_B32 && outer == WS_OP_V_AND_B32)
        return REWRITE(c, instr, WS_OP_V_BFI_B32, producing->srcs[0], ws_u32(0), other);

    const binary inner = as_binary(producing);
    if (outer == WS_OP_V_ADD_NC_U32 && inner.op == WS_OP_V_BCNT_U32_B32 && ws_equals(inner.b, 0))
        return REWRITE(c, instr, inner.op, inner.a, other);
    if (fuse_clamp(c, instr, inner, other))
        return true;
    for (size_t i = 0; i < WS_COUNT(rules); i++) {
        if (rules[i].outer == outer && rules[i].inner == inner.op)
            return REWRITE(c, instr, rules[i].fused, inner.a, inner.b, other);
    }
    return false;
}

static bool fuse_vector_pair(combiner *c, ws_instr *instr)
{
    const binary outer = as_binary(instr);
    const bool has_carry = instr->def_count > 1;
    if (outer.op == WS_OP_NONE || (has_carry && c->uses[instr->defs[1].value] > 0))
        return false;

    const bool commutes = ws_op_does(outer.op, WS_ISA_COMMUTES);
    if (!(commutes && fuse_vector_source(c, instr, outer.op, outer.b, outer.a)) &&
        !fuse_vector_source(c, instr, outer.op, outer.a, outer.b))
        return false;
    ws_instr_resize(c->program, instr, 1, instr->src_count);
    return true;
}

/* Converting one byte of a register is an instruction of its own. */
static bool fuse_byte_conversion(combiner *c, ws_instr *instr)
{
    const ws_instr *cut = producer(c, instr, instr->srcs[0]);
    if (!cut || !has_plain_fields(cut))
        return false;

    const ws_operand *srcs = cut->srcs;
    if (cut->op == WS_OP_V_AND_B32 && ws_equals(srcs[0], 0xff))
        return REWRITE(c, instr, WS_OP_V_CVT_F32_UBYTE0, srcs[1]);
    if (cut->op == WS_OP_V_LSHRREV_B32 && ws_equals(srcs[0], 24))
        return REWRITE(c, instr, WS_OP_V_CVT_F32_UBYTE3, srcs[1]);
    if (cut->op != WS_OP_V_BFE_U32 || !ws_equals(srcs[2], 8) || !ws_is_constant(srcs[1]) ||
        srcs[1].constant % 8 != 0 || srcs[1].constant >= 32)
        return false;
    return REWRITE(c, instr, (ws_op)(WS_OP_V_CVT_F32_UBYTE0 + srcs[1].constant / 8), srcs[0]);
}

/* A full multiplication takes four times as long as a shift and an addition. */
static bool avoid_multiplication(combiner *c, ws_instr *instr)
{
    const unsigned factor = ws_is_constant(instr->srcs[1]);
    const ws_operand other = instr->srcs[1 - factor];
    const uint32_t rest = (uint32_t)instr->srcs[factor].constant - 1;

    return ws_is_constant(instr->srcs[factor]) && __builtin_popcount(rest) == 1 &&
           REWRITE(c, instr, WS_OP_V_LSHL_ADD_U32, other, ws_u32(__builtin_ctz(rest)), other);
}

static ws_op with_second_inverted(ws_op op)
{
    switch (op) {
    case WS_OP_S_AND_B32:
        return WS_OP_S_AND_NOT1_B32;
    case WS_OP_S_AND_B64:
        return WS_OP_S_AND_NOT1_B64;
    case WS_OP_S_OR_B32:
        return WS_OP_S_OR_NOT1_B32;
    case WS_OP_S_OR_B64:
        return WS_OP_S_OR_NOT1_B64;
    default:
        return WS_OP_NONE;
    }
}

static bool fuse_scalar_source(combiner *c, ws_instr *instr, ws_operand made, ws_operand other)
{
    const ws_instr *inner = producer(c, instr, made);
    if (inner && (inner->op == WS_OP_S_NOT_B32 || inner->op == WS_OP_S_NOT_B64))
        return REWRITE(c, instr, with_second_inverted(instr->op), other, inner->srcs[0]);

    /* The fused sum's carry is another, so nothing may want it. */
    inner = sole_producer(c, instr, made);
    if (!inner || inner->op != WS_OP_S_LSHL_B32 || instr->op != WS_OP_S_ADD_U32 ||
        instr->def_count > 1 || !ws_is_constant(inner->srcs[1]))
        return false;
    const uint64_t count = inner->srcs[1].constant;
    return count >= 1 && count <= 4 &&
           REWRITE(c, instr, (ws_op)(WS_OP_S_LSHL1_ADD_U32 + count - 1), inner->srcs[0], other);
}

/* No rule starts from these, which are most of a shader. */
static bool is_float_arithmetic(ws_op op)
{
    return op == WS_OP_V_MUL_F32 || op == WS_OP_V_ADD_F32 || op == WS_OP_V_SUB_F32 ||
           op == WS_OP_V_MUL_F16 || op == WS_OP_V_ADD_F16 || op == WS_OP_V_SUB_F16;
}

bool fuse_pair(combiner *c, ws_instr *instr)
{
    if (instr->op == WS_OP_V_CVT_F32_U32 || instr->op == WS_OP_V_CVT_F32_I32)
        return fuse_byte_conversion(c, instr);
    if (instr->op == WS_OP_V_MUL_LO_U32)
        return avoid_multiplication(c, instr);
    if (instr->src_count != 2 || is_float_arithmetic(instr->op))
        return false;
    if (ws_op_has_kind(instr->op, WS_KIND_VALU))
        return fuse_vector_pair(c, instr);
    return fuse_scalar_source(c, instr, instr->srcs[1], instr->srcs[0]) ||
           fuse_scalar_source(c, instr, instr->srcs[0], instr->srcs[1]);
}
