/* The registers that a block needs while it is being scheduled. */
#ifndef WAVESMITH_KIT_FORECAST_H
#define WAVESMITH_KIT_FORECAST_H

#include <wavesmith/kit/schedule.h>

typedef struct forecast forecast;

/* It keeps the schedule's `pressure` and `limit` up to date. */
forecast *forecast_new(ws_schedule *schedule, ws_program *program, ws_arena *arena);
/* Call these once the schedule has a new graph, and before it places a node. */
void forecast_start_block(forecast *f);
void forecast_place(forecast *f, uint32_t node);
/* These two bring the program's liveness up to date with the new order. */
void forecast_finish_block(forecast *f, bool has_moved);
void forecast_finish(const forecast *f);

/* As the functions of schedule.h. */
ws_pressure forecast_growth(const forecast *f, uint32_t node);
ws_pressure forecast_peak_before(const forecast *f, uint32_t node);
bool forecast_fits(forecast *f, uint32_t node, ws_pressure limit);
/* Whether the node fits the schedule's own limit. */
bool forecast_allows(forecast *f, uint32_t node);

#endif
