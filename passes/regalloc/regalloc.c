/* The stock register allocator. It plans one place for each value's whole life: fixed values first,
 * then vcc for short masks, then coalesced groups from the widest down, then all other values in
 * the order of their definitions. Each takes the lowest place that is free in all its ranges. If
 * some value finds none within the occupancy's limit, the kit splits live ranges to make room. */
#include "plan.h"

#include <stdlib.h>
#include <wavesmith/kit/loops.h>

enum {
    OPTION_PLAN,
};

static const ws_option options[] = {
    [OPTION_PLAN] = WS_OPTION_BOOL("plan", true, "look ahead; else take what is free at each step"),
    WS_OPTION_END,
};

/* Finds what every plan for the program starts from. */
static plan survey(ws_allocation *allocation)
{
    plan p = {
        .allocation = allocation,
        .ranges = ws_find_live_ranges(allocation),
        .column_bytes = {4, 4, 4},
        .widest = {4, 4, 4},
    };
    p.slices = slice_lives(allocation, &p.ranges);
    for (uint32_t i = 0; i < p.ranges.order.count; i++) {
        const ws_value value = p.ranges.order.items[i];
        const ws_shape *shape = &allocation->shapes[value];
        if (shape->bytes == 4 && shape->fixed == WS_NO_PLACE &&
            allocation->liveness->types[value].reg_class != WS_CLASS_MASK)
            continue;
        p.widest[shape->file] = WS_MAX(p.widest[shape->file], shape->written);
        p.column_bytes[shape->file] =
            WS_MIN(p.column_bytes[shape->file], WS_MIN(shape->bytes, shape->alignment));
        WS_PUSH(allocation->arena, p.specials, value);
    }
    return p;
}

static void start_plan(plan *p)
{
    ws_allocation *allocation = p->allocation;
    const uint32_t count = allocation->liveness->value_count;
    p->nodes = WS_NEW_ARRAY(allocation->arena, node, count);
    for (ws_value value = 0; value < count; value++) {
        p->nodes[value].head = value;
        allocation->wishes[value] = (ws_wish){WS_NO_PLACE, false};
    }
    for (unsigned file = 0; file < WS_FILE_COUNT; file++) {
        const unsigned places =
            file == WS_FILE_SCALAR ? WS_SCALAR_PLACES : allocation->limits[file];
        p->taken[file] = timeline_make(allocation->arena, p->slices, p->ranges.ticks[file], places,
                                       p->column_bytes[file]);
    }
    allocation->wishes_hold = true;
}

static bool try_place(plan *p, ws_value value, int place)
{
    if (!ws_place_allowed(p->allocation, value, place) ||
        !timeline_fits(&p->taken[p->allocation->shapes[value].file], value, (unsigned)place))
        return false;
    plan_place(p, value, place, false);
    return true;
}

static bool saves_exec(const ws_instr *instr)
{
    return ws_op_has_kind(instr->op, WS_KIND_SALU) && instr->src_count == 1 && ws_reads_exec(instr);
}

/* Compares, carries and selects are half as long with vcc. Going backward, each mask that still
 * fits is the one that starts last, which fits the greatest number. */
static void hand_out_vcc(plan *p, ws_isa_kind defined_by)
{
    const ws_allocation *allocation = p->allocation;
    for (uint32_t i = p->specials.count; i-- > 0;) {
        const ws_value value = p->specials.items[i];
        if (allocation->liveness->types[value].reg_class != WS_CLASS_MASK ||
            p->nodes[value].grouped)
            continue;
        const ws_instr *definition = allocation->program->definitions[value];
        if (ws_op_has_kind(definition->op, defined_by) && !saves_exec(definition))
            try_place(p, value, WS_PLACE_VCC);
    }
}

static bool place_members(plan *p, const member *members, const group *shape)
{
    const ws_file file = p->allocation->shapes[members->value].file;
    const timeline *line = &p->taken[file];
    const int last = p->allocation->limits[file] - shape->bytes;
    for (int start = shape->residue; start <= last; start += shape->alignment) {
        const int found = timeline_search(line, members->value, start + members->offset,
                                          shape->alignment, last + members->offset);
        if (found < 0)
            return false;
        start = found - members->offset;

        uint32_t fitting = 1;
        while (fitting < shape->count && timeline_fits(line, members[fitting].value,
                                                       (unsigned)(start + members[fitting].offset)))
            fitting++;
        if (fitting < shape->count)
            continue;
        for (uint32_t i = 0; i < shape->count; i++)
            plan_place(p, members[i].value, start + members[i].offset, shape->count > 1);
        return true;
    }
    return false;
}

