/* A list scheduler that lacks only its choice of the next instruction.
 *
 * Before allocation it also keeps to the register budget, whatever is chosen. It knows how many
 * registers the nodes that are left would need in their old order, and lets a node go ahead of them
 * only if they still fit. So it never gets stuck: `first` can always come next. */
#ifndef WAVESMITH_KIT_SCHEDULE_H
#define WAVESMITH_KIT_SCHEDULE_H

#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/dependences.h>
#include <wavesmith/kit/liveness.h>
#include <wavesmith/pass.h>

WS_BEGIN_DECLS

enum {
    /* No node moves up further, which keeps the work linear. */
    WS_SCHEDULE_REACH = 512,
};

typedef struct ws_node_state {
    uint32_t waiting;   /* predecessors that are not placed yet */
    uint32_t available; /* the cycle at which the placed ones' results have all arrived */
    bool is_placed;
} ws_node_state;

/* A block that is being scheduled from the top down. */
typedef struct ws_schedule {
    const ws_program *program;
    ws_dependence_graph graph;
    const ws_node_state *states; /* by node */

    const uint32_t *ready; /* the nodes that may come next, in no particular order */
    uint32_t ready_count;
    uint32_t first; /* the lowest node that is not placed, which is always ready */
    uint32_t placed_count;
    uint32_t cycle; /* counts instructions and stalls */

    /* All zero after allocation. The limit is the budget, or what the block needed if that is more.
     */
    ws_pressure pressure, limit;

    const ws_bitset *unblocked; /* the nodes that are ready, or would be if they were in reach */
} ws_schedule;

/* Which of the 64 nodes from `first` on are ready, the lowest bit being for `first`. */
static inline uint64_t ws_schedule_window(const ws_schedule *schedule)
{
    const ws_bitset *words = &schedule->unblocked[schedule->first / 64];
    const unsigned shift = schedule->first % 64;
    return words[0] >> shift | words[1] << 1 << (63 - shift);
}

/* By how much placing a ready node now would raise the pressure, or lower it. */
ws_pressure ws_schedule_growth(const ws_schedule *schedule, uint32_t node);
/* The most that is needed from now until `node`, if the nodes before it keep their order. */
ws_pressure ws_schedule_peak_before(const ws_schedule *schedule, uint32_t node);
/* Whether a ready node can come next without the pressure ever exceeding `limit` because of it. */
bool ws_schedule_fits(const ws_schedule *schedule, uint32_t node, ws_pressure limit);

typedef struct ws_scheduler {
    /* Returns the next node. In place of one that is not ready or does not fit, `first` is taken.
     */
    uint32_t (*choose)(const ws_schedule *schedule, void *data);
    /* Whether to schedule the block at all; may be NULL. */
    bool (*wants)(const ws_block *block, void *data);
    void *data;
} ws_scheduler;

/* What scheduling a virtual program keeps valid: control flow and liveness. */
extern const ws_analysis *const ws_schedule_analyses[];

/* Schedules every block. Returns how many instructions went ahead of an earlier one; if any did, it
 * drops the analyses but for those that it has kept valid. */
uint32_t ws_schedule_program(ws_program *program, ws_arena *arena, const ws_scheduler *scheduler);
/* The same as a whole pass, with that number as its statistic `moved`. */
ws_status ws_run_scheduler(ws_context *context, ws_program *program, const ws_scheduler *scheduler);

/* The registers that a block of a virtual program may use. */
ws_pressure ws_schedule_limit(const ws_program *program, const ws_liveness *liveness,
                              const ws_block *block);

WS_END_DECLS

#endif
