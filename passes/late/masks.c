/* Shortens the code that handles exec, now that it is known which blocks are empty and which
 * registers are read again. Scalar instructions whose results nobody reads go too. */
#include <wavesmith/kit/flow.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/kit/masks.h>
#include <wavesmith/pass.h>

enum {
    SEARCH_LIMIT = 8,
};

/* The scalar registers up to exec. The null register's bit stands for scc. */
__extension__ typedef unsigned __int128 scalar_set __attribute__((aligned(8)));

#define SCC_BIT ((scalar_set)1 << WS_REG_NULL)
#define EXEC_BITS ((scalar_set)3 << WS_REG_EXEC)

static inline scalar_set named(ws_operand operand)
{
    if (operand.reg >= WS_REG_VGPR0)
        return 0;
    if (ws_is_register(operand) && operand.reg == WS_REG_SCC)
        return SCC_BIT;
    if (!ws_names_registers(operand) || operand.reg > WS_REG_EXEC_HI)
        return 0;
    return (scalar_set)ws_low_bits(ws_dwords(operand)) << operand.reg;
}

static scalar_set exec_bits(const ws_program *program)
{
    return program->interface.wave_size == 64 ? EXEC_BITS : (scalar_set)1 << WS_REG_EXEC;
}

static scalar_set handed_over(const ws_program *program)
{
    const ws_interface *interface = &program->interface;
    scalar_set set = exec_bits(program);
    for (const ws_argument *result = interface->results;
         result < WS_END(interface->results, interface->result_count); result++)
        set |= named(ws_register(result->reg, ws_scalar(32U * result->dwords)));
    return set;
}

static inline scalar_set named_sources(const ws_instr *instr)
{
    scalar_set set = 0;
    WS_EACH_SRC(instr, src) {
        set |= named(*src);
    }
    return set;
}

static inline scalar_set reads(const ws_program *program, const ws_instr *instr)
{
    scalar_set set = named_sources(instr);
    if (ws_op_does(instr->op, WS_ISA_READS_EXEC))
        set |= exec_bits(program);
    if (ws_op_does(instr->op, WS_ISA_READS_SCC))
        set |= SCC_BIT;
    if (ws_op_does(instr->op, WS_ISA_READS_VCC))
        set |= (scalar_set)3 << WS_REG_VCC;
    if (instr->flags & WS_INSTR_HAND_OVER)
        set |= handed_over(program);
    return set;
}

static inline scalar_set writes(const ws_program *program, const ws_instr *instr)
{
    scalar_set set = ws_op_does(instr->op, WS_ISA_WRITES_SCC) ? SCC_BIT : 0;
    WS_EACH_DEF(instr, def) {
        set |= named(*def);
    }
    return ws_op_does(instr->op, WS_ISA_WRITES_EXEC) ? set | exec_bits(program) : set;
}

/* Whether it can go if nothing reads what it writes. */
static bool is_dispensable(const ws_instr *instr)
{
    if (!ws_op_has_kind(instr->op, WS_KIND_SALU) ||
        ws_op_does(instr->op, WS_ISA_SIDE_EFFECT | WS_ISA_ENDS | WS_ISA_READS_M0))
        return false;

    /* Who reads m0 and the other special registers is not always written down. */
    WS_EACH_DEF(instr, def) {
        if (ws_names_registers(*def) && def->reg >= WS_REG_TTMP0 &&
            !(named(*def) & (EXEC_BITS | SCC_BIT)))
            return false;
    }
    return true;
}

/* Most vector instructions write no scalar register, and read only exec and their sources. */
static inline bool is_plainly_vector(const ws_instr *instr)
{
    const uint32_t implied = WS_ISA_READS_EXEC | WS_ISA_READS_SCC | WS_ISA_READS_VCC |
                             WS_ISA_WRITES_EXEC | WS_ISA_WRITES_SCC;
    return ws_op_is_machine(instr->op) &&
           (ws_op_machine_info(instr->op)->flags & implied) == WS_ISA_READS_EXEC &&
           (instr->def_count == 0 ||
            (instr->def_count == 1 && ws_reg_is_vector(instr->defs[0].reg)));
}

