/* From GFX11, hazards lie in how the ALUs forward results, and a dependency wait cures them. Traps
 * on VGPRs count VALU instructions, and the one on SGPRs counts SALU instructions. */
#include "rdna3.h"

enum {
    LAST_TRANSCENDENTAL,
    EARLIER_TRANSCENDENTAL,
    JUST_WRITTEN,
    WRITTEN_BEFORE_EXEC,
    WRITTEN_AFTER_EXEC,
    MATRIX_WRITTEN,
    SALU_REWROTE,

    VGPR_TRAPS = (1 << SALU_REWROTE) - 1,
    FORWARDING_TRAPS = (1 << MATRIX_WRITTEN) - 1,
};

enum {
    CMPX_ISSUED = 1 << 0
};

/* A scalar register is armed once the VALU has read it: as a lane mask on GFX11, in any way on
 * GFX12. A read after the next write may then get the old value. */
enum {
    ARMED,
    REWRITTEN_BY_SALU,
    REWRITTEN_BY_VALU
};

enum {
    TRANSCENDENTAL_STEPS = 6,
    STEPS_BETWEEN_WRITES = 3,
    STEPS_TO_READ = 5,
    SALU_REWRITE_STEPS = 11, /* for a VALU reader; one less for the SALU */
};

static bool has_in_wave64(const repairer *r, rdna3_hazard hazard)
{
    return (r->hazards & hazard) && r->program->interface.wave_size == 64;
}

static bool is_matrix(const ws_isa_info *info)
{
    return info->family == WS_ENCODING_VOP3P && (info->flags & WS_ISA_CROSS_LANE);
}

static bool takes_lane_mask(const ws_isa_info *info)
{
    return info->src_count && info->srcs[info->src_count - 1].number == WS_NUMBER_MASK;
}

/* Whether one source was written just before a change of exec, and another just after. */
static bool is_partly_forwarded(const open_hazards *open, const ws_instr *instr)
{
    WS_EACH_SRC(instr, late) {
        if (!trap_life(open, WRITTEN_AFTER_EXEC, span_of(*late)))
            continue;
        WS_EACH_SRC(instr, early) {
            const bool is_other = early->reg != late->reg || early->bits > 32 || late->bits > 32;
            if (is_other && trap_life(open, WRITTEN_BEFORE_EXEC, span_of(*early)))
                return true;
        }
    }
    return false;
}

static bool reads_vgpr_too_soon(const open_hazards *open, const ws_instr *instr)
{
    const unsigned watched =
        1U << LAST_TRANSCENDENTAL | 1U << EARLIER_TRANSCENDENTAL | 1U << WRITTEN_AFTER_EXEC;
    unsigned met = 0;

    for (const trap *at = open->traps; at < open->traps + open->count; at++) {
        if (!(watched >> at->kind & 1))
            continue;
        WS_EACH_SRC(instr, src) {
            met |= (unsigned)spans_overlap(at->regs, span_of(*src)) << at->kind;
        }
    }
    return met == 1U << WRITTEN_AFTER_EXEC ? is_partly_forwarded(open, instr) : met != 0;
}

/* The fields to wait on before the instruction reads its scalar registers. */
static unsigned scalar_waits(const repairer *r, const step *next)
{
    const open_hazards *open = &r->open;
    const bool sees_valu_writes = next->is_valu || !(r->hazards & SGPR_READ_WRITE);
    const sgpr_set by_valu = sees_valu_writes ? next->reads & open->sets[REWRITTEN_BY_VALU] : 0;
    unsigned fields = next->reads & open->sets[REWRITTEN_BY_SALU] ? WS_DEPCTR_SA_SDST : 0;

    for (const trap *at = open->traps; at < open->traps + open->count; at++) {
        if (at->kind == SALU_REWROTE && at->life > !next->is_valu &&
            (next->reads & sgprs_in(at->regs)))
            fields = WS_DEPCTR_SA_SDST;
    }
    if (by_valu & sgprs_in(VCC_REGS))
        fields |= WS_DEPCTR_VA_VCC;
    if (by_valu & ~sgprs_in(VCC_REGS))
        fields |= WS_DEPCTR_VA_SDST;
    return fields;
}

/* Only the accumulator may come straight from the matrix product before. */
static bool chains_matrices(const open_hazards *open, const step *next)
{
    for (unsigned i = 0; is_matrix(next->info) && i + 1 < next->instr->src_count; i++) {
        if (trap_life(open, MATRIX_WRITTEN, span_of(next->instr->srcs[i])))
            return true;
    }
    return false;
}

static bool reads_scalars(const ws_instr *instr)
{
    bool any = ws_op_does(instr->op, WS_ISA_READS_VCC | WS_ISA_READS_M0);

    WS_EACH_SRC(instr, src) {
        any |= src->reg < WS_REG_VGPR0;
    }
    return any;
}

