/* Scalar values live along the wave edges from now on. Their phis must follow those, and so must
 * dominance: the graph has paths that skip a definition and still lead to its use. No lane is
 * active on such a path, so the value may be undefined there. */
#include "exec.h"

typedef struct repair {
    ws_program *program;
    const ws_dominance *dominance;
    ws_ssa *ssa;
    uint32_t *variables; /* by value: its variable plus 1, if it needs one */
    uint32_t value_count;
} repair;

/* Lanes that never wait arrive over the same edges as the wave, though maybe in another order. */
static ws_status convert_phis(const masking *state, const plan *join, uint32_t *lane_edge_of)
{
    ws_block *block = join->block;
    WS_EACH_PRED(block, WS_LANE_EDGES, pred) {
        lane_edge_of[pred->index] = pred_at;
    }

    WS_EACH_PHI(block, phi) {
        if (phi->op != WS_OP_PHI || phi->defs[0].reg_class == WS_CLASS_VECTOR)
            continue;
        if (join->gathering != GATHER_NOTHING)
            return ws_fail(state->context, phi, "a scalar phi joins lanes that have diverged");

        const ws_operand *sources = phi->srcs;
        phi->op = WS_OP_WAVE_PHI;
        phi->srcs = WS_NEW_ARRAY(state->program->arena, ws_operand, phi->src_count);
        WS_EACH_PRED(block, WS_WAVE_EDGES, pred) {
            phi->srcs[pred_at] = sources[lane_edge_of[pred->index]];
        }
    }
    return WS_CHANGED;
}

static bool is_stranded(const repair *r, ws_operand src, const ws_block *user)
{
    return src.reg_class != WS_CLASS_VECTOR && ws_is_value(src) && src.value < r->value_count &&
           !ws_dominates(r->dominance, ws_definition(r->program, src)->block, user);
}

static void note_stranded_sources(repair *r, ws_arena *arena, const ws_instr *instr)
{
    for (uint32_t i = 0; i < instr->src_count; i++) {
        const ws_operand src = instr->srcs[i];
        const ws_block *user = instr->op == WS_OP_WAVE_PHI
                                   ? instr->block->edges[WS_WAVE_EDGES].preds.items[i]
                                   : instr->block;
        if (!is_stranded(r, src, user))
            continue;
        if (!r->ssa) {
            r->ssa = ws_ssa_new(r->program, arena, WS_WAVE_EDGES);
            r->variables = WS_NEW_ARRAY(arena, uint32_t, r->value_count);
        }
        if (!r->variables[src.value])
            r->variables[src.value] = ws_ssa_declare(r->ssa, ws_type_of(src)) + 1;
    }
}

static void repair_source(const repair *r, ws_operand *src, ws_block *user)
{
    if (is_stranded(r, *src, user) && r->variables[src->value])
        src->value = ws_ssa_read(r->ssa, r->variables[src->value] - 1, user).value;
}

static void repair_block(const repair *r, ws_block *block)
{
    WS_EACH_INSTR(block, instr) {
        for (uint32_t i = 0; i < instr->src_count && !ws_is_phi(instr); i++)
            repair_source(r, &instr->srcs[i], block);
        WS_EACH_DEF(instr, def) {
            if (ws_is_value(*def) && def->value < r->value_count && r->variables[def->value])
                ws_ssa_write(r->ssa, r->variables[def->value] - 1, block,
                             ws_value_operand(def->value, ws_type_of(*def)));
        }
    }

    WS_EACH_SUCC(block, WS_WAVE_EDGES, succ) {
        const uint32_t edge = ws_pred_index(WS_WAVE_EDGES, block, succ);
        WS_EACH_PHI(succ, phi) {
            if (phi->op == WS_OP_WAVE_PHI && phi->defs[0].value < r->value_count)
                repair_source(r, &phi->srcs[edge], block);
        }
    }
}

/* Whether the wave can reach some block without passing one that every lane passes. */
static bool bypasses_a_dominator(const masking *state)
{
    if (!state->lanes_wait)
        return false;
    const ws_dominance *dominance = ws_get_dominance(state->program, WS_WAVE_EDGES);
    for (const plan *each = state->plans + 1; each != state->plans + state->plan_count; each++) {
        if (!ws_dominates(dominance, each->dominator, each->block))
            return true;
    }
    return false;
}

static void repair_dominance(const masking *state)
{
    ws_program *program = state->program;
    repair r = {
        .program = program,
        .dominance = ws_get_dominance(program, WS_WAVE_EDGES),
        .value_count = program->value_count,
    };
    /* Every path passes the entry, so nothing is stranded there. */
    for (ws_block *block = program->first->next; block; block = block->next) {
        WS_EACH_INSTR(block, instr) {
            note_stranded_sources(&r, state->arena, instr);
        }
    }
    if (!r.ssa)
        return;

    const ws_loops *loops = ws_get_loops(program);
    WS_EACH_BLOCK(program, block) {
        ws_ssa_enter_block(r.ssa, loops, block);
        repair_block(&r, block);
        ws_ssa_leave_block(r.ssa, loops, block);
    }
    ws_ssa_finish(r.ssa);
}

ws_status move_scalars_to_wave_graph(masking *state)
{
    uint32_t *lane_edge_of = WS_NEW_ARRAY(state->arena, uint32_t, state->program->blocks.count);
    for (uint32_t i = 0; i < state->plan_count; i++) {
        if (convert_phis(state, &state->plans[i], lane_edge_of) == WS_FAILED)
            return WS_FAILED;
    }
    if (bypasses_a_dominator(state))
        repair_dominance(state);
    return WS_CHANGED;
}
