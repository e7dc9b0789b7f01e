/* Translates control flow, inlining calls on the way.
 *
 * Blocks are visited in the order of order.c, and IR blocks are only ever appended. A branch leaves
 * a *departure* at its target, with the values for the target's phis. When the walk gets there, it
 * skips a block that has no departure, carries on in the current IR block if that holds the only
 * one, and otherwise joins them. A branch back to a header departs for the loop's one latch. */
#include "flow.h"
#include "memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORK_PER_BLOCK = 16,
};

typedef struct loop {
    uint32_t end; /* the position after its last block */
    uint32_t first_ir_block;
    destination latch;
} loop;

/* The call that is being inlined. */
typedef struct frame {
    function *function;
    loop *loop; /* the innermost; the function's body counts as one that never repeats */
    destination exit;
} frame;

typedef struct switch_case {
    block *target;
    uint64_t literal;
    const ws_operand *carried;
    bool is_default;
} switch_case;

/* A switch is a chain of tests, each right before its target, like a chain of `else if`. */
typedef struct open_switch {
    struct open_switch *next;
    ws_operand selector;
    const switch_case *cases, *end; /* those not yet tested, sorted by position */
    destination test;
    uint32_t origin;
} open_switch;

static void read_blocks(reader *r, frame *fr, uint32_t from, uint32_t to);

static void go_to_block(reader *r, block *b)
{
    r->block = b;
    r->scope = r->activation->scope = b->tree;
}

static ws_block *start_ir_block(reader *r)
{
    spend(r, WORK_PER_BLOCK);
    r->f->at.block = ws_block_new(r->program, NULL);
    return r->f->at.block;
}

static void depart(reader *r, destination *to, const ws_operand *carried)
{
    WS_PUSH(r->arena, to->departures, (departure){r->f->at.block, BY_JUMP, carried});
}

/* Starts the block for one side of a branch. */
static ws_block *take_side(reader *r, departure side)
{
    ws_block *b = start_ir_block(r);
    ws_edges *out = &side.from->edges[WS_LANE_EDGES];
    ws_edge_add(r->program, WS_LANE_EDGES, side.from, b);
    if (side.way == BY_TRUE_SIDE && out->succ_count == 2) {
        out->succs[1] = out->succs[0];
        out->succs[0] = b;
    }
    return b;
}

/* Ends the block in a branch, carries on along one side, and returns the other. */
static departure fork_on(reader *r, ws_operand condition, bool true_side_first, uint16_t flags)
{
    ws_block *from = r->f->at.block;
    ws_build_into(&r->f->at, WS_OP_BRANCH, ws_absent(), 1, &condition)->flags = flags;
    take_side(r, (departure){.from = from, .way = true_side_first ? BY_TRUE_SIDE : BY_FALSE_SIDE});
    return (departure){.from = from, .way = true_side_first ? BY_FALSE_SIDE : BY_TRUE_SIDE};
}

static ws_operand join_part(reader *r, const departure *all, uint32_t count, uint32_t part)
{
    const ws_operand first = all[0].carried[part];
    uint32_t agreeing = 1;
    while (agreeing < count && ws_same(all[agreeing].carried[part], first))
        agreeing++;
    if (agreeing == count)
        return first;

    ws_instr *phi =
        ws_build_phi(r->program, r->f->at.block, WS_LANE_EDGES, ws_type_of(first), count);
    phi->origin = r->f->at.origin;
    for (uint32_t i = 0; i < count; i++)
        phi->srcs[i] = all[i].carried[part];
    return phi->defs[0];
}

/* Moves the cursor to where the departures meet, and gives what they carry. False if there are
 * none. */
