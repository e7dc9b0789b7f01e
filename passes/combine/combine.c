/* Merges machine instructions with those that make their sources.
 *
 * A rule rewrites one instruction in place, so that it reads what its producer read. The producer
 * goes once nothing uses it. Addresses come first, because a sum that was fused with a shift could
 * no longer become an offset. */
#include "combine.h"

#include <string.h>
#include <wavesmith/kit/access.h>
#include <wavesmith/kit/sources.h>

enum {
    STATE_ROBUST,
};

static const ws_option state_keys[] = {
    [STATE_ROBUST] = WS_STATE_ROBUST,
    WS_OPTION_END,
};

static inline bool touches_whole_wave(const combiner *c, const ws_instr *instr)
{
    if (!c->has_whole_wave)
        return false;
    WS_EACH_SRC(instr, src) {
        if (src->reg_class == WS_CLASS_WAVE_VECTOR)
            return true;
    }
    return instr->def_count > 0 && instr->defs[0].reg_class == WS_CLASS_WAVE_VECTOR;
}

ws_instr *producer(const combiner *c, const ws_instr *user, ws_operand src)
{
    ws_instr *instr = ws_definition(c->program, src);
    if (!instr || !instr->block || !ws_same(instr->defs[0], src) || touches_whole_wave(c, instr))
        return NULL;

    /* After its loop a vector is what each lane last saw, but a scalar source has moved on. */
    const ws_loop *loop = ws_loop_of(c->loops, instr->block);
    return !loop || ws_loop_contains(loop, user->block) ? instr : NULL;
}

ws_instr *sole_producer(const combiner *c, const ws_instr *user, ws_operand src)
{
    ws_instr *instr = producer(c, user, src);
    if (!instr || c->uses[src.value] != 1 ||
        ws_loop_of(c->loops, instr->block) != ws_loop_of(c->loops, user->block))
        return NULL;

    for (unsigned i = 1; i < instr->def_count; i++) {
        if (ws_is_value(instr->defs[i]) && c->uses[instr->defs[i].value] > 0)
            return NULL;
    }
    return instr;
}

static void release(combiner *c, ws_operand src)
{
    if (!ws_is_value(src) || --c->uses[src.value] > 0)
        return;

    /* One level is enough: a rule has given its own uses to the producer's sources by now. */
    const ws_instr *instr = ws_definition(c->program, src);
    WS_EACH_DEF(instr, def) {
        if (ws_is_value(*def) && c->uses[def->value] > 0)
            return;
    }
    if (!instr->block || ws_has_effect(instr))
        return;
    WS_EACH_SRC(instr, inner) {
        if (ws_is_value(*inner))
            c->uses[inner->value]--;
    }
}

void set_source(combiner *c, ws_instr *instr, unsigned at, ws_operand src)
{
    if (ws_is_value(src))
        c->uses[src.value]++;
    release(c, instr->srcs[at]);
    instr->srcs[at] = src;
    c->rewrites++;
}

void start_draft(draft *next, const ws_instr *instr, ws_op op, unsigned count,
                 const ws_operand *srcs)
{
    next->instr = *instr;
    next->instr.op = op;
    next->instr.srcs = next->srcs;
    next->instr.src_count = count;
    for (unsigned i = 0; i < count; i++)
        next->srcs[i] = srcs[i];
}

bool adopt(combiner *c, ws_instr *instr, draft *next)
{
    const ws_instr *form = &next->instr;
    if (!has(c, form->op) || !ws_arrange_sources(c->target, &next->instr))
        return false;

    WS_EACH_SRC(form, src) {
        if (ws_is_value(*src))
            c->uses[src->value]++;
    }
    WS_EACH_SRC(instr, src) {
        release(c, *src);
    }

    ws_instr_resize(c->program, instr, instr->def_count, form->src_count);
    for (unsigned i = 0; i < form->src_count; i++)
        instr->srcs[i] = form->srcs[i];
    instr->op = form->op;
    instr->fields = form->fields;
    c->rewrites++;
    return true;
}

bool rewrite(combiner *c, ws_instr *instr, ws_op op, unsigned count, const ws_operand *srcs)
{
    draft next;
    start_draft(&next, instr, op, count, srcs);
    return adopt(c, instr, &next);
}

static bool is_alu(const ws_instr *instr)
{
    return ws_op_has_kind(instr->op, WS_KIND_VALU) || ws_op_has_kind(instr->op, WS_KIND_SALU);
}

