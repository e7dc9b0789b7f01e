/* A builder for generic ALU operations that makes an instruction only if it has to. It folds
 * constants, simplifies, and can reuse an equal value that was made earlier.
 *
 * It never changes or removes an existing instruction, but may leave some without a use. Float
 * rules obey WS_INSTR_EXACT and WS_INSTR_SPECIAL_FLOATS in `at.flags` and on the sources'
 * definitions. */
#ifndef WAVESMITH_KIT_FOLD_H
#define WAVESMITH_KIT_FOLD_H

#include <wavesmith/builder.h>

WS_BEGIN_DECLS

/* The result, of `bits` bits, of an ALU operation or a `pack` on constant sources. */
uint64_t ws_evaluate(ws_op op, unsigned bits, unsigned src_count, const ws_operand *srcs,
                     unsigned float_mode);

/* A float constant of 16, 32 or 64 bits, rounded to nearest; and the number that one stands for. */
ws_operand ws_float_constant(double number, unsigned bits);
double ws_float_value(ws_operand constant);

typedef struct ws_numbering ws_numbering;

/* Set `at` and leave the rest zero, or set what you have. */
typedef struct ws_folder {
    ws_builder at;
    /* Reuses values. Within a block, the cursor may then only move forward. */
    ws_numbering *numbering;
    /* With it values are reused from dominating blocks, without it only from the cursor's. */
    const struct ws_dominance *dominance;
    /* Allows the rules that need bounds; see range.h. */
    struct ws_ranges *ranges;
} ws_folder;

/* An empty table of the values that a folder may reuse. */
ws_numbering *ws_numbering_new(ws_program *program, ws_arena *arena);
/* The same for a folder that will see little of the program. It grows if it has to. */
ws_numbering *ws_numbering_new_small(ws_arena *arena);

/* The result of an ALU operation or a `pack`, which has `bits` bits. */
ws_operand ws_fold(ws_folder *f, ws_op op, unsigned bits, unsigned src_count,
                   const ws_operand *srcs);
/* For an instruction that is in place already, at the cursor. Returns an operand that can stand for
 * its first result, or else that result itself; it may then have had its sources swapped.
 * Operations other than ALU and `pack` are only numbered, so the caller must know that equal ones
 * give equal results. With several results, the operand's definition has the others. */
ws_operand ws_refold(ws_folder *f, ws_instr *instr);
/* Offers an ALU instruction before the cursor for reuse, as it stands. Needs a numbering. */
void ws_remember(ws_folder *f, const ws_instr *instr);

#define WS_FOLD(f, op, bits, ...) ws_fold(f, op, bits, WS_OPERANDS(__VA_ARGS__))

/* These work out the result's width; they serve all but conversions, `extract` and `pack`. */
ws_operand ws_fold1(ws_folder *f, ws_op op, ws_operand a);
ws_operand ws_fold2(ws_folder *f, ws_op op, ws_operand a, ws_operand b);
ws_operand ws_fold3(ws_folder *f, ws_op op, ws_operand a, ws_operand b, ws_operand c);

/* The short forms: ws_iadd(f, a, b) is ws_fold2(f, WS_OP_IADD, a, b). */

