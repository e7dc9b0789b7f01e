/* Every trap here counts wait states. One that is set for the longest distance of its kind also
 * serves the readers that need less. */
#include "gcn.h"

enum {
    VALU_WROTE_SGPR,
    VALU_WROTE_VGPR,
    SALU_WROTE_SGPR,
    INTERP_WROTE,
    STORE_READS,
    HWREG_WRITTEN, /* covers the hardware register's number */
    VSKIP_CHANGED,
};

enum {
    SMEM_IN_FLIGHT = 1 << 0,
    VCCZ_STALE = 1 << 1,
    IN_SMEM_RUN = 1 << 2,
    RUN_STORES = 1 << 3,
};

enum {
    RUN_READS,
    RUN_WRITES
};

enum {
    VALU_SGPR_STATES = 5,
    SALU_SGPR_STATES = 4,
    DPP_STATES = 2,
    HWREG_STATES = 2,
    VSKIP_BIT = 28,
};

/* The wait states still missing, for a reader that needs this many after a VALU write. */
static int after_valu(const repairer *r, span regs, int needed)
{
    return (int)trap_life(&r->open, VALU_WROTE_SGPR, regs) - (VALU_SGPR_STATES - needed);
}

static int after_salu(const repairer *r, span regs, int needed)
{
    return (int)trap_life(&r->open, SALU_WROTE_SGPR, regs) - (SALU_SGPR_STATES - needed);
}

static int larger(int a, int b)
{
    return WS_MAX(a, b);
}

static span hwreg_of(const ws_instr *instr)
{
    const ws_reg id = ws_hwreg_unpack(instr->fields.immediate).id;

    return (span){id, (ws_reg)(id + 1)};
}

static bool sets_hwreg(ws_op op)
{
    return op == WS_OP_S_SETREG_B32 || op == WS_OP_S_SETREG_IMM32_B32;
}

static bool changes_vskip(const ws_instr *instr)
{
    const ws_hwreg field = ws_hwreg_unpack(instr->fields.immediate);

    return instr->op == WS_OP_S_SETVSKIP ||
           (sets_hwreg(instr->op) && field.id == WS_HWREG_MODE && field.offset <= VSKIP_BIT &&
            VSKIP_BIT < field.offset + field.bits);
}

static int missing_before_valu(const repairer *r, const ws_instr *instr)
{
    const ws_op op = instr->op;
    int missing = 0;

    if (op == WS_OP_V_READLANE_B32 || op == WS_OP_V_WRITELANE_B32)
        missing = after_valu(r, span_of(instr->srcs[1]), 4);
    if (op == WS_OP_V_READLANE_B32 || op == WS_OP_V_READFIRSTLANE_B32)
        missing = larger(missing, (int)trap_life_in_sources(&r->open, INTERP_WROTE, instr));
    if (op == WS_OP_V_DIV_FMAS_F32 || op == WS_OP_V_DIV_FMAS_F64)
        missing = after_valu(r, VCC_REGS, 4);
    if (instr->fields.dpp) {
        /* The lanes that DPP leaves alone are read from the result's register. */
        missing = larger(after_valu(r, EXEC_REGS, 5),
                         (int)trap_life(&r->open, VALU_WROTE_VGPR, span_of(instr->defs[0])));
        missing = larger(missing, (int)trap_life_in_sources(&r->open, VALU_WROTE_VGPR, instr));
    }
    WS_EACH_SRC(instr, src) {
        if (src->reg == WS_REG_VCCZ || src->reg == WS_REG_EXECZ)
            missing =
                larger(missing, after_valu(r, src->reg == WS_REG_VCCZ ? VCC_REGS : EXEC_REGS, 5));
    }
    WS_EACH_DEF(instr, def) {
        missing = larger(missing, (int)trap_life(&r->open, STORE_READS, span_of(*def)));
    }
    return missing;
}

/* Scalar memory instructions in a row may return out of order and, with XNACK, be replayed. */
static bool must_end_run(const repairer *r, const step *next)
{
    const open_hazards *open = &r->open;

    if (!(open->flags & IN_SMEM_RUN))
        return false;
    if ((open->flags & RUN_STORES) || (next->info->flags & WS_ISA_STORES))
        return true;
    return ws_target_has(r->program->target, WS_FEATURE_XNACK) &&
           ((open->sets[RUN_READS] | next->reads) & (open->sets[RUN_WRITES] | next->writes));
}

