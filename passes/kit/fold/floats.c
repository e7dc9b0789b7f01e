/* Rules for floats. An operation without float flags is *loose*: it may be reassociated, need not
 * flush a denormal, and may assume that there are no NaNs, infinities or signed zeros. */
#include <math.h>

#include "rules.h"

enum {
    MOST_LINE_DEPTH = 3,
};

static bool is_loose(unsigned flags)
{
    return !(flags & FLOAT_FLAGS);
}

static inline double number_of(ws_operand constant)
{
    if (constant.bits != 32)
        return ws_float_value(constant);
    const union {
        uint32_t pattern;
        float number;
    } single = {(uint32_t)constant.constant};
    return single.number;
}

static inline bool is_number(ws_operand operand, double number)
{
    return ws_is_constant(operand) && number_of(operand) == number;
}

static const ws_instr *loosely_made_by(const ws_folder *f, ws_operand operand, ws_op op)
{
    const ws_instr *instr = made_by(f, operand, op);
    return instr && is_loose(instr->flags) ? instr : NULL;
}

/* Negations move outward, so that dot(-a, b) and dot(a, b) share their work. */
static bool is_negation(const ws_folder *f, ws_operand operand)
{
    return made_by(f, operand, WS_OP_FNEG) != NULL;
}

/* (x op c1) op c2 is x op (c1 op c2), unless that constant leaves the normal range. */
static ws_operand join_constants(ws_folder *f, ws_op op, ws_operand a, ws_operand b)
{
    const ws_instr *inner = loosely_made_by(f, a, op);
    if (!inner || !ws_is_constant(inner->srcs[1]) || !ws_is_constant(b))
        return ws_absent();

    const ws_operand joined = ws_fold2(f, op, inner->srcs[1], b);
    const double magnitude = fabs(number_of(joined));
    const double least = b.bits == 16 ? 0x1p-14 : 0x1p-126;
    if (!isfinite(magnitude) || (op == WS_OP_FMUL && magnitude < least))
        return ws_absent();
    return ws_fold2(f, op, inner->srcs[0], joined);
}

/* An operand as slope * variable + intercept. */
typedef struct line {
    ws_operand variable;
    double slope, intercept;
} line;

/* The search for the variable ends at `goal`, if it meets that. */
static line line_of(const ws_folder *f, ws_operand operand, ws_operand goal, unsigned depth)
{
    const ws_instr *instr = ws_definition(f->at.program, operand);
    const line itself = {operand, 1, 0};
    if (!instr || !is_loose(instr->flags) || depth == 0 || ws_same(operand, goal))
        return itself;

    double slope = -1, intercept = 0;
    if (instr->op == WS_OP_FADD || instr->op == WS_OP_FMUL || instr->op == WS_OP_FFMA) {
        const ws_operand last = instr->srcs[instr->src_count - 1];
        if (!ws_is_constant(instr->srcs[1]) || !ws_is_constant(last))
            return itself;
        slope = instr->op == WS_OP_FADD ? 1 : number_of(instr->srcs[1]);
        intercept = instr->op == WS_OP_FMUL ? 0 : number_of(last);
    } else if (instr->op != WS_OP_FNEG) {
        return itself;
    }
    const line inner = line_of(f, instr->srcs[0], goal, depth - 1);
    return (line){inner.variable, slope * inner.slope, slope * inner.intercept + intercept};
}

/* A quick test that most operands fail. */
static inline bool may_be_line(const ws_folder *f, ws_operand operand)
{
    const ws_instr *instr = ws_definition(f->at.program, operand);
    return instr && has_shape(instr);
}

/* factor * a + b is one multiply-add if both are lines in one variable, as in a blend of two
 * constants. */
