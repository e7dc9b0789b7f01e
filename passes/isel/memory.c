/* Cuts loads and stores into transfers that one instruction can do, and hands out their results. */
#include "access.h"

#include <wavesmith/kit/access.h>

enum {
    MOST_SCALAR_DWORDS = 16,
    SCRATCH_OFFSET_MASK = 0x7ff, /* what every chip can add to an address */
};

ws_op access_opcode(const selector *s, const access_opcodes *opcodes, const transfer *part)
{
    const ws_instr *generic = part->generic;
    const unsigned size = part->bits < 32 ? part->bits / 16 : part->bits / 32 + 1;
    ws_op op = NO_OPCODE;
    if (generic->op == WS_OP_LOAD)
        op = opcodes->loads[size];
    else if (generic->op == WS_OP_STORE)
        op = opcodes->stores[size];
    else if (part->bits >= 32)
        op = (part->bits == 32 ? opcodes->atomics32 : opcodes->atomics64)[generic->operation];
    return has(s, op) ? op : NO_OPCODE;
}

ws_instr *emit_access(selector *s, const transfer *part, ws_op op, ws_type result, unsigned count,
                      const ws_operand *srcs)
{
    const ws_operand def = result.bits ? ws_new_value(s->program, result) : ws_absent();
    ws_instr *instr = ws_build_into(&s->at, op, def, count, srcs);
    instr->memory = part->generic->memory;
    instr->memory.alignment = (uint8_t)part->alignment;
    instr->fields.offset = (int32_t)part->displacement;
    return instr;
}

ws_type vector_result(const transfer *part)
{
    return ws_vector(part->has_result ? WS_MAX(part->bits, 32) : 0);
}

uint32_t excess_displacement(const selector *s, ws_op op, transfer *part)
{
    /* Leaving all the low bits that fit lets neighbouring accesses share the excess. */
    uint32_t kept = part->displacement;
    while (kept != 0 && !ws_isa_offset_fits(s->target, (ws_isa_op)op, kept))
        kept &= UINT32_MAX >> 1 >> __builtin_clz(kept);

    const uint32_t excess = part->displacement - kept;
    part->displacement = kept;
    return excess;
}

static ws_instr *emit_private_access(selector *s, transfer part)
{
    if (part.generic->op == WS_OP_ATOMIC)
        return NULL;

    ws_operand address = ws_absent();
    if (!ws_is_constant(part.offset)) {
        const uint32_t excess = part.displacement & ~(uint32_t)SCRATCH_OFFSET_MASK;
        part.displacement -= excess;
        address = add32(s, part.offset, ws_u32(excess), true);
        /* A swizzled buffer takes a scalar address in whole dwords only. */
        if (part.bits < 32 || part.displacement % 4 != 0)
            address = in_vgprs(s, address);
    } else if (part.displacement >= s->program->interface.scratch_bytes) {
        /* An index out of range, such as -1 in a branch never taken, may fit no offset field. */
        part.displacement = 0;
    }
    if (part.generic->op == WS_OP_STORE)
        return emit_access(s, &part, WS_OP_SCRATCH_STORE, ws_vector(0),
                           WS_OPERANDS(address, piece(s, part.data, 0, part.bits)));
    return emit_access(s, &part, WS_OP_SCRATCH_LOAD, ws_vector(part.bits), 1, &address);
}

static ws_instr *emit_vector_access(selector *s, transfer part)
{
    switch (part.generic->memory.storage) {
    case WS_STORAGE_BUFFER:
        return emit_buffer_access(s, part);
    case WS_STORAGE_GLOBAL:
        return emit_global_access(s, part);
    case WS_STORAGE_SHARED:
        return emit_shared_access(s, part);
    case WS_STORAGE_PRIVATE:
        return emit_private_access(s, part);
    default:
        return NULL;
    }
}

static bool is_scalar_load(const selector *s, const ws_instr *instr)
{
    return ws_may_load_as_scalar(instr) && instr->defs[0].bits >= 32 &&
           is_uniform(s, instr->srcs[0]) && is_uniform(s, instr->srcs[1]);
}

static transfer whole_transfer(selector *s, const ws_instr *instr, bool scalar)
{
    transfer whole = {
        .generic = instr,
        .base = ws_absent(),
        .offset = scalar ? scalar_source(s, instr->srcs[1]) : source(s, instr->srcs[1]),
        .displacement = (uint32_t)instr->fields.offset,
        .alignment = instr->memory.alignment,
        .has_result =
            instr->op == WS_OP_LOAD || (instr->op == WS_OP_ATOMIC && is_used(s, instr->defs[0])),
        .data = ws_absent(),
        .expected = ws_absent(),
    };
    if (instr->memory.storage == WS_STORAGE_BUFFER || scalar)
        whole.base = in_sgprs(s, scalar_source(s, instr->srcs[0]));
    else if (instr->memory.storage == WS_STORAGE_GLOBAL)
        whole.base = source(s, instr->srcs[0]);

    if (ws_is_constant(whole.offset)) {
        whole.displacement += (uint32_t)whole.offset.constant;
        whole.offset = ws_u32(0);
    }

    /* A scalar load drops the low two bits of each term, and only their sum is sure to have none.
     */
    if (scalar && instr->memory.storage == WS_STORAGE_GLOBAL &&
        (whole.displacement % 4 != 0 ||
         (ws_is_value(whole.offset) && ws_low_zeros(s->ranges, instr->srcs[1]) < 2))) {
        const ws_operand offset = add32(s, whole.offset, ws_u32(whole.displacement), true);
        whole.base = integer_binary(s, WS_OP_IADD, whole.base, pair(s, offset, ws_u32(0)));
        whole.offset = ws_u32(0);
        whole.displacement = 0;
    }
    return whole;
}

