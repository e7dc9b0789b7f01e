/* A plan gives each value one place for its whole life, as far as that is possible.
 *
 * A family is a set of values that are never parted: a wide value and the parts that it is split
 * into, or a tied source and its result. A group is a set of families that share registers. */
#ifndef WAVESMITH_REGALLOC_PLAN_H
#define WAVESMITH_REGALLOC_PLAN_H

#include "timeline.h"

typedef struct node {
    ws_value head;  /* of its family, whose room holds all the others */
    ws_value kin;   /* the next in the family, or 0 */
    uint32_t links; /* its first link, or 0 */
    int16_t offset; /* from the head */
    bool grouped;   /* in a group, or placed */
} node;

/* One direction of an affinity between two families. */
typedef struct link {
    ws_value other;
    uint32_t next;
    int16_t offset; /* of the other value, from this one */
    uint8_t priority;
} link;

typedef struct member {
    ws_value value;
    int16_t offset; /* from the group's start */
} member;

typedef struct group {
    uint32_t first, count; /* in plan.members */
    uint32_t birth;
    uint16_t bytes;
    uint8_t alignment, residue; /* the start, modulo the alignment, must be the residue */
} group;

typedef struct plan {
    ws_allocation *allocation;
    ws_live_ranges ranges;
    const slice *slices;
    /* The fixed, wide and narrow values and the masks, as they are defined. */
    WS_LIST(ws_value) specials;
    bool overlaps; /* whether live values with the same contents may share a place */
    timeline taken[WS_FILE_COUNT];
    unsigned column_bytes[WS_FILE_COUNT];
    unsigned widest[WS_FILE_COUNT];

    node *nodes; /* by value */
    WS_LIST(link) links;
    WS_LIST(member) members;
    WS_LIST(group) groups;
} plan;

#define EACH_KIN(p, first, value) \
    for (ws_value value = (first); (value) != 0; (value) = (p)->nodes[value].kin)

static inline void plan_place(plan *p, ws_value value, int place, bool firm)
{
    timeline_mark(&p->taken[p->allocation->shapes[value].file], value, (unsigned)place, true);
    p->allocation->wishes[value] = (ws_wish){(ws_place)place, firm};
    p->nodes[value].grouped = true;
}

/* Whether two values may be at these offsets, going by their ranges and contents. */
bool may_overlap(const plan *p, member a, member b);

/* Places the fixed values and what can join them, and forms groups of the other values that have
 * affinities. */
void coalesce(plan *p);

#endif
