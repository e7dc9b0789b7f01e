/* Every figure of the timing model. doc/timing.md gives the source of each. */
#include "costs.h"

typedef enum WS_SMALL_ENUM cost_class {
    CLASS_FREE,
    CLASS_CONTROL,
    CLASS_SCALAR,
    CLASS_SCALAR_FLOAT,
    CLASS_SAVE_EXEC,
    CLASS_SCALAR_MEMORY,
    CLASS_VECTOR,
    CLASS_HALF_RATE,
    CLASS_QUARTER_RATE,
    CLASS_TRANSCENDENTAL,
    CLASS_DOUBLE_ADD,
    CLASS_DOUBLE,
    CLASS_MATRIX,
    CLASS_LDS,
    CLASS_MEMORY,
    CLASS_EXPORT,
    CLASS_COUNT,
} cost_class;

enum {
    HALF_WAVE = 32,
    /* A scalar load at a computed offset is taken to miss the scalar cache. */
    SCALAR_MISS_LATENCY = 200,
    /* From GFX11 there are half as many 64-bit units. */
    SLOWER_DOUBLE_CYCLES = 16,
    TEXELS_PER_CYCLE = 4,
};

/* clang-format off */
/* For 64 lanes. A wave starts nothing until an ALU instruction has finished. */
static const ws_cost gcn_costs[CLASS_COUNT] = {
    /*                        pipe                    issue busy latency */
    [CLASS_FREE]           = {WS_PIPE_NONE,            0,    0,    0},
    [CLASS_CONTROL]        = {WS_PIPE_NONE,            4,    0,    0},
    [CLASS_SCALAR]         = {WS_PIPE_SCALAR,          4,    4,    4},
    [CLASS_SCALAR_FLOAT]   = {WS_PIPE_SCALAR,          4,    4,    4},
    [CLASS_SAVE_EXEC]      = {WS_PIPE_SCALAR,          8,    4,    8},
    [CLASS_SCALAR_MEMORY]  = {WS_PIPE_SCALAR,          4,    4,   30},
    [CLASS_VECTOR]         = {WS_PIPE_VECTOR,          4,    4,    4},
    [CLASS_HALF_RATE]      = {WS_PIPE_VECTOR,          8,    8,    8},
    [CLASS_QUARTER_RATE]   = {WS_PIPE_VECTOR,         16,   16,   16},
    [CLASS_TRANSCENDENTAL] = {WS_PIPE_VECTOR,         16,   16,   16},
    [CLASS_DOUBLE_ADD]     = {WS_PIPE_VECTOR,         32,   32,   32},
    [CLASS_DOUBLE]         = {WS_PIPE_VECTOR,         64,   64,   64},
    [CLASS_MATRIX]         = {WS_PIPE_VECTOR,         64,   64,   64},
    [CLASS_LDS]            = {WS_PIPE_LDS,             4,    2,   20},
    [CLASS_MEMORY]         = {WS_PIPE_MEMORY,          4,    4,  320},
    [CLASS_EXPORT]         = {WS_PIPE_EXPORT,         16,    4,   16},
};

/* For 32 lanes. */
static const ws_cost rdna_costs[CLASS_COUNT] = {
    [CLASS_FREE]           = {WS_PIPE_NONE,            0,    0,    0},
    [CLASS_CONTROL]        = {WS_PIPE_NONE,            1,    0,    0},
    [CLASS_SCALAR]         = {WS_PIPE_SCALAR,          1,    1,    2},
    [CLASS_SCALAR_FLOAT]   = {WS_PIPE_SCALAR,          1,    1,    4},
    [CLASS_SAVE_EXEC]      = {WS_PIPE_SCALAR,          1,    1,    2},
    [CLASS_SCALAR_MEMORY]  = {WS_PIPE_SCALAR,          1,    1,   30},
    [CLASS_VECTOR]         = {WS_PIPE_VECTOR,          1,    1,    5},
    [CLASS_HALF_RATE]      = {WS_PIPE_VECTOR,          1,    2,    6},
    [CLASS_QUARTER_RATE]   = {WS_PIPE_VECTOR,          1,    4,    8},
    [CLASS_TRANSCENDENTAL] = {WS_PIPE_TRANSCENDENTAL,  1,    4,   10},
    [CLASS_DOUBLE_ADD]     = {WS_PIPE_VECTOR,          1,   16,   22},
    [CLASS_DOUBLE]         = {WS_PIPE_VECTOR,          1,   16,   22},
    [CLASS_MATRIX]         = {WS_PIPE_VECTOR,          1,   32,   36},
    [CLASS_LDS]            = {WS_PIPE_LDS,             1,    1,   20},
    [CLASS_MEMORY]         = {WS_PIPE_MEMORY,          1,    1,  320},
    [CLASS_EXPORT]         = {WS_PIPE_EXPORT,          1,    1,   16},
};
/* clang-format on */

