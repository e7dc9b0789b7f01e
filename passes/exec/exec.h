/* What the files of exec-masks share. */
#ifndef WAVESMITH_EXEC_H
#define WAVESMITH_EXEC_H

#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/ssa.h>
#include <wavesmith/pass.h>

/* How a block gets the lanes that wait for it. */
typedef enum gathering {
    GATHER_NOTHING,    /* none ever wait: they all arrive with the wave */
    GATHER_UNNEEDED,   /* the block only ends the program */
    GATHER_RESTORE,    /* they are all that ran `origin` */
    GATHER_OTHER_SIDE, /* they are those that `origin` branched here */
    GATHER_COLLECT,    /* each edge adds its lanes to a mask */
} gathering;

/* A boolean phi whose sources arrive at different times, and are collected like the lanes. */
typedef struct collected_phi {
    ws_instr *phi;
    ws_ssa_variable variable;
} collected_phi;

/* Everything that is decided about one block of the lane graph. */
typedef struct plan {
    ws_block *block;
    const ws_block *dominator;  /* the immediate one, if lanes wait anywhere */
    struct plan *first_waiting; /* the wave goes there when this block's lanes are gone */
    bool splits;

    gathering gathering;
    ws_block *guard;               /* the wave-only block before it, which sets exec */
    struct plan *origin;           /* see `gathering` */
    bool first_side_returns_whole; /* GATHER_OTHER_SIDE: exec still holds the first side's lanes */
    bool keeps_arrivals;           /* GATHER_COLLECT: lanes that come with the wave stay in exec */
    ws_ssa_variable waiting;       /* GATHER_COLLECT */
    WS_LIST(collected_phi) phis;

    bool saves_exec;
    const ws_block *restored_at; /* the last block that has this one as its GATHER_RESTORE origin */
    ws_operand saved;            /* exec at the block's end, before its branch */
    ws_operand condition;        /* of a branch that splits */
} plan;

typedef struct masking {
    ws_context *context;
    ws_program *program;
    ws_arena *arena;
    plan *plans; /* in block order */
    uint32_t plan_count;
    bool lanes_wait; /* else the wave graph is the lane graph */
    plan **plan_of;  /* by block index, for guards too */
} masking;

static inline plan *plan_of(const masking *state, const ws_block *block)
{
    return state->plan_of[block->index];
}

/* The successor of a branch that is not run first. */
static inline ws_block *later_successor(const ws_block *block)
{
    ws_block *const *succs = block->edges[WS_LANE_EDGES].succs;
    return succs[succs[0]->index < succs[1]->index ? 1 : 0];
}

/* plan.c: fills in the plans from the lane graph. */
void make_plans(masking *state);
/* wave_graph.c: adds the guards and the wave edges, and makes the terminators follow those. */
void build_wave_graph(masking *state);
/* masks.c: the instructions that move lanes in and out of exec. */
void emit_masks(masking *state);
/* scalars.c: makes the scalar values obey the wave graph. */
ws_status move_scalars_to_wave_graph(masking *state);

#endif
