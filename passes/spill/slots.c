/* Gives each spilled value the first slot that is free where it is defined. The values that meet in
 * a phi in memory form a web, which keeps one slot for them all, so that few edges have to copy. */
#include "spiller.h"

#include <wavesmith/kit/bitset.h>

typedef struct web {
    ws_value parent; /* 0 for a web's root */
    uint32_t last_birth;
    const ws_block *meeting; /* the latest block to have one of its phis */
    uint32_t slot;           /* plus 1; 0 until a member has one */
} web;

typedef struct assigner {
    spiller *s;
    web *webs;           /* by value */
    ws_shared_set live;  /* between blocks: the values whose slots are held */
    ws_bitset *held;     /* by slot */
    ws_bitset *reserved; /* for a web with members to come */
    uint32_t full_words; /* at the start of the two together */
} assigner;

static web *web_of(const assigner *a, ws_value value)
{
    while (a->webs[value].parent) {
        const ws_value parent = a->webs[value].parent;
        if (a->webs[parent].parent)
            a->webs[value].parent = a->webs[parent].parent;
        value = parent;
    }
    return &a->webs[value];
}

static void join_sources(const assigner *a, const ws_instr *phi)
{
    web *root = web_of(a, phi->defs[0].value);
    root->last_birth = WS_MAX(root->last_birth, a->s->values[phi->defs[0].value].birth);
    WS_EACH_SRC(phi, src) {
        if (!ws_is_value(*src) || !a->s->values[src->value].in_memory)
            continue;
        web *other = web_of(a, src->value);
        /* The phis of one block are live together, whatever source they share. */
        if (other != root && other->meeting == phi->block)
            continue;
        root->last_birth = WS_MAX(root->last_birth, other->last_birth);
        root->last_birth = WS_MAX(root->last_birth, a->s->values[src->value].birth);
        if (other != root)
            other->parent = (ws_value)(root - a->webs);
    }
}

static void join_webs(const assigner *a, const ws_block *block)
{
    WS_EACH_PHI(block, phi) {
        if (a->s->values[phi->defs[0].value].memory_phi)
            web_of(a, phi->defs[0].value)->meeting = block;
    }
    WS_EACH_PHI(block, phi) {
        if (a->s->values[phi->defs[0].value].memory_phi)
            join_sources(a, phi);
    }
}

static void mark_slots(assigner *a, ws_bitset *set, uint32_t first, uint32_t count, bool taken)
{
    for (uint32_t slot = first; slot < first + count; slot++) {
        if (taken)
            ws_bitset_add(set, slot);
        else
            ws_bitset_remove(set, slot);
    }
    a->full_words = WS_MIN(a->full_words, first / 64);
}

static void set_held(assigner *a, ws_value value, bool held)
{
    const value_state *state = &a->s->values[value];
    if (state->in_memory)
        mark_slots(a, a->held, state->slot, slots_of(a->s, value), held);
}

static bool are_free(const ws_bitset *set, uint32_t first, uint32_t count)
{
    return ws_bitset_next(set, first + count, first) >= first + count;
}

static uint32_t first_free_slots(assigner *a, uint32_t count)
{
    for (uint32_t word = a->full_words;; word++) {
        ws_bitset open = ~(a->held[word] | a->reserved[word]);
        a->full_words += !open && word == a->full_words;
        for (; open; open &= open - 1) {
            const uint32_t slot = 64 * word + (uint32_t)__builtin_ctzll(open);
            if (are_free(a->held, slot, count) && are_free(a->reserved, slot, count))
                return slot;
        }
    }
}

static void assign(assigner *a, ws_value value)
{
    value_state *state = &a->s->values[value];
    const uint32_t count = slots_of(a->s, value);
    web *its_web = web_of(a, value);
    const bool joins = its_web->slot && are_free(a->held, its_web->slot - 1, count);
    state->slot = joins ? its_web->slot - 1 : first_free_slots(a, count);
    a->s->slot_count = WS_MAX(a->s->slot_count, state->slot + count);
    set_held(a, value, true);

    if (!its_web->slot)
        its_web->slot = state->slot + 1;
    mark_slots(a, a->reserved, its_web->slot - 1, count, state->birth < its_web->last_birth);
}

static bool needs_slot(const spiller *s, const ws_instr *instr, ws_operand def)
{
    return is_ours(s, def) && s->values[def.value].in_memory &&
           s->program->definitions[def.value] == instr;
}

static bool defines_spilled_value(const spiller *s, const ws_block *block)
{
    WS_EACH_INSTR(block, instr) {
        WS_EACH_DEF(instr, def) {
            if (needs_slot(s, instr, *def))
                return true;
        }
    }
    return false;
}

static void assign_in_block(assigner *a, const ws_block *block)
{
    const spiller *s = a->s;
    const ws_shared_set *in = &s->flow->in[block->index];
    const ws_value_set gone = difference(s, &a->live, in);
    for (uint32_t i = 0; i < gone.count; i++)
        set_held(a, gone.values[i], false);
    const ws_value_set come = difference(s, in, &a->live);
    for (uint32_t i = 0; i < come.count; i++)
        set_held(a, come.values[i], true);

    find_last_uses(s, block);
    WS_EACH_INSTR(block, instr) {
        WS_EACH_SRC(instr, src) {
            if (is_ours(s, *src) && !ws_is_phi(instr) && s->last_uses[src->value] == instr)
                set_held(a, src->value, false);
        }
        WS_EACH_DEF(instr, def) {
            if (needs_slot(s, instr, *def))
                assign(a, def->value);
        }
    }
    a->live = s->flow->out[block->index];
}

void assign_slots(spiller *s)
{
    const uint32_t value_count = s->flow->figures.value_count;
    uint32_t most_slots = 0;
    for (ws_value value = 1; value < value_count; value++)
        most_slots += s->values[value].in_memory ? slots_of(s, value) : 0;

    assigner a = {
        .s = s,
        .webs = WS_NEW_ARRAY(s->arena, web, value_count),
        .held = ws_bitset_new(s->arena, most_slots),
        .reserved = ws_bitset_new(s->arena, most_slots),
    };
    WS_EACH_BLOCK(s->program, block) {
        join_webs(&a, block);
    }
    WS_EACH_BLOCK(s->program, block) {
        if (defines_spilled_value(s, block))
            assign_in_block(&a, block);
    }
}
