/* Hides latency, and otherwise leaves the order alone, since every move costs registers.
 *
 * Loads go up in batches, and may use the whole register budget. If the next instruction would
 * still wait, for memory or for the ALU, a later one fills the gap; that may only use registers
 * which the program needs somewhere anyway. */
#include "loads.h"
#include "stalls.h"

enum {
    OPTION_SPARE_VGPRS,
    OPTION_SPARE_SGPRS,
    OPTION_FILLER_VGPRS,
    OPTION_ALU,
};

static const ws_option options[] = {
    [OPTION_SPARE_VGPRS] = WS_OPTION_INT("spare-vgprs", 2, 0, 256,
                                         "VGPRs of the budget that are left to the allocator"),
    [OPTION_SPARE_SGPRS] = WS_OPTION_INT("spare-sgprs", 16, 0, 128, "the same for SGPRs"),
    [OPTION_FILLER_VGPRS] = WS_OPTION_INT(
        "filler-vgprs", 4, 0, 256, "further VGPRs of the budget that filling stalls may use"),
    [OPTION_ALU] = WS_OPTION_BOOL("alu", true, "also fill the stalls of the ALU, from GFX10"),
    WS_OPTION_END,
};

enum {
    FILLER_REACH = 32,
    MOST_REFUSALS = 4, /* fillers that do not fit, before a search gives up */
    SMALLEST_ALU_BLOCK = 4,
    NO_NODE = -1,
};

typedef struct scheduler {
    ws_arena *arena;
    ws_pressure spare;
    int32_t filler_vgprs;
    bool fills_alu_stalls;
    ws_pressure peak; /* of the whole program: registers up to here cost nothing */
    ws_pressure filler_limit;
    planner planner;
    alu_clock clock;
    ws_cost_cache costs;
} scheduler;

static bool may_stall(const ws_block *block, void *data)
{
    const scheduler *self = data;
    unsigned count = 0;
    WS_EACH_INSTR(block, instr) {
        count += ws_op_has_kind(instr->op, WS_KIND_VALU);
        if (is_slow(instr) || (self->fills_alu_stalls && count == SMALLEST_ALU_BLOCK))
            return true;
    }
    return false;
}

static void start_block(scheduler *self, const ws_schedule *s)
{
    ws_pressure limit;
    for (unsigned file = 0; file < WS_FILE_COUNT; file++) {
        const int32_t wanted =
            WS_MAX(s->limit.of[file] - self->spare.of[file], self->peak.of[file]);
        limit.of[file] = WS_MIN(wanted, s->limit.of[file]);
    }
    find_loads(&self->planner, s, limit);

    self->filler_limit = limit;
    self->filler_limit.of[WS_FILE_VECTOR] =
        WS_MIN(self->peak.of[WS_FILE_VECTOR] + self->filler_vgprs, limit.of[WS_FILE_VECTOR]);
    self->clock =
        self->fills_alu_stalls ? start_clock(s, &self->costs, self->arena) : (alu_clock){0};
}

static bool is_ready(const ws_schedule *s, uint32_t node)
{
    return ws_bitset_has(s->unblocked, node);
}

/* The addresses of a batch are independent chains, so one can go on while another waits. */
static void prefer_step_without_stall(scheduler *self, const ws_schedule *s)
{
    uint32_t *steps = self->planner.plan.items + self->planner.followed;
    const uint32_t count = self->planner.plan.count - self->planner.followed;
    uint32_t best = 0, least = alu_stall(&self->clock, steps[0]);

    for (uint32_t i = 1; least > 0 && i < WS_MIN(count, FILLER_REACH); i++) {
        if (is_slow(s->graph.nodes[steps[i]].instr))
            break;
        if (is_ready(s, steps[i]) && alu_stall(&self->clock, steps[i]) < least) {
            least = alu_stall(&self->clock, steps[i]);
            best = i;
        }
    }
    const uint32_t chosen = steps[best];
    for (; best > 0; best--)
        steps[best] = steps[best - 1];
    steps[0] = chosen;
}

/* The plan's count of registers was an estimate, so a step of it may have to be left out. */
static int64_t follow_plan(scheduler *self, const ws_schedule *s)
{
    planner *p = &self->planner;
    for (; p->followed < p->plan.count; skip_step(p)) {
        prefer_step_without_stall(self, s);
        const uint32_t node = p->plan.items[p->followed];
        if (is_ready(s, node) && ws_schedule_fits(s, node, p->limit)) {
            p->followed++;
            return node;
        }
    }
    return NO_NODE;
}

