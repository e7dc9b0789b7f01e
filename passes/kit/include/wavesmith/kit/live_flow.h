/* Liveness for programs under any pressure. The lists of liveness.h take blocks times live values,
 * which is linear only within the cap. The sets here share their common parts, so a block costs
 * only what it changes. Spillers use them, and the lists are made from them. */
#ifndef WAVESMITH_KIT_LIVE_FLOW_H
#define WAVESMITH_KIT_LIVE_FLOW_H

#include <wavesmith/kit/liveness.h>

WS_BEGIN_DECLS

/* The values that are live outside their own block. No others can be in a shared set. */
typedef struct ws_travellers {
    ws_value *values; /* by rank, which counts from 1 in rising order */
    uint32_t *ranks;  /* by value; 0 for one that stays in its block */
    uint32_t count;
    const ws_type *types; /* by value */
} ws_travellers;

/* A set that never changes, and is passed by value. All zero is the empty one. */
typedef struct ws_shared_set {
    struct ws_set_node *roots[WS_FILE_COUNT];
    ws_pressure pressure; /* of its members */
} ws_shared_set;

/* Takes logarithmic time. */
bool ws_shared_set_has(const ws_travellers *travellers, const ws_shared_set *set, ws_value value);
/* The set with or without some values, which may be in any order and repeat. */
ws_shared_set ws_shared_set_with(const ws_travellers *travellers, ws_arena *arena,
                                 ws_shared_set set, ws_value_set values);
ws_shared_set ws_shared_set_without(const ws_travellers *travellers, ws_arena *arena,
                                    ws_shared_set set, ws_value_set values);
/* The members of `set` in one file that `other` lacks, written to `room`. It passes over the parts
 * that the two share. */
ws_value_set ws_shared_set_difference(const ws_travellers *travellers, const ws_shared_set *set,
                                      const ws_shared_set *other, ws_file file, ws_value *room);
/* All members. */
ws_value_set ws_shared_set_list(const ws_travellers *travellers, ws_arena *arena,
                                const ws_shared_set *set);

typedef struct ws_live_flow {
    ws_liveness figures; /* all but the blocks' `in` and `out`, which are left empty */
    ws_travellers travellers;
    ws_shared_set *in, *out; /* by block index */
} ws_live_flow;

extern const ws_analysis ws_live_flow_analysis;

/* The cached analysis; see ws_analyze(). */
static inline const ws_live_flow *ws_get_live_flow(ws_program *program)
{
    return (const ws_live_flow *)ws_analyze(program, &ws_live_flow_analysis);
}

WS_END_DECLS

#endif
