/* An arena from the inside, so that making an instruction takes no call. Not exported. */
#ifndef WAVESMITH_IR_BUMP_H
#define WAVESMITH_IR_BUMP_H

#include <glib.h>
#include <wavesmith/arena.h>

/* ASan sees only whole chunks, unless it is told which bytes are in use and gaps lie between. */
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GAP_BYTES 32
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
#define GAP_BYTES 0
#endif

enum {
    ARENA_ALIGNMENT = 8,
};

struct ws_arena {
    struct chunk *newest;
    uint8_t *free, *zeroed_end; /* in the newest chunk */
    uint64_t used_before;       /* of all other chunks, freed ones too */
};

/* Makes sure that the next `bytes` are there, and zero. */
void arena_zero_ahead(ws_arena *arena, size_t bytes);

static inline size_t padded(size_t bytes)
{
    return (bytes + GAP_BYTES + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

static inline void *bump(ws_arena *arena, size_t bytes)
{
    const size_t taken = padded(bytes);
    if (G_UNLIKELY(taken > (size_t)(arena->zeroed_end - arena->free)))
        arena_zero_ahead(arena, taken);

    void *memory = arena->free;
    arena->free += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

#endif
