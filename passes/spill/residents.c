/* Belady's rule, block by block: when the registers are full, the value whose next use is farthest
 * gives way. A block starts with what all its predecessors kept. A loop starts with the values that
 * it uses first, as many as leave room for its own work, so that reloads happen before it. Even
 * one that needs all registers gives them half, or each level of a deep nest would reload them. */
#include "spiller.h"

#include <stdlib.h>

enum {
    /* Recomputing a value is worth this many times a farther reload. */
    RECOMPUTE_BONUS = 4,
    /* Leaving the loop is farther than anything in it. */
    BEYOND_LOOP = 1 << 28,
};

typedef struct value_place {
    uint32_t seat;         /* among the residents, plus 1 */
    uint32_t needed_until; /* the first position at which it may give way */
    next_use next;         /* worked out only when the registers are full */
} value_place;

typedef struct candidate {
    ws_value value;
    uint64_t distance;
} candidate;

typedef struct chooser {
    spiller *s;
    const ws_block *block;
    uint32_t position;
    uint32_t loop_end; /* of the innermost loop */
    const int32_t *loop_peaks;

    value_place *places; /* by value */
    value_list residents;
    int32_t weight;
    ws_shared_set settled; /* the residents at the last snapshot */
    value_list moved;      /* the travellers that have come or gone since */
    WS_LIST(candidate) candidates;
} chooser;

/* To the next use from `position` on, which never goes back. */
static uint64_t distance_to_use(const chooser *c, ws_value value, uint32_t position)
{
    next_use *next = &c->places[value].next;
    if (next->position < position)
        *next = next_use_from(c->s, value, c->block, position);
    const uint64_t ahead = next->position - c->position;
    return (next->position > c->loop_end ? BEYOND_LOOP * ahead : ahead) + next->round;
}

static bool is_resident(const chooser *c, ws_value value)
{
    return c->places[value].seat != 0;
}

static void note_move(chooser *c, ws_value value)
{
    if (c->s->flow->travellers.ranks[value])
        WS_PUSH(c->s->arena, c->moved, value);
}

static void admit(chooser *c, ws_value value)
{
    WS_PUSH(c->s->arena, c->residents, value);
    c->places[value].seat = c->residents.count;
    c->weight += weight_of(c->s, value);
    note_move(c, value);
}

static void dismiss(chooser *c, ws_value value)
{
    const ws_value last = WS_POP(c->residents);
    c->residents.items[c->places[value].seat - 1] = last;
    c->places[last].seat = c->places[value].seat;
    c->places[value].seat = 0;
    c->weight -= weight_of(c->s, value);
    note_move(c, value);
}

/* Dismisses values until `wanted` registers are free, sparing those needed at `position`. */
static bool make_room(chooser *c, int32_t wanted, uint32_t position)
{
    while (c->weight + wanted > c->s->limit) {
        ws_value victim = 0;
        uint64_t farthest = 0;
        for (uint32_t i = 0; i < c->residents.count; i++) {
            const ws_value value = c->residents.items[i];
            if (c->places[value].needed_until > position)
                continue;
            const uint64_t distance = distance_to_use(c, value, position) *
                                      (c->s->values[value].recomputable ? RECOMPUTE_BONUS : 1);
            if (distance >= farthest) {
                victim = value;
                farthest = distance;
            }
        }
        if (!victim)
            return false;
        dismiss(c, victim);
    }
    return true;
}

/* Brings in, before `here`, the sources of `user`, which is at `position`. */
static bool fetch_sources(chooser *c, ws_instr *here, const ws_instr *user, uint32_t position)
{
    WS_EACH_SRC(user, src) {
        if (is_ours(c->s, *src))
            c->places[src->value].needed_until =
                WS_MAX(c->places[src->value].needed_until, position + 1);
    }
    WS_EACH_SRC(user, src) {
        if (!is_ours(c->s, *src) || is_resident(c, src->value))
            continue;
        if (!make_room(c, weight_of(c->s, src->value), c->position))
            return false;
        insert_reload(c->s, here, src->value);
        admit(c, src->value);
    }
    return true;
}

static bool fetch_up_to_horizon(chooser *c, ws_instr *here)
{
    const ws_instr *horizon = ws_reload_horizon(c->s->spilling, here);
    uint32_t position = c->position;
    for (const ws_instr *user = here; user != horizon; user = user->next) {
        if (!fetch_sources(c, here, user, position++))
            return false;
    }
    return true;
}

/* What an instruction needs besides its sources while it reads, and besides what outlives it while
 * it writes. */
typedef struct demand {
    int32_t reading, writing;
} demand;