static int missing_before_smem(const repairer *r, const step *next)
{
    const ws_instr *instr = next->instr;
    int missing = must_end_run(r, next);

    if (!(r->hazards & ALU_TO_SMEM))
        return missing;
    WS_EACH_SRC(instr, src) {
        missing = larger(missing, after_valu(r, span_of(*src), 4));
    }
    if (next->info->srcs[0].bits == 128)
        missing = larger(missing, after_salu(r, span_of(instr->srcs[0]), 4));
    return missing;
}

static bool reads_m0_early(const repairer *r, const step *next)
{
    const ws_instr *instr = next->instr;
    const bool sends = next->info->kind == WS_KIND_CONTROL || instr->fields.gds;
    const bool implied =
        (next->info->flags & WS_ISA_READS_M0) || instr->fields.gds || instr->fields.lds;

    return implied && (sends || (r->hazards & M0_TO_ADDRESS));
}

static int missing_states(const repairer *r, const step *next)
{
    const ws_instr *instr = next->instr;
    int missing = 0;

    if (next->is_valu)
        missing = missing_before_valu(r, instr);
    else if (next->info->kind == WS_KIND_SMEM)
        missing = missing_before_smem(r, next);
    else if (ws_is_vmem(next->info))
        missing = larger((int)trap_life_in_sources(&r->open, VALU_WROTE_SGPR, instr),
                         after_valu(r, EXEC_REGS, 5));
    else if (sets_hwreg(instr->op) || instr->op == WS_OP_S_GETREG_B32)
        missing = (int)trap_life(&r->open, HWREG_WRITTEN, hwreg_of(instr));

    if (next->info->kind >= WS_KIND_VALU)
        missing = larger(missing, (int)trap_life(&r->open, VSKIP_CHANGED, ALL_REGS));
    if (reads_m0_early(r, next))
        missing = larger(missing, after_salu(r, M0_REGS, 1));
    return missing;
}

/* Only a write of all of vcc, with no scalar memory in flight, brings vccz up to date. */
static void refresh_vccz(repairer *r)
{
    const ws_operand vcc = ws_register(WS_REG_VCC, ws_mask(r->program));
    ws_waits waits = ws_no_waits();

    if (r->open.flags & SMEM_IN_FLIGHT) {
        waits.count[WS_COUNTER_LDS] = 0;
        ws_build_waits(&r->builder, waits);
        add_cure(r, r->builder.before->prev);
    }
    add_cure(r, WS_BUILD_INTO(&r->builder, WS_OP_S_MOV_B64, vcc, vcc));
}

static bool ignores(const repairer *r, const ws_instr *plain)
{
    return !(r->open.flags & IN_SMEM_RUN) &&
           !((r->hazards & INTERP_TO_READLANE) && ws_op_has_kind(plain->op, WS_KIND_INTERP));
}

static void catch_up(repairer *r, const ws_instr *last)
{
    int life = r->hazards & VALU_TO_DPP ? DPP_STATES : 0;

    for (const ws_instr *instr = last; instr && life > 0; instr = instr->prev) {
        WS_EACH_DEF(instr, def) {
            if (ws_reg_is_vector(def->reg) && ws_is_valu(ws_op_machine_info(instr->op)))
                set_trap(&r->open, VALU_WROTE_VGPR, span_of(*def), (unsigned)life);
        }
        life -= (int)wait_states(instr);
    }
}

static void cure(repairer *r, const step *next)
{
    if (next->instr->fields.dpp)
        catch_up(r, next->instr->prev);
    if ((next->info->flags & WS_ISA_BRANCHES) && (next->info->flags & WS_ISA_READS_VCC) &&
        (r->open.flags & VCCZ_STALE))
        refresh_vccz(r);
    if (r->open.count || (r->open.flags & IN_SMEM_RUN))
        cure_with_nops(r, missing_states(r, next));
}

