/* The bit positions of every encoding, as AT(slot, first bit, bits). Bits count on from the first
 * word into the next. */
#include "layouts.h"

/* clang-format off */
#define AT(slot, at, bits) [SLOT_##slot] = {at, bits, 0}
#define BIT(slot, at) AT(slot, at, 1)
/* A scalar register, without the low bits that its alignment makes zero. */
#define ALIGNED(slot, at, bits, dropped) [SLOT_##slot] = {at, bits, dropped}
#define EACH_SOURCE(slot, at) BIT(slot, at), BIT(slot + 1, (at) + 1), BIT(slot + 2, (at) + 2)
#define LAYOUT(name, mask_, match_, words_, ...) \
    static const isa_layout name = {.mask = mask_, .match = match_, .words = words_, \
                                    .places = {__VA_ARGS__}}

/* Scalar ALU. */
LAYOUT(sop2, 0xc0000000, 0x80000000, 1,
       AT(SRC0, 0, 8), AT(SRC1, 8, 8), AT(DST, 16, 7), AT(OPCODE, 23, 7));
LAYOUT(sopk, 0xf0000000, 0xb0000000, 1,
       AT(immediate, 0, 16), AT(DST, 16, 7), AT(OPCODE, 23, 5));
LAYOUT(sop1, 0xff800000, 0xbe800000, 1,
       AT(SRC0, 0, 8), AT(OPCODE, 8, 8), AT(DST, 16, 7));
LAYOUT(sopc, 0xff800000, 0xbf000000, 1,
       AT(SRC0, 0, 8), AT(SRC1, 8, 8), AT(OPCODE, 16, 7));
LAYOUT(sopp, 0xff800000, 0xbf800000, 1,
       AT(immediate, 0, 16), AT(OPCODE, 16, 7));

/* Scalar memory. */
LAYOUT(smem6, 0xf8000000, 0xc0000000, 1,
       AT(offset, 0, 8), BIT(HAS_IMMEDIATE, 8), ALIGNED(SRC0, 9, 6, 1), AT(DATA, 15, 7),
       AT(OPCODE, 22, 5));
#define SMEM \
    ALIGNED(SRC0, 0, 6, 1), AT(DATA, 6, 7)
LAYOUT(smem8, 0xfc000000, 0xc0000000, 2,
       SMEM, BIT(glc, 16), BIT(HAS_IMMEDIATE, 17), AT(OPCODE, 18, 8), AT(offset, 32, 20));
LAYOUT(smem9, 0xfc000000, 0xc0000000, 2,
       SMEM, BIT(HAS_REGISTER, 14), BIT(glc, 16), BIT(HAS_IMMEDIATE, 17), AT(OPCODE, 18, 8),
       AT(offset, 32, 21), AT(SRC1, 57, 7));
LAYOUT(smem10, 0xfc000000, 0xf4000000, 2,
       SMEM, BIT(dlc, 14), BIT(glc, 16), AT(OPCODE, 18, 8), AT(offset, 32, 21), AT(SRC1, 57, 7));
LAYOUT(smem11, 0xfc000000, 0xf4000000, 2,
       SMEM, BIT(dlc, 13), BIT(glc, 14), AT(OPCODE, 18, 8), AT(offset, 32, 21), AT(SRC1, 57, 7));
LAYOUT(smem12, 0xfc000000, 0xf4000000, 2,
       SMEM, AT(OPCODE, 13, 8), AT(cache_scope, 21, 2), AT(temporal_hint, 23, 2),
       AT(offset, 32, 24), AT(SRC1, 57, 7));

/* Vector ALU. */
LAYOUT(vop2, 0x80000000, 0x00000000, 1,
       AT(SRC0, 0, 9), AT(SRC1, 9, 8), AT(DST, 17, 8), AT(OPCODE, 25, 6));
LAYOUT(vop1, 0xfe000000, 0x7e000000, 1,
       AT(SRC0, 0, 9), AT(OPCODE, 9, 8), AT(DST, 17, 8));
