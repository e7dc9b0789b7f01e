/* Which values are live where, and how many registers they take. Each value lives along the edges
 * of its class. Pinned values do not count. */
#ifndef WAVESMITH_KIT_LIVENESS_H
#define WAVESMITH_KIT_LIVENESS_H

#include <wavesmith/analysis.h>

WS_BEGIN_DECLS

/* Values in different files never compete for a register. */
typedef enum WS_SMALL_ENUM ws_file {
    WS_FILE_SCALAR, /* scalars and masks */
    WS_FILE_VECTOR,
    WS_FILE_WAVE_VECTOR,
    WS_FILE_COUNT,
} ws_file;

/* The file in which a value of this type gets its registers. */
static inline ws_file ws_file_of(ws_type type)
{
    if (type.reg_class == WS_CLASS_VECTOR)
        return WS_FILE_VECTOR;
    return type.reg_class == WS_CLASS_WAVE_VECTOR ? WS_FILE_WAVE_VECTOR : WS_FILE_SCALAR;
}

/* The edges along which the file's values live. */
static inline ws_edge_set ws_file_edges(const ws_program *program, ws_file file)
{
    return file == WS_FILE_VECTOR ? WS_LANE_EDGES : ws_control_edges(program);
}

/* Whether it is a value that the allocator has to place. */
static inline bool ws_needs_register(ws_operand operand)
{
    return ws_is_value(operand) && !ws_is_pinned(operand);
}

/* The registers that a value counts for. Wide scalars are aligned to 4, and count the gap. */
static inline unsigned ws_weight(ws_type type)
{
    const unsigned dwords = (type.bits + 31U) / 32;
    return dwords > 2 && ws_file_of(type) == WS_FILE_SCALAR ? (dwords + 3) & ~3U : dwords;
}

/* Registers by file. Wave vectors keep theirs to themselves, so a program needs as many VGPRs as
 * the peaks of the two vector files together, wherever each occurs. */
typedef struct ws_pressure {
    int32_t of[WS_FILE_COUNT];
} ws_pressure;

/* The larger of the two in each file. */
static inline ws_pressure ws_pressure_max(ws_pressure a, ws_pressure b)
{
    for (unsigned file = 0; file < WS_FILE_COUNT; file++)
        a.of[file] = WS_MAX(a.of[file], b.of[file]);
    return a;
}

/* Both vector files together. */
static inline int32_t ws_pressure_vgprs(ws_pressure pressure)
{
    return pressure.of[WS_FILE_VECTOR] + pressure.of[WS_FILE_WAVE_VECTOR];
}

/* In rising order, unless a function says otherwise. */
typedef struct ws_value_set {
    ws_value *values;
    uint32_t count;
} ws_value_set;

#define WS_EACH_VALUE(set, item) \
    for (const ws_value *item = (set).values; (item) != (set).values + (set).count; (item)++)

/* The value's place in the set, or set.count if it is not there. */
uint32_t ws_value_set_find(ws_value_set set, ws_value value);

typedef struct ws_block_liveness {
    ws_value_set in;  /* without the block's phis */
    ws_value_set out; /* with what the successors' phis take from this block */
    ws_pressure peak;
    ws_pressure *needs; /* what ws_live_set_step() gives for each instruction after the phis */
    uint32_t need_count;
} ws_block_liveness;

typedef struct ws_liveness {
    ws_block_liveness *blocks; /* by block index */
    ws_type *types;            /* by value; of 0 bits if nothing defines it, or if it is pinned */
    uint32_t value_count;
    ws_pressure peak;
} ws_liveness;

extern const ws_analysis ws_liveness_analysis;

/* The cached analysis; see ws_analyze(). */
static inline const ws_liveness *ws_get_liveness(ws_program *program)
{
    return (const ws_liveness *)ws_analyze(program, &ws_liveness_analysis);
}

/* For walking forward. Sets last_uses[value], for each value that is live somewhere in the block,
 * to the instruction after which it is dead: its definition if nothing reads it, and NULL if it
 * leaves the block alive. */
void ws_find_last_uses(const ws_liveness *liveness, const ws_block *block,
                       const ws_instr **last_uses);

/* For walking backward: the values that are live between two instructions. */
typedef struct ws_live_set {
    const ws_liveness *liveness;
    uint32_t *stamps; /* by value; equal to `stamp` for members */
    uint32_t stamp;
    ws_pressure pressure;
} ws_live_set;

/* A set for one program, to be started at each block. */
ws_live_set ws_live_set_make(const ws_liveness *liveness, ws_arena *arena);
/* Goes to the end of a block. */
void ws_live_set_start(ws_live_set *set, const ws_block *block);
/* Goes from after an instruction, which is no phi, to before it. Returns the registers needed while
 * it runs, which count unused results, early clobbers, and copies for tied and fixed sources. */
ws_pressure ws_live_set_step(ws_live_set *set, const ws_instr *instr);

/* Whether the value is live where the set stands. */
static inline bool ws_live_set_has(const ws_live_set *set, ws_value value)
{
    return set->stamps[value] == set->stamp;
}

WS_END_DECLS

#endif
