/* Carries open hazards along the wave's edges, and cures each just before the instruction that
 * would suffer it. Cures go in at once, so a second visit to a loop finds them in place. */
#include "hazards.h"

#include <wavesmith/kit/flow.h>

static step step_of(const ws_program *program, ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const unsigned mask_dwords = program->interface.wave_size / 32;
    step s = {instr, info, ws_is_valu(info), 0, 0};

    WS_EACH_SRC(instr, src) {
        if (src->reg <= WS_REG_EXEC_HI)
            s.reads |= sgprs_in(span_of(*src));
    }
    WS_EACH_DEF(instr, def) {
        if (def->reg <= WS_REG_EXEC_HI)
            s.writes |= sgprs_in(span_of(*def));
    }
    if (info->flags & WS_ISA_READS_EXEC)
        s.reads |= sgprs_in(EXEC_REGS);
    if (info->flags & WS_ISA_WRITES_EXEC)
        s.writes |= sgprs_in(EXEC_REGS);
    if (info->flags & WS_ISA_READS_VCC)
        s.reads |= sgprs_in((span){WS_REG_VCC, (ws_reg)(WS_REG_VCC + mask_dwords)});
    if ((info->flags & WS_ISA_READS_M0) || instr->fields.gds || instr->fields.lds)
        s.reads |= sgprs_in(M0_REGS);
    return s;
}

void add_cure(repairer *r, ws_instr *instr)
{
    const step cure = step_of(r->program, instr);

    r->rules->record(r, &cure);
    r->cures++;
}

void cure_with_nops(repairer *r, int wait_states)
{
    if (wait_states > 0)
        add_cure(r, ws_build_control(&r->builder, WS_OP_S_NOP, (unsigned)wait_states - 1));
}

void outlast_traps(repairer *r)
{
    unsigned longest = 0;

    for (uint32_t i = 0; i < r->open.count; i++)
        longest = WS_MAX(longest, r->open.traps[i].life);
    cure_with_nops(r, (int)longest);
}

void cure_with_depctr(repairer *r, unsigned fields)
{
    /* Bits 5 and 6 name nothing, nor does bit 7 before GFX10.3; LLVM leaves the first two clear. */
    enum {
        WAITS_FOR_NOTHING = 0xff9f
    };
    ws_instr *wait = r->builder.before->prev;

    if (!fields)
        return;
    if (!wait || wait->op != WS_OP_S_WAITCNT_DEPCTR)
        wait = ws_build_control(&r->builder, WS_OP_S_WAITCNT_DEPCTR, WAITS_FOR_NOTHING);
    wait->fields.immediate &= ~fields;
    add_cure(r, wait);
}

unsigned drained_fields(const ws_instr *instr)
{
    static const ws_depctr fields[] = {WS_DEPCTR_SA_SDST, WS_DEPCTR_VA_VCC, WS_DEPCTR_VM_VSRC,
                                       WS_DEPCTR_VA_SDST, WS_DEPCTR_VA_VDST};
    unsigned drained = 0;

    for (size_t i = 0; instr->op == WS_OP_S_WAITCNT_DEPCTR && i < WS_COUNT(fields); i++)
        drained |= instr->fields.immediate & fields[i] ? 0 : fields[i];
    return drained;
}

bool drains_counter(const repairer *r, const ws_instr *instr, ws_counter counter)
{
    ws_waits waits;

    return ws_waits_unpack(r->program->target, (ws_isa_op)instr->op, instr->fields.immediate,
                           &waits) &&
           waits.count[counter] == 0;
}

static inline bool is_plain(const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);

    return ws_is_valu(info) && instr->def_count == 1 && ws_reg_is_vector(instr->defs[0].reg) &&
           !instr->fields.dpp && !(info->flags & WS_ISA_WRITES_EXEC);
}

static void visit(void *data, ws_block *block)
{
    repairer *r = data;

    r->open = r->starts[block->index];
    WS_EACH_INSTR(block, instr) {
        if (!r->open.count && is_plain(instr) && r->rules->ignores(r, instr))
            continue;

        const step next = step_of(r->program, instr);

        /* Nothing may stand between a block's two branches. */
        if (!instr->prev || !instr->prev->target)
            r->builder = ws_before(r->program, instr);
        if (instr->flags & WS_INSTR_HAND_OVER)
            r->rules->settle(r);
        else
            r->rules->cure(r, &next);
        r->rules->record(r, &next);
    }
    if (r->rules->catch_up && block->edges[WS_WAVE_EDGES].succ_count)
        r->rules->catch_up(r, block->last);
}

static bool join(void *data, const ws_block *from, const ws_block *to)
{
    repairer *r = data;

    (void)from;
    return join_hazards(&r->starts[to->index], &r->open);
}

ws_status repair_hazards(ws_context *context, ws_program *program, const hazard_rules *rules,
                         unsigned hazards)
{
    repairer r = {
        .program = program,
        .rules = rules,
        .hazards = hazards,
        .starts = WS_NEW_ARRAY(ws_scratch(context), open_hazards, program->blocks.count),
    };

    if (rules->prepare)
        rules->prepare(&r);
    ws_flow_forward(program, ws_scratch(context), &(ws_flow){visit, join}, &r);
    ws_statistic(context, "cures", r.cures);
    return WS_CHANGED;
}
