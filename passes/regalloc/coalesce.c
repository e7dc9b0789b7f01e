/* Groups grow one at a time along affinities, those in the deepest loops first. A family joins if
 * its ranges are free in a timeline that holds the group so far, so an affinity costs one test
 * however large the group is. */
#include "plan.h"

enum {
    PRIORITIES = 8,
    /* How much wider than its widest value a group may be, in bytes. */
    OVERHANG = 12,
};

/* A family that would like its head at `place`. */
typedef struct candidate {
    ws_value head;
    int place;
} candidate;

typedef struct queue {
    WS_LIST(candidate) waiting;
    uint32_t done;
} queue;

/* A clan is a set of values that copies, packs and splits connect. Only they can overlap. */
typedef struct clan_node {
    ws_value parent; /* 0 for the root */
    ws_value next;   /* in the list of the clan's values in the growing group */
    int16_t place;   /* in that group */

    /* In the root: that list, if `group` is the number of the growing one. */
    ws_value first;
    uint32_t group;
} clan_node;

typedef struct coalescer {
    plan *plan;
    const ws_shape *shapes;
    ws_arena *arena;
    timeline drafts[WS_FILE_COUNT]; /* for groups that have no place yet; empty between them */
    clan_node *clans;               /* by value */
    queue queues[PRIORITIES];
    unsigned busy_queues; /* a bit for each */
    WS_LIST(ws_value) seeds[PRIORITIES];

    /* The growing group. A fixed one grows in the plan's own timeline. */
    uint32_t number;
    bool fixed;
    uint32_t drafted; /* the end of those of plan.members that are marked in the draft */
    int low, high, widest;
    unsigned alignment, residue; /* of the distance by which it will be shifted */
} coalescer;

static clan_node *clan_of(const coalescer *c, ws_value value)
{
    while (c->clans[value].parent) {
        const ws_value parent = c->clans[value].parent;
        if (c->clans[parent].parent)
            c->clans[value].parent = c->clans[parent].parent;
        value = parent;
    }
    return &c->clans[value];
}

static void unite_clans(const coalescer *c, const ws_affinity *affinity)
{
    const ws_instr *instr = c->plan->allocation->program->definitions[affinity->result];
    if (!c->plan->overlaps || affinity->kind == WS_AFFINITY_TIE || ws_is_phi(instr))
        return;
    const clan_node *source = clan_of(c, affinity->source);
    clan_node *result = clan_of(c, affinity->result);
    if (source != result)
        result->parent = (ws_value)(source - c->clans);
}

static bool is_inseparable(const plan *p, const ws_affinity *affinity)
{
    const ws_shape *source = &p->allocation->shapes[affinity->source];
    const ws_shape *result = &p->allocation->shapes[affinity->result];
    const node *parent = &p->nodes[affinity->source];
    const ws_shape *head = &p->allocation->shapes[parent->head];
    const int offset = parent->offset + affinity->offset;
    if (affinity->kind == WS_AFFINITY_COPY || result->fixed != WS_NO_PLACE ||
        (offset & (result->alignment - 1)) != 0 || result->alignment > head->alignment ||
        affinity->offset + result->written > source->bytes)
        return false;
    return p->overlaps || !ws_is_live_at(&p->ranges, affinity->source,
                                         p->ranges.ranges.items[affinity->result].start);
}

static void adopt(plan *p, const ws_affinity *affinity)
{
    node *parent = &p->nodes[affinity->source];
    node *child = &p->nodes[affinity->result];
    child->head = parent->head;
    child->offset = (int16_t)(parent->offset + affinity->offset);
    child->kin = parent->kin;
    parent->kin = affinity->result;
}

static void add_link(plan *p, ws_value from, ws_value to, int offset, uint8_t priority)
{
    p->links.items[p->links.count] = (link){to, p->nodes[from].links, (int16_t)offset, priority};
    p->nodes[from].links = p->links.count++;
}

