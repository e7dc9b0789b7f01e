#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/loops.h>

/* The last block that jumps back to `block`; NULL if it heads no loop. */
static ws_block *latch_of(const ws_program *program, const ws_block *block)
{
    ws_block *latch = NULL;
    WS_EACH_PRED(block, ws_control_edges(program), pred) {
        if (pred->index >= (latch ? latch : block)->index)
            latch = pred;
    }
    return latch;
}

static const void *compute(ws_program *program, ws_arena *arena)
{
    uint32_t headers = 0;
    WS_EACH_BLOCK(program, block) {
        headers += latch_of(program, block) != NULL;
    }

    ws_loops *loops = WS_NEW(arena, ws_loops);
    loops->loops = WS_NEW_ARRAY(arena, ws_loop, headers);
    loops->innermost = WS_NEW_ARRAY(arena, const ws_loop *, program->blocks.count);

    const ws_loop *current = NULL;
    WS_EACH_BLOCK(program, block) {
        while (current && !ws_loop_contains(current, block))
            current = current->parent;

        ws_block *latch = latch_of(program, block);
        if (latch) {
            ws_loop *loop = &loops->loops[loops->count];
            *loop = (ws_loop){
                .parent = current,
                .header = block,
                .latch = latch,
                .index = loops->count++,
                .depth = current ? current->depth + 1 : 1,
            };
            current = loop;
        }
        loops->innermost[block->index] = current;
    }
    return loops;
}

static bool equal(const ws_program *program, const void *a, const void *b)
{
    (void)program;
    const ws_loops *left = a;
    const ws_loops *right = b;
    if (left->count != right->count)
        return false;

    for (uint32_t i = 0; i < right->count; i++) {
        const ws_loop *loop = &right->loops[i];
        if (left->loops[i].header != loop->header || left->loops[i].latch != loop->latch)
            return false;
    }
    return true;
}

const ws_loop *ws_loop_left(const ws_loops *loops, const ws_block *from, const ws_block *to)
{
    const ws_loop *left = NULL;
    for (const ws_loop *loop = ws_loop_of(loops, from); loop && !ws_loop_contains(loop, to);
         loop = loop->parent)
        left = loop;
    return left;
}

uint32_t *ws_count_levels_inside(const ws_loops *loops, ws_arena *arena)
{
    uint32_t *levels = WS_NEW_ARRAY(arena, uint32_t, loops->count);
    for (uint32_t i = loops->count; i-- > 0;) {
        const ws_loop *parent = loops->loops[i].parent;
        if (parent)
            levels[parent->index] = WS_MAX(levels[parent->index], levels[i] + 1);
    }
    return levels;
}

const ws_analysis ws_loops_analysis = {"loops", compute, equal};

const ws_analysis *const ws_control_flow_analyses[] = {
    &ws_lane_dominance_analysis,
    &ws_wave_dominance_analysis,
    &ws_loops_analysis,
    NULL,
};
