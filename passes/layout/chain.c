/* Brings branches that span more than 16 bits into range without using a register. Stations are
 * opened along the code, which steps over them. A long branch goes to a hop in the furthest station
 * that it reaches: a block that only branches on. A hop may itself be long, and gets its turn. */
#include "layout.h"

#include <stdlib.h>

enum {
    STATION_SPACING = 8192,
    /* Leaves room for the stations and hops that the same call adds. */
    REACH = INT16_MAX - STATION_SPACING / 2,
};

typedef struct station {
    ws_instr *before;  /* the instruction that the station precedes */
    uint32_t position; /* of that instruction, in words */
    ws_block *resumed; /* the block that it starts, once the station is open */
    WS_LIST(ws_block *) hops;
} station;

typedef struct long_branch {
    ws_instr *branch;
    uint32_t position;
    uint32_t goal; /* the target's position */
    bool forward;
} long_branch;

typedef struct chainer {
    ws_arena *arena;
    ws_program *program;
    WS_LIST(station) stations;
    WS_LIST(long_branch) branches;
} chainer;

/* A station may not cut a clause, the branches that end a block, or the program's ending. */
static void plan_stations(chainer *c)
{
    uint32_t position = 0, due = STATION_SPACING, clause_left = 0;
    ws_encoded rest = *ws_get_encoded(c->program);

    WS_EACH_BLOCK(c->program, block) {
        WS_EACH_INSTR(block, instr) {
            const bool in_run = !instr->target && instr->prev && instr->prev->op == instr->op;
            const bool may_precede = in_run || !ws_op_has_kind(instr->op, WS_KIND_CONTROL);

            if (position >= due && !clause_left && may_precede) {
                WS_PUSH(c->arena, c->stations, (station){.before = instr, .position = position});
                due = position + STATION_SPACING;
            }
            clause_left = instr->op == WS_OP_S_CLAUSE ? instr->fields.immediate % 64 + 1U
                                                      : clause_left - (clause_left > 0);
            position += ws_encoded_step(&rest, instr);
        }
    }
}

/* Moves `first` and all after it, and the block's successors, to a new block that follows. */
static ws_block *split_block(ws_program *program, ws_instr *first)
{
    ws_block *block = first->block;
    ws_block *rest = ws_block_new(program, block);

    for (ws_instr *instr = first, *next = NULL; instr; instr = next) {
        next = instr->next;
        ws_instr_remove(instr);
        ws_instr_insert(rest, NULL, instr);
    }
    while (block->edges[WS_WAVE_EDGES].succ_count) {
        ws_block *succ = block->edges[WS_WAVE_EDGES].succs[0];

        ws_edge_remove(WS_WAVE_EDGES, block, succ);
        ws_edge_add(program, WS_WAVE_EDGES, rest, succ);
    }
    ws_edge_add(program, WS_WAVE_EDGES, block, rest);
    return rest;
}

static void open_station(ws_program *program, station *at)
{
    ws_builder builder = ws_at_end(program, at->before->block);

    at->resumed = split_block(program, at->before);
    /* On the chips with that bug, a branch between LDS and other memory is a hazard too. */
    if (ws_target_has(program->target, WS_BUG_BRANCH_OFFSET_3F))
        ws_build_control(&builder, WS_OP_S_WAITCNT_VSCNT, 0);
    ws_build_control(&builder, WS_OP_S_BRANCH, 0)->target = at->resumed;
}

static ws_block *hop_to(chainer *c, station *at, const long_branch *from)
{
    ws_block *target = from->branch->target;

    for (uint32_t i = 0; i < at->hops.count; i++) {
        if (at->hops.items[i]->last->target == target)
            return at->hops.items[i];
    }
    if (!at->resumed)
        open_station(c->program, at);

    ws_block *hop = ws_block_new(c->program, at->resumed->prev);
    ws_builder builder = ws_at_end(c->program, hop);

    ws_build_control(&builder, WS_OP_S_BRANCH, 0)->target = target;
    ws_edge_add(c->program, WS_WAVE_EDGES, hop, target);
    WS_PUSH(c->arena, at->hops, hop);
    if (llabs((int64_t)from->goal - at->position) > INT16_MAX)
        WS_PUSH(c->arena, c->branches,
                (long_branch){hop->last, at->position, from->goal, from->forward});
    return hop;
}

static station *furthest_station(const chainer *c, const long_branch *from)
{
    station *found = NULL;

    for (uint32_t i = 0; i < c->stations.count; i++) {
        station *at = &c->stations.items[from->forward ? i : c->stations.count - 1 - i];
        const int64_t ahead = (int64_t)at->position - from->position;
        const int64_t distance = from->forward ? ahead : -ahead;

        if (distance > 0 && distance <= REACH)
            found = at;
    }
    return found;
}

static bool chain(chainer *c, const long_branch *from)
{
    station *at = furthest_station(c, from);
    ws_instr *branch = from->branch;

    if (!at)
        return false;

    ws_block *hop = hop_to(c, at, from);

    ws_edge_remove(WS_WAVE_EDGES, branch->block, branch->target);
    ws_edge_add(c->program, WS_WAVE_EDGES, branch->block, hop);
    branch->target = hop;
    return true;
}

unsigned chain_long_branches(ws_context *context, ws_program *program)
{
    const uint32_t *starts = measure_blocks(context, program);
    chainer c = {.arena = ws_scratch(context), .program = program};
    unsigned count = 0;

    WS_EACH_BLOCK(program, block) {
        for (ws_instr *branch = ws_first_branch(block); branch; branch = branch->next) {
            const int64_t distance = branch_distance(starts, branch);

            if (distance < INT16_MIN || distance > INT16_MAX)
                WS_PUSH(c.arena, c.branches,
                        (long_branch){branch, starts[block->index + 1],
                                      starts[branch->target->index], distance > 0});
        }
    }
    if (c.branches.count)
        plan_stations(&c);
    for (uint32_t i = 0; i < c.branches.count; i++) {
        const long_branch next = c.branches.items[i]; /* the list grows */
        count += chain(&c, &next);
    }
    return count;
}
