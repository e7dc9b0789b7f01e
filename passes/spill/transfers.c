/* The instructions that move values between registers and slots.
 *
 * A value is stored once, where it is defined, so a vector is stored by exactly the lanes that have
 * it. A phi in memory is stored by its predecessors instead. If an edge still has to read that
 * slot, the new contents wait in a slot beyond all others until the edge's end. */
#include "spiller.h"

#include <wavesmith/kit/edges.h>

/* The source of a phi in memory, on one edge. */
typedef struct delivery {
    ws_operand src;
    ws_value phi;
    uint32_t slot; /* where it goes first */
} delivery;

typedef struct edge {
    spiller *s;
    const ws_shared_set *residents;
    WS_LIST(delivery) deliveries;
    WS_LIST(ws_value) reloads;
    uint32_t *reader;    /* by slot: the number of the last edge to read it */
    uint32_t *reloading; /* by value: the number of the last edge to reload it */
    uint32_t number;
    uint32_t waiting_slots; /* the first */
} edge;

bool can_recompute(const ws_instr *definition)
{
    switch (definition->op) {
    case WS_OP_COPY:
    case WS_OP_PACK:
    case WS_OP_S_MOV_B32:
    case WS_OP_S_MOV_B64:
    case WS_OP_S_MOVK_I32:
    case WS_OP_V_MOV_B32:
    case WS_OP_V_MBCNT_LO_U32_B32:
        break;
    default:
        return false;
    }
    WS_EACH_SRC(definition, src) {
        if (!ws_is_constant(*src))
            return false;
    }
    return definition->def_count == 1 && !definition->defs[0].fixed &&
           ws_dwords(definition->defs[0]) <= EDGE_REGISTERS;
}

static ws_operand operand_of(const spiller *s, ws_value value)
{
    return ws_value_operand(value, s->flow->figures.types[value]);
}

static ws_instr *bring_back(const spiller *s, ws_builder *builder, ws_value value)
{
    if (!s->values[value].recomputable)
        return ws_build_reload(s->spilling, builder, operand_of(s, value), s->values[value].slot);
    ws_instr *clone = ws_instr_clone(s->program, s->program->definitions[value]);
    ws_instr_insert(builder->block, builder->before, clone);
    return clone;
}

/* Notes that the value will have to be brought back somewhere. */
static void expect_reload(spiller *s, ws_value value)
{
    s->values[value].reloaded = true;
    s->values[value].in_memory = !s->values[value].recomputable;
}

void insert_reload(spiller *s, ws_instr *before, ws_value value)
{
    expect_reload(s, value);
    ws_builder builder = ws_before(s->program, before);
    ws_instr *reload = bring_back(s, &builder, value);
    if (s->values[value].in_memory)
        WS_PUSH(s->arena, s->reloads, reload);
}

static bool is_missing(const edge *e, ws_operand src)
{
    return ws_is_value(src) && !set_has(e->s, e->residents, src.value);
}

static bool is_memory_phi(const spiller *s, const ws_instr *phi)
{
    return s->values[phi->defs[0].value].memory_phi;
}

static bool is_phi_of(const spiller *s, const ws_block *block, ws_value value)
{
    return s->program->definitions[value]->block == block;
}

void expect_edge_reloads(spiller *s)
{
    WS_EACH_BLOCK(s->program, block) {
        WS_EACH_PRED(block, s->edges, pred) {
            const edge e = {.s = s, .residents = &s->blocks[pred->index].exit};
            const ws_value_set missing = difference(s, &s->blocks[block->index].entry, e.residents);
            WS_EACH_VALUE(missing, value)
            {
                if (!is_phi_of(s, block, *value))
                    expect_reload(s, *value);
            }
            WS_EACH_PHI(block, phi) {
                if (is_ours(s, phi->defs[0]) && is_missing(&e, phi->srcs[pred_at]))
                    expect_reload(s, phi->srcs[pred_at].value);
            }
        }
    }
}

static void note_reading(edge *e, ws_value value)
{
    const value_state *state = &e->s->values[value];
    for (uint32_t i = 0; state->in_memory && i < slots_of(e->s, value); i++)
        e->reader[state->slot + i] = e->number;
}

static void add_reload(edge *e, ws_value value)
{
    if (e->reloading[value] != e->number) {
        e->reloading[value] = e->number;
        WS_PUSH(e->s->arena, e->reloads, value);
        note_reading(e, value);
    }
}

static void list_transfers(edge *e, const ws_block *block, uint32_t pred_at)
{
    const spiller *s = e->s;
    e->deliveries.count = e->reloads.count = 0;
    e->number++;
    const ws_value_set missing = difference(s, &s->blocks[block->index].entry, e->residents);
    WS_EACH_VALUE(missing, value)
    {
        if (!is_phi_of(s, block, *value))
            add_reload(e, *value);
    }
    WS_EACH_PHI(block, phi) {
        if (!is_ours(s, phi->defs[0]))
            continue;
        const ws_operand src = phi->srcs[pred_at];
        if (!is_memory_phi(s, phi)) {
            if (is_missing(e, src))
                add_reload(e, src.value);
            continue;
        }
        const uint32_t slot = s->values[phi->defs[0].value].slot;
        if (ws_is_value(src) && s->values[src.value].in_memory && s->values[src.value].slot == slot)
            continue;
        WS_PUSH(s->arena, e->deliveries, (delivery){src, phi->defs[0].value, slot});
        if (is_missing(e, src))
            note_reading(e, src.value);
    }
}

