/* The short way through the folder, which the simplifier takes for most instructions without a
 * call. */
#ifndef WAVESMITH_FOLD_REFOLD_H
#define WAVESMITH_FOLD_REFOLD_H

#include <wavesmith/kit/dominance.h>

#include "numbering.h"

/* These apply the rules, and give an absent operand if none fits. The first is for a request that
 * is_normal(). For the second, `srcs` are the request's own, and may be changed. */
ws_operand simplify_normal(ws_folder *f, const request *r);
ws_operand simplify_any(ws_folder *f, const request *r, ws_operand *srcs);

/* Whether an ALU operation starts with a value and has nothing undefined. */
static inline bool is_normal(const request *r)
{
    /* With at most three sources, these are all. */
    const ws_operand *srcs = r->srcs;
    return (srcs[0].kind == WS_OPERAND_VALUE) & (srcs[r->count / 2].kind != WS_OPERAND_UNDEFINED) &
           (srcs[r->count - 1].kind != WS_OPERAND_UNDEFINED);
}

/* Keeps the flags that mean something to the operation, so that equal values look equal. */
static inline uint16_t flags_for(ws_op op, unsigned flags)
{
    const bool may_wrap = op == WS_OP_IADD || op == WS_OP_IMUL || op == WS_OP_SHL;
    return flags & (ws_op_is(op, WS_OP_IS_FLOAT) ? FLOAT_FLAGS : may_wrap * WS_INSTR_NO_WRAP);
}

static inline request request_of(const ws_instr *instr)
{
    return (request){instr->op, instr->defs[0].bits, flags_for(instr->op, instr->flags),
                     instr->src_count, instr->srcs};
}

/* The entry's instruction if its value is available at the cursor, or else NULL. */
static inline const ws_instr *reuse(const ws_folder *f, const ws_value *entry, const request *r)
{
    if (!*entry)
        return NULL;
    ws_instr *earlier = f->at.program->definitions[*entry];
    if (!earlier->block)
        return NULL;
    if (earlier->block != f->at.block &&
        !(f->dominance && ws_dominates(f->dominance, earlier->block, f->at.block)))
        return NULL;

    /* The promise not to wrap holds only if every user makes it. */
    earlier->flags &= r->flags | ~WS_INSTR_NO_WRAP;
    return earlier;
}

/* The same, but where it gives NULL, `instr` takes the entry. */
static inline const ws_instr *reuse_or_keep(const ws_folder *f, const request *r, ws_value *entry,
                                            const ws_instr *instr)
{
    const ws_instr *earlier = reuse(f, entry, r);
    if (!earlier)
        *entry = instr->defs[0].value;
    return earlier;
}

/* ws_refold() for an ALU instruction. Returns whether something else can stand for its result. */
static inline bool refold_alu(ws_folder *f, ws_instr *instr, ws_operand *simpler)
{
    const request r = request_of(instr);
    instr->flags = (uint16_t)r.flags;
    const bool normal = is_normal(&r);
    if (!normal || !escapes_float_rules(f, &r)) {
        *simpler = normal ? simplify_normal(f, &r) : simplify_any(f, &r, instr->srcs);
        if (!ws_is_absent(*simpler))
            return !ws_same(*simpler, instr->defs[0]);
    }
    const ws_instr *earlier =
        f->numbering ? reuse_or_keep(f, &r, find_alu_entry(f, &r), instr) : NULL;
    if (!earlier || earlier == instr)
        return false;
    *simpler = earlier->defs[0];
    return true;
}

#endif
