#include "few_sources.h"

#include <wavesmith/kit/values.h>

static inline void count_sources(uint32_t *uses, const ws_instr *instr)
{
    const ws_operand *srcs = instr->srcs;
    const uint32_t count = instr->src_count;
    if (!has_few_sources(instr)) {
        for (uint32_t i = 0; i < count; i++)
            uses[entry_of(&srcs[i])]++;
        return;
    }
    uses[entry_of(srcs)]++;
    uses[entry_of(&srcs[count / 2])] += count > 1;
    uses[entry_of(&srcs[count - 1])] += count > 2;
}

uint32_t *ws_count_uses(const ws_program *program, ws_arena *arena)
{
    uint32_t *uses = WS_NEW_ARRAY(arena, uint32_t, program->value_count);
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            count_sources(uses, instr);
        }
    }
    uses[0] = 0;
    return uses;
}

typedef struct marker {
    const ws_program *program;
    ws_arena *arena;
    bool *needed; /* by value */
    WS_LIST(const ws_instr *) unread;
} marker;

static inline bool has_needed_result(const bool *needed, const ws_instr *instr)
{
    WS_EACH_DEF(instr, def) {
        if (def->kind == WS_OPERAND_VALUE && needed[def->value])
            return true;
    }
    return false;
}

static inline void mark_sources(bool *needed, const ws_instr *instr)
{
    const ws_operand *srcs = instr->srcs;
    const uint32_t count = instr->src_count;
    if (!has_few_sources(instr)) {
        for (uint32_t i = 0; i < count; i++)
            needed[entry_of(&srcs[i])] = true;
        return;
    }
    const ws_value first = entry_of(srcs), middle = entry_of(&srcs[count / 2]),
                   last = entry_of(&srcs[count - 1]);
    needed[first] = needed[middle] = needed[last] = true;
}

/* What comes round a back edge has been passed already, so its own sources are marked from here. */
static void mark_around_loop(marker *marks, const ws_instr *phi)
{
    WS_PUSH(marks->arena, marks->unread, phi);
    while (marks->unread.count > 0) {
        const ws_instr *instr = WS_POP(marks->unread);
        WS_EACH_SRC(instr, src) {
            if (!ws_is_value(*src) || marks->needed[src->value])
                continue;
            marks->needed[src->value] = true;
            WS_PUSH(marks->arena, marks->unread, ws_definition(marks->program, *src));
        }
    }
}

/* Going backward meets every use before its definition, but for those of phis. */
uint32_t ws_remove_dead_code(ws_program *program, ws_arena *scratch)
{
    bool *const needed = WS_NEW_ARRAY(scratch, bool, program->value_count);
    marker marks = {.program = program, .arena = scratch, .needed = needed};
    WS_LIST(ws_instr *) suspects = {0};
    WS_EACH_BLOCK_REVERSE(program, block) {
        for (ws_instr *instr = block->last; instr; instr = instr->prev) {
            if (!has_needed_result(needed, instr) && !ws_has_effect(instr)) {
                WS_PUSH(scratch, suspects, instr);
            } else if (ws_is_phi(instr)) {
                mark_around_loop(&marks, instr);
            } else {
                mark_sources(needed, instr);
            }
        }
    }

    uint32_t removed = 0;
    while (suspects.count > 0) {
        ws_instr *instr = WS_POP(suspects);
        if (!has_needed_result(needed, instr)) {
            ws_instr_remove(instr);
            removed++;
        }
    }
    return removed;
}

void ws_replace(ws_replacements *table, ws_value value, ws_operand with)
{
    /* An absent result has this number. */
    if (value == 0)
        return;
    if (value >= table->capacity) {
        const uint32_t capacity = WS_MAX(2 * value, 256);
        table->by_value =
            ws_arena_grow(table->arena, table->by_value, table->capacity * sizeof(ws_operand),
                          capacity * sizeof(ws_operand));
        table->capacity = capacity;
    }
    table->by_value[value] = with;
}

__attribute__((noinline)) static void resolve_source(const ws_replacements *table, ws_operand *src)
{
    const ws_operand *with = &table->by_value[src->value];
    while (with->kind == WS_OPERAND_VALUE && with->value < table->capacity &&
           table->by_value[with->value].kind != WS_OPERAND_ABSENT)
        with = &table->by_value[with->value];

    const ws_operand old = *src;
    *src = *with;
    src->modifiers = old.modifiers;
    src->select = old.select;
    src->tied = old.tied;
    if (old.fixed)
        *src = ws_fixed(*src, old.reg);
}

static inline void resolve_sources(const ws_replacements *table, ws_instr *instr)
{
    const ws_operand *const by_value = table->by_value;
    const uint32_t capacity = table->capacity;
    for (ws_operand *src = instr->srcs, *end = src + instr->src_count; src != end; src++) {
        if (src->kind == WS_OPERAND_VALUE && src->value < capacity &&
            by_value[src->value].kind != WS_OPERAND_ABSENT)
            resolve_source(table, src);
    }
}

void ws_resolve_sources(const ws_replacements *table, ws_instr *instr)
{
    resolve_sources(table, instr);
}

void ws_resolve_program(const ws_replacements *table, ws_program *program)
{
    if (table->capacity == 0)
        return;
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            resolve_sources(table, instr);
        }
    }
}
