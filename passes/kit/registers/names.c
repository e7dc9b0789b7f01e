/* At a loop header nobody knows yet which values will move, so each gets a name for a phi. The
 * latch makes the phis that are needed, and a last sweep undoes the other names. */
#include "names.h"

#include "assign.h"

names names_make(const ws_allocation *allocation)
{
    const uint32_t blocks = allocation->program->blocks.count;
    return (names){
        .allocation = allocation,
        .current = WS_NEW_ARRAY(allocation->arena, location, allocation->liveness->value_count),
        .is_disputed = WS_NEW_ARRAY(allocation->arena, bool, allocation->liveness->value_count),
        .exits = WS_NEW_ARRAY(allocation->arena, location *, blocks),
        .loop_entries = WS_NEW_ARRAY(allocation->arena, location *, blocks),
    };
}

static const ws_block_liveness *sets_of(const names *n, const ws_block *block)
{
    return &n->allocation->liveness->blocks[block->index];
}

static ws_edge_set edges_of(const names *n, ws_value value)
{
    return ws_file_edges(n->allocation->program, n->allocation->shapes[value].file);
}

static ws_value new_name(names *n, ws_value value)
{
    WS_PUSH(n->allocation->arena, n->stands_for, 0);
    return ws_new_value(n->allocation->program, n->allocation->liveness->types[value]).value;
}

static ws_value resolve(const names *n, ws_value name)
{
    const ws_value first = n->allocation->liveness->value_count;
    while (name >= first && n->stands_for.items[name - first])
        name = n->stands_for.items[name - first];
    return name;
}

static ws_operand operand_at(const names *n, ws_value value, location where)
{
    ws_operand operand = ws_value_operand(where.name, n->allocation->liveness->types[value]);
    set_place(&operand, where.place);
    return operand;
}

void locate(const names *n, ws_operand *operand)
{
    if (!ws_needs_register(*operand))
        return;
    const location where = n->current[operand->value];
    operand->value = where.name;
    set_place(operand, where.place);
}

void record_move(names *n, ws_instr *copy, unsigned at, ws_value value, ws_place place)
{
    copy->srcs[at] = operand_at(n, value, n->current[value]);
    n->current[value] = (location){new_name(n, value), place};
    ws_set_def(n->allocation->program, copy, at, operand_at(n, value, n->current[value]));
}

static location resolved(const names *n, location where)
{
    return (location){resolve(n, where.name), where.place};
}

static location exit_of(const names *n, const ws_block *block, ws_value value)
{
    return resolved(n, n->exits[block->index][ws_value_set_find(sets_of(n, block)->out, value)]);
}

/* For asking about one block's exits in rising order, which needs no search. */
typedef struct exit_cursor {
    const ws_value *value;
    const location *where;
} exit_cursor;

static exit_cursor exits_of(const names *n, const ws_block *block)
{
    return (exit_cursor){sets_of(n, block)->out.values, n->exits[block->index]};
}

static inline location next_exit(const names *n, exit_cursor *cursor, ws_value value)
{
    for (; *cursor->value != value; cursor->value++)
        cursor->where++;
    return resolved(n, *cursor->where);
}

void names_arrive(names *n, const ws_block *block)
{
    for (unsigned set = WS_LANE_EDGES; set <= WS_WAVE_EDGES; set++) {
        if (block->edges[set].preds.count == 0)
            continue;
        exit_cursor exits = exits_of(n, block->edges[set].preds.items[0]);
        WS_EACH_VALUE(sets_of(n, block)->in, value)
        {
            if (edges_of(n, *value) == set)
                n->current[*value] = next_exit(n, &exits, *value);
        }
    }
}

