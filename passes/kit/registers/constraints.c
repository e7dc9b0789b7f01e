#include "constraints.h"

#include <string.h>
#include <wavesmith/builder.h>
#include <wavesmith/kit/liveness.h>
#include <wavesmith/kit/schedule.h>

typedef WS_LIST(uint32_t) place_list;

static bool needs_own_copy(const ws_operand *src)
{
    if (ws_is_constant(*src))
        return src->tied;
    return (src->tied || src->fixed) && ws_needs_register(*src);
}

/* Returns the one parallel copy that now feeds the instruction's constrained sources, if any. */
static const ws_instr *isolate_sources(ws_program *program, ws_instr *instr)
{
    unsigned count = 0;
    WS_EACH_SRC(instr, src) {
        count += needs_own_copy(src);
    }
    if (!count)
        return NULL;

    ws_builder builder = ws_before(program, instr);
    ws_instr *copy = ws_build(&builder, WS_OP_COPY, count, count);
    unsigned at = 0;
    WS_EACH_SRC(instr, src) {
        if (!needs_own_copy(src))
            continue;
        const ws_operand model = src->tied ? instr->defs[0] : *src;
        const ws_operand own = ws_new_value(program, ws_type_make(model.reg_class, src->bits));
        copy->srcs[at] = ws_is_value(*src) ? ws_value_operand(src->value, ws_type_of(*src))
                                           : ws_constant(src->constant, src->bits);
        ws_set_def(program, copy, at++, model.fixed ? ws_fixed(own, model.reg) : own);
        src->kind = WS_OPERAND_VALUE;
        src->reg_class = own.reg_class;
        src->constant = 0;
        src->value = own.value;
    }
    return copy;
}

static inline void collect_fixed(ws_arena *arena, operand_list *fixed, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (def->fixed && ws_needs_register(*def))
            WS_PUSH(arena, *fixed, def);
    }
}

static inline bool has_constrained_source(const ws_instr *instr)
{
    WS_EACH_SRC(instr, src) {
        if (src->tied || src->fixed)
            return true;
    }
    return false;
}

/* A copy changes no block's sets, and its instruction's need has allowed for it. So the analysis
 * is kept, with that need as an upper bound for both. */
static void repeat_needs(ws_arena *arena, ws_block_liveness *known, const place_list *fed)
{
    ws_pressure *needs = WS_NEW_ARRAY(arena, ws_pressure, known->need_count + fed->count);
    for (uint32_t i = 0, from = 0; i <= fed->count; i++) {
        const uint32_t past = i < fed->count ? fed->items[i] + 1 : known->need_count;
        memcpy(&needs[from + i], &known->needs[from], (past - from) * sizeof(ws_pressure));
        from = past - 1;
    }
    known->needs = needs;
    known->need_count += fed->count;
}

static void add_types(const ws_program *program, ws_liveness *liveness)
{
    liveness->types =
        ws_arena_grow(program->arena, liveness->types, liveness->value_count * sizeof(ws_type),
                      program->value_count * sizeof(ws_type));
    while (liveness->value_count < program->value_count) {
        const ws_instr *copy = program->definitions[liveness->value_count];
        WS_EACH_DEF(copy, def) {
            if (ws_needs_register(*def))
                liveness->types[def->value] = ws_type_of(*def);
        }
        liveness->value_count += copy->def_count;
    }
}

operand_list isolate_constraints(ws_program *program, ws_arena *arena)
{
    ws_liveness *liveness = (ws_liveness *)ws_get_liveness(program);
    operand_list fixed = {0};
    place_list fed = {0}; /* the block's instructions that got a copy, counted after its phis */
    WS_EACH_BLOCK(program, block) {
        uint32_t at = 0;
        WS_EACH_INSTR(block, instr) {
            const ws_instr *copy =
                has_constrained_source(instr) ? isolate_sources(program, instr) : NULL;
            if (copy) {
                collect_fixed(arena, &fixed, copy);
                WS_PUSH(arena, fed, at);
            }
            collect_fixed(arena, &fixed, instr);
            at += !ws_is_phi(instr);
        }
        if (fed.count > 0)
            repeat_needs(program->arena, &liveness->blocks[block->index], &fed);
        fed.count = 0;
    }
    if (liveness->value_count < program->value_count) {
        add_types(program, liveness);
        ws_drop_analyses(program, ws_schedule_analyses);
    }
    return fixed;
}
