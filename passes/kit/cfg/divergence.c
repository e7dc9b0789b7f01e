/* One sweep in block order finds values and control flow together, since each depends on the other.
 * A loop is swept again only while its back edge teaches the header something new. */
#include "few_sources.h"

#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/divergence.h>

enum {
    /* A loop that holds more levels than this is swept again only with the one around it. */
    MOST_LEVELS_TO_REPEAT = 4,
    REPEATS_BETWEEN_SEARCHES = 4,
};

typedef struct loop_state {
    uint32_t repeats;
    bool is_ragged;
    bool sweep_again;
    WS_LIST(const ws_block *) exits; /* where lanes of earlier iterations may wait */
} loop_state;

typedef WS_LIST(const ws_instr *) instr_stack;

typedef struct source_search {
    uint32_t number;
    uint32_t *reached_in; /* by value: the number of the last search to come by */
    instr_stack path;
} source_search;

typedef struct sweep {
    ws_program *program;
    ws_arena *arena;
    const ws_loops *loops;
    ws_divergence *result;
    const uint32_t *levels_inside; /* by loop, as is the next */
    loop_state *loop_states;
    ws_bitset *waiting;    /* blocks at which lanes may be waiting now */
    uint32_t *waiting_end; /* after the last of those */
    source_search *search;
} sweep;

static void note_ragged_loop(const sweep *state, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(state->loops, block);
    if (!loop)
        return;

    ws_block_divergence *info = &state->result->blocks[block->index];
    if (state->loop_states[loop->index].is_ragged) {
        info->ragged_header = loop->header;
        info->ragged_latch = loop->latch;
        info->ragged_depth = loop->depth;
    } else if (loop->parent) {
        const ws_block_divergence *outer = &state->result->blocks[loop->parent->header->index];
        info->ragged_header = outer->ragged_header;
        info->ragged_latch = outer->ragged_latch;
        info->ragged_depth = outer->ragged_depth;
    }
}

bool ws_diverges_in(const ws_divergence *divergence, ws_operand operand, const ws_block *block)
{
    if (!ws_is_value(operand))
        return false;
    const ws_value_divergence value = divergence->values[operand.value];
    if (value.diverges || value.varies_from == 0)
        return value.diverges;

    /* Steps outward through the ragged loops that lie between definition and use. */
    const ws_block *from = ws_definition(divergence->program, operand)->block;
    while (ws_leaves_ragged_loop(divergence, from, block)) {
        const ws_block_divergence *info = &divergence->blocks[from->index];
        if (info->ragged_depth <= value.varies_from)
            return true;
        from = info->ragged_header->prev;
    }
    return false;
}

static bool any_source_diverges(const sweep *state, const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        if (ws_diverges_in(state->result, *src, instr->block))
            return true;
    }
    return false;
}

static bool phi_diverges(const sweep *state, const ws_instr *phi)
{
    if (state->result->blocks[phi->block->index].gathers)
        return true;
    WS_EACH_PRED(phi->block, WS_LANE_EDGES, pred) {
        if (ws_diverges_in(state->result, phi->srcs[pred_at], pred))
            return true;
    }
    return false;
}

static bool builtin_diverges(ws_builtin builtin)
{
    switch (builtin) {
    case WS_BUILTIN_GROUP_ID:
    case WS_BUILTIN_GROUP_COUNT:
    case WS_BUILTIN_SUBGROUP_ID:
    case WS_BUILTIN_BASE_VERTEX:
    case WS_BUILTIN_BASE_INSTANCE:
    case WS_BUILTIN_DRAW_INDEX:
    case WS_BUILTIN_VIEW_INDEX:
        return false;
    default:
        return true;
    }
}

static bool instr_diverges(const sweep *state, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_PHI:
        return phi_diverges(state, instr);
    case WS_OP_BUILTIN:
        return builtin_diverges(instr->builtin);
    case WS_OP_ARGUMENT:
        return instr->argument >= WS_ARGUMENT_LOCAL_ID;
    case WS_OP_LOAD:
        return instr->memory.storage == WS_STORAGE_PRIVATE || any_source_diverges(state, instr);
    case WS_OP_INPUT:
    case WS_OP_INPUT_OF_VERTEX:
    case WS_OP_LOAD_OUTPUT:
    case WS_OP_INTERPOLATE:
    case WS_OP_PARAMETER:
    case WS_OP_IS_HELPER:
    case WS_OP_INVERSE_BALLOT:
    case WS_OP_COUNT_BELOW:
    case WS_OP_INCLUSIVE_SCAN:
    case WS_OP_EXCLUSIVE_SCAN:
        return true;
    case WS_OP_BALLOT:
    case WS_OP_READ_FIRST:
    case WS_OP_READ_LANE:
        return false;
    case WS_OP_SHUFFLE:
        return ws_diverges_in(state->result, instr->srcs[0], instr->block) &&
               ws_diverges_in(state->result, instr->srcs[1], instr->block);
    case WS_OP_REDUCE:
        return instr->index < state->program->interface.wave_size;
    default:
        /* An atomic gives each lane another value. */
        return ws_stores(instr) || any_source_diverges(state, instr);
    }
}

