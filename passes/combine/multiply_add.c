/* Fuses float products into sums, and conversions from half precision into both. */
#include "combine.h"

typedef struct float_width {
    ws_op add, subtract, multiply, fused;
} float_width;

static const float_width widths[] = {
    {WS_OP_V_ADD_F32, WS_OP_V_SUB_F32, WS_OP_V_MUL_F32, WS_OP_V_FMA_F32},
    {WS_OP_V_ADD_F16, WS_OP_V_SUB_F16, WS_OP_V_MUL_F16, WS_OP_V_FMA_F16},
    {WS_OP_V_ADD_F64, WS_OP_NONE, WS_OP_V_MUL_F64, WS_OP_V_FMA_F64},
};

static inline const float_width *width_of_sum(ws_op op)
{
    switch (op) {
    case WS_OP_V_ADD_F32:
    case WS_OP_V_SUB_F32:
    case WS_OP_V_SUBREV_F32:
        return &widths[0];
    case WS_OP_V_ADD_F16:
    case WS_OP_V_SUB_F16:
    case WS_OP_V_SUBREV_F16:
        return &widths[1];
    default:
        return op == WS_OP_V_ADD_F64 ? &widths[2] : NULL;
    }
}

/* Reads an addition or a subtraction as the sum of two terms; NULL if it is neither. */
static inline const float_width *as_sum(const ws_instr *instr, ws_operand terms[2])
{
    const float_width *width = width_of_sum(instr->op);
    if (!width || instr->fields.dpp != WS_DPP_NONE)
        return NULL;
    terms[0] = instr->srcs[0];
    terms[1] = instr->srcs[1];
    if (instr->op != width->add)
        terms[instr->op == width->subtract].modifiers ^= WS_MOD_NEG;
    return width;
}

void count_sum_terms(combiner *c, const ws_instr *instr)
{
    ws_operand terms[2];
    if (!as_sum(instr, terms) || (instr->flags & WS_INSTR_EXACT))
        return;
    for (unsigned i = 0; i < 2; i++) {
        if (ws_is_value(terms[i]))
            c->uses_in_sums[terms[i].value]++;
    }
}

/* A product is worth fusing if that removes it: if every use is a term of some sum. */
static const ws_instr *fusable_product(const combiner *c, const ws_instr *sum,
                                       const float_width *width, ws_operand term)
{
    const ws_instr *product = producer(c, sum, term);
    if (!product || product->op != width->multiply || !has_plain_fields(product) ||
        (product->flags & WS_INSTR_EXACT) || (term.modifiers & ~WS_MOD_NEG))
        return NULL;
    const bool goes_away = c->uses[term.value] <= c->uses_in_sums[term.value];
    return goes_away && ws_loop_of(c->loops, product->block) == ws_loop_of(c->loops, sum->block)
               ? product
               : NULL;
}

/* The unfused form gives the same result as the two instructions, but cannot keep denormals. */
static ws_op multiply_add_opcode(const combiner *c, const float_width *width)
{
    if (width->fused != WS_OP_V_FMA_F32 || has(c, WS_OP_V_FMAC_F32))
        return width->fused;
    if (has(c, WS_OP_V_MAD_F32) && !(c->program->interface.float_mode & WS_FLOAT_DENORMALS_32))
        return WS_OP_V_MAD_F32;
    return ws_target_has(c->target, WS_FEATURE_FAST_FMA32) ? width->fused : WS_OP_NONE;
}

/* Where the general form takes no literal, two special ones do. */
static bool fuse_with_literal(combiner *c, ws_instr *instr, const ws_operand srcs[3])
{
    if (!has_plain_fields(instr) || !is_plain(srcs[0]) || !is_plain(srcs[1]) || !is_plain(srcs[2]))
        return false;
    if (ws_is_constant(srcs[2]) && ws_in_vgprs(srcs[1]))
        return rewrite(c, instr, WS_OP_V_MADAK_F32, 3, srcs);
    return ws_is_constant(srcs[0]) && ws_in_vgprs(srcs[1]) && ws_in_vgprs(srcs[2]) &&
           REWRITE(c, instr, WS_OP_V_MADMK_F32, srcs[1], srcs[0], srcs[2]);
}

bool hold_literal(combiner *c, ws_instr *instr)
{
    for (unsigned at = 0; at < 3; at++) {
        const ws_instr *copy = ws_definition(c->program, instr->srcs[at]);
        if (!copy || copy->op != WS_OP_COPY || !ws_is_constant(copy->srcs[0]) ||
            !is_plain(instr->srcs[at]) || !producer(c, instr, instr->srcs[at]))
            continue;

        ws_operand srcs[] = {instr->srcs[0], instr->srcs[1], instr->srcs[2]};
        if (at == 1)
            srcs[1] = srcs[0];
        srcs[at == 2 ? 2 : 0] = copy->srcs[0];
        if (fuse_with_literal(c, instr, srcs))
            return true;
    }
    return false;
}

