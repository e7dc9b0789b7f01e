#include "../support/support.h"
#include "bump.h"

#include <string.h>

enum {
    FIRST_CHUNK_BYTES = 8 << 10,
    LARGEST_USUAL_CHUNK_BYTES = 1 << 20,
    ZEROED_AHEAD_BYTES = 1 << 10, /* one call of memset() serves many small allocations */
};

typedef struct chunk {
    struct chunk *older;
    size_t bytes;
    uint8_t data[];
} chunk;

static size_t bytes_used(const ws_arena *arena)
{
    return arena->newest ? (size_t)(arena->free - arena->newest->data) : 0;
}

static void start_chunk(ws_arena *arena, chunk *next)
{
    ASAN_POISON_MEMORY_REGION(next->data, next->bytes);
    arena->newest = next;
    arena->free = arena->zeroed_end = next->data;
}

static void add_chunk(ws_arena *arena, size_t least_bytes)
{
    size_t bytes = arena->newest ? 2 * arena->newest->bytes : FIRST_CHUNK_BYTES;
    bytes = MAX(MIN(bytes, LARGEST_USUAL_CHUNK_BYTES), least_bytes);

    chunk *fresh = g_malloc(sizeof(chunk) + bytes);
    fresh->older = arena->newest;
    fresh->bytes = bytes;
    arena->used_before += bytes_used(arena);
    start_chunk(arena, fresh);
}

ws_arena *ws_arena_new(void)
{
    ws_arena *arena = g_new0(ws_arena, 1);
    add_chunk(arena, 0);
    return arena;
}

void ws_arena_reset(ws_arena *arena)
{
    arena->used_before += bytes_used(arena);
    chunk *largest = arena->newest;
    for (chunk *at = largest->older, *older = NULL; at; at = older) {
        older = at->older;
        if (at->bytes > largest->bytes) {
            g_free(largest);
            largest = at;
        } else {
            g_free(at);
        }
    }
    largest->older = NULL;
    start_chunk(arena, largest);
}

uint64_t arena_bytes_taken(const ws_arena *arena)
{
    return arena->used_before + bytes_used(arena);
}

void ws_arena_free(ws_arena *arena)
{
    if (!arena)
        return;
    ws_arena_reset(arena);
    g_free(arena->newest);
    g_free(arena);
}

__attribute__((noinline)) void arena_zero_ahead(ws_arena *arena, size_t bytes)
{
    if (bytes > arena->newest->bytes - bytes_used(arena))
        add_chunk(arena, bytes);

    const size_t room = arena->newest->bytes - bytes_used(arena);
    uint8_t *const end = arena->free + MIN(bytes + ZEROED_AHEAD_BYTES, room);
    const size_t dirty_bytes = (size_t)(end - arena->zeroed_end);
    ASAN_UNPOISON_MEMORY_REGION(arena->zeroed_end, dirty_bytes);
    memset(arena->zeroed_end, 0, dirty_bytes);
    ASAN_POISON_MEMORY_REGION(arena->zeroed_end, dirty_bytes);
    arena->zeroed_end = end;
}

void *ws_arena_alloc(ws_arena *arena, size_t bytes)
{
    return bump(arena, bytes);
}

void *ws_arena_grow(ws_arena *arena, const void *old, size_t old_bytes, size_t bytes)
{
    void *memory = bump(arena, bytes);
    return old_bytes ? memcpy(memory, old, old_bytes) : memory;
}

char *ws_arena_strdup(ws_arena *arena, const char *text)
{
    const size_t length = strlen(text);
    return ws_arena_grow(arena, text, length, length + 1);
}

void *ws_list_grow(ws_arena *arena, const void *items, uint32_t *capacity, size_t item_bytes)
{
    const size_t old_bytes = *capacity * item_bytes;
    *capacity = MAX(2 * *capacity, 4);
    return ws_arena_grow(arena, items, old_bytes, *capacity * item_bytes);
}