static uint16_t varying_depth(const sweep *state, const ws_instr *instr)
{
    const uint32_t depth = ws_loop_depth(state->loops, instr->block);
    const bool repeats =
        ws_op_is(instr->op, WS_OP_IS_PURE) || (instr->memory.access & WS_ACCESS_INVARIANT);
    if (depth == 0 || !repeats)
        return (uint16_t)depth;

    uint32_t deepest = 0;
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src))
            deepest = WS_MAX(deepest, state->result->values[src->value].varies_from);
    }
    return (uint16_t)WS_MIN(deepest, depth);
}

/* The usual case, which needs no look at loops. Entry 0 is that of a constant. */
static inline bool has_divergent_source(const ws_value_divergence *values, const ws_instr *alu)
{
    const few_entries few = entries_of(alu->srcs, alu->src_count);
    const bool first = values[few.first].diverges, middle = values[few.middle].diverges,
               last = values[few.last].diverges;
    return first | middle | last;
}

static ws_value_divergence divergent_in(const sweep *state, const ws_block *block)
{
    return (ws_value_divergence){true, (uint16_t)ws_loop_depth(state->loops, block)};
}

static void sweep_values(const sweep *state, const ws_block *block)
{
    ws_value_divergence *values = state->result->values;
    const ws_value_divergence divergent = divergent_in(state, block);
    WS_EACH_INSTR(block, instr) {
        if (ws_op_is(instr->op, WS_OP_IS_ALU) && has_divergent_source(values, instr)) {
            values[instr->defs[0].value] = divergent;
            continue;
        }
        if (instr->def_count == 0 || ws_diverges(state->result, instr->defs[0]))
            continue;
        const ws_value_divergence found = {instr_diverges(state, instr),
                                           varying_depth(state, instr)};
        WS_EACH_DEF(instr, def) {
            if (ws_is_value(*def))
                values[def->value] = found;
        }
    }
}

static void leave_waiting(const sweep *state, const ws_block *block)
{
    ws_bitset_add(state->waiting, block->index);
    *state->waiting_end = WS_MAX(*state->waiting_end, block->index + 1);
    state->result->blocks[block->index].gathers = true;
}

/* Lanes that wait beyond a loop still do so when the others start its next iteration. */
static void note_exit(const sweep *state, const ws_loop *loop, const ws_block *exit)
{
    loop_state *known = &state->loop_states[loop->index];
    for (uint32_t i = 0; i < known->exits.count; i++) {
        if (known->exits.items[i] == exit)
            return;
    }
    WS_PUSH(state->arena, known->exits, exit);
    known->sweep_again = true;
}

static void sweep_jump(const sweep *state, const ws_block *block, const ws_block *first_waiting)
{
    const ws_block *target = block->edges[WS_LANE_EDGES].succs[0];
    if (!first_waiting || target->index < first_waiting->index)
        return;
    leave_waiting(state, target);

    const ws_loop *outermost = NULL;
    for (const ws_loop *loop = ws_loop_of(state->loops, block);
         loop && !ws_loop_contains(loop, target); loop = loop->parent) {
        loop_state *known = &state->loop_states[loop->index];
        if (!known->is_ragged && ws_loop_contains(loop, first_waiting)) {
            known->is_ragged = true;
            known->sweep_again = true;
        }
        outermost = loop;
    }
    if (outermost)
        note_exit(state, outermost, target);
}

static void sweep_branch(const sweep *state, const ws_block *block, const ws_block *first_waiting)
{
    ws_block *const *succs = block->edges[WS_LANE_EDGES].succs;
    const ws_block *later = succs[succs[0] == block->next ? 1 : 0];
    const ws_operand condition = block->last->srcs[0];
    const bool condition_diverges = state->program->level == WS_LEVEL_GENERIC
                                        ? ws_diverges_in(state->result, condition, block)
                                        : condition.reg_class == WS_CLASS_MASK;

    /* Even a uniform branch must leave its lanes behind if it would pass waiting ones. */
    if (condition_diverges || (first_waiting && first_waiting->index < later->index)) {
        state->result->blocks[block->index].splits = true;
        leave_waiting(state, later);
    }
}

