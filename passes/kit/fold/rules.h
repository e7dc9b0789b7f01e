/* What the folder's rules share. A rule returns what stands for the request, or an absent operand.
 *
 * Rules also run on legal code and must keep it so: one that makes an operation at another width
 * than 32 bits makes only those that every chip has, or one that the request implies it has. */
#ifndef WAVESMITH_FOLD_RULES_H
#define WAVESMITH_FOLD_RULES_H

#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/range.h>

enum {
    FLOAT_FLAGS = WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS,
};

/* Not all sources are constants. If the operation commutes, a constant comes second. */
typedef struct request {
    ws_op op;
    unsigned bits;
    unsigned flags; /* of ws_instr_flag; the folder's own lack WS_INSTR_NO_WRAP meanwhile */
    unsigned count;
    const ws_operand *srcs;
} request;

ws_operand simplify_arithmetic(ws_folder *f, const request *r);
ws_operand simplify_bits(ws_folder *f, const request *r);
ws_operand simplify_comparison(ws_folder *f, const request *r);
ws_operand simplify_select(ws_folder *f, const request *r);
ws_operand simplify_pieces(ws_folder *f, const request *r);
ws_operand simplify_float(ws_folder *f, const request *r);

/* Whether a value is a negation, or has a constant in its making. */
static inline bool has_shape(const ws_instr *maker)
{
    return maker->op == WS_OP_FNEG ||
           (maker->src_count > 1 && maker->srcs[1].kind == WS_OPERAND_CONSTANT);
}

/* A quick test that most float arithmetic passes, for a request that starts with a value. A rule
 * for a product needs a constant or a negation, and one for a sum the same, or a term made with
 * one. */
static inline bool escapes_float_rules(const ws_folder *f, const request *r)
{
    if (r->op != WS_OP_FMUL && r->op != WS_OP_FFMA && r->op != WS_OP_FADD)
        return false;
    const ws_operand *a = &r->srcs[0], *b = &r->srcs[1], *last = &r->srcs[r->count - 1];
    if (b->kind != WS_OPERAND_VALUE || last->kind != WS_OPERAND_VALUE)
        return false;
    ws_instr *const *makers = f->at.program->definitions;
    if (r->op == WS_OP_FADD)
        return a->value != b->value && !has_shape(makers[a->value]) && !has_shape(makers[b->value]);
    return makers[a->value]->op != WS_OP_FNEG && makers[b->value]->op != WS_OP_FNEG;
}

/* The instruction that defines an operand, if it is an `op`. */
static inline const ws_instr *made_by(const ws_folder *f, ws_operand operand, ws_op op)
{
    const ws_instr *instr = ws_definition(f->at.program, operand);
    return instr && instr->op == op ? instr : NULL;
}

/* The same, if its second source is a constant. */
static inline const ws_instr *made_with_constant(const ws_folder *f, ws_operand operand, ws_op op)
{
    const ws_instr *instr = made_by(f, operand, op);
    return instr && ws_is_constant(instr->srcs[1]) ? instr : NULL;
}

/* If `operand` is one of two sources of `instr`, which may be NULL, the other one. */
static inline ws_operand other_source(const ws_instr *instr, ws_operand operand)
{
    if (instr && ws_same(instr->srcs[0], operand))
        return instr->srcs[1];
    return instr && ws_same(instr->srcs[1], operand) ? instr->srcs[0] : ws_absent();
}

static inline ws_range range_of(const ws_folder *f, ws_operand operand)
{
    if (ws_is_constant(operand))
        return (ws_range){operand.constant, operand.constant};
    if (f->ranges)
        return ws_range_of(f->ranges, operand);
    return (ws_range){ws_low_bits(operand.bits), ws_low_bits(operand.bits)};
}

static inline bool is_non_negative(const ws_folder *f, ws_operand operand)
{
    return range_of(f, operand).most <= ws_low_bits(operand.bits - 1U);
}

static inline bool is_power_of_two(ws_operand operand)
{
    return ws_is_constant(operand) && operand.constant &&
           !(operand.constant & (operand.constant - 1));
}

static inline ws_operand log2_of(ws_operand power_of_two)
{
    return ws_u32((uint32_t)__builtin_ctzll(power_of_two.constant));
}

/* Folds an operation that does not wrap if `flags` says so. */
static inline ws_operand fold_flagged(ws_folder *f, unsigned flags, ws_op op, ws_operand a,
                                      ws_operand b)
{
    f->at.flags |= flags & WS_INSTR_NO_WRAP;
    const ws_operand result = ws_fold2(f, op, a, b);
    f->at.flags &= ~WS_INSTR_NO_WRAP;
    return result;
}

#endif
