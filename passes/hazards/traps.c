#include "traps.h"

unsigned trap_life_in_sources(const open_hazards *open, unsigned kind, const ws_instr *instr)
{
    unsigned life = 0;

    for (const trap *at = open->traps; at < open->traps + open->count; at++) {
        if (at->kind != kind || at->life <= life)
            continue;
        WS_EACH_SRC(instr, src) {
            if (spans_overlap(at->regs, span_of(*src)))
                life = at->life;
        }
    }
    return life;
}

bool set_trap(open_hazards *open, unsigned kind, span regs, unsigned life)
{
    trap *same_kind = NULL;

    if (regs.first == regs.end)
        return false;
    for (trap *at = open->traps; at < open->traps + open->count; at++) {
        if (at->kind != kind)
            continue;
        if (at->regs.first <= regs.first && regs.end <= at->regs.end && life <= at->life)
            return false;
        same_kind = at;
    }

    /* When room is short, an older trap grows to cover the new one. What is left of the room is for
     * the kinds that have none. */
    if (same_kind && open->count >= MAX_TRAPS - TRAP_KINDS) {
        same_kind->regs = (span){WS_MIN(same_kind->regs.first, regs.first),
                                 WS_MAX(same_kind->regs.end, regs.end)};
        same_kind->life = (uint8_t)WS_MAX(same_kind->life, life);
    } else {
        open->traps[open->count++] = (trap){regs, (uint8_t)kind, (uint8_t)life};
    }
    return true;
}

void age_traps(open_hazards *open, unsigned kinds, unsigned steps)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < open->count; i++) {
        trap aged = open->traps[i];

        if (kinds >> aged.kind & 1)
            aged.life -= WS_MIN(aged.life, steps);
        if (aged.life)
            open->traps[kept++] = aged;
    }
    open->count = kept;
}

void relabel_traps(open_hazards *open, unsigned from, unsigned to, unsigned more_life)
{
    if (!trap_life(open, from, ALL_REGS))
        return;

    const open_hazards old = *open;

    clear_traps(open, 1U << from);
    for (const trap *at = old.traps; at < old.traps + old.count; at++) {
        if (at->kind == from)
            set_trap(open, to, at->regs, at->life + more_life);
    }
}

bool join_hazards(open_hazards *into, const open_hazards *from)
{
    bool changed = from->flags & ~into->flags;

    into->flags |= from->flags;
    for (unsigned i = 0; i < SGPR_SETS; i++) {
        changed |= (from->sets[i] & ~into->sets[i]) != 0;
        into->sets[i] |= from->sets[i];
    }
    for (const trap *at = from->traps; at < from->traps + from->count; at++)
        changed |= set_trap(into, at->kind, at->regs, at->life);
    return changed;
}