/* A constant can carry its own sign. */
static ws_operand without_negation(ws_operand src)
{
    if (ws_is_constant(src) && src.modifiers == WS_MOD_NEG && src.constant != 0)
        return ws_constant(src.constant ^ (UINT64_C(1) << (src.bits - 1)), src.bits);
    return src;
}

static bool fuse_sources(combiner *c, ws_instr *instr, ws_op op, const ws_operand srcs[3])
{
    return rewrite(c, instr, op, 3, srcs) ||
           (op == WS_OP_V_MAD_F32 && fuse_with_literal(c, instr, srcs));
}

/* A move and a multiply-add are no more than the pair, and one move serves many. */
static bool fuse_with_moves(combiner *c, ws_instr *instr, ws_op op, ws_operand srcs[3])
{
    ws_builder at = ws_before(c->program, instr);
    const bool has_room_on_bus = c->target->constant_bus > 1;
    if (op == WS_OP_NONE || !ws_is_constant(srcs[0]) || !ws_is_constant(srcs[2]) ||
        !ws_in_vgprs(srcs[1]) || c->program->value_count + 2 > c->capacity)
        return false;

    const ws_class first_class = has_room_on_bus ? WS_CLASS_SCALAR : WS_CLASS_VECTOR;
    srcs[0] = ws_hold_literal(&c->literals, &at, first_class, srcs[0], c->visited);
    if (fuse_sources(c, instr, op, srcs))
        return true;
    srcs[2] = ws_hold_literal(&c->literals, &at, WS_CLASS_SCALAR, srcs[2], c->visited);
    return fuse_sources(c, instr, op, srcs);
}

static bool fuse_term(combiner *c, ws_instr *instr, const float_width *width, ws_operand term,
                      ws_operand addend)
{
    const ws_instr *product = fusable_product(c, instr, width, term);
    if (!product)
        return false;

    ws_operand srcs[] = {product->srcs[0], product->srcs[1], without_negation(addend)};
    srcs[0].modifiers ^= term.modifiers;
    srcs[0] = without_negation(srcs[0]);

    const ws_op op = multiply_add_opcode(c, width);
    if (!fuse_sources(c, instr, op, srcs) && !fuse_with_moves(c, instr, op, srcs))
        return false;
    c->uses_in_sums[term.value]--;
    if (ws_is_value(addend) && c->uses_in_sums[addend.value] > 0)
        c->uses_in_sums[addend.value]--;
    return true;
}

bool fuse_multiply_add(combiner *c, ws_instr *instr)
{
    ws_operand terms[2];
    const float_width *width = as_sum(instr, terms);
    if (!width || (instr->flags & WS_INSTR_EXACT))
        return false;

    /* Of two products, first the one that has fewer other users, or else the later one. */
    unsigned first = 1;
    if (ws_is_value(terms[0]) && ws_is_value(terms[1])) {
        const uint32_t uses[] = {c->uses[terms[0].value], c->uses[terms[1].value]};
        first = uses[0] != uses[1] ? uses[1] < uses[0] : terms[1].value > terms[0].value;
    }
    return fuse_term(c, instr, width, terms[first], terms[1 - first]) ||
           fuse_term(c, instr, width, terms[1 - first], terms[first]);
}

/* Reads a 32-bit sum, product or fused operation as a * b + c with the same result. */
static bool as_fused(const ws_instr *instr, ws_operand srcs[3])
{
    if (as_sum(instr, &srcs[1]) == &widths[0]) {
        srcs[0] = ws_f32(1.0F);
        return true;
    }
    if (instr->op != WS_OP_V_MUL_F32 && instr->op != WS_OP_V_FMA_F32)
        return false;

    srcs[2] = ws_u32(0);
    srcs[2].modifiers = WS_MOD_NEG;
    for (unsigned i = 0; i < instr->src_count; i++)
        srcs[i] = instr->srcs[i];
    return true;
}

bool fold_half_conversions(combiner *c, ws_instr *instr)
{
    ws_operand srcs[3] = {0};
    if (instr->fields.omod || instr->fields.dpp != WS_DPP_NONE || !as_fused(instr, srcs))
        return false;

    bool removes_one = false;
    for (unsigned i = 0; i < 3; i++) {
        const ws_instr *conversion = producer(c, instr, srcs[i]);
        if (!conversion || conversion->op != WS_OP_V_CVT_F32_F16 || !has_plain_fields(conversion) ||
            !is_plain(conversion->srcs[0]) || !ws_is_value(conversion->srcs[0]))
            continue;

        /* The mixed form is longer and has no accumulating variant, so it must save something. */
        removes_one |= c->uses[srcs[i].value] <= 2;
        const uint8_t signs = srcs[i].modifiers;
        srcs[i] = conversion->srcs[0];
        srcs[i].modifiers = signs | WS_MOD_PACKED_HIGH;
    }
    return removes_one && rewrite(c, instr, WS_OP_V_FMA_MIX_F32, 3, srcs);
}
