/* Looking IDs up and defining them. Every use is checked for its kind, its type and that its
 * definition dominates it, and every result for its type, so the IR is valid whatever the input. */
#include "memory.h"

__attribute__((noinline)) entity *new_entity(reader *r, uint32_t id)
{
    if (id == 0 || id >= r->id_bound)
        fail(r, "%%%u is outside the module's range of IDs", id);
    r->ids[id] = WS_NEW(r->arena, entity);
    return r->ids[id];
}

entity *declare(reader *r, uint32_t id, entity_kind kind)
{
    entity *e = entity_of(r, id);
    if (e->kind != ENTITY_NONE)
        fail(r, "%%%u is defined twice", id);
    e->kind = kind;
    return e;
}

void refuse_id(reader *r, uint32_t id, entity_kind wanted)
{
    const entity *e = entity_of(r, id);
    if (wanted == ENTITY_TYPE)
        fail(r, "%%%u is not a type", id);
    if (e->kind != ENTITY_VALUE)
        fail(r, "%%%u is not a value, or is used before its definition", id);
    fail(r, "the definition of %%%u does not dominate this use", id);
}

ws_operand *new_parts(reader *r, uint32_t count)
{
    spend(r, count);
    return WS_NEW_ARRAY(r->arena, ws_operand, count);
}

const ws_operand *parts_of(reader *r, entity *value)
{
    part_count(r, value->type);
    if (value->type->kind == TYPE_POINTER)
        return pointer_to_parts(r, value->type, value->pointer);
    if (!value->parts)
        value->parts = zero_parts(r, value->type);
    return value->parts;
}

const ws_operand *parts_like(reader *r, entity *value, const type *expected)
{
    require_alike(r, value->type, expected);
    return parts_of(r, value);
}

static bool is_vector_of(const type *t, type_kind kinds)
{
    return (t->scalar & kinds) && t->kind != TYPE_MATRIX;
}

const type *vector_type_at(reader *r, uint32_t at, type_kind kinds)
{
    const type *t = value_at(r, at)->type;
    require(r, is_vector_of(t, kinds), "an operand has the wrong type");
    return t;
}

const ws_operand *vector_at(reader *r, uint32_t at, type_kind kinds, uint32_t count)
{
    entity *value = value_at(r, at);
    require(r, is_vector_of(value->type, kinds) && value->type->part_count == count,
            "an operand has the wrong type");
    return value->parts ? value->parts : parts_of(r, value);
}

ws_operand index_at(reader *r, uint32_t at)
{
    const ws_operand index = *vector_at(r, at, TYPE_INT, 1);
    return index.bits == 32 ? index : ws_resize(r->f, index, 32, false);
}

uint32_t constant_at(reader *r, uint32_t at)
{
    const ws_operand operand = *vector_at(r, at, TYPE_INT, 1);
    if (!ws_is_constant(operand) || operand.constant > UINT32_MAX)
        fail(r, "%%%u must be a constant that fits 32 bits", word(r, at));
    return (uint32_t)operand.constant;
}

const type *vector_result(reader *r, type_kind kinds)
{
    const type *t = type_at(r, 1);
    require(r, is_vector_of(t, kinds), "the result has the wrong type");
    return t;
}

/* Each call of a function defines its values anew. */
static inline entity *define_as(reader *r, const type *t)
{
    entity *e = entity_of(r, word(r, 2));
    const bool from_other_call = e->kind == ENTITY_VALUE && e->call != 0 && e->call != r->call;
    if (!from_other_call && e->kind != ENTITY_NONE)
        fail(r, "%%%u is defined twice", word(r, 2));
    e->kind = ENTITY_VALUE;
    e->type = t;
    e->call = r->call;
    e->scope = r->scope;
    e->parts = NULL;
    return e;
}

entity *define_result(reader *r)
{
    return define_as(r, type_at(r, 1));
}

__attribute__((noinline)) static void define_any(reader *r, const type *t, const ws_operand *parts,
                                                 uint32_t count)
{
    const uint8_t *widths = part_widths(r, t);
    bool fits = count == t->part_count;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = parts[i].bits == widths[i];
    require(r, fits, "the result has the wrong type");
    spend(r, count);

    if (t->kind == TYPE_POINTER)
        define_pointer(r, pointer_from_parts(r, t, parts));
    else
        define_as(r, t)->parts = parts;
}

void define(reader *r, const ws_operand *parts, uint32_t count)
{
    const type *t = type_at(r, 1);
    if (!t->scalar) {
        define_any(r, t, parts, count);
        return;
    }
    require(r, count == t->part_count, "the result has the wrong type");
    for (uint32_t i = 0; i < count; i++)
        require(r, parts[i].bits == t->bits, "the result has the wrong type");
    define_as(r, t)->parts = parts;
}

void define_like(reader *r, const type *t, const ws_operand *parts)
{
    if (t == type_at(r, 1) && t->scalar)
        define_as(r, t)->parts = parts;
    else
        define(r, parts, t->part_count);
}

void define_scalar(reader *r, ws_operand scalar)
{
    ws_operand *parts = new_parts(r, 1);
    parts[0] = scalar;
    define(r, parts, 1);
}

void define_copy(reader *r, entity *value)
{
    if (value->type->kind == TYPE_POINTER && type_at(r, 1)->kind == TYPE_POINTER)
        define_pointer(r, *value->pointer);
    else if (value->type->kind & TYPE_HANDLE)
        define_handle(r, *value->handle);
    else
        define(r, parts_of(r, value), part_count(r, value->type));
}
