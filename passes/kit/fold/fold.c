/* The folder's front door: constants are evaluated, rules are tried, and what is left is looked up
 * among the instructions seen so far. Most requests are ALU operations that no rule changes, so
 * that way through is kept short. */
#include <string.h>

#include "refold.h"

enum {
    MOST_SOURCES = 8, /* of an operation that rules look at */
};

static bool is_small_pack(const request *r)
{
    return r->op == WS_OP_PACK && r->bits <= 64 && r->count <= MOST_SOURCES;
}

static bool keeps_undefined(ws_op op, unsigned source)
{
    return op == WS_OP_PACK || op == WS_OP_EXTRACT || (op == WS_OP_SELECT && source > 0);
}

/* Settles undefined sources on 0 where it may, and moves a constant to the second place. */
static void normalize(ws_op op, unsigned count, ws_operand *srcs)
{
    for (unsigned i = 0; i < count; i++) {
        if (ws_is_undefined(srcs[i]) && !keeps_undefined(op, i))
            srcs[i] = ws_constant(0, srcs[i].bits);
    }
    if (ws_is_constant(srcs[0]) && ws_op_is(op, WS_OP_COMMUTES)) {
        const ws_operand constant = srcs[0];
        srcs[0] = srcs[1];
        srcs[1] = constant;
    }
}

static ws_operand evaluate(const ws_folder *f, const request *r, const ws_operand *srcs)
{
    const unsigned mode = f->at.program->interface.float_mode;
    return ws_constant(ws_evaluate(r->op, r->bits, r->count, srcs, mode), r->bits);
}

/* If only one source is a value, and that is a choice between two constants, the operation is a
 * choice between two other constants. */
static ws_operand evaluate_both_ways(ws_folder *f, const request *r, unsigned variable)
{
    const ws_instr *choice = made_with_constant(f, r->srcs[variable], WS_OP_SELECT);
    if (!choice || !ws_is_constant(choice->srcs[2]) || r->op == WS_OP_SELECT)
        return ws_absent();
    for (unsigned i = 0; i < r->count; i++) {
        if (i != variable && ws_is_value(r->srcs[i]))
            return ws_absent();
    }

    ws_operand srcs[MOST_SOURCES];
    memcpy(srcs, r->srcs, r->count * sizeof(ws_operand));
    srcs[variable] = choice->srcs[1];
    const ws_operand if_true = evaluate(f, r, srcs);
    srcs[variable] = choice->srcs[2];
    return ws_choose(f, choice->srcs[0], if_true, evaluate(f, r, srcs));
}

typedef ws_operand rule_set(ws_folder *f, const request *r);

static inline rule_set *rules_for(ws_op op)
{
    if (ws_op_is(op, WS_OP_IS_FLOAT))
        return simplify_float;
    if (ws_op_is(op, WS_OP_IS_COMPARISON))
        return simplify_comparison;

    switch (op) {
    case WS_OP_SELECT:
        return simplify_select;
    case WS_OP_PACK:
    case WS_OP_EXTRACT:
    case WS_OP_ZEXT:
    case WS_OP_SEXT:
        return simplify_pieces;
    case WS_OP_AND:
    case WS_OP_OR:
    case WS_OP_XOR:
    case WS_OP_NOT:
    case WS_OP_SHL:
    case WS_OP_USHR:
    case WS_OP_SSHR:
    case WS_OP_UBFE:
    case WS_OP_SBFE:
    case WS_OP_BIT_SELECT:
        return simplify_bits;
    default:
        return simplify_arithmetic;
    }
}

/* Source `variable` is the first that is a value, unless the operation is a `select`. */
static inline ws_operand apply_rules(ws_folder *f, const request *r, unsigned variable)
{
    const uint16_t flags = f->at.flags;
    f->at.flags = r->flags & FLOAT_FLAGS;
    ws_operand simpler = ws_absent();
    if (made_by(f, r->srcs[variable], WS_OP_SELECT))
        simpler = evaluate_both_ways(f, r, variable);
    if (ws_is_absent(simpler))
        simpler = rules_for(r->op)(f, r);
    f->at.flags = flags;
    return simpler;
}

__attribute__((noinline)) ws_operand simplify_normal(ws_folder *f, const request *r)
{
    return apply_rules(f, r, 0);
}

