/* One sweep in block order refolds every instruction, so each sees its sources in their final form.
 * A constant branch drops its edge at once, and the sweep then finds the blocks behind it
 * unreachable. Only a back edge can bring news too late, and only then is the sweep repeated. */
#include <string.h>
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/range.h>
#include <wavesmith/kit/simplify.h>
#include <wavesmith/kit/values.h>

#include "../cfg/few_sources.h"
#include "blocks.h"
#include "refold.h"
#include "shuffles.h"

enum {
    MOST_SWEEPS = 3,
    MOST_FACT_DEPTH = 4,
    RECENT_PHIS = 8,
};

typedef struct sweep {
    ws_program *program;
    ws_folder folder;
    ws_replacements replacements;
    /* By boolean value: twice the index of a block that it leads to, plus its truth there. The
     * entry is never such a block, so 0 means that nothing is known. */
    uint32_t *facts;
    bool has_facts;
    bool *has_news;     /* by value: it has a replacement or a fact */
    uint32_t old_count; /* of values, before the sweep */
    WS_LIST(ws_block *) headers;
    bool lanes_changed; /* within the current block */
} sweep;

static void note_fact(sweep *s, ws_operand condition, bool truth, const ws_block *block,
                      unsigned depth)
{
    if (!ws_is_value(condition))
        return;
    s->has_facts = true;
    if (condition.value < s->old_count) {
        s->facts[condition.value] = 2 * block->index + truth;
        s->has_news[condition.value] = true;
    }

    const ws_instr *instr = ws_definition(s->program, condition);
    if (depth == MOST_FACT_DEPTH ||
        (instr->op != WS_OP_NOT && instr->op != (truth ? WS_OP_AND : WS_OP_OR)))
        return;
    WS_EACH_SRC(instr, src) {
        note_fact(s, *src, instr->op == WS_OP_NOT ? !truth : truth, block, depth + 1);
    }
}

__attribute__((noinline)) static void apply_news(const sweep *s, ws_instr *instr)
{
    ws_resolve_sources(&s->replacements, instr);
    if (!s->has_facts)
        return;
    WS_EACH_SRC(instr, src) {
        if (src->bits != 1 || !ws_is_value(*src) || src->value >= s->old_count)
            continue;
        const uint32_t fact = s->facts[src->value];
        const ws_block *proof = s->program->blocks.items[fact / 2];
        if (fact && ws_dominates(s->folder.dominance, proof, instr->block))
            *src = ws_constant(fact % 2, 1);
    }
}

static void replace_value(sweep *s, ws_value value, ws_operand with)
{
    ws_replace(&s->replacements, value, with);
    s->has_news[value] = value != 0;
}

static void replace(sweep *s, ws_instr *instr, const ws_operand *results)
{
    for (unsigned i = 0; i < instr->def_count; i++)
        replace_value(s, instr->defs[i].value, results[i]);
    ws_instr_remove(instr);
}

/* The one operand that a phi can give, or an absent one. */
static ws_operand sole_source(const sweep *s, const ws_instr *phi)
{
    ws_operand sole = ws_undefined(ws_type_of(phi->defs[0]));
    bool has_undefined = false;
    WS_EACH_SRC(phi, src) {
        if (ws_is_undefined(*src))
            has_undefined = true;
        else if (ws_is_undefined(sole) && !ws_same(*src, phi->defs[0]))
            sole = *src;
        else if (!ws_same(*src, sole) && !ws_same(*src, phi->defs[0]))
            return ws_absent();
    }
    if (!has_undefined || !ws_is_value(sole))
        return sole;
    const ws_block *home = ws_definition(s->program, sole)->block;
    const bool reaches = home != phi->block && ws_dominates(s->folder.dominance, home, phi->block);
    return reaches ? sole : ws_absent();
}

/* A block's latest phis. Looking at no others keeps a block of many phis linear. */
typedef struct recent_phis {
    const ws_instr *phis[RECENT_PHIS];
    uint64_t keys[RECENT_PHIS]; /* equal for phis with the same sources */
    uint32_t count;
} recent_phis;

static bool same_sources(const ws_instr *a, const ws_instr *b)
{
    unsigned i = 0;
    while (i < a->src_count && ws_same(a->srcs[i], b->srcs[i]))
        i++;
    return i == a->src_count;
}