static void sweep_block(const sweep *state, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(state->loops, block);
    if (loop && loop->header == block) {
        loop_state *known = &state->loop_states[loop->index];
        known->sweep_again = false;
        for (uint32_t i = 0; i < known->exits.count; i++)
            leave_waiting(state, known->exits.items[i]);
    }

    const uint32_t count = *state->waiting_end;
    ws_bitset_remove(state->waiting, block->index);
    const uint32_t first = ws_bitset_next(state->waiting, count, block->index);
    ws_block *first_waiting = first < count ? state->program->blocks.items[first] : NULL;
    state->result->blocks[block->index].first_waiting = first_waiting;
    note_ragged_loop(state, block);

    if (state->program->level == WS_LEVEL_GENERIC)
        sweep_values(state, block);
    if (block->last->op == WS_OP_JUMP)
        sweep_jump(state, block, first_waiting);
    else if (block->last->op == WS_OP_BRANCH)
        sweep_branch(state, block, first_waiting);
}

static bool needs_another_sweep(const sweep *state, const ws_loop *loop)
{
    if (state->loop_states[loop->index].sweep_again)
        return true;
    if (state->program->level != WS_LEVEL_GENERIC)
        return false;
    WS_EACH_PHI(loop->header, phi) {
        if (!ws_diverges(state->result, phi->defs[0]) && phi_diverges(state, phi))
            return true;
    }
    return false;
}

static bool hands_divergence_on(const ws_instr *instr)
{
    return instr->op == WS_OP_PHI || ws_op_is(instr->op, WS_OP_IS_ALU);
}

/* A sweep takes divergence only one step along a delay line, where each phi feeds the one before
 * it. A search from the phis back to their sources goes the whole way. */
static void follow_delay_lines(const sweep *state, const ws_loop *loop)
{
    const uint32_t search = ++state->search->number;
    if (!state->search->reached_in)
        state->search->reached_in =
            WS_NEW_ARRAY(state->arena, uint32_t, state->program->value_count);
    instr_stack *path = &state->search->path;
    WS_EACH_PHI(loop->header, phi) {
        WS_PUSH(state->arena, *path, phi);
    }

    while (path->count > 0) {
        const ws_instr *instr = path->items[path->count - 1];
        const ws_value value = instr->defs[0].value;
        if (state->search->reached_in[value] == search) {
            path->count--;
            WS_EACH_SRC(instr, src) {
                if (ws_diverges(state->result, *src))
                    state->result->values[value] = divergent_in(state, instr->block);
            }
            continue;
        }
        state->search->reached_in[value] = search;
        WS_EACH_SRC(instr, src) {
            const ws_instr *maker = ws_definition(state->program, *src);
            if (maker && state->search->reached_in[src->value] != search &&
                hands_divergence_on(maker) && ws_loop_contains(loop, maker->block))
                WS_PUSH(state->arena, *path, maker);
        }
    }
}

/* Repeating at every level of a deep nest would take quadratic time. */
static bool repeats_now(const sweep *state, const ws_loop *loop)
{
    if (!needs_another_sweep(state, loop))
        return false;
    if (!loop->parent || state->levels_inside[loop->index] <= MOST_LEVELS_TO_REPEAT)
        return true;
    state->loop_states[loop->parent->index].sweep_again = true;
    return false;
}

static const void *compute(ws_program *program, ws_arena *arena)
{
    ws_divergence *result = WS_NEW(arena, ws_divergence);
    result->program = program;
    result->blocks = WS_NEW_ARRAY(arena, ws_block_divergence, program->blocks.count);
    if (program->level == WS_LEVEL_GENERIC)
        result->values = WS_NEW_ARRAY(arena, ws_value_divergence, program->value_count);

    const ws_loops *loops = ws_get_loops(program);
    const sweep state = {
        .program = program,
        .arena = arena,
        .loops = loops,
        .result = result,
        .levels_inside = ws_count_levels_inside(loops, arena),
        .loop_states = WS_NEW_ARRAY(arena, loop_state, loops->count),
        .waiting = ws_bitset_new(arena, program->blocks.count),
        .waiting_end = WS_NEW(arena, uint32_t),
        .search = WS_NEW(arena, source_search),
    };

    for (const ws_block *block = program->first; block;) {
        sweep_block(&state, block);
        const ws_loop *loop = ws_loop_of(loops, block);
        const bool repeat = loop && loop->latch == block && repeats_now(&state, loop);
        if (repeat && result->values &&
            ++state.loop_states[loop->index].repeats % REPEATS_BETWEEN_SEARCHES == 0)
            follow_delay_lines(&state, loop);
        block = repeat ? loop->header : block->next;
    }
    return result;
}

const ws_analysis ws_divergence_analysis = {"divergence", compute, NULL};
