/* Restores SSA: each value that was reloaded becomes a variable, written by all its definitions. */
#include "spiller.h"

#include <wavesmith/kit/ssa.h>

typedef struct renamer {
    const spiller *s;
    ws_ssa *ssa;
    ws_ssa_variable *variables; /* by value */
} renamer;

static bool is_variable(const renamer *r, ws_operand operand)
{
    return is_ours(r->s, operand) && r->s->values[operand.value].reloaded;
}

static void rename_source(const renamer *r, ws_block *block, ws_operand *src)
{
    if (is_variable(r, *src))
        src->value = ws_ssa_read(r->ssa, r->variables[src->value], block).value;
}

static void rename_instr(const renamer *r, ws_instr *instr)
{
    ws_program *program = r->s->program;
    for (unsigned i = 0; i < instr->src_count && !ws_is_phi(instr); i++)
        rename_source(r, instr->block, &instr->srcs[i]);

    for (unsigned i = 0; i < instr->def_count; i++) {
        const ws_operand def = instr->defs[i];
        if (!is_variable(r, def))
            continue;
        if (program->definitions[def.value] != instr)
            ws_set_def(program, instr, i, ws_new_value(program, ws_type_of(def)));
        ws_ssa_write(r->ssa, r->variables[def.value], instr->block,
                     ws_value_operand(instr->defs[i].value, ws_type_of(def)));
    }
}

static void leave_block(const renamer *r, ws_block *block)
{
    WS_EACH_SUCC(block, r->s->edges, succ) {
        const uint32_t at = ws_pred_index(r->s->edges, block, succ);
        WS_EACH_PHI(succ, phi) {
            if (is_ours(r->s, phi->defs[0]))
                rename_source(r, block, &phi->srcs[at]);
        }
        if (succ->index <= block->index)
            ws_ssa_close_loop(r->ssa, succ);
    }
}

void rename_reloads(const spiller *s)
{
    const renamer r = {
        .s = s,
        .ssa = ws_ssa_new(s->program, s->arena, s->edges),
        .variables = WS_NEW_ARRAY(s->arena, ws_ssa_variable, s->flow->figures.value_count),
    };
    for (ws_value value = 1; value < s->flow->figures.value_count; value++) {
        if (s->values[value].reloaded)
            r.variables[value] = ws_ssa_declare(r.ssa, s->flow->figures.types[value]);
    }

    ws_number_blocks(s->program);
    WS_EACH_BLOCK(s->program, block) {
        WS_EACH_PRED(block, s->edges, pred) {
            if (pred->index >= block->index)
                ws_ssa_open_loop(r.ssa, block);
        }
        WS_EACH_INSTR(block, instr) {
            rename_instr(&r, instr);
        }
        leave_block(&r, block);
    }
    ws_ssa_finish(r.ssa);
}
