/* The state of one sweep down a block. Nodes are numbered from 1 here, so that 0 is none. */
#ifndef WAVESMITH_KIT_DEPENDENCE_BUILDER_H
#define WAVESMITH_KIT_DEPENDENCE_BUILDER_H

#include <wavesmith/kit/dependences.h>

typedef WS_LIST(uint32_t) node_list;

typedef struct register_history {
    uint32_t writer;
    uint32_t readers; /* since the write; in builder->readings, plus 1 */
} register_history;

typedef struct reading {
    uint32_t node, earlier;
} reading;

/* Accesses to different spaces never overlap. */
typedef enum memory_space {
    SPACE_DEVICE,
    SPACE_SHARED,
    SPACE_PRIVATE,
    SPACE_SPILL_LANES,
    SPACE_COUNT,
} memory_space;

typedef struct memory_history {
    uint32_t gate;           /* comes after all earlier accesses, and before all later ones */
    node_list loads, stores; /* since the gate */
} memory_history;

typedef struct node_notes {
    uint32_t follower; /* the last node that needs no further edge from it */
    uint16_t latency;
    bool is_pure_valu;
} node_notes;

typedef struct edge {
    uint32_t from, to, latency;
} edge;

struct ws_dependence_builder {
    const ws_program *program;
    ws_arena *arena;
    uint32_t *definers; /* by value: its node, plus the nodes of all earlier graphs */
    uint32_t earlier_nodes;

    ws_dependence_graph graph;
    uint32_t node; /* whose predecessors are being found */
    WS_LIST(edge) edges;
    node_notes *notes; /* by node */

    register_history registers[WS_REG_COUNT];
    WS_LIST(reading) readings;
    node_list scc_clobbers; /* since the last write of scc that someone may read */
    memory_history spaces[SPACE_COUNT];
    uint32_t last_ordered; /* volatile access, atomic or barrier */
    uint32_t last_fence;
};

/* Makes the current node come after `node`, unless that is none. */
void follow_node(ws_dependence_builder *builder, uint32_t node, uint32_t latency);
void follow_nodes(ws_dependence_builder *builder, const node_list *nodes);
void order_memory(ws_dependence_builder *builder, const ws_instr *instr);

#endif
