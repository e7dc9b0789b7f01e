/* Replaces a load by what an earlier load or store of the same place had, and drops a store that is
 * overwritten before anything could read it.
 *
 * A window holds the latest accesses in block order. Whatever lies on a path between two accesses
 * also lies between them in that order, except around a back edge, so a loop header clears it. */
#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

#include "access.h"

enum {
    WINDOW = 32,
};

/* A bit for each place in the window. */
typedef uint32_t place_set;

typedef struct memory_window {
    ws_program *program;
    ws_replacements replacements;
    ws_instr *accesses[WINDOW];
    uint32_t keys[WINDOW];
    place_set known, invariant;
    place_set unread; /* stores that nothing may have read */
    uint32_t next;
    uint32_t loads_removed, stores_removed;
} memory_window;

/* The same for all accesses with the same address operands. */
static uint32_t key_of(const ws_instr *access)
{
    const ws_operand base = access->srcs[ACCESS_BASE], offset = access->srcs[ACCESS_OFFSET];
    return (ws_is_value(base) ? base.value << 16 : 0) ^ (ws_is_value(offset) ? offset.value : 0);
}

static place_set places_like(const memory_window *w, const ws_instr *access)
{
    const uint32_t key = key_of(access);
    place_set like = 0;
    WS_EACH_MASK_BIT(w->known, at) {
        like |= (place_set)(w->keys[at] == key) << at;
    }
    return like;
}

static inline bool covers(const ws_instr *outer, const ws_instr *inner)
{
    return outer->fields.offset <= inner->fields.offset && access_end(inner) <= access_end(outer) &&
           same_address_operands(outer, inner);
}

static bool reuse(memory_window *w, ws_instr *load)
{
    const unsigned bytes = piece_bytes(load);
    WS_EACH_MASK_BIT(places_like(w, load), at) {
        const ws_instr *earlier = w->accesses[at];
        if (!covers(earlier, load) || piece_bytes(earlier) != bytes)
            continue;
        const unsigned distance = (unsigned)(load->fields.offset - earlier->fields.offset);
        if (distance % bytes ||
            !ws_dominates(ws_get_dominance(w->program, WS_LANE_EDGES), earlier->block, load->block))
            continue;

        for (unsigned i = 0; i < load->def_count; i++)
            ws_replace(&w->replacements, load->defs[i].value,
                       access_pieces(earlier)[distance / bytes + i]);
        ws_instr_remove(load);
        w->loads_removed++;
        return true;
    }
    return false;
}

static void note_read(memory_window *w, const ws_instr *load)
{
    WS_EACH_MASK_BIT(w->known & w->unread, at) {
        if (may_overlap(w->accesses[at], load))
            w->unread &= ~(1U << at);
    }
}

static void note_write(memory_window *w, const ws_instr *store, bool is_plain)
{
    WS_EACH_MASK_BIT(w->known & ~w->invariant, at) {
        ws_instr *earlier = w->accesses[at];
        if (!may_overlap(earlier, store))
            continue;
        if (is_plain && (w->unread >> at & 1) && earlier->block == store->block &&
            covers(store, earlier)) {
            ws_instr_remove(earlier);
            w->stores_removed++;
        }
        w->known &= ~(1U << at);
    }
}

static void forget_what_may_change(memory_window *w)
{
    w->known &= w->invariant;
}

static void remember(memory_window *w, ws_instr *access)
{
    const unsigned at = w->next++ % WINDOW;
    const place_set place = 1U << at;
    w->accesses[at] = access;
    w->keys[at] = key_of(access);
    w->known |= place;
    w->invariant =
        (w->invariant & ~place) | (access->memory.access & WS_ACCESS_INVARIANT ? place : 0);
    w->unread = (w->unread & ~place) | (access->op == WS_OP_STORE ? place : 0);
}

static void visit(memory_window *w, ws_instr *instr)
{
    const bool is_plain = is_plain_access(instr) && instr->memory.scope == WS_SCOPE_INVOCATION;
    if (is_plain && instr->op == WS_OP_LOAD && reuse(w, instr))
        return;

    if (!is_access(instr)) {
        if (!(instr->memory.access & WS_ACCESS_INVARIANT))
            forget_what_may_change(w);
        return;
    }
    if (ws_loads(instr) && !(instr->memory.access & WS_ACCESS_INVARIANT))
        note_read(w, instr);
    if (ws_stores(instr))
        note_write(w, instr, is_plain);
    if (is_plain)
        remember(w, instr);
}

static ws_status run(ws_context *context, ws_program *program)
{
    const ws_loops *loops = ws_get_loops(program);
    memory_window w = {
        .program = program,
        .replacements = {.arena = ws_scratch(context)},
    };
    WS_EACH_BLOCK(program, block) {
        const ws_loop *loop = ws_loop_of(loops, block);
        if (loop && loop->header == block)
            forget_what_may_change(&w);
        WS_EACH_INSTR(block, instr) {
            if (!concerns_memory(instr))
                continue;
            ws_resolve_sources(&w.replacements, instr);
            visit(&w, instr);
        }
    }
    ws_resolve_program(&w.replacements, program);
    ws_statistic(context, "reused-loads", w.loads_removed);
    ws_statistic(context, "dead-stores", w.stores_removed);
    return w.loads_removed + w.stores_removed > 0 ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "reuse-memory", .summary = "remove repeated loads and overwritten stores",
               .required = "generic", .preserved = ws_control_flow_analyses, .run = run);
