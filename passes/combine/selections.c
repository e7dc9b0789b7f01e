/* With SDWA an instruction reads one byte or one half of a register, extended with zeros or with
 * its sign, which spares cutting that out first. */
#include "combine.h"

#include <wavesmith/kit/subregisters.h>

static ws_operand selection(ws_operand whole, uint64_t first_bit, uint64_t bits, bool is_signed)
{
    if (!ws_in_vgprs(whole) || whole.bits != 32 || !is_plain(whole) || (bits != 8 && bits != 16) ||
        first_bit % bits != 0 || first_bit >= 32)
        return ws_absent();
    whole.select = (bits == 8 ? WS_SELECT_BYTE0 : WS_SELECT_WORD0) + first_bit / bits;
    whole.modifiers = is_signed ? WS_MOD_SIGN_EXTEND : 0;
    return whole;
}

/* The source that reads what `cut` gives; absent if there is none. */
static ws_operand as_selection(const ws_instr *cut)
{
    const ws_operand *srcs = cut->srcs;
    switch (cut->op) {
    case WS_OP_V_AND_B32:
        if (!ws_equals(srcs[0], UINT8_MAX) && !ws_equals(srcs[0], UINT16_MAX))
            return ws_absent();
        return selection(srcs[1], 0, ws_equals(srcs[0], UINT8_MAX) ? 8 : 16, false);
    case WS_OP_V_LSHRREV_B32:
    case WS_OP_V_ASHRREV_I32:
        if (!ws_is_constant(srcs[0]))
            return ws_absent();
        return selection(srcs[1], srcs[0].constant, 32 - srcs[0].constant,
                         cut->op == WS_OP_V_ASHRREV_I32);
    case WS_OP_V_BFE_U32:
    case WS_OP_V_BFE_I32:
        if (!ws_is_constant(srcs[1]) || !ws_is_constant(srcs[2]))
            return ws_absent();
        return selection(srcs[0], srcs[1].constant, srcs[2].constant, cut->op == WS_OP_V_BFE_I32);
    default:
        return ws_absent();
    }
}

bool cuts_piece(const ws_instr *instr)
{
    return !ws_is_absent(as_selection(instr));
}

void fold_selections(combiner *c, ws_instr *instr)
{
    if (instr->src_count > 2)
        return;

    for (unsigned at = 0; at < instr->src_count; at++) {
        const ws_instr *cut = ws_definition(c->program, instr->srcs[at]);
        const ws_operand part = cut ? as_selection(cut) : ws_absent();
        if (ws_is_absent(part) || !producer(c, instr, instr->srcs[at]) || !has_plain_fields(cut) ||
            !is_plain(instr->srcs[at]) || c->uses[instr->srcs[at].value] > 1 ||
            !ws_can_select_subregisters(c->target, instr))
            continue;
        const ws_isa_type type = ws_op_machine_info(instr->op)->srcs[at];
        if (type.bits == 32 && type.number != WS_NUMBER_FLOAT)
            set_source(c, instr, at, part);
    }
}
