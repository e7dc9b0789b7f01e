/* Keeps SSA while values move. Operands are renamed as a forward walk reaches them; all else goes
 * by the original value numbers. */
#ifndef WAVESMITH_KIT_REGISTERS_NAMES_H
#define WAVESMITH_KIT_REGISTERS_NAMES_H

#include <wavesmith/kit/allocation.h>

/* Where a value is, and what it is called there. */
typedef struct location {
    ws_value name;
    ws_place place;
} location;

typedef struct names {
    const ws_allocation *allocation;
    location *current;            /* by value; the name is 0 before its definition */
    bool *is_disputed;            /* by value; all false between blocks */
    location **exits;             /* by block, along its live-out set */
    location **loop_entries;      /* by header, along its live-in set */
    WS_LIST(ws_value) stands_for; /* by new name, less the first: a name that makes it needless */
} names;

names names_make(const ws_allocation *allocation);
/* Gives an operand the current name and place of its value. */
void locate(const names *n, ws_operand *operand);
/* Adds a value's move to a parallel copy, as operand `at`. */
void record_move(names *n, ws_instr *copy, unsigned at, ws_value value, ws_place place);

/* Puts the block's live-in values where one predecessor left them. */
void names_arrive(names *n, const ws_block *block);
/* Once their places are final: gives them phis wherever some predecessor has them elsewhere. */
void names_enter(names *n, ws_block *block);
void names_leave(names *n, ws_block *block);
void names_finish(names *n);

#endif
