/* The state of one encoding in progress. The first refusal is kept, and later steps do no harm. */
#ifndef WAVESMITH_ISA_ENCODER_H
#define WAVESMITH_ISA_ENCODER_H

#include "forms.h"
#include "operands.h"

typedef struct isa_encoder {
    isa_context context;
    const ws_isa_instr *instr;
    ws_isa_fields fields; /* those that still have to go to the slot of their name */
    isa_form form;
    uint32_t *words;
    unsigned word_count;
    uint32_t filled; /* operand slots; a second operand in one must repeat the first */
    bool has_literal;
    uint32_t literal;
    const char *why;
} isa_encoder;

static inline void isa_refuse(isa_encoder *encoder, const char *why)
{
    if (!encoder->why)
        encoder->why = why;
}

static inline const ws_isa_operand *isa_def(const ws_isa_instr *instr, unsigned index)
{
    static const ws_isa_operand absent;

    return index < instr->def_count ? &instr->defs[index] : &absent;
}

static inline const ws_isa_operand *isa_src(const ws_isa_instr *instr, unsigned index)
{
    static const ws_isa_operand absent;

    return index < instr->src_count ? &instr->srcs[index] : &absent;
}

static inline bool isa_is_vgpr(const ws_isa_operand *operand)
{
    return operand->kind == WS_ISA_REGISTER && ws_reg_is_vector(operand->reg);
}

/* Starts on the words of a format; false, after refusing, if the chip lacks it. */
bool isa_begin(isa_encoder *encoder, isa_format format, unsigned number);
void isa_put(isa_encoder *encoder, isa_slot slot, uint32_t value);
void isa_put_literal(isa_encoder *encoder, uint32_t word);
/* Puts every operand where the form says. */
void isa_put_operands(isa_encoder *encoder);

void isa_encode_vector(isa_encoder *encoder);
void isa_encode_dual(isa_encoder *encoder);
void isa_encode_memory(isa_encoder *encoder);

#endif