static inline scalar_set live_before(const ws_program *program, const ws_instr *instr,
                                     scalar_set live)
{
    if (is_plainly_vector(instr))
        return live | named_sources(instr) | exec_bits(program);
    const scalar_set written = writes(program, instr);
    if (!(written & live) && is_dispensable(instr))
        return live;
    return (live & ~written) | reads(program, instr);
}

static scalar_set live_out(const ws_block *block, const scalar_set *live_in)
{
    scalar_set live = 0;
    WS_EACH_SUCC(block, WS_WAVE_EDGES, succ) {
        live |= live_in[succ->index];
    }
    return live;
}

typedef struct liveness {
    const ws_program *program;
    scalar_set *live_in; /* by block index */
} liveness;

static bool update_live_in(void *data, const ws_block *block)
{
    const liveness *state = data;
    scalar_set live = live_out(block, state->live_in);
    WS_EACH_INSTR_REVERSE(block, instr) {
        live = live_before(state->program, instr, live);
    }
    const bool has_changed = live != state->live_in[block->index];
    state->live_in[block->index] = live;
    return has_changed;
}

static void become(ws_program *program, ws_instr *instr, ws_op op, ws_operand def, unsigned count,
                   const ws_operand *srcs)
{
    ws_instr_resize(program, instr, 1, count);
    instr->op = op;
    instr->defs[0] = def;
    for (unsigned i = 0; i < count; i++)
        instr->srcs[i] = srcs[i];
}

/* Whether it saves exec and then keeps the lanes inside its source, or those outside. */
static bool is_split(const ws_program *program, const ws_instr *instr, bool *keeps_inside)
{
    *keeps_inside = instr && instr->op == WS_MASK_OP(program, S_AND_SAVEEXEC);
    return *keeps_inside || (instr && instr->op == WS_MASK_OP(program, S_AND_NOT0_SAVEEXEC));
}

static ws_op narrowing_op(const ws_program *program, bool keeps_inside)
{
    return keeps_inside ? WS_MASK_OP(program, S_AND) : WS_MASK_OP(program, S_AND_NOT1);
}

/* Entering a side that has turned out empty and then the other is entering the other. */
static bool skip_empty_side(ws_program *program, ws_instr *turn, scalar_set live)
{
    ws_instr *split = turn->prev;
    bool keeps_inside = false;
    if (!is_split(program, split, &keeps_inside) || turn->src_count != 2 || !ws_writes_exec(turn) ||
        !ws_same(turn->srcs[0], split->defs[0]))
        return false;

    const ws_operand saved = split->defs[0];
    const ws_operand condition = split->srcs[0];
    const bool by_exec =
        turn->op == WS_MASK_OP(program, S_AND_NOT1) && ws_same(turn->srcs[1], ws_exec(program));
    const bool by_condition = turn->op == narrowing_op(program, !keeps_inside) &&
                              ws_same(turn->srcs[1], condition) &&
                              !(named(saved) & named(condition));
    const ws_op other_split = keeps_inside ? WS_MASK_OP(program, S_AND_NOT0_SAVEEXEC)
                                           : WS_MASK_OP(program, S_AND_SAVEEXEC);
    if (!by_exec && !by_condition)
        return false;

    if (!(named(saved) & live))
        become(program, turn, narrowing_op(program, !keeps_inside), ws_exec(program),
               WS_OPERANDS(ws_exec(program), condition));
    else if (ws_op_exists(program->target, other_split))
        become(program, turn, other_split, saved, 1, &condition);
    else
        return false;
    ws_instr_remove(split);
    return true;
}

