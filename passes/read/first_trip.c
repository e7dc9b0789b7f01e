/* Foresees a loop's first test. A count of layers or taps is often a specialisation constant that
 * leaves the loop no trip at all, and its body need then not be translated. */
#include "flow.h"

enum {
    MOST_DEPTH = 3,
    MOST_SOURCES = 3,
};

static ws_operand evaluate(const reader *r, ws_operand operand, unsigned depth)
{
    const ws_instr *instr = ws_definition(r->program, operand);
    if (!instr || instr->block != r->f->at.block || depth == MOST_DEPTH)
        return operand;
    if (ws_is_phi(instr))
        return ws_ssa_entry_value(r->ssa, instr);
    if (!ws_op_is(instr->op, WS_OP_IS_ALU))
        return operand;

    ws_operand srcs[MOST_SOURCES];
    for (unsigned i = 0; i < instr->src_count; i++) {
        srcs[i] = evaluate(r, instr->srcs[i], depth + 1);
        if (!ws_is_constant(srcs[i]))
            return operand;
    }
    const unsigned float_mode = r->program->interface.float_mode;
    return ws_constant(ws_evaluate(instr->op, operand.bits, instr->src_count, srcs, float_mode),
                       operand.bits);
}

bool is_on_first_trip(const reader *r, ws_operand condition, bool truth)
{
    return ws_equals(evaluate(r, condition, 0), truth);
}
