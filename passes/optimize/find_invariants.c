/* Marks the loads from buffers that the program never writes as invariant, which lets them be
 * shared, moved past stores and done by the scalar unit. A load that is coherent with other work,
 * volatile or atomic expects writes from elsewhere, and is left alone. */
#include <stdlib.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/pass.h>

#include "access.h"

enum {
    DEVICE_STORAGE = WS_STORAGE_BUFFER | WS_STORAGE_GLOBAL | WS_STORAGE_IMAGE,
};

typedef WS_LIST(ws_memory) memory_list;

static bool is_candidate(const ws_instr *instr)
{
    return instr->op == WS_OP_LOAD && is_plain_access(instr) &&
           (instr->memory.storage & DEVICE_STORAGE) && instr->memory.scope != WS_SCOPE_DEVICE &&
           !(instr->memory.access & WS_ACCESS_INVARIANT);
}

/* Orders accesses by their storage class, and then by their object. */
static int compare_places(const void *first, const void *second)
{
    const ws_memory *a = first, *b = second;
    return a->storage != b->storage ? a->storage - b->storage : a->object - b->object;
}

/* An access that names no object, or is of another class, may meet any. The first store of each
 * class shows whether there is such a one, and otherwise only the very same place counts. */
static bool is_written(const memory_list *written, const memory_list *firsts, ws_memory place)
{
    for (uint32_t i = 0; i < firsts->count; i++) {
        if (ws_may_alias(firsts->items[i], place))
            return true;
    }
    return firsts->count > 0 &&
           bsearch(&place, written->items, written->count, sizeof(ws_memory), compare_places);
}

/* Returns the first of each class. */
static memory_list sort_by_place(ws_arena *arena, const memory_list *written)
{
    memory_list firsts = {0};
    if (written->count > 0)
        qsort(written->items, written->count, sizeof(ws_memory), compare_places);
    for (uint32_t i = 0; i < written->count; i++) {
        if (i == 0 || written->items[i].storage != written->items[i - 1].storage)
            WS_PUSH(arena, firsts, written->items[i]);
    }
    return firsts;
}

static ws_status run(ws_context *context, ws_program *program)
{
    ws_arena *scratch = ws_scratch(context);
    WS_LIST(ws_instr *) loads = {0};
    memory_list written = {0};
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (is_candidate(instr))
                WS_PUSH(scratch, loads, instr);
            if (ws_stores(instr) && (instr->memory.storage & DEVICE_STORAGE))
                WS_PUSH(scratch, written, instr->memory);
        }
    }

    const memory_list firsts = sort_by_place(scratch, &written);
    uint32_t count = 0;
    while (loads.count > 0) {
        ws_instr *load = WS_POP(loads);
        if (!is_written(&written, &firsts, load->memory)) {
            load->memory.access |= WS_ACCESS_INVARIANT;
            count++;
        }
    }
    ws_statistic(context, "invariant-loads", count);
    return count > 0 ? WS_CHANGED : WS_UNCHANGED;
}

/* For compute only, since the other stages of a draw may write meanwhile. */
WS_DEFINE_PASS(.name = "find-invariants", .summary = "mark loads from buffers that nothing writes",
               .stages = WS_STAGE_COMPUTE, .required = "generic",
               .preserved = ws_control_flow_analyses, .run = run);
