/* A model of how long machine code takes: what each opcode costs, and from that an estimate for a
 * whole program. The simulator counts its cycles with the same costs. None of it has been compared
 * with a GPU. */
#ifndef WAVESMITH_HW_TIMING_H
#define WAVESMITH_HW_TIMING_H

#include <wavesmith/hw/object.h>

WS_BEGIN_DECLS

/* What waves compete for. */
typedef enum WS_SMALL_ENUM ws_pipe {
    WS_PIPE_NONE, /* waits, hints and branches hold up only their own wave */
    WS_PIPE_SCALAR,
    WS_PIPE_VECTOR,
    WS_PIPE_TRANSCENDENTAL, /* from GFX10; fed through the vector pipe */
    /* The SIMDs of a compute unit share these, and a wave does not wait for its turn. */
    WS_PIPE_LDS,
    WS_PIPE_MEMORY,
    WS_PIPE_EXPORT,
    WS_PIPE_COUNT,
} ws_pipe;

/* In clock cycles, from the start of an instruction. */
typedef struct ws_cost {
    ws_pipe pipe;
    uint8_t issue;    /* until its wave can start another */
    uint16_t busy;    /* until its pipe can take another */
    uint16_t latency; /* until its result can be used */
} ws_cost;

/* With all lanes active; for a memory opcode, with a dword for each lane and no conflicts. */
ws_cost ws_isa_cost(const ws_target *target, unsigned wave_size, ws_isa_op op);

/* For a pass that asks about every instruction. Set the first two and leave the rest zero. */
typedef struct ws_cost_cache {
    const ws_target *target;
    unsigned wave_size;
    struct {
        ws_cost cost;
        uint16_t tag; /* the opcode plus 1, so that 0 means empty */
    } recent[64];
} ws_cost_cache;

/* The same as ws_isa_cost(), valid until the next call. */
static inline const ws_cost *ws_cached_cost(ws_cost_cache *cache, ws_isa_op op)
{
    const unsigned at = op % WS_COUNT(cache->recent);
    if (cache->recent[at].tag != op + 1) {
        cache->recent[at].tag = (uint16_t)(op + 1);
        cache->recent[at].cost = ws_isa_cost(cache->target, cache->wave_size, op);
    }
    return &cache->recent[at].cost;
}

typedef struct ws_instr_estimate {
    uint32_t offset;  /* in the code, in bytes */
    ws_isa_op op;     /* WS_ISA_NO_OP for a word that is no instruction */
    double frequency; /* how often a wave is assumed to run it */
    double issue;     /* cycles that it takes each time, with the cost of a jump */
    double stall;     /* cycles that the wave waits before it each time, if it runs alone */
} ws_instr_estimate;

typedef struct ws_estimate {
    /* Cycles from the start of a wave to its end, if it runs alone: the sum, over the instructions,
     * of frequency * (issue + stall). */
    double latency;
    /* Cycles that a SIMD spends on 64 invocations when it runs as many waves as fit. This is an
     * inverse throughput: less is better. */
    double throughput;
    /* Cycles for which one wave holds each pipe. */
    double busy[WS_PIPE_COUNT];

    ws_instr_estimate *instrs; /* in the order of the code, without padding */
    uint32_t instr_count;
} ws_estimate;

/* Estimates any compiler's code from the code alone, in linear time. It cannot fail. Free the
 * result with ws_estimate_free(). */
ws_estimate *ws_estimate_object(const ws_object *object);
void ws_estimate_free(ws_estimate *estimate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ws_estimate, ws_estimate_free)

WS_END_DECLS

#endif
