/* Counting, replacing and dropping values. The IR keeps no use lists: a pass notes replacements in
 * a table, and applies them to each instruction as it gets there. */
#ifndef WAVESMITH_KIT_VALUES_H
#define WAVESMITH_KIT_VALUES_H

#include <wavesmith/ir.h>

WS_BEGIN_DECLS

/* An operand's entry in a table by value. What is no value gets the unused 0, without a branch. */
static inline ws_value ws_entry_of(const ws_operand *operand)
{
    return operand->value & -(ws_value)ws_is_value(*operand);
}

/* How many sources name each value, by value number, for the values that exist now. */
uint32_t *ws_count_uses(const ws_program *program, ws_arena *arena);

/* Removes every instruction that no effect depends on, cycles of phis too. Returns how many. */
uint32_t ws_remove_dead_code(ws_program *program, ws_arena *scratch);

/* Set `arena` and leave the rest zero. It grows with the program. */
typedef struct ws_replacements {
    ws_arena *arena;
    ws_operand *by_value; /* absent where a value stands for itself */
    uint32_t capacity;
} ws_replacements;

/* Notes that `with` stands for the value from now on. No instruction changes yet. */
void ws_replace(ws_replacements *table, ws_value value, ws_operand with);

/* Whether something stands for it. */
static inline bool ws_is_replaced(const ws_replacements *table, const ws_operand *operand)
{
    return ws_is_value(*operand) && operand->value < table->capacity &&
           !ws_is_absent(table->by_value[operand->value]);
}

/* Follows replacements to their end. It halves the way as it goes, so long chains cost little. */
static inline ws_operand ws_resolve(const ws_replacements *table, ws_operand operand)
{
    while (ws_is_replaced(table, &operand)) {
        ws_operand *with = &table->by_value[operand.value];
        if (ws_is_replaced(table, with))
            *with = table->by_value[with->value];
        operand = *with;
    }
    return operand;
}

/* Resolves the sources, which keep their own modifiers and constraints. */
void ws_resolve_sources(const ws_replacements *table, ws_instr *instr);
/* The same for every instruction. */
void ws_resolve_program(const ws_replacements *table, ws_program *program);

WS_END_DECLS

#endif
