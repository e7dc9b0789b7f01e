#include "gauge.h"

#include "../cfg/few_sources.h"

static void stamp_those_in(ws_live_set *live, const ws_live_flow *flow, const ws_shared_set *set,
                           ws_value_set values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        if (ws_shared_set_has(&flow->travellers, set, values.values[i]))
            live->stamps[values.values[i]] = live->stamp;
    }
}

/* Most instructions have one result and few sources, and constrain no operand. */
static bool is_simple(const ws_instr *instr)
{
    if (instr->def_count != 1 || !has_few_sources(instr))
        return false;
    const ws_operand *first = instr->srcs, *middle = &first[instr->src_count / 2];
    const ws_operand *last = &first[instr->src_count - 1];
    return !(instr->defs[0].early_clobber | first->tied | first->fixed | middle->tied |
             middle->fixed | last->tied | last->fixed);
}

/* Returns what that adds to the pressure. */
static tally make_live(const tally *weights, ws_live_set live, const ws_operand *src)
{
    const ws_value value = ws_entry_of(src);
    const bool is_new = !ws_live_set_has(&live, value);
    live.stamps[value] = live.stamp;
    return weights[value & -(ws_value)is_new];
}

/* What ws_live_set_step() does, but without a branch. */
static tally step_over_simple(const tally *weights, ws_live_set live, const ws_instr *instr,
                              tally *pressure)
{
    const ws_value result = ws_entry_of(&instr->defs[0]);
    const tally writing = *pressure + make_live(weights, live, &instr->defs[0]);
    live.stamps[result] = 0;
    tally sum = writing - weights[result];
    sum += make_live(weights, live, &instr->srcs[0]);
    sum += make_live(weights, live, &instr->srcs[instr->src_count / 2]);
    sum += make_live(weights, live, &instr->srcs[instr->src_count - 1]);
    *pressure = sum;
    return tally_max(writing, sum);
}

void measure_block(gauge *g, const ws_block *block, ws_value_set reads, ws_value_set exports)
{
    ws_live_set *live = &g->live;
    ws_block_liveness *figures = &g->flow->figures.blocks[block->index];
    const ws_shared_set *out = &g->flow->out[block->index];
    figures->needs = WS_NEW_ARRAY(g->arena, ws_pressure, figures->need_count);

    /* Only the values that the block names need a stamp. */
    live->stamp++;
    stamp_those_in(live, g->flow, out, reads);
    stamp_those_in(live, g->flow, out, exports);

    tally pressure = to_tally(out->pressure), peak = pressure;
    const ws_instr *instr = block->last;
    for (uint32_t at = figures->need_count; at-- > 0; instr = instr->prev) {
        tally need;
        if (is_simple(instr)) {
            need = step_over_simple(g->weights, *live, instr, &pressure);
        } else {
            live->pressure = to_pressure(pressure);
            need = to_tally(ws_live_set_step(live, instr));
            pressure = to_tally(live->pressure);
        }
        figures->needs[at] = to_pressure(need);
        peak = tally_max(peak, need);
    }
    for (; instr; instr = instr->prev) {
        if (!ws_live_set_has(live, instr->defs[0].value))
            pressure += g->weights[instr->defs[0].value];
    }
    figures->peak = to_pressure(tally_max(peak, pressure));
}
