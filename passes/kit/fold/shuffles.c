/* A shuffle goes through LDS, and twice in RDNA's wave64, where a swizzle is often free. The
 * butterflies of a reduction become swizzles only once their loop is unrolled. */
#include "shuffles.h"

#include <wavesmith/kit/fold.h>

enum {
    MOST_STEPS = 4,
};

/* (lane & keep | set) ^ flip */
typedef struct pattern {
    uint32_t keep, set, flip;
} pattern;

static bool find_pattern(const ws_program *program, ws_operand lane, unsigned steps, pattern *found)
{
    const ws_instr *instr = ws_definition(program, lane);
    if (!instr || steps > MOST_STEPS)
        return false;
    if (instr->op == WS_OP_COUNT_BELOW) {
        *found = (pattern){.keep = UINT32_MAX};
        return instr->srcs[0].bits == program->interface.wave_size &&
               ws_equals(instr->srcs[0], UINT64_MAX);
    }

    const bool is_bitwise =
        instr->op == WS_OP_AND || instr->op == WS_OP_OR || instr->op == WS_OP_XOR;
    if (!is_bitwise || !ws_is_constant(instr->srcs[1]) ||
        !find_pattern(program, instr->srcs[0], steps + 1, found))
        return false;

    const uint32_t bits = (uint32_t)instr->srcs[1].constant;
    if (instr->op == WS_OP_AND)
        *found = (pattern){found->keep & bits, found->set & bits, found->flip & bits};
    else if (instr->op == WS_OP_OR)
        *found = (pattern){found->keep & ~bits, found->set | bits, found->flip & ~bits};
    else
        found->flip ^= bits;
    return true;
}

void try_as_swizzle(const ws_program *program, ws_instr *shuffle)
{
    pattern found;
    if (!find_pattern(program, shuffle->srcs[1], 0, &found))
        return;
    shuffle->op = WS_OP_SWIZZLE;
    shuffle->src_count = 1;
    shuffle->index = ws_swizzle_index(program, found.keep, found.set, found.flip);
}
