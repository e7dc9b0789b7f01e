/* Sets the program's register cap and budget, and spills what exceeds the cap: scalars into the
 * lanes of VGPRs, and vectors into scratch. It never spills for the sake of occupancy. */
#include "spiller.h"

static ws_status spill_file(ws_spilling *spilling)
{
    ws_program *program = spilling->program;
    ws_arena *arena = ws_scratch(spilling->context);
    spiller s = {
        .spilling = spilling,
        .program = program,
        .arena = arena,
        .flow = ws_get_live_flow(program),
        .loops = ws_get_loops(program),
        .file = spilling->file,
        .edges = ws_file_edges(program, spilling->file),
        .limit = spilling->limit,
        .values = WS_NEW_ARRAY(arena, value_state, program->value_count),
        .blocks = WS_NEW_ARRAY(arena, block_state, program->blocks.count),
        .inputs = WS_NEW_ARRAY(arena, loop_inputs, ws_get_loops(program)->count),
        .last_uses = WS_NEW_ARRAY(arena, const ws_instr *, program->value_count),
        .room = WS_NEW_ARRAY(arena, ws_value, ws_get_live_flow(program)->travellers.count),
    };
    find_uses(&s);
    if (choose_residents(&s) == WS_FAILED)
        return WS_FAILED;
    expect_edge_reloads(&s);
    assign_slots(&s);
    insert_transfers(&s);
    rename_reloads(&s);
    spilling->slot_count = s.slot_count;
    return WS_CHANGED;
}

static ws_status run(ws_context *context, ws_program *program)
{
    return ws_spill_program(context, program, spill_file);
}

WS_DEFINE_PASS(.name = "spill",
               .summary = "set the register budget, and spill what exceeds the cap",
               .state = ws_spill_state, .required = "virtual masks", .provided = "pressure",
               .run = run);
