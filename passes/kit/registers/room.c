/* Each tenant without a place takes the window that is cheapest to clear, and keeps it. Those that
 * it evicts do the same, the widest first. If one finds no window, the whole file is compacted,
 * which succeeds whenever the pressure is within the limit. */
#include "room.h"

#include <stdlib.h>
#include <string.h>

enum {
    TIMES = 2, /* before and after the instruction, as the bits of a stay */
    WIDEST_ALIGNMENT = 16,
    LAST_RESORT = 1 << 12, /* a cost above that of any other window */
};

static const uint32_t impossible = UINT32_MAX;

typedef struct floor_plan {
    const room *problem;
    uint16_t occupants[TIMES][WS_MOST_PLACES]; /* a tenant's index plus 1 */
} floor_plan;

static void mark(floor_plan *plan, const tenant *who, uint16_t occupant)
{
    for (unsigned time = 0; time < TIMES; time++) {
        for (unsigned i = 0; ((who->stay >> time) & 1) && i < who->bytes; i++)
            plan->occupants[time][who->place + i] = occupant;
    }
}

static void move_in(floor_plan *plan, tenant *who, ws_place place)
{
    who->place = place;
    mark(plan, who, (uint16_t)(who - plan->problem->tenants + 1));
}

static tenant *occupant_at(const floor_plan *plan, const tenant *who, unsigned time, unsigned place)
{
    const uint16_t occupant = (who->stay >> time) & 1 ? plan->occupants[time][place] : 0;
    return occupant ? &plan->problem->tenants[occupant - 1] : NULL;
}

/* Such a tenant would only face the same search, and a whole file could pass the trouble round. */
static bool is_as_hard_to_place(const tenant *other, const tenant *who)
{
    return other->bytes >= who->bytes && other->alignment >= who->alignment &&
           (other->stay & who->stay) == who->stay;
}

/* Wide tenants cost more than their moves, because they will evict others in turn. */
static uint32_t cost_of_evicting(const tenant *other, const tenant *who)
{
    return 2 * WS_MAX(other->bytes, 4) - 4 + (is_as_hard_to_place(other, who) ? LAST_RESORT : 0);
}

static uint32_t cost_of_clearing(const floor_plan *plan, const tenant *who, unsigned place)
{
    uint32_t cost = 0;
    for (unsigned time = 0; time < TIMES; time++) {
        for (unsigned at = place; (who->stay >> time & 1) && at < place + who->bytes;) {
            const tenant *other = occupant_at(plan, who, time, at);
            if (!other) {
                at++;
                continue;
            }
            if (other->settled)
                return impossible;
            const bool counted = time > 0 && (other->stay & who->stay & STAY_BEFORE);
            cost += counted ? 0 : cost_of_evicting(other, who);
            at = other->place + other->bytes;
        }
    }
    return cost;
}

static void settle(floor_plan *plan, tenant *who, ws_place place)
{
    for (unsigned time = 0; time < TIMES; time++) {
        for (unsigned i = 0; i < who->bytes; i++) {
            tenant *other = occupant_at(plan, who, time, place + i);
            if (other) {
                mark(plan, other, 0);
                other->place = WS_NO_PLACE;
            }
        }
    }
    move_in(plan, who, place);
    who->settled = true;
}

static ws_place cheapest_window(const floor_plan *plan, const tenant *who)
{
    const room *problem = plan->problem;
    ws_place best = WS_NO_PLACE;
    uint32_t least = impossible;
    for (unsigned place = 0; place + who->bytes <= problem->limit; place += who->alignment) {
        const uint32_t cost = cost_of_clearing(plan, who, place);
        if (cost < least || (cost == least && cost != impossible &&
                             problem->wanted_at[place / 4] > problem->wanted_at[best / 4])) {
            best = (ws_place)place;
            least = cost;
        }
    }
    return best;
}

static tenant *widest_without_place(const room *problem)
{
    tenant *widest = NULL;
    for (tenant *who = problem->tenants; who != WS_END(problem->tenants, problem->count); who++) {
        if (who->place == WS_NO_PLACE && (!widest || who->bytes > widest->bytes))
            widest = who;
    }
    return widest;
}

/* Empties the file, and settles the fixed tenants. */
static bool start_over(floor_plan *plan)
{
    const room *problem = plan->problem;
    memset(plan->occupants, 0, sizeof(plan->occupants));
    for (tenant *who = problem->tenants; who != WS_END(problem->tenants, problem->count); who++) {
        who->place = WS_NO_PLACE;
        who->settled = false;
        if (who->fixed == WS_NO_PLACE)
            continue;
        if (cost_of_clearing(plan, who, who->fixed) != 0)
            return false;
        settle(plan, who, who->fixed);
    }
    return true;
}

static bool evict_few(floor_plan *plan, bool with_wishes)
{
    const room *problem = plan->problem;
    tenant *const end = WS_END(problem->tenants, problem->count);
    if (!start_over(plan))
        return false;

    for (tenant *who = problem->tenants; who != end; who++) {
        if (!who->settled && who->origin != WS_NO_PLACE &&
            cost_of_clearing(plan, who, who->origin) == 0)
            move_in(plan, who, who->origin);
    }
    for (tenant *who = problem->tenants; with_wishes && who != end; who++) {
        if (!who->settled && who->wish != WS_NO_PLACE &&
            cost_of_clearing(plan, who, who->wish) != impossible)
            settle(plan, who, who->wish);
    }
    for (tenant *who; (who = widest_without_place(problem));) {
        const ws_place place = cheapest_window(plan, who);
        if (place == WS_NO_PLACE)
            return false;
        settle(plan, who, place);
    }
    return true;
}

/* Dying sources and results overlap, and need an aligned start. So they come after the tenants
 * that keep any alignment, and before the rest. */
static int compaction_rank(const tenant *who)
{
    if (who->stay != STAY_THROUGH)
        return 1;
    return who->alignment == WIDEST_ALIGNMENT ? 0 : 2;
}

static int compare_for_compaction(const void *first, const void *second)
{
    const tenant *a = first;
    const tenant *b = second;
    if (compaction_rank(a) != compaction_rank(b))
        return compaction_rank(a) - compaction_rank(b);
    if (a->alignment != b->alignment)
        return b->alignment - a->alignment;
    if (a->origin != b->origin)
        return a->origin - b->origin;
    return (a->value > b->value) - (a->value < b->value);
}

static bool compact(floor_plan *plan)
{
    const room *problem = plan->problem;
    tenant *const end = WS_END(problem->tenants, problem->count);
    for (tenant *who = problem->tenants; who != end; who++) {
        who->bytes = ws_round_up(who->bytes, 4);
        who->alignment = WS_MAX(who->alignment, 4);
    }
    qsort(problem->tenants, problem->count, sizeof(tenant), compare_for_compaction);
    if (!start_over(plan))
        return false;

    for (tenant *who = problem->tenants; who != end; who++) {
        for (unsigned place = 0; !who->settled; place += who->alignment) {
            if (place + who->bytes > problem->limit)
                return false;
            if (cost_of_clearing(plan, who, place) == 0)
                settle(plan, who, (ws_place)place);
        }
    }
    return true;
}

room_outcome make_room(const room *problem)
{
    floor_plan plan = {.problem = problem};
    if (evict_few(&plan, true) || evict_few(&plan, false))
        return ROOM_MADE;
    return compact(&plan) ? ROOM_COMPACTED : ROOM_LACKING;
}
