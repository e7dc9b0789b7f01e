/* Types, with the number of parts that their values have and their packed layout. */
#include "memory.h"

#include <string.h>

#define NO_VALUES (MAX_PARTS + 1)

static uint8_t *list_widths(reader *r, const type *t, uint8_t *widths)
{
    spend(r, 1);
    if (t->bits || t->kind == TYPE_POINTER) {
        const bool is_address = t->storage == SpvStorageClassPhysicalStorageBuffer;
        const uint8_t bits = is_address ? 64 : 32;
        memset(widths, t->bits ? t->bits : bits, t->part_count);
        return widths + t->part_count;
    }
    for (uint32_t i = 0; t->part_count > 0 && i < t->length; i++)
        widths = list_widths(r, t->members ? t->members[i].type : t->element, widths);
    return widths;
}

const uint8_t *part_widths(reader *r, const type *t)
{
    if (!*t->part_widths) {
        uint8_t *widths = WS_NEW_ARRAY(r->arena, uint8_t, part_count(r, t));
        list_widths(r, t, widths);
        *t->part_widths = widths;
    }
    return *t->part_widths;
}

/* The IR has no types, so it is enough that the parts agree. */
void require_alike(reader *r, const type *actual, const type *expected)
{
    if (actual == expected)
        return;
    const uint32_t count = part_count(r, expected);
    spend(r, count);
    require(r,
            actual->part_count == count &&
                memcmp(part_widths(r, actual), part_widths(r, expected), count) == 0,
            "an operand has the wrong type");
}

const type *constituent(reader *r, const type *t, uint32_t index, uint32_t *first_part)
{
    require(r, t->kind & TYPE_COMPOSITE, "this indexes what is not a composite");
    if (index >= t->length)
        fail(r, "index %u is outside a composite of %u", index, t->length);
    if (t->kind == TYPE_STRUCT) {
        *first_part += t->members[index].first_part;
        return t->members[index].type;
    }
    *first_part += index * t->element->part_count;
    return t->element;
}

/* Sizes stop growing just above their limits, so that no product of them overflows. */
static void set_size(type *t, uint64_t parts, uint64_t bytes)
{
    t->part_count = (uint32_t)WS_MIN(parts, NO_VALUES);
    t->packed_bytes = (uint32_t)WS_MIN(bytes, MAX_BYTES);
}

static void make_scalar(reader *r, type *t, type_kind kind, uint32_t bits)
{
    if (kind != TYPE_BOOL && bits != 16 && bits != 32 && bits != 64 &&
        (bits != 8 || kind != TYPE_INT))
        fail(r, "a width of %u bits is not supported", bits);
    t->kind = t->scalar = kind;
    t->bits = (uint8_t)bits;
    t->packed_alignment = kind == TYPE_BOOL ? 4 : bits / 8;
    set_size(t, 1, t->packed_alignment);
}

static void contain(reader *r, type *t, const type *inner)
{
    require(r, inner->depth < MAX_TYPE_DEPTH, "types are nested too deeply");
    t->depth = WS_MAX(t->depth, inner->depth + 1);
    t->packed_alignment = WS_MAX(t->packed_alignment, inner->packed_alignment);
}

static void make_sequence(reader *r, type *t, type_kind kind, uint32_t length)
{
    const type *element = type_at(r, 2);
    t->kind = kind;
    t->element = element;
    t->length = length;
    contain(r, t, element);
    if (length == 0)
        set_size(t, NO_VALUES, MAX_BYTES);
    else
        set_size(t, (uint64_t)length * element->part_count,
                 (uint64_t)length * element->packed_bytes);
}

static void make_vector_or_matrix(reader *r, type *t, type_kind kind)
{
    require(r, word(r, 3) >= 2 && word(r, 3) <= MAX_COMPONENTS, "the size must be 2, 3 or 4");
    make_sequence(r, t, kind, word(r, 3));
    const type *element = t->element;
    if (kind == TYPE_VECTOR)
        require(r, element->kind & TYPE_SCALAR, "a vector's components must be scalars");
    else
        require(r, element->kind == TYPE_VECTOR && element->scalar == TYPE_FLOAT,
                "a matrix's columns must be vectors of floats");
    t->scalar = element->scalar;
    t->bits = element->bits;
    t->is_signed = element->is_signed;
}

