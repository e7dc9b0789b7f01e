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
__attribute__((noinline)) static ws_operand join_with(ws_folder *f, const ws_instr *inner,
                                                      const ws_operand *constant)
{
    const ws_operand joined = ws_fold2(f, inner->op, inner->srcs[1], *constant);
    const double magnitude = fabs(number_of(joined));
    const double least = constant->bits == 16 ? 0x1p-14 : 0x1p-126;
    if (!isfinite(magnitude) || (inner->op == WS_OP_FMUL && magnitude < least))
        return ws_absent();
    return ws_fold2(f, inner->op, inner->srcs[0], joined);
}

/* The maker of `a`, if it is such an inner operation. */
static inline const ws_instr *joinable(const ws_folder *f, ws_op op, const ws_operand *a)
{
    const ws_instr *inner = loosely_made_by(f, *a, op);
    return inner && ws_is_constant(inner->srcs[1]) ? inner : NULL;
}

static inline ws_operand join_constants(ws_folder *f, const request *r)
{
    const ws_instr *inner = ws_is_constant(r->srcs[1]) ? joinable(f, r->op, &r->srcs[0]) : NULL;
    return inner ? join_with(f, inner, &r->srcs[1]) : ws_absent();
}

/* A line is slope * variable + intercept. This gives the maker of an operand if that is a line in
 * its first source. */
static inline const ws_instr *line_step(const ws_folder *f, const ws_operand *operand)
{
    const ws_instr *instr = ws_definition(f->at.program, *operand);
    if (!instr || !has_shape(instr) || !is_loose(instr->flags))
        return NULL;
    const bool is_line = instr->op == WS_OP_FNEG || instr->op == WS_OP_FADD ||
                         instr->op == WS_OP_FMUL ||
                         (instr->op == WS_OP_FFMA && ws_is_constant(instr->srcs[2]));
    return is_line ? instr : NULL;
}

/* The search for the variable ends at `goal`, if it meets that. */
static inline const ws_operand *variable_of(const ws_folder *f, const ws_operand *line,
                                            const ws_operand *goal)
{
    for (unsigned depth = 0; depth < MOST_LINE_DEPTH; depth++) {
        const ws_instr *step = line_step(f, line);
        if (!step || ws_same(*line, *goal))
            break;
        line = &step->srcs[0];
    }
    return line;
}

typedef struct coefficients {
    double slope, intercept;
} coefficients;

static coefficients coefficients_of(const ws_folder *f, const ws_operand *line,
                                    const ws_operand *variable)
{
    if (line == variable)
        return (coefficients){1, 0};
    const ws_instr *step = line_step(f, line);
    double slope = -1, intercept = 0;
    if (step->op != WS_OP_FNEG) {
        slope = step->op == WS_OP_FADD ? 1 : number_of(step->srcs[1]);
        intercept = step->op == WS_OP_FMUL ? 0 : number_of(step->srcs[step->src_count - 1]);
    }
    const coefficients inner = coefficients_of(f, &step->srcs[0], variable);
    return (coefficients){slope * inner.slope, slope * inner.intercept + intercept};
}

/* factor * a + b is one multiply-add if both are lines in one variable, as in a blend of two
 * constants. */
static ws_operand add_lines(ws_folder *f, const ws_operand *a, double factor, const ws_operand *b)
{
    const ws_operand *y = variable_of(f, b, a), *x = variable_of(f, a, y);
    if (!ws_same(*x, *y))
        return ws_absent();

    const coefficients first = coefficients_of(f, a, x), second = coefficients_of(f, b, y);
    const ws_operand slope = ws_float_constant(factor * first.slope + second.slope, a->bits);
    const ws_operand intercept =
        ws_float_constant(factor * first.intercept + second.intercept, a->bits);
    if (!isfinite(number_of(slope)) || !isfinite(number_of(intercept)))
        return ws_absent();
    return ws_ffma(f, *x, slope, intercept);
}

static ws_operand add(ws_folder *f, const request *r)
{
    const ws_operand *a = &r->srcs[0], *b = &r->srcs[1];
    if (!is_loose(r->flags))
        return ws_absent();
    if (is_negation(f, *a) && is_negation(f, *b))
        return ws_fneg(f, ws_fadd(f, ws_fneg(f, *a), ws_fneg(f, *b)));
    if (!ws_is_constant(*b))
        return add_lines(f, a, 1, b);
    if (is_number(*b, 0))
        return *a;

    const ws_instr *negation = made_by(f, *a, WS_OP_FNEG);
    if (!negation)
        return join_constants(f, r);
    const ws_instr *inner = joinable(f, WS_OP_FADD, &negation->srcs[0]);
    if (!inner)
        return ws_absent();
    const ws_operand negated = ws_fneg(f, *b), opposite = join_with(f, inner, &negated);
    return ws_is_absent(opposite) ? opposite : ws_fneg(f, opposite);
}