static void build_graph(coalescer *c)
{
    plan *p = c->plan;
    const ws_affinities affinities = ws_find_affinities(p->allocation);
    WS_RESERVE(c->arena, p->links, 2 * affinities.count + 1);
    p->links.count = 1; /* so that 0 is none */
    for (uint32_t i = 0; i < affinities.count; i++) {
        const ws_affinity *affinity = &affinities.items[i];
        const uint8_t priority = WS_MIN(affinity->depth, PRIORITIES - 1);
        WS_PUSH(c->arena, c->seeds[priority], affinity->result);
        unite_clans(c, affinity);
        if (is_inseparable(p, affinity)) {
            adopt(p, affinity);
            continue;
        }
        if (affinity->kind == WS_AFFINITY_TIE)
            p->allocation->wishes_hold = false;
        add_link(p, affinity->source, affinity->result, affinity->offset, priority);
        add_link(p, affinity->result, affinity->source, -affinity->offset, priority);
    }
}

static void invite_neighbours(coalescer *c, candidate joined)
{
    const plan *p = c->plan;
    EACH_KIN(p, joined.head, value)
    {
        const int place = joined.place + p->nodes[value].offset;
        for (uint32_t at = p->nodes[value].links; at; at = p->links.items[at].next) {
            const link *to = &p->links.items[at];
            const node *other = &p->nodes[to->other];
            if (other->grouped)
                continue;
            WS_PUSH(c->arena, c->queues[to->priority].waiting,
                    (candidate){other->head, place + to->offset - other->offset});
            c->busy_queues |= 1U << to->priority;
        }
    }
}

static void mark_clan(const coalescer *c, timeline *line, const clan_node *root, bool taken)
{
    for (ws_value value = root->first; value; value = c->clans[value].next)
        timeline_mark(line, value, (unsigned)c->clans[value].place, taken);
}

/* The timeline cannot tell whose bits it holds. So the newcomer is compared with each value of its
 * clan, and with the timeline for all others. */
static bool value_fits(const coalescer *c, timeline *line, member newcomer)
{
    if (timeline_fits(line, newcomer.value, (unsigned)newcomer.offset))
        return true;
    const clan_node *root = clan_of(c, newcomer.value);
    if (root->group != c->number)
        return false;
    for (ws_value value = root->first; value; value = c->clans[value].next) {
        if (!may_overlap(c->plan, newcomer, (member){value, c->clans[value].place}))
            return false;
    }
    mark_clan(c, line, root, false);
    const bool fits = timeline_fits(line, newcomer.value, (unsigned)newcomer.offset);
    mark_clan(c, line, root, true);
    return fits;
}

static member member_of(const plan *p, candidate family, ws_value value)
{
    return (member){value, (int16_t)(family.place + p->nodes[value].offset)};
}

static bool family_fits(const coalescer *c, timeline *line, candidate family)
{
    EACH_KIN(c->plan, family.head, value)
    {
        if (!value_fits(c, line, member_of(c->plan, family, value)))
            return false;
    }
    return true;
}

static void enrol_in_clan(const coalescer *c, member newcomer)
{
    clan_node *root = clan_of(c, newcomer.value);
    c->clans[newcomer.value].next = root->group == c->number ? root->first : 0;
    c->clans[newcomer.value].place = newcomer.offset;
    root->first = newcomer.value;
    root->group = c->number;
}

static bool place_family(const coalescer *c, candidate family)
{
    plan *p = c->plan;
    if (!family_fits(c, &p->taken[c->shapes[family.head].file], family))
        return false;
    EACH_KIN(p, family.head, value)
    {
        const member placed = member_of(p, family, value);
        plan_place(p, value, placed.offset, true);
        enrol_in_clan(c, placed);
    }
    return true;
}

/* A member is marked only once there is a newcomer to be tested against it. */
static bool fits_draft(coalescer *c, candidate family)
{
    const plan *p = c->plan;
    const ws_shape *shape = &c->shapes[family.head];
    timeline *draft = &c->drafts[shape->file];
    const int width = WS_MAX(c->high, family.place + shape->written) - WS_MIN(c->low, family.place);
    const unsigned common = WS_MIN(c->alignment, shape->alignment);
    if (width > WS_MAX(c->widest, shape->written) + OVERHANG ||
        ((family.place + c->residue) & (common - 1)) != 0)
        return false;

    for (; c->drafted < p->members.count; c->drafted++) {
        const member *m = &p->members.items[c->drafted];
        timeline_mark(draft, m->value, (unsigned)m->offset, true);
        enrol_in_clan(c, *m);
    }
    return family_fits(c, draft, family);
}

