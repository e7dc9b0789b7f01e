#include "making.h"

#include <wavesmith/builder.h>

static inline ws_instr *start(ws_builder *builder, ws_op op, unsigned def_count, unsigned src_count)
{
    ws_instr *instr = allocate_instr(builder->program, op, def_count, src_count);
    instr->origin = builder->origin;
    instr->flags = builder->flags;
    link_instr(builder->block, builder->before, instr);
    return instr;
}

ws_instr *ws_build(ws_builder *builder, ws_op op, unsigned def_count, unsigned src_count)
{
    ws_instr *instr = start(builder, op, def_count, src_count);
    make_absent(instr->defs, instr->srcs + src_count);
    return instr;
}

/* The first `def_count` results are left to the caller. */
static inline ws_instr *start_with_sources(ws_builder *builder, ws_op op, unsigned def_count,
                                           unsigned src_count, const ws_operand *srcs)
{
    /* A machine opcode keeps a place for each operand that it does without. */
    ws_instr *instr =
        ws_op_is_machine(op)
            ? ws_build(builder, op, WS_MAX(def_count, ws_op_machine_info(op)->def_count),
                       WS_MAX(src_count, ws_op_machine_info(op)->src_count))
            : start(builder, op, def_count, src_count);
    ws_operand *places = instr->srcs;
    for (unsigned i = 0; i < src_count; i++)
        places[i] = srcs[i];
    return instr;
}

ws_instr *ws_build_into(ws_builder *builder, ws_op op, ws_operand def, unsigned src_count,
                        const ws_operand *srcs)
{
    ws_instr *instr = start_with_sources(builder, op, !ws_is_absent(def), src_count, srcs);
    if (!ws_is_absent(def))
        ws_set_def(builder->program, instr, 0, def);
    return instr;
}

ws_operand ws_build_value(ws_builder *builder, ws_op op, ws_type type, unsigned src_count,
                          const ws_operand *srcs)
{
    ws_instr *instr = start_with_sources(builder, op, 1, src_count, srcs);
    const ws_operand value = fresh_value(builder->program, type);
    ws_set_def(builder->program, instr, 0, value);
    return value;
}

ws_instr *ws_build_phi(ws_program *program, ws_block *block, ws_edge_set set, ws_type type,
                       unsigned src_count)
{
    const ws_op op = set == WS_LANE_EDGES ? WS_OP_PHI : WS_OP_WAVE_PHI;
    ws_instr *phi = ws_instr_new(program, op, 1, src_count);
    ws_set_def(program, phi, 0, ws_new_value(program, type));
    WS_EACH_SRC(phi, src) {
        *src = ws_undefined(type);
    }
    ws_instr_insert(block, block->first, phi);
    return phi;
}

ws_instr *ws_build_jump(ws_builder *builder, ws_block *to)
{
    ws_edge_add(builder->program, ws_control_edges(builder->program), builder->block, to);
    return ws_build(builder, WS_OP_JUMP, 0, 0);
}

ws_instr *ws_build_branch(ws_builder *builder, ws_operand condition, ws_block *if_true,
                          ws_block *if_false)
{
    const ws_edge_set set = ws_control_edges(builder->program);
    ws_edge_add(builder->program, set, builder->block, if_true);
    ws_edge_add(builder->program, set, builder->block, if_false);
    return ws_build_into(builder, WS_OP_BRANCH, ws_absent(), 1, &condition);
}
