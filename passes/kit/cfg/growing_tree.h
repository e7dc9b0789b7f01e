/* The loops and dominators of a program that may still be growing, as far as they are asked for. */
#ifndef WAVESMITH_CFG_GROWING_TREE_H
#define WAVESMITH_CFG_GROWING_TREE_H

#include "leaps.h"

/* A block whose predecessors are not in the order of their indices is a root. */
typedef struct ancestry {
    ws_block *parent;
    uint32_t header; /* the index of the innermost loop's header, or else of the root */
} ancestry;

typedef struct loop_extent {
    bool is_open;
    /* Once it is closed: its last block, and the least and greatest index among its blocks. */
    const ws_block *latch;
    uint32_t low, high;
} loop_extent;

typedef struct growing_tree {
    ws_arena *arena;
    ws_edge_set set;
    WS_LIST(ancestry) nodes;        /* by block index */
    WS_LIST(rung) rungs;            /* likewise */
    WS_LIST(loop_extent *) loops;   /* by the header's index */
    WS_LIST(uint32_t) open_headers; /* for each open loop, the highest index of one so far */
    WS_LIST(ws_block *) climb;
} growing_tree;

void open_loop(growing_tree *tree, const ws_block *header);
void close_loop(growing_tree *tree, const ws_block *header);

/* NULL unless the block is a header. */
static inline loop_extent *loop_at(const growing_tree *tree, const ws_block *block)
{
    return block->index < tree->loops.count ? tree->loops.items[block->index] : NULL;
}

/* Must come before the two below are asked about the block. */
void place_in_tree(growing_tree *tree, ws_block *block);
/* The highest of the block's dominators whose index is at least `floor`, or the block itself. */
ws_block *climb_to(const growing_tree *tree, ws_block *block, uint32_t floor);

static inline ancestry *ancestry_of(const growing_tree *tree, const ws_block *block)
{
    return &tree->nodes.items[block->index];
}

#endif
