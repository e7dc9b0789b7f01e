/* Loads a constant by an instruction that needs no literal, where there is one. */
#include "lower.h"

static bool is_inline(const lowering *l, uint64_t constant, unsigned bits)
{
    return ws_isa_is_inline(l->target, constant, (ws_isa_type){(uint16_t)bits, WS_NUMBER_BITS});
}

static uint32_t reversed(uint32_t bits)
{
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

/* Loads a constant that is one run of ones, and neither 0 nor -1. */
static bool load_mask(lowering *l, ws_op op, ws_operand to, uint64_t constant)
{
    const unsigned start = (unsigned)__builtin_ctzll(constant);
    const unsigned ones = (unsigned)__builtin_popcountll(constant);
    if (constant >> start != ws_low_bits(ones))
        return false;
    WS_BUILD_INTO(&l->builder, op, to, ws_u32(ones), ws_u32(start));
    return true;
}

static bool load_without_literal(lowering *l, ws_reg reg, uint32_t constant)
{
    const bool is_vector = ws_reg_is_vector(reg);
    if (!is_vector && ws_sign_extend(constant, 16) == (int32_t)constant) {
        ws_build_into(&l->builder, WS_OP_S_MOVK_I32, dword(reg), 0, NULL)->fields.immediate =
            (uint16_t)constant;
        return true;
    }
    if (is_inline(l, reversed(constant), 32)) {
        WS_BUILD_INTO(&l->builder, is_vector ? WS_OP_V_BFREV_B32 : WS_OP_S_BREV_B32, dword(reg),
                      ws_u32(reversed(constant)));
        return true;
    }
    return !is_vector && load_mask(l, WS_OP_S_BFM_B32, dword(reg), constant);
}

void load_constant(lowering *l, ws_reg reg, uint32_t constant)
{
    if (is_inline(l, constant, 32) || !load_without_literal(l, reg, constant))
        WS_BUILD_INTO(&l->builder, ws_reg_is_vector(reg) ? WS_OP_V_MOV_B32 : WS_OP_S_MOV_B32,
                      dword(reg), ws_u32(constant));
}

bool load_constant_pair(lowering *l, ws_reg reg, uint64_t constant)
{
    const ws_operand pair = registers(reg, 2);
    const bool fits_inline = is_inline(l, constant, 64);
    if (!fits_inline && load_mask(l, WS_OP_S_BFM_B64, pair, constant))
        return true;
    if (!fits_inline && constant > INT32_MAX)
        return false;
    EMIT(l, S_MOV_B64, pair, ws_constant(constant, 64));
    return true;
}
