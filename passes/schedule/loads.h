/* Plans which loads go up, and when. */
#ifndef SCHEDULE_LOADS_H
#define SCHEDULE_LOADS_H

#include <wavesmith/kit/schedule.h>

typedef WS_LIST(uint32_t) node_list;

/* When something becomes worth another look: as soon as either is reached. */
typedef struct moment {
    uint32_t first, cycle;
} moment;

typedef struct pending_load {
    uint32_t node;
    uint32_t due;   /* once `first` has come this far */
    uint32_t slack; /* how much sooner it may go, in company */
    moment retry;
} pending_load;

typedef struct planner {
    ws_arena *arena;
    const ws_schedule *schedule;
    ws_pressure limit;
    WS_LIST(pending_load) loads;
    uint32_t first_load; /* those before it are placed */
    moment next_look;

    node_list plan, batch;
    uint32_t followed; /* how much of the plan is done */
    uint32_t *marks;   /* by node: equal to `mark` if it is in the plan or the batch */
    uint32_t mark;
    ws_pressure batch_peak; /* the most that is needed up to the batch's last load */
} planner;

static inline bool is_slow(const ws_instr *instr)
{
    return !ws_op_has_kind(instr->op, WS_KIND_VALU) && instr->def_count > 0 &&
           ws_latency(instr) > 1 && !ws_stores(instr);
}

static inline bool has_come(moment when, uint32_t first, uint32_t cycle)
{
    return first >= when.first || cycle >= when.cycle;
}

/* Whether plan_batch() may find anything. */
static inline bool is_worth_a_look(const planner *p, uint32_t cycle)
{
    return has_come(p->next_look, p->schedule->first, cycle);
}

void find_loads(planner *p, const ws_schedule *s, ws_pressure limit);
/* Replaces the plan by the loads that are due and could be issued by `cycle`, after all that they
 * wait for. Returns whether there is any. */
bool plan_batch(planner *p, uint32_t cycle);
/* Gives up on the plan's next step. */
void skip_step(planner *p);

#endif
