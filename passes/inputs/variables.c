/* Places shared, private and table variables, in the order of their first use. */
#include "inputs.h"

#include <string.h>

enum {
    WIDEST_ACCESS = 16,
    MOST_BYTES = 1 << 30,
};

typedef struct placement {
    bool is_placed;
    uint32_t address;
    uint32_t alignment;
} placement;

typedef struct extents {
    uint64_t shared, private, table;
} extents;

static uint64_t *extent_of(extents *used, ws_storage storage)
{
    if (storage == WS_STORAGE_SHARED)
        return &used->shared;
    return storage == WS_STORAGE_PRIVATE ? &used->private : &used->table;
}

static placement place(extents *used, const ws_variable *variable)
{
    /* An array gets more alignment than it asks for, so that merged accesses can be wide. */
    const uint32_t alignment =
        WS_MAX(variable->alignment, variable->bytes >= WIDEST_ACCESS ? WIDEST_ACCESS : 4);
    uint64_t *extent = extent_of(used, variable->storage);
    const uint64_t address = (*extent + alignment - 1) / alignment * alignment;
    *extent = address + variable->bytes;
    return (placement){true, (uint32_t)address, alignment};
}

static bool names_variable(const ws_instr *instr)
{
    const unsigned storages = WS_STORAGE_SHARED | WS_STORAGE_PRIVATE | WS_STORAGE_TABLE;
    return instr->op != WS_OP_BARRIER && (instr->memory.storage & storages) &&
           instr->memory.object != 0;
}

static void address_table(lowering *state, ws_instr *load, ws_operand *tables)
{
    if (ws_is_absent(*tables))
        *tables = ws_build_value(&state->entry.at, WS_OP_CONSTANT_DATA, ws_generic(64), 0, NULL);
    load->srcs[0] = *tables;
    load->memory.storage = WS_STORAGE_GLOBAL;
    load->memory.access |= WS_ACCESS_INVARIANT;
    load->memory.object = 0;
}

static void gather_tables(ws_program *program, const placement *places, uint32_t bytes)
{
    uint8_t *data = WS_NEW_ARRAY(program->arena, uint8_t, bytes);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const ws_variable *variable = &program->variables.items[i];
        if (places[i].is_placed && variable->storage == WS_STORAGE_TABLE && variable->contents)
            memcpy(data + places[i].address, variable->contents, variable->bytes);
    }
    program->constant_data = (ws_bytes){bytes ? data : NULL, bytes};
}

static extents place_accesses(lowering *state, placement *places)
{
    const ws_program *program = state->program;
    extents used = {0};
    ws_operand tables = ws_absent();
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (!names_variable(instr))
                continue;
            const uint32_t index = instr->memory.object - 1U;
            if (!places[index].is_placed)
                places[index] = place(&used, &program->variables.items[index]);

            instr->fields.offset =
                (int32_t)((uint32_t)instr->fields.offset + places[index].address);
            instr->memory.alignment =
                (uint8_t)WS_MIN(instr->memory.alignment, places[index].alignment);
            if (instr->memory.storage == WS_STORAGE_TABLE)
                address_table(state, instr, &tables);
        }
    }
    return used;
}

ws_status place_variables(lowering *state)
{
    ws_program *program = state->program;
    const uint32_t count = program->variables.count;
    placement *places = WS_NEW_ARRAY(ws_scratch(state->context), placement, count);
    const extents used = count > 0 ? place_accesses(state, places) : (extents){0};
    if (used.shared > program->target->lds_bytes)
        return ws_fail(state->context, NULL, "needs %llu bytes of shared memory, but %s has %u",
                       (unsigned long long)used.shared, program->target->name,
                       program->target->lds_bytes);
    if (used.private > MOST_BYTES || used.table > MOST_BYTES)
        return ws_fail(state->context, NULL, "has over 1 GiB of private or constant variables");

    program->interface.lds_bytes = ws_round_up((uint32_t)used.shared, 4);
    program->interface.scratch_bytes = ws_round_up((uint32_t)used.private, 4);
    gather_tables(program, places, ws_round_up((uint32_t)used.table, 4));
    return WS_CHANGED;
}
