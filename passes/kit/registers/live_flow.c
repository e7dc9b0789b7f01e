/* Liveness in two sweeps, whatever the depth of the loops. The first ignores the back edges. It
 * misses only what goes round a loop, which in SSA is live all through it. So each header inherits
 * from the loop around it, and a second sweep carries that into the loops. Boissinot et al. prove
 * this in "A Non-iterative Data-Flow Algorithm for Computing Liveness Sets in Strict SSA Programs".
 */
#include <wavesmith/kit/live_flow.h>
#include <wavesmith/kit/values.h>

#include "gauge.h"

typedef WS_LIST(ws_value) value_list;

typedef struct block_facts {
    uint32_t order;     /* in the program, since the indices may be out of order */
    ws_value_set reads; /* of other blocks' values, but not by phis */
    value_list feeds;   /* what the successors' phis take from it */
    value_list exports; /* the travellers that it defines */
    bool is_header;
    /* By edge set: the header of the innermost other loop whose latch it can reach. */
    const ws_block *around[2];
} block_facts;

typedef struct value_facts {
    uint32_t home; /* the defining block's index */
    uint32_t seen; /* the index, plus 1, of the last block to define or read it */
} value_facts;

typedef struct solver {
    const ws_program *program;
    ws_arena *arena;
    ws_live_flow *flow;
    block_facts *blocks;
    value_facts *values;
    tally *weights; /* by value */
    value_list reads;
    ws_value *room; /* for any set of travellers */
    WS_LIST(const ws_block *) headers;
} solver;

static ws_value_set as_set(value_list list)
{
    return (ws_value_set){list.items, list.count};
}

static block_facts *facts_of(const solver *s, const ws_block *block)
{
    return &s->blocks[block->index];
}

/* What each block reads and defines ------------------------------------------------------------ */

static void note_phi_sources(solver *s, const ws_instr *phi)
{
    WS_EACH_PRED(phi->block, ws_phi_edges(phi), pred) {
        const ws_operand src = phi->srcs[pred_at];
        if (ws_needs_register(src)) {
            WS_PUSH(s->arena, facts_of(s, pred)->feeds, src.value);
            s->flow->travellers.ranks[src.value] = 1;
        }
    }
}

static void note_sources(solver *s, const ws_instr *instr, uint32_t mark)
{
    WS_EACH_SRC(instr, src) {
        const ws_value value = ws_entry_of(src);
        if (s->values[value].seen != mark) {
            s->values[value].seen = mark;
            s->flow->travellers.ranks[value] = 1;
            WS_PUSH(s->arena, s->reads, value);
        }
    }
}

static void scan_block(solver *s, const ws_block *block)
{
    const uint32_t first_read = s->reads.count, mark = block->index + 1;
    uint32_t count = 0;
    s->values[0].seen = mark;
    WS_EACH_INSTR(block, instr) {
        if (ws_is_phi(instr)) {
            note_phi_sources(s, instr);
        } else {
            count++;
            /* The entry reads only its own values. */
            if (block->prev)
                note_sources(s, instr, mark);
        }
        WS_EACH_DEF(instr, def) {
            s->values[ws_entry_of(def)] = (value_facts){block->index, mark};
            if (ws_needs_register(*def)) {
                s->flow->figures.types[def->value] = ws_type_of(*def);
                s->weights[def->value] = tally_of(ws_type_of(*def));
            }
        }
    }
    s->flow->figures.blocks[block->index].need_count = count;
    if (s->reads.count > first_read)
        facts_of(s, block)->reads =
            (ws_value_set){&s->reads.items[first_read], s->reads.count - first_read};
}

static void rank_travellers(solver *s)
{
    ws_travellers *travellers = &s->flow->travellers;
    value_list values = {0};
    WS_PUSH(s->arena, values, 0);
    for (ws_value value = 1; value < s->program->value_count; value++) {
        if (travellers->ranks[value]) {
            travellers->ranks[value] = ++travellers->count;
            WS_PUSH(s->arena, values, value);
            WS_PUSH(s->arena, s->blocks[s->values[value].home].exports, value);
        }
    }
    travellers->values = values.items;
    s->room = WS_NEW_ARRAY(s->arena, ws_value, travellers->count);
}

/* The sets ------------------------------------------------------------------------------------- */

/* Adds one file of `other` to a set. The larger of the two is the one that is shared. */
static void unite(const solver *s, ws_shared_set *set, const ws_shared_set *other, ws_file file)
{
    const ws_travellers *travellers = &s->flow->travellers;
    ws_shared_set smaller = *other;
    if (other->pressure.of[file] > set->pressure.of[file]) {
        smaller = *set;
        set->roots[file] = other->roots[file];
        set->pressure.of[file] = other->pressure.of[file];
    }
    if (smaller.roots[file] && smaller.roots[file] != set->roots[file])
        *set =
            ws_shared_set_with(travellers, s->arena, *set,
                               ws_shared_set_difference(travellers, &smaller, set, file, s->room));
}