static bool arrive(reader *r, const frame *fr, destination *at, const ws_operand **carried)
{
    departure *all = at->departures.items;
    const uint32_t count = at->departures.count;
    if (count == 0)
        return false;
    at->departures.count = 0;

    for (uint32_t i = 0; i < count; i++) {
        require(r, all[i].from->index >= fr->loop->first_ir_block,
                "control flow is not structured: a loop is entered from the side");
        if (all[i].way != BY_JUMP)
            all[i].from = take_side(r, all[i]);
    }
    *carried = all[0].carried;
    if (count == 1 && all[0].from == r->program->last)
        return true;

    ws_block *meeting = start_ir_block(r);
    for (uint32_t i = 0; i < count; i++) {
        ws_builder end = {.program = r->program, .block = all[i].from, .origin = r->f->at.origin};
        ws_build_jump(&end, meeting);
    }
    spend(r, (uint64_t)count * at->part_count);
    ws_operand *joined = new_parts(r, at->part_count);
    for (uint32_t part = 0; part < at->part_count; part++)
        joined[part] = join_part(r, all, count, part);
    *carried = joined;
    return true;
}

/* Phis. */

static uint32_t count_phi_parts(reader *r, const block *b)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < b->phis.count; i++) {
        fetch(r, b->phis.items[i]);
        count += part_count(r, type_at(r, 1));
        require(r, count <= MAX_PARTS, "the block's phis are too large");
    }
    return count;
}

/* What the phis of `to` take from the current block. */
static const ws_operand *carry(reader *r, block *to)
{
    if (to->phis.count == 0)
        return NULL;
    const uint32_t resume = r->in.offset;
    to->entry.part_count = count_phi_parts(r, to);
    ws_operand *carried = new_parts(r, to->entry.part_count), *next = carried;
    for (uint32_t i = 0; i < to->phis.count; i++) {
        fetch(r, to->phis.items[i]);
        uint32_t at = 3;
        while (at + 1 < r->in.count && r->in.words[at + 1] != r->block->id)
            at += 2;
        if (at + 1 >= r->in.count)
            fail(r, "the phi has no value for its predecessor %%%u", r->block->id);
        spend(r, 1 + at / 32);

        const type *t = type_at(r, 1);
        memcpy(next, parts_at(r, at, t), t->part_count * sizeof(ws_operand));
        next += t->part_count;
    }
    fetch(r, resume);
    return carried;
}

/* Terminators. */

static bool leads_back(const reader *r, const block *to)
{
    return to->position <= r->block->position;
}

static destination *destination_of(reader *r, block *to)
{
    if (!leads_back(r, to))
        return &to->entry;
    require(r, to->loop, "control flow is not structured: a branch leads back, but to no loop");
    return &to->loop->latch;
}

static bool leaves_loop(const reader *r, const frame *fr, const block *to)
{
    return leads_back(r, to) ? to->loop != fr->loop : to->position >= fr->loop->end;
}

static void jump(reader *r, block *to)
{
    depart(r, destination_of(r, to), carry(r, to));
}

/* The source's wishes, if the block's merge instruction is this one. */
static uint32_t control_mask(reader *r, const block *b, SpvOp opcode)
{
    if (!b->merge)
        return 0;
    const uint32_t resume = r->in.offset;
    fetch(r, b->merge);
    const uint32_t mask = r->in.opcode == opcode ? word(r, opcode == SpvOpLoopMerge ? 3 : 2) : 0;
    fetch(r, resume);
    return mask;
}

static uint16_t branch_flags(reader *r)
{
    const uint32_t mask = control_mask(r, r->block, SpvOpSelectionMerge);
    if (mask & SpvSelectionControlDontFlattenMask)
        return WS_INSTR_DONT_FLATTEN;
    return (mask & SpvSelectionControlFlattenMask) ? WS_INSTR_FLATTEN : 0;
}

/* The sides of a branch must lie in its loop, so one that leaves the loop gets its block at once.
 */
static uint32_t side_rank(const reader *r, const frame *fr, const block *to)
{
    if (leaves_loop(r, fr, to))
        return 0;
    return leads_back(r, to) ? UINT32_MAX : to->position;
}

