/* What each instruction must wait for, and what it sets in flight. */
#ifndef WAVESMITH_WAITCNT_EVENTS_H
#define WAVESMITH_WAITCNT_EVENTS_H

#include <wavesmith/kit/machine.h>

#include "scoreboard.h"
#include "waits.h"

typedef struct tracker {
    const wait_model *model;
    scoreboard *board;
    const ws_target *target;
} tracker;

tracker tracker_new(ws_arena *arena, const ws_target *target, const wait_model *model);
/* Tightens `waits` to what must be done before the instruction, a barrier or a machine one. */
void tracker_require(const tracker *t, const ws_instr *instr, ws_waits *waits);
void tracker_issue(const tracker *t, const ws_instr *instr);

/* At least the streams that concern an operand of one or two registers. */
static inline stream_set streams_at(const scoreboard *board, const ws_operand *operand)
{
    const unsigned first = operand->reg % WS_REG_COUNT;

    return board->streams[first] | board->streams[first + (operand->bits > 32)] |
           (operand->bits > 64 ? ALL_STREAMS : 0);
}

/* True only if the two above would do nothing, as for most of what the ALUs run. */
static inline bool tracker_ignores(const tracker *t, const ws_instr *instr)
{
    const uint32_t implied = WS_ISA_READS_VCC | WS_ISA_WRITES_EXEC | WS_ISA_SIDE_EFFECT;
    const bool is_alu =
        ws_op_has_kind(instr->op, WS_KIND_VALU) || ws_op_has_kind(instr->op, WS_KIND_SALU);
    stream_set met = 0;

    if (!is_alu || ws_op_does(instr->op, implied) || instr->op == WS_OP_S_GET_BARRIER_STATE)
        return false;
    if (!t->board->busy)
        return true;
    WS_EACH_DEF(instr, def) {
        met |= streams_at(t->board, def);
    }
    WS_EACH_SRC(instr, src) {
        met |= streams_at(t->board, src);
    }
    return !(met & t->board->busy);
}

#endif
