/* Each node that is left has a need: the pressure at it, were they all to keep their order. A node
 * that goes ahead changes that only for the nodes that it passes. What a placed node needs is
 * known exactly, and so the liveness analysis can be brought up to date. */
#include "forecast.h"

#include "../registers/pressure.h"

enum {
    NO_NEED = INT32_MIN / 2, /* of a placed node; it stays negative whatever passes */
};

/* A node that reads a value, in a list from the last reader to the first. The block's end counts as
 * one more node, which reads all that outlives the body. */
typedef struct value_use {
    ws_value value;
    uint32_t node;
    uint32_t earlier; /* in forecast.uses */
} value_use;

typedef struct value_state {
    uint32_t readers;  /* that are not placed */
    uint32_t last_use; /* in forecast.uses, if there are any */
} value_state;

typedef struct node_state {
    uint32_t first_use;
    bool has_constrained_source;
} node_state;

struct forecast {
    ws_schedule *schedule;
    ws_arena *arena;
    ws_liveness *liveness;
    value_state *values;
    WS_LIST(value_use) uses;

    node_state *nodes;
    tally *needs;        /* by node */
    tally *placed_needs; /* in the new order */
    tally pressure;
    tally bound;      /* of all needs */
    tally at_entry;   /* with all the phis */
    uint32_t fitting; /* a node that was just seen to fit the schedule's limit, plus 1 */
};

/* The registers that an instruction takes. */
typedef struct demand {
    tally lasting; /* for the results that are used */
    tally reading; /* beyond the pressure before it */
    tally writing; /* beyond the pressure after it */
} demand;

forecast *forecast_new(ws_schedule *schedule, ws_program *program, ws_arena *arena)
{
    forecast *f = WS_NEW(arena, forecast);
    f->schedule = schedule;
    f->arena = arena;
    f->liveness = (ws_liveness *)ws_get_liveness(program);
    f->values = WS_NEW_ARRAY(arena, value_state, program->value_count);
    WS_RESERVE(arena, f->uses, 2 * program->value_count);
    return f;
}

/* Nothing, for a pinned value. */
static inline tally weight_of(const forecast *f, ws_value value)
{
    return tally_of(f->liveness->types[value]);
}

static inline void note_use(forecast *f, uint32_t node, ws_value value)
{
    const value_state old = f->values[value];
    const uint32_t at = f->uses.count;
    if ((old.readers ? old.last_use : 0) >= f->nodes[node].first_use)
        return;
    WS_PUSH(f->arena, f->uses, (value_use){value, node, old.last_use});
    f->values[value] = (value_state){old.readers + 1, at};
}

static inline void note_sources(forecast *f, uint32_t node, const ws_instr *instr)
{
    f->nodes[node].first_use = f->uses.count;
    WS_EACH_SRC(instr, src) {
        if (src->tied || src->fixed)
            f->nodes[node].has_constrained_source = true;
        if (ws_is_value(*src))
            note_use(f, node, src->value);
    }
}

static void find_first_pressure(forecast *f, const ws_block_liveness *known)
{
    tally live = {0}, unused_phis = {0};
    WS_EACH_VALUE(known->in, value)
    {
        live += weight_of(f, *value);
    }
    for (const ws_instr *instr = f->schedule->graph.block->first;
         ws_is_phi(instr) || instr->op == WS_OP_START; instr = instr->next) {
        WS_EACH_DEF(instr, def) {
            if (ws_needs_register(*def) && f->values[def->value].readers)
                live += weight_of(f, def->value);
            else if (ws_is_phi(instr))
                unused_phis += tally_of(ws_type_of(*def));
        }
    }
    f->pressure = live;
    f->at_entry = ws_is_phi(f->schedule->graph.block->first) ? live + unused_phis : (tally){0};
    f->schedule->pressure = to_pressure(live);
}

static ws_block_liveness *block_liveness(const forecast *f)
{
    return &f->liveness->blocks[f->schedule->graph.block->index];
}

/* They come just before the terminator's. */
static ws_pressure *needs_of_body(const forecast *f)
{
    const ws_block_liveness *known = block_liveness(f);
    return known->needs + (known->need_count - 1 - f->schedule->graph.count);
}