static void record_vccz(repairer *r, const step *issued)
{
    const bool from_memory = issued->info->kind == WS_KIND_SMEM;
    const sgpr_set written = issued->writes & sgprs_in(VCC_REGS);
    uint32_t *flags = &r->open.flags;

    if (from_memory && (r->hazards & SMEM_TO_VCCZ))
        *flags |= SMEM_IN_FLIGHT | VCCZ_STALE;
    else if ((*flags & SMEM_IN_FLIGHT) && drains_counter(r, issued->instr, WS_COUNTER_LDS))
        *flags &= ~SMEM_IN_FLIGHT;

    if (written && (from_memory || written != sgprs_in(VCC_REGS)))
        *flags |= VCCZ_STALE;
    else if (written && !(*flags & SMEM_IN_FLIGHT))
        *flags &= ~VCCZ_STALE;
}

static void record_run(open_hazards *open, const step *issued)
{
    if (issued->info->kind == WS_KIND_SMEM) {
        open->flags |= IN_SMEM_RUN | (issued->info->flags & WS_ISA_STORES ? RUN_STORES : 0);
        open->sets[RUN_READS] |= issued->reads;
        open->sets[RUN_WRITES] |= issued->writes;
    } else if (open->flags & IN_SMEM_RUN) {
        open->flags &= ~(IN_SMEM_RUN | RUN_STORES);
        open->sets[RUN_READS] = open->sets[RUN_WRITES] = 0;
    }
}

static void record_valu(repairer *r, const step *issued)
{
    WS_EACH_DEF(issued->instr, def) {
        if (!ws_reg_is_vector(def->reg))
            set_trap(&r->open, VALU_WROTE_SGPR, span_of(*def), VALU_SGPR_STATES);
        if ((r->hazards & INTERP_TO_READLANE) && issued->info->kind == WS_KIND_INTERP)
            set_trap(&r->open, INTERP_WROTE, span_of(*def), 1);
    }
    if (issued->info->flags & WS_ISA_WRITES_EXEC)
        set_trap(&r->open, VALU_WROTE_SGPR, EXEC_REGS, VALU_SGPR_STATES);
}

static void record_salu(repairer *r, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if ((r->hazards & ALU_TO_SMEM) || def->reg == WS_REG_M0)
            set_trap(&r->open, SALU_WROTE_SGPR, span_of(*def), SALU_SGPR_STATES);
    }
    if (sets_hwreg(instr->op))
        set_trap(&r->open, HWREG_WRITTEN, hwreg_of(instr), HWREG_STATES);
    if (changes_vskip(instr))
        set_trap(&r->open, VSKIP_CHANGED, ALL_REGS, HWREG_STATES);
}

/* Data beyond 64 bits is read a cycle late, unless an offset register or a long image descriptor
 * makes the store take that cycle anyway. */
static void record_store(repairer *r, const step *issued)
{
    const ws_instr *instr = issued->instr;
    const ws_isa_kind kind = issued->info->kind;
    const ws_operand data = instr->srcs[kind == WS_KIND_BUFFER ? 3 : 2];

    if ((kind == WS_KIND_BUFFER && ws_is_register(instr->srcs[2])) ||
        (kind == WS_KIND_IMAGE && !instr->fields.r128))
        return;
    if (ws_dwords(data) > 2)
        set_trap(&r->open, STORE_READS, span_of(data), 1);
}

static void record(repairer *r, const step *issued)
{
    if (r->open.count)
        age_traps(&r->open, ~0U, wait_states(issued->instr));
    record_vccz(r, issued);
    if (r->hazards & SMEM_RUN)
        record_run(&r->open, issued);

    if (issued->is_valu)
        record_valu(r, issued);
    else if (issued->info->kind == WS_KIND_SALU)
        record_salu(r, issued->instr);
    else if ((r->hazards & WIDE_STORE_DATA) && ws_is_vmem(issued->info) &&
             (issued->info->flags & WS_ISA_STORES))
        record_store(r, issued);
}

/* A stale vccz does no harm, since the next part writes vcc before it branches on it. */
static void settle(repairer *r)
{
    catch_up(r, r->builder.before->prev);
    outlast_traps(r);
    cure_with_nops(r, (r->open.flags & IN_SMEM_RUN) != 0);
}

const hazard_rules gcn_rules = {
    .ignores = ignores, .cure = cure, .record = record, .catch_up = catch_up, .settle = settle};
