/* Memory operations that need a loop, which each lane leaves once it has had its turn:
 *
 *     header:  try; branch done, exit, latch
 *     exit:    jump rest
 *     latch:   jump header
 *
 * A float atomic that the chip lacks tries a compare-exchange. An access through a descriptor that
 * lanes disagree on serves the lanes that agree with the first. */
#include <wavesmith/kit/divergence.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/simplify.h>
#include <wavesmith/pass.h>

enum {
    MOST_DESCRIPTORS = 2, /* the first sources of an access: a buffer, or an image and a sampler */
    MOST_DESCRIPTOR_DWORDS = 8,
    DATA = 2, /* an atomic's sources */
    EXPECTED = 3,
};

typedef struct disagreement {
    ws_instr *access;
    bool diverges[MOST_DESCRIPTORS];
} disagreement;

typedef struct retry_loop {
    ws_block *header, *exit, *latch;
} retry_loop;

/* Puts a loop in the instruction's place, and takes the instruction out. The header is empty. */
static retry_loop open_loop(ws_program *program, ws_instr *instr)
{
    ws_block *before = instr->block;
    ws_block *rest = ws_split_block(program, instr->next);
    ws_instr_remove(instr);

    retry_loop loop;
    loop.header = ws_block_new(program, before);
    loop.exit = ws_block_new(program, loop.header);
    loop.latch = ws_block_new(program, loop.exit);

    ws_builder builder = ws_at_end(program, before);
    ws_build_jump(&builder, loop.header);
    builder.block = loop.exit;
    ws_build_jump(&builder, rest);
    builder.block = loop.latch;
    ws_build_jump(&builder, loop.header)->flags = WS_INSTR_DONT_UNROLL;
    return loop;
}

static ws_operand read_first(ws_folder *f, ws_operand own, ws_operand *agrees)
{
    const ws_operand first = WS_BUILD(&f->at, WS_OP_READ_FIRST, ws_generic(32), own);
    *agrees = ws_iand(f, *agrees, ws_ieq(f, own, first));
    return first;
}

/* The element of the same array that has this index. */
static ws_operand fetch_again(ws_program *program, ws_operand own, ws_operand index,
                              ws_instr *before)
{
    ws_instr *element = ws_instr_clone(program, ws_definition(program, own));
    element->srcs[0] = index;
    ws_set_def(program, element, 0, ws_new_value(program, ws_type_of(own)));
    ws_instr_insert(before->block, before, element);
    return element->defs[0];
}

/* The first lane's descriptor. Where it comes straight from an array, the index alone is compared,
 * and it is fetched only for the lanes that agree. */
static ws_operand first_descriptor(ws_folder *f, ws_block *exit, ws_operand own, ws_operand *agrees)
{
    const ws_instr *element = ws_definition(f->at.program, own);
    if (element->op == WS_OP_DESCRIPTOR)
        return fetch_again(f->at.program, own, read_first(f, element->srcs[0], agrees), exit->last);

    ws_operand dwords[MOST_DESCRIPTOR_DWORDS];
    for (unsigned i = 0; i < ws_dwords(own); i++)
        dwords[i] = read_first(f, ws_extract(f, own, i, 32), agrees);
    return ws_fold(f, WS_OP_PACK, own.bits, ws_dwords(own), dwords);
}

/* Where the source promises that lanes agree, the first one's index allows a scalar load. */
static void trust_first_lane(ws_program *program, disagreement found)
{
    ws_builder builder = ws_before(program, found.access);
    for (unsigned i = 0; i < MOST_DESCRIPTORS; i++) {
        ws_operand *descriptor = &found.access->srcs[i];
        const ws_instr *element = found.diverges[i] ? ws_definition(program, *descriptor) : NULL;
        if (!element || element->op != WS_OP_DESCRIPTOR)
            continue;
        const ws_operand index =
            WS_BUILD(&builder, WS_OP_READ_FIRST, ws_generic(32), element->srcs[0]);
        *descriptor = fetch_again(program, *descriptor, index, found.access);
    }
}

static void agree_on_descriptors(ws_program *program, disagreement found)
{
    ws_instr *access = found.access;
    const retry_loop loop = open_loop(program, access);
    ws_folder f = {.at = ws_at_end(program, loop.header)};
    f.at.origin = access->origin;

    ws_operand agrees = ws_constant(true, 1);
    for (unsigned i = 0; i < MOST_DESCRIPTORS; i++) {
        if (found.diverges[i])
            access->srcs[i] = first_descriptor(&f, loop.exit, access->srcs[i], &agrees);
    }
    access->memory.access &= ~WS_ACCESS_NONUNIFORM;
    ws_build_branch(&f.at, agrees, loop.exit, loop.latch);
    ws_instr_insert(loop.exit, loop.exit->last, access);
}

