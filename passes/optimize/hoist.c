/* Moves what does not change in a loop in front of it, from inner loops outward. A hoisted value
 * holds its register throughout the loop, so each loop may gain only so many; a value whose last
 * user is hoisted too gives its register back. The gains of a nest add up, so only its innermost
 * levels, where nearly all its time goes, have any.
 *
 * Launch data goes further, to the program's start, if all of it fits in scalar registers. There
 * its loads can be merged, and none is repeated. */
#include <wavesmith/kit/divergence.h>
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

#include "access.h"
#include "speculation.h"

enum {
    OPTION_SGPRS,
    OPTION_VGPRS,
    OPTION_LAUNCH_DWORDS
};

static const ws_option options[] = {
    [OPTION_SGPRS] = WS_OPTION_INT("sgprs", 20, 0, 256, "scalar registers that a loop may gain"),
    [OPTION_VGPRS] = WS_OPTION_INT("vgprs", 4, 0, 256, "vector registers that a loop may gain"),
    [OPTION_LAUNCH_DWORDS] = WS_OPTION_INT("launch-dwords", 56, 0, 256,
                                           "how much launch data may be loaded at the start"),
    WS_OPTION_END,
};

enum {
    MOST_LEVELS = 6,
};

typedef struct gain {
    int sgprs, vgprs;
} gain;

typedef struct hoister {
    ws_program *program;
    ws_arena *arena;
    const ws_loops *loops;
    const ws_dominance *dominance;
    const ws_divergence *divergence;
    uint32_t *uses_left; /* by value: its uses that have not left the current loop */
    gain limit;
    uint32_t count;
} hoister;

static void move_before(ws_instr *instr, ws_instr *before)
{
    ws_instr_remove(instr);
    ws_instr_insert(before->block, before, instr);
}

static void add_registers(const hoister *h, gain *total, ws_operand value, int sign)
{
    /* Few chips have scalar float instructions. */
    const ws_instr *instr = ws_definition(h->program, value);
    const bool is_float =
        ws_op_is(instr->op, WS_OP_IS_FLOAT) || instr->op == WS_OP_U2F || instr->op == WS_OP_S2F;
    const bool in_vgprs = value.bits > 1 && (is_float || ws_diverges(h->divergence, value));
    *(in_vgprs ? &total->vgprs : &total->sgprs) += sign * (int)ws_dwords(value);
}

static bool loads_constant_memory(const ws_instr *instr)
{
    return instr->op == WS_OP_LOAD && instr->memory.access == WS_ACCESS_INVARIANT;
}

/* `is_sure`: every lane that enters the loop runs the instruction. */
static bool is_invariant(const hoister *h, const ws_loop *loop, const ws_instr *instr, bool is_sure)
{
    if (!can_speculate(h->program, instr) && !(is_sure && loads_constant_memory(instr)))
        return false;
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && ws_loop_contains(loop, ws_definition(h->program, *src)->block))
            return false;
    }
    return true;
}

static void count_uses(hoister *h, const ws_instr *instr, int amount, gain *freed)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && (h->uses_left[src->value] += amount) == 0 && freed)
            add_registers(h, freed, *src, -1);
    }
}

/* Such a block runs only once anyway. */
static bool leads_out(const ws_loop *loop, const ws_block *block)
{
    return block->last->op == WS_OP_JUMP &&
           !ws_loop_contains(loop, block->edges[WS_LANE_EDGES].succs[0]);
}

static void hoist_from(hoister *h, const ws_loop *loop)
{
    ws_instr *const landing = loop->header->prev->last;
    ws_instr *const last_kept = landing->prev;
    gain gained = {0};
    for (ws_block *block = loop->header; block; block = ws_next_in_loop(h->loops, block)) {
        if (leads_out(loop, block))
            continue;
        const bool always_runs = ws_dominates(h->dominance, block, loop->latch);
        bool is_sure = block == loop->header;
        WS_EACH_INSTR(block, instr) {
            is_sure &= instr->op != WS_OP_DEMOTE;
            if (!is_invariant(h, loop, instr, is_sure))
                continue;
            gain after = gained;
            count_uses(h, instr, -1, &after);
            WS_EACH_DEF(instr, def) {
                add_registers(h, &after, *def, 1);
            }
            const int most_vgprs = always_runs ? h->limit.vgprs : WS_MAX(gained.vgprs, 1);
            if (after.sgprs > h->limit.sgprs || after.vgprs > most_vgprs) {
                count_uses(h, instr, 1, NULL);
                continue;
            }
            gained = after;
            move_before(instr, landing);
            h->count++;
        }
    }

    for (const ws_instr *instr = landing->prev; instr != last_kept; instr = instr->prev)
        count_uses(h, instr, 1, NULL);
}

static void hoist_from_loops(hoister *h)
{
    const uint32_t *levels_inside = ws_count_levels_inside(h->loops, h->arena);
    for (uint32_t i = h->loops->count; i-- > 0;) {
        if (levels_inside[i] < MOST_LEVELS)
            hoist_from(h, &h->loops->loops[i]);
    }
}

/* Puts an instruction, after what it depends on, at the end of the entry block's head. */
static void move_to_start(hoister *h, ws_instr *instr, ws_instr *head_end)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && ws_definition(h->program, *src)->block != h->program->first)
            move_to_start(h, ws_definition(h->program, *src), head_end);
    }
    move_before(instr, head_end);
    h->count++;
}

static bool same_place(const hoister *h, const ws_instr *a, const ws_instr *b)
{
    const ws_instr *first = ws_definition(h->program, a->srcs[ACCESS_BASE]);
    const ws_instr *second = ws_definition(h->program, b->srcs[ACCESS_BASE]);
    return a->fields.offset == b->fields.offset && first == second;
}

static void gather_launch_data(hoister *h, int64_t most_dwords)
{
    WS_LIST(ws_instr *) loads = {0}, distinct = {0};
    WS_EACH_BLOCK(h->program, block) {
        WS_EACH_INSTR(block, instr) {
            if (!reads_launch_data(h->program, instr))
                continue;
            uint32_t at = 0;
            while (at < distinct.count && !same_place(h, distinct.items[at], instr))
                at++;
            if (at == distinct.count) {
                most_dwords -= ws_divide_up(instr->def_count * instr->defs[0].bits, 32);
                if (most_dwords < 0)
                    continue;
                WS_PUSH(h->arena, distinct, instr);
            }
            if (block != h->program->first)
                WS_PUSH(h->arena, loads, instr);
        }
    }
    for (uint32_t i = 0; i < loads.count; i++)
        move_to_start(h, loads.items[i], h->program->first->last);
}

static ws_status run(ws_context *context, ws_program *program)
{
    if (program->first == program->last)
        return WS_UNCHANGED;

    hoister h = {
        .program = program,
        .arena = ws_scratch(context),
        .loops = ws_get_loops(program),
        .limit = {(int)ws_option_int(context, OPTION_SGPRS),
                  (int)ws_option_int(context, OPTION_VGPRS)},
    };
    gather_launch_data(&h, ws_option_int(context, OPTION_LAUNCH_DWORDS));
    if (h.loops->count > 0) {
        h.dominance = ws_get_dominance(program, WS_LANE_EDGES);
        h.divergence = ws_get_divergence(program);
        h.uses_left = ws_count_uses(program, h.arena);
    }
    hoist_from_loops(&h);

    ws_statistic(context, "hoisted", h.count);
    return h.count > 0 ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "hoist", .summary = "move invariant work out of loops", .options = options,
               .required = "generic", .preserved = ws_control_flow_analyses, .run = run);
