/* Leaps up a tree that grows at its leaves, after Myers, "An applicative random-access stack". Any
 * ancestor is a logarithmic number of leaps and steps away. */
#ifndef WAVESMITH_CFG_LEAPS_H
#define WAVESMITH_CFG_LEAPS_H

#include <wavesmith/ir.h>

typedef struct rung {
    ws_block *leap; /* of a root, itself; NULL until the block is in the tree */
    uint32_t depth;
} rung;

/* For a new child of `parent`. The rungs are by block index. */
static inline rung rung_below(const rung *rungs, ws_block *parent)
{
    const rung above = rungs[parent->index], far = rungs[above.leap->index];
    const bool doubles = above.depth - far.depth == far.depth - rungs[far.leap->index].depth;
    return (rung){doubles ? far.leap : parent, above.depth + 1};
}

#endif
