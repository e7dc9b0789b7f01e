/* Replaces what the API provides by what the hardware and the driver provide: descriptors, push
 * constants, built-ins and stage inputs become arguments, and loads through arguments. */
#include "inputs.h"

enum {
    STATE_ABI,
    STATE_ATTRIBUTE,
};

static const ws_option state_keys[] = {
    [STATE_ABI] = WS_OPTION_CHOICE("abi", "mesa3d hsa", "how the program is launched and packaged"),
    [STATE_ATTRIBUTE] =
        WS_OPTION_STRING("attribute.*", "",
                         "FORMAT,BINDING,OFFSET[,instance] of the vertex attribute at a location"),
    WS_OPTION_END,
};

static ws_status lower_builtin(lowering *state, ws_instr *instr)
{
    ws_operand value;
    if (state->program->stages == WS_STAGE_COMPUTE)
        value = compute_builtin(state, instr->builtin, instr->index % AXES);
    else if (instr->builtin == WS_BUILTIN_VIEW_INDEX)
        value = argument(state, WS_ARGUMENT_VIEW_INDEX, 0);
    else if (state->program->stages == WS_STAGE_VERTEX)
        value = vertex_builtin(state, instr->builtin);
    else if (state->program->stages == WS_STAGE_FRAGMENT)
        value = fragment_builtin(state, instr->builtin, instr->index);
    else
        value = primitive_builtin(state, instr->builtin, instr->index);

    if (value.bits != instr->defs[0].bits)
        return ws_fail(state->context, instr, "this stage has no such built-in");
    replace_instr(state, instr, value);
    return WS_CHANGED;
}

static ws_status lower_launch_reads(lowering *state)
{
    for (uint32_t i = 0; i < state->launch_reads.count; i++) {
        ws_instr *instr = state->launch_reads.items[i];
        if (instr->op == WS_OP_DESCRIPTOR)
            lower_descriptor(state, instr);
        else if (instr->op == WS_OP_LOAD)
            lower_push_load(state, instr);
        else if (lower_builtin(state, instr) == WS_FAILED)
            return WS_FAILED;
    }
    return WS_CHANGED;
}

static ws_status lower_stage_inputs(lowering *state)
{
    if (state->program->stages == WS_STAGE_VERTEX)
        return fetch_attributes(state);
    return state->program->stages == WS_STAGE_FRAGMENT ? read_parameters(state) : WS_CHANGED;
}

static ws_status run(ws_context *context, ws_program *program)
{
    program->interface.abi = (ws_abi)ws_state_int(context, STATE_ABI);
    lowering state = {
        .context = context,
        .program = program,
        .replaced = {.arena = ws_scratch(context)},
        .entry = {.numbering = ws_numbering_new_small(ws_scratch(context))},
    };

    /* The first instruction may itself be replaced, so the cursor needs one of its own. */
    ws_builder start = ws_before(program, program->first->first);
    ws_instr *cursor = ws_build(&start, WS_OP_COPY, 0, 0);
    state.entry.at = ws_before(program, cursor);

    find_reads(&state);
    if (place_variables(&state) == WS_FAILED || plan_resources(&state) == WS_FAILED ||
        lower_launch_reads(&state) == WS_FAILED || lower_stage_inputs(&state) == WS_FAILED)
        return WS_FAILED;

    ws_instr_remove(cursor);
    if (program->stages == WS_STAGE_FRAGMENT && state.stores)
        guard_writes(&state);
    ws_resolve_program(&state.replaced, program);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "lower-inputs",
               .summary = "turn descriptors, built-ins and stage inputs into arguments and loads",
               .state = state_keys, .required = "generic", .forbidden = "inputs legal",
               .provided = "inputs", .run = run);