static transfer transfer_at(const selector *s, transfer part, unsigned first, unsigned dwords,
                            bool scalar)
{
    const ws_storage storage = part.generic->memory.storage;
    part.displacement += 4 * first;
    part.alignment = ws_alignment_after(part.alignment, 4 * first);

    /* A buffer's bounds make it safe to fetch a little more, and that saves an instruction. */
    unsigned wanted = dwords - first;
    if (scalar && storage == WS_STORAGE_BUFFER && wanted < MOST_SCALAR_DWORDS) {
        const unsigned fitting = ws_access_dwords(s->target, storage, true, 4, wanted);
        if (fitting < wanted && 2 * wanted >= 3 * fitting)
            wanted = 2 * fitting;
    }
    part.bits = 32 * ws_access_dwords(s->target, storage, scalar, part.alignment, wanted);
    return part;
}

/* Joins dwords that may come from several places. */
static ws_operand join(selector *s, ws_class reg_class, const ws_operand *dwords, unsigned count)
{
    if (count == 1)
        return dwords[0];
    return ws_build_value(&s->at, WS_OP_PACK, ws_type_make(reg_class, 32 * count), count, dwords);
}

static bool select_load(selector *s, const ws_instr *instr)
{
    const bool scalar = is_scalar_load(s, instr);
    const transfer whole = whole_transfer(s, instr, scalar);
    const unsigned piece_bits = instr->defs[0].bits;
    const unsigned piece_dwords = piece_bits / 32;
    const unsigned dwords = instr->def_count * piece_dwords;
    ws_operand *loose = WS_NEW_ARRAY(ws_scratch(s->context), ws_operand, dwords);
    ws_operand *pieces = WS_NEW_ARRAY(ws_scratch(s->context), ws_operand, instr->def_count);

    for (unsigned first = 0; first < dwords;) {
        const transfer part = transfer_at(s, whole, first, dwords, scalar);
        const ws_instr *load = scalar ? emit_scalar_load(s, part) : emit_vector_access(s, part);
        if (!load)
            return false;

        /* Whole pieces are cut out as such; others are put together from dwords below. */
        const bool is_whole = first % piece_dwords == 0 && part.bits % piece_bits == 0;
        const unsigned step = is_whole ? piece_dwords : 1;
        for (unsigned n = 0; n < part.bits / 32 / step && first < dwords; n++, first += step) {
            ws_operand *place = is_whole ? &pieces[first / piece_dwords] : &loose[first];
            *place = piece(s, load->defs[0], n, 32 * step);
        }
    }

    for (unsigned i = 0; i < instr->def_count; i++) {
        if (ws_is_absent(pieces[i]))
            pieces[i] = join(s, scalar ? WS_CLASS_SCALAR : WS_CLASS_VECTOR,
                             &loose[(size_t)i * piece_dwords], piece_dwords);
        if (ws_is_value(instr->defs[i]))
            s->homes[instr->defs[i].value] = pieces[i];
    }
    return true;
}

static bool select_store(selector *s, const ws_instr *instr)
{
    const transfer whole = whole_transfer(s, instr, false);
    const ws_operand *pieces = &instr->srcs[2];
    const unsigned piece_dwords = pieces[0].bits / 32;
    const unsigned dwords = (instr->src_count - 2) * piece_dwords;

    for (unsigned first = 0; first < dwords;) {
        transfer part = transfer_at(s, whole, first, dwords, false);
        ws_operand data[4];
        const unsigned count = part.bits / 32;
        if (count == piece_dwords && first % piece_dwords == 0) {
            part.data = vector_source(s, pieces[first / piece_dwords]);
            first += count;
        } else {
            for (unsigned i = 0; i < count; i++, first++)
                data[i] =
                    piece(s, source(s, pieces[first / piece_dwords]), first % piece_dwords, 32);
            part.data = in_vgprs(s, join(s, WS_CLASS_VECTOR, data, count));
        }
        if (!emit_vector_access(s, part))
            return false;
    }
    return true;
}

/* A narrow access or an atomic: one piece, and one instruction. */
static bool select_single(selector *s, const ws_instr *instr)
{
    transfer part = whole_transfer(s, instr, false);
    part.bits = instr->op == WS_OP_LOAD ? instr->defs[0].bits : instr->srcs[2].bits;
    if (instr->op != WS_OP_LOAD)
        part.data = vector_source(s, instr->srcs[2]);
    if (instr->op == WS_OP_ATOMIC && instr->operation == WS_OPERATION_COMPARE_EXCHANGE)
        part.expected = vector_source(s, instr->srcs[3]);

    const ws_instr *access = emit_vector_access(s, part);
    if (!access || !part.has_result)
        return access != NULL;

    /* A compare-swap may give back as many registers as it took. */
    const ws_operand result = access->defs[0];
    s->homes[instr->defs[0].value] = part.bits < 32 ? result : piece(s, result, 0, part.bits);
    return true;
}

bool select_access(selector *s, const ws_instr *instr)
{
    if (instr->op == WS_OP_ATOMIC)
        return select_single(s, instr);

    const bool is_load = instr->op == WS_OP_LOAD;
    const ws_operand first = is_load ? instr->defs[0] : instr->srcs[2];
    if (first.bits < 32)
        return (is_load ? instr->def_count : instr->src_count - 2) == 1 && select_single(s, instr);
    return is_load ? select_load(s, instr) : select_store(s, instr);
}
