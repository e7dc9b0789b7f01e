/* Expands opcodes.def into each generation's numbers, in both directions, and its spellings. */
#include "tables.h"

#define DOT(number) ((number) | NEEDS_DOT)
#define FUSED(number) ((number) | NEEDS_FUSED)
#define UNFUSED(number) ((number) | NEEDS_UNFUSED)

const uint16_t isa_numbers[][WS_GENERATION_COUNT] = {
#define WS_ISA_OP(NAME, text, FORMAT, a, b, c, d, e, f, g, h, i, ...) {a, b, c, d, e, f, g, h, i},
#include <wavesmith/hw/opcodes.def>
#undef WS_ISA_OP
};

/* Where each format's numbers start in a generation's row of `opcodes`. Index 0 is a dump for the
 * opcodes that the generation lacks. */
enum {
    FIRST_SOP1 = 1,
    FIRST_SOP2 = FIRST_SOP1 + 256,
    FIRST_SOPK = FIRST_SOP2 + 128,
    FIRST_SOPC = FIRST_SOPK + 32,
    FIRST_SOPP = FIRST_SOPC + 128,
    FIRST_SMEM = FIRST_SOPP + 128,
    FIRST_VALU = FIRST_SMEM + 256,
    FIRST_VOP3P = FIRST_VALU + 1024,
    FIRST_VINTRP = FIRST_VOP3P + 256, /* the second half holds the unfused twins */
    FIRST_VINTERP = FIRST_VINTRP + 1024,
    FIRST_LDSDIR = FIRST_VINTERP + 128,
    FIRST_DS = FIRST_LDSDIR + 4,
    FIRST_MUBUF = FIRST_DS + 256,
    FIRST_MTBUF = FIRST_MUBUF + 256,
    FIRST_FLAT = FIRST_MTBUF + 16,
    FIRST_GLOBAL = FIRST_FLAT + 256,
    FIRST_SCRATCH = FIRST_GLOBAL + 256,
    FIRST_MIMG = FIRST_SCRATCH + 256,
    FIRST_EXP = FIRST_MIMG + 256,
    INDEX_COUNT = FIRST_EXP + 1,
    UNFUSED_TWINS = 128,
};

#define INDEX(first, number) \
    ((number) == NA          \
         ? 0                 \
         : (first) + ((number)&NUMBER_MASK) + ((number)&NEEDS_UNFUSED ? UNFUSED_TWINS : 0))
#define ENTRY(generation, first, number, op) [generation][INDEX(first, number)] = (op) + 1,

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
/* One more than the opcode, so that 0 is none. */
static const uint16_t opcodes[WS_GENERATION_COUNT][INDEX_COUNT] = {
#define WS_ISA_OP(NAME, text, FORMAT, a, b, c, d, e, f, g, h, i, ...) \
    ENTRY(WS_GFX6, FIRST_##FORMAT, a, WS_ISA_##NAME)                  \
    ENTRY(WS_GFX7, FIRST_##FORMAT, b, WS_ISA_##NAME)                  \
    ENTRY(WS_GFX8, FIRST_##FORMAT, c, WS_ISA_##NAME)                  \
    ENTRY(WS_GFX9, FIRST_##FORMAT, d, WS_ISA_##NAME)                  \
    ENTRY(WS_GFX10, FIRST_##FORMAT, e, WS_ISA_##NAME)                 \
    ENTRY(WS_GFX10_3, FIRST_##FORMAT, f, WS_ISA_##NAME)               \
    ENTRY(WS_GFX11, FIRST_##FORMAT, g, WS_ISA_##NAME)                 \
    ENTRY(WS_GFX11_5, FIRST_##FORMAT, h, WS_ISA_##NAME)               \
    ENTRY(WS_GFX12, FIRST_##FORMAT, i, WS_ISA_##NAME)
#include <wavesmith/hw/opcodes.def>
#undef WS_ISA_OP
};
#pragma GCC diagnostic pop

static const uint16_t first_indices[] = {
    [WS_ENCODING_SOP1] = FIRST_SOP1,       [WS_ENCODING_SOP2] = FIRST_SOP2,
    [WS_ENCODING_SOPK] = FIRST_SOPK,       [WS_ENCODING_SOPC] = FIRST_SOPC,
    [WS_ENCODING_SOPP] = FIRST_SOPP,       [WS_ENCODING_SMEM] = FIRST_SMEM,
    [WS_ENCODING_VOP3] = FIRST_VALU,       [WS_ENCODING_VOP3P] = FIRST_VOP3P,
    [WS_ENCODING_VINTRP] = FIRST_VINTRP,   [WS_ENCODING_VINTERP] = FIRST_VINTERP,
    [WS_ENCODING_LDSDIR] = FIRST_LDSDIR,   [WS_ENCODING_DS] = FIRST_DS,
    [WS_ENCODING_MUBUF] = FIRST_MUBUF,     [WS_ENCODING_MTBUF] = FIRST_MTBUF,
    [WS_ENCODING_FLAT] = FIRST_FLAT,       [WS_ENCODING_GLOBAL] = FIRST_GLOBAL,
    [WS_ENCODING_SCRATCH] = FIRST_SCRATCH, [WS_ENCODING_MIMG] = FIRST_MIMG,
    [WS_ENCODING_EXP] = FIRST_EXP,
};

bool ws_isa_has(const ws_target *target, ws_isa_op op)
{
    return op < WS_ISA_OP_COUNT && isa_has(target, op);
}

ws_isa_op isa_op_numbered(const ws_target *target, ws_isa_encoding family, unsigned number)
{
    const uint16_t *slot = &opcodes[target->generation][first_indices[family] + number];
    ws_isa_op op = (ws_isa_op)(*slot - 1);

    if (family == WS_ENCODING_VOP3P && !ws_isa_has(target, op))
        op = (ws_isa_op)(slot[UNFUSED_TWINS] - 1);
    return ws_isa_has(target, op) ? op : WS_ISA_NO_OP;
}

bool ws_isa_has_short_form(const ws_target *target, ws_isa_op op)
{
    return ws_isa_has(target, op) && isa_short_form_of(target, op) != ISA_NO_SHORT_FORM;
}

const char *ws_isa_spelling(const ws_target *target, ws_isa_op op)
{
    static const struct {
        ws_isa_op op;
        ws_generation first, last;
        const char *text;
    } spellings[] = {
#define SPELLING(NAME, FIRST, LAST, text) {WS_ISA_##NAME, WS_##FIRST, WS_##LAST, text},
#include "spellings.def"
#undef SPELLING
    };

    for (size_t i = 0; i < WS_COUNT(spellings) && spellings[i].op <= op; i++) {
        if (spellings[i].op == op && spellings[i].first <= target->generation &&
            target->generation <= spellings[i].last)
            return spellings[i].text;
    }
    return ws_isa_infos[op].name;
}