void forecast_start_block(forecast *f)
{
    ws_schedule *s = f->schedule;
    const uint32_t count = s->graph.count;
    const ws_block_liveness *known = block_liveness(f);
    const ws_pressure *needs = needs_of_body(f);
    f->nodes = WS_NEW_ARRAY(f->arena, node_state, count + 1);
    f->needs = ws_arena_take(f->arena, 2 * sizeof(tally) * count);
    f->placed_needs = f->needs + count;
    f->bound = to_tally(known->peak);
    f->uses.count = 1; /* so that 0 is none */
    s->limit = ws_schedule_limit(s->program, f->liveness, s->graph.block);

    for (uint32_t node = 0; node < count; node++) {
        f->needs[node] = to_tally(needs[node]);
        note_sources(f, node, s->graph.nodes[node].instr);
    }
    note_sources(f, count, s->graph.after);
    WS_EACH_VALUE(known->out, value)
    {
        note_use(f, count, *value);
    }
    find_first_pressure(f, known);
}

/* Whether the source is the one that gives the instruction's claim on its value: the first that is
 * not constrained, or else the first. */
static bool claims_value(const ws_instr *instr, const ws_operand *constrained)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_value(*src) && src->value == constrained->value &&
            (src < constrained || !(src->tied || src->fixed)))
            return false;
    }
    return true;
}

/* Counts as ws_live_set_step() does: a tied or fixed source gets a copy, which replaces a value
 * that dies, and a tied one holds its registers on behalf of the result. */
static demand add_copies(const forecast *f, const ws_instr *instr, demand d)
{
    WS_EACH_SRC(instr, src) {
        if (ws_is_pinned(*src) || !(src->tied || src->fixed))
            continue;
        const ws_class reg_class = src->tied ? instr->defs[0].reg_class : src->reg_class;
        const tally copy = tally_of(ws_type_make(reg_class, src->bits));
        d.reading += copy;
        if (src->tied)
            d.writing += copy - tally_of(ws_type_of(instr->defs[0]));
        if (ws_is_value(*src) && f->values[src->value].readers == 1 && claims_value(instr, src))
            d.reading -= weight_of(f, src->value);
    }
    return d;
}

static inline demand demand_of(const forecast *f, uint32_t node)
{
    const ws_instr *instr = f->schedule->graph.nodes[node].instr;
    demand d = {{0}, {0}, {0}};
    WS_EACH_DEF(instr, def) {
        if (!ws_is_value(*def))
            continue;
        const tally weight = weight_of(f, def->value);
        if (f->values[def->value].readers)
            d.lasting += weight;
        else
            d.writing += weight;
        if (def->early_clobber)
            d.reading += weight;
    }
    return f->nodes[node].has_constrained_source ? add_copies(f, instr, d) : d;
}

#define EACH_USE(f, node, use)                                                            \
    for (const value_use *use = &(f)->uses.items[(f)->nodes[node].first_use],             \
                         *use##_end = &(f)->uses.items[(f)->nodes[(node) + 1].first_use]; \
         (use) != use##_end; (use)++)

/* The values that only this node has yet to read. */
static inline tally freed_by(const forecast *f, uint32_t node)
{
    tally freed = {0};
    EACH_USE(f, node, use)
    {
        if (f->values[use->value].readers == 1)
            freed += weight_of(f, use->value);
    }
    return freed;
}

ws_pressure forecast_growth(const forecast *f, uint32_t node)
{
    return to_pressure(demand_of(f, node).lasting - freed_by(f, node));
}

static inline tally peak_before(const forecast *f, uint32_t node)
{
    tally peak = f->pressure;
    for (uint32_t i = f->schedule->first; i < node; i++)
        peak = tally_max(peak, f->needs[i]);
    return peak;
}

ws_pressure forecast_peak_before(const forecast *f, uint32_t node)
{
    return to_pressure(peak_before(f, node));
}

/* Whether a comparison of tallies holds in any file. */
static inline bool in_any_file(tally truth)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (((halves)truth)[0] | ((halves)truth)[1]) != 0;
}

