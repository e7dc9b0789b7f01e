/* Units, their state, programs and values. */
#include "making.h"

#include <string.h>
#include <wavesmith/analysis.h>

ws_unit *ws_unit_new(const ws_target *target, unsigned wave_size)
{
    ws_arena *arena = ws_arena_new();
    ws_unit *unit = WS_NEW(arena, ws_unit);
    unit->arena = arena;
    unit->target = target;
    unit->wave_size = wave_size;
    return unit;
}

void ws_unit_free(ws_unit *unit)
{
    if (!unit)
        return;
    for (uint32_t i = 0; i < unit->programs.count; i++)
        ws_drop_analyses(unit->programs.items[i], NULL);
    ws_arena_free(unit->arena);
}

static ws_state_entry *find_state(const ws_unit *unit, const char *key)
{
    for (uint32_t i = 0; i < unit->state.count; i++) {
        if (strcmp(unit->state.items[i].key, key) == 0)
            return &unit->state.items[i];
    }
    return NULL;
}

void ws_unit_set_state(ws_unit *unit, const char *key, const char *value)
{
    const char *copy = ws_arena_strdup(unit->arena, value);
    ws_state_entry *entry = find_state(unit, key);
    if (entry)
        entry->value = copy;
    else
        WS_PUSH(unit->arena, unit->state,
                (ws_state_entry){ws_arena_strdup(unit->arena, key), copy});
}

const char *ws_unit_state(const ws_unit *unit, const char *key)
{
    const ws_state_entry *entry = find_state(unit, key);
    return entry ? entry->value : NULL;
}

ws_program *ws_program_new(ws_unit *unit, const char *name, ws_stage stage)
{
    ws_program *program = WS_NEW(unit->arena, ws_program);
    program->unit = unit;
    program->arena = unit->arena;
    program->target = unit->target;
    program->name = ws_arena_strdup(unit->arena, name);
    program->stages = stage;
    program->interface = (ws_interface){
        .wave_size = (uint8_t)unit->wave_size,
        .float_mode = WS_FLOAT_DENORMALS_16_64,
        .dx10_clamp = true,
        .workgroup_size = {1, 1, 1},
    };
    ws_reserve_value(program, 0);
    WS_PUSH(unit->arena, unit->programs, program);
    return program;
}

__attribute__((noinline)) void ws_reserve_value(ws_program *program, ws_value value)
{
    if (value >= program->value_capacity) {
        program->value_capacity = WS_MAX(2 * value, 512);
        program->definitions = ws_arena_grow(program->arena, program->definitions,
                                             program->value_count * sizeof(ws_instr *),
                                             program->value_capacity * sizeof(ws_instr *));
    }
    program->value_count = WS_MAX(program->value_count, value + 1);
}

ws_operand ws_new_value(ws_program *program, ws_type type)
{
    return fresh_value(program, type);
}
