/* A shared set has a radix tree for each file, with a bit for each rank. A change copies the path
 * to its bit and shares all other nodes. An empty subtree is NULL. */
#include <wavesmith/kit/bitset.h>
#include <wavesmith/kit/live_flow.h>

#include "pressure.h"

enum {
    FANOUT_BITS = 3,
    FANOUT = 1 << FANOUT_BITS,
    WORD_SHIFT = 6,
    LEAF_RANKS = FANOUT << WORD_SHIFT,
};

/* A node's *shift* is the logarithm of the ranks under each of its branches. */
typedef struct ws_set_node {
    union {
        struct ws_set_node *children[FANOUT];
        ws_bitset words[FANOUT]; /* of a leaf */
    };
    uint32_t count;
    uint32_t branches; /* a bit for each that is not empty */
} node;

static const node no_members;

static const node *or_empty(const node *tree)
{
    return tree ? tree : &no_members;
}

static unsigned root_shift(const ws_travellers *travellers)
{
    const unsigned highest_bit = 31 - (unsigned)__builtin_clz(travellers->count | 1U << WORD_SHIFT);
    return highest_bit - highest_bit % FANOUT_BITS;
}

static bool has_rank(const node *tree, unsigned shift, uint32_t rank)
{
    for (; tree && shift > WORD_SHIFT; shift -= FANOUT_BITS)
        tree = tree->children[(rank >> shift) % FANOUT];
    return tree && ws_bitset_has(tree->words, rank % LEAF_RANKS);
}

bool ws_shared_set_has(const ws_travellers *travellers, const ws_shared_set *set, ws_value value)
{
    const uint32_t rank = travellers->ranks[value];
    return rank &&
           has_rank(set->roots[ws_file_of(travellers->types[value])], root_shift(travellers), rank);
}

static inline void mark_branch(node *tree, unsigned branch, bool has_members)
{
    tree->branches = (tree->branches & ~(1U << branch)) | (unsigned)has_members << branch;
}

/* Turns one bit over. A node that `original` does not have is new, and is changed in place. */
static inline void flip(ws_arena *arena, node **link, const node *original, unsigned shift,
                        uint32_t rank, int change)
{
    for (;; shift -= FANOUT_BITS) {
        if (!*link || *link == original) {
            node *copy = WS_NEW(arena, node);
            *copy = *or_empty(*link);
            *link = copy;
        }
        node *own = *link;
        own->count += (uint32_t)change;
        if (own->count == 0) {
            *link = NULL;
            return;
        }
        const unsigned branch = (rank >> shift) % FANOUT;
        if (shift == WORD_SHIFT) {
            own->words[branch] ^= UINT64_C(1) << rank % 64;
            mark_branch(own, branch, own->words[branch] != 0);
            return;
        }
        link = &own->children[branch];
        mark_branch(own, branch, change > 0 || (*link)->count > 1);
        original = or_empty(original)->children[branch];
    }
}

static inline ws_shared_set changed(const ws_travellers *travellers, ws_arena *arena,
                                    const ws_shared_set *original, ws_value_set values, bool adds)
{
    const unsigned shift = root_shift(travellers);
    const int change = adds ? 1 : -1;
    ws_shared_set set = *original;
    for (uint32_t i = 0; i < values.count; i++) {
        const uint32_t rank = travellers->ranks[values.values[i]];
        const ws_type type = travellers->types[values.values[i]];
        const ws_file file = ws_file_of(type);
        if (has_rank(set.roots[file], shift, rank) != adds) {
            flip(arena, &set.roots[file], original->roots[file], shift, rank, change);
            add_weight(&set.pressure, type, change);
        }
    }
    return set;
}

ws_shared_set ws_shared_set_with(const ws_travellers *travellers, ws_arena *arena,
                                 ws_shared_set set, ws_value_set values)
{
    return changed(travellers, arena, &set, values, true);
}

ws_shared_set ws_shared_set_without(const ws_travellers *travellers, ws_arena *arena,
                                    ws_shared_set set, ws_value_set values)
{
    return changed(travellers, arena, &set, values, false);
}

/* These three are given the values from their first rank on, and return the end of their output. */
static ws_value *list_word(ws_bitset word, const ws_value *values, ws_value *out)
{
    for (; word; word &= word - 1)
        *out++ = values[__builtin_ctzll(word)];
    return out;
}

static ws_value *list_difference(const node *tree, const node *other, unsigned shift,
                                 const ws_value *values, ws_value *out)
{
    other = or_empty(other);
    WS_EACH_MASK_BIT(tree->branches, i) {
        const ws_value *below = values + ((size_t)i << shift);
        if (shift == WORD_SHIFT)
            out = list_word(tree->words[i] & ~other->words[i], below, out);
        else if (tree->children[i] != other->children[i])
            out = list_difference(tree->children[i], other->children[i], shift - FANOUT_BITS, below,
                                  out);
    }
    return out;
}

static ws_value *list_files(const node *a, const node *b, const node *c, unsigned shift,
                            const ws_value *values, ws_value *out)
{
    WS_EACH_MASK_BIT(a->branches | b->branches | c->branches, i) {
        const ws_value *below = values + ((size_t)i << shift);
        if (shift == WORD_SHIFT)
            out = list_word(a->words[i] | b->words[i] | c->words[i], below, out);
        else
            out = list_files(or_empty(a->children[i]), or_empty(b->children[i]),
                             or_empty(c->children[i]), shift - FANOUT_BITS, below, out);
    }
    return out;
}

ws_value_set ws_shared_set_difference(const ws_travellers *travellers, const ws_shared_set *set,
                                      const ws_shared_set *other, ws_file file, ws_value *room)
{
    const node *tree = set->roots[file];
    if (!tree || tree == other->roots[file])
        return (ws_value_set){room, 0};
    const ws_value *end =
        list_difference(tree, other->roots[file], root_shift(travellers), travellers->values, room);
    return (ws_value_set){room, (uint32_t)(end - room)};
}

ws_value_set ws_shared_set_list(const ws_travellers *travellers, ws_arena *arena,
                                const ws_shared_set *set)
{
    ws_value_set list = {0};
    for (unsigned file = 0; file < WS_FILE_COUNT; file++)
        list.count += or_empty(set->roots[file])->count;
    list.values = ws_arena_take(arena, list.count * sizeof(ws_value));
    list_files(or_empty(set->roots[0]), or_empty(set->roots[1]), or_empty(set->roots[2]),
               root_shift(travellers), travellers->values, list.values);
    return list;
}
