/* Writes out the shared sets of live_flow.h as lists. */
#include <string.h>
#include <wavesmith/kit/live_flow.h>

static void *copy_of(ws_arena *arena, const void *items, size_t bytes)
{
    return ws_arena_grow(arena, items, bytes, bytes);
}

static bool are_one(const ws_shared_set *a, const ws_shared_set *b)
{
    return memcmp(a->roots, b->roots, sizeof(a->roots)) == 0;
}

static const void *compute(ws_program *program, ws_arena *arena)
{
    const ws_live_flow *flow = ws_get_live_flow(program);
    ws_liveness *result = copy_of(arena, &flow->figures, sizeof(ws_liveness));
    result->blocks =
        copy_of(arena, result->blocks, program->blocks.count * sizeof(ws_block_liveness));
    result->types = copy_of(arena, result->types, result->value_count * sizeof(ws_type));

    /* A set is often the very one before it, and then they have one list. */
    const ws_shared_set *latest = &(ws_shared_set){0};
    ws_value_set list = ws_shared_set_list(&flow->travellers, arena, latest);
    WS_EACH_BLOCK(program, block) {
        ws_block_liveness *sets = &result->blocks[block->index];
        sets->needs = copy_of(arena, sets->needs, sets->need_count * sizeof(ws_pressure));
        for (unsigned at_end = 0; at_end < 2; at_end++) {
            const ws_shared_set *set = &(at_end ? flow->out : flow->in)[block->index];
            if (!are_one(latest, set))
                list = ws_shared_set_list(&flow->travellers, arena, set);
            latest = set;
            *(at_end ? &sets->out : &sets->in) = list;
        }
    }
    return result;
}

static bool same_set(ws_value_set a, ws_value_set b)
{
    return a.count == b.count && memcmp(a.values, b.values, a.count * sizeof(ws_value)) == 0;
}

static bool same_pressures(const ws_pressure *a, const ws_pressure *b, uint32_t count)
{
    return memcmp(a, b, count * sizeof(ws_pressure)) == 0;
}

static bool equal(const ws_program *program, const void *first, const void *second)
{
    const ws_liveness *a = first, *b = second;
    bool same = a->value_count == b->value_count && same_pressures(&a->peak, &b->peak, 1);
    for (ws_value value = 0; same && value < a->value_count; value++)
        same = a->types[value].bits == b->types[value].bits &&
               a->types[value].reg_class == b->types[value].reg_class;
    for (const ws_block *block = program->first; same && block; block = block->next) {
        const ws_block_liveness *x = &a->blocks[block->index], *y = &b->blocks[block->index];
        same = same_set(x->in, y->in) && same_set(x->out, y->out) &&
               same_pressures(&x->peak, &y->peak, 1) && x->need_count == y->need_count &&
               same_pressures(x->needs, y->needs, x->need_count);
    }
    return same;
}

const ws_analysis ws_liveness_analysis = {"liveness", compute, equal};

uint32_t ws_value_set_find(ws_value_set set, ws_value value)
{
    uint32_t low = 0;
    uint32_t high = set.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (set.values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.values[low] == value ? low : set.count;
}

void ws_find_last_uses(const ws_liveness *liveness, const ws_block *block,
                       const ws_instr **last_uses)
{
    WS_EACH_INSTR(block, instr) {
        WS_EACH_SRC(instr, src) {
            if (ws_is_value(*src) && !ws_is_phi(instr))
                last_uses[src->value] = instr;
        }
        WS_EACH_DEF(instr, def) {
            if (ws_is_value(*def))
                last_uses[def->value] = instr;
        }
    }
    WS_EACH_VALUE(liveness->blocks[block->index].out, value)
    {
        last_uses[*value] = NULL;
    }
}
