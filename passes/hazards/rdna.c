/* GFX10 interlocks what GCN left to distance, but lets one unit overwrite a scalar register that
 * another has yet to read. The few traps here count wait states. NSA is the image encoding that
 * names each address register on its own; the encoder refuses GFX10.1 the long form, and with it
 * the hazard between that and a buffer access. */
#include "rdna.h"

enum {
    ATOMIC_ISSUED,
    SALU_WROTE_EXEC,
    WRITELANE_ISSUED
};

enum {
    EXEC_READ = 1 << 0,
    CMPX_ISSUED = 1 << 1,
    VMEM_ISSUED = 1 << 2,
    LDS_ISSUED = 1 << 3,
    BRANCHED = 2, /* shifts the last two to the next two */
    VMEM_BEFORE_BRANCH = VMEM_ISSUED << BRANCHED,
    LDS_BEFORE_BRANCH = LDS_ISSUED << BRANCHED,
};

enum {
    READ_BY_LOAD,
    READ_BY_STORE,
    READ_BY_LDS,
    READ_BY_SMEM
};

enum {
    NSA_WORDS = 3,
    LONG_NSA_WORDS = 4,
    DENORM_MODE_STATES = 3
};

static unsigned image_words(const repairer *r, const step *s)
{
    return s->info->kind == WS_KIND_IMAGE ? ws_instr_words(r->program, s->instr) : 0;
}

static unsigned missing_states(const repairer *r, const step *next)
{
    const open_hazards *open = &r->open;
    const unsigned words = open->count ? image_words(r, next) : 0;

    if (next->instr->op == WS_OP_S_DENORM_MODE)
        return trap_life(open, ATOMIC_ISSUED, ALL_REGS);

    return (words >= LONG_NSA_WORDS && trap_life(open, SALU_WROTE_EXEC, ALL_REGS)) ||
           (words >= NSA_WORDS && trap_life(open, WRITELANE_ISSUED, ALL_REGS));
}

static void cure_with_salu(repairer *r)
{
    add_cure(r, WS_BUILD_INTO(&r->builder, WS_OP_S_MOV_B32, ws_register(WS_REG_NULL, ws_scalar(32)),
                              ws_u32(0)));
}

/* The chip drops a v_nop too early for it to count. Nothing may be using the register. */
static void cure_with_valu(repairer *r, ws_reg reg)
{
    const ws_operand idle = ws_register(reg, ws_vector(32));

    add_cure(r, WS_BUILD_INTO(&r->builder, WS_OP_V_MOV_B32, idle, idle));
}

static void cure_overwrite(repairer *r, const step *next)
{
    const sgpr_set *sets = r->open.sets;

    if (!next->is_valu) {
        if (next->writes & (sets[READ_BY_LOAD] | sets[READ_BY_STORE] | sets[READ_BY_LDS]))
            cure_with_depctr(r, WS_DEPCTR_VM_VSRC);
        return;
    }
    if (next->writes & sets[READ_BY_SMEM])
        cure_with_salu(r);
    if ((next->writes & sgprs_in(EXEC_REGS)) && (r->open.flags & EXEC_READ))
        cure_with_depctr(r, WS_DEPCTR_SA_SDST);
}

static bool ignores(const repairer *r, const ws_instr *plain)
{
    const sgpr_set *sets = r->open.sets;

    return plain->op != WS_OP_V_WRITELANE_B32 && !(r->open.flags & CMPX_ISSUED) &&
           !(sets[READ_BY_LOAD] | sets[READ_BY_STORE] | sets[READ_BY_LDS]);
}

static void cure(repairer *r, const step *next)
{
    const ws_instr *instr = next->instr;
    const uint32_t flags = r->open.flags;

    if (next->writes)
        cure_overwrite(r, next);
    if ((ws_is_vmem(next->info) && (flags & LDS_BEFORE_BRANCH)) ||
        (next->info->kind == WS_KIND_LDS && (flags & VMEM_BEFORE_BRANCH)))
        add_cure(r, ws_build_control(&r->builder, WS_OP_S_WAITCNT_VSCNT, 0));
    if ((flags & CMPX_ISSUED) && is_permlane(instr->op))
        cure_with_valu(r, instr->defs[0].reg);
    cure_with_nops(r, (int)missing_states(r, next));
}

static void forget_vector_reads(open_hazards *open)
{
    open->sets[READ_BY_LOAD] = open->sets[READ_BY_STORE] = open->sets[READ_BY_LDS] = 0;
}