static void divert_early_deliveries(edge *e)
{
    uint32_t next = e->waiting_slots;
    for (delivery *d = e->deliveries.items; d != WS_LIST_END(e->deliveries); d++) {
        bool is_read = false;
        for (uint32_t i = 0; i < slots_of(e->s, d->phi); i++)
            is_read |= e->reader[d->slot + i] == e->number;
        if (is_read) {
            d->slot = next;
            next += slots_of(e->s, d->phi);
        }
    }
    e->s->slot_count = WS_MAX(e->s->slot_count, next);
}

/* The type in which a value passes through one register. */
static ws_type piece_of(const spiller *s, ws_value value)
{
    const ws_type type = s->flow->figures.types[value];
    return s->file == WS_FILE_SCALAR ? ws_scalar(32) : ws_vector(WS_MIN(type.bits, 32));
}

static void copy_slots(const spiller *s, ws_builder *builder, ws_value like, uint32_t from,
                       uint32_t to)
{
    for (uint32_t i = 0; i < slots_of(s, like); i++) {
        const ws_operand piece = ws_new_value(s->program, piece_of(s, like));
        ws_set_def(s->program, ws_build_reload(s->spilling, builder, piece, from + i), 0, piece);
        ws_build_spill(s->spilling, builder, piece, to + i);
    }
}

static void deliver_from_afar(const spiller *s, ws_builder *builder, delivery d)
{
    if (ws_is_value(d.src) && s->values[d.src.value].in_memory) {
        copy_slots(s, builder, d.phi, s->values[d.src.value].slot, d.slot);
        return;
    }
    if (ws_is_value(d.src)) {
        const ws_operand again = ws_new_value(s->program, ws_type_of(d.src));
        ws_set_def(s->program, bring_back(s, builder, d.src.value), 0, again);
        ws_build_spill(s->spilling, builder, again, d.slot);
        return;
    }
    const ws_type type = piece_of(s, d.phi);
    uint64_t rest = ws_is_constant(d.src) ? d.src.constant : 0;
    for (uint32_t i = 0; i < slots_of(s, d.phi); i++, rest >>= 32)
        ws_build_spill(s->spilling, builder,
                       WS_BUILD(builder, WS_OP_COPY, type, ws_constant(rest, type.bits)),
                       d.slot + i);
}

/* Stores come first, since they free registers. */
static void build_transfers(const edge *e, ws_builder *builder)
{
    const spiller *s = e->s;
    const delivery *const end = WS_LIST_END(e->deliveries);
    for (const delivery *d = e->deliveries.items; d != end; d++) {
        if (ws_is_value(d->src) && !is_missing(e, d->src))
            ws_build_spill(s->spilling, builder, d->src, d->slot);
    }
    for (const delivery *d = e->deliveries.items; d != end; d++) {
        if (!ws_is_value(d->src) || is_missing(e, d->src))
            deliver_from_afar(s, builder, *d);
    }
    for (uint32_t i = 0; i < e->reloads.count; i++)
        bring_back(s, builder, e->reloads.items[i]);
    for (const delivery *d = e->deliveries.items; d != end; d++) {
        if (d->slot >= e->waiting_slots)
            copy_slots(s, builder, d->phi, d->slot, s->values[d->phi].slot);
    }
}

static void connect_block(edge *e, ws_block *block)
{
    spiller *s = e->s;
    WS_EACH_PRED(block, s->edges, pred) {
        e->residents = &s->blocks[pred->index].exit;
        list_transfers(e, block, pred_at);
        if (!e->deliveries.count && !e->reloads.count)
            continue;
        divert_early_deliveries(e);
        ws_builder builder = ws_builder_on_edge(s->program, s->edges, pred, block);
        build_transfers(e, &builder);
    }
}

static void store_results(const spiller *s, ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (!is_ours(s, *def) || !s->values[def->value].in_memory ||
            s->program->definitions[def->value] != instr)
            continue;
        if (s->values[def->value].memory_phi) {
            ws_instr_remove(instr);
            return;
        }
        ws_builder builder = ws_after(s->program, instr);
        builder.before = ws_spill_point(s->spilling, instr);
        ws_build_spill(s->spilling, &builder, operand_of(s, def->value),
                       s->values[def->value].slot);
    }
}

void insert_transfers(spiller *s)
{
    for (uint32_t i = 0; i < s->reloads.count; i++)
        ws_set_spill_slot(s->spilling, s->reloads.items[i],
                          s->values[s->reloads.items[i]->defs[0].value].slot);

    edge e = {
        .s = s,
        .reader = WS_NEW_ARRAY(s->arena, uint32_t, s->slot_count),
        .reloading = WS_NEW_ARRAY(s->arena, uint32_t, s->flow->figures.value_count),
        .waiting_slots = s->slot_count,
    };
    WS_EACH_BLOCK(s->program, block) {
        connect_block(&e, block);
    }
    WS_EACH_BLOCK(s->program, block) {
        WS_EACH_INSTR(block, instr) {
            store_results(s, instr);
        }
    }
}
