/* The IR's container: units, programs and blocks. doc/ir.md has the rules that each level obeys.
 * Everything lives in the unit's arena, and nothing is freed on its own. */
#ifndef WAVESMITH_IR_H
#define WAVESMITH_IR_H

#include <wavesmith/arena.h>
#include <wavesmith/instr.h>

WS_BEGIN_DECLS

typedef struct ws_unit ws_unit;

typedef enum WS_SMALL_ENUM ws_edge_set {
    WS_LANE_EDGES, /* where one lane may go */
    WS_WAVE_EDGES, /* where the program counter may go */
} ws_edge_set;

typedef struct ws_edges {
    WS_LIST(ws_block *) preds; /* in the order of the phis' sources */
    ws_block *succs[2];
    uint32_t succ_count;
} ws_edges;

struct ws_block {
    ws_block *prev, *next;
    ws_instr *first, *last;
    uint32_t index; /* in program->blocks; in program order since the last ws_number_blocks() */
    ws_edges edges[2];
};

typedef enum WS_SMALL_ENUM ws_level {
    WS_LEVEL_GENERIC,
    WS_LEVEL_VIRTUAL,
    WS_LEVEL_ALLOCATED,
    WS_LEVEL_PHYSICAL,
} ws_level;

typedef enum ws_stage {
    WS_STAGE_VERTEX = 1 << 0,
    WS_STAGE_TESS_CONTROL = 1 << 1,
    WS_STAGE_TESS_EVALUATION = 1 << 2,
    WS_STAGE_GEOMETRY = 1 << 3,
    WS_STAGE_FRAGMENT = 1 << 4,
    WS_STAGE_COMPUTE = 1 << 5,
} ws_stage;

typedef enum WS_SMALL_ENUM ws_role {
    WS_ROLE_MAIN,
    WS_ROLE_PROLOG,
    WS_ROLE_EPILOG,
    WS_ROLE_COPY,
} ws_role;

/* Shared, private or table memory. The inputs slot adds its place to every access's offset. */
typedef struct ws_variable {
    ws_storage storage;
    uint32_t bytes;
    uint32_t alignment;
    const uint8_t *contents; /* of a table */
} ws_variable;

typedef struct ws_registers {
    uint16_t sgprs, vgprs; /* vcc comes on top */
} ws_registers;

typedef struct ws_bytes {
    const uint8_t *data;
    size_t size;
} ws_bytes;

typedef struct ws_program {
    ws_unit *unit;
    ws_arena *arena;
    const ws_target *target;

    const char *name;
    unsigned stages; /* of ws_stage; more than one once stages are merged */
    ws_role role;
    ws_level level;
    bool has_wave_edges;
    ws_interface interface;
    WS_LIST(ws_variable) variables;
    ws_bytes constant_data;

    /* Set by the spill slot; all zero before. */
    ws_registers budget; /* keeps the occupancy that was aimed for */
    ws_registers cap;    /* may not be exceeded */
    ws_registers spilled;

    ws_block *first, *last;
    WS_LIST(ws_block *) blocks;

    ws_instr **definitions; /* by value; stale for a value whose instruction was removed */
    uint32_t value_count, value_capacity;

    ws_bytes output; /* set by the emit slot */
    struct ws_cached_analysis *analyses;
} ws_program;

typedef struct ws_state_entry {
    const char *key, *value;
} ws_state_entry;

typedef struct ws_input {
    const char *name;
    ws_bytes bytes; /* SPIR-V, aligned to 4 */
} ws_input;

struct ws_unit {
    ws_arena *arena;
    const ws_target *target;
    unsigned wave_size;
    WS_LIST(ws_state_entry) state;
    WS_LIST(ws_input) inputs; /* what the read slot reads */
    WS_LIST(ws_program *) programs;
};

/* A unit with no state and no program. Free it with ws_unit_free(). */
ws_unit *ws_unit_new(const ws_target *target, unsigned wave_size);
/* Frees its programs, their analyses and their outputs too. */
void ws_unit_free(ws_unit *unit);
/* Copies both strings, and replaces an earlier value. */
void ws_unit_set_state(ws_unit *unit, const char *key, const char *value);
/* NULL if the key is not set. */
const char *ws_unit_state(const ws_unit *unit, const char *key);

/* Appends a generic program that has no block yet. */
ws_program *ws_program_new(ws_unit *unit, const char *name, ws_stage stage);

/* The edges that say where control goes: the wave's once they exist. */
static inline ws_edge_set ws_control_edges(const ws_program *program)
{
    return program->has_wave_edges ? WS_WAVE_EDGES : WS_LANE_EDGES;
}

/* The edges along which a value of this class lives, and which its phis follow. */
static inline ws_edge_set ws_class_edges(const ws_program *program, ws_class reg_class)
{
    return reg_class == WS_CLASS_VECTOR ? WS_LANE_EDGES : ws_control_edges(program);
}

/* The edges whose predecessors the phi's sources follow. */
static inline ws_edge_set ws_phi_edges(const ws_instr *phi)
{
    return phi->op == WS_OP_PHI ? WS_LANE_EDGES : WS_WAVE_EDGES;
}

/* The type of a lane mask at the program's wave size. */
static inline ws_type ws_mask(const ws_program *program)
{
    return ws_type_make(WS_CLASS_MASK, program->interface.wave_size);
}

/* The register exec, as an operand of that type. */
static inline ws_operand ws_exec(const ws_program *program)
{
    return ws_register(WS_REG_EXEC, ws_mask(program));
}