static demand demand_of(const spiller *s, const ws_instr *instr)
{
    demand extra = {0};
    WS_EACH_DEF(instr, def) {
        const int32_t weight = is_ours(s, *def) ? weight_of(s, def->value) : 0;
        extra.writing += weight;
        extra.reading += def->early_clobber ? weight : 0;
    }
    WS_EACH_SRC(instr, src) {
        const ws_operand model = src->tied ? instr->defs[0] : *src;
        if (!(src->tied || src->fixed) || !is_ours(s, model))
            continue;
        const int32_t copy = (int32_t)ws_weight(ws_type_make(model.reg_class, src->bits));
        extra.reading += copy;
        extra.writing += copy - weight_of(s, model.value);
    }
    return extra;
}

static bool step(chooser *c, ws_instr *instr)
{
    const spiller *s = c->s;
    const demand extra = demand_of(s, instr);
    if (!fetch_up_to_horizon(c, instr) || !make_room(c, extra.reading, c->position))
        return false;

    WS_EACH_SRC(instr, src) {
        if (is_ours(s, *src) && is_resident(c, src->value) && s->last_uses[src->value] == instr)
            dismiss(c, src->value);
    }
    if (!make_room(c, extra.writing, c->position + 1))
        return false;
    WS_EACH_DEF(instr, def) {
        if (is_ours(s, *def) && s->last_uses[def->value] != instr)
            admit(c, def->value);
    }
    return true;
}

static ws_shared_set snapshot(chooser *c)
{
    const spiller *s = c->s;
    ws_value *moved = c->moved.items;
    uint32_t staying = 0;
    for (uint32_t i = 0; i < c->moved.count; i++) {
        const ws_value value = moved[i];
        if (is_resident(c, value)) {
            moved[i] = moved[staying];
            moved[staying++] = value;
        }
    }
    if (staying < c->moved.count)
        c->settled =
            ws_shared_set_without(&s->flow->travellers, s->arena, c->settled,
                                  (ws_value_set){moved + staying, c->moved.count - staying});
    if (staying > 0)
        c->settled = ws_shared_set_with(&s->flow->travellers, s->arena, c->settled,
                                        (ws_value_set){moved, staying});
    c->moved.count = 0;
    return c->settled;
}

static ws_shared_set intersection(const spiller *s, ws_shared_set set, const ws_shared_set *other)
{
    const ws_value_set extra = difference(s, &set, other);
    return extra.count ? ws_shared_set_without(&s->flow->travellers, s->arena, set, extra) : set;
}

/* Of two sets of residents. Starting from the smaller leaves less to take out. */
static ws_shared_set common_residents(const spiller *s, const ws_shared_set *a,
                                      const ws_shared_set *b)
{
    return b->pressure.of[s->file] < a->pressure.of[s->file] ? intersection(s, *b, a)
                                                             : intersection(s, *a, b);
}

/* Makes the residents the live values that all earlier predecessors kept. */
static void inherit_residents(chooser *c)
{
    const spiller *s = c->s;
    ws_shared_set kept = {0};
    WS_EACH_PRED(c->block, s->edges, pred) {
        const ws_shared_set *exit = &s->blocks[pred->index].exit;
        if (pred_at == 0)
            kept = *exit;
        else if (pred->index < c->block->index)
            kept = common_residents(s, &kept, exit);
    }
    kept = intersection(s, kept, &s->flow->in[c->block->index]);

    const ws_value_set leaving = difference(s, &c->settled, &kept);
    for (uint32_t i = 0; i < leaving.count; i++)
        dismiss(c, leaving.values[i]);
    const ws_value_set coming = difference(s, &kept, &c->settled);
    for (uint32_t i = 0; i < coming.count; i++)
        admit(c, coming.values[i]);
    c->settled = kept;
    c->moved.count = 0;
}

/* Whether at least half of its edges would need no reload. */
static bool is_fed_from_registers(const chooser *c, const ws_instr *phi)
{
    uint32_t at_hand = 0;
    WS_EACH_PRED(c->block, c->s->edges, pred) {
        const ws_operand src = phi->srcs[pred_at];
        at_hand += !ws_is_value(src) || c->s->values[src.value].recomputable ||
                   set_has(c->s, &c->s->blocks[pred->index].exit, src.value);
    }
    return 2 * at_hand >= phi->src_count;
}

/* Returns the weight of all phis. */
static int32_t admit_phis(chooser *c, bool is_header)
{
    int32_t weight = 0;
    WS_EACH_PHI(c->block, phi) {
        if (!is_ours(c->s, phi->defs[0]))
            continue;
        const ws_value value = phi->defs[0].value;
        weight += weight_of(c->s, value);
        if (is_fed_from_registers(c, phi) ||
            (is_header && distance_to_use(c, value, c->position) < BEYOND_LOOP))
            admit(c, value);
    }
    return weight;
}