/* Some instructions cost another if they go early: a comparison can no longer merge with the change
 * of exec that follows it, and the next value of a loop variable no longer replaces the last. */
static bool is_better_late(const ws_schedule *s, uint32_t node)
{
    const ws_node *candidate = &s->graph.nodes[node];
    bool is_used = false;
    WS_EACH_DEPENDENCE(candidate->succs, succ) {
        if (succ->latency > 0 && ws_op_does(candidate->instr->op, WS_ISA_COMPARES) &&
            ws_writes_exec(s->graph.nodes[succ->node].instr))
            return true;
        is_used |= succ->latency > 0;
    }
    if (is_used)
        return false;
    const ws_pressure growth = ws_schedule_growth(s, node);
    return growth.of[WS_FILE_SCALAR] > 0 || growth.of[WS_FILE_VECTOR] > 0;
}

/* The earliest of the instructions that wait least, if that is less than `stall`. */
static int64_t find_filler(const scheduler *self, const ws_schedule *s, uint32_t stall)
{
    int64_t best = NO_NODE;
    unsigned refusals = 0;

    for (uint64_t ready = ws_schedule_window(s) & ws_low_bits(FILLER_REACH) & ~UINT64_C(1);
         ready && stall > 0 && refusals < MOST_REFUSALS; ready &= ready - 1) {
        const uint32_t node = s->first + (uint32_t)__builtin_ctzll(ready);
        const uint32_t own_stall =
            s->states[node].available > s->cycle ? UINT32_MAX : alu_stall(&self->clock, node);
        if (own_stall >= stall)
            continue;
        const ws_instr *instr = s->graph.nodes[node].instr;
        if (ws_latency(instr) > 1 || ws_has_effect(instr) || is_better_late(s, node))
            continue;
        if (ws_schedule_fits(s, node, self->filler_limit)) {
            best = node;
            stall = own_stall;
        } else {
            refusals++;
        }
    }
    return best;
}

static int64_t choose_ahead(scheduler *self, const ws_schedule *s)
{
    planner *p = &self->planner;
    int64_t node = p->followed < p->plan.count ? follow_plan(self, s) : NO_NODE;
    if (node == NO_NODE && is_worth_a_look(p, s->cycle) && plan_batch(p, s->cycle))
        node = follow_plan(self, s);
    if (node != NO_NODE)
        return node;

    const uint32_t arrival = s->states[s->first].available;
    if (arrival <= s->cycle) {
        const uint32_t stall = alu_stall(&self->clock, s->first);
        return stall ? find_filler(self, s, stall) : NO_NODE;
    }
    node = find_filler(self, s, UINT32_MAX);
    if (node == NO_NODE && is_worth_a_look(p, arrival) && plan_batch(p, arrival))
        node = follow_plan(self, s);
    return node;
}

static uint32_t choose(const ws_schedule *s, void *data)
{
    scheduler *self = data;
    if (s->placed_count == 0)
        start_block(self, s);

    /* What loads have taken is there for others too. */
    int32_t *filler_vgprs = &self->filler_limit.of[WS_FILE_VECTOR];
    *filler_vgprs = WS_MAX(*filler_vgprs, s->pressure.of[WS_FILE_VECTOR]);

    const int64_t ahead = choose_ahead(self, s);
    const uint32_t node = ahead == NO_NODE ? s->first : (uint32_t)ahead;
    if (self->clock.nodes)
        advance_clock(&self->clock, s, node);
    return node;
}

static ws_status run(ws_context *context, ws_program *program)
{
    scheduler self = {
        .arena = ws_scratch(context),
        .filler_vgprs = (int32_t)ws_option_int(context, OPTION_FILLER_VGPRS),
        .fills_alu_stalls = ws_option_bool(context, OPTION_ALU) && has_alu_stalls(program),
        .peak = ws_get_liveness(program)->peak,
        .planner.arena = ws_scratch(context),
        .costs = {.target = program->target, .wave_size = program->interface.wave_size},
    };
    self.spare.of[WS_FILE_SCALAR] = (int32_t)ws_option_int(context, OPTION_SPARE_SGPRS);
    self.spare.of[WS_FILE_VECTOR] = (int32_t)ws_option_int(context, OPTION_SPARE_VGPRS);
    return ws_run_scheduler(context, program,
                            &(ws_scheduler){.choose = choose, .wants = may_stall, .data = &self});
}

WS_DEFINE_PASS(.name = "schedule",
               .summary = "issue loads early and fill stalls, within the register budget",
               .options = options, .required = "virtual pressure", .provided = "scheduled",
               .preserved = ws_schedule_analyses, .run = run);
