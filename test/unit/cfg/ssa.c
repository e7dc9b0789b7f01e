/* What building SSA costs, counted in what it makes and remembers. */
#include <criterion/criterion.h>
#include <wavesmith/builder.h>
#include <wavesmith/kit/ssa.h>
#include <wavesmith/kit/values.h>

enum {
    LOOPS = 300,
    CHAIN_LINKS = 1000,
};

/* Returns what the variable held at the header. */
static ws_operand count_in_loop(ws_builder *at, ws_ssa *ssa, ws_ssa_variable variable)
{
    ws_program *program = at->program;
    ws_block *header = ws_block_new(program, NULL);
    ws_builder leave = ws_at_end(program, ws_block_new(program, NULL));
    ws_builder latch = ws_at_end(program, ws_block_new(program, NULL));
    ws_build_jump(at, header);
    ws_ssa_open_loop(ssa, header);

    at->block = header;
    const ws_operand count = ws_ssa_read(ssa, variable, header);
    ws_build_branch(at, WS_BUILD(at, WS_OP_IEQ, ws_generic(1), count, ws_u32(0)), leave.block,
                    latch.block);
    ws_ssa_write(ssa, variable, latch.block,
                 WS_BUILD(&latch, WS_OP_ISUB, ws_generic(32), count, ws_u32(1)));
    ws_build_jump(&latch, header);
    ws_ssa_close_loop(ssa, header);

    at->block = ws_block_new(program, NULL);
    ws_build_jump(&leave, at->block);
    return count;
}

Test(ssa, passes_over_the_loops_that_leave_a_variable_alone)
{
    ws_unit *unit = ws_unit_new(ws_target_find("gfx1100"), 64);
    ws_program *program = ws_program_new(unit, "main", WS_STAGE_COMPUTE);
    ws_builder at = ws_at_end(program, ws_block_new(program, NULL));
    ws_ssa *ssa = ws_ssa_new(program, unit->arena, WS_LANE_EDGES);
    for (uint32_t i = 0; i < LOOPS; i++)
        ws_ssa_write(ssa, ws_ssa_declare(ssa, ws_generic(32)), at.block, ws_u32(i));

    for (ws_ssa_variable variable = 0; variable < LOOPS; variable++) {
        const ws_instr *phi = ws_definition(program, count_in_loop(&at, ssa, variable));
        cr_assert(ws_is_phi(phi) && ws_equals(phi->srcs[0], variable));
        cr_assert_eq(ws_definition(program, phi->srcs[1])->op, WS_OP_ISUB);
    }
    cr_expect_leq(program->value_count, 4 * LOOPS);
    cr_expect_leq(ws_ssa_size(ssa), 10 * LOOPS);
    ws_unit_free(unit);
}

Test(replacements, grow_shorter_as_they_are_followed)
{
    const ws_type type = ws_generic(32);
    ws_replacements table = {.arena = ws_arena_new()};
    for (ws_value value = 1; value < CHAIN_LINKS; value++)
        ws_replace(&table, value, ws_value_operand(value + 1, type));

    for (unsigned round = 1; round < CHAIN_LINKS; round *= 2)
        cr_assert_eq(ws_resolve(&table, ws_value_operand(1, type)).value, CHAIN_LINKS);
    cr_expect_eq(table.by_value[1].value, CHAIN_LINKS);
    ws_arena_free(table.arena);
}
