/* The live values of a block, instruction by instruction from its end. */
#include "pressure.h"

ws_live_set ws_live_set_make(const ws_liveness *liveness, ws_arena *arena)
{
    return (ws_live_set){
        .liveness = liveness,
        .stamps = WS_NEW_ARRAY(arena, uint32_t, liveness->value_count),
    };
}

void ws_live_set_start(ws_live_set *set, const ws_block *block)
{
    const ws_value_set out = set->liveness->blocks[block->index].out;
    const ws_type *types = set->liveness->types;
    const uint32_t stamp = ++set->stamp;
    tally sum = {0};
    WS_EACH_VALUE(out, value)
    {
        set->stamps[*value] = stamp;
        sum += tally_of(types[*value]);
    }
    set->pressure = to_pressure(sum);
}

static inline bool make_live(ws_live_set *set, const ws_operand *src)
{
    if (!ws_needs_register(*src) || ws_live_set_has(set, src->value))
        return false;
    set->stamps[src->value] = set->stamp;
    add_weight(&set->pressure, ws_type_of(*src), 1);
    return true;
}

/* A tied or fixed source may need a copy of its own, and a tied one holds its registers on behalf
 * of the result. */
static void count_constrained_sources(ws_live_set *set, const ws_instr *instr, ws_pressure *reading,
                                      ws_pressure *writing)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_pinned(*src) || !(src->tied || src->fixed))
            continue;
        const ws_class reg_class = src->tied ? instr->defs[0].reg_class : src->reg_class;
        const ws_type copy = ws_type_make(reg_class, src->bits);
        add_weight(reading, copy, 1);
        if (src->tied) {
            add_weight(writing, copy, 1);
            add_weight(writing, ws_type_of(instr->defs[0]), -1);
        }
        make_live(set, src);
    }
}

ws_pressure ws_live_set_step(ws_live_set *set, const ws_instr *instr)
{
    ws_pressure writing = set->pressure;
    ws_pressure reading = set->pressure;
    WS_EACH_DEF(instr, def) {
        if (!ws_needs_register(*def))
            continue;
        const ws_type type = ws_type_of(*def);
        if (ws_live_set_has(set, def->value)) {
            set->stamps[def->value] = 0;
            add_weight(&set->pressure, type, -1);
            add_weight(&reading, type, -1);
        } else {
            add_weight(&writing, type, 1);
        }
        if (def->early_clobber)
            add_weight(&reading, type, 1);
    }

    bool constrained = false;
    WS_EACH_SRC(instr, src) {
        if (src->tied || src->fixed)
            constrained = true;
        else if (make_live(set, src))
            add_weight(&reading, ws_type_of(*src), 1);
    }
    if (constrained)
        count_constrained_sources(set, instr, &reading, &writing);
    return ws_pressure_max(ws_pressure_max(reading, writing), set->pressure);
}
