/* Float arithmetic and conversions. */
#include "isel.h"

typedef struct float_opcodes {
    ws_op vector16, vector32, vector64;
    ws_op scalar16, scalar32;
} float_opcodes;

/* clang-format off */
#define ROW(NAME) [WS_OP_##NAME - WS_OP_NONE]
#define NARROW(NAME) WS_OP_V_##NAME##_F16, WS_OP_V_##NAME##_F32
#define VECTOR(NAME) NARROW(NAME), WS_OP_V_##NAME##_F64
#define ALL(NAME) VECTOR(NAME), WS_OP_S_##NAME##_F16, WS_OP_S_##NAME##_F32

/* By the width of the first source. */
static const float_opcodes opcodes[WS_OP_LIMIT - WS_OP_NONE] = {
    ROW(FADD) = {ALL(ADD)},
    ROW(FMUL) = {ALL(MUL)},
    ROW(FMIN) = {ALL(MIN)},
    ROW(FMAX) = {ALL(MAX)},
    ROW(FFLOOR) = {ALL(FLOOR)},
    ROW(FCEIL) = {ALL(CEIL)},
    ROW(FTRUNC) = {ALL(TRUNC)},
    ROW(FROUND_EVEN) = {ALL(RNDNE)},
    ROW(FFMA) = {VECTOR(FMA), WS_OP_S_FMAC_F16, WS_OP_S_FMAC_F32},
    ROW(FFRACT) = {VECTOR(FRACT), NO_OPCODE, NO_OPCODE},
    ROW(FLDEXP) = {VECTOR(LDEXP), NO_OPCODE, NO_OPCODE},
    ROW(FREXP_MANTISSA) = {VECTOR(FREXP_MANT), NO_OPCODE, NO_OPCODE},
    ROW(FREXP_EXPONENT) = {WS_OP_V_FREXP_EXP_I16_F16, WS_OP_V_FREXP_EXP_I32_F32,
                           WS_OP_V_FREXP_EXP_I32_F64, NO_OPCODE, NO_OPCODE},
    ROW(FRCP) = {VECTOR(RCP), NO_OPCODE, NO_OPCODE},
    ROW(FRSQ) = {VECTOR(RSQ), NO_OPCODE, NO_OPCODE},
    ROW(FSQRT) = {VECTOR(SQRT), NO_OPCODE, NO_OPCODE},
    ROW(FEXP2) = {NARROW(EXP), NO_OPCODE, NO_OPCODE, NO_OPCODE},
    ROW(FLOG2) = {NARROW(LOG), NO_OPCODE, NO_OPCODE, NO_OPCODE},
    ROW(FSIN) = {NARROW(SIN), NO_OPCODE, NO_OPCODE, NO_OPCODE},
    ROW(FCOS) = {NARROW(COS), NO_OPCODE, NO_OPCODE, NO_OPCODE},
};
/* clang-format on */

typedef struct conversion {
    ws_op op;
    uint8_t from_bits, to_bits;
    ws_op vector, scalar;
} conversion;

static const conversion conversions[] = {
    {WS_OP_U2F, 32, 32, WS_OP_V_CVT_F32_U32, WS_OP_S_CVT_F32_U32},
    {WS_OP_S2F, 32, 32, WS_OP_V_CVT_F32_I32, WS_OP_S_CVT_F32_I32},
    {WS_OP_F2U, 32, 32, WS_OP_V_CVT_U32_F32, WS_OP_S_CVT_U32_F32},
    {WS_OP_F2S, 32, 32, WS_OP_V_CVT_I32_F32, WS_OP_S_CVT_I32_F32},
    {WS_OP_F2F, 16, 32, WS_OP_V_CVT_F32_F16, WS_OP_S_CVT_F32_F16},
    {WS_OP_F2F, 32, 16, WS_OP_V_CVT_F16_F32, WS_OP_S_CVT_F16_F32},
    {WS_OP_F2F_TRUNCATE, 32, 16, WS_OP_V_CVT_PK_RTZ_F16_F32, WS_OP_S_CVT_PK_RTZ_F16_F32},
    {WS_OP_F2F, 32, 64, WS_OP_V_CVT_F64_F32, NO_OPCODE},
    {WS_OP_F2F, 64, 32, WS_OP_V_CVT_F32_F64, NO_OPCODE},
    {WS_OP_U2F, 32, 64, WS_OP_V_CVT_F64_U32, NO_OPCODE},
    {WS_OP_S2F, 32, 64, WS_OP_V_CVT_F64_I32, NO_OPCODE},
    {WS_OP_F2U, 64, 32, WS_OP_V_CVT_U32_F64, NO_OPCODE},
    {WS_OP_F2S, 64, 32, WS_OP_V_CVT_I32_F64, NO_OPCODE},
};

ws_op float_opcode(const selector *s, ws_op op, unsigned bits)
{
    const float_opcodes *row = &opcodes[op - WS_OP_NONE];
    const ws_op found = bits == 16 ? row->vector16 : by_width(bits, row->vector32, row->vector64);
    return has(s, found) ? found : NO_OPCODE;
}

