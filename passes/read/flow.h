/* Functions and their blocks. */
#ifndef READ_FLOW_H
#define READ_FLOW_H

#include "reader.h"

/* Control that has left an IR block for a place that is not translated yet. */
typedef struct departure {
    ws_block *from;
    enum {
        BY_JUMP, /* `from` has no terminator yet */
        BY_TRUE_SIDE,
        BY_FALSE_SIDE,
    } way;
    const ws_operand *carried; /* the parts of the destination's phis, or of a returned value */
} departure;

typedef struct destination {
    WS_LIST(departure) departures;
    uint32_t part_count; /* that each carries */
} destination;

typedef struct block {
    struct function *function;
    uint32_t id;
    uint32_t start;      /* the offsets of the instruction after the label, */
    uint32_t merge;      /* of the merge instruction, if there is one, */
    uint32_t terminator; /* and of the terminator */
    WS_LIST(uint32_t) phis;
    uint32_t literal_words; /* of each case, if it ends in a switch */

    /* From order_blocks(). */
    WS_LIST(struct block *) successors;
    bool visited;
    uint32_t position;
    uint32_t loop_end; /* of a loop's header: the position after the loop; else 0 */
    struct block *dominator;
    subtree tree;

    /* While a call is being inlined. */
    destination entry;
    struct loop *loop;            /* that it is the header of */
    struct open_switch *switches; /* whose next test goes before it */
} block;

typedef struct function {
    const type *result;
    WS_LIST(uint32_t) parameters; /* offsets */
    WS_LIST(block *) blocks;      /* as written */
    block **order;                /* by position */
    uint32_t first_position;      /* above 0 if some blocks cannot be reached */
    bool active;
} function;

/* survey.c */
/* Finds the functions, which start at `offset`, their blocks, and what they do with variables. */
void survey_functions(reader *r, uint32_t offset);
usage *usage_of(const entity *e);

/* order.c */
block *label_at(reader *r, const function *owner, uint32_t at);
void order_blocks(reader *r, function *fn);

/* first_trip.c */
/* With the cursor in a loop's header: whether the condition is known to be `truth` on entry. */
bool is_on_first_trip(const reader *r, ws_operand condition, bool truth);

/* flow.c */
void read_entry_point(reader *r);

#endif
