/* Forward edges follow the block order and loops have one entry, so one sweep finds every immediate
 * dominator. Two more number the tree, which makes a dominance test two comparisons. */
#include <string.h>
#include <wavesmith/kit/dominance.h>

#include "leaps.h"

/* Only `a` climbs, so gathering many blocks into it climbs the tree once. */
ws_block *ws_common_dominator(const ws_dominance *dominance, ws_block *a, ws_block *b)
{
    if (!a)
        return b;
    while (!ws_dominates(dominance, a, b))
        a = ws_immediate_dominator(dominance, a);
    return a;
}

/* For use until the tree is numbered. */
static ws_block *meet(const ws_dominance *dominance, const rung *rungs, ws_block *a, ws_block *b)
{
    while (a != b) {
        ws_block *later = a->index > b->index ? a : b, *leap = rungs[later->index].leap;
        a = later == a ? b : a;
        b = leap->index >= a->index ? leap : ws_immediate_dominator(dominance, later);
    }
    return a;
}

static void find_parents(ws_dominance *dominance, const ws_program *program, ws_edge_set set,
                         ws_arena *arena)
{
    rung *rungs = WS_NEW_ARRAY(arena, rung, program->blocks.count);
    rungs[program->first->index].leap = program->first;
    WS_EACH_BLOCK(program, block) {
        ws_block *parent = NULL;
        WS_EACH_PRED(block, set, pred) {
            const bool is_reached = rungs[pred->index].leap != NULL;
            if (pred->index < block->index && is_reached)
                parent = parent ? meet(dominance, rungs, parent, pred) : pred;
        }
        dominance->nodes[block->index].parent = parent;
        if (parent)
            rungs[block->index] = rung_below(rungs, parent);
    }
}

static void number_subtrees(ws_dominance *dominance, const ws_program *program, ws_arena *arena)
{
    uint32_t *sizes = WS_NEW_ARRAY(arena, uint32_t, program->blocks.count);
    WS_EACH_BLOCK_REVERSE(program, block) {
        const ws_block *parent = ws_immediate_dominator(dominance, block);
        sizes[block->index]++;
        if (parent)
            sizes[parent->index] += sizes[block->index];
    }

    /* A node's end grows as its children take their ranges. */
    uint32_t roots_end = 0;
    WS_EACH_BLOCK(program, block) {
        ws_dominance_node *node = &dominance->nodes[block->index];
        uint32_t *next = node->parent ? &dominance->nodes[node->parent->index].end : &roots_end;
        node->start = *next;
        node->end = node->start + 1;
        *next += sizes[block->index];
    }
}

static const ws_dominance *compute(const ws_program *program, ws_arena *arena, ws_edge_set set)
{
    ws_dominance *dominance = WS_NEW(arena, ws_dominance);
    dominance->count = program->blocks.count;
    dominance->nodes = WS_NEW_ARRAY(arena, ws_dominance_node, dominance->count);
    find_parents(dominance, program, set, arena);
    number_subtrees(dominance, program, arena);
    return dominance;
}

static const void *compute_for_lanes(ws_program *program, ws_arena *arena)
{
    return compute(program, arena, WS_LANE_EDGES);
}

static const void *compute_for_wave(ws_program *program, ws_arena *arena)
{
    return compute(program, arena, WS_WAVE_EDGES);
}

static bool equal(const ws_program *program, const void *a, const void *b)
{
    const ws_dominance *left = a;
    const ws_dominance *right = b;
    return left->count == right->count &&
           memcmp(left->nodes, right->nodes, program->blocks.count * sizeof(*left->nodes)) == 0;
}

const ws_analysis ws_lane_dominance_analysis = {"lane-dominance", compute_for_lanes, equal};
const ws_analysis ws_wave_dominance_analysis = {"wave-dominance", compute_for_wave, equal};