static void make_struct(reader *r, type *t, const entity *e)
{
    t->kind = TYPE_STRUCT;
    t->length = r->in.count - 2;
    member *members = WS_NEW_ARRAY(r->arena, member, t->length);
    for (uint32_t i = 0; i < t->length; i++) {
        const type *inner = type_at(r, 2 + i);
        contain(r, t, inner);
        members[i].type = inner;
        members[i].first_part = t->part_count;
        members[i].packed_offset = ws_round_up(t->packed_bytes, inner->packed_alignment);
        set_size(t, (uint64_t)t->part_count + inner->part_count,
                 (uint64_t)members[i].packed_offset + inner->packed_bytes);
    }
    t->packed_bytes = ws_round_up(t->packed_bytes, t->packed_alignment);
    decorate_members(r, e, members, t->length);
    t->members = members;
}

/* pointers.c says what the parts are. */
static void make_pointer(type *t, SpvStorageClass storage)
{
    t->kind = TYPE_POINTER;
    t->storage = storage;
    t->packed_alignment = 4;
    if (storage == SpvStorageClassPhysicalStorageBuffer) {
        t->packed_alignment = 8;
        set_size(t, 1, 8);
    } else if (storage == SpvStorageClassWorkgroup) {
        set_size(t, 1, 4);
    } else if (storage == SpvStorageClassStorageBuffer) {
        set_size(t, DESCRIPTOR_PARTS + 1, (DESCRIPTOR_PARTS + 1) * sizeof(uint32_t));
    } else {
        set_size(t, NO_VALUES, MAX_BYTES);
    }
}

static void make_opaque(type *t, type_kind kind)
{
    t->kind = kind;
    set_size(t, NO_VALUES, MAX_BYTES);
}

static bool make_type(reader *r, type *t)
{
    switch (r->in.opcode) {
    case SpvOpTypeVoid:
        t->kind = TYPE_VOID;
        return true;
    case SpvOpTypeBool:
        make_scalar(r, t, TYPE_BOOL, 1);
        return true;
    case SpvOpTypeInt:
        make_scalar(r, t, TYPE_INT, word(r, 2));
        t->is_signed = word(r, 3) != 0;
        return true;
    case SpvOpTypeFloat:
        require(r, r->in.count <= 3, "floats in other encodings than IEEE's are not supported");
        make_scalar(r, t, TYPE_FLOAT, word(r, 2));
        return true;
    case SpvOpTypeVector:
        make_vector_or_matrix(r, t, TYPE_VECTOR);
        return true;
    case SpvOpTypeMatrix:
        make_vector_or_matrix(r, t, TYPE_MATRIX);
        return true;
    case SpvOpTypeArray:
        make_sequence(r, t, TYPE_ARRAY, constant_at(r, 3));
        return true;
    case SpvOpTypeRuntimeArray:
        make_sequence(r, t, TYPE_ARRAY, 0);
        return true;
    case SpvOpTypeStruct:
        make_struct(r, t, entity_of(r, word(r, 1)));
        return true;
    case SpvOpTypeForwardPointer:
        make_pointer(t, (SpvStorageClass)word(r, 2));
        return true;
    case SpvOpTypePointer:
        make_pointer(t, (SpvStorageClass)word(r, 2));
        t->element = type_at(r, 3);
        return true;
    case SpvOpTypeFunction:
        make_opaque(t, TYPE_FUNCTION);
        return true;
    case SpvOpTypeImage:
        make_opaque(t, TYPE_IMAGE);
        t->image = (image_shape){(SpvDim)word(r, 3), word(r, 5), word(r, 6), word(r, 7) == 2};
        return true;
    case SpvOpTypeSampler:
        make_opaque(t, TYPE_SAMPLER);
        return true;
    case SpvOpTypeSampledImage:
        make_opaque(t, TYPE_SAMPLED_IMAGE);
        require(r, type_at(r, 2)->kind == TYPE_IMAGE, "only an image can be sampled");
        t->image = type_at(r, 2)->image;
        return true;
    default:
        return false;
    }
}

bool read_type(reader *r)
{
    type made = {.packed_alignment = 1};
    if (!make_type(r, &made))
        return false;

    entity *e = entity_of(r, word(r, 1));
    const bool was_announced = e->kind == ENTITY_TYPE && e->type->kind == TYPE_POINTER &&
                               !e->type->element && made.kind == TYPE_POINTER;
    if (was_announced) {
        require(r, made.storage == e->type->storage, "the pointer was announced differently");
        e->own_type->element = made.element;
        return true;
    }

    const decorations d = decorations_of(e);
    made.traits = d.traits;
    made.array_stride = d.array_stride;
    made.part_widths = WS_NEW(r->arena, const uint8_t *);
    declare(r, word(r, 1), ENTITY_TYPE);
    e->type = e->own_type = ws_arena_grow(r->arena, &made, sizeof(made), sizeof(made));
    return true;
}
