/* Gives each tied or fixed source a copy of its own, so that a constraint binds a value only for
 * the length of one instruction. */
#ifndef WAVESMITH_KIT_REGISTERS_CONSTRAINTS_H
#define WAVESMITH_KIT_REGISTERS_CONSTRAINTS_H

#include <wavesmith/ir.h>

typedef WS_LIST(const ws_operand *) operand_list;

/* Returns the fixed results. The cached liveness stays fit for an allocator. */
operand_list isolate_constraints(ws_program *program, ws_arena *arena);

#endif
