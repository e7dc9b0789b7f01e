/* Where each encoding keeps its parts, generation by generation. The encoder and the decoder read
 * the same layouts, so they cannot disagree about a bit. */
#ifndef WAVESMITH_ISA_LAYOUTS_H
#define WAVESMITH_ISA_LAYOUTS_H

#include <wavesmith/hw/isa.h>

/* The parts of an instruction. Runs such as NEG0 to NEG2 are indexed by source. */
typedef enum WS_SMALL_ENUM isa_slot {
    SLOT_DST,
    SLOT_CARRY,
    SLOT_SRC0,
    SLOT_SRC1,
    SLOT_SRC2,
    SLOT_SRC3,
    SLOT_MOVED_SRC0, /* in a DPP or SDWA word, which SRC0 then announces */
    SLOT_DATA,       /* what a memory instruction both loads to and stores from */
    SLOT_OPCODE,
    SLOT_OPCODE_HIGH,
    SLOT_NEG0,
    SLOT_ABS0 = SLOT_NEG0 + 3,
    SLOT_HIGH0 = SLOT_ABS0 + 3,
    SLOT_HIGH_DST = SLOT_HIGH0 + 3,
    SLOT_PACKED_HIGH0,
    SLOT_PACKED_NEG0 = SLOT_PACKED_HIGH0 + 3,
    SLOT_SIGN_EXTEND0 = SLOT_PACKED_NEG0 + 3,
    SLOT_SELECT0 = SLOT_SIGN_EXTEND0 + 3,
    SLOT_SELECT_DST = SLOT_SELECT0 + 2,
    SLOT_IS_SCALAR0,
    SLOT_HAS_DST = SLOT_IS_SCALAR0 + 2,
    SLOT_HAS_IMMEDIATE,
    SLOT_HAS_REGISTER, /* scalar memory's offset, or scratch's vector address */
    SLOT_SEGMENT,
    SLOT_EXTRA_WORDS,
    SLOT_FIFTH_ADDRESS,
#define WS_ISA_FIELD(type, name, bits) SLOT_##name,
#include <wavesmith/hw/fields.def>
#undef WS_ISA_FIELD
    SLOT_COUNT,
} isa_slot;

enum {
    SEGMENT_FLAT,
    SEGMENT_SCRATCH,
    SEGMENT_GLOBAL
};

/* The decoder tries formats in this order, up to FORMAT_EXP. It reaches the rest from those. */
typedef enum WS_SMALL_ENUM isa_format {
    FORMAT_VOP1,
    FORMAT_VOPC,
    FORMAT_VOP2,
    FORMAT_SOPP,
    FORMAT_SOPC,
    FORMAT_SOP1,
    FORMAT_SOPK,
    FORMAT_SOP2,
    FORMAT_VOP3P,
    FORMAT_VOP3,
    FORMAT_SMEM,
    FORMAT_VOPD_X,
    FORMAT_VINTRP,
    FORMAT_VINTERP,
    FORMAT_LDSDIR,
    FORMAT_DS,
    FORMAT_MTBUF,
    FORMAT_MUBUF,
    FORMAT_FLAT,
    FORMAT_MIMG,
    FORMAT_VSAMPLE,
    FORMAT_EXP,
    FORMAT_VOP3_CARRY,
    FORMAT_VOP3_INTERP,
    FORMAT_VOPD_Y,
    /* One more word after a vector ALU format. */
    FORMAT_SDWA,
    FORMAT_SDWA_COMPARE,
    FORMAT_DPP16,
    FORMAT_DPP8,
    FORMAT_COUNT,
} isa_format;

typedef struct isa_place {
    uint8_t at;
    uint8_t bits;    /* 0 if the layout lacks the slot */
    uint8_t dropped; /* low bits of the value, which must be zero */
} isa_place;

typedef struct isa_layout {
    uint32_t mask, match; /* of the first word */
    uint32_t second;      /* bits that are always set in the second word */
    uint8_t words;
    isa_place places[SLOT_COUNT];
} isa_layout;

extern const isa_layout *const isa_layouts[FORMAT_COUNT][7];

/* NULL if the generation lacks the format. */
static inline const isa_layout *isa_layout_of(const ws_target *target, isa_format format)
{
    static const uint8_t columns[WS_GENERATION_COUNT] = {0, 1, 2, 3, 4, 4, 5, 5, 6};

    return isa_layouts[format][columns[target->generation]];
}

/* A format's layout and, if there is one, that of the word that extends it. */
typedef struct isa_frame {
    const isa_layout *layout, *extension;
} isa_frame;

static inline isa_place isa_place_of(const isa_frame *frame, isa_slot slot)
{
    isa_place place = frame->layout->places[slot];

    if (!place.bits && frame->extension) {
        place = frame->extension->places[slot];
        place.at += 32 * frame->layout->words;
    }
    return place;
}

#endif