static ws_operand convert(selector *s, const ws_instr *instr)
{
    for (size_t i = 0; i < WS_COUNT(conversions); i++) {
        const conversion *row = &conversions[i];
        if (row->op != instr->op || row->from_bits != instr->srcs[0].bits ||
            row->to_bits != instr->defs[0].bits)
            continue;

        const ws_op op =
            has(s, row->scalar) && sources_are_scalar(s, instr) ? row->scalar : row->vector;
        const ws_operand operand = source(s, instr->srcs[0]);
        return instr->op == WS_OP_F2F_TRUNCATE ? ALU(s, op, operand, ws_u32(0))
                                               : ALU(s, op, operand);
    }
    return ws_absent();
}

static ws_operand float_one(unsigned bits)
{
    if (bits == 16)
        return ws_constant(0x3c00, 16);
    return bits == 32 ? ws_f32(1.0F) : ws_constant(UINT64_C(0x3ff0000000000000), 64);
}

static ws_operand change_sign_bit(selector *s, const ws_instr *instr)
{
    const ws_operand operand = widen(s, source(s, instr->srcs[0]));
    const uint64_t sign = UINT64_C(1) << (instr->srcs[0].bits - 1);
    if (instr->op == WS_OP_FNEG)
        return integer_binary(s, WS_OP_XOR, operand, ws_constant(sign, operand.bits));
    return integer_binary(s, WS_OP_AND, operand, ws_constant(sign - 1, operand.bits));
}

/* Modifiers need an instruction to ride on. The combiner moves them to a neighbour where it can. */
static ws_operand modify(selector *s, const ws_instr *instr)
{
    const unsigned bits = instr->srcs[0].bits;
    const ws_op multiply = float_opcode(s, WS_OP_FMUL, bits);
    const bool stays_scalar = s->has_scalar_floats && sources_are_scalar(s, instr);
    const bool keeps_bits = instr->flags & WS_INSTR_SPECIAL_FLOATS;
    if (instr->op != WS_OP_FSAT && (stays_scalar || keeps_bits || multiply == NO_OPCODE))
        return change_sign_bit(s, instr);
    if (multiply == NO_OPCODE)
        return ws_absent();

    ws_operand operand = source(s, instr->srcs[0]);
    if (ws_is_constant(operand))
        operand = in_sgprs(s, operand);
    ws_instr *move = EMIT(s, multiply, float_one(bits), operand);
    if (instr->op == WS_OP_FSAT)
        move->fields.clamp = true;
    else
        move->srcs[1].modifiers = instr->op == WS_OP_FNEG ? WS_MOD_NEG : WS_MOD_ABS;
    return move->defs[0];
}

static ws_operand scalar_arithmetic(selector *s, ws_op op, unsigned count, ws_operand *srcs)
{
    if (!ws_op_does(op, WS_ISA_ACCUMULATES))
        return emit_alu(s, op, count, srcs)->defs[0];

    srcs[2] = in_sgprs(s, srcs[2]);
    ws_instr *accumulate = emit_alu(s, op, count, srcs);
    accumulate->srcs[2].tied = true;
    return accumulate->defs[0];
}

static ws_operand arithmetic(selector *s, const ws_instr *instr)
{
    const unsigned bits = instr->srcs[0].bits;
    ws_operand srcs[3] = {0};
    for (unsigned i = 0; i < instr->src_count; i++) {
        srcs[i] = source(s, instr->srcs[i]);
        if (srcs[i].reg_class == WS_CLASS_SCALAR)
            forms_of(s, srcs[i])->generic = instr->srcs[i].value;
    }

    const float_opcodes *row = &opcodes[instr->op - WS_OP_NONE];
    const ws_op scalar = bits == 16 ? row->scalar16 : by_width(bits, row->scalar32, NO_OPCODE);
    if (s->has_scalar_floats && has(s, scalar) && sources_are_scalar(s, instr))
        return scalar_arithmetic(s, scalar, instr->src_count, srcs);

    ws_op op = float_opcode(s, instr->op, bits);
    if (op == NO_OPCODE)
        return ws_absent();
    if (instr->op == WS_OP_FFMA && bits == 32 && s->prefers_unfused &&
        !(instr->flags & WS_INSTR_EXACT))
        op = WS_OP_V_MAD_F32;

    /* At 16 bits the exponent has 16 too. */
    if (op == WS_OP_V_LDEXP_F16)
        srcs[1] = ALU(s, WS_OP_V_MED3_I32, srcs[1], ws_u32(INT16_MAX), ws_u32((uint32_t)INT16_MIN));
    const ws_operand result = emit_alu(s, op, instr->src_count, srcs)->defs[0];
    if (op == WS_OP_V_FREXP_EXP_I16_F16)
        return ALU(s, WS_OP_V_BFE_I32, result, ws_u32(0), ws_u32(16));
    return result;
}

ws_operand select_float(selector *s, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_FNEG:
    case WS_OP_FABS:
    case WS_OP_FSAT:
        return modify(s, instr);
    case WS_OP_U2F:
    case WS_OP_S2F:
    case WS_OP_F2U:
    case WS_OP_F2S:
    case WS_OP_F2F:
    case WS_OP_F2F_TRUNCATE:
        return convert(s, instr);
    default:
        return arithmetic(s, instr);
    }
}