/* Whether this is a loop's first branch, and leads out of it to `to` on the first trip. */
static bool leaves_at_once(const reader *r, const frame *fr, ws_operand condition, bool truth,
                           const block *to)
{
    const uint32_t header = fr->loop->first_ir_block;
    return header > 0 && r->f->at.block->index == header && leaves_loop(r, fr, to) &&
           is_on_first_trip(r, condition, truth);
}

static void read_branch(reader *r, const frame *fr)
{
    const ws_operand condition = *vector_at(r, 1, TYPE_BOOL, 1);
    block *if_true = label_at(r, fr->function, 2), *if_false = label_at(r, fr->function, 3);
    if (!ws_is_value(condition) || if_true == if_false) {
        jump(r, ws_equals(condition, 1) ? if_true : if_false);
        return;
    }

    const bool true_first = side_rank(r, fr, if_true) <= side_rank(r, fr, if_false);
    block *first = true_first ? if_true : if_false, *second = true_first ? if_false : if_true;
    if (leaves_at_once(r, fr, condition, true_first, first)) {
        jump(r, first);
        return;
    }

    const ws_operand *carried = carry(r, second);
    departure other = fork_on(r, condition, true_first, branch_flags(r));
    jump(r, first);

    if (leaves_loop(r, fr, second))
        other = (departure){.from = take_side(r, other), .way = BY_JUMP};
    other.carried = carried;
    destination *to = destination_of(r, second);
    WS_PUSH(r->arena, to->departures, other);
}

static ws_operand matches(reader *r, const open_switch *s, const switch_case *from,
                          const switch_case *to)
{
    ws_operand any = ws_constant(0, 1);
    for (const switch_case *c = from; c < to; c++) {
        spend(r, 1);
        any =
            ws_ior(r->f, any, ws_ieq(r->f, s->selector, ws_constant(c->literal, s->selector.bits)));
    }
    return any;
}

static void test_next_target(reader *r, open_switch *s)
{
    const switch_case *first = s->cases, *rest = first;
    bool is_default = false;
    for (; rest < s->end && rest->target == first->target; rest++)
        is_default |= rest->is_default;

    if (rest < s->end) {
        r->f->at.origin = s->origin;
        const ws_operand taken =
            is_default ? ws_inot(r->f, matches(r, s, rest, s->end)) : matches(r, s, first, rest);
        WS_PUSH(r->arena, s->test.departures, fork_on(r, taken, true, 0));
        s->cases = rest;
        s->next = rest->target->switches;
        rest->target->switches = s;
    }
    depart(r, &first->target->entry, first->carried);
}

static int compare_cases(const void *a, const void *b)
{
    const switch_case *x = a, *y = b;
    if (x->target != y->target)
        return x->target->position < y->target->position ? -1 : 1;
    return (x->literal > y->literal) - (x->literal < y->literal);
}

static switch_case *read_cases(reader *r, const frame *fr, uint32_t count)
{
    const uint32_t words = r->block->literal_words;
    switch_case *cases = WS_NEW_ARRAY(r->arena, switch_case, count);
    spend(r, count);
    for (uint32_t i = 0, at = 2; i < count; i++, at += 1 + words) {
        block *target = label_at(r, fr->function, at);
        require(r, !leads_back(r, target) && !leaves_loop(r, fr, target),
                "control flow is not structured: a case lies outside its switch");
        cases[i] = (switch_case){.target = target, .is_default = i == 0};
        if (i > 0)
            cases[i].literal =
                word(r, at - words) | (words == 2 ? (uint64_t)word(r, at - 1) << 32 : 0);
    }
    return cases;
}

