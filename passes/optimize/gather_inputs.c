/* Reads a fragment's inputs in front of the branches and loops that use them. There one read serves
 * all arms, the arms get short enough to flatten, and every lane of a quad has the coordinates that
 * a derivative needs. */
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/stages.h>
#include <wavesmith/pass.h>

enum {
    OPTION_COMPONENTS
};

static const ws_option options[] = {
    [OPTION_COMPONENTS] = WS_OPTION_INT("components", 24, 0, 1024,
                                        "most input components to read in front of one branch"),
    WS_OPTION_END,
};

typedef struct gatherer {
    ws_program *program;
    ws_block *landing; /* the last block that every lane passes once */
    int64_t room;
    bool is_gathered[4 * WS_SLOT_COUNT]; /* in the landing block, by `index` */
    uint32_t count;
} gatherer;

static bool is_behind_landing(const gatherer *g, const ws_instr *instr)
{
    return instr && instr->block->index > g->landing->index;
}

static void move_to_landing(gatherer *g, ws_instr *instr)
{
    ws_instr_remove(instr);
    ws_instr_insert(g->landing, g->landing->last, instr);
}

static void gather(gatherer *g, ws_instr *read)
{
    WS_EACH_SRC(read, src) {
        const ws_instr *weight = ws_definition(g->program, *src);
        if (is_behind_landing(g, weight) && weight->op != WS_OP_BUILTIN)
            return;
    }
    if (!g->is_gathered[read->index] && g->room-- <= 0)
        return;

    WS_EACH_SRC(read, src) {
        ws_instr *weight = ws_definition(g->program, *src);
        if (is_behind_landing(g, weight))
            move_to_landing(g, weight);
    }
    move_to_landing(g, read);
    g->is_gathered[read->index] = true;
    g->count++;
}

static void gather_from(gatherer *g, const ws_block *block)
{
    WS_EACH_INSTR(block, instr) {
        if (ws_reads_input(instr) && instr->index < WS_COUNT(g->is_gathered))
            gather(g, instr);
    }
}

static ws_status run(ws_context *context, ws_program *program)
{
    const ws_loops *loops = ws_get_loops(program);
    gatherer g = {.program = program, .landing = program->first};
    uint32_t furthest_target = 0;
    WS_EACH_BLOCK(program, block) {
        if (furthest_target <= block->index && !ws_loop_of(loops, block)) {
            g = (gatherer){.program = program,
                           .landing = block,
                           .room = ws_option_int(context, OPTION_COMPONENTS),
                           .count = g.count};
        }
        if (block != g.landing)
            gather_from(&g, block);
        WS_EACH_SUCC(block, WS_LANE_EDGES, succ) {
            furthest_target = WS_MAX(furthest_target, succ->index);
        }
    }
    ws_statistic(context, "gathered-inputs", g.count);
    return g.count > 0 ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "gather-inputs", .summary = "read a fragment's inputs in front of branches",
               .options = options, .stages = WS_STAGE_FRAGMENT, .required = "generic",
               .forbidden = "inputs", .preserved = ws_control_flow_analyses, .run = run);
