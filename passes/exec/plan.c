/* Chooses for each block the cheapest way to get its lanes back. */
#include "exec.h"

#include <wavesmith/kit/divergence.h>

/* How the blocks strictly between two others connect to the rest. */
typedef struct region {
    bool is_entered;  /* they, or the end, have a predecessor before the start */
    uint32_t escapes; /* edges from the start or from them that pass the end */
} region;

/* Stops looking once there are more escapes than `tolerated`. */
static region inspect(const masking *state, const ws_block *start, const ws_block *end,
                      uint32_t tolerated)
{
    region found = {0};
    for (const ws_block *block = start;
         block != end && !found.is_entered && found.escapes <= tolerated; block = block->next) {
        /* A region that is known to be closed adds nothing, and skipping it keeps nests linear. */
        const ws_block *closing = state->plans[block->index].restored_at;
        if (closing && closing->index <= end->index) {
            block = closing->prev;
            continue;
        }
        WS_EACH_SUCC(block, WS_LANE_EDGES, succ) {
            found.escapes += succ->index > end->index;
        }
        WS_EACH_PRED(block->next, WS_LANE_EDGES, pred) {
            found.is_entered |= pred->index < start->index;
        }
    }
    return found;
}

static void plan_other_side(const masking *state, const ws_loops *loops, plan *side, plan *branch)
{
    const region first_side = inspect(state, branch->block, side->block, UINT32_MAX);
    if (first_side.is_entered)
        return;

    const ws_block *last = side->block->prev;
    side->gathering = GATHER_OTHER_SIDE;
    side->origin = branch;
    side->first_side_returns_whole =
        first_side.escapes == 1 && ws_loop_of(loops, last) == ws_loop_of(loops, branch->block);
}

/* A quick sign of an escape, which keeps a long run of cases that fall through linear. */
static bool is_passed_by(const masking *state, const plan *join, const ws_block *origin)
{
    if (!join->first_waiting)
        return false;
    const ws_block *beyond = state->program->blocks.items[join->first_waiting - state->plans];
    const uint32_t from = beyond->edges[WS_LANE_EDGES].preds.items[0]->index;
    return from >= origin->index && from < join->block->index;
}

static void plan_join(const masking *state, const ws_loops *loops, const ws_dominance *dominance,
                      plan *join)
{
    /* Lanes that meet after a loop have all come through the block before it. */
    const ws_block *origin = ws_immediate_dominator(dominance, join->block);
    const ws_loop *left = ws_loop_left(loops, origin, join->block);
    if (left)
        origin = left->header->prev;

    if (is_passed_by(state, join, origin))
        return;
    const region between = inspect(state, origin, join->block, 0);
    if (between.is_entered || between.escapes > 0)
        return;
    join->gathering = GATHER_RESTORE;
    join->origin = &state->plans[origin->index];
    join->origin->saves_exec = true;
    join->origin->restored_at = join->block;
}

static void plan_gathering(const masking *state, plan *target)
{
    const ws_block *block = target->block;
    if (block->first->op == WS_OP_END && !ws_hands_over(&state->program->interface)) {
        target->gathering = GATHER_UNNEEDED;
        return;
    }

    target->gathering = GATHER_COLLECT;
    const ws_loops *loops = ws_get_loops(state->program);
    plan *pred = &state->plans[block->edges[WS_LANE_EDGES].preds.items[0]->index];
    if (pred->splits)
        plan_other_side(state, loops, target, pred);
    else
        plan_join(state, loops, ws_get_dominance(state->program, WS_LANE_EDGES), target);
}

void make_plans(masking *state)
{
    const ws_divergence *divergence = ws_get_divergence(state->program);
    state->plan_count = state->program->blocks.count;
    state->plans = WS_NEW_ARRAY(state->arena, plan, state->plan_count);

    WS_EACH_BLOCK(state->program, block) {
        const ws_block_divergence *info = &divergence->blocks[block->index];
        plan *current = &state->plans[block->index];
        current->block = block;
        current->splits = info->splits;
        if (info->first_waiting)
            current->first_waiting = &state->plans[info->first_waiting->index];
        if (info->gathers)
            plan_gathering(state, current);
        state->lanes_wait |= info->gathers;
    }
    if (!state->lanes_wait)
        return;
    const ws_dominance *dominance = ws_get_dominance(state->program, WS_LANE_EDGES);
    for (plan *each = state->plans + 1; each != state->plans + state->plan_count; each++)
        each->dominator = ws_immediate_dominator(dominance, each->block);
}
