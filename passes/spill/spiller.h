/* What the steps of spilling one register file share.
 *
 * Until the last step, a reload defines the very value that it brings back. Values that were made
 * after the spiller started have no entry in its tables. */
#ifndef WAVESMITH_SPILL_SPILLER_H
#define WAVESMITH_SPILL_SPILLER_H

#include <wavesmith/kit/live_flow.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/spilling.h>

enum {
    /* What an edge needs free to fill a phi that lives in memory. */
    EDGE_REGISTERS = 2,
};

/* Positions number the instructions in program order. A phi reads at its predecessor's last. */
typedef struct value_state {
    uint32_t *uses; /* positions, rising */
    uint32_t use_count;
    uint32_t birth;    /* its definition's position */
    uint32_t slot;     /* in dwords */
    bool recomputable; /* so it needs no slot */
    bool in_memory;    /* has a slot, which is filled where it is defined */
    bool memory_phi;
    bool reloaded;
} value_state;

typedef WS_LIST(ws_value) value_list;

typedef struct block_state {
    uint32_t first, last;      /* positions */
    ws_shared_set entry, exit; /* the residents that are travellers */
} block_state;

/* The first values from outside that a loop uses, until they would fill the registers. */
typedef struct loop_inputs {
    value_list values;
    int32_t weight;
} loop_inputs;

typedef struct spiller {
    const ws_spilling *spilling;
    ws_program *program;
    ws_arena *arena;
    const ws_live_flow *flow;
    const ws_loops *loops;
    ws_file file;
    ws_edge_set edges;
    int32_t limit;

    value_state *values;
    block_state *blocks;
    loop_inputs *inputs;        /* by loop index */
    const ws_instr **last_uses; /* by value; see find_last_uses() */
    ws_value *room;             /* for difference() */
    const ws_loop **nest; /* around the block whose residents are being chosen, outermost first */
    WS_LIST(ws_instr *) reloads; /* within blocks; they learn their slots later */
    uint32_t slot_count;
} spiller;

static inline bool is_ours(const spiller *s, ws_operand operand)
{
    return ws_needs_register(operand) && ws_file_of(ws_type_of(operand)) == s->file &&
           operand.value < s->flow->figures.value_count;
}

static inline int32_t weight_of(const spiller *s, ws_value value)
{
    return (int32_t)ws_weight(s->flow->figures.types[value]);
}

static inline uint32_t slots_of(const spiller *s, ws_value value)
{
    return ws_divide_up(s->flow->figures.types[value].bits, 32);
}

static inline bool set_has(const spiller *s, const ws_shared_set *set, ws_value value)
{
    return ws_shared_set_has(&s->flow->travellers, set, value);
}

/* Valid until the next call. */
static inline ws_value_set difference(const spiller *s, const ws_shared_set *set,
                                      const ws_shared_set *other)
{
    return ws_shared_set_difference(&s->flow->travellers, set, other, s->file, s->room);
}

/* A value's next use comes at `position`, or else so far round the loop that ends there. Either way
 * it stays the next until that position is passed. */
typedef struct next_use {
    uint32_t position, round;
} next_use;

/* uses.c */
void find_uses(spiller *s);
/* For the values that the block names: the instruction after which each is dead, or NULL. */
void find_last_uses(const spiller *s, const ws_block *block);
next_use next_use_from(const spiller *s, ws_value value, const ws_block *block, uint32_t position);

/* residents.c: decides which values are in registers where, and reloads them within blocks. */
ws_status choose_residents(spiller *s);

/* slots.c */
void assign_slots(spiller *s);

/* transfers.c */
bool can_recompute(const ws_instr *definition);
void insert_reload(spiller *s, ws_instr *before, ws_value value);
void expect_edge_reloads(spiller *s);
void insert_transfers(spiller *s);

/* rename.c */
void rename_reloads(const spiller *s);

#endif
