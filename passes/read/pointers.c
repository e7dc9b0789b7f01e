/* Pointers are followed while translating, so an access chain costs only the arithmetic on its
 * dynamic indices. One that is chosen at run time or kept in memory turns into parts:
 *
 *     PhysicalStorageBuffer   the 64-bit address
 *     StorageBuffer           the descriptor's four dwords, and an offset
 *     Workgroup               an offset into the one object that holds all shared variables */
#include "memory.h"

enum {
    MAX_DISPLACEMENT = 1 << 30,
};

static bool counts_parts(const pointer *p)
{
    return p->home == HOME_VALUES || p->home == HOME_INPUT || p->home == HOME_PATCH;
}

void refuse_pointer(reader *r, const pointer *p)
{
    if (p->variable->decorations.traits & TRAIT_BINDING)
        fail(r, "binding %u of set %u has conflicting or unsupported types",
             p->variable->decorations.binding, p->variable->decorations.set);
    fail(r, "this use of the %s storage class is not supported",
         storage_class_name(p->variable->storage));
}

pointer *copy_pointer(reader *r, const pointer *p)
{
    pointer *copy = WS_NEW(r->arena, pointer);
    *copy = *p;
    return copy;
}

static void keep_pointer(reader *r, pointer *p)
{
    entity *e = define_result(r);
    require(r, e->type->kind == TYPE_POINTER, "the result must be a pointer");
    require(r, r->call != 0 || !p->variable, "a constant cannot refer to a variable");
    if (e->notes)
        apply_traits(&p->memory, decorations_of(e).traits);
    e->pointer = p;
}

void define_pointer(reader *r, pointer p)
{
    keep_pointer(r, copy_pointer(r, &p));
}

bool is_contiguous(const pointer *p)
{
    return p->type->kind == TYPE_VECTOR ? !p->row_major : !(p->type->kind & TYPE_COMPOSITE);
}

/* How many bytes, or parts, lie between the constituents of the vector, matrix or array. */
static uint32_t stride_of(reader *r, const pointer *p)
{
    const type *t = p->type;
    require(r, t->kind & TYPE_COMPOSITE, "this indexes what is not a composite");
    if (counts_parts(p))
        return t->element->part_count;
    if (p->home == HOME_PACKED)
        return t->element->packed_bytes;
    if (t->kind == TYPE_ARRAY) {
        require(r, t->array_stride > 0, "an array in a buffer has no ArrayStride decoration");
        return t->array_stride;
    }
    if ((t->kind == TYPE_MATRIX) == p->row_major)
        return t->bits == 1 ? 4 : t->bits / 8;
    require(r, p->matrix_stride > 0, "a matrix in a buffer has no MatrixStride decoration");
    return p->matrix_stride;
}

static void add_to_address(reader *r, pointer *p, ws_operand index, bool is_signed, uint32_t stride)
{
    const ws_operand wide = ws_resize(r->f, index, 64, is_signed);
    p->base = ws_iadd(r->f, p->base, ws_imul(r->f, wide, ws_constant(stride, 64)));
}

static void displace(reader *r, pointer *p, uint64_t bytes)
{
    if (bytes < MAX_DISPLACEMENT - p->displacement) {
        p->displacement += (uint32_t)bytes;
        return;
    }
    if (p->memory.storage == WS_STORAGE_GLOBAL)
        add_to_address(r, p, ws_constant(bytes, 64), false, 1);
    else
        p->offset = ws_iadd(r->f, p->offset, ws_u32((uint32_t)bytes));
    p->memory.alignment = aligned_after(p->memory.alignment, bytes);
}

static void step_into_member(reader *r, pointer *p, uint32_t index)
{
    uint32_t first_part = 0;
    const type *whole = p->type;
    p->type = constituent(r, whole, index, &first_part);
    const member *m = &whole->members[index];
    if (p->home != HOME_LAID_OUT) {
        displace(r, p, counts_parts(p) ? first_part : m->packed_offset);
        return;
    }

    const decorations *d = &m->decorations;
    require(r, d->traits & TRAIT_OFFSET, "a member of a buffer has no Offset decoration");
    const type *innermost = m->type;
    while (innermost->kind == TYPE_ARRAY)
        innermost = innermost->element;
    displace(r, p, d->offset);
    p->matrix_stride = d->matrix_stride;
    p->row_major = (d->traits & TRAIT_ROW_MAJOR) && innermost->kind == TYPE_MATRIX;
    apply_traits(&p->memory, d->traits);
}

void step_into(reader *r, pointer *p, uint32_t index)
{
    if (p->type->kind == TYPE_STRUCT) {
        step_into_member(r, p, index);
        return;
    }
    const uint32_t stride = stride_of(r, p);
    /* Out of range any element will do, and there is nothing beyond a variable's values. */
    if (counts_parts(p) && index >= p->type->length)
        index = 0;
    displace(r, p, (uint64_t)index * stride);
    p->type = p->type->element;
    p->stride = stride;
}

