/* A load is due once its first use is no further off than its latency. The loads that are due go up
 * as a batch: first what computes their addresses, then the loads side by side, as a clause. */
#include "loads.h"

enum {
    LONGEST_ADDRESS = 16, /* instructions that one load may take along */
    LONGEST_BATCH = 16,   /* loads */
};

static uint32_t first_use(const ws_dependence_graph *graph, uint32_t node)
{
    WS_EACH_DEPENDENCE(graph->nodes[node].succs, succ) {
        if (succ->latency > 0)
            return succ->node;
    }
    return graph->count;
}

void find_loads(planner *p, const ws_schedule *s, ws_pressure limit)
{
    p->schedule = s;
    p->limit = limit;
    p->marks = WS_NEW_ARRAY(p->arena, uint32_t, s->graph.count);
    p->loads.count = p->first_load = p->plan.count = p->followed = 0;
    p->next_look = (moment){0, 0};

    for (uint32_t i = 0; i < s->graph.count; i++) {
        const ws_instr *instr = s->graph.nodes[i].instr;
        if (!is_slow(instr))
            continue;
        const uint32_t use = first_use(&s->graph, i), latency = ws_latency(instr);
        const uint32_t due = WS_MIN(i, use > latency ? use - latency : 0);
        WS_PUSH(p->arena, p->loads, (pending_load){.node = i, .due = due, .slack = latency / 4});
    }
}

/* Plans whatever `node` still waits for. If that cannot run by `cycle`, says when it may. */
static bool plan_inputs(planner *p, uint32_t node, uint32_t cycle, uint32_t *allowance,
                        moment *retry)
{
    const ws_schedule *s = p->schedule;
    if (s->states[node].available > cycle + 1) {
        *retry = (moment){node + 1, s->states[node].available - 1};
        return false;
    }
    WS_EACH_DEPENDENCE(s->graph.nodes[node].preds, pred) {
        const ws_instr *instr = s->graph.nodes[pred->node].instr;
        if (s->states[pred->node].is_placed || (p->marks[pred->node] == p->mark && !is_slow(instr)))
            continue;
        if (is_slow(instr)) {
            /* That load may go up itself, so this one cannot wait for it to come by. */
            *retry = (moment){pred->node + 1, cycle + ws_latency(instr)};
            return false;
        }
        if (*allowance == 0 || ws_has_effect(instr)) {
            *retry = (moment){pred->node + 1, *allowance ? UINT32_MAX : cycle + LONGEST_ADDRESS};
            return false;
        }
        --*allowance;
        if (!plan_inputs(p, pred->node, cycle, allowance, retry))
            return false;
        p->marks[pred->node] = p->mark;
        WS_PUSH(p->arena, p->plan, pred->node);
    }
    return true;
}

static void add_results(ws_pressure *weight, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (ws_needs_register(*def))
            weight->of[ws_file_of(ws_type_of(*def))] += (int32_t)ws_weight(ws_type_of(*def));
    }
}

/* A planned instruction's result stays only if something that is not going up reads it. */
static bool outlives_batch(const planner *p, uint32_t node)
{
    WS_EACH_DEPENDENCE(p->schedule->graph.nodes[node].succs, succ) {
        if (succ->latency > 0 && p->marks[succ->node] != p->mark)
            return true;
    }
    return false;
}

/* `planned` is where the load's inputs start in the plan. */
static bool claim_registers(planner *p, uint32_t load, uint32_t planned)
{
    const ws_schedule *s = p->schedule;
    if (load == s->first)
        return true;

    ws_pressure own = {{0}};
    add_results(&own, s->graph.nodes[load].instr);
    for (uint32_t i = planned; i < p->plan.count; i++) {
        if (outlives_batch(p, p->plan.items[i]))
            add_results(&own, s->graph.nodes[p->plan.items[i]].instr);
    }

    /* The loads before this one take no more than they did once they are past their old places. */
    ws_pressure peak = ws_pressure_max(p->batch_peak, ws_schedule_peak_before(s, load));
    for (unsigned file = 0; file < WS_FILE_COUNT; file++) {
        peak.of[file] += own.of[file];
        if (own.of[file] > 0 && peak.of[file] > p->limit.of[file])
            return false;
    }
    p->batch_peak = peak;
    return true;
}

static void try_load(planner *p, pending_load *load, uint32_t cycle)
{
    const uint32_t planned = p->plan.count, first = p->schedule->first;
    uint32_t allowance = LONGEST_ADDRESS;
    p->marks[load->node] = p->mark;
    if (plan_inputs(p, load->node, cycle, &allowance, &load->retry)) {
        if (claim_registers(p, load->node, planned)) {
            WS_PUSH(p->arena, p->batch, load->node);
            return;
        }
        /* Halving the distance each time keeps the tries few. */
        load->retry = (moment){first + (load->node - first + 1) / 2, UINT32_MAX};
    }

    p->marks[load->node] = 0;
    while (p->plan.count > planned)
        p->marks[WS_POP(p->plan)] = 0;
}

/* Loads of one kind and one resource make a clause, so they go side by side. */
static bool share_clause(const ws_instr *a, const ws_instr *b)
{
    return ws_latency(a) == ws_latency(b) &&
           (!ws_op_has_kind(a->op, WS_KIND_BUFFER) || ws_same(a->srcs[0], b->srcs[0]));
}

static void append_batch(planner *p)
{
    const ws_node *nodes = p->schedule->graph.nodes;
    uint32_t *batch = p->batch.items;
    for (uint32_t i = 0; i < p->batch.count; i++) {
        const ws_instr *leader = nodes[batch[i]].instr;
        for (uint32_t j = i; j < p->batch.count; j++) {
            if (p->marks[batch[j]] == p->mark && share_clause(leader, nodes[batch[j]].instr)) {
                p->marks[batch[j]] = 0;
                WS_PUSH(p->arena, p->plan, batch[j]);
            }
        }
    }
}

bool plan_batch(planner *p, uint32_t cycle)
{
    const ws_schedule *s = p->schedule;
    while (p->first_load < p->loads.count && p->loads.items[p->first_load].node < s->first)
        p->first_load++;

    p->mark++;
    p->plan.count = p->followed = p->batch.count = 0;
    p->batch_peak = (ws_pressure){{0}};
    moment next = {s->first + WS_SCHEDULE_REACH / 4, UINT32_MAX};
    for (uint32_t i = p->first_load; i < p->loads.count && p->batch.count < LONGEST_BATCH; i++) {
        pending_load *load = &p->loads.items[i];
        if (load->node >= s->first + WS_SCHEDULE_REACH / 2)
            break;
        if (s->states[load->node].is_placed)
            continue;

        /* One that is nearly due joins the others, rather than follow alone. */
        const bool is_due = load->due <= s->first + (p->batch.count ? load->slack : 0);
        if (is_due && has_come(load->retry, s->first, cycle))
            try_load(p, load, cycle);
        next.first = WS_MIN(next.first, is_due ? load->retry.first : load->due);
        next.cycle = WS_MIN(next.cycle, is_due ? load->retry.cycle : UINT32_MAX);
    }
    p->next_look = next;
    append_batch(p);
    return p->batch.count > 0;
}

void skip_step(planner *p)
{
    p->followed++;
    /* Until something else has been placed, another look would only plan the same. */
    p->next_look = (moment){p->schedule->first + 1, UINT32_MAX};
}