static bool ignores(const repairer *r, const ws_instr *plain)
{
    const ws_isa_info *info = ws_op_machine_info(plain->op);
    const sgpr_set *sets = r->open.sets;

    if (r->open.flags || (info->flags & WS_ISA_TRANSCENDENTAL) || is_matrix(info))
        return false;

    const bool scalars_matter = (sets[ARMED] | sets[REWRITTEN_BY_SALU] | sets[REWRITTEN_BY_VALU]) ||
                                (r->hazards & SGPR_READ_WRITE) || takes_lane_mask(info);

    return !scalars_matter || !reads_scalars(plain);
}

static void cure(repairer *r, const step *next)
{
    ws_instr *instr = next->instr;
    const ws_isa_kind kind = next->info->kind;
    unsigned fields = 0;

    if (next->is_valu) {
        if ((next->info->flags & WS_ISA_CROSS_LANE) &&
            (((r->open.flags & CMPX_ISSUED) && is_permlane(instr->op)) ||
             chains_matrices(&r->open, next)))
            add_cure(r, ws_build_control(&r->builder, WS_OP_V_NOP, 0));
        if (r->open.count && reads_vgpr_too_soon(&r->open, instr))
            fields = WS_DEPCTR_VA_VDST;
    } else if (kind == WS_KIND_INTERP) {
        cure_parameter_load(r, instr);
    }
    if ((next->reads & ~sgprs_in(EXEC_REGS)) &&
        (next->is_valu || kind == WS_KIND_SALU || kind == WS_KIND_CONTROL))
        fields |= scalar_waits(r, next);
    if (fields)
        cure_with_depctr(r, fields);

    if (instr->op == WS_OP_S_SENDMSG && instr->fields.immediate == WS_MESSAGE_DEALLOC_VGPRS &&
        (!instr->prev || instr->prev->op != WS_OP_S_NOP))
        cure_with_nops(r, 1);
}

static void record_vgpr_writes(repairer *r, const step *issued)
{
    open_hazards *open = &r->open;
    const bool transcendental =
        (r->hazards & TRANSCENDENTAL_USE) && (issued->info->flags & WS_ISA_TRANSCENDENTAL);
    const bool after_exec = trap_life(open, WRITTEN_BEFORE_EXEC, ALL_REGS) > STEPS_TO_READ;

    age_traps(open, VGPR_TRAPS, 1);
    if (transcendental) {
        clear_traps(open, 1U << EARLIER_TRANSCENDENTAL);
        relabel_traps(open, LAST_TRANSCENDENTAL, EARLIER_TRANSCENDENTAL, 0);
    }
    WS_EACH_DEF(issued->instr, def) {
        if (!ws_reg_is_vector(def->reg))
            continue;
        if (transcendental)
            set_trap(open, LAST_TRANSCENDENTAL, span_of(*def), TRANSCENDENTAL_STEPS);
        if (after_exec)
            set_trap(open, WRITTEN_AFTER_EXEC, span_of(*def), STEPS_TO_READ);
        if (is_matrix(issued->info))
            set_trap(open, MATRIX_WRITTEN, span_of(*def), 1);
    }
}

static sgpr_set lane_masks_read(const step *issued)
{
    if (!takes_lane_mask(issued->info))
        return 0;
    return sgprs_in(span_of(issued->instr->srcs[issued->info->src_count - 1])) &
           ~sgprs_in(EXEC_REGS);
}

/* The SGPRs and vcc, widened to aligned pairs. */
static sgpr_set pairs_of(sgpr_set regs)
{
    const sgpr_set even = ~(sgpr_set)0 / 3;
    const sgpr_set pairs = (regs | regs >> 1) & even & (((sgpr_set)1 << WS_REG_TTMP0) - 1);

    return pairs | pairs << 1;
}

static void record_valu(repairer *r, const step *issued)
{
    open_hazards *open = &r->open;
    const sgpr_set reads = issued->reads & ~sgprs_in(EXEC_REGS);

    record_vgpr_writes(r, issued);
    open->flags = issued->writes & sgprs_in(EXEC_REGS) ? CMPX_ISSUED : 0;
    if (r->hazards & SGPR_READ_WRITE)
        open->sets[ARMED] |= pairs_of(reads);
    open->sets[REWRITTEN_BY_VALU] |= issued->writes & open->sets[ARMED];

    /* Any scalar source pushes the last lane mask out. */
    if (has_in_wave64(r, MASK_WRITE) && (reads & ~sgprs_in(M0_REGS))) {
        open->sets[ARMED] = lane_masks_read(issued);
        open->sets[REWRITTEN_BY_VALU] |= issued->writes & open->sets[ARMED];
    }
}

static bool waits_for_vector_results(const ws_isa_info *info)
{
    return (ws_is_vmem(info) && (info->flags & (WS_ISA_LOADS | WS_ISA_STORES))) ||
           info->kind == WS_KIND_LDS || info->kind == WS_KIND_EXPORT;
}

