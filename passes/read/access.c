/* Loads and stores. In memory, a composite takes one access for each scalar or vector in it, but a
 * private array of dwords moves in longer runs. */
#include "memory.h"

#include <string.h>

enum {
    MOST_RUN_PARTS = 16,
};

void apply_traits(ws_memory *memory, uint32_t traits)
{
    if (traits & TRAIT_NON_UNIFORM)
        memory->access |= WS_ACCESS_NONUNIFORM;
    if (traits & TRAIT_VOLATILE)
        memory->access |= WS_ACCESS_VOLATILE;
    if (traits & (TRAIT_COHERENT | TRAIT_VOLATILE)) {
        memory->access &= ~WS_ACCESS_INVARIANT;
        memory->scope = WS_SCOPE_DEVICE;
    }
}

static ws_memory memory_of(reader *r, const pointer *p, ws_op op)
{
    ws_memory memory = p->memory;
    memory.alignment = aligned_after(memory.alignment, p->displacement);
    if (memory.storage & (WS_STORAGE_PUSH | WS_STORAGE_TABLE)) {
        require(r, op == WS_OP_LOAD, "this memory cannot be written");
        memory.access = WS_ACCESS_INVARIANT;
        memory.scope = WS_SCOPE_INVOCATION;
    }
    require(r, op == WS_OP_LOAD || !(memory.access & WS_ACCESS_INVARIANT),
            "this memory cannot be written");
    if (memory.storage != WS_STORAGE_BUFFER || (p->variable && !ws_is_value(p->base)))
        memory.access &= ~WS_ACCESS_NONUNIFORM;

    if (op != WS_OP_LOAD && memory.storage != WS_STORAGE_PRIVATE)
        note_graphics(r, WS_WRITES_MEMORY);

    const bool is_variable =
        memory.storage & (WS_STORAGE_SHARED | WS_STORAGE_PRIVATE | WS_STORAGE_TABLE);
    if (is_variable && !memory.object) {
        memory.object = p->variable ? object_of(r, p->variable) : r->shared_object;
        require(r, memory.object != 0, "the pointer has no variable to point to");
    }
    return memory;
}

ws_instr *build_access(reader *r, const pointer *p, ws_op op, unsigned def_count,
                       unsigned data_count)
{
    const ws_operand base = base_of(r, p);
    ws_instr *access = ws_build(&r->f->at, op, def_count, 2 + data_count);
    access->flags = 0;
    access->srcs[0] = base;
    access->srcs[1] = p->offset;
    access->fields.offset = (int32_t)p->displacement;
    access->memory = memory_of(r, p, op);
    spend(r, 4);
    return access;
}

static void load_run(reader *r, const pointer *p, uint32_t count, ws_operand *parts)
{
    const unsigned bits = part_widths(r, p->type)[0];
    ws_instr *access = build_access(r, p, WS_OP_LOAD, count, 0);
    for (uint32_t i = 0; i < count; i++) {
        const ws_operand piece = ws_new_value(r->program, ws_generic(bits == 1 ? 32 : bits));
        ws_set_def(r->program, access, i, piece);
        parts[i] = bits == 1 ? ws_ine(r->f, piece, ws_u32(0)) : piece;
    }
}

static void store_run(reader *r, const pointer *p, uint32_t count, const ws_operand *parts)
{
    ws_operand pieces[MOST_RUN_PARTS];
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = p->type->bits == 1 ? ws_choose(r->f, parts[i], ws_u32(1), ws_u32(0)) : parts[i];
    ws_instr *access = build_access(r, p, WS_OP_STORE, 0, count);
    memcpy(access->srcs + 2, pieces, count * sizeof(ws_operand));
}

/* The parts of a value on their way from memory into `loaded`, or else from `stored` to memory. */
typedef struct cargo {
    ws_operand *loaded;
    const ws_operand *stored;
    uint32_t done;
} cargo;

static void transfer_run(reader *r, const pointer *p, uint32_t count, cargo *c)
{
    if (c->loaded)
        load_run(r, p, count, c->loaded + c->done);
    else
        store_run(r, p, count, c->stored + c->done);
    c->done += count;
}

/* Such arrays are copied whole for each call that takes one, and seldom stay in memory. */
static bool holds_only_private_dwords(const pointer *p)
{
    const type *element = p->type;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    return p->memory.storage == WS_STORAGE_PRIVATE && element->bits == 32 &&
           p->type->packed_bytes == sizeof(uint32_t) * p->type->part_count;
}

static void transfer(reader *r, const pointer *p, cargo *c)
{
    const uint32_t count = p->type->part_count;
    spend(r, 1);
    if (count == 0)
        return;
    if (is_contiguous(p)) {
        transfer_run(r, p, count, c);
    } else if (holds_only_private_dwords(p)) {
        pointer rest = *p;
        for (uint32_t done = 0; done < count; done += MOST_RUN_PARTS) {
            spend(r, MOST_RUN_PARTS);
            transfer_run(r, &rest, WS_MIN(count - done, MOST_RUN_PARTS), c);
            rest.displacement += MOST_RUN_PARTS * sizeof(uint32_t);
        }
    } else {
        for (uint32_t i = 0; i < p->type->length; i++) {
            pointer inner = *p;
            step_into(r, &inner, i);
            transfer(r, &inner, c);
        }
    }
}

static ws_operand read_part(reader *r, const pointer *p, uint32_t part, const weights *at)
{
    spend(r, 1);
    if (p->home == HOME_INPUT)
        return read_input(r, p, part, at);
    return current_value(r, p->variable, part);
}

