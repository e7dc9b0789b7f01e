/* Which parts of a register file are taken at which ticks: a bit per column and tick. The columns
 * of 64 ticks lie side by side in a row, so looking for a free register is a scan of one row, which
 * for most values is the only row that they touch. */
#ifndef WAVESMITH_REGALLOC_TIMELINE_H
#define WAVESMITH_REGALLOC_TIMELINE_H

#include <wavesmith/kit/allocation.h>

/* The part of a value's life that lies in one row. */
typedef struct slice {
    uint64_t ticks;
    uint32_t row;
    uint32_t bytes;
    uint32_t next; /* the value's next slice, or 0 */
} slice;

/* A column is the smallest part of a register that a value of the file takes. */
typedef struct timeline {
    const slice *slices;
    uint64_t *rows; /* a word per column for each 64 ticks */
    unsigned columns;
    unsigned column_shift; /* from places to columns */
} timeline;

/* Item number `value` is that value's first slice. */
const slice *slice_lives(const ws_allocation *allocation, const ws_live_ranges *ranges);

timeline timeline_make(ws_arena *arena, const slice *slices, uint32_t ticks, unsigned places,
                       unsigned column_bytes);

#define EACH_SLICE(line, value, part)                                \
    for (const slice *part = &(line)->slices[value]; (part) != NULL; \
         (part) = (part)->next ? &(line)->slices[(part)->next] : NULL)

static inline uint64_t *timeline_row(const timeline *line, const slice *part)
{
    return &line->rows[(size_t)part->row * line->columns];
}

static inline bool timeline_fits(const timeline *line, ws_value value, unsigned place)
{
    const unsigned shift = line->column_shift;
    EACH_SLICE(line, value, part)
    {
        const uint64_t *word = timeline_row(line, part) + (place >> shift);
        const uint64_t *end = word + (part->bytes >> shift);
        do {
            if (*word & part->ticks)
                return false;
        } while (++word != end);
    }
    return true;
}

static inline void timeline_mark(timeline *line, ws_value value, unsigned place, bool taken)
{
    const unsigned shift = line->column_shift;
    EACH_SLICE(line, value, part)
    {
        const uint64_t ticks = part->ticks;
        uint64_t *word = timeline_row(line, part) + (place >> shift);
        const uint64_t *end = word + (part->bytes >> shift);
        do
            *word = taken ? *word | ticks : *word & ~ticks;
        while (++word != end);
    }
}

/* The first of `from`, `from + step` and so on, up to `last`, where the value fits; or -1. */
static inline int timeline_search(const timeline *line, ws_value value, int from, int step,
                                  int last)
{
    const unsigned shift = line->column_shift;
    const uint64_t *row = timeline_row(line, &line->slices[value]);
    const uint64_t ticks = line->slices[value].ticks;
    for (ptrdiff_t column = from >> shift; column <= last >> shift; column += step >> shift) {
        if (!(row[column] & ticks) && timeline_fits(line, value, (unsigned)column << shift))
            return (int)column << shift;
    }
    return -1;
}

#endif