/* Drops the half of a saveexec that nobody wants. */
static void halve_split(ws_program *program, ws_instr *split, scalar_set live)
{
    bool keeps_inside = false;
    if (!is_split(program, split, &keeps_inside))
        return;
    const ws_operand exec = ws_exec(program);
    if (!(named(split->defs[0]) & live))
        become(program, split, narrowing_op(program, keeps_inside), exec,
               WS_OPERANDS(exec, split->srcs[0]));
    else if (!(live & (EXEC_BITS | SCC_BIT)))
        become(program, split, WS_MASK_OP(program, S_MOV), split->defs[0], 1, &exec);
}

static bool overlap(ws_operand a, ws_operand b)
{
    return ws_names_registers(a) && ws_names_registers(b) && a.reg < b.reg + ws_dwords(b) &&
           b.reg < a.reg + ws_dwords(a);
}

static bool overwrites_source(const ws_instr *instr, const ws_instr *reader)
{
    WS_EACH_DEF(instr, def) {
        WS_EACH_SRC(reader, src) {
            if (overlap(*def, *src))
                return true;
        }
    }
    return false;
}

/* The instruction that made `result`, if it could run in the place of `user` as well. */
static ws_instr *movable_maker(const ws_program *program, const ws_instr *user, ws_operand result)
{
    ws_instr *maker = user->prev;
    scalar_set read_between = 0;
    for (unsigned i = 0; maker && !(writes(program, maker) & named(result)); i++) {
        if (i == SEARCH_LIMIT || ws_writes_exec(maker))
            return NULL;
        read_between |= reads(program, maker);
        maker = maker->prev;
    }
    if (!maker || ws_writes_exec(maker) || !ws_same(maker->defs[0], result) ||
        (writes(program, maker) & read_between) || (reads(program, maker) & SCC_BIT))
        return NULL;

    for (const ws_instr *between = maker->next; between != user; between = between->next) {
        if (overwrites_source(between, maker))
            return NULL;
    }
    return maker;
}

static ws_instr *movable_comparison(const ws_program *program, const ws_instr *user,
                                    ws_operand mask)
{
    ws_instr *maker = movable_maker(program, user, mask);
    return maker && ws_op_has_kind(maker->op, WS_KIND_VALU) &&
                   ws_op_does(maker->op, WS_ISA_COMPARES)
               ? maker
               : NULL;
}

/* What is computed only to be moved to exec or m0 can be computed there. Returns what now stands in
 * the move's place. */
static ws_instr *compute_in_place(const ws_program *program, ws_instr *move, scalar_set live)
{
    if ((move->op != WS_OP_S_MOV_B32 && move->op != WS_OP_S_MOV_B64) ||
        (move->defs[0].reg != WS_REG_EXEC && move->defs[0].reg != WS_REG_M0) ||
        !named(move->srcs[0]) || move->srcs[0].reg >= WS_REG_TTMP0)
        return move;
    ws_instr *maker = movable_maker(program, move, move->srcs[0]);
    if (!maker || !ws_op_has_kind(maker->op, WS_KIND_SALU) || maker->src_count != 2 ||
        ws_op_does(maker->op, WS_ISA_ACCUMULATES | WS_ISA_SIDE_EFFECT) ||
        ws_op_machine_info(maker->op)->family != WS_ENCODING_SOP2 ||
        (writes(program, maker) & live))
        return move;

    maker->defs[0] = move->defs[0];
    ws_instr_remove(maker);
    ws_instr_insert(move->block, move, maker);
    ws_instr_remove(move);
    return maker;
}