static int compare_distances(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* Keeps those that are used soonest, up to `quota`; or up to `least` if the loop uses them. */
static void trim_residents(chooser *c, int32_t quota, int32_t least)
{
    if (c->weight <= WS_MAX(quota, 0))
        return;
    c->candidates.count = 0;
    for (uint32_t i = 0; i < c->residents.count; i++) {
        const ws_value value = c->residents.items[i];
        WS_PUSH(c->s->arena, c->candidates,
                (candidate){value, distance_to_use(c, value, c->position)});
    }
    qsort(c->candidates.items, c->candidates.count, sizeof(candidate), compare_distances);

    int32_t kept = 0;
    for (const candidate *next = c->candidates.items; next != WS_LIST_END(c->candidates); next++) {
        const int32_t weight = weight_of(c->s, next->value);
        if (kept + weight <= (next->distance < BEYOND_LOOP ? WS_MAX(quota, least) : quota))
            kept += weight;
        else
            dismiss(c, next->value);
    }
}

static const int32_t *find_loop_peaks(const spiller *s)
{
    int32_t *peaks = WS_NEW_ARRAY(s->arena, int32_t, s->loops->count);
    WS_EACH_BLOCK_REVERSE(s->program, block) {
        const ws_loop *loop = ws_loop_of(s->loops, block);
        if (!loop)
            continue;
        int32_t *peak = &peaks[loop->index];
        *peak = WS_MAX(*peak, s->flow->figures.blocks[block->index].peak.of[s->file]);
        if (block == loop->header && loop->parent)
            peaks[loop->parent->index] = WS_MAX(peaks[loop->parent->index], *peak);
    }
    return peaks;
}

/* Returns whether there is one. */
static bool mark_memory_phis(const chooser *c)
{
    bool any = false;
    WS_EACH_PHI(c->block, phi) {
        if (is_ours(c->s, phi->defs[0])) {
            value_state *state = &c->s->values[phi->defs[0].value];
            state->in_memory = state->memory_phi = !is_resident(c, phi->defs[0].value);
            any |= state->memory_phi;
        }
    }
    return any;
}

static void enter_block(chooser *c)
{
    const spiller *s = c->s;
    const ws_loop *loop = ws_loop_of(s->loops, c->block);
    const bool is_header = loop && loop->header == c->block;
    c->loop_end = loop ? s->blocks[loop->latch->index].last : UINT32_MAX;
    if (is_header)
        s->nest[loop->depth - 1] = loop;

    inherit_residents(c);
    const int32_t live =
        s->flow->in[c->block->index].pressure.of[s->file] + admit_phis(c, is_header);
    int32_t quota = s->limit;
    if (is_header) {
        const value_list inputs = s->inputs[loop->index].values;
        for (uint32_t i = 0; i < inputs.count; i++) {
            if (!is_resident(c, inputs.items[i]))
                admit(c, inputs.items[i]);
        }
        quota -= WS_MAX(c->loop_peaks[loop->index] - live, 0);
    }
    trim_residents(c, quota, s->limit / 2);
    if (mark_memory_phis(c) && c->weight > s->limit - EDGE_REGISTERS) {
        trim_residents(c, s->limit - EDGE_REGISTERS, 0);
        mark_memory_phis(c);
    }
    s->blocks[c->block->index].entry = snapshot(c);
}

ws_status choose_residents(spiller *s)
{
    s->nest = WS_NEW_ARRAY(s->arena, const ws_loop *, s->loops->count);
    chooser c = {
        .s = s,
        .loop_peaks = find_loop_peaks(s),
        .places = WS_NEW_ARRAY(s->arena, value_place, s->flow->figures.value_count),
    };
    WS_RESERVE(s->arena, c.residents, (uint32_t)WS_MAX(s->limit, 1));
    WS_EACH_BLOCK(s->program, block) {
        /* A wave-only block has no vectors. */
        if (block->prev && block->edges[s->edges].preds.count == 0)
            continue;
        c.block = block;
        c.position = s->blocks[block->index].first;
        find_last_uses(s, block);
        enter_block(&c);
        WS_EACH_INSTR(block, instr) {
            if (!ws_is_phi(instr) && !step(&c, instr))
                return ws_fail(s->spilling->context, instr,
                               "%s needs more than the %d %s that are left for it",
                               ws_op_name(instr->op), s->limit,
                               s->file == WS_FILE_SCALAR ? "SGPRs" : "VGPRs");
            c.position++;
        }
        s->blocks[block->index].exit = snapshot(&c);
    }
    return WS_CHANGED;
}
