/* Blocks, their order and their edges. */
#include <string.h>
#include <wavesmith/ir.h>

static void link_block(ws_program *program, ws_block *block, ws_block *after)
{
    ws_block *before = after ? after->next : NULL;
    block->prev = after;
    block->next = before;
    *(after ? &after->next : &program->first) = block;
    *(before ? &before->prev : &program->last) = block;
}

ws_block *ws_block_new(ws_program *program, ws_block *after)
{
    ws_block *block = WS_NEW(program->arena, ws_block);
    block->index = program->blocks.count;
    WS_PUSH(program->arena, program->blocks, block);
    link_block(program, block, after ? after : program->last);
    return block;
}

void ws_block_remove(ws_program *program, ws_block *block)
{
    *(block->prev ? &block->prev->next : &program->first) = block->next;
    *(block->next ? &block->next->prev : &program->last) = block->prev;
    block->prev = block->next = NULL;
}

void ws_block_move(ws_program *program, ws_block *block, ws_block *after)
{
    if (block == after)
        return;
    ws_block_remove(program, block);
    link_block(program, block, after ? after : program->last);
}

/* Most passes leave the order alone. The table lets the processor fetch many blocks at a time. */
static bool is_numbered(const ws_program *program)
{
    const ws_block *expected = program->first;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const ws_block *block = program->blocks.items[i];
        if (block != expected || block->index != i)
            return false;
        expected = block->next;
    }
    return expected == NULL;
}

void ws_number_blocks(ws_program *program)
{
    if (is_numbered(program))
        return;
    program->blocks.count = 0;
    WS_EACH_BLOCK(program, block) {
        block->index = program->blocks.count;
        WS_PUSH(program->arena, program->blocks, block);
    }
}

ws_instr *ws_block_body(const ws_block *block)
{
    ws_instr *instr = block->first;
    while (instr && ws_is_phi(instr))
        instr = instr->next;
    return instr;
}

void ws_edge_add(ws_program *program, ws_edge_set set, ws_block *from, ws_block *to)
{
    ws_edges *out = &from->edges[set];
    out->succs[out->succ_count++] = to;
    WS_PUSH(program->arena, to->edges[set].preds, from);
}

/* Predecessors mostly stand in the order of their indices, so a bisection is worth a try. */
uint32_t ws_pred_index(ws_edge_set set, const ws_block *from, const ws_block *to)
{
    ws_block *const *preds = to->edges[set].preds.items;
    const uint32_t count = to->edges[set].preds.count;
    uint32_t at = 0;
    for (uint32_t high = count; high - at > 1;) {
        const uint32_t middle = at + (high - at) / 2;
        if (preds[middle - 1]->index < from->index)
            at = middle;
        else
            high = middle;
    }
    if (at < count && preds[at] == from)
        return at;

    at = 0;
    while (at < count && preds[at] != from)
        at++;
    return at;
}

void ws_edge_remove(ws_edge_set set, ws_block *from, ws_block *to)
{
    ws_edges *out = &from->edges[set];
    if (out->succs[0] == to)
        out->succs[0] = out->succs[1];
    out->succs[1] = NULL;
    out->succ_count--;

    ws_edges *in = &to->edges[set];
    const uint32_t at = ws_pred_index(set, from, to);
    const uint32_t behind = --in->preds.count - at;
    memmove(&in->preds.items[at], &in->preds.items[at + 1], behind * sizeof(ws_block *));
    WS_EACH_PHI(to, phi) {
        if (ws_phi_edges(phi) != set)
            continue;
        memmove(&phi->srcs[at], &phi->srcs[at + 1], behind * sizeof(ws_operand));
        phi->src_count--;
    }
}

void ws_edge_split(ws_program *program, ws_edge_set set, ws_block *from, ws_block *to,
                   ws_block *middle)
{
    ws_edges *out = &from->edges[set];
    out->succs[out->succs[0] == to ? 0 : 1] = middle;
    to->edges[set].preds.items[ws_pred_index(set, from, to)] = middle;

    ws_edges *through = &middle->edges[set];
    through->succs[through->succ_count++] = to;
    WS_PUSH(program->arena, through->preds, from);
}