LAYOUT(vopc, 0xfe000000, 0x7c000000, 1,
       AT(SRC0, 0, 9), AT(SRC1, 9, 8), AT(OPCODE, 17, 8));
#define THREE_SOURCES \
    AT(DST, 0, 8), AT(SRC0, 32, 9), AT(SRC1, 41, 9), AT(SRC2, 50, 9), EACH_SOURCE(NEG0, 61)
#define VOP3_GFX8 \
    THREE_SOURCES, BIT(clamp, 15), AT(OPCODE, 16, 10), AT(omod, 59, 2)
#define OP_SEL \
    EACH_SOURCE(HIGH0, 11), BIT(HIGH_DST, 14)
LAYOUT(vop3_6, 0xfc000000, 0xd0000000, 2,
       THREE_SOURCES, EACH_SOURCE(ABS0, 8), BIT(clamp, 11), AT(OPCODE, 17, 9), AT(omod, 59, 2));
LAYOUT(vop3_8, 0xfc000000, 0xd0000000, 2,
       VOP3_GFX8, EACH_SOURCE(ABS0, 8));
LAYOUT(vop3_9, 0xfc000000, 0xd0000000, 2,
       VOP3_GFX8, EACH_SOURCE(ABS0, 8), OP_SEL);
LAYOUT(vop3_10, 0xfc000000, 0xd4000000, 2,
       VOP3_GFX8, EACH_SOURCE(ABS0, 8), OP_SEL);
LAYOUT(carry6, 0xfc000000, 0xd0000000, 2,
       THREE_SOURCES, AT(CARRY, 8, 7), AT(OPCODE, 17, 9), AT(omod, 59, 2));
LAYOUT(carry8, 0xfc000000, 0xd0000000, 2,
       VOP3_GFX8, AT(CARRY, 8, 7));
LAYOUT(carry10, 0xfc000000, 0xd4000000, 2,
       VOP3_GFX8, AT(CARRY, 8, 7));
#define VOP3P \
    THREE_SOURCES, EACH_SOURCE(PACKED_NEG0, 8), EACH_SOURCE(HIGH0, 11), \
    BIT(PACKED_HIGH0 + 2, 14), BIT(clamp, 15), AT(OPCODE, 16, 7), BIT(PACKED_HIGH0, 59), \
    BIT(PACKED_HIGH0 + 1, 60)
LAYOUT(vop3p_9, 0xff800000, 0xd3800000, 2,
       VOP3P);
LAYOUT(vop3p_10, 0xff800000, 0xcc000000, 2,
       VOP3P);
LAYOUT(vopd_x, 0xfc000000, 0xc8000000, 2,
       AT(SRC0, 0, 9), AT(SRC1, 9, 8), AT(OPCODE, 22, 4), AT(DST, 56, 8));
LAYOUT(vopd_y, 0xfc000000, 0xc8000000, 2,
       AT(OPCODE, 17, 5), AT(SRC0, 32, 9), AT(SRC1, 41, 8), ALIGNED(DST, 49, 7, 1));

/* The words that extend it. */
#define SDWA_SOURCES \
    AT(MOVED_SRC0, 0, 8), AT(SELECT0, 16, 3), BIT(SIGN_EXTEND0, 19), BIT(NEG0, 20), \
    BIT(ABS0, 21), AT(SELECT0 + 1, 24, 3), BIT(SIGN_EXTEND0 + 1, 27), BIT(NEG0 + 1, 28), \
    BIT(ABS0 + 1, 29)
#define SDWA_RESULT \
    AT(SELECT_DST, 8, 3), AT(sdwa_unused, 11, 2), BIT(clamp, 13)
#define SDWA_SCALARS \
    BIT(IS_SCALAR0, 23), BIT(IS_SCALAR0 + 1, 31)
LAYOUT(sdwa8, 0, 0, 1,
       SDWA_SOURCES, SDWA_RESULT);
LAYOUT(sdwa9, 0, 0, 1,
       SDWA_SOURCES, SDWA_RESULT, SDWA_SCALARS, AT(omod, 14, 2));
