#include "scoreboard.h"

#include <string.h>
#include <wavesmith/kit/bitset.h>

scoreboard *scoreboard_new(ws_arena *arena, const ws_target *target,
                           const ws_counter counters[STREAM_COUNT])
{
    scoreboard *board = WS_NEW(arena, scoreboard);

    board->arena = arena;
    memcpy(board->counters, counters, sizeof(board->counters));
    for (ws_counter counter = 0; counter < WS_COUNTER_COUNT; counter++)
        board->limits[counter] = (uint8_t)ws_counter_max(target, counter);
    return board;
}

static bool is_ordered(stream in)
{
    return !(UNORDERED_STREAMS >> in & 1);
}

void scoreboard_issue(scoreboard *board, stream in)
{
    const ws_counter counter = board->counters[in];

    board->issued[in]++;
    board->in_flight[counter] += board->in_flight[counter] < board->limits[counter];
}

static inline void mark_operation(scoreboard *board, unsigned first, unsigned count, stream in,
                                  uint32_t operation)
{
    if (!board->latest[in])
        board->latest[in] = WS_NEW_ARRAY(board->arena, uint32_t, PLACE_COUNT);
    board->last_marked[in] = WS_MAX(board->last_marked[in], operation);
    board->busy |= 1U << in;

    uint32_t *latest = board->latest[in];

    for (unsigned place = first; place < first + count; place++) {
        latest[place] = operation;
        board->streams[place] |= 1U << in;
        ws_bitset_add(board->marked, place);
    }
}

void scoreboard_mark_run(scoreboard *board, unsigned first, unsigned count, stream in)
{
    mark_operation(board, first, count, in, board->issued[in]);
}

stream_set scoreboard_pending(scoreboard *board, unsigned place)
{
    board->streams[place] &= board->busy;
    WS_EACH_MASK_BIT(board->streams[place], in) {
        if (board->latest[in][place] <= board->finished[in])
            board->streams[place] &= ~(1U << in);
    }
    if (!(board->streams[place] & 1U << STREAM_LOAD))
        board->paths[place] = 0;
    return board->streams[place];
}

/* The count at which the place's operation is done. The limit itself would mean "do not wait". */
static uint8_t count_for(const scoreboard *board, unsigned place, stream in)
{
    const uint32_t younger = board->issued[in] - board->latest[in][place];

    return is_ordered(in) ? (uint8_t)WS_MIN(younger, board->limits[board->counters[in]] - 1U) : 0;
}

void scoreboard_require(scoreboard *board, unsigned place, stream_set streams, ws_waits *waits)
{
    WS_EACH_MASK_BIT(scoreboard_pending(board, place) & streams, in) {
        uint8_t *count = &waits->count[board->counters[in]];

        *count = WS_MIN(*count, count_for(board, place, in));
    }
}

void scoreboard_wait(scoreboard *board, ws_waits *waits)
{
    WS_EACH_MASK_BIT(board->busy, in) {
        const unsigned count = waits->count[board->counters[in]];

        if (count != WS_NO_WAIT && (is_ordered(in) || count == 0) &&
            board->issued[in] - board->finished[in] > count)
            board->finished[in] = board->issued[in] - count;
        if (board->finished[in] >= board->last_marked[in])
            board->busy &= ~(1U << in);
    }
    for (ws_counter counter = 0; counter < WS_COUNTER_COUNT; counter++) {
        const uint8_t count = waits->count[counter], in_flight = board->in_flight[counter];

        waits->count[counter] = count < in_flight ? count : WS_NO_WAIT;
        board->in_flight[counter] = WS_MIN(count, in_flight);
    }
}

void scoreboard_restore(scoreboard *board, const snapshot *from)
{
    /* Leaves a gap in the numbers for the operations that the snapshot knows of. */
    for (unsigned in = 0; in < STREAM_COUNT; in++) {
        board->finished[in] = board->issued[in];
        board->issued[in] += UINT8_MAX;
    }
    board->busy = 0;
    memcpy(board->in_flight, from->in_flight, sizeof(board->in_flight));

    for (uint32_t i = 0; i < from->pending.count; i++) {
        const pending *item = &from->pending.items[i];

        scoreboard_pending(board, item->place);
        mark_operation(board, item->place, 1, item->stream,
                       board->issued[item->stream] - item->younger);
        board->paths[item->place] |= item->paths;
    }
}

const snapshot *scoreboard_save(scoreboard *board)
{
    snapshot *saved = &board->saved;

    saved->pending.count = 0;
    memcpy(saved->in_flight, board->in_flight, sizeof(saved->in_flight));
    if (!board->busy) {
        memset(board->marked, 0, sizeof(board->marked));
        return saved;
    }
    WS_EACH_BIT(board->marked, PLACE_COUNT, place) {
        if (!scoreboard_pending(board, place))
            ws_bitset_remove(board->marked, place);
        WS_EACH_MASK_BIT(board->streams[place], in) {
            const pending item = {(uint16_t)place, in, count_for(board, place, in),
                                  board->paths[place]};

            WS_PUSH(board->arena, saved->pending, item);
        }
    }
    return saved;
}

static int compare_pending(const pending *a, const pending *b)
{
    return (a->place - b->place) * STREAM_COUNT + (a->stream - b->stream);
}

/* Merges two sorted lists into board->merged, and tells whether the result differs from `old`. */
static bool merge_pending(scoreboard *board, const pending_list *old, const pending_list *more)
{
    uint32_t i = 0, j = 0;
    bool changed = false;

    board->merged.count = 0;
    while (i < old->count || j < more->count) {
        const int order = i == old->count    ? 1
                          : j == more->count ? -1
                                             : compare_pending(&old->items[i], &more->items[j]);
        pending item = order <= 0 ? old->items[i++] : more->items[j++];

        if (order == 0) {
            const pending other = more->items[j++];

            changed |= other.younger < item.younger || (other.paths & ~item.paths);
            item.younger = WS_MIN(item.younger, other.younger);
            item.paths |= other.paths;
        }
        changed |= order > 0;
        WS_PUSH(board->arena, board->merged, item);
    }
    return changed;
}

bool snapshot_join(scoreboard *board, snapshot *into, const snapshot *from, bool around_loop)
{
    bool changed = from->pending.count && merge_pending(board, &into->pending, &from->pending);

    if (changed) {
        const size_t bytes = board->merged.count * sizeof(pending);

        into->pending.items = ws_arena_grow(board->arena, board->merged.items, bytes, bytes);
        into->pending.count = into->pending.capacity = board->merged.count;
    }
    for (ws_counter counter = 0; counter < WS_COUNTER_COUNT; counter++) {
        if (from->in_flight[counter] > into->in_flight[counter]) {
            into->in_flight[counter] =
                around_loop ? board->limits[counter] : from->in_flight[counter];
            changed = true;
        }
    }
    return changed;
}
