/* Finds a generic operand's home, and makes the other forms that its users need.
 *
 * A form that is no dearer to keep than the value itself is made right after the value's
 * definition, where it serves every user. A scalar's copy in a VGPR is made anew in each block. */
#include "isel.h"

enum {
    MOST_DWORDS = 16,
};

forms *forms_of(selector *s, ws_operand value)
{
    while (s->forms.count <= value.value)
        WS_PUSH(ws_scratch(s->context), s->forms, (forms){0});
    return &s->forms.items[value.value];
}

static bool only_regroups(const ws_instr *instr)
{
    return instr->op == WS_OP_SPLIT ||
           (instr->op == WS_OP_PACK && ws_is_undefined(instr->srcs[instr->src_count - 1]));
}

/* Moves the cursor behind the value's definition and its pieces, and returns where it was. */
static ws_builder go_to_definition(selector *s, ws_operand value)
{
    const ws_builder was = s->at;
    ws_instr *instr = ws_definition(s->program, value);
    while (instr->next && (ws_is_phi(instr->next) || only_regroups(instr->next)))
        instr = instr->next;
    s->at = ws_after(s->program, instr);
    return was;
}

ws_operand copy_as(selector *s, ws_type type, ws_operand operand)
{
    return WS_BUILD(&s->at, WS_OP_COPY, type, operand);
}

/* SGPRs hold the last iteration's value. A VGPR keeps each lane's own, and a boolean as 0 or 1. */
static ws_operand as_left_in_loop(selector *s, ws_operand home)
{
    const bool is_mask = home.reg_class == WS_CLASS_MASK;
    if (!forms_of(s, home)->per_lane) {
        const ws_builder was = go_to_definition(s, home);
        const ws_operand kept = is_mask ? choose_lanes(s, home, ws_u32(1), ws_u32(0))
                                        : copy_as(s, ws_vector(home.bits), home);
        forms_of(s, home)->per_lane = kept.value;
        s->at = was;
    }

    const ws_operand kept =
        ws_value_operand(forms_of(s, home)->per_lane, ws_vector(is_mask ? 32 : home.bits));
    return is_mask ? ALU(s, WS_OP_V_CMP_NE_U32, ws_u32(0), kept) : kept;
}

ws_operand source_outside_vgprs(selector *s, ws_operand generic)
{
    if (!ws_is_value(generic)) {
        /* An undefined value may be anything, but a register that was never written is worse. */
        const uint64_t constant = ws_is_constant(generic) ? generic.constant : 0;
        return generic.bits == 1 ? mask_constant(s, constant ? UINT64_MAX : 0)
                                 : ws_constant(constant, generic.bits);
    }

    const ws_operand home = s->homes[generic.value];
    if (!ws_in_sgprs(home) ||
        !ws_leaves_ragged_loop(&s->divergence, ws_definition(s->program, home)->block, s->at.block))
        return home;

    /* A vector comparison clears the bits of the lanes that have left, even if it is uniform. */
    const bool is_whole = home.reg_class == WS_CLASS_SCALAR || forms_of(s, home)->is_solid;
    return is_whole && is_uniform(s, generic) ? home : as_left_in_loop(s, home);
}

ws_operand read_first_lane(selector *s, ws_operand operand)
{
    if (!ws_in_vgprs(operand))
        return operand;
    if (operand.bits <= 32)
        return ALU(s, WS_OP_V_READFIRSTLANE_B32, widen(s, operand));

    ws_operand dwords[MOST_DWORDS];
    const unsigned count = ws_dwords(operand);
    for (unsigned i = 0; i < count; i++)
        dwords[i] = read_first_lane(s, piece(s, operand, i, 32));
    return ws_build_value(&s->at, WS_OP_PACK, ws_scalar(operand.bits), count, dwords);
}

ws_operand scalar_source(selector *s, ws_operand generic)
{
    const ws_operand home = source(s, generic);
    if (!ws_in_vgprs(home) || !is_uniform(s, generic))
        return read_first_lane(s, home);

    if (!forms_of(s, home)->scalar) {
        const ws_builder was = go_to_definition(s, home);
        const ws_operand scalar = read_first_lane(s, home);
        forms_of(s, home)->scalar = scalar.value;
        s->at = was;
    }
    return ws_value_operand(forms_of(s, home)->scalar, ws_scalar(WS_MAX(home.bits, 32)));
}

ws_operand in_vgprs(selector *s, ws_operand operand)
{
    if (ws_in_vgprs(operand))
        return operand;
    const ws_type type = vector_type(s, operand.bits);
    if (ws_is_constant(operand) && operand.bits == 32 && s->vector_class == WS_CLASS_VECTOR &&
        !s->at.before)
        return ws_hold_literal(&s->literals, &s->at, WS_CLASS_VECTOR, operand,
                               s->program->value_count);
    if (!ws_is_value(operand) || s->vector_class != WS_CLASS_VECTOR)
        return copy_as(s, type, operand);

    forms *known = forms_of(s, operand);
    if (!known->vector || known->vector_block != s->at.block->index) {
        known->vector = copy_as(s, type, operand).value;
        known->vector_block = s->at.block->index;
    }
    return ws_value_operand(known->vector, type);
}