LAYOUT(sdwa_compare8, 0, 0, 1,
       SDWA_SOURCES, BIT(clamp, 13));
LAYOUT(sdwa_compare9, 0, 0, 1,
       SDWA_SOURCES, SDWA_SCALARS, AT(CARRY, 8, 7), BIT(HAS_DST, 15));
#define DPP16 \
    AT(MOVED_SRC0, 0, 8), AT(dpp_control, 8, 9), BIT(bound_ctrl, 19), BIT(NEG0, 20), \
    BIT(ABS0, 21), BIT(NEG0 + 1, 22), BIT(ABS0 + 1, 23), AT(banks_off, 24, 4), \
    AT(rows_off, 28, 4)
LAYOUT(dpp16_8, 0, 0, 1,
       DPP16);
LAYOUT(dpp16_10, 0, 0, 1,
       DPP16, BIT(fetch_inactive, 18));
LAYOUT(dpp8, 0, 0, 1,
       AT(MOVED_SRC0, 0, 8), AT(dpp_control, 8, 24));

/* Interpolation. */
#define VINTRP \
    AT(SRC0, 0, 8), AT(component, 8, 2), AT(attribute, 10, 6), AT(OPCODE, 16, 2), AT(DST, 18, 8)
LAYOUT(vintrp6, 0xfc000000, 0xc8000000, 1,
       VINTRP);
LAYOUT(vintrp8, 0xfc000000, 0xd4000000, 1,
       VINTRP);
#define VOP3_INTERP \
    AT(DST, 0, 8), BIT(ABS0, 9), BIT(ABS0 + 1, 10), BIT(clamp, 15), AT(OPCODE, 16, 10), \
    AT(attribute, 32, 6), AT(component, 38, 2), BIT(attribute_high, 40), AT(SRC0, 41, 9), \
    AT(SRC1, 50, 9), AT(omod, 59, 2), BIT(NEG0, 62), BIT(NEG0 + 1, 63)
LAYOUT(interp8, 0xfc000000, 0xd0000000, 2,
       VOP3_INTERP);
LAYOUT(interp10, 0xfc000000, 0xd4000000, 2,
       VOP3_INTERP);
LAYOUT(vinterp, 0xff000000, 0xcd000000, 2,
       THREE_SOURCES, AT(wait_exp, 8, 3), OP_SEL, BIT(clamp, 15), AT(OPCODE, 16, 7));
#define LDSDIR \
    AT(DST, 0, 8), AT(component, 8, 2), AT(attribute, 10, 6), AT(wait_vdst, 16, 4), \
    AT(OPCODE, 20, 2)
LAYOUT(ldsdir11, 0xff000000, 0xce000000, 1,
       LDSDIR);
LAYOUT(ldsdir12, 0xff000000, 0xce000000, 1,
       LDSDIR, BIT(skip_vsrc_wait, 23));

/* LDS. The second offset of a two-address opcode is the upper half of the first. */
#define DS \
    AT(offset, 0, 16), AT(SRC0, 32, 8), AT(SRC1, 40, 8), AT(SRC2, 48, 8), AT(DST, 56, 8)
LAYOUT(ds6, 0xfc000000, 0xd8000000, 2,
       DS, BIT(gds, 17), AT(OPCODE, 18, 8));
LAYOUT(ds8, 0xfc000000, 0xd8000000, 2,
       DS, BIT(gds, 16), AT(OPCODE, 17, 8));
LAYOUT(ds12, 0xfc000000, 0xd8000000, 2,
       DS, AT(OPCODE, 18, 8));

/* Buffers. */
#define BUFFER \
    AT(offset, 0, 12), BIT(glc, 14), AT(SRC1, 32, 8), AT(DATA, 40, 8), ALIGNED(SRC0, 48, 5, 2), \
    AT(SRC2, 56, 8)
#define BUFFER_GFX6 \
    BUFFER, BIT(offen, 12), BIT(idxen, 13)
