/* Lists the pairs of values between which lowering would have to copy. */
#include <wavesmith/kit/allocation.h>
#include <wavesmith/kit/loops.h>

typedef struct finder {
    const ws_allocation *allocation;
    const ws_loops *loops;
    ws_affinities found;
} finder;

static inline void note(finder *f, const ws_block *where, ws_affinity_kind kind,
                        const ws_operand *source, const ws_operand *result, int offset)
{
    const ws_shape *shapes = f->allocation->shapes;
    if (!ws_needs_register(*source) || !ws_needs_register(*result) ||
        shapes[source->value].file != shapes[result->value].file)
        return;
    const uint8_t depth = WS_MIN(ws_loop_depth(f->loops, where), UINT8_MAX);
    WS_PUSH(f->allocation->arena, f->found,
            (ws_affinity){source->value, result->value, (int16_t)offset, depth, kind});
}

static void note_tie(finder *f, const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        if (src->tied)
            note(f, instr->block, WS_AFFINITY_TIE, src, instr->defs, 0);
    }
}

static void visit(finder *f, const ws_instr *instr)
{
    const ws_block *block = instr->block;
    int offset = 0;
    switch (instr->op) {
    case WS_OP_PHI:
    case WS_OP_WAVE_PHI:
        WS_EACH_PRED(block, ws_phi_edges(instr), pred) {
            note(f, pred, WS_AFFINITY_COPY, &instr->srcs[pred_at], instr->defs, 0);
        }
        break;
    case WS_OP_COPY:
        for (unsigned i = 0; i < instr->def_count; i++)
            note(f, block, WS_AFFINITY_COPY, &instr->srcs[i], &instr->defs[i], 0);
        /* A tied source always has its own copy, just before. */
        note_tie(f, instr->next);
        break;
    case WS_OP_PACK:
        WS_EACH_SRC(instr, src) {
            note(f, block, WS_AFFINITY_COPY, src, instr->defs, -offset);
            offset += src->bits / 8;
        }
        break;
    case WS_OP_SPLIT:
        WS_EACH_DEF(instr, def) {
            note(f, block, WS_AFFINITY_SPLIT, instr->srcs, def, offset);
            offset += def->bits / 8;
        }
        break;
    default:
        break;
    }
}

ws_affinities ws_find_affinities(const ws_allocation *allocation)
{
    finder f = {.allocation = allocation, .loops = ws_get_loops(allocation->program)};
    WS_EACH_BLOCK(allocation->program, block) {
        WS_EACH_INSTR(block, instr) {
            if (!ws_op_is_machine(instr->op))
                visit(&f, instr);
        }
    }
    return f.found;
}

static void prepend_partner(ws_arena *arena, const ws_partner **first, ws_value value, int offset)
{
    ws_partner *partner = WS_NEW(arena, ws_partner);
    *partner = (ws_partner){*first, value, (int16_t)offset};
    *first = partner;
}

static void prepend_partners(ws_arena *arena, const ws_partner **partners, ws_affinities affinities,
                             bool ties)
{
    for (uint32_t i = affinities.count; i-- > 0;) {
        const ws_affinity pair = affinities.items[i];
        if ((pair.kind == WS_AFFINITY_TIE) != ties)
            continue;
        prepend_partner(arena, &partners[pair.result], pair.source, pair.offset);
        prepend_partner(arena, &partners[pair.source], pair.result, -pair.offset);
    }
}

const ws_partner *const *ws_find_partners(const ws_allocation *allocation, ws_affinities affinities)
{
    const ws_partner **partners =
        WS_NEW_ARRAY(allocation->arena, const ws_partner *, allocation->liveness->value_count);
    prepend_partners(allocation->arena, partners, affinities, false);
    prepend_partners(allocation->arena, partners, affinities, true);
    return partners;
}
