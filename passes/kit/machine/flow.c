#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/flow.h>

void ws_flow_forward(ws_program *program, ws_arena *scratch, const ws_flow *flow, void *data)
{
    const uint32_t count = program->blocks.count;
    ws_bitset *stale = ws_bitset_new(scratch, count);

    for (uint32_t index = 0; index < count; index++)
        ws_bitset_add(stale, index);
    for (uint32_t index = 0; index < count; index = ws_bitset_next(stale, count, index)) {
        ws_block *block = program->blocks.items[index];

        ws_bitset_remove(stale, index);
        flow->visit(data, block);
        WS_EACH_SUCC(block, WS_WAVE_EDGES, succ) {
            if (flow->join(data, block, succ)) {
                ws_bitset_add(stale, succ->index);
                index = WS_MIN(index, succ->index);
            }
        }
    }
}

typedef struct backward_flow {
    ws_edge_set set;
    uint32_t first; /* the index of the first header */
    ws_bitset *stale;
    uint32_t stale_count;
    ws_bitset *changed_headers; /* whose latches have yet to hear of it */
    uint32_t next_header;       /* no earlier one has changed */
} backward_flow;

static void make_stale(backward_flow *flow, uint32_t index)
{
    flow->stale_count += !ws_bitset_has(flow->stale, index);
    ws_bitset_add(flow->stale, index);
}

static void tell_preds(backward_flow *flow, const ws_block *block)
{
    WS_EACH_PRED(block, flow->set, pred) {
        if (pred->index >= block->index) {
            ws_bitset_add(flow->changed_headers, block->index);
            flow->next_header = WS_MIN(flow->next_header, block->index);
        } else if (pred->index >= flow->first) {
            make_stale(flow, pred->index);
        }
    }
}

/* Returns the index of the last. */
static uint32_t tell_latches(backward_flow *flow, const ws_block *header)
{
    uint32_t last = 0;
    WS_EACH_PRED(header, flow->set, pred) {
        if (pred->index >= header->index)
            make_stale(flow, pred->index);
        last = WS_MAX(last, pred->index);
    }
    return last;
}

static const ws_block *first_header(const ws_program *program, ws_edge_set set)
{
    WS_EACH_BLOCK(program, block) {
        WS_EACH_PRED(block, set, pred) {
            if (pred->index >= block->index)
                return block;
        }
    }
    return NULL;
}

/* Back edges wait until nothing else is stale. Then the outermost goes first, so that an inner loop
 * is gone round once, with all that reaches it. */
void ws_flow_backward(const ws_program *program, ws_arena *scratch, ws_edge_set set,
                      bool (*update)(void *data, const ws_block *block), void *data)
{
    const ws_block *header = first_header(program, set);
    if (!header)
        return;
    const uint32_t count = program->blocks.count;
    backward_flow flow = {
        .set = set,
        .first = header->index,
        .stale = ws_bitset_new(scratch, count),
        .changed_headers = ws_bitset_new(scratch, count),
        .next_header = count,
    };
    for (uint32_t index = flow.first; index < count; index++)
        make_stale(&flow, index);

    for (uint32_t word = (count - 1) / 64;;) {
        while (flow.stale_count > 0) {
            while (!flow.stale[word])
                word--;
            const uint32_t index = 64 * word + 63 - (uint32_t)__builtin_clzll(flow.stale[word]);
            ws_bitset_remove(flow.stale, index);
            flow.stale_count--;
            if (update(data, program->blocks.items[index]))
                tell_preds(&flow, program->blocks.items[index]);
        }
        flow.next_header = ws_bitset_next(flow.changed_headers, count, flow.next_header);
        if (flow.next_header == count)
            return;
        ws_bitset_remove(flow.changed_headers, flow.next_header);
        word = tell_latches(&flow, program->blocks.items[flow.next_header]) / 64;
    }
}
