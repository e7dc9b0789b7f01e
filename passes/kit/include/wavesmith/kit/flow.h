/* Dataflow, for any graph whose blocks are numbered in order. */
#ifndef WAVESMITH_KIT_FLOW_H
#define WAVESMITH_KIT_FLOW_H

#include <wavesmith/ir.h>

WS_BEGIN_DECLS

typedef struct ws_flow {
    /* Runs a block from the state at its start. */
    void (*visit)(void *data, ws_block *block);
    /* Widens the state at the start of `to` by that at the end of `from`, which was just visited,
     * and tells whether it changed. */
    bool (*join)(void *data, const ws_block *from, const ws_block *to);
} ws_flow;

/* Along the wave's edges. Visits every block, and again whenever its start changes. The earliest
 * such block goes first, so a loop settles before what follows it, and code outside loops is
 * visited once. */
void ws_flow_forward(ws_program *program, ws_arena *scratch, const ws_flow *flow, void *data);

/* For a walk from the last block to the first, which can work out the state at each block's start
 * from its successors' as it goes, but for loops. So this settles the blocks from the first loop
 * on. `update` widens the state at a block's start, and tells whether it changed. */
void ws_flow_backward(const ws_program *program, ws_arena *scratch, ws_edge_set set,
                      bool (*update)(void *data, const ws_block *block), void *data);

WS_END_DECLS

#endif