/* Whether no trap of the kind JUST_WRITTEN outlives the instruction. */
static bool ends_forwarding(const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);

    if (info->kind == WS_KIND_SALU)
        return ws_writes_exec(instr);
    return waits_for_vector_results(info) || (drained_fields(instr) & WS_DEPCTR_VA_VDST);
}

static void catch_up(repairer *r, const ws_instr *last)
{
    unsigned life = has_in_wave64(r, PARTIAL_FORWARDING) ? STEPS_BETWEEN_WRITES : 0;

    for (const ws_instr *instr = last; instr && life && !ends_forwarding(instr);
         instr = instr->prev) {
        if (!ws_is_valu(ws_op_machine_info(instr->op)))
            continue;
        WS_EACH_DEF(instr, def) {
            if (ws_reg_is_vector(def->reg))
                set_trap(&r->open, JUST_WRITTEN, span_of(*def), life);
        }
        life--;
    }
}

static void record_salu(repairer *r, const step *issued)
{
    open_hazards *open = &r->open;
    const sgpr_set rewritten = issued->writes & open->sets[ARMED];

    if (issued->writes & sgprs_in(EXEC_REGS)) {
        catch_up(r, issued->instr->prev);
        relabel_traps(open, JUST_WRITTEN, WRITTEN_BEFORE_EXEC, STEPS_TO_READ);
    }
    if (!(r->hazards & SGPR_READ_WRITE)) {
        open->sets[REWRITTEN_BY_SALU] |= rewritten;
        return;
    }
    age_traps(open, 1U << SALU_REWROTE, 1);
    if (rewritten)
        set_trap(open, SALU_REWROTE, span_of(issued->instr->defs[0]), SALU_REWRITE_STEPS);
}

static void record_depctr(open_hazards *open, unsigned fields)
{
    if (fields & WS_DEPCTR_VA_VDST)
        clear_traps(open, FORWARDING_TRAPS);
    if (fields & WS_DEPCTR_SA_SDST) {
        open->sets[REWRITTEN_BY_SALU] = 0;
        clear_traps(open, 1U << SALU_REWROTE);
    }
    if (fields & WS_DEPCTR_VA_SDST)
        open->sets[REWRITTEN_BY_VALU] &= sgprs_in(VCC_REGS);
    if (fields & WS_DEPCTR_VA_VCC)
        open->sets[REWRITTEN_BY_VALU] &= ~sgprs_in(VCC_REGS);
}

static void record(repairer *r, const step *issued)
{
    if (issued->is_valu)
        record_valu(r, issued);
    else if (issued->info->kind == WS_KIND_SALU)
        record_salu(r, issued);
    else if (issued->instr->op == WS_OP_S_WAITCNT_DEPCTR)
        record_depctr(&r->open, drained_fields(issued->instr));
    else if (waits_for_vector_results(issued->info))
        record_depctr(&r->open, WS_DEPCTR_VA_VDST);
}

/* The next part's parameter loads take it that no earlier instruction still uses a VGPR. That is
 * not tracked here, so only an empty part goes without the wait. */
static void settle(repairer *r)
{
    const ws_instr *end = r->builder.before;

    if ((r->open.flags & CMPX_ISSUED) || trap_life(&r->open, MATRIX_WRITTEN, ALL_REGS))
        add_cure(r, ws_build_control(&r->builder, WS_OP_V_NOP, 0));
    if (end != r->program->first->first)
        cure_with_depctr(r, WS_DEPCTR_VA_VDST | WS_DEPCTR_VA_SDST | WS_DEPCTR_VA_VCC |
                                WS_DEPCTR_SA_SDST | WS_DEPCTR_VM_VSRC);
    /* This reads another scalar, and so pushes the last lane mask out. */
    if (has_in_wave64(r, MASK_WRITE) && r->open.sets[ARMED])
        add_cure(r, WS_BUILD_INTO(&r->builder, WS_OP_V_CMP_EQ_U32,
                                  ws_register(WS_REG_NULL, ws_mask(r->program)),
                                  ws_register(WS_REG_SGPR0, ws_scalar(32)), ws_u32(0)));
}

static void prepare(repairer *r)
{
    const ws_hw_stage stage = r->program->interface.stage;

    /* Nothing disarms a register on GFX12, so an earlier part may have left any of them armed. */
    if (ws_takes_over(&r->program->interface) && (r->hazards & SGPR_READ_WRITE))
        r->starts[r->program->first->index].sets[ARMED] = pairs_of(~(sgpr_set)0);
    if ((r->hazards & EXPORT_PRIORITY) && (stage == WS_HW_PS || stage == WS_HW_NGG))
        raise_export_priority(r->program);
}

const hazard_rules rdna3_rules = {.ignores = ignores,
                                  .cure = cure,
                                  .record = record,
                                  .catch_up = catch_up,
                                  .settle = settle,
                                  .prepare = prepare};
