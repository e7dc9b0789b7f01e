/* The live sets of random nests of loops and branches, against a plain search from each use. */
#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>
#include <wavesmith/builder.h>
#include <wavesmith/kit/live_flow.h>

enum {
    DEEPEST = 6,
    SEEDS = 40,
};

typedef struct maker {
    ws_builder at;
    GRand *random;
    int most_values;               /* in one block */
    WS_LIST(ws_operand) available; /* those whose definitions dominate the cursor */
    /* For each open loop, the blocks that jump out of it. */
    WS_LIST(ws_block *) breaks[DEEPEST];
    unsigned loops;
} maker;

static unsigned below(const maker *m, unsigned count)
{
    return (unsigned)g_rand_int_range(m->random, 0, (int)count);
}

static ws_operand any_value(const maker *m)
{
    return m->available.items[below(m, m->available.count)];
}

static void add_values(maker *m)
{
    for (unsigned left = below(m, m->most_values); left > 0; left--) {
        const ws_type type = below(m, 2) ? ws_scalar(32 << below(m, 3)) : ws_vector(32);
        const ws_operand made = WS_BUILD(&m->at, WS_OP_COPY, type, any_value(m));
        WS_PUSH(m->at.program->arena, m->available, made);
    }
}

static void start_block(maker *m, ws_block *pred)
{
    m->at.block = ws_block_new(m->at.program, NULL);
    ws_edge_add(m->at.program, WS_LANE_EDGES, pred, m->at.block);
}

static ws_block *end_block(maker *m, ws_op op)
{
    add_values(m);
    ws_build(&m->at, op, 0, 0);
    return m->at.block;
}

static void add_code(maker *m, unsigned depth);

/* One side, which may leave any number of loops. */
static void add_branch(maker *m, unsigned depth, unsigned loops_left)
{
    ws_block *fork = end_block(m, WS_OP_BRANCH);
    const uint32_t dominating = m->available.count;
    start_block(m, fork);
    add_code(m, depth + 1);
    ws_block *side = end_block(m, WS_OP_JUMP);
    m->available.count = dominating;
    start_block(m, fork);
    if (loops_left) {
        WS_PUSH(m->at.program->arena, m->breaks[m->loops - loops_left], side);
        return;
    }
    start_block(m, end_block(m, WS_OP_JUMP));
    ws_edge_add(m->at.program, WS_LANE_EDGES, side, m->at.block);
    m->available.count = dominating;
}

static void add_loop(maker *m, unsigned depth)
{
    ws_program *program = m->at.program;
    start_block(m, end_block(m, WS_OP_JUMP));
    ws_block *header = m->at.block;
    ws_instr *phi = ws_build_phi(program, header, WS_LANE_EDGES, ws_vector(32), 2);
    phi->srcs[0] = any_value(m);
    WS_PUSH(program->arena, m->available, phi->defs[0]);
    const uint32_t dominating = m->available.count;

    const unsigned level = m->loops++;
    m->breaks[level].count = 0;
    add_branch(m, DEEPEST, 1);
    add_code(m, depth + 1);
    phi->srcs[1] = any_value(m);
    ws_build_jump(&m->at, header);
    m->loops--;

    m->available.count = dominating;
    m->at.block = ws_block_new(program, NULL);
    for (uint32_t i = 0; i < m->breaks[level].count; i++)
        ws_edge_add(program, WS_LANE_EDGES, m->breaks[level].items[i], m->at.block);
}

static void add_code(maker *m, unsigned depth)
{
    for (unsigned left = depth < DEEPEST ? below(m, 3) + (depth == 0) : 0; left > 0; left--) {
        if (below(m, 2))
            add_loop(m, depth);
        else
            add_branch(m, depth, below(m, m->loops + 1));
    }
}

/* Each by block and then by value. */
typedef struct expected_sets {
    const ws_program *program;
    bool *in, *out;
} expected_sets;