uint32_t next_offset(reader *r, const pointer *p, uint32_t offset)
{
    if (p->reach == 0)
        return offset + 1;
    const uint8_t *widths = part_widths(r, p->variable->type) + p->displacement;
    const uint32_t count = p->type->part_count;
    do {
        spend(r, 1 + count);
        offset += WS_MAX(p->granule, 1);
    } while (offset <= p->reach && memcmp(widths + offset, widths, count) != 0);
    return offset;
}

const ws_operand *load_parts(reader *r, const pointer *p, const weights *at)
{
    const uint32_t count = part_count(r, p->type);
    ws_operand *parts = new_parts(r, count);
    part_count(r, p->variable->type);
    for (uint32_t offset = 0; offset <= p->reach; offset = next_offset(r, p, offset)) {
        for (uint32_t i = 0; i < count; i++) {
            const ws_operand part = read_part(r, p, p->displacement + offset + i, at);
            parts[i] = offset == 0 ? part
                                   : ws_choose(r->f, ws_ieq(r->f, p->offset, ws_u32(offset)), part,
                                               parts[i]);
        }
    }
    return parts;
}

static void store_at_any_offset(reader *r, const pointer *p, const ws_operand *parts)
{
    const uint32_t count = p->type->part_count;
    for (uint32_t offset = 0; offset <= p->reach; offset = next_offset(r, p, offset)) {
        ws_operand *chosen = new_parts(r, count);
        for (uint32_t i = 0; i < count; i++) {
            const ws_operand old = read_part(r, p, p->displacement + offset + i, NULL);
            chosen[i] = ws_choose(r->f, ws_ieq(r->f, p->offset, ws_u32(offset)), parts[i], old);
        }
        set_values(r, p->variable, p->displacement + offset, count, chosen);
    }
}

const ws_operand *load(reader *r, const pointer *p)
{
    if (p->home == HOME_VALUES && p->reach == 0)
        return current_values(r, p->variable, p->displacement, p->type->part_count);
    if (p->home == HOME_VALUES || p->home == HOME_INPUT)
        return load_parts(r, p, NULL);
    if (p->home == HOME_PATCH)
        return load_patch(r, p);
    ws_operand *parts = new_parts(r, part_count(r, p->type));
    transfer(r, p, &(cargo){.loaded = parts});
    return parts;
}

void store(reader *r, const pointer *p, const ws_operand *parts)
{
    /* A store to a table stores what it holds already, as the survey found. */
    if (p->home == HOME_VALUES && p->reach == 0)
        set_values(r, p->variable, p->displacement, p->type->part_count, parts);
    else if (p->home == HOME_VALUES)
        store_at_any_offset(r, p, parts);
    else if (p->home == HOME_PATCH)
        store_patch(r, p, parts);
    else if (p->memory.storage != WS_STORAGE_TABLE)
        transfer(r, p, &(cargo){.stored = parts});
}

static void load_handle(reader *r, const pointer *p)
{
    const type_kind kind = p->type->kind;
    define_handle(r, (handle){.image = kind == TYPE_SAMPLER ? NULL : p,
                              .sampler = kind == TYPE_IMAGE ? NULL : p,
                              .is_nonuniform = p->memory.access & WS_ACCESS_NONUNIFORM});
}

/* A promised alignment is that of the whole address, which the displacement is part of. */
static void assume_alignment(reader *r, pointer *p, uint32_t promised)
{
    const uint8_t alignment = aligned_after(promised, 0);
    if (p->memory.storage != WS_STORAGE_GLOBAL || promised == 0)
        return;
    if (p->displacement % alignment != 0) {
        p->base = ws_iadd(r->f, p->base, ws_constant(p->displacement, 64));
        p->displacement = 0;
    }
    p->memory.alignment = alignment;
}

/* Applies the memory operands at `at`, if there are any, and returns the place after them. */
static uint32_t read_memory_operands(reader *r, pointer *p, uint32_t at)
{
    if (at >= r->in.count)
        return at;
    const uint32_t mask = word(r, at++);
    if (mask & SpvMemoryAccessVolatileMask)
        apply_traits(&p->memory, TRAIT_VOLATILE);
    if (mask & SpvMemoryAccessAlignedMask)
        assume_alignment(r, p, word(r, at++));
    if (mask & SpvMemoryAccessNontemporalMask)
        p->memory.access |= WS_ACCESS_NONTEMPORAL;

    uint32_t scopes =
        mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask);
    for (; scopes; scopes &= scopes - 1) {
        const ws_scope scope = scope_at(r, at++);
        p->memory.scope = WS_MAX(p->memory.scope, scope);
        p->memory.access &= ~WS_ACCESS_INVARIANT;
    }
    return at;
}

void read_copy(reader *r)
{
    pointer to = *pointer_at(r, 1), from = *pointer_at(r, 2);
    const uint32_t second = read_memory_operands(r, &to, 3);
    read_memory_operands(r, &from, second < r->in.count ? second : 3);
    require_alike(r, from.type, to.type);
    store(r, &to, load(r, &from));
}

/* The pointer at `at`, with the memory operands from `operands` on. */
static inline const pointer *accessed_pointer(reader *r, uint32_t at, uint32_t operands)
{
    const pointer *p = pointer_at(r, at);
    if (operands >= r->in.count || p->home == HOME_HANDLE)
        return p;
    pointer *qualified = copy_pointer(r, p);
    read_memory_operands(r, qualified, operands);
    return qualified;
}

void read_load(reader *r)
{
    const pointer *p = accessed_pointer(r, 3, 4);
    if (p->home == HOME_HANDLE)
        load_handle(r, p);
    else
        define_like(r, p->type, load(r, p));
}

void read_store(reader *r)
{
    const pointer *p = accessed_pointer(r, 1, 3);
    store(r, p, parts_at(r, 2, p->type));
}