#define BUFFER_GFX11 \
    BUFFER, BIT(slc, 12), BIT(dlc, 13), BIT(offen, 54), BIT(idxen, 55)
#define BUFFER_GFX12 \
    AT(SRC2, 0, 7), AT(DATA, 32, 8), AT(SRC0, 41, 9), AT(cache_scope, 50, 2), \
    AT(temporal_hint, 52, 3), BIT(offen, 62), BIT(idxen, 63), AT(SRC1, 64, 8), AT(offset, 72, 24)
LAYOUT(mubuf6, 0xfc000000, 0xe0000000, 2,
       BUFFER_GFX6, BIT(addr64, 15), BIT(lds, 16), AT(OPCODE, 18, 7), BIT(slc, 54), BIT(tfe, 55));
LAYOUT(mubuf8, 0xfc000000, 0xe0000000, 2,
       BUFFER_GFX6, BIT(lds, 16), BIT(slc, 17), AT(OPCODE, 18, 7), BIT(tfe, 55));
LAYOUT(mubuf10, 0xfc000000, 0xe0000000, 2,
       BUFFER_GFX6, BIT(dlc, 15), BIT(lds, 16), AT(OPCODE, 18, 8), BIT(slc, 54), BIT(tfe, 55));
LAYOUT(mubuf11, 0xfc000000, 0xe0000000, 2,
       BUFFER_GFX11, AT(OPCODE, 18, 8), BIT(tfe, 53));
static const isa_layout mubuf12 = {
    .mask = 0xfc000000, .match = 0xc4000000, .words = 3, .second = 1 << 23, /* format 1 */
    .places = {BUFFER_GFX12, AT(OPCODE, 14, 8), BIT(tfe, 22)}};
LAYOUT(mtbuf6, 0xfc000000, 0xe8000000, 2,
       BUFFER_GFX6, BIT(addr64, 15), AT(OPCODE, 16, 3), AT(format, 19, 7), BIT(slc, 54));
LAYOUT(mtbuf8, 0xfc000000, 0xe8000000, 2,
       BUFFER_GFX6, AT(OPCODE, 15, 4), AT(format, 19, 7), BIT(slc, 54));
LAYOUT(mtbuf10, 0xfc000000, 0xe8000000, 2,
       BUFFER_GFX6, BIT(dlc, 15), AT(OPCODE, 16, 3), AT(format, 19, 7), BIT(OPCODE_HIGH, 53),
       BIT(slc, 54));
LAYOUT(mtbuf11, 0xfc000000, 0xe8000000, 2,
       BUFFER_GFX11, AT(OPCODE, 15, 4), AT(format, 19, 7));
LAYOUT(mtbuf12, 0xfc3c0000, 0xc4200000, 3,
       BUFFER_GFX12, AT(OPCODE, 14, 4), AT(format, 55, 7));

/* Flat, global and scratch. */
#define FLAT \
    AT(OPCODE, 18, 7), AT(SRC0, 32, 8), AT(SRC2, 40, 8), AT(DST, 56, 8)
#define FLAT_GFX9 \
    FLAT, BIT(lds, 13), AT(SEGMENT, 14, 2), BIT(glc, 16), BIT(slc, 17), AT(SRC1, 48, 7)
LAYOUT(flat7, 0xfc000000, 0xdc000000, 2,
       FLAT, BIT(glc, 16), BIT(slc, 17));
LAYOUT(flat9, 0xfc000000, 0xdc000000, 2,
       FLAT_GFX9, AT(offset, 0, 13));
LAYOUT(flat10, 0xfc000000, 0xdc000000, 2,
       FLAT_GFX9, AT(offset, 0, 12), BIT(dlc, 12));
LAYOUT(flat11, 0xfc000000, 0xdc000000, 2,
       FLAT, AT(offset, 0, 13), BIT(dlc, 13), BIT(glc, 14), BIT(slc, 15), AT(SEGMENT, 16, 2),
       AT(SRC1, 48, 7), BIT(HAS_REGISTER, 55));