static void join_draft(coalescer *c, candidate family)
{
    plan *p = c->plan;
    const ws_shape *shape = &c->shapes[family.head];
    c->low = WS_MIN(c->low, family.place);
    c->high = WS_MAX(c->high, family.place + shape->written);
    c->widest = WS_MAX(c->widest, shape->written);
    if (shape->alignment > c->alignment) {
        c->alignment = shape->alignment;
        c->residue = (unsigned)-family.place & (shape->alignment - 1U);
    }
    EACH_KIN(p, family.head, value)
    {
        p->nodes[value].grouped = true;
        WS_PUSH(c->arena, p->members, member_of(p, family, value));
    }
}

static bool join(coalescer *c, candidate family)
{
    if (c->plan->nodes[family.head].grouped || c->shapes[family.head].fixed != WS_NO_PLACE)
        return false;
    if (c->fixed)
        return ws_place_allowed(c->plan->allocation, family.head, family.place) &&
               place_family(c, family);
    if (!fits_draft(c, family))
        return false;
    join_draft(c, family);
    return true;
}

static void grow(coalescer *c)
{
    while (c->busy_queues) {
        const unsigned priority = 31 - (unsigned)__builtin_clz(c->busy_queues);
        queue *q = &c->queues[priority];
        const candidate family = q->waiting.items[q->done++];
        if (q->done == q->waiting.count) {
            q->done = q->waiting.count = 0;
            c->busy_queues &= ~(1U << priority);
        }
        if (join(c, family))
            invite_neighbours(c, family);
    }
}

/* The parts of a fixed value may outlive it, and be in the way of a later one. */
static void place_fixed(coalescer *c)
{
    plan *p = c->plan;
    c->number++;
    c->fixed = true;
    for (uint32_t i = 0; i < p->specials.count; i++) {
        const candidate family = {p->specials.items[i], c->shapes[p->specials.items[i]].fixed};
        if (family.place == WS_NO_PLACE)
            continue;
        if (place_family(c, family)) {
            invite_neighbours(c, family);
        } else {
            p->allocation->wishes_hold = false;
            EACH_KIN(p, family.head, value)
            {
                p->nodes[value].grouped = true;
            }
        }
    }
    grow(c);
    c->fixed = false;
}

static int draft_middle(const plan *p, ws_file file)
{
    return (int)ws_round_up(p->widest[file] + OVERHANG, 16);
}

static void form_group(coalescer *c, ws_value head)
{
    plan *p = c->plan;
    const ws_file file = c->shapes[head].file;
    const candidate seed = {head, draft_middle(p, file)};
    group formed = {.first = p->members.count, .birth = UINT32_MAX};
    c->low = c->high = seed.place;
    c->number++;
    c->drafted = formed.first;
    c->widest = 0;
    c->alignment = 1;
    c->residue = 0;
    join_draft(c, seed);
    invite_neighbours(c, seed);
    grow(c);

    formed.count = p->members.count - formed.first;
    formed.bytes = (uint16_t)(c->high - c->low);
    formed.alignment = (uint8_t)c->alignment;
    formed.residue = (uint8_t)(((unsigned)c->low + c->residue) % c->alignment);
    for (uint32_t i = formed.first; i < p->members.count; i++) {
        member *m = &p->members.items[i];
        if (i < c->drafted)
            timeline_mark(&c->drafts[file], m->value, (unsigned)m->offset, false);
        m->offset = (int16_t)(m->offset - c->low);
        formed.birth = WS_MIN(formed.birth, p->ranges.ranges.items[m->value].start);
    }
    WS_PUSH(c->arena, p->groups, formed);
}

void coalesce(plan *p)
{
    coalescer c = {.plan = p, .shapes = p->allocation->shapes, .arena = p->allocation->arena};
    for (unsigned file = 0; file < WS_FILE_COUNT; file++)
        c.drafts[file] =
            timeline_make(c.arena, p->slices, p->ranges.ticks[file],
                          2 * (unsigned)draft_middle(p, (ws_file)file), p->column_bytes[file]);
    c.clans = WS_NEW_ARRAY(c.arena, clan_node, p->allocation->liveness->value_count);
    build_graph(&c);
    place_fixed(&c);

    for (int priority = PRIORITIES - 1; priority >= 0; priority--) {
        for (uint32_t i = 0; i < c.seeds[priority].count; i++) {
            const node *seed = &p->nodes[c.seeds[priority].items[i]];
            if (!seed->grouped)
                form_group(&c, seed->head);
        }
    }
}
