/* One quick walk over the functions, before any is translated. It finds their blocks, and learns
 * enough about each Function and Private variable to choose its home:
 *
 * - one that is never indexed dynamically can be SSA values;
 * - one that only ever holds one constant can be a table.
 *
 * Pointers to such variables can only be indexed, copied and passed to functions. A derived pointer
 * shares its variable's `usage`, and an argument's is merged with its parameter's. */
#include "flow.h"

#include <wavesmith/kit/bitset.h>

typedef struct survey {
    function *function;
    block *block;
    WS_LIST(uint32_t) calls;
    ws_bitset *wide; /* the IDs of 64-bit values made in functions */
} survey;

usage *usage_of(const entity *e)
{
    usage *u = e->usage;
    while (u && u->merged_into) {
        if (u->merged_into->merged_into)
            u->merged_into = u->merged_into->merged_into;
        u = u->merged_into;
    }
    return u;
}

/* Operands are checked when they are translated; here anything odd just has no usage. */
static entity *peek(reader *r, uint32_t at)
{
    return at < r->in.count ? known_entity(r, r->in.words[at]) : NULL;
}

static usage *use(reader *r, uint32_t at)
{
    const entity *e = peek(r, at);
    usage *u = e ? usage_of(e) : NULL;
    if (u)
        u->referenced = true;
    return u;
}

/* No function has been translated yet, so only global values exist. */
static bool is_constant(const entity *e)
{
    return e && e->kind == ENTITY_VALUE && e->type->kind != TYPE_POINTER;
}

static void note_store(usage *u, entity *value)
{
    if (!u)
        return;
    if (is_constant(value) && (!u->constant || u->constant == value))
        u->constant = value;
    else
        u->modified = true;
}

static void note_derived_pointer(reader *r)
{
    usage *u = use(r, 3);
    if (!u)
        return;
    entity_of(r, word(r, 2))->usage = u;
    for (uint32_t at = 4; at < r->in.count; at++)
        u->indexed_dynamically |= !is_constant(peek(r, at));
}

static void note_new_pointer(reader *r)
{
    if (type_at(r, 1)->kind != TYPE_POINTER)
        return;
    entity *e = entity_of(r, word(r, 2));
    e->usage = WS_NEW(r->arena, usage);
    if (r->in.opcode == SpvOpVariable && r->in.count > 4)
        note_store(e->usage, peek(r, 4));
}

static void note_pointers(reader *r, survey *s)
{
    switch (r->in.opcode) {
    case SpvOpVariable:
        note_new_pointer(r);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
        note_derived_pointer(r);
        break;
    case SpvOpLoad:
    case SpvOpArrayLength:
    case SpvOpImageTexelPointer:
        use(r, 3);
        break;
    case SpvOpStore:
        /* A constant stored to a piece has another type than the variable, and makes no table. */
        note_store(use(r, 1), peek(r, 2));
        break;
    case SpvOpCopyMemory:
        note_store(use(r, 1), NULL);
        use(r, 2);
        break;
    case SpvOpExtInst: /* what is interpolated, and the second result of Modf or Frexp */
        if (peek(r, 3) && peek(r, 3)->kind == ENTITY_GLSL_SET) {
            use(r, GLSL_OPERANDS);
            note_store(use(r, GLSL_OPERANDS + 1), NULL);
        }
        break;
    case SpvOpFunctionCall:
        WS_PUSH(r->arena, s->calls, r->in.offset);
        break;
    default:
        break;
    }
}

static void merge_arguments(reader *r)
{
    const entity *callee = peek(r, 3);
    if (!callee || callee->kind != ENTITY_FUNCTION)
        return;
    const function *fn = callee->function;
    for (uint32_t i = 0; i < fn->parameters.count && 4 + i < r->in.count; i++) {
        const uint32_t parameter_id = r->words[fn->parameters.items[i] + 2];
        usage *argument = use(r, 4 + i), *parameter = usage_of(entity_of(r, parameter_id));
        if (!argument || !parameter || argument == parameter)
            continue;
        argument->merged_into = parameter;
        parameter->referenced = true;
        parameter->indexed_dynamically |= argument->indexed_dynamically;
        parameter->modified |= argument->modified;
        if (argument->constant)
            note_store(parameter, argument->constant);
    }
}

/* The cases of a switch can only be told apart once its selector's width is known. An instruction
 * whose first operand is a type has its result next, so no table of opcodes is needed. */
static void note_width(reader *r, survey *s)
{
    const entity *first = peek(r, 1);
    if (first && first->kind == ENTITY_TYPE && first->type->bits == 64 && word(r, 2) < r->id_bound)
        ws_bitset_add(s->wide, word(r, 2));
}

static bool is_wide(reader *r, const survey *s, uint32_t id)
{
    const entity *e = entity_of(r, id);
    return is_constant(e) ? e->type->bits == 64 : ws_bitset_has(s->wide, id);
}

static void survey_in_block(reader *r, survey *s)
{
    switch (r->in.opcode) {
    case SpvOpPhi:
        require(r, s->function->blocks.count > 1, "a function's first block has a phi");
        WS_PUSH(r->arena, s->block->phis, r->in.offset);
        break;
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        s->block->merge = r->in.offset;
        break;
    case SpvOpSwitch:
        s->block->literal_words = is_wide(r, s, word(r, 1)) ? 2 : 1;
        /* fall through */
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        s->block->terminator = r->in.offset;
        s->block = NULL;
        break;
    case SpvOpLabel:
    case SpvOpFunction:
    case SpvOpFunctionEnd:
        fail(r, "the block before this has no terminator");
    default:
        note_pointers(r, s);
        break;
    }
}

static void survey_between_blocks(reader *r, survey *s)
{
    const SpvOp opcode = r->in.opcode;
    function *fn = s->function;
    if (opcode == SpvOpFunction && !fn) {
        s->function = WS_NEW(r->arena, function);
        s->function->result = type_at(r, 1);
        declare(r, word(r, 2), ENTITY_FUNCTION)->function = s->function;
    } else if (opcode == SpvOpFunctionParameter && fn && fn->blocks.count == 0) {
        word(r, 2);
        WS_PUSH(r->arena, fn->parameters, r->in.offset);
        note_new_pointer(r);
    } else if (opcode == SpvOpLabel && fn) {
        s->block = WS_NEW(r->arena, block);
        s->block->function = fn;
        s->block->id = word(r, 1);
        s->block->start = r->in.offset + r->in.count;
        declare(r, word(r, 1), ENTITY_LABEL)->block = s->block;
        WS_PUSH(r->arena, fn->blocks, s->block);
    } else if (opcode == SpvOpFunctionEnd && fn) {
        s->function = NULL;
    } else if (opcode != SpvOpLine && opcode != SpvOpNoLine && opcode != SpvOpExtInst &&
               opcode != SpvOpNop) {
        fail(r, "this instruction is out of place");
    }
}

void survey_functions(reader *r, uint32_t offset)
{
    survey s = {.wide = ws_bitset_new(r->arena, r->id_bound)};
    while (offset < r->word_count) {
        offset = fetch(r, offset);
        note_width(r, &s);
        if (s.block)
            survey_in_block(r, &s);
        else
            survey_between_blocks(r, &s);
    }
    require(r, !s.function, "the module is cut off inside a function");

    for (uint32_t i = 0; i < s.calls.count; i++) {
        fetch(r, s.calls.items[i]);
        merge_arguments(r);
    }
}
