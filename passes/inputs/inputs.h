/* What the files of lower-inputs share. */
#ifndef WAVESMITH_INPUTS_H
#define WAVESMITH_INPUTS_H

#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

enum {
    BUFFER_DESCRIPTOR_BYTES = 16,
    AXES = 3,
    MOST_PUSH_DWORDS = 64,
};

typedef WS_LIST(ws_instr *) instr_list;

typedef struct lowering {
    ws_context *context;
    ws_program *program;
    ws_replacements replaced;
    /* Makes what depends on arguments alone at the program's start, each thing once. */
    ws_folder entry;

    /* What the program asks for, in its order. */
    instr_list launch_reads; /* of descriptors, push constants and built-ins */
    instr_list stage_reads;  /* of attributes, parameters and sample positions */
    bool stores;

    bool sets_in_table;   /* too many sets for a register each */
    uint64_t inline_push; /* the push constant dwords that arrive in registers */
} lowering;

/* Fills the lists, which all that follows works from. */
void find_reads(lowering *state);

ws_operand argument(lowering *state, ws_argument_kind kind, uint32_t index);
/* The 64-bit address behind a pointer argument. */
ws_operand pointer_argument(lowering *state, ws_argument_kind kind, uint32_t index);
/* A load of `count` pieces from memory that nothing writes. */
ws_instr *load_constant(ws_builder *at, ws_operand base, ws_operand offset, uint32_t more_offset,
                        unsigned count, unsigned bits);

/* Decides where descriptors and push constants are, and which of them arrive in registers. */
ws_status plan_resources(lowering *state);
void lower_descriptor(lowering *state, ws_instr *instr);
void lower_push_load(lowering *state, ws_instr *load);

/* Replaces an instruction of one result. */
void replace_instr(lowering *state, ws_instr *instr, ws_operand with);

/* The value of a built-in of each stage; absent if the stage has no such thing. */
ws_operand compute_builtin(lowering *state, ws_builtin builtin, unsigned axis);
ws_operand vertex_builtin(lowering *state, ws_builtin builtin);
ws_operand primitive_builtin(lowering *state, ws_builtin builtin, unsigned component);
ws_operand fragment_builtin(lowering *state, ws_builtin builtin, unsigned component);

/* These replace a stage's `input` operations and their like. */
ws_status fetch_attributes(lowering *state);
ws_status read_parameters(lowering *state);
/* Keeps helper lanes from writing memory. */
void guard_writes(lowering *state);

/* Gives each variable in use an address, and adds it to the offsets. */
ws_status place_variables(lowering *state);

#endif