static ws_operand add_lines(ws_folder *f, ws_operand a, double factor, ws_operand b)
{
    if (!may_be_line(f, a) && !may_be_line(f, b) && !ws_same(a, b))
        return ws_absent();

    const line second = line_of(f, b, a, MOST_LINE_DEPTH);
    const line first = line_of(f, a, second.variable, MOST_LINE_DEPTH);
    if (!ws_same(first.variable, second.variable))
        return ws_absent();

    const ws_operand slope = ws_float_constant(factor * first.slope + second.slope, a.bits);
    const ws_operand intercept =
        ws_float_constant(factor * first.intercept + second.intercept, a.bits);
    if (!isfinite(number_of(slope)) || !isfinite(number_of(intercept)))
        return ws_absent();
    return ws_ffma(f, first.variable, slope, intercept);
}

static ws_operand add(ws_folder *f, const request *r)
{
    const ws_operand a = r->srcs[0], b = r->srcs[1];
    if (!is_loose(r->flags))
        return ws_absent();
    if (is_negation(f, a) && is_negation(f, b))
        return ws_fneg(f, ws_fadd(f, ws_fneg(f, a), ws_fneg(f, b)));
    if (!ws_is_constant(b))
        return add_lines(f, a, 1, b);
    if (is_number(b, 0))
        return a;

    const ws_instr *negation = made_by(f, a, WS_OP_FNEG);
    if (!negation)
        return join_constants(f, WS_OP_FADD, a, b);
    const ws_operand opposite = join_constants(f, WS_OP_FADD, negation->srcs[0], ws_fneg(f, b));
    return ws_is_absent(opposite) ? opposite : ws_fneg(f, opposite);
}

static ws_operand multiply(ws_folder *f, const request *r)
{
    const ws_operand a = r->srcs[0], b = r->srcs[1];
    const ws_instr *negation = made_by(f, a, WS_OP_FNEG);
    if (negation && (ws_is_constant(b) || made_by(f, b, WS_OP_FNEG)))
        return ws_fmul(f, negation->srcs[0], ws_fneg(f, b));
    if (!is_loose(r->flags))
        return ws_absent();

    if (is_negation(f, a))
        return ws_fneg(f, ws_fmul(f, ws_fneg(f, a), b));
    if (is_negation(f, b))
        return ws_fneg(f, ws_fmul(f, a, ws_fneg(f, b)));
    if (is_number(b, 0))
        return b;
    if (is_number(b, 1))
        return a;
    return is_number(b, -1) ? ws_fneg(f, a) : join_constants(f, WS_OP_FMUL, a, b);
}

static ws_operand multiply_add(ws_folder *f, const request *r)
{
    const ws_operand a = r->srcs[0], b = r->srcs[1], c = r->srcs[2];
    if (is_number(b, 1))
        return ws_fadd(f, a, c);
    if (is_number(b, -1))
        return ws_fsub(f, c, a);
    if (is_loose(r->flags) && (is_number(b, 0) || is_number(c, 0) || ws_is_constant(a)))
        return ws_fadd(f, ws_fmul(f, a, b), c);
    if (is_negation(f, a) && is_negation(f, b))
        return ws_ffma(f, ws_fneg(f, a), ws_fneg(f, b), c);
    if (is_loose(r->flags) && is_negation(f, c) && is_negation(f, a) != is_negation(f, b)) {
        const ws_operand negated = is_negation(f, a) ? a : b, other = is_negation(f, a) ? b : a;
        return ws_fneg(f, ws_ffma(f, ws_fneg(f, negated), other, ws_fneg(f, c)));
    }
    if (is_loose(r->flags) && ws_is_constant(b) && !ws_is_constant(c))
        return add_lines(f, a, number_of(b), c);
    return ws_absent();
}

static ws_operand extreme(ws_folder *f, const request *r)
{
    const ws_operand a = r->srcs[0], b = r->srcs[1];
    const bool is_minimum = r->op == WS_OP_FMIN;
    if (!is_loose(r->flags))
        return ws_absent();
    if (ws_same(a, b))
        return a;

    const ws_instr *inner = loosely_made_by(f, a, is_minimum ? WS_OP_FMAX : WS_OP_FMIN);
    if (is_minimum && inner && is_number(inner->srcs[1], 0) && is_number(b, 1))
        return ws_fsat(f, inner->srcs[0]);
    if (is_minimum && inner && is_number(b, 1) && ws_is_constant(inner->srcs[1]) &&
        number_of(inner->srcs[1]) > 0)
        return ws_fsat(f, a);
    if (made_by(f, a, WS_OP_FSAT) && is_number(b, is_minimum ? 1 : 0))
        return a;
    return join_constants(f, r->op, a, b);
}