__attribute__((noinline)) ws_operand simplify_any(ws_folder *f, const request *r, ws_operand *srcs)
{
    normalize(r->op, r->count, srcs);
    unsigned defined = 0, variable = 0;
    while (defined < r->count && ws_is_undefined(srcs[defined]))
        defined++;
    if (defined == r->count || (defined > 0 && r->op == WS_OP_EXTRACT))
        return ws_undefined(ws_generic(r->bits));

    while (variable < r->count && !ws_is_value(srcs[variable]))
        variable++;
    if (variable < r->count)
        return apply_rules(f, r, variable);
    return r->op == WS_OP_SELECT ? apply_rules(f, r, 0) : evaluate(f, r, srcs);
}

/* The entry, which may be NULL, says whether there is such an instruction already. */
static inline ws_operand build_unless_known(ws_folder *f, const request *r, ws_value *entry)
{
    const ws_instr *earlier = entry ? reuse(f, entry, r) : NULL;
    if (earlier)
        return earlier->defs[0];

    const uint16_t flags = f->at.flags;
    f->at.flags = (uint16_t)r->flags;
    const ws_operand made = ws_build_value(&f->at, r->op, ws_generic(r->bits), r->count, r->srcs);
    f->at.flags = flags;
    if (entry)
        *entry = made.value;
    return made;
}

__attribute__((noinline)) static ws_operand fold_any(ws_folder *f, const request *r)
{
    const bool is_alu = ws_op_is(r->op, WS_OP_IS_ALU);
    ws_operand srcs[MOST_SOURCES];
    request own = *r;
    if (is_alu || is_small_pack(r)) {
        own.srcs = memcpy(srcs, r->srcs, r->count * sizeof(ws_operand));
        const ws_operand simpler = simplify_any(f, &own, srcs);
        if (!ws_is_absent(simpler))
            return simpler;
    }
    if (!f->numbering)
        return build_unless_known(f, &own, NULL);
    return build_unless_known(f, &own,
                              is_alu ? find_alu_entry(f, &own) : find_entry(f, &own, NULL));
}

ws_operand ws_fold(ws_folder *f, ws_op op, unsigned bits, unsigned src_count,
                   const ws_operand *srcs)
{
    const request r = {op, bits, flags_for(op, f->at.flags), src_count, srcs};
    if (!ws_op_is(op, WS_OP_IS_ALU) || !is_normal(&r))
        return fold_any(f, &r);

    if (!escapes_float_rules(f, &r)) {
        const ws_operand simpler = simplify_normal(f, &r);
        if (!ws_is_absent(simpler))
            return simpler;
    }
    return build_unless_known(f, &r, f->numbering ? find_alu_entry(f, &r) : NULL);
}

static ws_operand refold_other(ws_folder *f, ws_instr *instr)
{
    const request r = request_of(instr);
    const bool folds = is_small_pack(&r);
    if (folds) {
        instr->flags = (uint16_t)r.flags;
        const ws_operand simpler = simplify_any(f, &r, instr->srcs);
        if (!ws_is_absent(simpler))
            return simpler;
    }
    const ws_instr *earlier =
        f->numbering ? reuse_or_keep(f, &r, find_entry(f, &r, folds ? NULL : instr), instr) : NULL;
    return (earlier ? earlier : instr)->defs[0];
}

ws_operand ws_refold(ws_folder *f, ws_instr *instr)
{
    if (!ws_op_is(instr->op, WS_OP_IS_ALU))
        return refold_other(f, instr);
    ws_operand simpler;
    return refold_alu(f, instr, &simpler) ? simpler : instr->defs[0];
}

ws_operand ws_fold1(ws_folder *f, ws_op op, ws_operand a)
{
    const bool counts = op == WS_OP_BIT_COUNT || op == WS_OP_FIND_LSB || op == WS_OP_UFIND_MSB ||
                        op == WS_OP_SFIND_MSB || op == WS_OP_FREXP_EXPONENT;
    return ws_fold(f, op, counts ? 32 : a.bits, 1, &a);
}

ws_operand ws_fold2(ws_folder *f, ws_op op, ws_operand a, ws_operand b)
{
    return WS_FOLD(f, op, ws_op_is(op, WS_OP_IS_COMPARISON) ? 1 : a.bits, a, b);
}

ws_operand ws_fold3(ws_folder *f, ws_op op, ws_operand a, ws_operand b, ws_operand c)
{
    return WS_FOLD(f, op, op == WS_OP_SELECT ? b.bits : a.bits, a, b, c);
}
