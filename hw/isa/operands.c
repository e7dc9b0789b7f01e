/* Maps registers and constants to their codes and back. */
#include "operands.h"

/* A run of scalar registers, and where a range of generations puts it. */
typedef struct register_run {
    ws_reg reg;
    uint8_t code, count;
    ws_generation first, last;
    bool any_size; /* one code, whatever the operand's width */
} register_run;

static const register_run runs[] = {
    {WS_REG_SGPR0, 0, 106, WS_GFX10, WS_GFX12, false},
    {WS_REG_SGPR0, 0, 102, WS_GFX8, WS_GFX9, false},
    {WS_REG_SGPR0, 0, 104, WS_GFX6, WS_GFX7, false},
    {WS_REG_VCC, 106, 2, WS_GFX6, WS_GFX12, false},
    {WS_REG_EXEC, 126, 2, WS_GFX6, WS_GFX12, false},
    {WS_REG_NULL, 124, 1, WS_GFX11, WS_GFX12, true},
    {WS_REG_NULL, 125, 1, WS_GFX10, WS_GFX10_3, true},
    {WS_REG_M0, 125, 1, WS_GFX11, WS_GFX12, false},
    {WS_REG_M0, 124, 1, WS_GFX6, WS_GFX10_3, false},
    {WS_REG_TTMP0, 108, 16, WS_GFX9, WS_GFX12, false},
    {WS_REG_TTMP0, 112, 12, WS_GFX6, WS_GFX8, false},
    {WS_REG_FLAT_SCRATCH, 102, 2, WS_GFX8, WS_GFX9, false},
    {WS_REG_FLAT_SCRATCH, 104, 2, WS_GFX7, WS_GFX7, false},
    {WS_REG_XNACK_MASK, 104, 2, WS_GFX8, WS_GFX9, false},
    {WS_REG_TBA, 108, 2, WS_GFX6, WS_GFX8, false},
    {WS_REG_TMA, 110, 2, WS_GFX6, WS_GFX8, false},
    {WS_REG_SHARED_BASE, 235, 4, WS_GFX9, WS_GFX12, true},
    {WS_REG_POPS_WAVE_ID, 239, 1, WS_GFX9, WS_GFX10_3, true},
    {WS_REG_VCCZ, 251, 2, WS_GFX6, WS_GFX10_3, true},
    {WS_REG_SCC, 253, 1, WS_GFX6, WS_GFX12, true},
    {WS_REG_LDS_DIRECT, 254, 1, WS_GFX6, WS_GFX10_3, false},
};

/* 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), at 16, 32 and 64 bits. */
static const uint64_t inline_floats[3][CODE_INV_2PI - CODE_FLOATS + 1] = {
    {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118},
    {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000,
     0x3e22f983},
    {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000, 0xbff0000000000000,
     0x4000000000000000, 0xc000000000000000, 0x4010000000000000, 0xc010000000000000,
     0x3fc45f306dc9c882},
};

enum {
    LARGEST_INLINE = 64,
    SMALLEST_INLINE = -16
};

static bool is_aligned(unsigned index, unsigned dwords)
{
    return !(index & (dwords > 2 ? 3 : dwords - 1));
}

static bool run_holds(const ws_target *target, const register_run *run, unsigned index,
                      unsigned dwords)
{
    if (index >= run->count || target->generation < run->first || target->generation > run->last)
        return false;
    return run->any_size || (index + dwords <= run->count && is_aligned(index, dwords));
}

unsigned isa_register_code(const ws_target *target, ws_reg reg, unsigned dwords)
{
    if (reg >= WS_REG_VGPR0)
        return reg + dwords <= WS_REG_COUNT ? reg : CODE_INVALID;

    if (reg + dwords <= SGPRS_EVERYWHERE ||
        ((reg == WS_REG_VCC || reg == WS_REG_EXEC) && dwords <= 2))
        return is_aligned(reg, dwords) ? reg : CODE_INVALID;

    for (const register_run *run = runs; run < runs + WS_COUNT(runs); run++) {
        if (run_holds(target, run, (unsigned)(reg - run->reg), dwords))
            return run->code + (reg - run->reg);
    }
    return CODE_INVALID;
}

