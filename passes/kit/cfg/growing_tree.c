#include "growing_tree.h"

static bool is_placed(const growing_tree *tree, const ws_block *block)
{
    return tree->rungs.items[block->index].leap != NULL;
}

ws_block *climb_to(const growing_tree *tree, ws_block *block, uint32_t floor)
{
    for (;;) {
        ws_block *parent = ancestry_of(tree, block)->parent;
        if (!parent || parent->index < floor)
            return block;
        ws_block *leap = tree->rungs.items[block->index].leap;
        block = leap->index >= floor ? leap : parent;
    }
}

static ws_block *common_dominator(const growing_tree *tree, ws_block *a, ws_block *b)
{
    while (a && b && a != b) {
        ws_block **later = a->index > b->index ? &a : &b;
        *later = ancestry_of(tree, climb_to(tree, *later, WS_MIN(a->index, b->index) + 1))->parent;
    }
    return a == b ? a : NULL;
}

/* Steps outward from a header, past the loops that end before the block. */
static uint32_t header_around(const growing_tree *tree, uint32_t header, const ws_block *block)
{
    while (tree->nodes.items[header].parent && !tree->loops.items[header]->is_open &&
           tree->loops.items[header]->high < block->index)
        header = ancestry_of(tree, tree->nodes.items[header].parent)->header;
    return header;
}

/* Otherwise it notes the predecessors that have to come first. */
static bool try_to_place(growing_tree *tree, ws_block *block)
{
    const ws_edges *edges = &block->edges[tree->set];
    const uint32_t count =
        loop_at(tree, block) ? WS_MIN(edges->preds.count, 1) : edges->preds.count;
    const uint32_t waiting = tree->climb.count;
    bool is_ordered = count > 0;
    for (uint32_t i = 0; i < count; i++)
        is_ordered &= edges->preds.items[i]->index < block->index;
    for (uint32_t i = 0; is_ordered && i < count; i++) {
        if (!is_placed(tree, edges->preds.items[i]))
            WS_PUSH(tree->arena, tree->climb, edges->preds.items[i]);
    }
    if (tree->climb.count > waiting)
        return false;

    ws_block *parent = is_ordered ? edges->preds.items[0] : NULL;
    for (uint32_t i = 1; i < count; i++)
        parent = common_dominator(tree, parent, edges->preds.items[i]);
    const bool is_within = parent && !loop_at(tree, block);
    *ancestry_of(tree, block) =
        (ancestry){parent, is_within ? header_around(tree, ancestry_of(tree, parent)->header, block)
                                     : block->index};
    tree->rungs.items[block->index] =
        parent ? rung_below(tree->rungs.items, parent) : (rung){block, 0};
    return true;
}

void place_in_tree(growing_tree *tree, ws_block *block)
{
    while (tree->nodes.count <= block->index) {
        WS_PUSH(tree->arena, tree->nodes, (ancestry){0});
        WS_PUSH(tree->arena, tree->rungs, (rung){0});
    }
    if (is_placed(tree, block))
        return;
    WS_PUSH(tree->arena, tree->climb, block);
    while (tree->climb.count > 0) {
        ws_block *next = tree->climb.items[tree->climb.count - 1];
        if (is_placed(tree, next) || try_to_place(tree, next))
            tree->climb.count--;
    }
}

void open_loop(growing_tree *tree, const ws_block *header)
{
    while (tree->loops.count <= header->index)
        WS_PUSH(tree->arena, tree->loops, NULL);

    loop_extent *loop = WS_NEW(tree->arena, loop_extent);
    loop->is_open = true;
    tree->loops.items[header->index] = loop;

    const uint32_t open = tree->open_headers.count;
    const uint32_t highest = WS_MAX(header->index, open ? tree->open_headers.items[open - 1] : 0);
    WS_PUSH(tree->arena, tree->open_headers, highest);
}

/* Blocks that were made along the way have their indices out of order. */
static void measure_loop(const growing_tree *tree, loop_extent *loop, const ws_block *header)
{
    const ws_edges *edges = &header->edges[tree->set];
    loop->latch = edges->preds.count > 1 ? edges->preds.items[edges->preds.count - 1] : header;
    loop->low = loop->high = header->index;
    for (const ws_block *block = header; block != loop->latch && block->next;) {
        block = block->next;
        const loop_extent *inner = loop_at(tree, block);
        const bool is_known = inner && inner->latch;
        loop->low = WS_MIN(loop->low, is_known ? inner->low : block->index);
        loop->high = WS_MAX(loop->high, is_known ? inner->high : block->index);
        block = is_known ? inner->latch : block;
    }
}

void close_loop(growing_tree *tree, const ws_block *header)
{
    loop_extent *loop = loop_at(tree, header);
    measure_loop(tree, loop, header);
    tree->open_headers.count -= loop->is_open;
    loop->is_open = false;
}
