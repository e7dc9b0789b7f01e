/* The list scheduler: which nodes are ready, and when. forecast.c follows the registers. */
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/loops.h>

#include "forecast.h"

typedef struct driver {
    ws_schedule public;
    ws_arena *arena;
    ws_node_state *states;
    uint32_t *ready;
    uint32_t *ready_places; /* by node */
    ws_bitset *unblocked;
    uint32_t reached;   /* the nodes below this are within reach */
    forecast *forecast; /* NULL after allocation */
} driver;

const ws_analysis *const ws_schedule_analyses[] = {
    &ws_lane_dominance_analysis,
    &ws_wave_dominance_analysis,
    &ws_loops_analysis,
    &ws_liveness_analysis,
    NULL,
};

static forecast *forecast_of(const ws_schedule *schedule)
{
    return ((const driver *)schedule)->forecast;
}

ws_pressure ws_schedule_growth(const ws_schedule *schedule, uint32_t node)
{
    const forecast *f = forecast_of(schedule);
    return f ? forecast_growth(f, node) : (ws_pressure){{0}};
}

ws_pressure ws_schedule_peak_before(const ws_schedule *schedule, uint32_t node)
{
    const forecast *f = forecast_of(schedule);
    return f ? forecast_peak_before(f, node) : schedule->pressure;
}

bool ws_schedule_fits(const ws_schedule *schedule, uint32_t node, ws_pressure limit)
{
    forecast *f = forecast_of(schedule);
    return !f || node == schedule->first || forecast_fits(f, node, limit);
}

ws_pressure ws_schedule_limit(const ws_program *program, const ws_liveness *liveness,
                              const ws_block *block)
{
    const ws_registers budget = program->budget;
    const int32_t wave_vectors = liveness->peak.of[WS_FILE_WAVE_VECTOR];
    const ws_pressure allowed = {{budget.sgprs, budget.vgprs - wave_vectors, wave_vectors}};
    return ws_pressure_max(allowed, liveness->blocks[block->index].peak);
}

/* Writes behind the list's end either way, which spares a branch that nothing could predict. */
static inline void make_ready_if(driver *d, uint32_t node, bool is_ready)
{
    const uint32_t at = d->public.ready_count;
    d->ready_places[node] = at;
    d->ready[at] = node;
    d->public.ready_count = at + is_ready;
}

static inline void extend_reach(driver *d)
{
    const uint32_t end = WS_MIN(d->public.first + WS_SCHEDULE_REACH, d->public.graph.count);
    for (; d->reached < end; d->reached++)
        make_ready_if(d, d->reached, d->states[d->reached].waiting == 0);
}

static void place(driver *d, uint32_t node)
{
    ws_schedule *s = &d->public;
    if (d->forecast)
        forecast_place(d->forecast, node);

    const uint32_t moved = d->ready[--s->ready_count];
    d->ready[d->ready_places[node]] = moved;
    d->ready_places[moved] = d->ready_places[node];
    d->states[node].is_placed = true;
    ws_bitset_remove(d->unblocked, node);
    s->placed_count++;

    const uint32_t issued = WS_MAX(s->cycle, d->states[node].available);
    s->cycle = issued + 1;
    const ws_dependence_list succs = s->graph.nodes[node].succs;
    WS_EACH_DEPENDENCE(succs, succ) {
        const uint32_t later = succ->node;
        ws_node_state *state = &d->states[later];
        const bool is_unblocked = --state->waiting == 0;
        state->available = WS_MAX(state->available, issued + succ->latency);
        d->unblocked[later / 64] |= (ws_bitset)is_unblocked << later % 64;
        if (later < d->reached)
            make_ready_if(d, later, is_unblocked);
    }

    ws_instr *instr = s->graph.nodes[node].instr;
    if (node != s->first) {
        ws_instr_remove(instr);
        ws_instr_insert(s->graph.block, s->graph.nodes[s->first].instr, instr);
        return;
    }
    s->first = ws_bitset_next(d->unblocked, s->graph.count, node);
    extend_reach(d);
}

static void start_block(driver *d, ws_dependence_graph graph)
{
    d->states = WS_NEW_ARRAY(d->arena, ws_node_state, graph.count + 1); /* with the block's end */
    d->ready_places = WS_NEW_ARRAY(d->arena, uint32_t, graph.count);
    d->unblocked = ws_bitset_new(d->arena, graph.count + 64);
    d->reached = 0;
    d->public = (ws_schedule){.program = d->public.program,
                              .graph = graph,
                              .states = d->states,
                              .ready = d->ready,
                              .unblocked = d->unblocked};
    for (uint32_t i = 0; i < graph.count; i++) {
        const uint32_t waiting = graph.nodes[i].preds.count;
        d->states[i].waiting = waiting;
        d->unblocked[i / 64] |= (ws_bitset)(waiting == 0) << i % 64;
    }
    if (d->forecast)
        forecast_start_block(d->forecast);
    extend_reach(d);
}

static uint32_t schedule_block(driver *d, const ws_scheduler *scheduler)
{
    const ws_schedule *s = &d->public;
    uint32_t moved = 0;
    while (s->first < s->graph.count) {
        const uint32_t node = scheduler->choose(s, scheduler->data);
        const bool goes_ahead = node > s->first && node < d->reached &&
                                ws_bitset_has(d->unblocked, node) &&
                                (!d->forecast || forecast_allows(d->forecast, node));
        moved += goes_ahead;
        place(d, goes_ahead ? node : s->first);
    }
    if (d->forecast)
        forecast_finish_block(d->forecast, moved);
    return moved;
}

uint32_t ws_schedule_program(ws_program *program, ws_arena *arena, const ws_scheduler *scheduler)
{
    ws_dependence_builder *builder = ws_dependence_builder_new(program, arena);
    driver d = {
        .public.program = program,
        .arena = arena,
        .ready = WS_NEW_ARRAY(arena, uint32_t, WS_SCHEDULE_REACH + 1),
    };
    if (program->level == WS_LEVEL_VIRTUAL)
        d.forecast = forecast_new(&d.public, program, arena);

    uint32_t moved = 0;
    WS_EACH_BLOCK(program, block) {
        if (scheduler->wants && !scheduler->wants(block, scheduler->data))
            continue;
        start_block(&d, ws_build_dependences(builder, block));
        moved += schedule_block(&d, scheduler);
    }
    if (moved && d.forecast)
        forecast_finish(d.forecast);
    if (moved)
        ws_drop_analyses(program, d.forecast ? ws_schedule_analyses : ws_control_flow_analyses);
    return moved;
}

ws_status ws_run_scheduler(ws_context *context, ws_program *program, const ws_scheduler *scheduler)
{
    const uint32_t moved = ws_schedule_program(program, ws_scratch(context), scheduler);
    ws_statistic(context, "moved", moved);
    return moved ? WS_CHANGED : WS_UNCHANGED;
}
