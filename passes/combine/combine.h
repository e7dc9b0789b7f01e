/* What the files of the combiner share. */
#ifndef WAVESMITH_COMBINE_H
#define WAVESMITH_COMBINE_H

#include <wavesmith/kit/literals.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

enum {
    MOST_SOURCES = 3,
};

typedef struct combiner {
    ws_program *program;
    const ws_target *target;
    const ws_loops *loops;
    bool is_robust;
    bool can_mix;    /* halves and floats in one multiply-add */
    bool can_select; /* with SDWA, which is of little use if it takes no scalar source */

    /* What the first sweep has met so far. Rules that have nothing to find are not tried. */
    bool has_half_conversions, has_lane_moves, has_cuts, has_whole_wave;
    bool *changes_sign; /* by value */

    ws_held_literals literals;
    uint32_t visited; /* instructions */

    /* By value, with room for some new ones. A rewrite keeps the counts true. */
    uint32_t capacity;
    uint32_t *uses;
    uint32_t *uses_in_sums; /* as a term that a multiplication could be fused into */
    uint32_t rewrites;
} combiner;

/* A possible new form of an ALU instruction. */
typedef struct draft {
    ws_instr instr;
    ws_operand srcs[MOST_SOURCES];
} draft;

static inline bool has(const combiner *c, ws_op op)
{
    return ws_op_exists(c->target, op);
}

/* No modifier changes the source. */
static inline bool is_plain(ws_operand src)
{
    return src.modifiers == 0 && src.select == WS_SELECT_DWORD;
}

/* No field changes the result or the lanes. */
static inline bool has_plain_fields(const ws_instr *instr)
{
    return !instr->fields.clamp && !instr->fields.omod && instr->fields.dpp == WS_DPP_NONE;
}

/* The instruction that defines `src`, if `user` may read that instruction's sources instead. */
ws_instr *producer(const combiner *c, const ws_instr *user, ws_operand src);
/* The same if `user` is also its only user, and runs no more often. */
ws_instr *sole_producer(const combiner *c, const ws_instr *user, ws_operand src);

/* Starts a draft of `instr` with another opcode and other sources. */
void start_draft(draft *next, const ws_instr *instr, ws_op op, unsigned count,
                 const ws_operand *srcs);
/* Gives `instr` the draft's form, if the chip has that and the sources fit. */
bool adopt(combiner *c, ws_instr *instr, draft *next);
/* Both steps at once. */
bool rewrite(combiner *c, ws_instr *instr, ws_op op, unsigned count, const ws_operand *srcs);
#define REWRITE(c, instr, op, ...) rewrite(c, instr, op, WS_OPERANDS(__VA_ARGS__))
/* Changes one source without any check. */
void set_source(combiner *c, ws_instr *instr, unsigned at, ws_operand src);

/* addresses.c */
void fold_address(combiner *c, ws_instr *instr);

/* modifiers.c */
bool only_changes_sign(const ws_instr *instr);
void fold_source_modifiers(combiner *c, ws_instr *instr);
bool fold_result_modifier(combiner *c, ws_instr *instr);
bool fold_lane_movement(combiner *c, ws_instr *instr);

/* multiply_add.c */
void count_sum_terms(combiner *c, const ws_instr *instr);
bool fuse_multiply_add(combiner *c, ws_instr *instr);
bool hold_literal(combiner *c, ws_instr *instr);
bool fold_half_conversions(combiner *c, ws_instr *instr);

/* selections.c */
bool cuts_piece(const ws_instr *instr);
void fold_selections(combiner *c, ws_instr *instr);

/* pairs.c */
bool fuse_pair(combiner *c, ws_instr *instr);

/* conditions.c */
bool fold_condition(combiner *c, ws_instr *instr);

#endif
