/* Aligns inner loops. A wave keeps four lines of code, of which by default three lie ahead of the
 * one that runs. A loop of one line is never fetched again, and with fewer lines ahead nor is one
 * of two or three. */
#include <wavesmith/kit/loops.h>

#include "layout.h"

enum {
    LINE_WORDS = 16,
    BUFFERED_LINES = 4,
    DEFAULT_LINES_AHEAD = 3,
    LONGEST_KEPT_WORDS = (BUFFERED_LINES - 1) * LINE_WORDS,
    /* No-ops that saving a line is worth, for a loop that the buffer will not keep. */
    CHEAP_PADDING = 7,
};

typedef struct aligner {
    ws_program *program;
    const uint32_t *starts;
    uint32_t added; /* words, all before the loop at hand */
    bool set_prefetch;
} aligner;

static bool falls_into(const ws_block *block)
{
    return block->prev && !(block->prev->last && ws_op_does(block->prev->last->op, WS_ISA_ENDS));
}

/* The block to which the loop always leaves, if that is the next one and there is no other. */
static ws_block *only_exit(const ws_loop *loop)
{
    ws_block *exit = loop->latch->next;

    for (const ws_block *block = loop->header; block != exit; block = block->next) {
        WS_EACH_SUCC(block, WS_WAVE_EDGES, succ) {
            if (succ != exit && !ws_loop_contains(loop, succ))
                return NULL;
        }
    }
    return exit;
}

static bool align_loop(aligner *a, const ws_loop *loop)
{
    ws_block *before = loop->header->prev;

    if (!falls_into(loop->header))
        return false;
    /* The no-ops go at the end of the block before, which may branch only around the loop. */
    ws_instr *guard = ws_first_branch(before);
    if (guard && guard->target != loop->latch->next)
        return false;

    const uint32_t words = a->starts[loop->latch->index + 1] - a->starts[loop->header->index];
    const uint32_t lines = ws_divide_up(words, LINE_WORDS);

    if (words > LONGEST_KEPT_WORDS)
        return false;

    ws_block *exit = a->set_prefetch && lines > 1 ? only_exit(loop) : NULL;
    ws_builder builder = {a->program, before, guard, 0, 0};

    if (exit) {
        ws_build_control(&builder, WS_OP_S_SET_INST_PREFETCH_DISTANCE, BUFFERED_LINES - lines);
        a->added++;
    }

    const uint32_t into_line = (a->starts[loop->header->index] + a->added) % LINE_WORDS;
    const uint32_t padding = LINE_WORDS - into_line;
    const bool saves_line = ws_divide_up(into_line + words, LINE_WORDS) > lines;
    const bool pads = saves_line && (lines == 1 || exit || padding <= CHEAP_PADDING);

    for (uint32_t i = 0; pads && i < padding; i++, a->added++)
        ws_build_control(&builder, WS_OP_S_NOP, 0);
    if (exit) {
        builder = (ws_builder){a->program, exit, exit->first, 0, 0};
        ws_build_control(&builder, WS_OP_S_SET_INST_PREFETCH_DISTANCE, DEFAULT_LINES_AHEAD);
        a->added++;
    }
    return pads || exit;
}

/* Whether the loop is innermost, and short enough to be worth measuring. */
static bool is_candidate(const ws_loops *loops, const ws_loop *loop)
{
    unsigned count = 0;

    if (loop->index + 1 < loops->count && loop[1].parent == loop)
        return false;
    for (const ws_block *block = loop->header; block != loop->latch->next; block = block->next) {
        for (const ws_instr *instr = block->first; instr; instr = instr->next) {
            if (++count > LONGEST_KEPT_WORDS)
                return false;
        }
    }
    return true;
}

unsigned align_loops(ws_context *context, ws_program *program, bool set_prefetch)
{
    const ws_loops *loops = ws_get_loops(program);
    uint32_t end = loops->count;
    unsigned count = 0;

    while (end > 0 && !is_candidate(loops, &loops->loops[end - 1]))
        end--;
    if (!end)
        return 0;

    aligner a = {
        .program = program,
        .starts = measure_blocks(context, program),
        .set_prefetch =
            set_prefetch && ws_op_exists(program->target, WS_OP_S_SET_INST_PREFETCH_DISTANCE),
    };

    for (const ws_loop *loop = loops->loops; loop < loops->loops + end; loop++)
        count += is_candidate(loops, loop) && align_loop(&a, loop);
    return count;
}
