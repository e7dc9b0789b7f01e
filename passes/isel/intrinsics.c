/* An intrinsic is a machine opcode with generic operands. All that is left to choose is where those
 * go. */
#include "access.h"

#include <wavesmith/kit/machine.h>

enum {
    FIRST_IMAGE_ADDRESS = 3,
    GROUP_INFO_SGPR = 2,
};

static bool wants_scalar(ws_isa_kind kind, unsigned at)
{
    switch (kind) {
    case WS_KIND_BUFFER:
        return at % 2 == 0;
    case WS_KIND_IMAGE:
        return at < 2;
    case WS_KIND_GLOBAL:
        return at == 1;
    default:
        return kind == WS_KIND_SMEM || kind == WS_KIND_SALU;
    }
}

static ws_operand place_source(selector *s, const ws_instr *intrinsic, unsigned at)
{
    const ws_isa_info *info = ws_op_machine_info(intrinsic->op);
    const ws_operand generic = intrinsic->srcs[at];
    if (ws_is_absent(generic))
        return generic;
    /* The hardware reads the group's information from where it arrived. */
    if (intrinsic->op == WS_OP_DS_ORDERED_COUNT && at == info->src_count &&
        at + 1 < intrinsic->src_count)
        return ws_fixed(in_sgprs(s, scalar_source(s, generic)), GROUP_INFO_SGPR);
    if (info->kind != WS_KIND_IMAGE && at >= info->src_count)
        return in_m0(s, scalar_source(s, generic));
    if (!wants_scalar(info->kind, at))
        return vector_source(s, generic);

    const ws_operand scalar = scalar_source(s, generic);
    return ws_equals(scalar, 0) && info->kind == WS_KIND_BUFFER && at == 2 ? ws_absent()
                                                                           : in_sgprs(s, scalar);
}

/* Gives an image instruction its addresses one by one where it can take them so, and otherwise in
 * one run of registers. Returns the number of sources. */
static unsigned place_addresses(selector *s, const ws_instr *intrinsic, ws_operand *srcs)
{
    ws_operand *addresses = &srcs[FIRST_IMAGE_ADDRESS];
    const unsigned count = intrinsic->src_count - FIRST_IMAGE_ADDRESS;
    const bool stay_apart = count <= s->target->image_addresses;
    for (unsigned i = 0; i < count; i++) {
        const ws_operand generic = intrinsic->srcs[FIRST_IMAGE_ADDRESS + i];
        addresses[i] = stay_apart ? vector_source(s, generic) : source(s, generic);
    }
    if (stay_apart)
        return intrinsic->src_count;
    addresses[0] = ws_build_value(&s->at, WS_OP_PACK, ws_vector(32 * count), count, addresses);
    return FIRST_IMAGE_ADDRESS + 1;
}

static ws_instr *select_alu_intrinsic(selector *s, const ws_instr *intrinsic)
{
    ws_operand srcs[WS_ISA_MOST_SRCS];
    const bool is_scalar = ws_op_has_kind(intrinsic->op, WS_KIND_SALU);
    for (unsigned i = 0; i < intrinsic->src_count; i++)
        srcs[i] = is_scalar ? scalar_source(s, intrinsic->srcs[i]) : source(s, intrinsic->srcs[i]);
    ws_instr *instr = emit_alu(s, intrinsic->op, intrinsic->src_count, srcs);
    instr->fields = intrinsic->fields;
    fit_sources(s, instr);
    return instr;
}

/* With tfe the hardware leaves the results of a missing texel as they were, and so does an atomic
 * with what it does not return. */
static void tie_result(selector *s, ws_instr *instr, ws_isa_kind kind)
{
    ws_operand *data = &instr->srcs[kind == WS_KIND_BUFFER ? 3 : 2];
    if (ws_stores(instr)) {
        data->tied = true;
        instr->defs[0].bits = data->bits;
    } else if (instr->fields.tfe) {
        ws_operand zeros[5];
        const unsigned count = WS_MIN(ws_dwords(instr->defs[0]), WS_COUNT(zeros));
        for (unsigned i = 0; i < count; i++)
            zeros[i] = ws_u32(0);
        ws_instr_resize(s->program, instr, instr->def_count, instr->src_count + 1);
        ws_operand *old = &instr->srcs[instr->src_count - 1];
        *old = ws_build_value(&s->at, WS_OP_PACK, ws_type_of(instr->defs[0]), count, zeros);
        old->tied = true;
    }
}

static ws_instr *select_other_intrinsic(selector *s, const ws_instr *intrinsic)
{
    const ws_isa_kind kind = ws_op_machine_info(intrinsic->op)->kind;
    ws_instr *instr = ws_instr_clone(s->program, intrinsic);
    const unsigned plain = kind == WS_KIND_IMAGE ? FIRST_IMAGE_ADDRESS : intrinsic->src_count;
    for (unsigned i = 0; i < plain; i++)
        instr->srcs[i] = place_source(s, intrinsic, i);
    if (kind == WS_KIND_IMAGE)
        instr->src_count = place_addresses(s, intrinsic, instr->srcs);

    const bool is_vector_memory = kind == WS_KIND_BUFFER || kind == WS_KIND_IMAGE;
    if (instr->def_count > 0 && ws_is_value(instr->defs[0])) {
        const unsigned bits = ws_gathers_into_four(s->target, instr) ? 128 : instr->defs[0].bits;
        const bool is_scalar = kind == WS_KIND_SMEM || kind == WS_KIND_SALU;
        const bool is_wanted = !ws_stores(instr) || is_used(s, instr->defs[0]);
        ws_set_def(s->program, instr, 0,
                   is_wanted
                       ? ws_new_value(s->program, is_scalar ? ws_scalar(bits) : ws_vector(bits))
                       : ws_absent());
        if (is_wanted && is_vector_memory)
            tie_result(s, instr, kind);
    }

    ws_instr_insert(s->at.block, s->at.before, instr);
    const ws_isa_fields asked = instr->fields;
    const bool has_own_policy = asked.glc || asked.slc || asked.cache_scope || asked.temporal_hint;
    return (is_vector_memory || kind == WS_KIND_GLOBAL) && !has_own_policy
               ? with_cache_policy(s, instr)
               : instr;
}

bool select_intrinsic(selector *s, const ws_instr *intrinsic)
{
    if (!ws_op_exists(s->target, intrinsic->op) || intrinsic->src_count > WS_ISA_MOST_SRCS)
        return false;

    const bool computes =
        ws_op_has_kind(intrinsic->op, WS_KIND_VALU) ||
        (ws_op_has_kind(intrinsic->op, WS_KIND_SALU) && !ws_has_effect(intrinsic));
    const ws_instr *instr =
        computes ? select_alu_intrinsic(s, intrinsic) : select_other_intrinsic(s, intrinsic);
    if (instr->def_count == 0 || !ws_is_value(instr->defs[0]))
        return true;

    const ws_operand generic = intrinsic->defs[0];
    const ws_operand result = instr->defs[0];
    s->homes[generic.value] = generic.bits >= 32 && result.bits > generic.bits
                                  ? piece(s, result, 0, generic.bits)
                                  : result;
    return true;
}
