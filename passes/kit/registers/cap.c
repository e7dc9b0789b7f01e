/* Works out the cap, and has a spiller bring each file within it. */
#include <wavesmith/kit/budget.h>
#include <wavesmith/kit/live_flow.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/spilling.h>
#include <wavesmith/kit/values.h>

enum {
    STATE_MAX_SGPRS,
    STATE_MAX_VGPRS,
};

const ws_option ws_spill_state[] = {
    [STATE_MAX_SGPRS] = WS_OPTION_INT("max-sgprs", 106, 16, 106, "the most SGPRs, besides vcc"),
    [STATE_MAX_VGPRS] = WS_OPTION_INT("max-vgprs", 256, 8, 256, "the most VGPRs"),
    WS_OPTION_END,
};

/* An edge into a block with one predecessor has no place for reloads, so it may feed no phi. */
static void remove_needless_code(ws_program *program, ws_arena *arena)
{
    bool has_changed = false;
    WS_EACH_BLOCK(program, block) {
        ws_instr *body = ws_block_body(block);
        WS_EACH_PHI(block, phi) {
            if (phi->src_count > 1)
                continue;
            ws_instr_remove(phi);
            phi->op = WS_OP_COPY;
            ws_instr_insert(block, body, phi);
            body = phi;
            has_changed = true;
        }
    }
    if (ws_remove_dead_code(program, arena) > 0 || has_changed)
        ws_drop_analyses(program, ws_control_flow_analyses);
}

static ws_status relieve(ws_context *context, ws_program *program, ws_file file, int32_t limit,
                         ws_status (*spill_file)(ws_spilling *))
{
    remove_needless_code(program, ws_scratch(context));
    ws_spilling spilling = {
        .context = context,
        .program = program,
        .file = file,
        .limit = limit,
        .first_slot = file == WS_FILE_SCALAR ? program->spilled.sgprs
                                             : ws_divide_up(program->interface.scratch_bytes, 4),
    };
    if (spill_file(&spilling) == WS_FAILED)
        return WS_FAILED;
    ws_remove_dead_code(program, ws_scratch(context));
    ws_drop_analyses(program, NULL);

    if (file == WS_FILE_SCALAR) {
        program->spilled.sgprs += spilling.slot_count;
    } else if (spilling.slot_count) {
        program->spilled.vgprs += spilling.slot_count;
        program->interface.scratch_bytes = 4 * (spilling.first_slot + spilling.slot_count);
    }
    if (ws_get_live_flow(program)->figures.peak.of[file] > limit)
        return ws_fail(context, NULL, "spilling left more than %d registers in use", limit);
    return WS_CHANGED;
}

/* With the scratch offset, which may come after the SGPRs. */
static ws_registers count_argument_registers(const ws_program *program)
{
    const ws_interface *interface = &program->interface;
    ws_registers count = {0};
    for (uint32_t i = 0; i < interface->argument_count; i++) {
        const ws_argument *argument = &interface->arguments[i];
        if (ws_reg_is_vector(argument->reg))
            count.vgprs = argument->reg + argument->dwords - WS_REG_VGPR0;
        else if (argument->reg < WS_REG_VCC)
            count.sgprs = argument->reg + argument->dwords;
    }
    if (interface->scratch_bytes && !ws_target_has(program->target, WS_FEATURE_PRESET_SCRATCH))
        count.sgprs++;
    return count;
}

static ws_status fail_for_arguments(ws_context *context, const char *file, int left, int needed)
{
    return ws_fail(context, NULL, "the cap leaves %d %s, but the arguments take %d", left, file,
                   needed);
}

/* Spilling one file can lower the other's cap: lanes take VGPRs, and scratch may take SGPRs. */
ws_status ws_spill_program(ws_context *context, ws_program *program,
                           ws_status (*spill_file)(ws_spilling *spilling))
{
    const ws_registers most = {(uint16_t)ws_state_int(context, STATE_MAX_SGPRS),
                               (uint16_t)ws_state_int(context, STATE_MAX_VGPRS)};
    for (ws_status status = WS_UNCHANGED; status != WS_FAILED;) {
        const ws_liveness *liveness = &ws_get_live_flow(program)->figures;
        const ws_pressure peak = liveness->peak;
        const ws_reserve reserve = ws_reserve_of(program, ws_has_narrow_values(liveness));
        const ws_registers cap = program->cap = ws_register_cap(program, reserve, most);
        const int vectors = cap.vgprs - peak.of[WS_FILE_WAVE_VECTOR];
        const ws_registers arguments = count_argument_registers(program);
        if (arguments.sgprs > cap.sgprs)
            return fail_for_arguments(context, "SGPRs", cap.sgprs, arguments.sgprs);
        if (arguments.vgprs > vectors)
            return fail_for_arguments(context, "VGPRs", WS_MAX(vectors, 0), arguments.vgprs);

        if (peak.of[WS_FILE_SCALAR] > cap.sgprs) {
            status = relieve(context, program, WS_FILE_SCALAR, cap.sgprs, spill_file);
        } else if (peak.of[WS_FILE_VECTOR] > vectors) {
            status = relieve(context, program, WS_FILE_VECTOR, vectors, spill_file);
        } else {
            program->budget = ws_register_budget(program, reserve, peak);
            return status;
        }
    }
    return WS_FAILED;
}