static bool is_rdna(const ws_target *target)
{
    return ws_target_has(target, WS_FEATURE_WAVE32);
}

chip_timing timing_of_chip(const ws_target *target)
{
    if (!is_rdna(target))
        return (chip_timing){
            .step = 4, .taken_branch = 20, .vector_to_scalar = 16, .line_bytes = 64};
    return (chip_timing){.step = 1,
                         .taken_branch = 32,
                         .line_bytes = 128,
                         .needs_delay_hints = target->generation >= WS_GFX11};
}

static bool is_double(ws_isa_type type)
{
    return type.bits == 64 && type.number == WS_NUMBER_FLOAT;
}

/* What an opcode's description does not tell of it. */
typedef struct peculiarity {
    cost_class class; /* CLASS_FREE leaves it to the description */
    /* From GFX11 a second ALU takes the upper half of a wave64, if it knows the operation. */
    bool runs_on_both_alus : 1;
    bool touches_one_lane : 1;
} peculiarity;

static const peculiarity peculiarities[WS_ISA_OP_COUNT] = {
    [WS_ISA_V_MUL_LO_U32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MUL_LO_I32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MUL_HI_U32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MUL_HI_I32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MAD_U64_U32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MAD_I64_I32] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_QSAD_PK_U16_U8] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MQSAD_PK_U16_U8] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_MQSAD_U32_U8] = {.class = CLASS_QUARTER_RATE},
    [WS_ISA_V_SWAP_B32] = {.class = CLASS_HALF_RATE},
    [WS_ISA_V_MUL_F64] = {.class = CLASS_DOUBLE},
    [WS_ISA_V_FMA_F64] = {.class = CLASS_DOUBLE},
    [WS_ISA_V_DIV_FMAS_F64] = {.class = CLASS_DOUBLE},
    [WS_ISA_V_TRIG_PREOP_F64] = {.class = CLASS_DOUBLE},

    [WS_ISA_V_MOV_B32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MOV_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_CNDMASK_B32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_CNDMASK_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_ADD_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_SUB_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_SUBREV_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MUL_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MUL_DX9_ZERO_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMA_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAC_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAAK_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAMK_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MIN_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MAX_F32] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_ADD_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_SUB_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_SUBREV_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MUL_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMA_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAC_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAAK_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_FMAMK_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MIN_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MAX_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_ADD_NC_U16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_SUB_NC_U16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MUL_LO_U16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_MAD_U16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_AND_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_OR_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_XOR_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_LSHLREV_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_LSHRREV_B16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_ASHRREV_I16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_DOT2_F32_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},
    [WS_ISA_V_DOT2ACC_F32_F16] = {.class = CLASS_VECTOR, .runs_on_both_alus = true},

    [WS_ISA_V_READLANE_B32] = {.touches_one_lane = true},
    [WS_ISA_V_READFIRSTLANE_B32] = {.touches_one_lane = true},
    [WS_ISA_V_WRITELANE_B32] = {.touches_one_lane = true},
    [WS_ISA_V_NOP] = {.touches_one_lane = true},
};

static cost_class vector_class(const ws_isa_info *info)
{
    if ((info->flags & WS_ISA_CROSS_LANE) && info->family == WS_ENCODING_VOP3P)
        return CLASS_MATRIX;
    if (is_double(info->defs[0]) || is_double(info->srcs[0]))
        return info->flags & WS_ISA_TRANSCENDENTAL ? CLASS_DOUBLE : CLASS_DOUBLE_ADD;
    if (info->flags & WS_ISA_TRANSCENDENTAL)
        return CLASS_TRANSCENDENTAL;
    return info->defs[0].bits == 64 || info->srcs[0].bits == 64 ? CLASS_HALF_RATE : CLASS_VECTOR;
}

static cost_class scalar_class(const ws_isa_info *info)
{
    if (info->flags & WS_ISA_WRITES_EXEC)
        return CLASS_SAVE_EXEC;
    return info->srcs[0].number == WS_NUMBER_FLOAT || info->defs[0].number == WS_NUMBER_FLOAT
               ? CLASS_SCALAR_FLOAT
               : CLASS_SCALAR;
}

