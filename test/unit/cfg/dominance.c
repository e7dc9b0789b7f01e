/* The dominators of random graphs, against the definition. */
#include <criterion/criterion.h>
#include <glib.h>
#include <wavesmith/kit/dominance.h>

enum {
    BLOCKS = 120,
    SEEDS = 30,
};

/* Most edges are short, which makes the tree deep. Some blocks are left unreachable. */
static ws_program *random_graph(ws_unit *unit, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    ws_program *program = ws_program_new(unit, "main", WS_STAGE_COMPUTE);
    for (unsigned i = 0; i < BLOCKS; i++)
        ws_block_new(program, NULL);
    WS_EACH_BLOCK(program, block) {
        for (unsigned side = 0; side < 2; side++) {
            const int reach = g_rand_int_range(random, 0, 40) == 0 ? BLOCKS : 2;
            const uint32_t to = block->index + 1 + (uint32_t)g_rand_int_range(random, 0, reach);
            if (to < BLOCKS)
                ws_edge_add(program, WS_LANE_EDGES, block, program->blocks.items[to]);
        }
    }
    return program;
}

/* `closed` may be NULL. */
static void find_reachable(const ws_program *program, const ws_block *closed, bool reached[BLOCKS])
{
    WS_EACH_BLOCK(program, block) {
        bool is_reached = block == program->first;
        WS_EACH_PRED(block, WS_LANE_EDGES, pred) {
            is_reached |= reached[pred->index];
        }
        reached[block->index] = is_reached && block != closed;
    }
}

static void check_graph(ws_program *program, uint32_t seed)
{
    const ws_dominance *dominance = ws_get_dominance(program, WS_LANE_EDGES);
    bool reachable[BLOCKS] = {false}, still_reachable[BLOCKS] = {false};
    find_reachable(program, NULL, reachable);
    unsigned wrong = 0;
    WS_EACH_BLOCK(program, gate) {
        find_reachable(program, gate, still_reachable);
        WS_EACH_BLOCK(program, block) {
            wrong += reachable[block->index] &&
                     ws_dominates(dominance, gate, block) == still_reachable[block->index];
        }
    }
    cr_expect_eq(wrong, 0, "seed %u", seed);
}

Test(dominance, holds_where_no_other_way_leads)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        ws_unit *unit = ws_unit_new(ws_target_find("gfx1100"), 64);
        check_graph(random_graph(unit, seed), seed);
        ws_unit_free(unit);
    }
}