static void read_switch(reader *r, const frame *fr)
{
    const ws_operand selector = *vector_at(r, 1, TYPE_INT, 1);
    const uint32_t count = r->block->successors.count;
    switch_case *cases = read_cases(r, fr, count);
    if (!ws_is_value(selector)) {
        uint32_t chosen = count - 1;
        while (chosen > 0 && !ws_equals(selector, cases[chosen].literal))
            chosen--;
        jump(r, cases[chosen].target);
        return;
    }

    qsort(cases, count, sizeof(switch_case), compare_cases);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || cases[i].target != cases[i - 1].target)
            cases[i].carried = carry(r, cases[i].target);
    }
    open_switch *s = WS_NEW(r->arena, open_switch);
    *s = (open_switch){
        .selector = selector, .cases = cases, .end = cases + count, .origin = r->in.offset};
    test_next_target(r, s);
}

static void read_terminator(reader *r, frame *fr)
{
    switch (r->in.opcode) {
    case SpvOpBranch:
        jump(r, label_at(r, fr->function, 1));
        break;
    case SpvOpBranchConditional:
        read_branch(r, fr);
        break;
    case SpvOpSwitch:
        read_switch(r, fr);
        break;
    case SpvOpReturnValue:
        depart(r, &fr->exit, parts_at(r, 1, fr->function->result));
        break;
    case SpvOpReturn:
    case SpvOpUnreachable:
        depart(r, &fr->exit, undefined_parts(r, fr->function->result));
        break;
    default:
        demote(r);
        depart(r, r->end, NULL);
        break;
    }
}

/* Calls. */

static void nest(reader *r)
{
    require(r, ++r->nesting <= MAX_NESTING, "loops and calls are nested too deeply");
}

/* False if the function never returns. */
static bool inline_function(reader *r, function *fn, entity **arguments, const ws_operand **result)
{
    require(r, !fn->active, "a function calls itself");
    if (!fn->order)
        order_blocks(r, fn);
    nest(r);
    fn->active = true;
    r->call = ++r->call_count;
    activation *caller = r->activation;
    r->activation = WS_NEW(r->arena, activation);
    go_to_block(r, fn->blocks.items[0]);
    for (uint32_t i = 0; i < fn->parameters.count; i++) {
        fetch(r, fn->parameters.items[i]);
        define_copy(r, arguments[i]);
    }

    loop body = {.end = fn->blocks.count};
    frame fr = {.function = fn, .loop = &body, .exit.part_count = part_count(r, fn->result)};
    depart(r, &r->block->entry, NULL);
    read_blocks(r, &fr, fn->first_position, fn->blocks.count);

    fn->active = false;
    r->activation->has_returned = true;
    r->activation = caller;
    r->nesting--;
    return arrive(r, &fr, &fr.exit, result);
}

static function *function_of(reader *r, uint32_t id, uint32_t argument_count)
{
    const entity *e = entity_of(r, id);
    if (e->kind != ENTITY_FUNCTION)
        fail(r, "%%%u is not a function, or the module is cut off", id);
    if (e->function->parameters.count != argument_count)
        fail(r, "function %%%u has %u parameters, but gets %u arguments", id,
             e->function->parameters.count, argument_count);
    return e->function;
}

static bool read_call(reader *r)
{
    function *callee = function_of(r, word(r, 3), r->in.count - 4);
    entity **arguments = WS_NEW_ARRAY(r->arena, entity *, callee->parameters.count);
    spend(r, WORK_PER_BLOCK + callee->parameters.count);
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        arguments[i] = value_at(r, 4 + i);

    const uint32_t offset = r->in.offset, call = r->call;
    block *b = r->block;
    const ws_operand *result = NULL;
    const bool returns = inline_function(r, callee, arguments, &result);
    r->call = call;
    go_to_block(r, b);
    fetch(r, offset);
    if (returns)
        define(r, result, callee->result->part_count);
    return returns;
}

/* Blocks and loops. */

static void read_block(reader *r, frame *fr, block *b, const ws_operand *phi_parts)
{
    go_to_block(r, b);
    for (uint32_t offset = b->start; offset < b->terminator;) {
        offset = fetch(r, offset);
        spend(r, 1 + r->in.count / 16);
        const SpvOp opcode = r->in.opcode;
        if (opcode == SpvOpPhi) {
            const uint32_t count = type_at(r, 1)->part_count;
            define(r, phi_parts, count);
            phi_parts += count;
        } else if (opcode == SpvOpFunctionCall) {
            if (!read_call(r))
                return;
        } else if (opcode != SpvOpSelectionMerge && opcode != SpvOpLoopMerge) {
            read_operation(r);
        }
    }
    fetch(r, b->terminator);
    read_terminator(r, fr);
}

