/* Finds the weakest sufficient waits by forward dataflow over the wave's edges.
 *
 * A visit runs a block from the snapshot at its start and plans its waits. A join keeps the smaller
 * count of younger operations, which going round a loop can only raise, so nothing counts up. The
 * waits of each block's last visit are then inserted. */
#include <string.h>
#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/flow.h>

#include "barriers.h"
#include "events.h"

typedef struct planned_wait {
    ws_instr *before; /* NULL for the block's end */
    ws_waits waits;
} planned_wait;

typedef struct block_plan {
    snapshot start;
    WS_LIST(planned_wait) waits;
    uint32_t visits;
    bool has_markers;  /* barriers or earlier waits, which must go */
    bool stores_drain; /* it ends the program with stores in flight, and nothing that needs VGPRs */
} block_plan;

typedef struct inserter {
    ws_arena *arena;
    ws_program *program;
    tracker tracker;
    block_plan *plans;
    const snapshot *end; /* of the block just visited */
} inserter;

static bool any_wait(const ws_waits *waits)
{
    static const uint8_t none[WS_COUNTER_COUNT] = {WS_NO_WAIT, WS_NO_WAIT, WS_NO_WAIT, WS_NO_WAIT,
                                                   WS_NO_WAIT, WS_NO_WAIT, WS_NO_WAIT};

    return memcmp(waits->count, none, sizeof(none)) != 0;
}

/* Adds what an existing wait asks for to `waits`; false if the instruction is none. */
static bool absorb_wait(const ws_program *program, const ws_instr *instr, ws_waits *waits)
{
    ws_waits asked;

    if (!ws_op_has_kind(instr->op, WS_KIND_CONTROL) ||
        (instr->src_count && ws_names_registers(instr->srcs[0])) ||
        !ws_waits_unpack(program->target, (ws_isa_op)instr->op, instr->fields.immediate, &asked))
        return false;
    for (ws_counter counter = 0; counter < WS_COUNTER_COUNT; counter++)
        waits->count[counter] = WS_MIN(waits->count[counter], asked.count[counter]);
    return true;
}

/* Interpolation from registers waits for its parameters by a field of its own. */
static bool has_export_wait(const ws_instr *instr)
{
    return ws_op_machine_info(instr->op)->family == WS_ENCODING_VINTERP;
}

static void plan_wait(inserter *in, block_plan *plan, ws_instr *before, ws_waits *waits)
{
    scoreboard_wait(in->tracker.board, waits);
    if (before && has_export_wait(before)) {
        before->fields.wait_exp =
            WS_MIN(waits->count[WS_COUNTER_EXPORT], in->tracker.board->limits[WS_COUNTER_EXPORT]);
        waits->count[WS_COUNTER_EXPORT] = WS_NO_WAIT;
    }
    if (any_wait(waits))
        WS_PUSH(in->arena, plan->waits, (planned_wait){before, *waits});
    *waits = ws_no_waits();
}

static bool only_stores_drain(const scoreboard *board)
{
    return board->in_flight[WS_COUNTER_STORE] && !board->in_flight[WS_COUNTER_EXPORT];
}

static bool writes_vgpr_later(scoreboard *board)
{
    for (unsigned reg = ws_bitset_next(board->marked, PLACE_COUNT, WS_REG_VGPR0);
         reg < WS_REG_COUNT; reg = ws_bitset_next(board->marked, PLACE_COUNT, reg + 1)) {
        if (scoreboard_pending(board, reg))
            return true;
    }
    return false;
}

/* Nothing may stand between a block's two branches, so the first waits for both. */
static void require(const inserter *in, const ws_instr *instr, ws_waits *waits)
{
    tracker_require(&in->tracker, instr, waits);
    if (instr->target && instr->next)
        tracker_require(&in->tracker, instr->next, waits);
}

