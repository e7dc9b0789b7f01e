/* Turns `if (c) discard` into `demote c`, which needs no branch.
 *
 * A lane that would have jumped to the end then runs on as a helper. It may only do so if that is
 * harmless whatever its values are: no loop may follow, no access that could fault, and no subgroup
 * operation that would count it. */
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/simplify.h>
#include <wavesmith/pass.h>

static bool may_fault(const ws_instr *instr)
{
    if (instr->op == WS_OP_DESCRIPTOR)
        return ws_is_value(instr->srcs[0]);
    const unsigned unchecked = WS_STORAGE_GLOBAL | WS_STORAGE_PRIVATE | WS_STORAGE_TABLE;
    return ws_loads(instr) && (instr->memory.storage & unchecked);
}

static bool counts_lanes(const ws_instr *instr)
{
    /* Derivatives are what helpers are for. */
    return ws_op_is(instr->op, WS_OP_IS_CONVERGENT) && instr->op != WS_OP_SWIZZLE &&
           instr->op != WS_OP_BARRIER && !ws_loads(instr);
}

/* The last block that a lane with senseless values must not enter, or NULL. */
static const ws_block *last_unsafe_block(ws_program *program)
{
    const ws_loops *loops = ws_get_loops(program);
    WS_EACH_BLOCK_REVERSE(program, block) {
        if (ws_loop_of(loops, block))
            return block;
        WS_EACH_INSTR(block, instr) {
            if (may_fault(instr) || counts_lanes(instr))
                return block;
        }
    }
    return NULL;
}

static bool only_demotes(const ws_block *block)
{
    return block->first->op == WS_OP_DEMOTE && block->first->next->op == WS_OP_JUMP;
}

/* Moves the demote of one arm in front of the branch. */
static void lift(ws_program *program, ws_block *fork, unsigned side, bool may_run_on)
{
    ws_instr *branch = fork->last;
    ws_instr *demote = fork->edges[WS_LANE_EDGES].succs[side]->first;
    const bool kills = ws_equals(demote->srcs[0], true);
    ws_folder f = {.at = ws_before(program, branch)};
    const ws_operand taken = side == 0 ? branch->srcs[0] : ws_inot(&f, branch->srcs[0]);
    demote->srcs[0] = ws_iand(&f, taken, demote->srcs[0]);

    const bool leaves = demote->block->edges[WS_LANE_EDGES].succs[0] == program->last;
    ws_instr_remove(demote);
    ws_instr_insert(fork, branch, demote);
    if (kills && leaves && may_run_on)
        branch->srcs[0] = ws_constant(side, 1);
}

static ws_status run(ws_context *context, ws_program *program)
{
    if (program->first == program->last)
        return WS_UNCHANGED;
    const ws_block *unsafe = last_unsafe_block(program);
    uint32_t count = 0;
    WS_EACH_BLOCK(program, block) {
        if (block->last->op != WS_OP_BRANCH)
            continue;
        const bool may_run_on =
            !unsafe || (unsafe->index <= block->index && !ws_loop_of(ws_get_loops(program), block));
        WS_EACH_SUCC(block, WS_LANE_EDGES, arm) {
            if (only_demotes(arm)) {
                lift(program, block, arm_at, may_run_on);
                count++;
                break;
            }
        }
    }
    if (count == 0)
        return WS_UNCHANGED;
    ws_simplify(program, ws_scratch(context));
    ws_statistic(context, "lifted-demotes", count);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "lift-demotes", .summary = "discard by a condition instead of a branch",
               .stages = WS_STAGE_FRAGMENT, .required = "generic", .forbidden = "inputs",
               .run = run);
