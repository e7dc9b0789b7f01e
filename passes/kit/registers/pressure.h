/* Arithmetic on register pressure. */
#ifndef WAVESMITH_KIT_PRESSURE_H
#define WAVESMITH_KIT_PRESSURE_H

#include <wavesmith/kit/liveness.h>

static inline void add_weight(ws_pressure *pressure, ws_type type, int sign)
{
    pressure->of[ws_file_of(type)] += sign * (int32_t)ws_weight(type);
}

/* A pressure that the processor adds and compares in one step. It is aligned as an arena is. */
typedef int32_t tally __attribute__((vector_size(16), aligned(8)));

static inline tally to_tally(ws_pressure pressure)
{
    return (tally){pressure.of[0], pressure.of[1], pressure.of[2], 0};
}

static inline ws_pressure to_pressure(tally sum)
{
    return (ws_pressure){{sum[0], sum[1], sum[2]}};
}

static inline tally tally_of(ws_type type)
{
    static const tally in_file[] = {
        [WS_CLASS_GENERIC] = {-1, 0, 0},     [WS_CLASS_SCALAR] = {-1, 0, 0},
        [WS_CLASS_MASK] = {-1, 0, 0},        [WS_CLASS_VECTOR] = {0, -1, 0},
        [WS_CLASS_WAVE_VECTOR] = {0, 0, -1},
    };
    return in_file[type.reg_class] & (int32_t)ws_weight(type);
}

static inline tally tally_max(tally a, tally b)
{
    return a ^ ((a ^ b) & (a < b));
}

#endif
