#include "numbering.h"

#include <string.h>

enum {
    LEAST_SIZE = 512,
};

typedef struct slot {
    uint32_t hash;
    ws_value value; /* 0 while the slot is free */
} slot;

ws_numbering *ws_numbering_new_small(ws_arena *arena)
{
    ws_numbering *table = WS_NEW(arena, ws_numbering);
    table->arena = arena;
    table->first_size = LEAST_SIZE;
    return table;
}

static void add_sources(ws_numbering *table, uint32_t value_count)
{
    const uint32_t count = WS_MAX(value_count + value_count / 2, LEAST_SIZE);
    table->by_source =
        ws_arena_grow(table->arena, table->by_source, table->source_count * sizeof(ws_value),
                      count * sizeof(ws_value));
    table->source_count = count;
}

ws_numbering *ws_numbering_new(ws_program *program, ws_arena *arena)
{
    ws_numbering *table = ws_numbering_new_small(arena);
    table->first_size = WS_MAX(program->value_count / 2, LEAST_SIZE);
    add_sources(table, program->value_count);
    return table;
}

static slot *home_of(const ws_numbering *table, uint32_t hash)
{
    return &table->slots[(uint64_t)hash * table->size >> 32];
}

static slot *next_slot(const ws_numbering *table, slot *place)
{
    return place + 1 == table->slots + table->size ? table->slots : place + 1;
}

__attribute__((noinline)) static void grow(ws_numbering *table)
{
    const slot *old = table->slots;
    const uint32_t old_size = table->size;
    table->size = old_size ? 3 * old_size : table->first_size;
    table->room = table->size / 3 * 2 - old_size / 3 * 2;
    table->slots = WS_NEW_ARRAY(table->arena, slot, table->size);
    for (uint32_t i = 0; i < old_size; i++) {
        if (!old[i].value)
            continue;
        slot *place = home_of(table, old[i].hash);
        while (place->value)
            place = next_slot(table, place);
        *place = old[i];
    }
}

static bool same_sources(const ws_instr *instr, const request *r)
{
    const ws_operand *a = instr->srcs, *b = r->srcs;
    unsigned at = 0;
    if (ws_op_is(r->op, WS_OP_COMMUTES) && ws_same(a[0], b[1]) && ws_same(a[1], b[0]))
        at = 2;
    while (at < r->count && ws_same(a[at], b[at]))
        at++;
    return at == r->count;
}

static bool same_details(const ws_instr *a, const ws_instr *b)
{
    return a->def_count == b->def_count && a->index == b->index && a->variant == b->variant &&
           memcmp(&a->fields, &b->fields, sizeof(a->fields)) == 0 &&
           memcmp(&a->memory, &b->memory, sizeof(a->memory)) == 0;
}

static inline bool matches(const ws_instr *instr, const request *r, const ws_instr *details)
{
    return instr->op == r->op && instr->defs[0].bits == r->bits && instr->src_count == r->count &&
           !((instr->flags ^ r->flags) & FLOAT_FLAGS) && same_sources(instr, r) &&
           (!details || same_details(instr, details));
}

static inline ws_value *probe(const ws_folder *f, const request *r, const ws_instr *details,
                              uint64_t key)
{
    ws_numbering *table = f->numbering;
    if (table->room == 0)
        grow(table);
    const uint32_t hash = (uint32_t)((key + ((uint64_t)r->op << 8 | r->bits)) * SCATTER >> 32);
    slot *place = home_of(table, hash);
    for (; place->value; place = next_slot(table, place)) {
        if (place->hash == hash && matches(f->at.program->definitions[place->value], r, details))
            return &place->value;
    }
    place->hash = hash;
    table->room--;
    return &place->value;
}

/* Both keys are blind to the order of the sources, since the first two may commute. */

ws_value *find_entry(const ws_folder *f, const request *r, const ws_instr *details)
{
    uint64_t key = 1;
    for (const ws_operand *src = r->srcs; src != r->srcs + r->count; src++) {
        /* Most sources of an image operation are absent. */
        if (src->kind != WS_OPERAND_ABSENT)
            key *= key_of(src);
    }
    if (details)
        key += (details->index + ((uint64_t)details->variant << 32) +
                ((uint64_t)details->memory.object << 16)) *
                   SCATTER +
               details->fields.offset;
    return probe(f, r, details, key);
}

ws_value *search_alu_entry(const ws_folder *f, const request *r, ws_value newest)
{
    ws_numbering *table = f->numbering;
    if (table->by_source) {
        if (newest >= table->source_count)
            add_sources(table, 2 * newest);
        ws_value *entry = &table->by_source[newest];
        if (!*entry || matches(f->at.program->definitions[*entry], r, NULL))
            return entry;
    }
    const uint64_t key = key_of(&r->srcs[0]) * key_of(&r->srcs[r->count / 2]);
    return probe(f, r, NULL, r->count == 3 ? key * key_of(&r->srcs[2]) : key);
}

void ws_remember(ws_folder *f, const ws_instr *instr)
{
    const request r = {instr->op, instr->defs[0].bits, instr->flags, instr->src_count, instr->srcs};
    *(ws_op_is(r.op, WS_OP_IS_ALU) ? find_alu_entry(f, &r) : find_entry(f, &r, NULL)) =
        instr->defs[0].value;
}
