/* Rewrites after which the allocator needs fewer copies, or has a better place for them.
 *
 * Where one side of a divergent branch does nothing but give constants to phis, those constants are
 * loaded before the branch. The side is then empty, and needs no mask and no branch of its own.
 *
 * A 16-bit load that is only packed with others gets a 16-bit result, so that it can go straight to
 * its half of the register. */
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/subregisters.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

typedef struct easer {
    ws_program *program;
    ws_arena *arena;
    const uint32_t *uses; /* NULL until it is needed */
    int64_t hoisted, narrowed;
} easer;

static bool is_empty(const ws_block *block)
{
    return block->first->op == WS_OP_JUMP;
}

/* The copies go before the condition's compare, which may then merge with the change of exec. */
static void hoist_constants(easer *e, ws_block *fork)
{
    const ws_operand condition = fork->last->srcs[0];
    ws_block *const *sides = fork->edges[WS_LANE_EDGES].succs;
    const ws_block *side = is_empty(sides[1]) ? sides[1] : sides[0];
    if (condition.reg_class != WS_CLASS_MASK || !ws_is_value(condition) || !is_empty(side))
        return;
    const ws_block *join = side->edges[WS_LANE_EDGES].succs[0];
    const ws_loops *loops = ws_get_loops(e->program);
    if (ws_loop_of(loops, join) != ws_loop_of(loops, fork))
        return;

    ws_instr *compare = ws_definition(e->program, condition);
    ws_builder builder = ws_before(e->program, fork->last);
    if (compare == fork->last->prev && !ws_is_phi(compare))
        builder.before = compare;
    const uint32_t edge = ws_pred_index(WS_LANE_EDGES, side, join);
    WS_EACH_PHI(join, phi) {
        ws_operand *src = &phi->srcs[edge];
        if (phi->defs[0].reg_class != WS_CLASS_VECTOR || ws_is_value(*src))
            continue;
        *src = WS_BUILD(&builder, WS_OP_COPY, ws_type_of(phi->defs[0]), *src);
        e->hoisted++;
    }
}

static void narrow_load(easer *e, ws_operand half)
{
    ws_instr *split = ws_definition(e->program, half);
    if (split->op != WS_OP_SPLIT || split->def_count != 2 || !ws_same(split->defs[0], half))
        return;
    ws_instr *load = ws_definition(e->program, split->srcs[0]);
    if (!load || !ws_op_does(load->op, WS_ISA_SHORT) ||
        ws_subregister_reach(e->program->target, load, &half).alignment != 2)
        return;

    if (!e->uses)
        e->uses = ws_count_uses(e->program, e->arena);
    if (e->uses[load->defs[0].value] > 1 || e->uses[half.value] > 1 ||
        e->uses[split->defs[1].value])
        return;
    ws_set_def(e->program, load, 0, split->defs[0]);
    ws_instr_remove(split);
    e->narrowed++;
}

static void narrow_loads(easer *e, const ws_instr *pack)
{
    WS_EACH_SRC(pack, src) {
        if (ws_is_subregister(*src) && src->bits == 16)
            narrow_load(e, *src);
    }
}

static ws_status run(ws_context *context, ws_program *program)
{
    easer e = {.program = program, .arena = ws_scratch(context)};
    /* With split counters, two loads into one register have to wait for each other. */
    const bool narrows = !ws_target_has(program->target, WS_FEATURE_SPLIT_COUNTERS);
    WS_EACH_BLOCK(program, block) {
        for (const ws_instr *instr = block->first; narrows && instr; instr = instr->next) {
            ws_prefetch(instr, 1);
            if (instr->op == WS_OP_PACK)
                narrow_loads(&e, instr);
        }
        if (block->last->op == WS_OP_BRANCH)
            hoist_constants(&e, block);
    }
    ws_statistic(context, "hoisted-constants", e.hoisted);
    ws_statistic(context, "narrowed-loads", e.narrowed);
    return e.hoisted || e.narrowed ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "ease-copies",
               .summary = "load phis' constants before a branch, and halves straight into place",
               .required = "virtual", .forbidden = "masks", .preserved = ws_control_flow_analyses,
               .run = run);