/* The result of an equal phi. If there is none it gives an absent operand, and notes this one. */
static ws_operand equal_phi(recent_phis *recent, const ws_instr *phi)
{
    uint64_t key = 0;
    WS_EACH_SRC(phi, src) {
        key = 31 * key + (ws_is_undefined(*src) ? 0 : key_of(src));
    }
    for (uint32_t i = 0; i < WS_MIN(recent->count, RECENT_PHIS); i++) {
        if (recent->keys[i] == key && same_sources(phi, recent->phis[i]))
            return recent->phis[i]->defs[0];
    }
    const uint32_t at = recent->count++ % RECENT_PHIS;
    recent->phis[at] = phi;
    recent->keys[at] = key;
    return ws_absent();
}

/* Returns whether any phi went. */
static bool fold_phis(sweep *s, ws_block *block)
{
    bool changed = false;
    recent_phis recent;
    recent.count = 0;
    WS_EACH_PHI(block, phi) {
        ws_resolve_sources(&s->replacements, phi);
        ws_operand result = sole_source(s, phi);
        if (ws_is_absent(result))
            result = equal_phi(&recent, phi);
        if (!ws_is_absent(result)) {
            replace(s, phi, &result);
            changed = true;
        }
    }
    return changed;
}

static bool fold_table_load(sweep *s, ws_instr *load)
{
    if (load->memory.storage != WS_STORAGE_TABLE || !ws_is_constant(load->srcs[1]))
        return false;
    const ws_variable *table = &s->program->variables.items[load->memory.object - 1];
    const unsigned bytes = load->defs[0].bits / 8U;
    const uint64_t start = load->srcs[1].constant + (uint32_t)load->fields.offset;
    if (bytes > sizeof(uint64_t) || start + (uint64_t)bytes * load->def_count > table->bytes)
        return false;

    for (unsigned i = 0; i < load->def_count; i++) {
        uint64_t piece = 0;
        memcpy(&piece, table->contents + start + i * bytes, bytes);
        replace_value(s, load->defs[i].value, ws_constant(piece, 8 * bytes));
    }
    ws_instr_remove(load);
    return true;
}

static ws_operand fold_subgroup(sweep *s, ws_instr *instr)
{
    const bool moves = instr->op == WS_OP_READ_FIRST || instr->op == WS_OP_READ_LANE ||
                       instr->op == WS_OP_SHUFFLE || instr->op == WS_OP_SWIZZLE;
    if (moves && !ws_is_value(instr->srcs[0]))
        return instr->srcs[0];
    if (instr->op == WS_OP_SHUFFLE)
        try_as_swizzle(s->program, instr);
    if (instr->op == WS_OP_BALLOT && ws_equals(instr->srcs[0], 0))
        return ws_constant(0, instr->defs[0].bits);

    /* The active lanes stay the same only within a block. */
    if (s->lanes_changed)
        return instr->defs[0];
    ws_folder local = s->folder;
    local.dominance = NULL;
    return ws_refold(&local, instr);
}

static bool always_gives_the_same(const ws_instr *instr)
{
    if (ws_op_is(instr->op, WS_OP_IS_PURE))
        return true;
    /* Nothing may write what a shader samples, or change an image's shape. */
    if ((instr->op >= WS_OP_TEXTURE_SAMPLE && instr->op <= WS_OP_TEXTURE_LOD) ||
        (instr->op >= WS_OP_TEXTURE_SIZE && instr->op <= WS_OP_TEXTURE_SAMPLES))
        return true;
    const unsigned access = instr->memory.access & (WS_ACCESS_INVARIANT | WS_ACCESS_VOLATILE);
    return (instr->op == WS_OP_LOAD || instr->op == WS_OP_TEXEL_LOAD) &&
           access == WS_ACCESS_INVARIANT;
}

static inline void move_cursor(sweep *s, ws_instr *instr)
{
    s->folder.at.before = instr;
    s->folder.at.origin = instr->origin;
}

static inline void fold_alu(sweep *s, ws_instr *instr)
{
    move_cursor(s, instr);
    ws_operand simpler;
    if (refold_alu(&s->folder, instr, &simpler)) {
        replace_value(s, instr->defs[0].value, simpler);
        ws_instr_remove(instr);
    }
}

