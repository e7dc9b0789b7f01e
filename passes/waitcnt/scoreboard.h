/* What is in flight at one point of a program.
 *
 * Operations fall into streams. Each stream raises one counter, and most finish in order. If n
 * operations of such a stream were issued after one, then that one is done when the counter is down
 * to n, whatever other streams share the counter. So each place remembers, per stream, the last
 * operation that concerns it; between blocks, only how many came after. */
#ifndef WAVESMITH_WAITCNT_SCOREBOARD_H
#define WAVESMITH_WAITCNT_SCOREBOARD_H

#include <wavesmith/ir.h>

typedef enum WS_SMALL_ENUM stream {
    STREAM_LOAD,
    STREAM_STORE,
    STREAM_SAMPLE,
    STREAM_RAY,
    STREAM_LDS,
    STREAM_GDS,
    STREAM_PARAMETER,
    /* These finish in any order. A flat access is in two of them. */
    STREAM_SCALAR,
    STREAM_FLAT_LOAD,
    STREAM_FLAT_STORE,
    STREAM_FLAT_LDS,
    /* These have yet to read their registers, so only writers wait for them. */
    STREAM_COLOR_EXPORT,
    STREAM_POSITION_EXPORT,
    STREAM_PARAMETER_EXPORT,
    STREAM_OTHER_EXPORT,
    STREAM_GDS_DATA,
    STREAM_STORE_DATA,
    STREAM_COUNT,
} stream;

typedef uint32_t stream_set;

enum {
    ALL_STREAMS = (1 << STREAM_COUNT) - 1,
    WRITING_STREAMS = (1 << STREAM_COLOR_EXPORT) - 1,
    UNORDERED_STREAMS = WRITING_STREAMS & -(1 << STREAM_SCALAR),
};

/* The places are the registers, and then kinds of memory. */
enum {
    SCALAR_STORE_PLACES = 16,

    PLACE_SHARED = WS_REG_COUNT,
    PLACE_DEVICE,
    PLACE_GDS,
    PLACE_TURN, /* of ds_ordered_count */
    PLACE_ATOMICS,
    PLACE_LOADED_INTO_LDS,
    PLACE_SCALAR_STORES, /* to an unknown object; the next ones by object */
    PLACE_COUNT = PLACE_SCALAR_STORES + SCALAR_STORE_PLACES,
};

typedef struct pending {
    uint16_t place;
    stream stream;
    uint8_t younger; /* operations of the stream that were issued later, at least */
    uint8_t paths;   /* see scoreboard.paths */
} pending;

typedef WS_LIST(pending) pending_list;

/* A scoreboard at a block's start, in a form whose size goes with what is in flight. */
typedef struct snapshot {
    pending_list pending; /* sorted by place and stream */
    uint8_t in_flight[WS_COUNTER_COUNT];
} snapshot;

typedef struct scoreboard {
    ws_arena *arena;
    ws_counter counters[STREAM_COUNT];
    uint8_t limits[WS_COUNTER_COUNT];
    uint8_t in_flight[WS_COUNTER_COUNT]; /* at most */

    /* Operations are numbered as they are issued. Those up to `finished` are known to be done. */
    uint32_t issued[STREAM_COUNT], finished[STREAM_COUNT];
    uint32_t last_marked[STREAM_COUNT];
    stream_set busy;                 /* those whose last marked operation is not known to be done */
    uint32_t *latest[STREAM_COUNT];  /* by place; NULL until the stream is used */
    stream_set streams[PLACE_COUNT]; /* those that may still be pending */
    uint64_t marked[(PLACE_COUNT + 63) / 64]; /* the places whose set may not be empty */
    uint8_t paths[PLACE_COUNT];               /* the set of ways that its pending loads take */

    snapshot saved;
    pending_list merged;
} scoreboard;

scoreboard *scoreboard_new(ws_arena *arena, const ws_target *target,
                           const ws_counter counters[STREAM_COUNT]);

void scoreboard_issue(scoreboard *board, stream in);
/* Records that the stream's last operation concerns `count` places from `first` on. */
void scoreboard_mark_run(scoreboard *board, unsigned first, unsigned count, stream in);

static inline void scoreboard_mark(scoreboard *board, unsigned place, stream in)
{
    scoreboard_mark_run(board, place, 1, in);
}

/* The streams that are not done with the place. Also brings its `paths` up to date. */
stream_set scoreboard_pending(scoreboard *board, unsigned place);
/* Tightens `waits` so that these streams are done with the place. */
void scoreboard_require(scoreboard *board, unsigned place, stream_set streams, ws_waits *waits);
/* Applies `waits`, and drops what is needless from it. */
void scoreboard_wait(scoreboard *board, ws_waits *waits);

void scoreboard_restore(scoreboard *board, const snapshot *from);
/* The result is valid until the next call. */
const snapshot *scoreboard_save(scoreboard *board);
/* Widens `into` to cover `from` too, and tells whether that changed it. Around a loop, a count that
 * grows goes straight to its limit. */
bool snapshot_join(scoreboard *board, snapshot *into, const snapshot *from, bool around_loop);

#endif
