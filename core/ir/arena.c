#include "../support/support.h"
#include "bump.h"

#include <string.h>

enum {
    OWN_BYTES = 1000, /* of the arena with its first chunk; malloc() has a fast way up to here */
    LEAST_CHUNK_BYTES = 16 << 10,
    LARGEST_USUAL_CHUNK_BYTES = 128 << 10, /* what is left of a chunk still costs its pages */
    ZEROED_AHEAD_BYTES = 1 << 10,          /* one call of memset() serves many small allocations */
};

typedef struct chunk {
    struct chunk *older;
    size_t bytes;
    uint8_t data[];
} chunk;

static size_t bytes_used(const ws_arena *arena)
{
    return (size_t)(arena->free - arena->newest->data);
}

static void start_chunk(ws_arena *arena, chunk *next)
{
    ASAN_POISON_MEMORY_REGION(next->data, next->bytes);
    arena->newest = next;
    arena->free = arena->zeroed_end = next->data;
}

static void add_chunk(ws_arena *arena, size_t least_bytes)
{
    const size_t usual_bytes =
        CLAMP(2 * arena->newest->bytes, LEAST_CHUNK_BYTES, LARGEST_USUAL_CHUNK_BYTES);
    const size_t bytes = MAX(usual_bytes, least_bytes);

    chunk *fresh = g_malloc(sizeof(chunk) + bytes);
    fresh->older = arena->newest;
    fresh->bytes = bytes;
    arena->used_before += bytes_used(arena);
    start_chunk(arena, fresh);
}

static chunk *own_chunk(ws_arena *arena)
{
    return (chunk *)(arena + 1);
}

ws_arena *ws_arena_new(void)
{
    ws_arena *arena = g_malloc(OWN_BYTES);
    arena->used_before = 0;
    *own_chunk(arena) = (chunk){NULL, OWN_BYTES - sizeof(ws_arena) - sizeof(chunk)};
    start_chunk(arena, own_chunk(arena));
    return arena;
}

/* All but the arena's own and `kept`. */
static void free_chunks(ws_arena *arena, const chunk *kept)
{
    for (chunk *at = arena->newest, *older = NULL; at != own_chunk(arena); at = older) {
        older = at->older;
        if (at != kept)
            g_free(at);
    }
}

void ws_arena_reset(ws_arena *arena)
{
    arena->used_before += bytes_used(arena);
    chunk *largest = arena->newest;
    for (chunk *at = largest->older; at; at = at->older)
        largest = at->bytes > largest->bytes ? at : largest;
    free_chunks(arena, largest);
    if (largest != own_chunk(arena))
        largest->older = own_chunk(arena);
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
    free_chunks(arena, NULL);
    g_free(arena);
}

static void make_room(ws_arena *arena, size_t bytes)
{
    if (bytes > arena->newest->bytes - bytes_used(arena))
        add_chunk(arena, bytes);
}

__attribute__((noinline)) void arena_zero_ahead(ws_arena *arena, size_t bytes)
{
    make_room(arena, bytes);

    const size_t room = arena->newest->bytes - bytes_used(arena);
    uint8_t *const end = arena->free + MIN(bytes + ZEROED_AHEAD_BYTES, room);
    const size_t dirty_bytes = (size_t)(end - arena->zeroed_end);
    ASAN_UNPOISON_MEMORY_REGION(arena->zeroed_end, dirty_bytes);
    memset(arena->zeroed_end, 0, dirty_bytes);
    ASAN_POISON_MEMORY_REGION(arena->zeroed_end, dirty_bytes);
    arena->zeroed_end = end;
}

void *ws_arena_take(ws_arena *arena, size_t bytes)
{
    const size_t taken = padded(bytes);
    make_room(arena, taken);

    void *memory = arena->free;
    arena->free += taken;
    arena->zeroed_end = MAX(arena->zeroed_end, arena->free);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *ws_arena_alloc(ws_arena *arena, size_t bytes)
{
    return bump(arena, bytes);
}

void *ws_arena_grow(ws_arena *arena, const void *old, size_t old_bytes, size_t bytes)
{
    void *memory = old_bytes == bytes ? ws_arena_take(arena, bytes) : bump(arena, bytes);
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
    void *grown = ws_arena_take(arena, *capacity * item_bytes);
    return old_bytes ? memcpy(grown, items, old_bytes) : grown;
}