/* An index within bounds is not negative, and its offset fits 32 bits unless it is behind an
 * address. */
static void step_dynamically(reader *r, pointer *p, ws_operand index, bool is_signed)
{
    const type *t = p->type;
    require(r, t->kind != TYPE_STRUCT, "a struct's member must be chosen by a constant");
    const uint32_t stride = stride_of(r, p);
    if (counts_parts(p)) {
        part_count(r, p->variable->type);
        p->granule = p->granule == 0 || p->granule % WS_MAX(stride, 1) == 0 ? stride : 1;
        p->reach += (t->length - 1) * stride;
    }

    const bool is_small = t->length > 0 && (uint64_t)t->length * stride <= MAX_BYTES;
    if (p->memory.storage == WS_STORAGE_GLOBAL && !is_small) {
        add_to_address(r, p, index, is_signed, stride);
    } else {
        const ws_operand narrow = ws_resize(r->f, index, 32, false);
        r->f->at.flags = WS_INSTR_NO_WRAP;
        const ws_operand scaled = ws_imul(r->f, narrow, ws_u32(stride));
        p->offset = ws_equals(p->offset, 0) ? scaled : ws_iadd(r->f, p->offset, scaled);
        r->f->at.flags = 0;
    }
    p->memory.alignment = aligned_after(p->memory.alignment, stride);
    p->type = t->element;
    p->stride = stride;
}

static void follow_index(reader *r, pointer *p, uint32_t at)
{
    const ws_operand index = *vector_at(r, at, TYPE_INT, 1);
    if (p->home == HOME_DESCRIPTORS) {
        p->base = ws_resize(r->f, index, 32, false);
        p->type = p->type->element;
        p->home = p->type->kind == TYPE_STRUCT ? HOME_LAID_OUT : HOME_HANDLE;
        apply_traits(&p->memory, decorations_of(value_at(r, at)).traits & TRAIT_NON_UNIFORM);
    } else if (ws_is_undefined(index)) {
        step_into(r, p, 0);
    } else if (ws_is_constant(index) && (counts_parts(p) || index.constant <= INT32_MAX)) {
        step_into(r, p, (uint32_t)index.constant);
    } else if (p->variable && p->variable->is_arrayed && p->type == p->variable->type) {
        p->vertex = ws_resize(r->f, index, 32, false);
        step_into(r, p, 0);
    } else {
        step_dynamically(r, p, index, value_at(r, at)->type->is_signed);
    }
}

/* The distance between the neighbours that a pointer of this type can be moved to. */
static uint32_t element_stride(reader *r, const type *t, const pointer *p)
{
    uint32_t stride = p->home == HOME_PACKED ? p->type->packed_bytes : t->array_stride;
    if (stride == 0)
        stride = p->stride;
    require(r, p->home == HOME_PACKED || p->home == HOME_LAID_OUT, "this pointer cannot be moved");
    require(r, stride > 0, "the pointer's type has no ArrayStride decoration");
    return stride;
}

/* The whole offset, or the whole address. */
static ws_operand position_of(reader *r, const pointer *p)
{
    const ws_operand offset = ws_iadd(r->f, p->offset, ws_u32(p->displacement));
    if (p->memory.storage != WS_STORAGE_GLOBAL)
        return offset;
    return ws_iadd(r->f, p->base, ws_zext(r->f, offset, 64));
}

/* The step may be negative, and the sum in an access may not wrap, so no displacement can stay. */
static void move_sideways(reader *r, pointer *p)
{
    const ws_operand index = *vector_at(r, 4, TYPE_INT, 1);
    if (ws_equals(index, 0))
        return;
    const uint32_t stride = element_stride(r, value_at(r, 3)->type, p);
    if (p->memory.storage == WS_STORAGE_GLOBAL) {
        add_to_address(r, p, index, true, stride);
    } else {
        const ws_operand step = ws_imul(r->f, ws_resize(r->f, index, 32, true), ws_u32(stride));
        p->offset = ws_iadd(r->f, position_of(r, p), step);
        p->memory.alignment = aligned_after(p->memory.alignment, p->displacement);
        p->displacement = 0;
    }
    p->memory.alignment = aligned_after(p->memory.alignment, stride);
}

void read_access_chain(reader *r, bool moves_sideways)
{
    pointer *p = copy_pointer(r, pointer_at(r, 3));
    if (moves_sideways)
        move_sideways(r, p);
    for (uint32_t at = moves_sideways ? 5 : 4; at < r->in.count; at++)
        follow_index(r, p, at);
    keep_pointer(r, p);
}

ws_operand base_of(reader *r, const pointer *p)
{
    require(r, p->home == HOME_PACKED || p->home == HOME_LAID_OUT,
            "this needs a pointer to memory");
    if (p->memory.storage != WS_STORAGE_BUFFER || !p->variable)
        return p->base;
    return build_descriptor(r, p, 0, 128);
}

