/* Decides where code lies: aligns small loops, and keeps every branch offset legal. It adds and
 * changes only control instructions, so the encoding that it measures holds throughout. */
#include "layout.h"

enum {
    OPTION_ALIGN,
    OPTION_PREFETCH
};

static const ws_option options[] = {
    [OPTION_ALIGN] = WS_OPTION_BOOL("align", true, "start small inner loops on a cache line"),
    [OPTION_PREFETCH] =
        WS_OPTION_BOOL("prefetch", true, "keep an aligned loop's lines in the instruction buffer"),
    WS_OPTION_END,
};

uint32_t *measure_blocks(ws_context *context, ws_program *program)
{
    ws_number_blocks(program);

    uint32_t *starts = WS_NEW_ARRAY(ws_scratch(context), uint32_t, program->blocks.count + 1);
    ws_encoded rest = *ws_get_encoded(program);
    uint32_t words = 0;

    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            words += ws_encoded_step(&rest, instr);
        }
        starts[block->index + 1] = words;
    }
    return starts;
}

int64_t branch_distance(const uint32_t *starts, const ws_instr *branch)
{
    const uint32_t after = starts[branch->block->index + 1] - (branch->next != NULL);

    return (int64_t)starts[branch->target->index] - after;
}

/* Lengthens each branch of the offset that hangs the chip, with a no-op just after its block. That
 * may give that offset to another, so the caller repeats this until it returns 0. */
static unsigned avoid_bad_offset(ws_context *context, ws_program *program)
{
    enum {
        BAD_OFFSET = 0x3f
    };
    const uint32_t *starts = measure_blocks(context, program);
    unsigned fixed = 0;

    WS_EACH_BLOCK(program, block) {
        for (const ws_instr *branch = ws_first_branch(block); branch; branch = branch->next) {
            if (branch_distance(starts, branch) == BAD_OFFSET) {
                ws_builder builder = {program, block->next, block->next->first, branch->origin, 0};

                ws_build_control(&builder, WS_OP_S_NOP, 0);
                fixed++;
            }
        }
    }
    return fixed;
}

static ws_status run(ws_context *context, ws_program *program)
{
    const ws_target *target = program->target;
    unsigned aligned = 0, chained = 0, lengthened = 0;

    if (ws_option_bool(context, OPTION_ALIGN) &&
        ws_target_has(target, WS_FEATURE_INSTRUCTION_PREFETCH))
        aligned = align_loops(context, program, ws_option_bool(context, OPTION_PREFETCH));

    const bool may_branch = program->first != program->last || ws_first_branch(program->first);

    for (bool again = may_branch; again;) {
        const unsigned hops = chain_long_branches(context, program);
        const unsigned nops =
            ws_target_has(target, WS_BUG_BRANCH_OFFSET_3F) ? avoid_bad_offset(context, program) : 0;

        chained += hops;
        lengthened += nops;
        again = hops || nops;
    }
    ws_statistic(context, "aligned-loops", aligned);
    ws_statistic(context, "branch-hops", chained);
    return aligned || chained || lengthened ? WS_CHANGED : WS_UNCHANGED;
}

static const ws_analysis *const preserved[] = {&ws_encoded_analysis, NULL};

WS_DEFINE_PASS(.name = "layout", .summary = "align loops and keep branches in range",
               .options = options, .required = "physical", .provided = "layout",
               .preserved = preserved, .run = run);