static void visit(void *data, ws_block *block)
{
    inserter *in = data;
    block_plan *plan = &in->plans[block->index];
    scoreboard *board = in->tracker.board;
    ws_waits waits = ws_no_waits();

    plan->visits++;
    plan->waits.count = 0;
    scoreboard_restore(board, &plan->start);
    WS_EACH_INSTR(block, instr) {
        if (tracker_ignores(&in->tracker, instr) && !any_wait(&waits))
            continue;
        if (absorb_wait(in->program, instr, &waits)) {
            plan->has_markers = true;
            continue;
        }
        require(in, instr, &waits);
        if (instr->op == WS_OP_BARRIER) {
            plan->has_markers = true;
            continue;
        }
        if (any_wait(&waits) || has_export_wait(instr))
            plan_wait(in, plan, instr, &waits);
        tracker_issue(&in->tracker, instr);
    }

    if (block->last && block->last->op == WS_OP_S_ENDPGM)
        plan->stores_drain = in->tracker.model->releases_vgprs && only_stores_drain(board) &&
                             !writes_vgpr_later(board);
    if (any_wait(&waits))
        plan_wait(in, plan, NULL, &waits);
    if (block->edges[WS_WAVE_EDGES].succ_count)
        in->end = scoreboard_save(board);
}

static bool join(void *data, const ws_block *from, const ws_block *to)
{
    inserter *in = data;

    return snapshot_join(in->tracker.board, &in->plans[to->index].start, in->end,
                         to->index <= from->index);
}

static unsigned apply(ws_program *program, ws_block *block, const block_plan *plan)
{
    unsigned count = 0;

    for (ws_instr *instr = plan->has_markers ? block->first : NULL, *next = NULL; instr;
         instr = next) {
        ws_waits ignored = ws_no_waits();

        next = instr->next;
        if (instr->op == WS_OP_BARRIER || absorb_wait(program, instr, &ignored))
            ws_instr_remove(instr);
    }
    for (uint32_t i = 0; i < plan->waits.count; i++) {
        ws_instr *before = plan->waits.items[i].before;
        ws_builder builder = before ? ws_before(program, before) : ws_at_end(program, block);

        count += ws_build_waits(&builder, plan->waits.items[i].waits);
    }
    return count;
}

/* Releasing VGPRs lets another wave start only if they are what limits the waves. It frees scratch
 * too, which a store may still need. */
static bool gains_from_release(const ws_program *program)
{
    const ws_footprint footprint = {.wave_size = program->interface.wave_size};
    const ws_target *target = program->target;

    return !program->interface.scratch_bytes &&
           ws_registers_named(program).vgprs >
               ws_vgprs_at_occupancy(target, &footprint, target->waves_per_simd);
}

static bool release_vgprs(ws_program *program, ws_instr *end)
{
    ws_builder builder = ws_before(program, end);

    if ((end->prev && end->prev->op == WS_OP_S_SENDMSG) || !gains_from_release(program))
        return false;
    ws_build_control(&builder, WS_OP_S_NOP, 0);
    ws_build_control(&builder, WS_OP_S_SENDMSG, WS_MESSAGE_DEALLOC_VGPRS);
    return true;
}

ws_status insert_waits(ws_context *context, ws_program *program, const wait_model *model)
{
    ws_arena *arena = ws_scratch(context);
    inserter in = {
        .arena = arena,
        .program = program,
        .tracker = tracker_new(arena, program->target, model),
        .plans = WS_NEW_ARRAY(arena, block_plan, program->blocks.count),
    };
    unsigned waits = 0, visits = 0, most_visits = 0, releases = 0;

    expand_barriers(program);
    ws_flow_forward(program, arena, &(ws_flow){visit, join}, &in);
    WS_EACH_BLOCK(program, block) {
        const block_plan *plan = &in.plans[block->index];

        waits += apply(program, block, plan);
        releases += plan->stores_drain && release_vgprs(program, block->last);
        visits += plan->visits;
        most_visits = WS_MAX(most_visits, plan->visits);
    }
    ws_statistic(context, "waits", waits);
    ws_statistic(context, "visits", visits);
    ws_statistic(context, "most-visits", most_visits);
    if (model->releases_vgprs)
        ws_statistic(context, "vgpr-releases", releases);
    return WS_CHANGED;
}