static void mark_live(const expected_sets *sets, ws_value value, const ws_block *block, bool at_end)
{
    const size_t at = (size_t)block->index * sets->program->value_count + value;
    sets->out[at] |= at_end;
    if (sets->in[at] || sets->program->definitions[value]->block == block)
        return;
    sets->in[at] = true;
    WS_EACH_PRED(block, WS_LANE_EDGES, pred) {
        mark_live(sets, value, pred, true);
    }
}

static expected_sets search_from_uses(const ws_program *program)
{
    const size_t count = (size_t)program->blocks.count * program->value_count;
    const expected_sets sets = {program, WS_NEW_ARRAY(program->arena, bool, count),
                                WS_NEW_ARRAY(program->arena, bool, count)};
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            for (uint32_t i = 0; i < instr->src_count; i++) {
                const bool is_phi = ws_is_phi(instr);
                mark_live(&sets, instr->srcs[i].value,
                          is_phi ? block->edges[WS_LANE_EDGES].preds.items[i] : block, is_phi);
            }
        }
    }
    return sets;
}

static bool has_exactly(const ws_live_flow *flow, const ws_shared_set *set, ws_value_set list,
                        const bool *members)
{
    ws_pressure pressure = {{0}};
    uint32_t listed = 0;
    for (ws_value value = 1; value < flow->figures.value_count; value++) {
        if (ws_shared_set_has(&flow->travellers, set, value) != members[value])
            return false;
        if (!members[value])
            continue;
        if (listed == list.count || list.values[listed++] != value)
            return false;
        const ws_type type = flow->figures.types[value];
        pressure.of[ws_file_of(type)] += (int32_t)ws_weight(type);
    }
    return listed == list.count && memcmp(&pressure, &set->pressure, sizeof(pressure)) == 0;
}

static bool has_needs_of_stepping(ws_program *program, ws_live_set *live, const ws_block *block)
{
    const ws_block_liveness *known = &ws_get_liveness(program)->blocks[block->index];
    const ws_instr *instr = block->last;
    ws_live_set_start(live, block);
    for (uint32_t at = known->need_count; at-- > 0; instr = instr->prev) {
        const ws_pressure need = ws_live_set_step(live, instr);
        if (memcmp(&need, &known->needs[at], sizeof(need)) != 0)
            return false;
    }
    return true;
}

/* Returns the number of travellers. */
static uint32_t check_program(uint32_t seed, int most_values)
{
    ws_unit *unit = ws_unit_new(ws_target_find("gfx900"), 64);
    ws_program *program = ws_program_new(unit, "main", WS_STAGE_COMPUTE);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    maker m = {.at = ws_at_end(program, ws_block_new(program, NULL)),
               .random = random,
               .most_values = most_values};
    const ws_operand first = ws_build_value(&m.at, WS_OP_START, ws_scalar(32), 0, NULL);
    WS_PUSH(program->arena, m.available, first);
    add_code(&m, 0);
    end_block(&m, WS_OP_END);

    const expected_sets expected = search_from_uses(program);
    const ws_live_flow *flow = ws_get_live_flow(program);
    const ws_liveness *liveness = ws_get_liveness(program);
    ws_live_set live = ws_live_set_make(liveness, program->arena);
    WS_EACH_BLOCK(program, block) {
        const uint32_t at = block->index;
        const size_t row = (size_t)at * program->value_count;
        cr_assert(
            has_exactly(flow, &flow->in[at], liveness->blocks[at].in, expected.in + row) &&
                has_exactly(flow, &flow->out[at], liveness->blocks[at].out, expected.out + row) &&
                has_needs_of_stepping(program, &live, block),
            "seed %u, block %u", seed, at);
    }
    const uint32_t travellers = flow->travellers.count;
    ws_unit_free(unit);
    return travellers;
}

Test(liveness, is_exact_in_nests_with_far_exits)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        check_program(seed, 4);
}

Test(liveness, is_exact_in_sets_of_three_levels)
{
    uint32_t most = 0;
    for (uint32_t seed = 0; most <= 4096; seed++) {
        cr_assert_lt(seed, SEEDS);
        const uint32_t travellers = check_program(seed, 400);
        most = WS_MAX(most, travellers);
    }
}
