/* Measures the registers that each instruction needs, once the live sets are known. */
#ifndef WAVESMITH_KIT_GAUGE_H
#define WAVESMITH_KIT_GAUGE_H

#include <wavesmith/kit/live_flow.h>

#include "pressure.h"

typedef struct gauge {
    ws_live_flow *flow;
    ws_arena *arena;
    const tally *weights; /* by value */
    ws_live_set live;
} gauge;

/* Fills in the block's needs and peak. The two sets are the travellers that it reads and defines.
 */
void measure_block(gauge *g, const ws_block *block, ws_value_set reads, ws_value_set exports);

#endif
