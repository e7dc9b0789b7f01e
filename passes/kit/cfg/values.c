#include "few_sources.h"

#include <wavesmith/kit/values.h>

uint32_t *ws_count_uses(const ws_program *program, ws_arena *arena)
{
    uint32_t *uses = WS_NEW_ARRAY(arena, uint32_t, program->value_count);
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            WS_EACH_SRC(instr, src) {
                uses[ws_entry_of(src)]++;
            }
        }
    }
    uses[0] = 0;
    return uses;
}

typedef enum WS_SMALL_ENUM verdict {
    UNSEEN,
    NEEDED,
    SUSPECT, /* its instruction has been passed, and only a back edge can still want it */
} verdict;

typedef WS_LIST(ws_instr *) instr_list;

static inline bool has_needed_result(const verdict *verdicts, const ws_instr *instr)
{
    if (instr->def_count == 1)
        return ws_is_value(instr->defs[0]) && verdicts[instr->defs[0].value] == NEEDED;
    WS_EACH_DEF(instr, def) {
        if (def->kind == WS_OPERAND_VALUE && verdicts[def->value] == NEEDED)
            return true;
    }
    return false;
}

static inline void mark_sources(verdict *verdicts, const ws_instr *instr)
{
    const ws_operand *srcs = instr->srcs;
    const uint32_t count = instr->src_count;
    if (!has_few_sources(instr)) {
        for (uint32_t i = 0; i < count; i++)
            verdicts[ws_entry_of(&srcs[i])] = NEEDED;
        return;
    }
    const few_entries few = entries_of(srcs, count);
    verdicts[few.first] = verdicts[few.middle] = verdicts[few.last] = NEEDED;
}

/* What comes round a back edge has been passed already, so its own sources are marked from here. */
static void mark_phi_sources(const ws_program *program, ws_arena *arena, verdict *verdicts,
                             instr_list *unread, ws_instr *phi)
{
    WS_PUSH(arena, *unread, phi);
    while (unread->count > 0) {
        const ws_instr *instr = WS_POP(*unread);
        WS_EACH_SRC(instr, src) {
            const ws_value value = ws_entry_of(src);
            if (verdicts[value] == SUSPECT && value != 0)
                WS_PUSH(arena, *unread, program->definitions[value]);
            verdicts[value] = NEEDED;
        }
    }
}

/* Going backward meets every use before its definition, but for those of phis. */
uint32_t ws_remove_dead_code(ws_program *program, ws_arena *scratch)
{
    verdict *const verdicts = WS_NEW_ARRAY(scratch, verdict, program->value_count);
    instr_list suspects = {0}, unread = {0};
    WS_EACH_BLOCK_REVERSE(program, block) {
        WS_EACH_INSTR_REVERSE(block, instr) {
            if (!has_needed_result(verdicts, instr) && !ws_has_effect(instr)) {
                WS_PUSH(scratch, suspects, instr);
                WS_EACH_DEF(instr, def) {
                    verdicts[ws_entry_of(def)] = SUSPECT;
                }
            } else if (ws_is_phi(instr)) {
                mark_phi_sources(program, scratch, verdicts, &unread, instr);
            } else {
                mark_sources(verdicts, instr);
            }
        }
    }

    uint32_t removed = 0;
    while (suspects.count > 0) {
        ws_instr *instr = WS_POP(suspects);
        if (!has_needed_result(verdicts, instr)) {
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
    ws_operand *with = &table->by_value[src->value];
    if (ws_is_replaced(table, with))
        *with = ws_resolve(table, *with);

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
    WS_EACH_SRC(instr, src) {
        if (ws_is_replaced(table, src))
            resolve_source(table, src);
    }
}

void ws_resolve_sources(const ws_replacements *table, ws_instr *instr)
{
    if (table->capacity > 0)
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
