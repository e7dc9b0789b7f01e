/* Which bytes of the VGPRs hold something that will be read, so that writing a part of a register
 * spares the rest only where it has to. Like vector values, this follows the lane edges. */
#include "lower.h"

#include <string.h>
#include <wavesmith/kit/flow.h>

static inline void mark(live_bytes *live, ws_operand operand, bool is_live)
{
    if (!ws_is_value(operand) || operand.reg_class != WS_CLASS_VECTOR)
        return;
    const unsigned first = 4U * (operand.reg - WS_REG_VGPR0) + operand.byte;
    const unsigned end = first + operand.bits / 8;
    for (unsigned byte = first; byte < end; byte = (byte | 63) + 1) {
        const ws_bitset mask = ws_low_bits(end - byte) << (byte % 64);
        ws_bitset *word = &live->bits[byte / 64];
        *word = is_live ? *word | mask : *word & ~mask;
    }
}

void forget_results(const lowering *l, live_bytes *live, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (is_wanted(l, *def))
            mark(live, *def, false);
    }
}

void note_sources(live_bytes *live, const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        mark(live, *src, true);
    }
}

live_bytes live_bytes_after(const live_bytes *entries, const ws_block *block)
{
    live_bytes live = {{0}};
    WS_EACH_SUCC(block, WS_LANE_EDGES, succ) {
        for (unsigned word = 0; word < WS_COUNT(live.bits); word++)
            live.bits[word] |= entries[succ->index].bits[word];
    }
    return live;
}

/* What a block does to the live bytes, found when it is first needed. */
typedef struct effect {
    live_bytes read, written;
} effect;

typedef struct finder {
    const lowering *l;
    live_bytes *entries;
    effect **effects; /* by block index */
} finder;

static effect *find_effect(const lowering *l, const ws_block *block)
{
    effect *found = WS_NEW(l->arena, effect);
    WS_EACH_INSTR_REVERSE(block, instr) {
        WS_EACH_DEF(instr, def) {
            if (is_wanted(l, *def)) {
                mark(&found->written, *def, true);
                mark(&found->read, *def, false);
            }
        }
        note_sources(&found->read, instr);
    }
    return found;
}

static bool update_entry(void *data, const ws_block *block)
{
    const finder *f = data;
    if (block->edges[WS_LANE_EDGES].preds.count == 0)
        return false;
    if (!f->effects[block->index])
        f->effects[block->index] = find_effect(f->l, block);

    const effect *own = f->effects[block->index];
    live_bytes live = live_bytes_after(f->entries, block);
    for (unsigned word = 0; word < WS_COUNT(live.bits); word++)
        live.bits[word] = (live.bits[word] & ~own->written.bits[word]) | own->read.bits[word];
    const bool has_changed = memcmp(&live, &f->entries[block->index], sizeof(live)) != 0;
    f->entries[block->index] = live;
    return has_changed;
}

live_bytes *find_live_bytes(const lowering *l)
{
    const uint32_t count = l->program->blocks.count;
    finder f = {l, WS_NEW_ARRAY(l->arena, live_bytes, count),
                WS_NEW_ARRAY(l->arena, effect *, count)};
    ws_flow_backward(l->program, l->arena, WS_LANE_EDGES, update_entry, &f);
    return f.entries;
}