static uint16_t latch_flags(reader *r, const block *header)
{
    const uint32_t mask = control_mask(r, header, SpvOpLoopMerge);
    if (mask & SpvLoopControlDontUnrollMask)
        return WS_INSTR_DONT_UNROLL;
    return (mask & SpvLoopControlUnrollMask) ? WS_INSTR_UNROLL : 0;
}

static void close_loop(reader *r, frame *fr, const block *header, ws_block *ir_header,
                       const ws_operand *phi_parts)
{
    const ws_operand *repeated = NULL;
    fetch(r, header->merge);
    const bool repeats = arrive(r, fr, &fr->loop->latch, &repeated);
    if (repeats)
        ws_build_jump(&r->f->at, ir_header)->flags = latch_flags(r, header);

    for (uint32_t i = 0; i < header->entry.part_count; i++) {
        ws_instr *phi = ws_definition(r->program, phi_parts[i]);
        if (repeats)
            phi->srcs[1] = repeated[i];
        else
            phi->src_count = 1;
    }
    ws_ssa_close_loop(r->ssa, ir_header);
}

static void read_loop(reader *r, frame *fr, block *header, const ws_operand *initial)
{
    ws_builder preheader = r->f->at;
    ws_block *ir_header = start_ir_block(r);
    ws_build_jump(&preheader, ir_header);
    ws_ssa_open_loop(r->ssa, ir_header);

    const uint32_t count = header->entry.part_count;
    ws_operand *phi_parts = new_parts(r, count);
    for (uint32_t i = 0; i < count; i++) {
        ws_instr *phi =
            ws_build_phi(r->program, ir_header, WS_LANE_EDGES, ws_type_of(initial[i]), 2);
        phi->origin = header->phis.items[0];
        phi->srcs[0] = initial[i];
        phi->srcs[1] = phi_parts[i] = phi->defs[0];
    }

    loop *outer = fr->loop;
    loop inner = {header->loop_end, ir_header->index, .latch.part_count = count};
    const uint32_t outer_serial = r->loop;
    nest(r);
    header->loop = fr->loop = &inner;
    r->loop = ++r->loop_count;
    read_block(r, fr, header, phi_parts);
    read_blocks(r, fr, header->position + 1, inner.end);
    close_loop(r, fr, header, ir_header, phi_parts);
    header->loop = NULL;
    fr->loop = outer;
    r->loop = outer_serial;
    r->nesting--;
}

static void read_blocks(reader *r, frame *fr, uint32_t from, uint32_t to)
{
    for (uint32_t position = from; position < to;) {
        block *b = fr->function->order[position++];
        const ws_operand *carried = NULL;
        spend(r, 1);
        while (b->switches) {
            open_switch *s = b->switches;
            b->switches = s->next;
            arrive(r, fr, &s->test, &carried);
            test_next_target(r, s);
        }

        if (!arrive(r, fr, &b->entry, &carried))
            continue;
        if (b->loop_end) {
            read_loop(r, fr, b, carried);
            position = b->loop_end;
        } else {
            read_block(r, fr, b, carried);
        }
    }
}

void read_entry_point(reader *r)
{
    r->in.offset = 0;
    const ws_operand *result = NULL;
    r->end = WS_NEW(r->arena, destination);
    if (inline_function(r, function_of(r, r->entry_id, 0), NULL, &result))
        depart(r, r->end, NULL);

    const frame outside = {.loop = &(loop){0}};
    if (!arrive(r, &outside, r->end, &result))
        return;
    write_outputs(r);
    ws_build(&r->f->at, WS_OP_END, 0, 0);
}