#define WS_FOLD_1_(name, NAME)                                     \
    static inline ws_operand ws_##name(ws_folder *f, ws_operand a) \
    {                                                              \
        return ws_fold1(f, WS_OP_##NAME, a);                       \
    }
#define WS_FOLD_2_(name, NAME)                                                   \
    static inline ws_operand ws_##name(ws_folder *f, ws_operand a, ws_operand b) \
    {                                                                            \
        return ws_fold2(f, WS_OP_##NAME, a, b);                                  \
    }
#define WS_FOLD_3_(name, NAME)                                                                 \
    static inline ws_operand ws_##name(ws_folder *f, ws_operand a, ws_operand b, ws_operand c) \
    {                                                                                          \
        return ws_fold3(f, WS_OP_##NAME, a, b, c);                                             \
    }
/* To `bits` bits. The extensions and ws_f2f() return a source that has that width already. */
#define WS_FOLD_TO_(name, NAME)                                                   \
    static inline ws_operand ws_##name(ws_folder *f, ws_operand a, unsigned bits) \
    {                                                                             \
        return ws_fold(f, WS_OP_##NAME, bits, 1, &a);                             \
    }

/* clang-format off */
WS_FOLD_2_(iadd, IADD)  WS_FOLD_2_(isub, ISUB)  WS_FOLD_2_(imul, IMUL)  WS_FOLD_1_(iabs, IABS)
WS_FOLD_2_(udiv, UDIV)  WS_FOLD_2_(urem, UREM)  WS_FOLD_2_(umul_high, UMUL_HIGH)
WS_FOLD_2_(umin, UMIN)  WS_FOLD_2_(umax, UMAX)  WS_FOLD_2_(smin, SMIN)  WS_FOLD_2_(smax, SMAX)
WS_FOLD_2_(iand, AND)   WS_FOLD_2_(ior, OR)     WS_FOLD_2_(ixor, XOR)   WS_FOLD_1_(inot, NOT)
WS_FOLD_2_(shl, SHL)    WS_FOLD_2_(ushr, USHR)  WS_FOLD_2_(sshr, SSHR)
WS_FOLD_3_(ubfe, UBFE)  WS_FOLD_3_(sbfe, SBFE)  WS_FOLD_3_(choose, SELECT)
WS_FOLD_2_(ieq, IEQ)    WS_FOLD_2_(ine, INE)    WS_FOLD_2_(ult, ULT)    WS_FOLD_2_(uge, UGE)
WS_FOLD_2_(slt, SLT)    WS_FOLD_2_(sge, SGE)
WS_FOLD_2_(feq, FEQ)    WS_FOLD_2_(fneu, FNEU)  WS_FOLD_2_(flt, FLT)    WS_FOLD_2_(fge, FGE)
WS_FOLD_2_(fadd, FADD)  WS_FOLD_2_(fmul, FMUL)  WS_FOLD_3_(ffma, FFMA)  WS_FOLD_2_(fdiv, FDIV)
WS_FOLD_1_(fneg, FNEG)  WS_FOLD_1_(fabs, FABS)  WS_FOLD_1_(fsat, FSAT)
WS_FOLD_2_(fmin, FMIN)  WS_FOLD_2_(fmax, FMAX)  WS_FOLD_1_(ffloor, FFLOOR)
WS_FOLD_1_(frcp, FRCP)  WS_FOLD_1_(frsq, FRSQ)  WS_FOLD_1_(fsqrt, FSQRT)
WS_FOLD_1_(fexp2, FEXP2) WS_FOLD_1_(flog2, FLOG2) WS_FOLD_2_(fldexp, FLDEXP)
WS_FOLD_TO_(zext, ZEXT) WS_FOLD_TO_(sext, SEXT) WS_FOLD_TO_(f2f, F2F)
WS_FOLD_TO_(u2f, U2F)   WS_FOLD_TO_(s2f, S2F)   WS_FOLD_TO_(f2u, F2U)   WS_FOLD_TO_(f2s, F2S)

/* Piece `n` of `a`, counted from the lowest in pieces of `bits` bits. */
static inline ws_operand ws_extract(ws_folder *f, ws_operand a, unsigned n, unsigned bits)
/* clang-format on */
{
    const ws_operand srcs[] = {a, ws_u32(n)};
    return ws_fold(f, WS_OP_EXTRACT, bits, 2, srcs);
}

/* One value of both pieces. */
static inline ws_operand ws_pack2(ws_folder *f, ws_operand low, ws_operand high)
{
    const ws_operand srcs[] = {low, high};
    return ws_fold(f, WS_OP_PACK, low.bits + high.bits, 2, srcs);
}

/* Extends or truncates an integer. */
static inline ws_operand ws_resize(ws_folder *f, ws_operand a, unsigned bits, bool is_signed)
{
    if (bits < a.bits)
        return ws_extract(f, a, 0, bits);
    return is_signed ? ws_sext(f, a, bits) : ws_zext(f, a, bits);
}

/* The IR has no such operations: these two are 0 - a, and a + -b. */
static inline ws_operand ws_ineg(ws_folder *f, ws_operand a)
{
    return ws_isub(f, ws_constant(0, a.bits), a);
}

static inline ws_operand ws_fsub(ws_folder *f, ws_operand a, ws_operand b)
{
    return ws_fadd(f, a, ws_fneg(f, b));
}

#undef WS_FOLD_1_
#undef WS_FOLD_2_
#undef WS_FOLD_3_
#undef WS_FOLD_TO_

/* The `index` of a swizzle that reads lane (lane & keep | set) ^ flip. */
static inline uint32_t ws_swizzle_index(const ws_program *program, uint32_t keep, uint32_t set,
                                        uint32_t flip)
{
    const uint32_t lanes = program->interface.wave_size - 1U;
    return (keep & lanes) | (set & lanes) << 8 | (flip & lanes) << 16;
}

/* Whether two booleans compare the same sources, and one holds exactly where the other does not. */
bool ws_are_opposite_comparisons(const ws_program *program, ws_operand a, ws_operand b);

WS_END_DECLS

#endif