LAYOUT(flat12, 0xfc000000, 0xec000000, 3,
       AT(SRC1, 0, 7), AT(OPCODE, 14, 8), AT(SEGMENT, 24, 2), AT(DST, 32, 8),
       BIT(HAS_REGISTER, 49), AT(cache_scope, 50, 2), AT(temporal_hint, 52, 3), AT(SRC2, 55, 8),
       AT(SRC0, 64, 8), AT(offset, 72, 24));

/* Images. Further addresses take a byte each after the first two words, or after SRC3 on GFX12. */
#define MIMG \
    AT(channels, 8, 4), AT(SRC3, 32, 8), AT(DATA, 40, 8), ALIGNED(SRC0, 48, 5, 2)
#define MIMG_GFX6 \
    MIMG, BIT(unorm, 12), BIT(glc, 13), BIT(tfe, 16), BIT(lwe, 17), AT(OPCODE, 18, 7), \
    BIT(slc, 25), ALIGNED(SRC1, 53, 5, 2)
#define MIMG_GFX12 \
    AT(dim, 0, 3), BIT(r128, 4), BIT(d16, 5), BIT(a16, 6), AT(OPCODE, 14, 8), \
    AT(channels, 22, 4), AT(DATA, 32, 8), AT(SRC0, 41, 9), AT(cache_scope, 50, 2), \
    AT(temporal_hint, 52, 3), AT(SRC3, 64, 8)
LAYOUT(mimg6, 0xfc000000, 0xf0000000, 2,
       MIMG_GFX6, BIT(da, 14), BIT(r128, 15));
LAYOUT(mimg8, 0xfc000000, 0xf0000000, 2,
       MIMG_GFX6, BIT(da, 14), BIT(r128, 15), BIT(d16, 63));
LAYOUT(mimg9, 0xfc000000, 0xf0000000, 2,
       MIMG_GFX6, BIT(da, 14), BIT(a16, 15), BIT(d16, 63));
LAYOUT(mimg10, 0xfc000000, 0xf0000000, 2,
       MIMG_GFX6, BIT(OPCODE_HIGH, 0), AT(EXTRA_WORDS, 1, 2), AT(dim, 3, 3), BIT(dlc, 7),
       BIT(r128, 15), BIT(a16, 62), BIT(d16, 63));
LAYOUT(mimg11, 0xfc000000, 0xf0000000, 2,
       MIMG, BIT(EXTRA_WORDS, 0), AT(dim, 2, 3), BIT(unorm, 7), BIT(slc, 12), BIT(dlc, 13),
       BIT(glc, 14), BIT(r128, 15), BIT(a16, 16), BIT(d16, 17), AT(OPCODE, 18, 8), BIT(tfe, 53),
       BIT(lwe, 54), ALIGNED(SRC1, 58, 5, 2));
LAYOUT(mimg12, 0xfc000000, 0xd0000000, 3,
       MIMG_GFX12, BIT(tfe, 55), AT(FIFTH_ADDRESS, 56, 8));
LAYOUT(vsample, 0xfc000000, 0xe4000000, 3,
       MIMG_GFX12, BIT(tfe, 3), BIT(unorm, 13), BIT(lwe, 40), AT(SRC1, 55, 9));

/* Exports. */
#define EXP \
    AT(channels, 0, 4), AT(export_target, 4, 6), BIT(done, 11), AT(SRC0, 32, 8), AT(SRC1, 40, 8), \
    AT(SRC2, 48, 8), AT(SRC3, 56, 8)
LAYOUT(exp6, 0xfc000000, 0xf8000000, 2,
       EXP, BIT(compressed, 10), BIT(valid_mask, 12));
LAYOUT(exp8, 0xfc000000, 0xc4000000, 2,
       EXP, BIT(compressed, 10), BIT(valid_mask, 12));
LAYOUT(exp11, 0xfc000000, 0xf8000000, 2,
       EXP, BIT(row, 13));

