#include "events.h"

#include "barriers.h"

/* The ways through the texture unit, which keep order within themselves alone. */
enum {
    PATH_PLAIN = 1,
    PATH_SAMPLER = 2,
    PATH_RAY = 4
};

tracker tracker_new(ws_arena *arena, const ws_target *target, const wait_model *model)
{
    const ws_counter stores = model->counts_stores_apart ? WS_COUNTER_STORE : WS_COUNTER_LOAD;
    const bool split = model->splits_counters;
    const ws_counter counters[STREAM_COUNT] = {
        [STREAM_LOAD] = WS_COUNTER_LOAD,
        [STREAM_STORE] = stores,
        [STREAM_SAMPLE] = split ? WS_COUNTER_SAMPLE : WS_COUNTER_LOAD,
        [STREAM_RAY] = split ? WS_COUNTER_BVH : WS_COUNTER_LOAD,
        [STREAM_LDS] = WS_COUNTER_LDS,
        [STREAM_GDS] = WS_COUNTER_LDS,
        [STREAM_PARAMETER] = WS_COUNTER_EXPORT,
        [STREAM_SCALAR] = split ? WS_COUNTER_SCALAR : WS_COUNTER_LDS,
        [STREAM_FLAT_LOAD] = WS_COUNTER_LOAD,
        [STREAM_FLAT_STORE] = stores,
        [STREAM_FLAT_LDS] = WS_COUNTER_LDS,
        [STREAM_COLOR_EXPORT] = WS_COUNTER_EXPORT,
        [STREAM_POSITION_EXPORT] = WS_COUNTER_EXPORT,
        [STREAM_PARAMETER_EXPORT] = WS_COUNTER_EXPORT,
        [STREAM_OTHER_EXPORT] = WS_COUNTER_EXPORT,
        [STREAM_GDS_DATA] = WS_COUNTER_EXPORT,
        [STREAM_STORE_DATA] = WS_COUNTER_EXPORT,
    };

    return (tracker){model, scoreboard_new(arena, target, counters), target};
}

static bool accesses_memory(const ws_isa_info *info)
{
    return info->flags & (WS_ISA_LOADS | WS_ISA_STORES);
}

static unsigned paths_of(const wait_model *model, const ws_instr *instr)
{
    const ws_op op = instr->op;
    const ws_isa_info *info = ws_op_machine_info(op);

    if (info->image_traits & WS_IMAGE_RAY)
        return PATH_RAY;
    if (model->samples_bypass &&
        (op == WS_OP_IMAGE_SAMPLE || op == WS_OP_IMAGE_SAMPLE_L || op == WS_OP_IMAGE_SAMPLE_LZ))
        return PATH_SAMPLER | PATH_PLAIN;
    return (info->flags & WS_ISA_SAMPLES) || op == WS_OP_IMAGE_MSAA_LOAD ? PATH_SAMPLER
                                                                         : PATH_PLAIN;
}

static stream vmem_stream(const wait_model *model, const ws_instr *instr)
{
    const bool returns = ws_has_result(instr) || !ws_stores(instr);

    if (ws_op_has_kind(instr->op, WS_KIND_FLAT))
        return returns ? STREAM_FLAT_LOAD : STREAM_FLAT_STORE;
    if (!returns)
        return model->counts_stores_apart ? STREAM_STORE : STREAM_LOAD;
    if (!model->splits_counters || paths_of(model, instr) == PATH_PLAIN)
        return STREAM_LOAD;
    return paths_of(model, instr) == PATH_RAY ? STREAM_RAY : STREAM_SAMPLE;
}

static stream export_stream(unsigned target)
{
    enum {
        POSITIONS = 5
    };

    if (target >= WS_EXPORT_PARAMETER0)
        return STREAM_PARAMETER_EXPORT;
    if (target < WS_EXPORT_POSITION0)
        return STREAM_COLOR_EXPORT;
    return target < WS_EXPORT_POSITION0 + POSITIONS ? STREAM_POSITION_EXPORT : STREAM_OTHER_EXPORT;
}

/* Scalar stores are told apart by their buffer, as far as there are places. */
static unsigned scalar_store_place(ws_memory memory)
{
    if (memory.storage != WS_STORAGE_BUFFER || !memory.object)
        return PLACE_SCALAR_STORES;
    return PLACE_SCALAR_STORES + 1 + memory.object % (SCALAR_STORE_PLACES - 1);
}

/* The streams that need not finish with a register before this instruction's own result lands. */
static stream_set overwritable(const tracker *t, const ws_instr *instr, unsigned reg)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);

    if (info->kind == WS_KIND_LDS)
        return instr->fields.gds ? 0 : 1U << STREAM_LDS;
    if (!ws_is_vmem(info) || info->kind == WS_KIND_FLAT || !t->model->writes_in_order)
        return 0;

    scoreboard_pending(t->board, reg);

    const unsigned paths = t->board->paths[reg] | paths_of(t->model, instr);

    return paths & (paths - 1) ? 0 : 1U << STREAM_LOAD;
}

