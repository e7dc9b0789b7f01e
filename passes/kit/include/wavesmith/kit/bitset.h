/* Dense sets of small numbers, as arrays of words whose length the caller knows. */
#ifndef WAVESMITH_KIT_BITSET_H
#define WAVESMITH_KIT_BITSET_H

#include <wavesmith/arena.h>

typedef uint64_t ws_bitset;

/* The length of a set for the numbers below `bits`. */
static inline uint32_t ws_bitset_words(uint32_t bits)
{
    return ws_divide_up(bits, 64);
}

/* An empty set for the numbers below `bits`. */
static inline ws_bitset *ws_bitset_new(ws_arena *arena, uint32_t bits)
{
    return WS_NEW_ARRAY(arena, ws_bitset, ws_bitset_words(bits));
}

/* These three do not check that `bit` is within the set. */
static inline bool ws_bitset_has(const ws_bitset *set, uint32_t bit)
{
    return (set[bit / 64] >> (bit % 64)) & 1;
}

static inline void ws_bitset_add(ws_bitset *set, uint32_t bit)
{
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void ws_bitset_remove(ws_bitset *set, uint32_t bit)
{
    set[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

/* The first member that is at least `from`, or `bits` if there is none. */
static inline uint32_t ws_bitset_next(const ws_bitset *set, uint32_t bits, uint32_t from)
{
    for (; from < bits; from = (from | 63) + 1) {
        const uint64_t rest = set[from / 64] >> (from % 64);
        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
    }
    return bits;
}

#define WS_EACH_BIT(set, bits, bit)                                   \
    for (uint32_t bit = ws_bitset_next(set, bits, 0); (bit) < (bits); \
         (bit) = ws_bitset_next(set, bits, (bit) + 1))

/* The same for a 32-bit mask, which is read once, before the loop. */
#define WS_EACH_MASK_BIT(mask, bit)                                         \
    for (uint32_t bit##_rest = (mask), bit = 0;                             \
         bit##_rest && ((bit) = (uint32_t)__builtin_ctz(bit##_rest), true); \
         bit##_rest &= bit##_rest - 1)

#endif
