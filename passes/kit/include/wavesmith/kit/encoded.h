/* A physical program's machine code, but for its control instructions: branches, waits, no-ops and
 * hints, each of one word. Layout changes only those, so it measures the very words that are then
 * emitted, and nothing is encoded twice. */
#ifndef WAVESMITH_KIT_ENCODED_H
#define WAVESMITH_KIT_ENCODED_H

#include <wavesmith/analysis.h>

WS_BEGIN_DECLS

/* In program order. */
typedef struct ws_encoded {
    const uint8_t *lengths; /* in words; 0 for an instruction that cannot be encoded */
    const uint32_t *words;
    uint32_t instr_count, word_count;
} ws_encoded;

extern const ws_analysis ws_encoded_analysis;

/* The cached analysis; see ws_analyze(). */
static inline const ws_encoded *ws_get_encoded(ws_program *program)
{
    return (const ws_encoded *)ws_analyze(program, &ws_encoded_analysis);
}

/* Whether ws_encoded has an entry for it. */
static inline bool ws_is_encoded(const ws_instr *instr)
{
    return !ws_op_has_kind(instr->op, WS_KIND_CONTROL);
}

/* For walking through the program with a copy of the analysis. Returns the instruction's length,
 * and moves `rest` past it. */
static inline unsigned ws_encoded_step(ws_encoded *rest, const ws_instr *instr)
{
    if (!ws_is_encoded(instr))
        return 1;
    const unsigned length = *rest->lengths++;
    rest->words += length;
    return length;
}

WS_END_DECLS

#endif