static void require_place(const tracker *t, unsigned place, stream_set streams, ws_waits *waits)
{
    if (t->board->streams[place] & t->board->busy & streams)
        scoreboard_require(t->board, place, streams, waits);
}

static void require_registers(const tracker *t, const ws_instr *instr, uint32_t flags,
                              ws_waits *waits)
{
    WS_EACH_SRC(instr, src) {
        if (!ws_is_register(*src))
            continue;
        WS_EACH_REG(*src, reg)
            require_place(t, reg, WRITING_STREAMS, waits);
    }
    WS_EACH_DEF(instr, def) {
        if (!ws_is_register(*def))
            continue;
        WS_EACH_REG(*def, reg) {
            if (t->board->streams[reg] & t->board->busy)
                scoreboard_require(t->board, reg, ALL_STREAMS & ~overwritable(t, instr, reg),
                                   waits);
        }
    }
    if (flags & WS_ISA_READS_VCC) {
        require_place(t, WS_REG_VCC, WRITING_STREAMS, waits);
        require_place(t, WS_REG_VCC_HI, WRITING_STREAMS, waits);
    }
    if (flags & WS_ISA_WRITES_EXEC)
        require_place(t, WS_REG_EXEC, ALL_STREAMS, waits);
}

/* A release waits for the accesses that it orders. So does an acquire, and also for the atomic
 * through which it synchronises, in whatever storage that is. */
static void require_barrier(const tracker *t, ws_memory memory, ws_waits *waits)
{
    if (!(memory.access & (WS_ACCESS_ACQUIRE | WS_ACCESS_RELEASE)))
        return;
    if (memory.storage & WS_STORAGE_SHARED)
        require_place(t, PLACE_SHARED, ALL_STREAMS, waits);
    if (memory.storage & DEVICE_STORAGE)
        require_place(t, PLACE_DEVICE, ALL_STREAMS, waits);
    if (memory.access & WS_ACCESS_ACQUIRE)
        require_place(t, PLACE_ATOMICS, ALL_STREAMS, waits);
}

static void require_scalar_stores(const tracker *t, const ws_instr *instr, ws_waits *waits)
{
    const bool overtakes = t->model->scalar_loads_overtake && ws_loads(instr) &&
                           !(instr->memory.access & WS_ACCESS_INVARIANT);
    const unsigned own = scalar_store_place(instr->memory);

    if (!overtakes && instr->op != WS_OP_S_DCACHE_WB && instr->op != WS_OP_S_DCACHE_WB_VOL)
        return;
    for (unsigned place = PLACE_SCALAR_STORES; place < PLACE_COUNT; place++) {
        if (own == PLACE_SCALAR_STORES || place == PLACE_SCALAR_STORES || place == own)
            require_place(t, place, ALL_STREAMS, waits);
    }
}

/* What a wave does to GDS in its turn must happen between taking the turn and passing it on. */
static void require_turn(const tracker *t, const ws_instr *instr, ws_waits *waits)
{
    require_place(t, instr->op == WS_OP_DS_ORDERED_COUNT ? PLACE_GDS : PLACE_TURN, ALL_STREAMS,
                  waits);
}

static void mark_gds(scoreboard *board, const ws_instr *instr)
{
    scoreboard_mark(board, PLACE_GDS, STREAM_GDS);
    if (instr->op == WS_OP_DS_ORDERED_COUNT)
        scoreboard_mark(board, PLACE_TURN, STREAM_GDS);
}

/* Later chips give the number another meaning. */
static bool ends_geometry(const tracker *t, const ws_instr *instr)
{
    return instr->op == WS_OP_S_SENDMSG && instr->fields.immediate == WS_MESSAGE_GS_DONE &&
           !ws_target_has(t->target, WS_FEATURE_ATTRIBUTE_RING);
}

void tracker_require(const tracker *t, const ws_instr *instr, ws_waits *waits)
{
    if (instr->op == WS_OP_BARRIER) {
        require_barrier(t, instr->memory, waits);
        return;
    }

    const ws_isa_info *info = ws_op_machine_info(instr->op);

    require_registers(t, instr, info->flags, waits);
    if (info->kind == WS_KIND_SMEM)
        require_scalar_stores(t, instr, waits);
    else if (info->kind == WS_KIND_LDS && instr->fields.gds)
        require_turn(t, instr, waits);
    else if (info->kind == WS_KIND_LDS)
        require_place(t, PLACE_LOADED_INTO_LDS, ALL_STREAMS, waits);
    else if (instr->op == WS_OP_S_BARRIER || instr->op == WS_OP_S_BARRIER_SIGNAL)
        require_place(t, PLACE_SHARED, ALL_STREAMS, waits); /* lint cannot know what it orders */
    else if (instr->op == WS_OP_S_SETPC_B64 || instr->op == WS_OP_S_SWAPPC_B64 ||
             (instr->flags & WS_INSTR_HAND_OVER) || ends_geometry(t, instr))
        *waits = (ws_waits){{0}}; /* the next part, or the copy shader, knows nothing of this one */
}

