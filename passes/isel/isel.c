/* Instruction selection: one sweep that replaces each generic instruction by machine instructions.
 *
 * Every generic value gets a home: SGPRs if it is uniform and the scalar unit can compute it, a
 * lane mask if it is a boolean, VGPRs otherwise. Users that need it elsewhere get a copy
 * (operands.c). Selection is one to one, and leaves patterns over several instructions to the
 * combine slot. It makes some values on the chance that they are wanted, and drops the unused ones
 * at the end. */
#include "isel.h"

#include <wavesmith/kit/access.h>
#include <wavesmith/kit/values.h>

enum {
    STATE_ROBUST,
};

static const ws_option state_keys[] = {
    [STATE_ROBUST] = WS_STATE_ROBUST,
    WS_OPTION_END,
};

static void select_branch(selector *s, const ws_instr *instr)
{
    ws_operand tested;
    if (s->divergence.blocks[s->at.block->index].splits) {
        tested = source(s, instr->srcs[0]);
        if (!ws_is_value(tested))
            tested = copy_as(s, ws_mask(s->program), tested);
    } else {
        const condition uniform = test(s, instr->srcs[0]);
        if (uniform.is_negated)
            ws_swap_successors(s->at.block, WS_LANE_EDGES);
        tested = uniform.scc;
    }
    WS_BUILD_INTO(&s->at, WS_OP_BRANCH, ws_absent(), tested)->flags = instr->flags;
}

static ws_operand select_value(selector *s, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_ARGUMENT:
        return select_argument(s, instr);
    case WS_OP_CONSTANT_DATA:
        return ws_build_value(&s->at, WS_OP_CONSTANT_DATA, ws_scalar(64), 0, NULL);
    case WS_OP_BUFFER_SIZE:
        return piece(s, source(s, instr->srcs[0]), 2, 32);
    case WS_OP_PARAMETER:
        return select_parameter(s, instr);
    case WS_OP_IS_HELPER:
        return ws_build_value(&s->at, WS_OP_IS_HELPER, ws_mask(s->program), 0, NULL);
    case WS_OP_SELECT:
        return select_select(s, instr);
    case WS_OP_PACK:
        return select_pack(s, instr);
    case WS_OP_EXTRACT:
        return select_extract(s, instr);
    case WS_OP_ZEXT:
    case WS_OP_SEXT:
        return select_extension(s, instr);
    case WS_OP_U2F:
    case WS_OP_S2F:
        return select_float(s, instr);
    case WS_OP_REDUCE:
    case WS_OP_INCLUSIVE_SCAN:
    case WS_OP_EXCLUSIVE_SCAN:
        return select_reduction(s, instr);
    default:
        break;
    }

    if (!ws_op_is(instr->op, WS_OP_IS_ALU))
        return select_lane_operation(s, instr);
    if (instr->srcs[0].bits == 1)
        return select_logic(s, instr);
    if (ws_op_is(instr->op, WS_OP_IS_COMPARISON))
        return select_comparison(s, instr);
    return ws_op_is(instr->op, WS_OP_IS_FLOAT) ? select_float(s, instr) : select_integer(s, instr);
}

static bool select_instr(selector *s, const ws_instr *instr, phi_list *phis)
{
    s->at.origin = instr->origin;
    s->at.flags = instr->flags & (WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS);

    if (ws_op_is_machine(instr->op))
        return select_intrinsic(s, instr);

    switch (instr->op) {
    case WS_OP_DEMOTE:
        WS_BUILD_INTO(&s->at, WS_OP_DEMOTE, ws_absent(), source(s, instr->srcs[0]));
        return true;
    case WS_OP_DROP_HELPERS:
    case WS_OP_JUMP:
    case WS_OP_BARRIER:
        ws_instr_insert(s->at.block, NULL, ws_instr_clone(s->program, instr));
        return true;
    case WS_OP_END:
        return select_end(s, instr);
    case WS_OP_BRANCH:
        select_branch(s, instr);
        return true;
    case WS_OP_LOAD:
    case WS_OP_STORE:
    case WS_OP_ATOMIC:
        return select_access(s, instr);
    case WS_OP_PHI:
        if (instr->src_count > 1) {
            s->homes[instr->defs[0].value] = select_phi(s, instr, phis);
            return true;
        }
        __attribute__((fallthrough));
    case WS_OP_COPY:
        for (unsigned i = 0; i < instr->def_count; i++)
            s->homes[instr->defs[i].value] = source(s, instr->srcs[i]);
        return true;
    default:
        if (instr->def_count != 1)
            return false;
        s->homes[instr->defs[0].value] = select_value(s, instr);
        return !ws_is_absent(s->homes[instr->defs[0].value]);
    }
}