ws_operand vector_source(selector *s, ws_operand generic)
{
    return in_vgprs(s, widen(s, source(s, generic)));
}

ws_operand in_sgprs(selector *s, ws_operand constant_or_scalar)
{
    if (!ws_is_constant(constant_or_scalar))
        return constant_or_scalar;
    const ws_operand constant = widen(s, constant_or_scalar);
    return copy_as(s, ws_scalar(constant.bits), constant);
}

ws_operand in_m0(selector *s, ws_operand constant_or_scalar)
{
    s->m0 = ws_absent();
    const ws_operand m0 = ws_fixed(ws_new_value(s->program, ws_scalar(32)), WS_REG_M0);
    WS_BUILD_INTO(&s->at, WS_OP_S_MOV_B32, m0, constant_or_scalar);
    return m0;
}

bool sources_are_scalar(selector *s, const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && (!is_uniform(s, *src) || ws_in_vgprs(s->homes[src->value])))
            return false;
    }
    return true;
}

/* The source of `pack` that is piece `n`; absent if there is none that can stand for the piece. */
static ws_operand packed_piece(const selector *s, const ws_instr *pack, unsigned n, unsigned bits)
{
    unsigned first_bit = 0;
    WS_EACH_SRC(pack, src) {
        if (first_bit == n * bits && src->bits == bits && !ws_is_undefined(*src)) {
            /* A scalar that went into a vector may have moved on with its loop since. */
            const bool holds = src->reg_class == pack->defs[0].reg_class || ws_is_constant(*src) ||
                               pack->block == s->at.block;
            return holds ? *src : ws_absent();
        }
        first_bit += src->bits;
    }
    return ws_absent();
}

static const ws_instr *split_into(selector *s, ws_operand operand, unsigned bits)
{
    const ws_instr *known = forms_of(s, operand)->split;
    if (known && known->defs[0].bits == bits)
        return known;

    const ws_builder was = go_to_definition(s, operand);
    ws_instr *split = ws_build(&s->at, WS_OP_SPLIT, operand.bits / bits, 1);
    split->srcs[0] = operand;
    for (unsigned i = 0; i < split->def_count; i++)
        ws_set_def(s->program, split, i,
                   ws_new_value(s->program, ws_type_make(operand.reg_class, bits)));
    s->at = was;

    forms_of(s, operand)->split = split;
    if (operand.bits == 32)
        forms_of(s, split->defs[0])->widened = operand.value;
    return split;
}

ws_operand piece(selector *s, ws_operand operand, unsigned n, unsigned bits)
{
    if (operand.bits == bits)
        return operand;
    if (ws_is_constant(operand))
        return ws_constant(n * bits < 64 ? operand.constant >> (n * bits) : 0, bits);

    const ws_instr *definition = ws_definition(s->program, operand);
    if (definition->op == WS_OP_PACK) {
        const ws_operand packed = packed_piece(s, definition, n, bits);
        if (!ws_is_absent(packed))
            return packed;
    }
    return split_into(s, operand, bits)->defs[n];
}

ws_operand widen(selector *s, ws_operand operand)
{
    if (operand.bits >= 32)
        return operand;
    if (ws_is_constant(operand))
        return ws_constant((uint64_t)ws_sign_extend(operand.constant, operand.bits), 32);

    const ws_type type = ws_type_make(operand.reg_class, 32);
    if (!forms_of(s, operand)->widened) {
        const ws_operand rest = ws_undefined(ws_type_make(operand.reg_class, 32 - operand.bits));
        const ws_builder was = go_to_definition(s, operand);
        forms_of(s, operand)->widened = WS_BUILD(&s->at, WS_OP_PACK, type, operand, rest).value;
        s->at = was;
    }
    return ws_value_operand(forms_of(s, operand)->widened, type);
}

ws_operand exact_vector(selector *s, ws_operand operand, unsigned bits)
{
    return piece(s, ws_is_constant(operand) ? operand : in_vgprs(s, operand), 0, bits);
}

ws_operand pair(selector *s, ws_operand low, ws_operand high)
{
    if (ws_is_constant(low) && ws_is_constant(high))
        return ws_constant(low.constant | high.constant << 32, 64);
    const bool is_vector = ws_in_vgprs(low) || ws_in_vgprs(high);
    return WS_BUILD(&s->at, WS_OP_PACK, is_vector ? vector_type(s, 64) : ws_scalar(64), low, high);
}
