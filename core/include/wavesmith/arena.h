/* Memory that is handed out by moving a pointer and given back all at once. */
#ifndef WAVESMITH_ARENA_H
#define WAVESMITH_ARENA_H

#include <wavesmith/hw/base.h>

WS_BEGIN_DECLS

typedef struct ws_arena ws_arena;

/* An empty arena, for one thread at a time. */
ws_arena *ws_arena_new(void);
/* Frees the arena and all that came from it. */
void ws_arena_free(ws_arena *arena);
/* Gives back everything, and keeps the largest chunk for what comes next. */
void ws_arena_reset(ws_arena *arena);

/* Zeroed and aligned to 8 bytes; never NULL. */
__attribute__((malloc, returns_nonnull)) void *ws_arena_alloc(ws_arena *arena, size_t bytes);
/* The same, but not zeroed, so that what stays unused costs nothing. */
__attribute__((malloc, returns_nonnull)) void *ws_arena_take(ws_arena *arena, size_t bytes);
/* A new allocation of `bytes` that starts with a copy of `old_bytes` from `old`. */
__attribute__((returns_nonnull)) void *ws_arena_grow(ws_arena *arena, const void *old,
                                                     size_t old_bytes, size_t bytes);
/* A copy that lives in the arena. */
char *ws_arena_strdup(ws_arena *arena, const char *text);

#define WS_NEW(arena, type) ((type *)ws_arena_alloc(arena, sizeof(type)))
#define WS_NEW_ARRAY(arena, type, count) ((type *)ws_arena_alloc(arena, sizeof(type) * (count)))

/* A growing array. All zero is an empty one. */
#define WS_LIST(type)             \
    struct {                      \
        __typeof__(type) *items;  \
        uint32_t count, capacity; \
    }

/* Makes room, which is not zeroed, for one more item; for WS_PUSH. */
void *ws_list_grow(ws_arena *arena, const void *items, uint32_t *capacity, size_t item_bytes);

/* Appends its last argument, which must not read the list's count. */
#define WS_PUSH(arena, list, ...)                                                             \
    ((void)((list).count == (list).capacity &&                                                \
            ((list).items = (__typeof__((list).items))ws_list_grow(                           \
                 arena, (list).items, &(list).capacity, sizeof(__typeof__(*(list).items))))), \
     (void)((list).items[(list).count++] = (__VA_ARGS__)))

/* Gives an empty list room for so many items, not zeroed, which spares it growing step by step. */
#define WS_RESERVE(arena, list, room)                               \
    ((void)((list).capacity = (room)),                              \
     (void)((list).items = (__typeof__((list).items))ws_arena_take( \
                arena, (list).capacity * sizeof(__typeof__(*(list).items)))))

/* Just past the last item. */
#define WS_LIST_END(list) WS_END((list).items, (list).count)

#define WS_POP(list) ((list).items[--(list).count])

WS_END_DECLS

#endif
