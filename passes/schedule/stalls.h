/* Follows a schedule on the clock of the timing model, to see where the ALU would make the wave
 * wait. Memory is left to the scheduler's own count, which allows for a busy chip. */
#ifndef SCHEDULE_STALLS_H
#define SCHEDULE_STALLS_H

#include <wavesmith/hw/timing.h>
#include <wavesmith/kit/schedule.h>

typedef struct timed_node {
    ws_cost cost;
    uint32_t ready; /* when the placed ALU instructions that it reads have finished */
} timed_node;

typedef struct alu_clock {
    timed_node *nodes; /* NULL on a chip whose ALU never stalls */
    uint32_t now;
    uint32_t pipe_free[WS_PIPE_COUNT];
} alu_clock;

/* Whether an instruction has to wait for the result of the one before it. */
bool has_alu_stalls(const ws_program *program);

/* These two are for such a chip. */
alu_clock start_clock(const ws_schedule *s, ws_cost_cache *costs, ws_arena *arena);
void advance_clock(alu_clock *clock, const ws_schedule *s, uint32_t node);

/* The cycles that the node would wait if it came next. */
static inline uint32_t alu_stall(const alu_clock *clock, uint32_t node)
{
    if (!clock->nodes)
        return 0;
    const timed_node *timed = &clock->nodes[node];
    const uint32_t start = WS_MAX(timed->ready, clock->pipe_free[timed->cost.pipe]);
    return WS_MAX(start, clock->now) - clock->now;
}

#endif
