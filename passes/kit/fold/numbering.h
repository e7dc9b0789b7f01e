/* A table of the instructions that a folder has seen. */
#ifndef WAVESMITH_FOLD_NUMBERING_H
#define WAVESMITH_FOLD_NUMBERING_H

#include "../cfg/few_sources.h"
#include "rules.h"

/* Holds the latest instruction of each kind, as its first result. In program order a block's
 * subtree of the dominator tree is nearly always contiguous, so one that was superseded would
 * seldom be of use again.
 *
 * An ALU instruction is filed under its newest source, if no other is. Most are, and so need
 * neither a hash nor a miss in the cache. */
struct ws_numbering {
    ws_arena *arena;
    ws_value *by_source; /* NULL in a small table */
    uint32_t source_count;

    struct slot *slots;
    uint32_t size;
    uint32_t room;       /* for entries, until it must grow */
    uint32_t first_size; /* it has no slots until it is used */
};

#define SCATTER UINT64_C(0x9e3779b97f4a7c15)

/* Odd, so that no bit of another key is lost in a product with it. */
static inline uint64_t key_of(const ws_operand *src)
{
    return 2 * (src->kind == WS_OPERAND_VALUE ? src->value : src->constant) + SCATTER;
}

/* These give the entry of an equal instruction, or else one that is 0, which the caller fills. */

/* `details`, if not NULL, is an instruction whose other fields must agree too. */
ws_value *find_entry(const ws_folder *f, const request *r, const ws_instr *details);
ws_value *search_alu_entry(const ws_folder *f, const request *r, ws_value newest);

static inline ws_value *find_alu_entry(const ws_folder *f, const request *r)
{
    const ws_numbering *table = f->numbering;
    const few_entries few = entries_of(r->srcs, r->count);
    const ws_value newest = WS_MAX(few.first, WS_MAX(few.middle, few.last));
    if (newest < table->source_count && !table->by_source[newest])
        return &table->by_source[newest];
    return search_alu_entry(f, r, newest);
}

#endif