static bool is_whole_number(const ws_instr *instr)
{
    return instr->op == WS_OP_FFLOOR || instr->op == WS_OP_FCEIL || instr->op == WS_OP_FTRUNC ||
           instr->op == WS_OP_FROUND_EVEN || instr->op == WS_OP_U2F || instr->op == WS_OP_S2F;
}

/* exp2(log2(x) * n), for the powers that have something quicker. */
static ws_operand power(ws_folder *f, ws_operand exponent)
{
    const ws_instr *product = loosely_made_by(f, exponent, WS_OP_FMUL);
    const ws_instr *logarithm = product ? loosely_made_by(f, product->srcs[0], WS_OP_FLOG2) : NULL;
    if (!logarithm)
        return ws_absent();

    const ws_operand base = logarithm->srcs[0], n = product->srcs[1];
    if (is_number(n, 0.5))
        return ws_fsqrt(f, base);
    if (is_number(n, -0.5))
        return ws_frsq(f, base);
    if (!is_number(n, 2) && !is_number(n, 3) && !is_number(n, 4))
        return ws_absent();
    const ws_operand square = ws_fmul(f, base, base);
    return is_number(n, 2) ? square : ws_fmul(f, square, is_number(n, 3) ? base : square);
}

static ws_operand unary(ws_folder *f, const request *r)
{
    const ws_operand a = r->srcs[0];
    const ws_instr *inner = ws_definition(f->at.program, a);
    if (r->op == WS_OP_F2F && a.bits == r->bits)
        return a;
    if (!inner)
        return ws_absent();

    const bool loose = is_loose(r->flags | inner->flags);
    switch (r->op) {
    case WS_OP_FNEG:
        return inner->op == WS_OP_FNEG ? inner->srcs[0] : ws_absent();
    case WS_OP_FABS:
        if (inner->op == WS_OP_FABS || inner->op == WS_OP_U2F)
            return a;
        return inner->op == WS_OP_FNEG ? ws_fabs(f, inner->srcs[0]) : ws_absent();
    case WS_OP_FSAT:
        return inner->op == WS_OP_FSAT ? a : ws_absent();
    case WS_OP_FFLOOR:
    case WS_OP_FCEIL:
    case WS_OP_FTRUNC:
    case WS_OP_FROUND_EVEN:
        return is_whole_number(inner) ? a : ws_absent();
    case WS_OP_FRCP:
        if (loose && r->bits < 64 && inner->op == WS_OP_FSQRT)
            return ws_frsq(f, inner->srcs[0]);
        return ws_absent();
    case WS_OP_FEXP2:
        return loose ? power(f, a) : ws_absent();
    case WS_OP_F2U:
    case WS_OP_F2S:
        return inner->op == WS_OP_FTRUNC ? ws_fold(f, r->op, r->bits, 1, inner->srcs) : ws_absent();
    case WS_OP_F2F:
    case WS_OP_F2F_TRUNCATE:
        if (loose && inner->op == WS_OP_F2F && inner->srcs[0].bits == r->bits && r->bits < a.bits)
            return inner->srcs[0];
        return ws_absent();
    default:
        return ws_absent();
    }
}

ws_operand simplify_float(ws_folder *f, const request *r)
{
    switch (r->op) {
    case WS_OP_FADD:
        return add(f, r);
    case WS_OP_FMUL:
        return multiply(f, r);
    case WS_OP_FFMA:
        return multiply_add(f, r);
    case WS_OP_FMIN:
    case WS_OP_FMAX:
        return extreme(f, r);
    case WS_OP_FLDEXP:
        return is_loose(r->flags) && ws_equals(r->srcs[1], 0) ? r->srcs[0] : ws_absent();
    default:
        return r->count == 1 ? unary(f, r) : ws_absent();
    }
}