/* A group lists each family together, its head first. */
static void place_families_apart(plan *p, const group *whole)
{
    member *const end = &p->members.items[whole->first + whole->count];
    for (member *first = &p->members.items[whole->first]; first != end;) {
        const ws_shape *head = &p->allocation->shapes[first->value];
        group family = {.bytes = head->written, .alignment = head->alignment};
        EACH_KIN(p, first->value, value)
        {
            first[family.count++].offset = p->nodes[value].offset;
        }
        if (!place_members(p, first, &family))
            p->allocation->wishes_hold = false;
        first += family.count;
    }
}

static int compare_groups(const void *first, const void *second)
{
    const group *a = first;
    const group *b = second;
    if (a->bytes != b->bytes)
        return b->bytes - a->bytes;
    if (a->birth != b->birth)
        return a->birth < b->birth ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static void place_groups(plan *p)
{
    if (p->groups.count)
        qsort(p->groups.items, p->groups.count, sizeof(group), compare_groups);
    for (uint32_t i = 0; i < p->groups.count; i++) {
        const group *next = &p->groups.items[i];
        if (!place_members(p, &p->members.items[next->first], next))
            place_families_apart(p, next);
    }
}

/* A wide value needs a place before the narrow ones break the free registers up. */
static void group_wide_values(plan *p)
{
    for (uint32_t i = 0; i < p->specials.count; i++) {
        const ws_value value = p->specials.items[i];
        const ws_shape *shape = &p->allocation->shapes[value];
        if (p->nodes[value].grouped || shape->bytes <= 4)
            continue;
        const uint32_t birth = p->ranges.ranges.items[value].start;
        WS_PUSH(p->allocation->arena, p->groups,
                (group){p->members.count, 1, birth, shape->bytes, shape->alignment, 0});
        WS_PUSH(p->allocation->arena, p->members, (member){value, 0});
        p->nodes[value].grouped = true;
    }
}

/* In its addend's register, a multiply-add has a short encoding. */
static bool try_addend(plan *p, ws_value value)
{
    const ws_instr *instr = p->allocation->program->definitions[value];
    if (instr->op != WS_OP_V_FMA_F32 && instr->op != WS_OP_V_FMA_F16 &&
        instr->op != WS_OP_V_MAD_F32)
        return false;
    const ws_operand addend = instr->srcs[2];
    return ws_is_value(addend) && addend.reg_class == instr->defs[0].reg_class &&
           try_place(p, value, p->allocation->wishes[addend.value].place);
}

static void place_the_rest(plan *p)
{
    for (uint32_t i = 0; i < p->ranges.order.count; i++) {
        const ws_value value = p->ranges.order.items[i];
        if (p->nodes[value].grouped || try_addend(p, value))
            continue;
        const ws_shape *shape = &p->allocation->shapes[value];
        const int place = timeline_search(&p->taken[shape->file], value, 0, shape->alignment,
                                          p->allocation->limits[shape->file] - shape->written);
        if (place < 0)
            p->allocation->wishes_hold = false;
        else
            plan_place(p, value, place, false);
    }
}

static void make_plan(plan p, bool overlaps)
{
    p.overlaps = overlaps;
    start_plan(&p);
    coalesce(&p);
    hand_out_vcc(&p, WS_KIND_VALU);
    hand_out_vcc(&p, WS_KIND_SALU);
    group_wide_values(&p);
    place_groups(&p);
    place_the_rest(&p);
}

static ws_status run(ws_context *context, ws_program *program)
{
    ws_allocation *allocation = ws_allocation_begin(program, ws_scratch(context));
    if (ws_option_bool(context, OPTION_PLAN)) {
        const plan blank = survey(allocation);
        make_plan(blank, true);
        /* When values have to move, each needs a place of its own. */
        if (!allocation->wishes_hold)
            make_plan(blank, false);
    }
    ws_statistic(context, "short-plans", !allocation->wishes_hold);
    return ws_allocation_finish(context, allocation);
}

WS_DEFINE_PASS(.name = "regalloc", .summary = "give every value a register, with few copies",
               .options = options, .required = "virtual masks pressure", .provided = "allocated",
               .invalidated = "virtual", .preserved = ws_control_flow_analyses, .run = run);