static inline bool has_room(tally taken, tally more, tally limit)
{
    return !in_any_file((more > 0) & (taken + more > limit));
}

static inline bool fits(const forecast *f, uint32_t node, tally limit)
{
    const demand d = demand_of(f, node);
    if (has_room(f->bound, tally_max(d.reading, d.lasting + d.writing), limit))
        return true;

    const tally growth = d.lasting - freed_by(f, node);
    return has_room(f->pressure, tally_max(d.reading, growth + d.writing), limit) &&
           (has_room(f->bound, growth, limit) || has_room(peak_before(f, node), growth, limit));
}

bool forecast_fits(forecast *f, uint32_t node, ws_pressure limit)
{
    if (!fits(f, node, to_tally(limit)))
        return false;
    if (!in_any_file(to_tally(limit) > to_tally(f->schedule->limit)))
        f->fitting = node + 1;
    return true;
}

bool forecast_allows(forecast *f, uint32_t node)
{
    return f->fitting == node + 1 || forecast_fits(f, node, f->schedule->limit);
}

/* If the readers that are left all come before this one, the value dies earlier now. */
static inline void shorten_life(forecast *f, const value_use *use)
{
    const ws_schedule *s = f->schedule;
    value_state *state = &f->values[use->value];
    const value_use *last = &f->uses.items[state->last_use];
    while (last == use || s->states[last->node].is_placed) {
        state->last_use = last->earlier;
        last = &f->uses.items[last->earlier];
    }
    for (uint32_t i = last->node + 1; i < use->node; i++)
        f->needs[i] -= weight_of(f, use->value);
}

static inline void pass_nodes(forecast *f, uint32_t node, tally growth)
{
    tally bound = f->bound;
    for (tally *need = &f->needs[f->schedule->first], *end = &f->needs[node]; need != end; need++) {
        *need += growth;
        bound = tally_max(bound, *need);
    }
    f->needs[node] = (tally){NO_NEED, NO_NEED, NO_NEED};
    f->bound = tally_max(bound, f->pressure);
}

void forecast_place(forecast *f, uint32_t node)
{
    ws_schedule *s = f->schedule;
    const bool goes_ahead = node != s->first;
    const demand d = demand_of(f, node);
    const tally before = f->pressure;
    tally after = before + d.lasting;
    EACH_USE(f, node, use)
    {
        if (--f->values[use->value].readers == 0)
            after -= weight_of(f, use->value);
        else if (goes_ahead)
            shorten_life(f, use);
    }

    f->placed_needs[s->placed_count] =
        tally_max(before, tally_max(before + d.reading, after + d.writing));
    f->pressure = after;
    f->fitting = 0;
    s->pressure = to_pressure(after);
    if (goes_ahead)
        pass_nodes(f, node, after - before);
    else
        f->bound = tally_max(f->bound, after);
}

static void record_needs(const forecast *f)
{
    ws_block_liveness *known = block_liveness(f);
    ws_pressure *needs = needs_of_body(f);
    tally peak = tally_max(f->at_entry, to_tally(known->needs[known->need_count - 1]));
    for (const ws_pressure *of_start = known->needs; of_start != needs; of_start++)
        peak = tally_max(peak, to_tally(*of_start));
    for (uint32_t i = 0, count = f->schedule->graph.count; i < count; i++) {
        needs[i] = to_pressure(f->placed_needs[i]);
        peak = tally_max(peak, f->placed_needs[i]);
    }
    known->peak = to_pressure(peak);
}

void forecast_finish_block(forecast *f, bool has_moved)
{
    for (uint32_t i = f->nodes[f->schedule->graph.count].first_use; i < f->uses.count; i++)
        f->values[f->uses.items[i].value].readers = 0;
    if (has_moved)
        record_needs(f);
}

void forecast_finish(const forecast *f)
{
    ws_liveness *liveness = f->liveness;
    liveness->peak = (ws_pressure){{0}};
    WS_EACH_BLOCK(f->schedule->program, block) {
        liveness->peak = ws_pressure_max(liveness->peak, liveness->blocks[block->index].peak);
    }
}