/* GFX6, 7, 8, 9, 10, 11 and 12. */
const isa_layout *const isa_layouts[FORMAT_COUNT][7] = {
    [FORMAT_VOP1] = {&vop1, &vop1, &vop1, &vop1, &vop1, &vop1, &vop1},
    [FORMAT_VOPC] = {&vopc, &vopc, &vopc, &vopc, &vopc, &vopc, &vopc},
    [FORMAT_VOP2] = {&vop2, &vop2, &vop2, &vop2, &vop2, &vop2, &vop2},
    [FORMAT_SOPP] = {&sopp, &sopp, &sopp, &sopp, &sopp, &sopp, &sopp},
    [FORMAT_SOPC] = {&sopc, &sopc, &sopc, &sopc, &sopc, &sopc, &sopc},
    [FORMAT_SOP1] = {&sop1, &sop1, &sop1, &sop1, &sop1, &sop1, &sop1},
    [FORMAT_SOPK] = {&sopk, &sopk, &sopk, &sopk, &sopk, &sopk, &sopk},
    [FORMAT_SOP2] = {&sop2, &sop2, &sop2, &sop2, &sop2, &sop2, &sop2},
    [FORMAT_VOP3P] = {NULL, NULL, NULL, &vop3p_9, &vop3p_10, &vop3p_10, &vop3p_10},
    [FORMAT_VOP3] = {&vop3_6, &vop3_6, &vop3_8, &vop3_9, &vop3_10, &vop3_10, &vop3_10},
    [FORMAT_SMEM] = {&smem6, &smem6, &smem8, &smem9, &smem10, &smem11, &smem12},
    [FORMAT_VOPD_X] = {NULL, NULL, NULL, NULL, NULL, &vopd_x, &vopd_x},
    [FORMAT_VINTRP] = {&vintrp6, &vintrp6, &vintrp8, &vintrp8, &vintrp6, NULL, NULL},
    [FORMAT_VINTERP] = {NULL, NULL, NULL, NULL, NULL, &vinterp, &vinterp},
    [FORMAT_LDSDIR] = {NULL, NULL, NULL, NULL, NULL, &ldsdir11, &ldsdir12},
    [FORMAT_DS] = {&ds6, &ds6, &ds8, &ds8, &ds6, &ds6, &ds12},
    [FORMAT_MTBUF] = {&mtbuf6, &mtbuf6, &mtbuf8, &mtbuf8, &mtbuf10, &mtbuf11, &mtbuf12},
    [FORMAT_MUBUF] = {&mubuf6, &mubuf6, &mubuf8, &mubuf8, &mubuf10, &mubuf11, &mubuf12},
    [FORMAT_FLAT] = {NULL, &flat7, &flat7, &flat9, &flat10, &flat11, &flat12},
    [FORMAT_MIMG] = {&mimg6, &mimg6, &mimg8, &mimg9, &mimg10, &mimg11, &mimg12},
    [FORMAT_VSAMPLE] = {NULL, NULL, NULL, NULL, NULL, NULL, &vsample},
    [FORMAT_EXP] = {&exp6, &exp6, &exp8, &exp8, &exp6, &exp11, &exp11},
    [FORMAT_VOP3_CARRY] = {&carry6, &carry6, &carry8, &carry8, &carry10, &carry10, &carry10},
    [FORMAT_VOP3_INTERP] = {NULL, NULL, &interp8, &interp8, &interp10, NULL, NULL},
    [FORMAT_VOPD_Y] = {NULL, NULL, NULL, NULL, NULL, &vopd_y, &vopd_y},
    [FORMAT_SDWA] = {NULL, NULL, &sdwa8, &sdwa9, &sdwa9, NULL, NULL},
    [FORMAT_SDWA_COMPARE] = {NULL, NULL, &sdwa_compare8, &sdwa_compare9, &sdwa_compare9, NULL, NULL},
    [FORMAT_DPP16] = {NULL, NULL, &dpp16_8, &dpp16_8, &dpp16_10, &dpp16_10, &dpp16_10},
    [FORMAT_DPP8] = {NULL, NULL, NULL, NULL, &dpp8, &dpp8, &dpp8},
};
/* clang-format on */
