/* What the lowering of every kind of input is built from. */
#include "inputs.h"

#include <wavesmith/kit/stages.h>

void find_reads(lowering *state)
{
    ws_arena *scratch = ws_scratch(state->context);
    WS_EACH_BLOCK(state->program, block) {
        WS_EACH_INSTR(block, instr) {
            if (ws_op_is(instr->op, WS_OP_IS_ALU))
                continue;
            if (instr->op == WS_OP_DESCRIPTOR || instr->op == WS_OP_BUILTIN ||
                (instr->op == WS_OP_LOAD && instr->memory.storage == WS_STORAGE_PUSH))
                WS_PUSH(scratch, state->launch_reads, instr);
            else if (ws_reads_input(instr) || instr->op == WS_OP_SAMPLE_OFFSET)
                WS_PUSH(scratch, state->stage_reads, instr);
            else
                state->stores |= ws_stores(instr);
        }
    }
}

ws_operand argument(lowering *state, ws_argument_kind kind, uint32_t index)
{
    const unsigned bits =
        kind == WS_ARGUMENT_KERNARG_POINTER || kind == WS_ARGUMENT_RING_TABLE ? 64 : 32;
    ws_instr *instr = ws_build_into(&state->entry.at, WS_OP_ARGUMENT,
                                    ws_new_value(state->program, ws_generic(bits)), 0, NULL);
    instr->argument = kind;
    instr->index = index;

    const ws_operand value = ws_refold(&state->entry, instr);
    if (!ws_same(value, instr->defs[0]))
        ws_instr_remove(instr);
    return value;
}

ws_operand pointer_argument(lowering *state, ws_argument_kind kind, uint32_t index)
{
    const ws_operand pointer = argument(state, kind, index);
    return pointer.bits == 64 ? pointer : ws_pack2(&state->entry, pointer, ws_u32(WS_POINTER_HIGH));
}

ws_instr *load_constant(ws_builder *at, ws_operand base, ws_operand offset, uint32_t more_offset,
                        unsigned count, unsigned bits)
{
    ws_instr *load = ws_build(at, WS_OP_LOAD, count, 2);
    for (unsigned i = 0; i < count; i++)
        ws_set_def(at->program, load, i, ws_new_value(at->program, ws_generic(bits)));
    load->srcs[0] = base;
    load->srcs[1] = offset;
    load->fields.offset = (int32_t)more_offset;
    load->memory = (ws_memory){
        .storage = WS_STORAGE_GLOBAL,
        .access = WS_ACCESS_INVARIANT,
        .alignment = 4,
    };
    return load;
}

void replace_instr(lowering *state, ws_instr *instr, ws_operand with)
{
    ws_replace(&state->replaced, instr->defs[0].value, with);
    ws_instr_remove(instr);
}