/* A comparison can narrow exec by itself. Returns what now stands in the instruction's place. */
static ws_instr *compare_into_exec(ws_program *program, ws_instr *narrow, scalar_set live)
{
    const bool keeps_inside = narrow->op == narrowing_op(program, true);
    if ((!keeps_inside && narrow->op != narrowing_op(program, false)) || !ws_writes_exec(narrow) ||
        !ws_same(narrow->srcs[0], ws_exec(program)) || (live & (named(narrow->srcs[1]) | SCC_BIT)))
        return narrow;
    ws_instr *comparison = movable_comparison(program, narrow, narrow->srcs[1]);
    if (!comparison)
        return narrow;

    ws_isa_op op = (ws_isa_op)comparison->op;
    op = keeps_inside ? op : ws_isa_inverse(op);
    op = op == WS_ISA_NO_OP ? op : ws_isa_writing_exec(op);
    if (op == WS_ISA_NO_OP || !ws_isa_has(program->target, op))
        return narrow;

    comparison->op = (ws_op)op;
    if (ws_target_has(program->target, WS_FEATURE_CMPX_EXEC_ONLY))
        comparison->defs[0] = ws_absent();
    ws_instr_remove(comparison);
    ws_instr_insert(narrow->block, narrow, comparison);
    ws_instr_remove(narrow);
    return comparison;
}

/* A fresh comparison in vcc holds only active lanes, so a branch can test it without their `and`
 * with exec. Returns whether that has gone. */
static bool branch_on_vcc(const ws_program *program, ws_instr *test, scalar_set live_at_end)
{
    ws_instr *branch = test->next;
    if (test->op != WS_MASK_OP(program, S_AND) || !branch ||
        (branch->op != WS_OP_S_CBRANCH_SCC0 && branch->op != WS_OP_S_CBRANCH_SCC1) ||
        (branch->next && branch->next->op != WS_OP_S_BRANCH) ||
        (writes(program, test) & (live_at_end | EXEC_BITS)) || !ws_is_register(test->srcs[0]) ||
        test->srcs[0].reg != WS_REG_VCC || !ws_same(test->srcs[1], ws_exec(program)) ||
        !movable_comparison(program, test, test->srcs[0]))
        return false;
    branch->op = branch->op == WS_OP_S_CBRANCH_SCC0 ? WS_OP_S_CBRANCH_VCCZ : WS_OP_S_CBRANCH_VCCNZ;
    ws_instr_remove(test);
    return true;
}

/* Returns what is live at its start. */
static scalar_set tidy_block(ws_program *program, const ws_block *block, scalar_set live_at_end)
{
    scalar_set live = live_at_end;
    for (ws_instr *instr = block->last, *earlier = NULL; instr; instr = earlier) {
        ws_prefetch(instr, -1);
        earlier = instr->prev;
        if (!ws_op_has_kind(instr->op, WS_KIND_SALU)) {
            live = live_before(program, instr, live);
            continue;
        }
        const scalar_set written = writes(program, instr);
        if (!(written & live) && is_dispensable(instr)) {
            ws_instr_remove(instr);
            continue;
        }
        if (branch_on_vcc(program, instr, live_at_end)) {
            live = live_before(program, earlier->next, live_at_end);
            continue;
        }
        instr = compute_in_place(program, instr, live);
        if ((written & EXEC_BITS) && ws_writes_exec(instr)) {
            if (!skip_empty_side(program, instr, live))
                halve_split(program, instr, live);
            instr = compare_into_exec(program, instr, live);
        }
        earlier = instr->prev;
        live = live_before(program, instr, live);
    }
    return live;
}

static ws_status run(ws_context *context, ws_program *program)
{
    ws_arena *arena = ws_scratch(context);
    liveness state = {program, WS_NEW_ARRAY(arena, scalar_set, program->blocks.count)};
    ws_flow_backward(program, arena, WS_WAVE_EDGES, update_live_in, &state);
    WS_EACH_BLOCK_REVERSE(program, block) {
        state.live_in[block->index] = tidy_block(program, block, live_out(block, state.live_in));
    }
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "tidy-masks", .summary = "drop and merge the instructions that handle exec",
               .required = "physical", .forbidden = "waits hazards layout",
               .preserved = ws_control_flow_analyses, .run = run);