/* An access that does not name its storage may reach whatever its opcode can. */
static void mark_memory(scoreboard *board, const ws_instr *instr, stream in)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);
    const ws_memory memory = instr->memory;
    const bool is_private =
        memory.storage && !(memory.storage & (DEVICE_STORAGE | WS_STORAGE_SHARED));

    if (!accesses_memory(info) || is_private || info->kind == WS_KIND_SCRATCH ||
        (memory.access & WS_ACCESS_INVARIANT))
        return;
    scoreboard_mark(board, in == STREAM_LDS || in == STREAM_FLAT_LDS ? PLACE_SHARED : PLACE_DEVICE,
                    in);
    if ((memory.access & WS_ACCESS_ATOMIC) || (ws_loads(instr) && ws_stores(instr)))
        scoreboard_mark(board, PLACE_ATOMICS, in);
}

/* An operation that accesses memory and may have a result. */
static void issue_access(const tracker *t, const ws_instr *instr, stream in)
{
    scoreboard *board = t->board;

    scoreboard_issue(board, in);
    if (in != STREAM_PARAMETER)
        mark_memory(board, instr, in);
    if (!ws_has_result(instr) || !ws_names_registers(instr->defs[0]))
        return;

    if (in == STREAM_LOAD) {
        const uint8_t paths = (uint8_t)paths_of(t->model, instr);

        WS_EACH_REG(instr->defs[0], reg) {
            scoreboard_pending(board, reg);
            board->paths[reg] |= paths;
        }
    }
    scoreboard_mark_run(board, instr->defs[0].reg, ws_dwords(instr->defs[0]), in);
}

/* An operation that goes on reading its VGPRs from source `first` on, and perhaps exec. */
static void issue_late_read(scoreboard *board, const ws_instr *instr, stream in, unsigned first,
                            unsigned count)
{
    scoreboard_issue(board, in);
    for (unsigned i = first; i < WS_MIN(first + count, instr->src_count); i++) {
        if (ws_is_register(instr->srcs[i]))
            scoreboard_mark_run(board, instr->srcs[i].reg, ws_dwords(instr->srcs[i]), in);
    }
    if (in != STREAM_STORE_DATA)
        scoreboard_mark_run(board, WS_REG_EXEC, 2, in);
}

static void issue_vmem(const tracker *t, const ws_instr *instr, const ws_isa_info *info)
{
    const stream in = vmem_stream(t->model, instr);

    /* Invalidations count on some chips. Not counting one only makes a later wait stronger. */
    if (!accesses_memory(info))
        return;
    issue_access(t, instr, in);
    if (info->kind == WS_KIND_FLAT)
        issue_access(t, instr, STREAM_FLAT_LDS);
    if (instr->fields.lds) {
        scoreboard_mark(t->board, PLACE_LOADED_INTO_LDS, in);
        scoreboard_mark(t->board, PLACE_SHARED, in);
    }
    if (t->model->reads_store_data_late && (info->flags & WS_ISA_STORES))
        issue_late_read(t->board, instr, STREAM_STORE_DATA, info->kind == WS_KIND_BUFFER ? 3 : 2,
                        1);
}

static void issue_scalar(const tracker *t, const ws_instr *instr)
{
    issue_access(t, instr, STREAM_SCALAR);
    if (ws_stores(instr))
        scoreboard_mark(t->board, scalar_store_place(instr->memory), STREAM_SCALAR);
    if (instr->op == WS_OP_S_DCACHE_WB)
        scoreboard_mark(t->board, PLACE_DEVICE, STREAM_SCALAR);
}

static bool sends_message(ws_op op)
{
    return op == WS_OP_S_SENDMSG || op == WS_OP_S_SENDMSGHALT || op == WS_OP_S_SENDMSG_RTN_B32 ||
           op == WS_OP_S_SENDMSG_RTN_B64 || op == WS_OP_S_GET_BARRIER_STATE;
}

void tracker_issue(const tracker *t, const ws_instr *instr)
{
    const ws_isa_info *info = ws_op_machine_info(instr->op);

    switch (info->kind) {
    case WS_KIND_VALU:
        break;
    case WS_KIND_SALU:
    case WS_KIND_CONTROL:
        if (sends_message(instr->op))
            issue_access(t, instr, STREAM_SCALAR);
        break;
    case WS_KIND_SMEM:
        issue_scalar(t, instr);
        break;
    case WS_KIND_INTERP:
        if (info->flags & WS_ISA_LOADS)
            issue_access(t, instr, STREAM_PARAMETER);
        break;
    case WS_KIND_LDS:
        if (instr->op != WS_OP_DS_NOP)
            issue_access(t, instr, instr->fields.gds ? STREAM_GDS : STREAM_LDS);
        if (instr->fields.gds) {
            mark_gds(t->board, instr);
            issue_late_read(t->board, instr, STREAM_GDS_DATA, 0, 3);
        }
        break;
    case WS_KIND_EXPORT:
        issue_late_read(t->board, instr, export_stream(instr->fields.export_target), 0,
                        instr->src_count);
        break;
    default:
        issue_vmem(t, instr, info);
    }
}
