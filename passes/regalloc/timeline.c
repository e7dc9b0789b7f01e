#include "timeline.h"

typedef WS_LIST(slice) slice_list;

timeline timeline_make(ws_arena *arena, const slice *slices, uint32_t ticks, unsigned places,
                       unsigned column_bytes)
{
    const unsigned columns = places / column_bytes;
    return (timeline){
        .slices = slices,
        .rows = WS_NEW_ARRAY(arena, uint64_t, (size_t)ws_divide_up(ticks, 64) * columns),
        .columns = columns,
        .column_shift = (unsigned)__builtin_ctz(column_bytes),
    };
}

/* The ticks from `tick` to `end` that lie in the row of `tick`. */
static inline slice cut(uint32_t tick, uint32_t end, unsigned bytes)
{
    return (slice){ws_low_bits(end - tick) << (tick % 64), tick / 64, bytes, 0};
}

/* Adds to the slices that end with number `last`, and returns their new end. */
static inline uint32_t append(ws_arena *arena, slice_list *slices, uint32_t last, slice more)
{
    slice *old = &slices->items[last];
    if (old->row == more.row && old->bytes == more.bytes) {
        old->ticks |= more.ticks;
        return last;
    }
    old->next = slices->count;
    WS_PUSH(arena, *slices, more);
    return slices->count - 1;
}

static void slice_life(const ws_allocation *allocation, const ws_live_ranges *ranges,
                       slice_list *slices, ws_value value)
{
    const ws_shape *shape = &allocation->shapes[value];
    uint32_t last = value;
    WS_EACH_LIVE_RANGE(ranges, value, range) {
        for (uint32_t tick = range->start; tick < range->end; tick = (tick | 63) + 1)
            last = append(allocation->arena, slices, last, cut(tick, range->end, shape->bytes));
    }
    const uint32_t birth = ranges->ranges.items[value].start;
    if (shape->written > shape->bytes)
        append(allocation->arena, slices, last, cut(birth, birth + 1, shape->written));
}

const slice *slice_lives(const ws_allocation *allocation, const ws_live_ranges *ranges)
{
    const uint32_t count = allocation->liveness->value_count;
    slice_list slices = {0};
    WS_RESERVE(allocation->arena, slices, 2 * count);
    slices.count = count;
    for (uint32_t i = 0; i < ranges->order.count; i++) {
        const ws_value value = ranges->order.items[i];
        const ws_shape *shape = &allocation->shapes[value];
        const ws_live_range *first = &ranges->ranges.items[value];
        slices.items[value] = cut(first->start, first->end, shape->bytes);
        if (first->next || first->end > (first->start | 63) + 1 || shape->written > shape->bytes)
            slice_life(allocation, ranges, &slices, value);
    }
    return slices.items;
}
