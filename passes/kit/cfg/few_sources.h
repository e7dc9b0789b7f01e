/* Looks at an instruction's sources without a branch on their number or their kinds. The processor
 * can predict neither, and in a plain sweep those branches cost more than the work. */
#ifndef WAVESMITH_CFG_FEW_SOURCES_H
#define WAVESMITH_CFG_FEW_SOURCES_H

#include <wavesmith/kit/values.h>

/* Whether the first, the middle and the last source are all that it has. */
static inline bool has_few_sources(const ws_instr *instr)
{
    return instr->src_count >= 1 && instr->src_count <= 3;
}

/* As ws_entry_of() gives them. With under three sources, some are the same. */
typedef struct few_entries {
    ws_value first, middle, last;
} few_entries;

static inline few_entries entries_of(const ws_operand *srcs, uint32_t count)
{
    return (few_entries){ws_entry_of(srcs), ws_entry_of(&srcs[count / 2]),
                         ws_entry_of(&srcs[count - 1])};
}

/* Whether any source has its mark set. That of entry 0 must be clear. */
static inline bool any_source_is_marked(const bool *marks, const ws_instr *instr)
{
    const ws_operand *srcs = instr->srcs;
    const uint32_t count = instr->src_count;
    if (has_few_sources(instr)) {
        const few_entries few = entries_of(srcs, count);
        const bool first = marks[few.first], middle = marks[few.middle], last = marks[few.last];
        return first | middle | last;
    }
    bool any = false;
    for (uint32_t i = 0; i < count; i++)
        any |= marks[ws_entry_of(&srcs[i])];
    return any;
}

#endif
