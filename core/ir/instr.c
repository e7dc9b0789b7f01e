/* Making, placing and asking about instructions. */
#include "making.h"

#include <string.h>

_Static_assert(sizeof(ws_operand) == 16, "an operand must fit two machine registers");

ws_instr *ws_instr_new(ws_program *program, ws_op op, unsigned def_count, unsigned src_count)
{
    ws_instr *instr = allocate_instr(program, op, def_count, src_count);
    make_absent(instr->defs, instr->srcs + src_count);
    return instr;
}

ws_instr *ws_instr_clone(ws_program *program, const ws_instr *instr)
{
    ws_instr *clone = allocate_instr(program, instr->op, instr->def_count, instr->src_count);
    ws_operand *defs = memcpy(clone->defs, instr->defs, instr->def_count * sizeof(ws_operand));
    ws_operand *srcs = memcpy(clone->srcs, instr->srcs, instr->src_count * sizeof(ws_operand));

    *clone = *instr;
    clone->prev = clone->next = NULL;
    clone->block = NULL;
    clone->defs = defs;
    clone->srcs = srcs;
    return clone;
}

static ws_operand *resized(ws_arena *arena, ws_operand *operands, size_t old_count, size_t count)
{
    if (count <= old_count)
        return operands;
    operands =
        ws_arena_grow(arena, operands, old_count * sizeof(ws_operand), count * sizeof(ws_operand));
    for (size_t i = old_count; i < count; i++)
        operands[i] = ws_absent();
    return operands;
}

void ws_instr_resize(ws_program *program, ws_instr *instr, unsigned def_count, unsigned src_count)
{
    instr->defs = resized(program->arena, instr->defs, instr->def_count, def_count);
    instr->srcs = resized(program->arena, instr->srcs, instr->src_count, src_count);
    instr->def_count = (uint16_t)def_count;
    instr->src_count = src_count;
}

void ws_instr_insert(ws_block *block, ws_instr *before, ws_instr *instr)
{
    link_instr(block, before, instr);
}

void ws_instr_remove(ws_instr *instr)
{
    ws_block *block = instr->block;
    *(instr->prev ? &instr->prev->next : &block->first) = instr->next;
    *(instr->next ? &instr->next->prev : &block->last) = instr->prev;
    instr->prev = instr->next = NULL;
    instr->block = NULL;
}

bool ws_has_effect(const ws_instr *instr)
{
    const uint32_t machine_effects =
        WS_ISA_STORES | WS_ISA_BRANCHES | WS_ISA_SIDE_EFFECT | WS_ISA_WRITES_EXEC;
    if (ws_op_is(instr->op, WS_OP_STORES | WS_OP_HAS_EFFECT | WS_OP_IS_TERMINATOR) ||
        ws_op_does(instr->op, machine_effects) || ws_op_has_kind(instr->op, WS_KIND_CONTROL) ||
        (instr->memory.access & WS_ACCESS_VOLATILE))
        return true;

    WS_EACH_DEF(instr, def) {
        if (ws_is_register(*def) && def->reg != WS_REG_NULL)
            return true;
    }
    return false;
}

static bool is_exec(ws_operand operand)
{
    return ws_is_register(operand) && (operand.reg == WS_REG_EXEC || operand.reg == WS_REG_EXEC_HI);
}

bool ws_reads_exec(const ws_instr *instr)
{
    if (ws_op_does(instr->op, WS_ISA_READS_EXEC))
        return true;

    const bool is_pseudo = !ws_op_is_machine(instr->op);
    WS_EACH_SRC(instr, src) {
        if (is_exec(*src) || (is_pseudo && src->reg_class == WS_CLASS_VECTOR))
            return true;
    }
    WS_EACH_DEF(instr, def) {
        if (is_pseudo && ws_in_vgprs(*def))
            return true;
    }
    return instr->op == WS_OP_SCRATCH_STORE;
}

bool ws_writes_exec(const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (is_exec(*def))
            return true;
    }
    return ws_op_does(instr->op, WS_ISA_WRITES_EXEC) || instr->op == WS_OP_DROP_HELPERS;
}

bool ws_writes_scc(const ws_instr *instr)
{
    /* These become scalar arithmetic. */
    return ws_op_does(instr->op, WS_ISA_WRITES_SCC) || instr->op == WS_OP_CONSTANT_DATA ||
           instr->op == WS_OP_DEMOTE || instr->op == WS_OP_IS_HELPER;
}

/* Buffers, addresses and images are three views of the same memory. */
static unsigned reachable_storage(unsigned storage)
{
    const unsigned device = WS_STORAGE_BUFFER | WS_STORAGE_GLOBAL | WS_STORAGE_IMAGE;
    return (storage & device) ? storage | device : storage;
}

bool ws_may_alias(ws_memory a, ws_memory b)
{
    if (!(reachable_storage(a.storage) & b.storage) ||
        ((a.access | b.access) & WS_ACCESS_INVARIANT))
        return false;
    return a.storage != b.storage || a.object == 0 || b.object == 0 || a.object == b.object;
}
