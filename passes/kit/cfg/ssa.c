/* SSA construction on demand, after Braun et al., "Simple and Efficient Construction of Static
 * Single Assignment Form". A read searches backwards for writes and remembers what it found at each
 * block on the way. At a loop header it leaves a phi whose sources are looked up later. It leaps
 * up the dominator tree over blocks that do not write the variable. */
#include "growing_tree.h"

#include <wavesmith/builder.h>
#include <wavesmith/kit/ssa.h>
#include <wavesmith/kit/values.h>

enum {
    SHORTEST_LEAP = 3, /* in blocks */
};

/* A variable's value at the end of a block. No key is 0. */
typedef struct entry {
    uint64_t key;
    ws_operand value;
} entry;

typedef struct variable_info {
    ws_type type;
    WS_LIST(uint32_t) writers; /* block indices, rising */
    entry latest; /* goes into the table only when another block's follows, which is rare */
} variable_info;

typedef struct unfinished_phi {
    ws_instr *phi;
    ws_ssa_variable variable;
} unfinished_phi;

typedef WS_LIST(unfinished_phi) unfinished_list;

struct ws_ssa {
    ws_program *program;
    ws_arena *arena;
    ws_edge_set set;

    entry *entries;
    uint32_t entry_count, entry_capacity;
    WS_LIST(variable_info) variables;
    growing_tree tree;

    WS_LIST(ws_block *) search;
    WS_LIST(unfinished_list) waiting; /* by the index of an open loop's header */
    unfinished_list ready;            /* of closed loops */
    WS_LIST(ws_instr *) phis;
    ws_replacements trivial;
};

static uint64_t key_of(ws_ssa_variable variable, const ws_block *block)
{
    return ((uint64_t)block->index + 1) << 32 | variable;
}

/* The entry with this key, or the empty one where it belongs. */
static entry *find(const ws_ssa *ssa, uint64_t key)
{
    const uint32_t mask = ssa->entry_capacity - 1;
    uint32_t at = (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 40) & mask;
    while (ssa->entries[at].key != 0 && ssa->entries[at].key != key)
        at = (at + 1) & mask;
    return &ssa->entries[at];
}

static void grow_entries(ws_ssa *ssa)
{
    const entry *old = ssa->entries;
    const uint32_t old_capacity = ssa->entry_capacity;
    ssa->entry_capacity = WS_MAX(4 * old_capacity, 32);
    ssa->entries = WS_NEW_ARRAY(ssa->arena, entry, ssa->entry_capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i].key != 0)
            *find(ssa, old[i].key) = old[i];
    }
}

static void enter_in_table(ws_ssa *ssa, entry known)
{
    if (2 * ssa->entry_count >= ssa->entry_capacity)
        grow_entries(ssa);
    entry *slot = find(ssa, known.key);
    ssa->entry_count += slot->key == 0;
    *slot = known;
}

static inline void remember(ws_ssa *ssa, ws_ssa_variable variable, const ws_block *block,
                            ws_operand value)
{
    entry *latest = &ssa->variables.items[variable].latest;
    const uint64_t key = key_of(variable, block);
    if (latest->key != key && latest->key != 0)
        enter_in_table(ssa, *latest);
    latest->key = key;
    latest->value = value;
}

/* Absent if it is not known yet. */
static inline ws_operand recall(const ws_ssa *ssa, ws_ssa_variable variable, const ws_block *block)
{
    const entry *latest = &ssa->variables.items[variable].latest;
    const uint64_t key = key_of(variable, block);
    return ws_resolve(&ssa->trivial, (latest->key == key ? latest : find(ssa, key))->value);
}

static ws_instr *add_phi(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block, unsigned src_count)
{
    const ws_type type = ssa->variables.items[variable].type;
    ws_instr *phi = ws_build_phi(ssa->program, block, ssa->set, type, src_count);
    WS_PUSH(ssa->arena, ssa->phis, phi);
    return phi;
}

/* The value at the start of a block, from the first `count` predecessors. If some of theirs are not
 * known, it adds those blocks to the search and gives an absent operand. */