static inline cost_class class_of(const ws_target *target, ws_isa_op op)
{
    static const cost_class of_kind[] = {
        [WS_KIND_CONTROL] = CLASS_CONTROL, [WS_KIND_SMEM] = CLASS_SCALAR_MEMORY,
        [WS_KIND_INTERP] = CLASS_VECTOR,   [WS_KIND_LDS] = CLASS_LDS,
        [WS_KIND_BUFFER] = CLASS_MEMORY,   [WS_KIND_IMAGE] = CLASS_MEMORY,
        [WS_KIND_FLAT] = CLASS_MEMORY,     [WS_KIND_GLOBAL] = CLASS_MEMORY,
        [WS_KIND_SCRATCH] = CLASS_MEMORY,  [WS_KIND_EXPORT] = CLASS_EXPORT,
    };
    const ws_isa_info *info = &ws_isa_infos[op];

    if (!ws_target_has(target, WS_FEATURE_FAST_FMA32) && op == WS_ISA_V_FMA_F32)
        return CLASS_QUARTER_RATE;
    if (peculiarities[op].class != CLASS_FREE)
        return peculiarities[op].class;
    if (info->kind == WS_KIND_VALU)
        return vector_class(info);
    if (info->kind == WS_KIND_SALU)
        return scalar_class(info);
    if (op == WS_ISA_S_DELAY_ALU)
        return CLASS_FREE;
    return info->family == WS_ENCODING_LDSDIR ? CLASS_LDS : of_kind[info->kind];
}

static inline ws_cost cost_of(const ws_target *target, unsigned lanes, ws_isa_op op, bool has_dpp)
{
    const cost_class class = class_of(target, op);
    if (!is_rdna(target))
        return gcn_costs[class];

    const bool has_two_alus = target->generation >= WS_GFX11;
    ws_cost cost = rdna_costs[class];
    if (has_two_alus && (class == CLASS_DOUBLE || class == CLASS_DOUBLE_ADD)) {
        cost.busy += SLOWER_DOUBLE_CYCLES;
        cost.latency += SLOWER_DOUBLE_CYCLES;
    }
    cost.latency += has_dpp;
    if (lanes <= HALF_WAVE || (has_two_alus && peculiarities[op].runs_on_both_alus && !has_dpp))
        return cost;

    if (cost.pipe >= WS_PIPE_VECTOR && cost.pipe != WS_PIPE_EXPORT &&
        !peculiarities[op].touches_one_lane) {
        /* A user's upper half starts a cycle after its lower one. */
        cost.latency += cost.busy - 1;
        cost.issue += cost.pipe == WS_PIPE_VECTOR ? cost.busy : 1;
        cost.busy *= 2;
    }
    return cost;
}

ws_cost ws_isa_cost(const ws_target *target, unsigned wave_size, ws_isa_op op)
{
    return cost_of(target, wave_size, op, false);
}

static unsigned dwords_of(const ws_isa_operand *operands, unsigned count, unsigned index)
{
    return index < count && operands[index].kind == WS_ISA_REGISTER ? operands[index].dwords : 0;
}

/* The dwords that a memory instruction moves for each lane, or 1 if that is more. */
static unsigned moved_dwords(const ws_isa_instr *instr)
{
    const ws_isa_kind kind = ws_isa_infos[instr->op].kind;
    unsigned stored = dwords_of(instr->srcs, instr->src_count, kind == WS_KIND_BUFFER ? 3 : 2);

    if (kind == WS_KIND_LDS) {
        /* The address of an LDS store shares the path of its data. */
        stored += dwords_of(instr->srcs, instr->src_count, 1);
        stored += stored && (ws_isa_infos[instr->op].flags & WS_ISA_STORES);
    }
    return WS_MAX(WS_MAX(stored, dwords_of(instr->defs, instr->def_count, 0)), 1);
}

ws_cost cost_of_instr(const ws_target *target, unsigned lanes, const ws_isa_instr *instr)
{
    const ws_isa_info *info = &ws_isa_infos[instr->op];
    ws_cost cost = cost_of(target, lanes, instr->op, instr->fields.dpp != WS_DPP_NONE);

    if (info->flags & WS_ISA_SAMPLES)
        cost.busy = (uint16_t)(lanes / TEXELS_PER_CYCLE);
    else if (cost.pipe == WS_PIPE_LDS || cost.pipe == WS_PIPE_MEMORY)
        cost.busy *= moved_dwords(instr);
    if (info->kind == WS_KIND_SMEM && dwords_of(instr->srcs, instr->src_count, 0) > 2 &&
        dwords_of(instr->srcs, instr->src_count, 1) && instr->srcs[1].reg != WS_REG_NULL)
        cost.latency = SCALAR_MISS_LATENCY;
    if (instr->op == WS_ISA_S_NOP)
        cost.issue *= (instr->fields.immediate & 15) + 1;
    return cost;
}