static void fold_other(sweep *s, ws_instr *instr)
{
    if (instr->op == WS_OP_COPY) {
        replace(s, instr, instr->srcs);
        return;
    }
    if (instr->op == WS_OP_DEMOTE && ws_equals(instr->srcs[0], false)) {
        ws_instr_remove(instr);
        return;
    }
    s->lanes_changed |= instr->op == WS_OP_DEMOTE || instr->op == WS_OP_DROP_HELPERS;
    if (instr->def_count == 0 || (instr->op == WS_OP_LOAD && fold_table_load(s, instr)))
        return;

    move_cursor(s, instr);
    ws_operand result = instr->defs[0];
    if (always_gives_the_same(instr))
        result = ws_refold(&s->folder, instr);
    else if (ws_op_is(instr->op, WS_OP_IS_CONVERGENT))
        result = fold_subgroup(s, instr);
    if (!ws_same(result, instr->defs[0]))
        replace(s, instr,
                instr->def_count == 1 ? &result : ws_definition(s->program, result)->defs);
}

static void fold_branch(sweep *s, ws_block *block)
{
    ws_instr *branch = block->last;
    ws_block **succs = lane_edges(block)->succs;
    const ws_instr *test = ws_definition(s->program, branch->srcs[0]);
    if (!test) {
        ws_edge_remove(WS_LANE_EDGES, block, succs[ws_equals(branch->srcs[0], 1)]);
        branch->op = WS_OP_JUMP;
        branch->src_count = 0;
        branch->flags = 0;
    } else if (test->op == WS_OP_NOT) {
        ws_block *const first = succs[0];
        succs[0] = succs[1];
        succs[1] = first;
        branch->srcs[0] = test->srcs[0];
    }
}

static bool is_reachable(const ws_program *program, ws_block *block)
{
    const ws_edges *edges = lane_edges(block);
    return block == program->first ||
           (edges->preds.count > 0 && edges->preds.items[0]->index < block->index);
}

static void remove_unreachable(ws_program *program, ws_block *block)
{
    ws_edges *edges = lane_edges(block);
    while (edges->succ_count > 0)
        ws_edge_remove(WS_LANE_EDGES, block, edges->succs[0]);
    while (edges->preds.count > 0)
        ws_edge_remove(WS_LANE_EDGES, edges->preds.items[0], block);
    ws_block_remove(program, block);
}

static void sweep_block(sweep *s, ws_block *block)
{
    ws_block *const *preds = lane_edges(block)->preds.items;
    if (block->prev && preds[0]->last->op == WS_OP_BRANCH)
        note_fact(s, preds[0]->last->srcs[0], lane_edges(preds[0])->succs[0] == block, block, 0);
    if (is_loop_header(block))
        WS_PUSH(s->replacements.arena, s->headers, block);

    s->lanes_changed = false;
    fold_phis(s, block);
    s->folder.at = ws_at_end(s->program, block);
    for (ws_instr *instr = ws_block_body(block), *next = NULL; instr; instr = next) {
        ws_prefetch(instr, 1);
        next = instr->next;
        /* The sweep has not been here yet, so the sources are all old values. */
        if (any_source_is_marked(s->has_news, instr))
            apply_news(s, instr);
        if (ws_op_is(instr->op, WS_OP_IS_ALU))
            fold_alu(s, instr);
        else
            fold_other(s, instr);
    }
    if (block->last->op == WS_OP_BRANCH)
        fold_branch(s, block);
}

/* Returns whether another sweep may find more. */
static bool sweep_program(ws_program *program, ws_arena *scratch)
{
    const uint32_t room = program->value_count;
    sweep s = {
        .program = program,
        .folder = {.numbering = ws_numbering_new(program, scratch),
                   .dominance = ws_get_dominance(program, WS_LANE_EDGES),
                   .ranges = ws_ranges_new(program, scratch)},
        .replacements = {scratch, WS_NEW_ARRAY(scratch, ws_operand, room), room},
        .facts = WS_NEW_ARRAY(scratch, uint32_t, program->value_count),
        .has_news = WS_NEW_ARRAY(scratch, bool, program->value_count),
        .old_count = program->value_count,
    };
    WS_EACH_BLOCK(program, block) {
        if (is_reachable(program, block))
            sweep_block(&s, block);
        else
            remove_unreachable(program, block);
    }

    bool has_late_news = false;
    while (s.headers.count > 0)
        has_late_news |= fold_phis(&s, WS_POP(s.headers));
    if (has_late_news)
        ws_resolve_program(&s.replacements, program);
    return has_late_news;
}

static void renumber(ws_program *program)
{
    ws_number_blocks(program);
    ws_drop_analyses(program, NULL);
}

void ws_simplify(ws_program *program, ws_arena *scratch)
{
    unsigned sweeps = 0;
    do
        renumber(program);
    while (sweep_program(program, scratch) && ++sweeps < MOST_SWEEPS);

    ws_remove_dead_code(program, scratch);
    remove_needless_blocks(program);
    renumber(program);
}