const ws_operand *pointer_to_parts(reader *r, const type *t, const pointer *p)
{
    const ws_storage storage = require_supported(r, p)->memory.storage;
    ws_operand *parts = new_parts(r, t->part_count);
    if (t->storage == SpvStorageClassStorageBuffer && storage == WS_STORAGE_BUFFER) {
        const ws_operand descriptor = base_of(r, p);
        for (uint32_t i = 0; i < DESCRIPTOR_PARTS; i++)
            parts[i] = ws_extract(r->f, descriptor, i, 32);
    } else if (t->storage == SpvStorageClassWorkgroup && storage == WS_STORAGE_SHARED) {
        require(r, !p->variable || p->variable->is_pooled, "this needs VariablePointers");
    } else {
        require(r,
                t->storage == SpvStorageClassPhysicalStorageBuffer && storage == WS_STORAGE_GLOBAL,
                "a pointer has the wrong storage class");
    }
    parts[t->part_count - 1] = position_of(r, p);
    return parts;
}

pointer pointer_from_parts(reader *r, const type *t, const ws_operand *parts)
{
    require(r, t->element, "the pointer's type was announced but never declared");
    pointer p = {
        .type = t->element,
        .home = HOME_LAID_OUT,
        .memory.alignment = (uint8_t)t->element->packed_alignment,
        .base = ws_absent(),
        .offset = parts[t->part_count - 1],
    };
    if (t->storage == SpvStorageClassPhysicalStorageBuffer) {
        p.memory.storage = WS_STORAGE_GLOBAL;
        p.base = parts[0];
        p.offset = ws_u32(0);
    } else if (t->storage == SpvStorageClassStorageBuffer) {
        p.memory.storage = WS_STORAGE_BUFFER;
        p.memory.access = WS_ACCESS_NONUNIFORM;
        p.base = ws_build_value(&r->f->at, WS_OP_PACK, ws_generic(128), DESCRIPTOR_PARTS, parts);
        /* It may lead into a coherent buffer, whose decoration is out of sight from here. */
        p.memory.scope = r->has_vulkan_memory_model ? WS_SCOPE_INVOCATION : WS_SCOPE_DEVICE;
    } else {
        p.memory.storage = WS_STORAGE_SHARED;
        p.home = r->lays_out_shared_memory ? HOME_LAID_OUT : HOME_PACKED;
    }
    return p;
}

static void read_comparison(reader *r)
{
    const type *t = value_at(r, 3)->type;
    require(r, t->kind == TYPE_POINTER, "only pointers can be compared by this");
    const ws_operand *a = parts_at(r, 3, t), *b = parts_at(r, 4, t);
    const uint32_t last = t->part_count - 1;
    ws_operand equal = ws_ieq(r->f, a[last], b[last]);
    /* A descriptor's first two dwords hold its address. */
    for (uint32_t i = 0; last > 0 && i < 2; i++)
        equal = ws_iand(r->f, equal, ws_ieq(r->f, a[i], b[i]));
    define_scalar(r, r->in.opcode == SpvOpPtrEqual ? equal : ws_inot(r->f, equal));
}

static void read_difference(reader *r)
{
    const pointer *a = pointer_at(r, 3), *b = pointer_at(r, 4);
    require(r, a->memory.storage == b->memory.storage, "the pointers differ in storage class");
    const uint32_t stride = element_stride(r, value_at(r, 3)->type, a);
    const ws_operand from = position_of(r, b), to = position_of(r, a);
    const ws_operand elements =
        ws_fold2(r->f, WS_OP_SDIV, ws_isub(r->f, to, from), ws_constant(stride, to.bits));
    define_scalar(r, ws_resize(r->f, elements, vector_result(r, TYPE_INT)->bits, true));
}

static void read_array_length(reader *r)
{
    ws_folder *f = r->f;
    pointer array = *pointer_at(r, 3);
    require(r, array.memory.storage == WS_STORAGE_BUFFER && array.type->kind == TYPE_STRUCT,
            "only an array in a buffer has a length");
    step_into(r, &array, word(r, 4));
    require(r, array.type->kind == TYPE_ARRAY, "the member is not an array");

    const ws_operand size = WS_BUILD(&f->at, WS_OP_BUFFER_SIZE, ws_generic(32), base_of(r, &array));
    const ws_operand start = position_of(r, &array);
    const ws_operand bytes = ws_isub(f, ws_umax(f, size, start), start);
    const ws_operand length = ws_udiv(f, bytes, ws_u32(stride_of(r, &array)));
    define_scalar(r, ws_resize(f, length, vector_result(r, TYPE_INT)->bits, false));
}

bool read_pointer_operation(reader *r)
{
    switch (r->in.opcode) {
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        read_access_chain(r, true);
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        read_comparison(r);
        return true;
    case SpvOpPtrDiff:
        read_difference(r);
        return true;
    case SpvOpArrayLength:
        read_array_length(r);
        return true;
    default:
        return false;
    }
}