static bool reads_changed_sign(const combiner *c, const ws_instr *instr)
{
    bool any = false;
    WS_EACH_SRC(instr, src) {
        any |= c->changes_sign[ws_entry_of(src)];
    }
    return any;
}

/* Notes what the users of the instruction's result may fold. */
static void note_producer(combiner *c, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_V_CVT_F32_F16:
        c->has_half_conversions = true;
        break;
    case WS_OP_V_MOV_B32:
        c->has_lane_moves |= instr->fields.dpp == WS_DPP16;
        break;
    default:
        if (instr->src_count < 2 ||
            (!ws_is_constant(instr->srcs[0]) && !ws_is_constant(instr->srcs[1])))
            break;
        c->has_cuts = c->has_cuts || cuts_piece(instr);
        if (only_changes_sign(instr))
            c->changes_sign[instr->defs[0].value] = true;
        break;
    }
}

static void prepare(combiner *c, ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        c->has_whole_wave |= def->reg_class == WS_CLASS_WAVE_VECTOR;
    }
    if (!is_alu(instr)) {
        fold_address(c, instr);
        return;
    }
    if (!touches_whole_wave(c, instr)) {
        if (reads_changed_sign(c, instr))
            fold_source_modifiers(c, instr);
        count_sum_terms(c, instr);
    }
    note_producer(c, instr);
}

static void fuse(combiner *c, ws_instr *instr)
{
    /* Nothing more fits into a multiply-add, the commonest instruction. */
    if (instr->op == WS_OP_V_MAD_F32 || instr->op == WS_OP_V_FMA_F32)
        return;
    if (fold_condition(c, instr) || !is_alu(instr) ||
        (c->has_lane_moves && fold_lane_movement(c, instr)) || touches_whole_wave(c, instr))
        return;
    if (!fold_result_modifier(c, instr) && !fuse_multiply_add(c, instr))
        fuse_pair(c, instr);
}

static void finish(combiner *c, ws_instr *instr)
{
    if (!is_alu(instr) || touches_whole_wave(c, instr))
        return;
    if (!c->can_mix && instr->op == WS_OP_V_MAD_F32)
        hold_literal(c, instr);
    else if (c->can_mix && c->has_half_conversions)
        fold_half_conversions(c, instr);
    if (c->can_select && c->has_cuts)
        fold_selections(c, instr);
}

static bool is_unused(const combiner *c, const ws_instr *instr)
{
    return instr->def_count == 1 && ws_is_value(instr->defs[0]) &&
           c->uses[instr->defs[0].value] == 0;
}

static inline void sweep(combiner *c, void (*visit)(combiner *, ws_instr *))
{
    WS_EACH_BLOCK(c->program, block) {
        WS_EACH_INSTR(block, instr) {
            c->visited++;
            if (!is_unused(c, instr))
                visit(c, instr);
        }
    }
}

static ws_status run(ws_context *context, ws_program *program)
{
    const uint32_t capacity = program->value_count + program->value_count / 2;
    combiner c = {
        .program = program,
        .target = program->target,
        .loops = ws_get_loops(program),
        .is_robust = ws_state_bool(context, STATE_ROBUST),
        .can_mix = ws_op_exists(program->target, WS_OP_V_FMA_MIX_F32),
        .can_select = ws_target_has(program->target, WS_FEATURE_SDWA_SCALAR),
        .changes_sign = WS_NEW_ARRAY(ws_scratch(context), bool, capacity),
        .capacity = capacity,
        .uses = WS_NEW_ARRAY(ws_scratch(context), uint32_t, capacity),
        .uses_in_sums = WS_NEW_ARRAY(ws_scratch(context), uint32_t, capacity),
    };
    memcpy(c.uses, ws_count_uses(program, ws_scratch(context)),
           program->value_count * sizeof(*c.uses));
    sweep(&c, prepare);
    sweep(&c, fuse);
    if (!c.can_mix || c.has_half_conversions || (c.can_select && c.has_cuts))
        sweep(&c, finish);
    if (c.rewrites == 0)
        return WS_UNCHANGED;

    ws_statistic(context, "rewrites", c.rewrites);
    ws_remove_dead_code(program, ws_scratch(context));
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "combine", .summary = "use modifiers, fused forms and address offsets",
               .state = state_keys, .required = "virtual", .forbidden = "masks",
               .preserved = ws_control_flow_analyses, .run = run);