static ws_status select_block(selector *s, const ws_block *from, phi_list *phis)
{
    ws_block *block = s->program->blocks.items[from->index];
    s->at = ws_at_end(s->program, block);
    s->last_tested = ws_absent();
    if (block == s->program->first)
        emit_start(s);

    WS_EACH_INSTR(from, generic) {
        if (!select_instr(s, generic, phis))
            return ws_fail(s->context, generic, "%s has no instruction for this %s",
                           s->target->name, ws_op_name(generic->op));
    }
    return WS_CHANGED;
}

static void copy_graph(ws_program *program, const ws_program *generic)
{
    program->first = program->last = NULL;
    program->blocks.items = WS_NEW_ARRAY(program->arena, ws_block *, generic->blocks.count);
    program->blocks.capacity = generic->blocks.count;
    program->blocks.count = 0;
    for (uint32_t i = 0; i < generic->blocks.count; i++)
        ws_block_new(program, NULL);

    WS_EACH_BLOCK(generic, old) {
        ws_edges *edges = &program->blocks.items[old->index]->edges[WS_LANE_EDGES];
        WS_EACH_PRED(old, WS_LANE_EDGES, pred) {
            WS_PUSH(program->arena, edges->preds, program->blocks.items[pred->index]);
        }
        WS_EACH_SUCC(old, WS_LANE_EDGES, succ) {
            edges->succs[edges->succ_count++] = program->blocks.items[succ->index];
        }
    }
}

/* Few vector instructions can read two scalars. The one to copy to a VGPR is the one that meets
 * others most often. */
static uint32_t *count_rivals(const selector *s)
{
    uint32_t *rivals = WS_NEW_ARRAY(ws_scratch(s->context), uint32_t, s->generic.value_count);
    WS_EACH_BLOCK(&s->generic, block) {
        WS_EACH_INSTR(block, instr) {
            if (!ws_op_is(instr->op, WS_OP_IS_FLOAT) || instr->src_count < 2)
                continue;
            const ws_operand a = instr->srcs[0], b = instr->srcs[1];
            if (ws_is_value(a) && ws_is_value(b) && !ws_diverges(&s->divergence, a) &&
                !ws_diverges(&s->divergence, b)) {
                rivals[a.value]++;
                rivals[b.value]++;
            }
        }
    }
    return rivals;
}

uint32_t rivals_of(selector *s, ws_operand scalar)
{
    if (!s->rivals)
        s->rivals = count_rivals(s);
    return s->rivals[forms_of(s, scalar)->generic];
}

bool is_used(selector *s, ws_operand generic)
{
    if (!s->uses)
        s->uses = ws_count_uses(&s->generic, ws_scratch(s->context));
    return s->uses[generic.value] > 0;
}

/* The generic program stays whole, for the analyses to look at. The machine program gets blocks of
 * its own, with the same indices, and values numbered afresh, which keeps later tables dense. */
static void set_generic_program_aside(selector *s)
{
    ws_program *program = s->program;
    s->divergence = *ws_get_divergence(program);
    s->dominance = ws_get_dominance(program, WS_LANE_EDGES);
    s->loops = ws_get_loops(program);
    s->generic = *program;
    s->divergence.program = &s->generic;
    s->ranges = ws_ranges_new(&s->generic, ws_scratch(s->context));
    s->homes = WS_NEW_ARRAY(ws_scratch(s->context), ws_operand, program->value_count);
    WS_RESERVE(ws_scratch(s->context), s->forms, program->value_count);

    copy_graph(program, &s->generic);
    program->definitions = NULL;
    program->value_count = program->value_capacity = 0;
    ws_reserve_value(program, 0);
    program->level = WS_LEVEL_VIRTUAL;
}

static ws_status run(ws_context *context, ws_program *program)
{
    selector s = {
        .context = context,
        .program = program,
        .target = program->target,
        .vector_class = WS_CLASS_VECTOR,
        .is_robust = ws_state_bool(context, STATE_ROBUST),
        .has_scalar_floats = ws_op_exists(program->target, WS_OP_S_MUL_F32),
        .prefers_unfused = !(program->interface.float_mode & WS_FLOAT_DENORMALS_32) &&
                           ws_op_exists(program->target, WS_OP_V_MAD_F32) &&
                           !ws_op_exists(program->target, WS_OP_V_FMAC_F32),
    };
    set_generic_program_aside(&s);

    phi_list phis = {0};
    WS_EACH_BLOCK(&s.generic, block) {
        if (select_block(&s, block, &phis) == WS_FAILED)
            return WS_FAILED;
    }
    for (uint32_t i = 0; i < phis.count; i++)
        select_phi_sources(&s, phis.items[i]);

    ws_remove_dead_code(program, ws_scratch(context));
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "isel", .summary = "choose machine opcodes, scalar ones for uniform values",
               .state = state_keys, .required = "generic inputs legal arguments",
               .provided = "virtual", .invalidated = "generic", .run = run);