static ws_op float_op(ws_operation operation)
{
    switch (operation) {
    case WS_OPERATION_FADD:
        return WS_OP_FADD;
    case WS_OPERATION_FMIN:
        return WS_OP_FMIN;
    case WS_OPERATION_FMAX:
        return WS_OP_FMAX;
    default:
        return WS_OP_NONE;
    }
}

static bool chip_lacks(const ws_target *target, const ws_instr *atomic)
{
    if (float_op(atomic->operation) == WS_OP_NONE)
        return false;
    if (atomic->srcs[DATA].bits != 32)
        return true;

    const bool adds = atomic->operation == WS_OPERATION_FADD;
    ws_op opcode = adds ? WS_OP_GLOBAL_ATOMIC_ADD_F32 : WS_OP_GLOBAL_ATOMIC_MIN_F32;
    if (atomic->memory.storage == WS_STORAGE_SHARED)
        opcode = adds ? WS_OP_DS_ADD_RTN_F32 : WS_OP_DS_MIN_RTN_F32;
    else if (atomic->memory.storage == WS_STORAGE_BUFFER)
        opcode = adds ? WS_OP_BUFFER_ATOMIC_ADD_F32 : WS_OP_BUFFER_ATOMIC_MIN_F32;
    return !ws_op_exists(target, opcode);
}

/* The first try guesses that memory holds 0, which costs no more than loading it would. It is also
 * what lets a helper lane out of the loop: the atomic that it skips gives it 0. */
static void exchange_until_done(ws_program *program, ws_instr *atomic)
{
    const retry_loop loop = open_loop(program, atomic);
    const ws_operand found = atomic->defs[0];
    ws_instr *phi = ws_build_phi(program, loop.header, WS_LANE_EDGES, ws_type_of(found), 2);
    phi->srcs[0] = ws_constant(0, found.bits);
    phi->srcs[1] = found;

    ws_folder f = {.at = ws_at_end(program, loop.header)};
    f.at.origin = atomic->origin;
    f.at.flags = WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS;
    ws_instr_resize(program, atomic, 1, EXPECTED + 1);
    atomic->srcs[DATA] =
        ws_fold2(&f, float_op(atomic->operation), phi->defs[0], atomic->srcs[DATA]);
    atomic->srcs[EXPECTED] = phi->defs[0];
    atomic->operation = WS_OPERATION_COMPARE_EXCHANGE;
    ws_instr_insert(loop.header, NULL, atomic);

    f.at.flags = 0;
    ws_build_branch(&f.at, ws_ieq(&f, found, phi->defs[0]), loop.exit, loop.latch);
}

static bool may_vary(const ws_program *program, ws_operand descriptor)
{
    const ws_instr *instr = descriptor.bits >= 128 ? ws_definition(program, descriptor) : NULL;
    return instr && (instr->op != WS_OP_DESCRIPTOR || ws_is_value(instr->srcs[0]));
}

/* Its access is NULL if all lanes are known to agree. */
static disagreement find_disagreement(ws_program *program, ws_instr *instr)
{
    disagreement found = {0};
    if (!ws_op_is(instr->op, WS_OP_LOADS | WS_OP_STORES) &&
        !(instr->memory.access & WS_ACCESS_NONUNIFORM))
        return found;
    for (unsigned i = 0; i < WS_MIN(instr->src_count, MOST_DESCRIPTORS); i++) {
        found.diverges[i] =
            may_vary(program, instr->srcs[i]) &&
            ws_diverges_in(ws_get_divergence(program), instr->srcs[i], instr->block);
        if (found.diverges[i])
            found.access = instr;
    }
    return found;
}

static ws_status run(ws_context *context, ws_program *program)
{
    WS_LIST(disagreement) accesses = {0};
    WS_LIST(ws_instr *) atomics = {0};
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (ws_op_is(instr->op, WS_OP_IS_ALU))
                continue;
            const disagreement found = find_disagreement(program, instr);
            if (found.access)
                WS_PUSH(ws_scratch(context), accesses, found);
            if (instr->op == WS_OP_ATOMIC && chip_lacks(program->target, instr))
                WS_PUSH(ws_scratch(context), atomics, instr);
        }
    }

    /* From the last, so that no instruction changes its block more than once. */
    const bool changes = accesses.count + atomics.count > 0;
    while (accesses.count > 0) {
        const disagreement found = WS_POP(accesses);
        if (found.access->memory.access & WS_ACCESS_NONUNIFORM)
            agree_on_descriptors(program, found);
        else
            trust_first_lane(program, found);
    }
    while (atomics.count > 0)
        exchange_until_done(program, WS_POP(atomics));
    return changes ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "retry-loops",
               .summary = "loop around non-uniform descriptors and missing float atomics",
               .required = "generic", .forbidden = "inputs", .run = run);
