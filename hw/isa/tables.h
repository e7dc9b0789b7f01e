/* The opcode table's numbers, which only the encoder and the decoder need. */
#ifndef WAVESMITH_ISA_TABLES_H
#define WAVESMITH_ISA_TABLES_H

#include <wavesmith/hw/isa.h>

/* The vector ALU's 32-bit encodings, in the order in which they share the VOP3 numbers. */
typedef enum isa_short_form {
    ISA_VOPC,
    ISA_VOP2,
    ISA_VOP1,
    ISA_NO_SHORT_FORM,
} isa_short_form;

/* A number's upper bits say which chips of the generation have the opcode. */
enum {
    NUMBER_MASK = 0x03ff,
    NEEDS_DOT = 0x0400,
    NEEDS_FUSED = 0x0800,
    NEEDS_UNFUSED = 0x1000,
    NA = 0x2000,
};

extern const uint16_t isa_numbers[][WS_GENERATION_COUNT];

/* As ws_isa_has(), for a valid opcode. */
static inline bool isa_has(const ws_target *target, ws_isa_op op)
{
    const unsigned needs = isa_numbers[op][target->generation] & ~NUMBER_MASK;

    if (__builtin_expect(!needs, true))
        return true;
    if (needs == NEEDS_DOT)
        return ws_target_has(target, WS_FEATURE_DOT_PRODUCTS);
    return needs == (ws_target_has(target, WS_FEATURE_FMA_MIX) ? NEEDS_FUSED : NEEDS_UNFUSED);
}

/* The number of an opcode that the chip has. */
static inline unsigned isa_number(const ws_target *target, ws_isa_op op)
{
    return isa_numbers[op][target->generation] & NUMBER_MASK;
}

/* The opcode that has this number on the chip, or WS_ISA_NO_OP. */
ws_isa_op isa_op_numbered(const ws_target *target, ws_isa_encoding family, unsigned number);

/* The VOP3 number of a 32-bit encoding's opcode 0. */
static inline unsigned isa_short_form_base(const ws_target *target, isa_short_form form)
{
    static const uint16_t usual[] = {0, 256, 384, 512}, gfx8[] = {0, 256, 320, 448};

    return target->generation == WS_GFX8 || target->generation == WS_GFX9 ? gfx8[form]
                                                                          : usual[form];
}

static inline isa_short_form isa_short_form_of(const ws_target *target, ws_isa_op op)
{
    enum {
        VOP2_OPCODES = 64
    };
    const unsigned number = isa_number(target, op);
    const unsigned vop2 = isa_short_form_base(target, ISA_VOP2);

    if (ws_isa_infos[op].family != WS_ENCODING_VOP3)
        return ISA_NO_SHORT_FORM;
    if (number < vop2 + VOP2_OPCODES)
        return number < vop2 ? ISA_VOPC : ISA_VOP2;
    if (number >= isa_short_form_base(target, ISA_VOP1) &&
        number < isa_short_form_base(target, ISA_NO_SHORT_FORM))
        return ISA_VOP1;
    return ISA_NO_SHORT_FORM;
}

#endif
