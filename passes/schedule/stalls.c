#include "stalls.h"

bool has_alu_stalls(const ws_program *program)
{
    const ws_cost cost =
        ws_isa_cost(program->target, program->interface.wave_size, WS_ISA_V_ADD_F32);
    return cost.latency > cost.issue;
}

/* Most pseudo-operations are copies that allocation makes needless, and take no time. */
alu_clock start_clock(const ws_schedule *s, ws_cost_cache *costs, ws_arena *arena)
{
    const alu_clock clock = {.nodes = WS_NEW_ARRAY(arena, timed_node, s->graph.count)};
    for (uint32_t i = 0; i < s->graph.count; i++) {
        const ws_op op = s->graph.nodes[i].instr->op;
        if (!ws_op_is_machine(op))
            continue;
        ws_cost *cost = &clock.nodes[i].cost;
        *cost = *ws_cached_cost(costs, (ws_isa_op)op);
        if (ws_op_does(op, WS_ISA_LOADS) || cost->pipe >= WS_PIPE_LDS)
            cost->busy = cost->latency = 0;
    }
    return clock;
}

void advance_clock(alu_clock *clock, const ws_schedule *s, uint32_t node)
{
    const timed_node *timed = &clock->nodes[node];
    uint32_t done = timed->ready;
    if (timed->cost.issue) {
        const uint32_t start = clock->now + alu_stall(clock, node);
        clock->now = start + timed->cost.issue;
        clock->pipe_free[timed->cost.pipe] = start + timed->cost.busy;
        done = start + timed->cost.latency;
    }
    const ws_dependence_list succs = s->graph.nodes[node].succs;
    WS_EACH_DEPENDENCE(succs, succ) {
        uint32_t *ready = &clock->nodes[succ->node].ready;
        *ready = WS_MAX(*ready, done * (succ->latency > 0));
    }
}
