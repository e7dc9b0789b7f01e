/* Rewrites what the chip cannot do in terms of what it can; doc/passes/optimizer.md lists what is
 * left. The sweep steps back over each rewrite, so a rewrite may use any operation that is simpler
 * than the one it replaces. */
#include "legalize.h"

#include <wavesmith/kit/loops.h>
#include <wavesmith/pass.h>

static ws_operand expand(ws_folder *f, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_SELECT:
    case WS_OP_EXTRACT:
        return ws_absent();
    case WS_OP_ZEXT:
    case WS_OP_SEXT:
    case WS_OP_U2F:
    case WS_OP_S2F:
    case WS_OP_F2U:
    case WS_OP_F2S:
    case WS_OP_F2F:
    case WS_OP_F2F_TRUNCATE:
        return expand_conversion(f, instr);
    default:
        break;
    }

    const unsigned bits = instr->srcs[0].bits;
    if (ws_op_is(instr->op, WS_OP_IS_FLOAT))
        return expand_float(f, instr);
    if (bits == 8 || bits == 16)
        return widen_integer(f, instr);
    if (instr->op >= WS_OP_UDIV && instr->op <= WS_OP_SMOD)
        return expand_division(f, instr);

    const ws_operand result = expand_integer(f, instr);
    return ws_is_absent(result) && bits == 64 ? split_integer(f, instr) : result;
}

/* Most of a shader is operations that every chip has. */
static bool is_surely_legal(const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_FADD:
    case WS_OP_FMUL:
    case WS_OP_FFMA:
    case WS_OP_FNEG:
    case WS_OP_IADD:
    case WS_OP_SHL:
        return instr->defs[0].bits == 32;
    default:
        return false;
    }
}

/* Returns the instruction to go on with. */
static ws_instr *legalize(ws_folder *f, ws_replacements *replacements, ws_instr *instr)
{
    ws_instr *const prev = instr->prev, *const next = instr->next;
    ws_block *const block = instr->block;
    ws_resolve_sources(replacements, instr);
    if (is_surely_legal(instr))
        return next;
    f->at = ws_before(f->at.program, instr);
    f->at.flags = instr->flags & ~WS_INSTR_NO_WRAP;

    if (instr->op == WS_OP_LOAD || instr->op == WS_OP_STORE) {
        if (!split_access(f, replacements, instr))
            return next;
    } else if (ws_op_is(instr->op, WS_OP_IS_ALU)) {
        ws_operand result = expand(f, instr);
        const bool is_final = ws_is_absent(result);
        if (is_final && ws_op_is(instr->op, WS_OP_IS_FLOAT))
            result = correct_float(f, instr);
        if (ws_is_absent(result))
            return next;
        ws_replace(replacements, instr->defs[0].value, result);
        if (is_final) {
            ws_instr_remove(instr);
            return next;
        }
    } else {
        return next;
    }
    ws_instr_remove(instr);
    return prev ? prev->next : block->first;
}

static ws_status run(ws_context *context, ws_program *program)
{
    ws_arena *scratch = ws_scratch(context);
    ws_folder folder = {.at.program = program, .ranges = ws_ranges_new(program, scratch)};
    ws_replacements replacements = {.arena = scratch};

    WS_EACH_BLOCK(program, block) {
        for (ws_instr *instr = block->first; instr;)
            instr = legalize(&folder, &replacements, instr);
    }
    WS_EACH_BLOCK(program, block) {
        WS_EACH_PHI(block, phi) {
            ws_resolve_sources(&replacements, phi);
        }
    }
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "legalize",
               .summary = "rewrite the operations, widths and accesses that the chip lacks",
               .required = "generic", .provided = "legal", .preserved = ws_control_flow_analyses,
               .run = run);
