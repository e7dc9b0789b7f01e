/* The steps of making an instruction, for the builder to take without a call. Not exported. */
#ifndef WAVESMITH_IR_MAKING_H
#define WAVESMITH_IR_MAKING_H

#include "bump.h"

#include <wavesmith/ir.h>

/* Its operands are all zero, which is not yet absent. */
static inline ws_instr *allocate_instr(ws_program *program, ws_op op, unsigned def_count,
                                       unsigned src_count)
{
    const size_t operand_count = (size_t)def_count + src_count;
    ws_instr *instr = bump(program->arena, sizeof(ws_instr) + operand_count * sizeof(ws_operand));
    instr->op = op;
    instr->def_count = (uint16_t)def_count;
    instr->src_count = src_count;
    instr->defs = (ws_operand *)(instr + 1);
    instr->srcs = instr->defs + def_count;
    return instr;
}

static inline void make_absent(ws_operand *zeroed, const ws_operand *end)
{
    for (; zeroed != end; zeroed++)
        zeroed->reg = WS_REG_NONE;
}

static inline void link_instr(ws_block *block, ws_instr *before, ws_instr *instr)
{
    ws_instr **back = before ? &before->prev : &block->last;
    ws_instr *after = *back;
    instr->block = block;
    instr->prev = after;
    instr->next = before;
    *(after ? &after->next : &block->first) = instr;
    *back = instr;
}

static inline ws_operand fresh_value(ws_program *program, ws_type type)
{
    const ws_value value = program->value_count;
    if (G_UNLIKELY(value >= program->value_capacity))
        ws_reserve_value(program, value);
    program->value_count = value + 1;
    return ws_value_operand(value, type);
}

#endif
