/* Vector caches write through, so a release only waits; an acquire also drops the caches that the
 * scope does not share. The scalar cache writes back, and only when told to. */
#include "barriers.h"

enum {
    CACHE_SCOPE_ENGINE = 1,
    CACHE_SCOPE_DEVICE = 2,
    WORKGROUP_BARRIER = -1,
};

/* A wave sees its own accesses in order, so a workgroup of one wave is just a subgroup. */
static bool spans_waves(const ws_program *program, ws_scope scope)
{
    const uint32_t lanes = ws_workgroup_lanes(program);
    const bool one_wave =
        program->stages == WS_STAGE_COMPUTE && lanes > 0 && lanes <= program->interface.wave_size;

    return scope > (one_wave ? WS_SCOPE_WORKGROUP : WS_SCOPE_SUBGROUP);
}

static void build_rendezvous(ws_builder *builder)
{
    if (ws_op_exists(builder->program->target, WS_OP_S_BARRIER)) {
        ws_build_control(builder, WS_OP_S_BARRIER, 0);
        return;
    }
    WS_BUILD_INTO(builder, WS_OP_S_BARRIER_SIGNAL, ws_absent(),
                  ws_u32((uint32_t)WORKGROUP_BARRIER));
    ws_build_control(builder, WS_OP_S_BARRIER_WAIT, (uint16_t)WORKGROUP_BARRIER);
}

static void build_invalidation(ws_builder *builder, ws_scope scope)
{
    const ws_target *target = builder->program->target;
    const bool device = scope == WS_SCOPE_DEVICE;

    /* A workgroup shares the nearest cache, unless it may span two compute units. */
    if (!device && !builder->program->interface.wgp_mode)
        return;

    if (ws_op_exists(target, WS_OP_GLOBAL_INV)) {
        ws_build_control(builder, WS_OP_GLOBAL_INV, 0)->fields.cache_scope =
            device ? CACHE_SCOPE_DEVICE : CACHE_SCOPE_ENGINE;
    } else if (ws_op_exists(target, WS_OP_BUFFER_GL0_INV)) {
        /* The outer cache goes first, or the inner one could refill from it. */
        if (device)
            ws_build_control(builder, WS_OP_BUFFER_GL1_INV, 0);
        ws_build_control(builder, WS_OP_BUFFER_GL0_INV, 0);
    } else {
        ws_build_control(builder, WS_OP_BUFFER_WBINVL1, 0);
    }
}

static void write_back_before(ws_program *program, ws_instr *instr)
{
    ws_builder builder = ws_before(program, instr);

    if (!instr->prev || instr->prev->op != WS_OP_S_DCACHE_WB)
        ws_build_control(&builder, WS_OP_S_DCACHE_WB, 0);
}

static void expand_barrier(ws_program *program, ws_instr *barrier, bool scalar_stores)
{
    const ws_memory memory = barrier->memory;
    ws_builder builder = ws_after(program, barrier);

    if (spans_waves(program, barrier->execution_scope))
        build_rendezvous(&builder);
    if (!spans_waves(program, memory.scope)) {
        ws_instr_remove(barrier);
        return;
    }
    if (!(memory.storage & DEVICE_STORAGE))
        return;
    if ((memory.access & WS_ACCESS_RELEASE) && scalar_stores)
        write_back_before(program, barrier);
    if (memory.access & WS_ACCESS_ACQUIRE)
        build_invalidation(&builder, memory.scope);
}

void expand_barriers(ws_program *program)
{
    bool has_barrier = false, scalar_stores = false;

    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == WS_OP_BARRIER)
                has_barrier = true;
            else if (ws_op_does(instr->op, WS_ISA_STORES))
                scalar_stores |= ws_op_has_kind(instr->op, WS_KIND_SMEM);
        }
    }
    scalar_stores &= ws_target_has(program->target, WS_FEATURE_SCALAR_STORES);
    if (!has_barrier && !scalar_stores)
        return;

    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == WS_OP_BARRIER)
                expand_barrier(program, instr, scalar_stores);
            else if (instr->op == WS_OP_S_ENDPGM && scalar_stores)
                write_back_before(program, instr);
        }
    }
}
