/* A short cut to the words of most instructions in any program: those for an ALU, on whole
 * registers and constants, and those that have only an immediate. */
#ifndef WAVESMITH_HW_PLAIN_H
#define WAVESMITH_HW_PLAIN_H

#include <wavesmith/hw/isa.h>

WS_BEGIN_DECLS

enum {
    WS_PLAIN_MOST_SRCS = 3,
};

/* It has the operands that the opcode lists, each of just that width, and at most one result. */
typedef struct ws_isa_plain {
    ws_isa_op op;
    ws_reg def;
    ws_reg srcs[WS_PLAIN_MOST_SRCS]; /* WS_REG_NONE for a constant */
    uint8_t negated, absolute;       /* a bit for each source */
    uint64_t constants[WS_PLAIN_MOST_SRCS];
    const ws_isa_fields *fields;
} ws_isa_plain;

/* Writes what ws_isa_encode() would, and returns the number of words. Returns 0 for whatever it is
 * unsure of, which says nothing on whether the chip can express it. */
unsigned ws_isa_encode_plain(const ws_target *target, unsigned wave_size, const ws_isa_plain *instr,
                             uint32_t words[WS_ISA_MOST_WORDS]);

WS_END_DECLS

#endif