static void update_block(const solver *s, const ws_block *block)
{
    const ws_live_flow *flow = s->flow;
    const block_facts *facts = facts_of(s, block);
    ws_shared_set live = {0};
    for (unsigned file = 0; file < WS_FILE_COUNT; file++) {
        WS_EACH_SUCC(block, ws_file_edges(s->program, file), succ) {
            if (flow->in[succ->index].roots[file])
                unite(s, &live, &flow->in[succ->index], file);
        }
    }
    if (facts->feeds.count)
        live = ws_shared_set_with(&flow->travellers, s->arena, live, as_set(facts->feeds));
    flow->out[block->index] = live;

    if (facts->exports.count)
        live = ws_shared_set_without(&flow->travellers, s->arena, live, as_set(facts->exports));
    if (facts->reads.count)
        live = ws_shared_set_with(&flow->travellers, s->arena, live, facts->reads);
    flow->in[block->index] = live;
}

static bool is_back_edge(const solver *s, const ws_block *from, const ws_block *to)
{
    return facts_of(s, to)->order <= facts_of(s, from)->order;
}

/* Also lists the headers, from the last. */
static void sweep_all(solver *s)
{
    WS_EACH_BLOCK_REVERSE(s->program, block) {
        WS_EACH_SUCC(block, ws_control_edges(s->program), succ) {
            facts_of(s, succ)->is_header |= is_back_edge(s, block, succ);
        }
        update_block(s, block);
        if (facts_of(s, block)->is_header)
            WS_PUSH(s->arena, s->headers, block);
    }
}

/* Walks back from each latch to its header, stepping over the inner loops, which come first. */
static void find_loops_around(const solver *s, ws_edge_set set)
{
    WS_LIST(const ws_block *) pending = {0};
    for (uint32_t i = 0; i < s->headers.count; i++) {
        const ws_block *header = s->headers.items[i];
        WS_EACH_PRED(header, set, pred) {
            if (is_back_edge(s, pred, header))
                WS_PUSH(s->arena, pending, pred);
        }
        while (pending.count > 0) {
            const ws_block *block = WS_POP(pending);
            while (facts_of(s, block)->around[set])
                block = facts_of(s, block)->around[set];
            if (block == header)
                continue;
            facts_of(s, block)->around[set] = header;
            WS_EACH_PRED(block, set, pred) {
                if (!is_back_edge(s, pred, block))
                    WS_PUSH(s->arena, pending, pred);
            }
        }
    }
}

static void complete_headers(const solver *s)
{
    find_loops_around(s, WS_LANE_EDGES);
    if (s->program->has_wave_edges)
        find_loops_around(s, WS_WAVE_EDGES);

    ws_shared_set *in = s->flow->in;
    for (uint32_t i = s->headers.count; i-- > 0;) {
        const ws_block *header = s->headers.items[i];
        for (unsigned file = 0; file < WS_FILE_COUNT; file++) {
            const ws_block *outer = facts_of(s, header)->around[ws_file_edges(s->program, file)];
            if (outer)
                unite(s, &in[header->index], &in[outer->index], file);
        }
    }
}

static void sweep_loops(const solver *s)
{
    uint32_t loop_start = UINT32_MAX;
    WS_EACH_BLOCK_REVERSE(s->program, block) {
        WS_EACH_SUCC(block, ws_control_edges(s->program), succ) {
            if (is_back_edge(s, block, succ))
                loop_start = WS_MIN(loop_start, facts_of(s, succ)->order);
        }
        if (facts_of(s, block)->order >= loop_start)
            update_block(s, block);
    }
}

static ws_live_flow *new_flow(const ws_program *program, ws_arena *arena)
{
    ws_live_flow *flow = WS_NEW(arena, ws_live_flow);
    flow->figures.blocks = WS_NEW_ARRAY(arena, ws_block_liveness, program->blocks.count);
    flow->figures.types = WS_NEW_ARRAY(arena, ws_type, program->value_count);
    flow->figures.value_count = program->value_count;
    flow->travellers.ranks = WS_NEW_ARRAY(arena, uint32_t, program->value_count);
    flow->travellers.types = flow->figures.types;
    flow->in = WS_NEW_ARRAY(arena, ws_shared_set, program->blocks.count);
    flow->out = WS_NEW_ARRAY(arena, ws_shared_set, program->blocks.count);
    return flow;
}

static const void *compute(ws_program *program, ws_arena *arena)
{
    solver s = {
        .program = program,
        .arena = arena,
        .flow = new_flow(program, arena),
        .blocks = WS_NEW_ARRAY(arena, block_facts, program->blocks.count),
        .values = WS_NEW_ARRAY(arena, value_facts, program->value_count),
        .weights = WS_NEW_ARRAY(arena, tally, program->value_count),
    };
    uint32_t order = 0;
    WS_EACH_BLOCK(program, block) {
        facts_of(&s, block)->order = order++;
        scan_block(&s, block);
    }
    if (program->first != program->last) {
        rank_travellers(&s);
        sweep_all(&s);
    }
    if (s.headers.count > 1)
        complete_headers(&s);
    if (s.headers.count > 0)
        sweep_loops(&s);

    ws_liveness *figures = &s.flow->figures;
    gauge g = {s.flow, arena, s.weights, ws_live_set_make(figures, arena)};
    WS_EACH_BLOCK(program, block) {
        measure_block(&g, block, facts_of(&s, block)->reads, as_set(facts_of(&s, block)->exports));
        figures->peak = ws_pressure_max(figures->peak, figures->blocks[block->index].peak);
    }
    return s.flow;
}

const ws_analysis ws_live_flow_analysis = {"live-flow", compute, NULL};