static ws_operand multiply(ws_folder *f, const request *r)
{
    const ws_operand *a = &r->srcs[0], *b = &r->srcs[1];
    const ws_instr *negation = made_by(f, *a, WS_OP_FNEG);
    if (negation && (ws_is_constant(*b) || is_negation(f, *b)))
        return ws_fmul(f, negation->srcs[0], ws_fneg(f, *b));
    if (!is_loose(r->flags))
        return ws_absent();

    if (negation)
        return ws_fneg(f, ws_fmul(f, ws_fneg(f, *a), *b));
    if (is_negation(f, *b))
        return ws_fneg(f, ws_fmul(f, *a, ws_fneg(f, *b)));
    if (is_number(*b, 0))
        return *b;
    if (is_number(*b, 1))
        return *a;
    return is_number(*b, -1) ? ws_fneg(f, *a) : join_constants(f, r);
}

static ws_operand multiply_add(ws_folder *f, const request *r)
{
    const ws_operand *a = &r->srcs[0], *b = &r->srcs[1], *c = &r->srcs[2];
    if (is_number(*b, 1))
        return ws_fadd(f, *a, *c);
    if (is_number(*b, -1))
        return ws_fsub(f, *c, *a);
    if (is_loose(r->flags) && (is_number(*b, 0) || is_number(*c, 0) || ws_is_constant(*a)))
        return ws_fadd(f, ws_fmul(f, *a, *b), *c);
    if (is_negation(f, *a) && is_negation(f, *b))
        return ws_ffma(f, ws_fneg(f, *a), ws_fneg(f, *b), *c);
    if (is_loose(r->flags) && is_negation(f, *c) && is_negation(f, *a) != is_negation(f, *b)) {
        const ws_operand *negated = is_negation(f, *a) ? a : b, *other = negated == a ? b : a;
        return ws_fneg(f, ws_ffma(f, ws_fneg(f, *negated), *other, ws_fneg(f, *c)));
    }
    if (is_loose(r->flags) && ws_is_constant(*b) && !ws_is_constant(*c))
        return add_lines(f, a, number_of(*b), c);
    return ws_absent();
}

static ws_operand extreme(ws_folder *f, const request *r)
{
    const ws_operand *a = &r->srcs[0], *b = &r->srcs[1];
    const bool is_minimum = r->op == WS_OP_FMIN;
    if (!is_loose(r->flags))
        return ws_absent();
    if (ws_same(*a, *b))
        return *a;

    const ws_instr *inner = loosely_made_by(f, *a, is_minimum ? WS_OP_FMAX : WS_OP_FMIN);
    if (is_minimum && inner && is_number(inner->srcs[1], 0) && is_number(*b, 1))
        return ws_fsat(f, inner->srcs[0]);
    if (is_minimum && inner && is_number(*b, 1) && ws_is_constant(inner->srcs[1]) &&
        number_of(inner->srcs[1]) > 0)
        return ws_fsat(f, *a);
    if (made_by(f, *a, WS_OP_FSAT) && is_number(*b, is_minimum ? 1 : 0))
        return *a;
    return join_constants(f, r);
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
    const ws_operand *a = &r->srcs[0];
    const ws_instr *inner = ws_definition(f->at.program, *a);
    if (r->op == WS_OP_F2F && a->bits == r->bits)
        return *a;
    if (!inner)
        return ws_absent();

    const bool loose = is_loose(r->flags | inner->flags);
    switch (r->op) {
    case WS_OP_FNEG:
        return inner->op == WS_OP_FNEG ? inner->srcs[0] : ws_absent();
    case WS_OP_FABS:
        if (inner->op == WS_OP_FABS || inner->op == WS_OP_U2F)
            return *a;
        return inner->op == WS_OP_FNEG ? ws_fabs(f, inner->srcs[0]) : ws_absent();
    case WS_OP_FSAT:
        return inner->op == WS_OP_FSAT ? *a : ws_absent();
    case WS_OP_FFLOOR:
    case WS_OP_FCEIL:
    case WS_OP_FTRUNC:
    case WS_OP_FROUND_EVEN:
        return is_whole_number(inner) ? *a : ws_absent();
    case WS_OP_FRCP:
        if (loose && r->bits < 64 && inner->op == WS_OP_FSQRT)
            return ws_frsq(f, inner->srcs[0]);
        return ws_absent();
    case WS_OP_FEXP2:
        return loose ? power(f, *a) : ws_absent();
    case WS_OP_F2U:
    case WS_OP_F2S:
        return inner->op == WS_OP_FTRUNC ? ws_fold(f, r->op, r->bits, 1, inner->srcs) : ws_absent();
    case WS_OP_F2F:
    case WS_OP_F2F_TRUNCATE:
        if (loose && inner->op == WS_OP_F2F && inner->srcs[0].bits == r->bits && r->bits < a->bits)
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