static ws_operand merge(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block, uint32_t count)
{
    ws_block *const *preds = block->edges[ssa->set].preds.items;
    const uint32_t depth = ssa->search.count;
    ws_operand first = ws_undefined(ssa->variables.items[variable].type);
    bool agree = true;

    for (uint32_t i = 0; i < count; i++) {
        const ws_operand value = recall(ssa, variable, preds[i]);
        if (ws_is_absent(value))
            WS_PUSH(ssa->arena, ssa->search, preds[i]);
        else if (i == 0)
            first = value;
        else
            agree &= ws_same(value, first);
    }
    if (ssa->search.count > depth)
        return ws_absent();
    if (agree)
        return first;

    ws_instr *phi = add_phi(ssa, variable, block, count);
    for (uint32_t i = 0; i < count; i++)
        phi->srcs[i] = recall(ssa, variable, preds[i]);
    return phi->defs[0];
}

static uint32_t count_writers_before(const variable_info *info, uint32_t index)
{
    uint32_t low = 0, high = info->writers.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (info->writers.items[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The earliest block at whose end the variable is what it is at the start of this one, going by the
 * tree; or the block itself. A later write, past or to come, may come round a loop. */
static ws_block *earliest_equal(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block)
{
    const variable_info *info = &ssa->variables.items[variable];
    const uint32_t earlier = count_writers_before(info, block->index);
    uint32_t floor = earlier ? info->writers.items[earlier - 1] : 0;
    if (floor + SHORTEST_LEAP > block->index)
        return block;

    place_in_tree(&ssa->tree, block);
    if (earlier < info->writers.count)
        floor = WS_MAX(floor, ancestry_of(&ssa->tree, block)->header);
    else if (ssa->tree.open_headers.count > 0)
        floor = WS_MAX(floor, ssa->tree.open_headers.items[ssa->tree.open_headers.count - 1]);
    return climb_to(&ssa->tree, block, floor);
}

static bool is_written_in(const variable_info *info, const loop_extent *loop)
{
    const uint32_t earlier = count_writers_before(info, loop->low);
    return earlier < info->writers.count && info->writers.items[earlier] <= loop->high;
}

static ws_operand value_on_entry(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block)
{
    ws_block *earlier = earliest_equal(ssa, variable, block);
    if (earlier != block) {
        const ws_operand value = recall(ssa, variable, earlier);
        if (ws_is_absent(value))
            WS_PUSH(ssa->arena, ssa->search, earlier);
        return value;
    }

    const loop_extent *loop = loop_at(&ssa->tree, block);
    if (!loop)
        return merge(ssa, variable, block, block->edges[ssa->set].preds.count);
    if (!loop->is_open && !is_written_in(&ssa->variables.items[variable], loop))
        return merge(ssa, variable, block, 1);

    const unfinished_phi unfinished = {add_phi(ssa, variable, block, 2), variable};
    unfinished_list *list = loop->is_open ? &ssa->waiting.items[block->index] : &ssa->ready;
    WS_PUSH(ssa->arena, *list, unfinished);
    return unfinished.phi->defs[0];
}

static ws_operand search(ws_ssa *ssa, ws_ssa_variable variable, ws_block *start)
{
    ws_operand value = ws_absent();
    WS_PUSH(ssa->arena, ssa->search, start);
    while (ssa->search.count > 0) {
        ws_block *block = ssa->search.items[ssa->search.count - 1];
        value = recall(ssa, variable, block);
        if (ws_is_absent(value)) {
            value = value_on_entry(ssa, variable, block);
            if (ws_is_absent(value))
                continue;
            remember(ssa, variable, block, value);
        }
        ssa->search.count--;
    }
    return value;
}

static bool remove_if_trivial(ws_ssa *ssa, ws_instr *phi)
{
    ws_operand only = ws_absent();
    WS_EACH_SRC(phi, src) {
        const ws_operand value = ws_resolve(&ssa->trivial, *src);
        if (ws_same(value, phi->defs[0]))
            continue;
        if (!ws_is_absent(only) && !ws_same(value, only))
            return false;
        only = value;
    }
    if (ws_is_absent(only))
        only = ws_undefined(ws_type_of(phi->defs[0]));
    ws_replace(&ssa->trivial, phi->defs[0].value, only);
    ws_instr_remove(phi);
    return true;
}

static void finish_ready_phis(ws_ssa *ssa)
{
    while (ssa->ready.count > 0) {
        const unfinished_phi unfinished = WS_POP(ssa->ready);
        ws_instr *phi = unfinished.phi;
        const ws_block *header = phi->block;
        ws_instr_resize(ssa->program, phi, 1, header->edges[ssa->set].preds.count);
        WS_EACH_PRED(header, ssa->set, pred) {
            phi->srcs[pred_at] = search(ssa, unfinished.variable, pred);
        }
        remove_if_trivial(ssa, phi);
    }
}

ws_ssa *ws_ssa_new(ws_program *program, ws_arena *arena, ws_edge_set set)
{
    ws_ssa *ssa = WS_NEW(arena, ws_ssa);
    ssa->program = program;
    ssa->arena = arena;
    ssa->set = set;
    ssa->tree = (growing_tree){.arena = arena, .set = set};
    ssa->trivial.arena = arena;
    grow_entries(ssa);
    return ssa;
}

ws_ssa_variable ws_ssa_declare(ws_ssa *ssa, ws_type type)
{
    WS_PUSH(ssa->arena, ssa->variables, (variable_info){.type = type});
    return ssa->variables.count - 1;
}

void ws_ssa_write(ws_ssa *ssa, ws_ssa_variable variable, const ws_block *block, ws_operand value)
{
    variable_info *info = &ssa->variables.items[variable];
    if (info->writers.count == 0 || info->writers.items[info->writers.count - 1] != block->index) {
        WS_PUSH(ssa->arena, info->writers, block->index);
        uint32_t *place = &info->writers.items[info->writers.count - 1];
        for (; place != info->writers.items && place[-1] > block->index; place--)
            *place = place[-1];
        *place = block->index;
    }
    remember(ssa, variable, block, value);
}

ws_operand ws_ssa_read(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block)
{
    const ws_operand known = recall(ssa, variable, block);
    if (!ws_is_absent(known))
        return known;
    const ws_operand value = search(ssa, variable, block);
    finish_ready_phis(ssa);
    return ws_resolve(&ssa->trivial, value);
}

void ws_ssa_open_loop(ws_ssa *ssa, const ws_block *header)
{
    while (ssa->waiting.count <= header->index)
        WS_PUSH(ssa->arena, ssa->waiting, (unfinished_list){0});
    open_loop(&ssa->tree, header);
}

void ws_ssa_close_loop(ws_ssa *ssa, ws_block *header)
{
    close_loop(&ssa->tree, header);
    unfinished_list *phis = &ssa->waiting.items[header->index];
    for (uint32_t i = 0; i < phis->count; i++)
        WS_PUSH(ssa->arena, ssa->ready, phis->items[i]);
    phis->count = 0;
    finish_ready_phis(ssa);
}

ws_operand ws_ssa_entry_value(const ws_ssa *ssa, const ws_instr *phi)
{
    const unfinished_list *phis = &ssa->waiting.items[phi->block->index];
    for (uint32_t i = 0; i < phis->count; i++) {
        if (phis->items[i].phi == phi)
            return recall(ssa, phis->items[i].variable, phi->block->edges[ssa->set].preds.items[0]);
    }
    return phi->srcs[0];
}

void ws_ssa_enter_block(ws_ssa *ssa, const ws_loops *loops, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(loops, block);
    if (loop && loop->header == block)
        ws_ssa_open_loop(ssa, block);
}

void ws_ssa_leave_block(ws_ssa *ssa, const ws_loops *loops, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(loops, block);
    if (loop && loop->latch == block)
        ws_ssa_close_loop(ssa, loop->header);
}

uint32_t ws_ssa_size(const ws_ssa *ssa)
{
    return ssa->entry_count + ssa->variables.count;
}

void ws_ssa_finish(ws_ssa *ssa)
{
    /* Removing a phi can make others trivial. Each round reaches at least one loop further out. */
    for (bool removed = true; removed;) {
        removed = false;
        for (uint32_t i = 0; i < ssa->phis.count; i++) {
            ws_instr *phi = ssa->phis.items[i];
            removed |= phi->block && remove_if_trivial(ssa, phi);
        }
    }
    ws_resolve_program(&ssa->trivial, ssa->program);
}
