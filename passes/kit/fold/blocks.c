/* Splitting and joining blocks, and removing those that only pass control on. */
#include "blocks.h"

#include <wavesmith/builder.h>
#include <wavesmith/kit/simplify.h>

enum {
    MOST_BYPASSED_EDGES = 32, /* so that a long chain of joins takes linear time */
};

static void move_successors(ws_block *from, ws_block *to)
{
    ws_edges *old = lane_edges(from), *fresh = lane_edges(to);
    WS_EACH_SUCC(from, WS_LANE_EDGES, succ) {
        lane_edges(succ)->preds.items[ws_pred_index(WS_LANE_EDGES, from, succ)] = to;
        fresh->succs[succ_at] = succ;
    }
    fresh->succ_count = old->succ_count;
    old->succ_count = 0;
    old->succs[0] = old->succs[1] = NULL;
}

/* Appends `first` and all that follows it. */
static void move_instrs(ws_instr *first, ws_block *to)
{
    if (!first)
        return;
    ws_block *from = first->block;
    ws_instr *last = from->last;
    from->last = first->prev;
    *(first->prev ? &first->prev->next : &from->first) = NULL;

    first->prev = to->last;
    *(to->last ? &to->last->next : &to->first) = first;
    to->last = last;
    for (ws_instr *instr = first; instr; instr = instr->next) {
        ws_prefetch(instr, 1);
        instr->block = to;
    }
}

ws_block *ws_split_block(ws_program *program, ws_instr *first)
{
    ws_block *block = first->block;
    ws_block *rest = ws_block_new(program, block);
    move_instrs(first, rest);
    move_successors(block, rest);
    return rest;
}

void ws_absorb_next_block(ws_program *program, ws_block *block)
{
    ws_block *next = block->next;
    move_instrs(next->first, block);
    move_successors(next, block);
    ws_block_remove(program, next);
}

static bool falls_into_next(ws_block *block)
{
    return block->last->op == WS_OP_JUMP && lane_edges(block)->succs[0] == block->next;
}

/* A block of phis alone, where lanes meet only to meet more of them in the next block. */
static bool is_needless_join(ws_block *block)
{
    const uint32_t edges = lane_edges(block)->preds.count;
    return edges > 1 && edges <= MOST_BYPASSED_EDGES && ws_block_body(block) == block->last &&
           falls_into_next(block) && lane_edges(block->next)->preds.count > 1 &&
           !is_loop_header(block) && !is_loop_header(block->next);
}

static void bypass(ws_program *program, ws_block *block)
{
    ws_block *next = block->next;
    const uint32_t at = ws_pred_index(WS_LANE_EDGES, block, next);
    const uint32_t count = lane_edges(block)->preds.count;
    WS_EACH_PHI(next, phi) {
        const uint32_t old_count = phi->src_count;
        ws_instr_resize(program, phi, 1, old_count + count);
        const ws_instr *inner = ws_definition(program, phi->srcs[at]);
        for (uint32_t i = 0; i < count; i++)
            phi->srcs[old_count + i] =
                inner && inner->block == block ? inner->srcs[i] : phi->srcs[at];
    }
    WS_EACH_PRED(block, WS_LANE_EDGES, pred) {
        lane_edges(pred)->succ_count = 0;
        ws_edge_add(program, WS_LANE_EDGES, pred, next);
    }
    ws_edge_remove(WS_LANE_EDGES, block, next);
    ws_block_remove(program, block);
}

void remove_needless_blocks(ws_program *program)
{
    for (ws_block *block = program->first; block;) {
        while (falls_into_next(block) && lane_edges(block->next)->preds.count == 1 &&
               !ws_is_phi(block->next->first)) {
            ws_edge_remove(WS_LANE_EDGES, block, block->next);
            ws_instr_remove(block->last);
            ws_absorb_next_block(program, block);
        }
        ws_block *next = block->next;
        if (is_needless_join(block))
            bypass(program, block);
        block = next;
    }
}