static void add_phi(names *n, ws_block *block, ws_value value, location where)
{
    ws_program *program = n->allocation->program;
    const ws_edge_set set = edges_of(n, value);
    const ws_op op = set == WS_LANE_EDGES ? WS_OP_PHI : WS_OP_WAVE_PHI;
    ws_instr *phi = ws_instr_new(program, op, 1, block->edges[set].preds.count);
    ws_set_def(program, phi, 0, operand_at(n, value, where));
    WS_EACH_PRED(block, set, pred) {
        phi->srcs[pred_at] = operand_at(n, value, exit_of(n, pred, value));
    }
    ws_instr_insert(block, block->first, phi);
}

/* Marks the live-in values that some predecessor has elsewhere, or under another name. */
static void find_disputes(const names *n, const ws_block *block, ws_edge_set set)
{
    WS_EACH_PRED(block, set, pred) {
        exit_cursor exits = exits_of(n, pred);
        WS_EACH_VALUE(sets_of(n, block)->in, value)
        {
            if (edges_of(n, *value) != set)
                continue;
            const location here = n->current[*value], there = next_exit(n, &exits, *value);
            n->is_disputed[*value] |= there.name != here.name || there.place != here.place;
        }
    }
}

static bool is_header(const ws_block *block, ws_edge_set set)
{
    const ws_edges *edges = &block->edges[set];
    return edges->preds.count == 2 && edges->preds.items[1]->index >= block->index;
}

void names_enter(names *n, ws_block *block)
{
    const ws_value_set in = sets_of(n, block)->in;
    location **entries = &n->loop_entries[block->index];
    if (is_header(block, ws_control_edges(n->allocation->program)))
        *entries = WS_NEW_ARRAY(n->allocation->arena, location, in.count);
    for (unsigned set = WS_LANE_EDGES; set <= WS_WAVE_EDGES; set++) {
        if (!is_header(block, set))
            find_disputes(n, block, set);
    }

    WS_EACH_VALUE(in, value)
    {
        location *here = &n->current[*value];
        if (is_header(block, edges_of(n, *value))) {
            here->name = new_name(n, *value);
            (*entries)[value - in.values] = *here;
        } else if (n->is_disputed[*value]) {
            n->is_disputed[*value] = false;
            here->name = new_name(n, *value);
            add_phi(n, block, *value, *here);
        }
    }
}

static void close_loop(names *n, ws_block *header, const ws_block *latch)
{
    const ws_value_set in = sets_of(n, header)->in;
    WS_EACH_VALUE(in, value)
    {
        const location entry = n->loop_entries[header->index][value - in.values];
        if (!entry.name)
            continue;
        const location before = exit_of(n, header->prev, *value);
        if (before.place == entry.place && exit_of(n, latch, *value).name == entry.name)
            n->stands_for.items[entry.name - n->allocation->liveness->value_count] = before.name;
        else
            add_phi(n, header, *value, entry);
    }
}

static void feed_phis(const names *n, const ws_block *block, ws_edge_set set)
{
    WS_EACH_SUCC(block, set, succ) {
        const uint32_t at = ws_pred_index(set, block, succ);
        WS_EACH_PHI(succ, phi) {
            if (ws_phi_edges(phi) == set)
                locate(n, &phi->srcs[at]);
        }
    }
}

void names_leave(names *n, ws_block *block)
{
    const ws_value_set out = sets_of(n, block)->out;
    location *exits = WS_NEW_ARRAY(n->allocation->arena, location, out.count);
    for (uint32_t i = 0; i < out.count; i++)
        exits[i] = n->current[out.values[i]];
    n->exits[block->index] = exits;

    feed_phis(n, block, WS_LANE_EDGES);
    feed_phis(n, block, WS_WAVE_EDGES);
    WS_EACH_SUCC(block, ws_control_edges(n->allocation->program), succ) {
        if (succ->index <= block->index)
            close_loop(n, succ, block);
    }
}

void names_finish(names *n)
{
    WS_EACH_BLOCK(n->allocation->program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_SRC(instr, src) {
                if (ws_is_value(*src))
                    src->value = resolve(n, src->value);
            }
        }
    }
}
