/* Puts a function's blocks in the order that the IR wants, and finds their dominators.
 *
 * The order is the reverse of a depth-first postorder that enters a construct's merge block first,
 * then its continue target, and then the branch's targets from the last written to the first. So a
 * merge block follows its whole construct, and a block that breaks stays within its loop. */
#include "flow.h"

#include <stdlib.h>

typedef struct visit {
    block *block;
    block *structure[2]; /* the merge block and the continue target */
    uint32_t step;
} visit;

block *label_at(reader *r, const function *owner, uint32_t at)
{
    const entity *e = entity_of(r, word(r, at));
    if (e->kind != ENTITY_LABEL || e->block->function != owner)
        fail(r, "%%%u is not a label of this function", word(r, at));
    return e->block;
}

static int later_first(const void *a, const void *b)
{
    const block *first = *(block *const *)a, *second = *(block *const *)b;
    return (first->start < second->start) - (first->start > second->start);
}

static void find_successors(reader *r, block *b)
{
    fetch(r, b->terminator);
    const SpvOp opcode = r->in.opcode;
    if (opcode == SpvOpBranch) {
        WS_PUSH(r->arena, b->successors, label_at(r, b->function, 1));
    } else if (opcode == SpvOpBranchConditional) {
        WS_PUSH(r->arena, b->successors, label_at(r, b->function, 2));
        WS_PUSH(r->arena, b->successors, label_at(r, b->function, 3));
    } else if (opcode == SpvOpSwitch) {
        const uint32_t step = 1 + b->literal_words;
        word(r, 2);
        for (uint32_t at = 2; at < r->in.count; at += step)
            WS_PUSH(r->arena, b->successors, label_at(r, b->function, at));
    }
    if (b->successors.count > 1)
        qsort(b->successors.items, b->successors.count, sizeof(block *), later_first);
}

static visit enter(reader *r, block *b)
{
    visit v = {.block = b};
    b->visited = true;
    if (b->merge) {
        fetch(r, b->merge);
        v.structure[0] = label_at(r, b->function, 1);
        if (r->in.opcode == SpvOpLoopMerge)
            v.structure[1] = label_at(r, b->function, 2);
    }
    find_successors(r, b);
    return v;
}

/* Fills the order from its end, and returns the first position used. */
static uint32_t search(reader *r, function *fn)
{
    uint32_t position = fn->blocks.count;
    visit *stack = WS_NEW_ARRAY(r->arena, visit, fn->blocks.count);
    uint32_t depth = 0;
    stack[depth++] = enter(r, fn->blocks.items[0]);

    while (depth > 0) {
        visit *v = &stack[depth - 1];
        block *b = v->block;
        const uint32_t step = v->step++;
        if (step == 1 && v->structure[1])
            b->loop_end = position;
        if (step == 2 + b->successors.count) {
            b->position = --position;
            fn->order[position] = b;
            depth--;
            continue;
        }
        block *next = step < 2 ? v->structure[step] : b->successors.items[step - 2];
        if (next && !next->visited)
            stack[depth++] = enter(r, next);
    }
    return position;
}

static block *common_dominator(reader *r, block *a, block *b)
{
    while (a != b) {
        spend(r, 1);
        if (a->position > b->position)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* Edges back can be ignored, since flow.c lets a loop be entered only at its header. Taking each
 * block's predecessors from the last to the first keeps a long run of breaks linear. */
static void find_dominators(reader *r, function *fn)
{
    typedef struct predecessor {
        block *block;
        const struct predecessor *earlier;
    } predecessor;
    const predecessor **latest = WS_NEW_ARRAY(r->arena, const predecessor *, fn->blocks.count);

    for (uint32_t at = fn->first_position; at < fn->blocks.count; at++) {
        block *b = fn->order[at];
        for (const predecessor *p = latest[at]; p; p = p->earlier)
            b->dominator = b->dominator ? common_dominator(r, b->dominator, p->block) : p->block;
        if (!b->dominator && at != fn->first_position)
            continue;
        for (uint32_t i = 0; i < b->successors.count; i++) {
            const uint32_t to = b->successors.items[i]->position;
            predecessor *p = WS_NEW(r->arena, predecessor);
            *p = (predecessor){b, latest[to]};
            latest[to] = p;
        }
    }
}

static void number_dominator_tree(reader *r, function *fn)
{
    for (uint32_t at = fn->blocks.count; at-- > fn->first_position;) {
        block *b = fn->order[at];
        b->tree.size++;
        if (b->dominator)
            b->dominator->tree.size += b->tree.size;
    }

    uint32_t *numbered = WS_NEW_ARRAY(r->arena, uint32_t, fn->blocks.count);
    for (uint32_t at = fn->first_position; at < fn->blocks.count; at++) {
        block *b = fn->order[at];
        if (!b->dominator)
            continue;
        b->tree.start = b->dominator->tree.start + 1 + numbered[b->dominator->position];
        numbered[b->dominator->position] += b->tree.size;
    }
}

void order_blocks(reader *r, function *fn)
{
    require(r, fn->blocks.count > 0, "the function has no body");
    fn->order = WS_NEW_ARRAY(r->arena, block *, fn->blocks.count);
    fn->first_position = search(r, fn);
    find_dominators(r, fn);
    number_dominator_tree(r, fn);
}