ws_reg isa_register_of(const ws_target *target, unsigned code, unsigned dwords)
{
    if (code >= CODE_VGPR0)
        return code + dwords <= WS_REG_COUNT ? (ws_reg)code : WS_REG_NONE;

    for (const register_run *run = runs; run < runs + WS_COUNT(runs); run++) {
        if (run_holds(target, run, code - run->code, dwords))
            return (ws_reg)(run->reg + (code - run->code));
    }
    return WS_REG_NONE;
}

static unsigned constant_bits(ws_isa_type type)
{
    return type.bits == 16 || type.bits == 64 ? type.bits : 32;
}

/* A 16-bit integer operand sees the low half of the 32-bit float; a pair sees one 16-bit float. */
static const uint64_t *floats_of(ws_isa_type type)
{
    if (type.number == WS_NUMBER_FLOAT_PAIR || (type.bits == 16 && type.number == WS_NUMBER_FLOAT))
        return inline_floats[0];
    return inline_floats[type.bits == 64 ? 2 : 1];
}

static unsigned float_count(const ws_target *target)
{
    return CODE_INV_2PI - CODE_FLOATS + ws_target_has(target, WS_FEATURE_INV_2PI);
}

unsigned isa_constant_code(const ws_target *target, uint64_t constant, ws_isa_type type)
{
    const unsigned bits = constant_bits(type);
    const int64_t integer = ws_sign_extend(constant, bits);
    const uint64_t *floats = floats_of(type);

    /* The chips without 16-bit arithmetic have no 16-bit constants either. */
    if (bits == 16 && target->generation < WS_GFX8)
        return CODE_LITERAL;
    if (integer >= SMALLEST_INLINE && integer <= LARGEST_INLINE)
        return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_MINUS_ONE - 1 - integer);

    /* The powers of two come in pairs of either sign, each a fixed step above the last. */
    const uint64_t value = constant & ws_low_bits(bits), sign = floats[0] ^ floats[1];
    const uint64_t step = floats[2] - floats[0];
    const uint64_t above_half = (value & ~sign) - floats[0];

    if (above_half < 4 * step && !(above_half & (step - 1)))
        return CODE_FLOATS + 2 * (unsigned)(above_half >> __builtin_ctzll(step)) + !!(value & sign);
    return value == floats[CODE_INV_2PI - CODE_FLOATS] && ws_target_has(target, WS_FEATURE_INV_2PI)
               ? CODE_INV_2PI
               : CODE_LITERAL;
}

bool isa_constant_of(const ws_target *target, unsigned code, ws_isa_type type, uint64_t *constant)
{
    if (code >= CODE_ZERO && code < CODE_MINUS_ONE)
        *constant = code - CODE_ZERO;
    else if (code >= CODE_MINUS_ONE && code < CODE_MINUS_ONE - SMALLEST_INLINE)
        *constant = ~(uint64_t)(code - CODE_MINUS_ONE);
    else if (code >= CODE_FLOATS && code < CODE_FLOATS + float_count(target))
        *constant = floats_of(type)[code - CODE_FLOATS];
    else
        return false;

    *constant &= ws_low_bits(constant_bits(type));
    return true;
}

bool ws_isa_is_inline(const ws_target *target, uint64_t constant, ws_isa_type type)
{
    return isa_constant_code(target, constant, type) != CODE_LITERAL;
}

uint32_t isa_literal_word(uint64_t constant, ws_isa_type type)
{
    if (type.bits == 64 && type.number == WS_NUMBER_FLOAT)
        return (uint32_t)(constant >> 32);
    return (uint32_t)(constant & ws_low_bits(constant_bits(type)));
}

uint64_t isa_literal_value(uint32_t word, ws_isa_type type, const ws_isa_info *info)
{
    if (type.bits != 64)
        return word & ws_low_bits(constant_bits(type));
    if (type.number == WS_NUMBER_FLOAT)
        return (uint64_t)word << 32;
    return info->flags & WS_ISA_SIGNED ? (uint64_t)ws_sign_extend(word, 32) : word;
}
