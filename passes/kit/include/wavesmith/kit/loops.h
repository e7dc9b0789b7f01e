/* The loop nest. A loop is the run of blocks from a header to the last block that jumps back to it,
 * so it includes the blocks that only lead out of it. */
#ifndef WAVESMITH_KIT_LOOPS_H
#define WAVESMITH_KIT_LOOPS_H

#include <wavesmith/analysis.h>

WS_BEGIN_DECLS

typedef struct ws_loop {
    const struct ws_loop *parent;
    ws_block *header, *latch;
    uint32_t index; /* in ws_loops.loops */
    uint32_t depth; /* 1 for an outermost loop */
} ws_loop;

typedef struct ws_loops {
    ws_loop *loops; /* in the order of their headers */
    uint32_t count;
    const ws_loop **innermost; /* by block index; NULL outside loops */
} ws_loops;

extern const ws_analysis ws_loops_analysis;

/* The cached analysis; see ws_analyze(). */
static inline const ws_loops *ws_get_loops(ws_program *program)
{
    return (const ws_loops *)ws_analyze(program, &ws_loops_analysis);
}

/* The innermost loop around the block, or NULL. */
static inline const ws_loop *ws_loop_of(const ws_loops *loops, const ws_block *block)
{
    return loops->innermost[block->index];
}

/* Also if the block lies in a loop further in. */
static inline bool ws_loop_contains(const ws_loop *loop, const ws_block *block)
{
    return loop->header->index <= block->index && block->index <= loop->latch->index;
}

/* 0 outside loops. */
static inline uint32_t ws_loop_depth(const ws_loops *loops, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(loops, block);
    return loop ? loop->depth : 0;
}

/* The next block of the block's own loop, stepping over the loops inside; NULL after the latch. */
static inline ws_block *ws_next_in_loop(const ws_loops *loops, const ws_block *block)
{
    const ws_loop *loop = ws_loop_of(loops, block);
    for (ws_block *next = block->next; next && ws_loop_contains(loop, next);
         next = ws_loop_of(loops, next)->latch->next) {
        if (ws_loop_of(loops, next) == loop)
            return next;
    }
    return NULL;
}

/* The outermost loop that holds `from` but not `to`; NULL if there is none. */
const ws_loop *ws_loop_left(const ws_loops *loops, const ws_block *from, const ws_block *to);

/* By loop index: how many levels of loops it holds, which is 0 for an innermost one. */
uint32_t *ws_count_levels_inside(const ws_loops *loops, ws_arena *arena);

/* Dominance and loops: the `preserved` list of a pass that leaves blocks and edges alone. */
extern const ws_analysis *const ws_control_flow_analyses[];

WS_END_DECLS

#endif
