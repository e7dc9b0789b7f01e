/* The three jobs of the layout pass, and the measurements that they share. */
#ifndef WAVESMITH_LAYOUT_H
#define WAVESMITH_LAYOUT_H

#include <wavesmith/kit/encoded.h>
#include <wavesmith/kit/machine.h>
#include <wavesmith/pass.h>

/* Where each block starts, in words, by index; then where the last ends. Numbers the blocks. */
uint32_t *measure_blocks(ws_context *context, ws_program *program);

/* A branch's offset field, given the starts of the blocks. */
int64_t branch_distance(const uint32_t *starts, const ws_instr *branch);

/* Each returns how many loops or branches it changed. */
unsigned align_loops(ws_context *context, ws_program *program, bool set_prefetch);
unsigned chain_long_branches(ws_context *context, ws_program *program);

#endif
