/* What the parts of the lower pass share. */
#ifndef WAVESMITH_LOWER_LOWER_H
#define WAVESMITH_LOWER_LOWER_H

#include <wavesmith/kit/bitset.h>
#include <wavesmith/pass.h>

/* The first register of each kind in ws_reserve. */
typedef struct reserved {
    ws_reg descriptor, spare_sgpr;
    ws_reg lanes, spare_vgpr;
} reserved;

typedef struct live_bytes {
    ws_bitset bits[4 * (WS_REG_COUNT - WS_REG_VGPR0) / 64];
} live_bytes;

/* A spare SGPR that holds the base for far scratch offsets. */
typedef struct scratch_base {
    ws_instr *load; /* of the register; NULL if it holds no base */
    uint32_t value;
    const ws_instr *user; /* the scratch access before which the load stands */
} scratch_base;

typedef struct lowering {
    ws_context *context;
    ws_program *program;
    const ws_target *target;
    ws_arena *arena;
    ws_builder builder;
    struct parallel_copy *copy;

    reserved reserved;
    bool *is_used; /* by value */
    bool has_narrow_values;
    /* Of the values that live across the present instruction; empty without narrow values. */
    live_bytes crossing;
    scratch_base bases[2]; /* as the later instructions of the block want them */
    unsigned latest_base;
    WS_LIST(ws_instr *) early_exits;
    ws_block *exit_block; /* that they share */
    int64_t copies;
} lowering;

/* A bit for each byte of the register that the present instruction must leave alone. */
static inline unsigned crossing_bytes(const lowering *l, ws_reg reg)
{
    if (!ws_reg_is_vector(reg))
        return 0;
    const unsigned first = 4U * (reg - WS_REG_VGPR0);
    return (l->crossing.bits[first / 64] >> (first % 64)) & 0xf;
}

/* Before a spare SGPR is put to another use, and between blocks. */
static inline void forget_scratch_bases(lowering *l)
{
    l->bases[0].load = l->bases[1].load = NULL;
    l->latest_base = 0;
}

static inline bool is_wanted(const lowering *l, ws_operand result)
{
    return !ws_is_value(result) || l->is_used[result.value];
}

static inline ws_operand registers(ws_reg first, unsigned dwords)
{
    const ws_class reg_class = ws_reg_is_vector(first) ? WS_CLASS_VECTOR : WS_CLASS_SCALAR;
    return ws_register(first, ws_type_make(reg_class, 32 * dwords));
}

static inline ws_operand dword(ws_reg reg)
{
    return registers(reg, 1);
}

#define EMIT(l, op, def, ...) WS_BUILD_INTO(&(l)->builder, WS_OP_##op, def, __VA_ARGS__)

/* bytes.c, once the phis are gone. */
/* What is live where each block starts, by block index. The caller fills in the blocks before the
 * first loop as it goes backward. */
live_bytes *find_live_bytes(const lowering *l);
live_bytes live_bytes_after(const live_bytes *entries, const ws_block *block);
/* The two halves of a step backward. */
void forget_results(const lowering *l, live_bytes *live, const ws_instr *instr);
void note_sources(live_bytes *live, const ws_instr *instr);

/* edges.c */
void replace_phis(lowering *l);
/* Once all else is lowered. It splits the instruction's block. */
void lower_early_exit(lowering *l, ws_instr *instr);
void lower_terminator(lowering *l, const ws_instr *terminator);

/* copies.c: for copy, pack and split. */
void lower_copy(lowering *l, const ws_instr *instr);

/* constants.c. Neither touches scc. */
void load_constant(lowering *l, ws_reg reg, uint32_t constant);
/* Into a pair of SGPRs; false if that takes more than one instruction. */
bool load_constant_pair(lowering *l, ws_reg reg, uint64_t constant);

/* scratch.c */
void require_scratch_offset(ws_program *program);
void set_up_scratch(lowering *l);
ws_status lower_scratch_access(lowering *l, const ws_instr *instr);

#endif