/* The invocations in one workgroup. */
static inline uint32_t ws_workgroup_lanes(const ws_program *program)
{
    const uint32_t *size = program->interface.workgroup_size;
    return size[0] * size[1] * size[2];
}

/* Values. */

/* Makes `value` a valid number, with all below it. */
void ws_reserve_value(ws_program *program, ws_value value);
/* A value that no instruction defines yet; see ws_set_def(). */
ws_operand ws_new_value(ws_program *program, ws_type type);

/* Makes `def` result number `at`, and notes the instruction as its definition. */
static inline void ws_set_def(ws_program *program, ws_instr *instr, unsigned at, ws_operand def)
{
    instr->defs[at] = def;
    if (ws_is_value(def))
        program->definitions[def.value] = instr;
}

/* The instruction that defines an operand; NULL if the operand is no value. */
static inline ws_instr *ws_definition(const ws_program *program, ws_operand operand)
{
    return ws_is_value(operand) ? program->definitions[operand.value] : NULL;
}

/* Instructions. */

/* In no block, and with every operand absent. */
ws_instr *ws_instr_new(ws_program *program, ws_op op, unsigned def_count, unsigned src_count);
/* A copy in no block, whose results are still the original's: give it its own. */
ws_instr *ws_instr_clone(ws_program *program, const ws_instr *instr);
/* Keeps the operands that fit; new ones are absent. */
void ws_instr_resize(ws_program *program, ws_instr *instr, unsigned def_count, unsigned src_count);
/* Before `before`, or last if that is NULL. */
void ws_instr_insert(ws_block *block, ws_instr *before, ws_instr *instr);
/* Takes it out of its block. It may be inserted again. */
void ws_instr_remove(ws_instr *instr);

/* Blocks. None of these touches a terminator. */

/* After `after`, or last if that is NULL. Its index is a new one, out of order unless it is last.
 */
ws_block *ws_block_new(ws_program *program, ws_block *after);
/* Takes a block, which has no edges left, out of the program. */
void ws_block_remove(ws_program *program, ws_block *block);
/* After `after`, or last if that is NULL. It keeps its edges and its index. */
void ws_block_move(ws_program *program, ws_block *block, ws_block *after);
/* Puts the indices in program order. The pass manager does so after a pass that changed things. */
void ws_number_blocks(ws_program *program);
/* The first instruction that is not a phi. */
ws_instr *ws_block_body(const ws_block *block);

/* Appends to both ends' lists. Phis in `to` need a source more, which the caller adds. */
void ws_edge_add(ws_program *program, ws_edge_set set, ws_block *from, ws_block *to);
/* Also removes the edge's source from the phis of `to`. */
void ws_edge_remove(ws_edge_set set, ws_block *from, ws_block *to);
/* Routes an edge through `middle`, keeping its place at both ends. */
void ws_edge_split(ws_program *program, ws_edge_set set, ws_block *from, ws_block *to,
                   ws_block *middle);
/* The place of `from` among the predecessors of `to`. */
uint32_t ws_pred_index(ws_edge_set set, const ws_block *from, const ws_block *to);

/* Instructions lie in memory nearly in program order, but not so neatly that the processor foresees
 * a sweep. This asks for those that one will soon reach, going forward (1) or backward (-1). */
static inline void ws_prefetch(const ws_instr *instr, int direction)
{
    const int line_bytes = 64, lines_ahead = 24, lines_per_instr = 3;
    for (int line = 0; line < lines_per_instr; line++)
        __builtin_prefetch((const char *)instr +
                           (ptrdiff_t)line_bytes * (direction * lines_ahead + line));
}

/* Loops. The current block or instruction may be removed, and nothing inserted next to it is
 * visited. */

#define WS_WALK_(type, item, start, step)                                                     \
    for (type *item = (start), *item##_coming = (item) ? (item)->step : NULL; (item) != NULL; \
         (item) = item##_coming, item##_coming = (item) ? (item)->step : NULL)

#define WS_WALK_INSTRS_(item, start, step, direction)                                             \
    for (ws_instr *item = (start), *item##_coming = (item) ? (item)->step : NULL; (item) != NULL; \
         ws_prefetch(item, direction), (item) = item##_coming,                                    \
                  item##_coming = (item) ? (item)->step : NULL)

#define WS_EACH_BLOCK(program, block) WS_WALK_(ws_block, block, (program)->first, next)
#define WS_EACH_BLOCK_REVERSE(program, block) WS_WALK_(ws_block, block, (program)->last, prev)
#define WS_EACH_INSTR(block, instr) WS_WALK_INSTRS_(instr, (block)->first, next, 1)
#define WS_EACH_INSTR_REVERSE(block, instr) WS_WALK_INSTRS_(instr, (block)->last, prev, -1)
#define WS_EACH_PHI(block, phi)                                                 \
    for (ws_instr *phi = (block)->first, *phi##_coming = NULL;                  \
         (phi) != NULL && ws_is_phi(phi) && (phi##_coming = (phi)->next, true); \
         (phi) = phi##_coming)

/* NAME_at counts along. */
#define WS_EACH_OF_(blocks, count, item)                                                         \
    for (uint32_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                  \
        for (ws_block *item = NULL; item##_at < (count) && ((item) = (blocks)[item##_at], true); \
             item##_at++)

#define WS_EACH_PRED(block, set, pred) \
    WS_EACH_OF_((block)->edges[set].preds.items, (block)->edges[set].preds.count, pred)
#define WS_EACH_SUCC(block, set, succ) \
    WS_EACH_OF_((block)->edges[set].succs, (block)->edges[set].succ_count, succ)

WS_END_DECLS

#endif
