/* Turns variables that are written many times into SSA values, placing phis where reads need them.
 *
 * Visit the blocks in program order: a read looks at the block's predecessors, whose writes must
 * all be known. The exception is a loop's back edge; bracket each loop with ws_ssa_open_loop() and
 * ws_ssa_close_loop(). Blocks may be made along the way, but not renumbered. Until a variable is
 * first read, it may also be written in blocks that have been passed. */
#ifndef WAVESMITH_KIT_SSA_H
#define WAVESMITH_KIT_SSA_H

#include <wavesmith/kit/loops.h>

WS_BEGIN_DECLS

typedef struct ws_ssa ws_ssa;
typedef uint32_t ws_ssa_variable;

/* Its tables live in `arena`, and its phis follow the edges of `set`. */
ws_ssa *ws_ssa_new(ws_program *program, ws_arena *arena, ws_edge_set set);
/* Variables are numbered from 0, and start out undefined. */
ws_ssa_variable ws_ssa_declare(ws_ssa *ssa, ws_type type);

/* From here on in `block`, the variable holds `value`. */
void ws_ssa_write(ws_ssa *ssa, ws_ssa_variable variable, const ws_block *block, ws_operand value);
/* The variable's value after the writes to `block` so far. */
ws_operand ws_ssa_read(ws_ssa *ssa, ws_ssa_variable variable, ws_block *block);

/* Before the first read in the loop. The header needs only its first predecessor by then. */
void ws_ssa_open_loop(ws_ssa *ssa, const ws_block *header);
/* After the last write in the loop, once the back edge from its last block is in place (or known
 * not to come). */
void ws_ssa_close_loop(ws_ssa *ssa, ws_block *header);

/* What a phi in an open loop's header takes from before the loop. It does not search, so it gives
 * an absent operand unless the block before the header has written or read the variable. */
ws_operand ws_ssa_entry_value(const ws_ssa *ssa, const ws_instr *phi);

/* Where the loops are known already, these open and close them. Call both for every block. */
void ws_ssa_enter_block(ws_ssa *ssa, const ws_loops *loops, const ws_block *block);
void ws_ssa_leave_block(ws_ssa *ssa, const ws_loops *loops, const ws_block *block);

/* How many values it remembers, for a caller that must bound its memory. */
uint32_t ws_ssa_size(const ws_ssa *ssa);

/* Removes the phis that turned out to choose nothing, and rewrites their uses. */
void ws_ssa_finish(ws_ssa *ssa);

WS_END_DECLS

#endif
