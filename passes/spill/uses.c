/* Where each value is used, by program order. A use earlier in a loop comes round again. */
#include "spiller.h"

static uint32_t start_of(const spiller *s, const ws_loop *loop)
{
    return s->blocks[loop->header->index].first;
}

static uint32_t end_of(const spiller *s, const ws_loop *loop)
{
    return s->blocks[loop->latch->index].last;
}

typedef void use_visitor(const spiller *s, ws_value value, const ws_block *block,
                         uint32_t position);

static void count_use(const spiller *s, ws_value value, const ws_block *block, uint32_t position)
{
    (void)block;
    (void)position;
    s->values[value].use_count++;
}

static void record_use(const spiller *s, ws_value value, const ws_block *block, uint32_t position)
{
    value_state *state = &s->values[value];
    const uint32_t latest = state->use_count ? state->uses[state->use_count - 1] : state->birth;
    state->uses[state->use_count++] = position;
    for (const ws_loop *loop = ws_loop_of(s->loops, block); loop && latest < start_of(s, loop);
         loop = loop->parent) {
        loop_inputs *inputs = &s->inputs[loop->index];
        if (inputs->weight >= s->limit)
            break;
        inputs->weight += weight_of(s, value);
        WS_PUSH(s->arena, inputs->values, value);
    }
}

static void visit_phi_sources(spiller *s, const ws_block *block, use_visitor *visit)
{
    WS_EACH_SUCC(block, s->edges, succ) {
        const uint32_t at = ws_pred_index(s->edges, block, succ);
        WS_EACH_PHI(succ, phi) {
            if (is_ours(s, phi->defs[0]) && is_ours(s, phi->srcs[at]))
                visit(s, phi->srcs[at].value, block, s->blocks[block->index].last);
        }
    }
}

static void visit_uses(spiller *s, use_visitor *visit)
{
    uint32_t position = 0;
    WS_EACH_BLOCK(s->program, block) {
        s->blocks[block->index].first = position;
        WS_EACH_INSTR(block, instr) {
            WS_EACH_SRC(instr, src) {
                if (is_ours(s, *src) && !ws_is_phi(instr))
                    visit(s, src->value, block, position);
            }
            WS_EACH_DEF(instr, def) {
                if (is_ours(s, *def))
                    s->values[def->value].birth = position;
            }
            position++;
        }
        s->blocks[block->index].last = position - 1;
        visit_phi_sources(s, block, visit);
    }
}

void find_uses(spiller *s)
{
    visit_uses(s, count_use);
    for (ws_value value = 1; value < s->flow->figures.value_count; value++) {
        value_state *state = &s->values[value];
        if (state->use_count) {
            state->uses = WS_NEW_ARRAY(s->arena, uint32_t, state->use_count);
            state->use_count = 0;
            state->recomputable = can_recompute(s->program->definitions[value]);
        }
    }
    visit_uses(s, record_use);
}

static void note_mention(const spiller *s, const ws_instr *instr, ws_operand operand)
{
    if (is_ours(s, operand))
        s->last_uses[operand.value] =
            set_has(s, &s->flow->out[instr->block->index], operand.value) ? NULL : instr;
}

void find_last_uses(const spiller *s, const ws_block *block)
{
    WS_EACH_INSTR(block, instr) {
        for (uint32_t i = 0; i < instr->src_count && !ws_is_phi(instr); i++)
            note_mention(s, instr, instr->srcs[i]);
        WS_EACH_DEF(instr, def) {
            note_mention(s, instr, *def);
        }
    }
}

static uint32_t count_uses_before(const value_state *value, uint32_t position)
{
    uint32_t low = 0;
    uint32_t high = value->use_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (value->uses[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The innermost of the loops around the present block that starts at or before a position. */
static const ws_loop *loop_reaching_back(const spiller *s, const ws_block *block, uint32_t position)
{
    uint32_t low = 0, high = ws_loop_depth(s->loops, block);
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (start_of(s, s->nest[middle]) <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? s->nest[low - 1] : NULL;
}

next_use next_use_from(const spiller *s, ws_value value, const ws_block *block, uint32_t position)
{
    const value_state *state = &s->values[value];
    const uint32_t before = count_uses_before(state, position);
    const uint32_t ahead = before < state->use_count ? state->uses[before] : UINT32_MAX;
    const ws_loop *loop = before ? loop_reaching_back(s, block, state->uses[before - 1]) : NULL;
    if (!loop || ahead <= end_of(s, loop) || state->birth >= start_of(s, loop))
        return (next_use){ahead, 0};

    const uint32_t start = start_of(s, loop);
    return (next_use){end_of(s, loop), state->uses[count_uses_before(state, start)] - start};
}
