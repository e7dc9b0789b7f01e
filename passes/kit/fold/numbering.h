/* A hash table of the instructions that a folder has seen. */
#ifndef WAVESMITH_FOLD_NUMBERING_H
#define WAVESMITH_FOLD_NUMBERING_H

#include "rules.h"

typedef struct slot {
    uint32_t hash;
    ws_value value; /* 0 while the slot is free */
} slot;

/* Holds the latest instruction of each kind. In program order a block's subtree of the dominator
 * tree is nearly always contiguous, so one that was superseded would seldom be of use again. */
struct ws_numbering {
    ws_arena *arena;
    slot *slots;
    uint32_t size;
    uint32_t room;       /* for entries, until it must grow */
    uint32_t first_size; /* it has no slots until it is used */
};

#define SCATTER UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_source(const ws_operand *src)
{
    const uint64_t word = (src->kind == WS_OPERAND_VALUE ? src->value : ~src->constant) * SCATTER;
    return word ^ word >> 29;
}

static inline uint32_t finish_hash(const request *r, uint64_t sum)
{
    return (uint32_t)((sum + ((uint64_t)r->op << 8 | r->bits)) * SCATTER >> 32);
}

/* Blind to the order of the first two sources, which may commute. */
static inline uint32_t hash_of_alu(const request *r)
{
    const uint64_t sum = hash_source(&r->srcs[0]) + hash_source(&r->srcs[r->count / 2]);
    return finish_hash(r, r->count == 3 ? sum + hash_source(&r->srcs[2]) : sum);
}

static inline slot *home_of(const ws_numbering *table, uint32_t hash)
{
    return &table->slots[(uint64_t)hash * table->size >> 32];
}

static inline slot *claim_slot(ws_numbering *table, slot *place, uint32_t hash)
{
    place->hash = hash;
    table->room--;
    return place;
}

/* These give the slot of an equal instruction, or else a free one, which the caller fills. */

/* `details`, if not NULL, is an instruction whose other fields must agree too. */
slot *find_slot(const ws_folder *f, const request *r, const ws_instr *details);
slot *probe(const ws_folder *f, const request *r, const ws_instr *details, uint32_t hash);

static inline slot *find_alu_slot(const ws_folder *f, const request *r)
{
    ws_numbering *table = f->numbering;
    const uint32_t hash = hash_of_alu(r);
    if (table->room > 0 && !home_of(table, hash)->value)
        return claim_slot(table, home_of(table, hash), hash);
    return probe(f, r, NULL, hash);
}

#endif