static void record_wait(repairer *r, const ws_instr *instr)
{
    open_hazards *open = &r->open;

    if (drained_fields(instr) & WS_DEPCTR_VM_VSRC)
        forget_vector_reads(open);
    if (drained_fields(instr) & WS_DEPCTR_SA_SDST)
        open->flags &= ~EXEC_READ;
    if (drains_counter(r, instr, WS_COUNTER_LOAD))
        open->sets[READ_BY_LOAD] = 0;
    if (drains_counter(r, instr, WS_COUNTER_STORE))
        open->sets[READ_BY_STORE] = 0;
    if (drains_counter(r, instr, WS_COUNTER_LDS))
        open->sets[READ_BY_LDS] = open->sets[READ_BY_SMEM] = 0;
}

static void record_reads(repairer *r, const step *issued)
{
    open_hazards *open = &r->open;
    const ws_isa_kind kind = issued->info->kind;

    if (issued->is_valu) {
        forget_vector_reads(open);
        if (issued->writes)
            open->flags &= ~EXEC_READ;
        return;
    }
    if (issued->reads & sgprs_in(EXEC_REGS))
        open->flags |= EXEC_READ;
    if (ws_is_vmem(issued->info))
        open->sets[ws_has_result(issued->instr) || !ws_stores(issued->instr) ? READ_BY_LOAD
                                                                             : READ_BY_STORE] |=
            issued->reads;
    if (kind == WS_KIND_LDS || kind == WS_KIND_FLAT)
        open->sets[READ_BY_LDS] |= issued->reads;
    else if (kind == WS_KIND_SMEM)
        open->sets[READ_BY_SMEM] |= issued->reads;
    else if (kind == WS_KIND_SALU && issued->instr->def_count)
        open->sets[READ_BY_SMEM] = 0;
    else if (kind == WS_KIND_CONTROL)
        record_wait(r, issued->instr);
}

static void record_branches(repairer *r, const step *issued)
{
    uint32_t *flags = &r->open.flags;

    if (ws_is_vmem(issued->info))
        *flags |= VMEM_ISSUED;
    else if (issued->info->kind == WS_KIND_LDS)
        *flags |= LDS_ISSUED;
    else if (issued->info->flags & WS_ISA_BRANCHES)
        *flags |= (*flags & (VMEM_ISSUED | LDS_ISSUED)) << BRANCHED;
    else if (issued->instr->op == WS_OP_S_WAITCNT_VSCNT &&
             drains_counter(r, issued->instr, WS_COUNTER_STORE))
        *flags &= ~(VMEM_ISSUED | LDS_ISSUED | VMEM_BEFORE_BRANCH | LDS_BEFORE_BRANCH);
}

static void record(repairer *r, const step *issued)
{
    const ws_instr *instr = issued->instr;
    const bool writes_exec = issued->writes & sgprs_in(EXEC_REGS);
    open_hazards *open = &r->open;

    if (open->count)
        age_traps(open, ~0U, wait_states(instr));
    if (issued->info->kind == WS_KIND_SALU && writes_exec)
        set_trap(open, SALU_WROTE_EXEC, ALL_REGS, 1);
    if (ws_is_vmem(issued->info) && ws_loads(instr) && ws_stores(instr))
        set_trap(open, ATOMIC_ISSUED, ALL_REGS, DENORM_MODE_STATES);

    if (r->hazards & WRITE_AFTER_READ)
        record_reads(r, issued);
    if (r->hazards & LDS_BRANCH_VMEM)
        record_branches(r, issued);
    if ((r->hazards & WRITELANE_TO_NSA) && instr->op == WS_OP_V_WRITELANE_B32)
        set_trap(open, WRITELANE_ISSUED, ALL_REGS, 1);

    if ((r->hazards & CMPX_TO_PERMLANE) && issued->is_valu && instr->op != WS_OP_V_NOP)
        open->flags = (open->flags & ~CMPX_ISSUED) | (writes_exec ? CMPX_ISSUED : 0);
}

static void settle(repairer *r)
{
    const open_hazards *open = &r->open;

    if (open->flags & CMPX_ISSUED)
        cure_with_valu(r, WS_REG_VGPR0);
    if (open->sets[READ_BY_SMEM])
        cure_with_salu(r);
    if (open->flags & (VMEM_ISSUED | LDS_ISSUED))
        add_cure(r, ws_build_control(&r->builder, WS_OP_S_WAITCNT_VSCNT, 0));
    if (open->sets[READ_BY_LOAD] | open->sets[READ_BY_STORE] | open->sets[READ_BY_LDS])
        cure_with_depctr(r, WS_DEPCTR_VM_VSRC);
    if (open->flags & EXEC_READ)
        cure_with_depctr(r, WS_DEPCTR_SA_SDST);
    outlast_traps(r);
}

const hazard_rules rdna_rules = {
    .ignores = ignores, .cure = cure, .record = record, .settle = settle};
