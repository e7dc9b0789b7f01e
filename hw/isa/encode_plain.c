/* Encodes the common instructions straight from the layouts, without deriving their forms. Whatever
 * is in any way particular is left to the encoder proper, against which a test holds this one. */
#include <string.h>
#include <wavesmith/hw/plain.h>

#include "forms.h"
#include "operands.h"
#include "tables.h"

enum {
    MOST_LANES = 64,
    VECTOR_FLAGS = WS_ISA_READS_EXEC | WS_ISA_COMMUTES | WS_ISA_ACCUMULATES |
                   WS_ISA_TRANSCENDENTAL | WS_ISA_COMPARES | WS_ISA_SIGNED,
    SCALAR_FLAGS = WS_ISA_READS_SCC | WS_ISA_WRITES_SCC | WS_ISA_READS_EXEC | WS_ISA_WRITES_EXEC |
                   WS_ISA_COMMUTES | WS_ISA_COMPARES | WS_ISA_SIGNED | WS_ISA_IMMEDIATE,
};

/* An instruction's operands as codes. */
typedef struct coded {
    unsigned def, srcs[WS_PLAIN_MOST_SRCS];
    unsigned scalar_reads, literals;
    uint32_t literal;
} coded;

static unsigned register_code(const ws_target *target, unsigned wave_size, ws_reg reg,
                              ws_isa_type type)
{
    const unsigned bits = type.number == WS_NUMBER_MASK ? wave_size : type.bits;

    return reg <= WS_REG_EXEC_HI && bits % 32 == 0 ? isa_register_code(target, reg, bits / 32)
                                                   : CODE_INVALID;
}

/* For a source that is no VGPR. */
static inline unsigned scalar_code(const ws_target *target, unsigned wave_size,
                                   const ws_isa_plain *instr, unsigned at, coded *codes)
{
    const ws_isa_type type = ws_isa_infos[instr->op].srcs[at];

    if (instr->srcs[at] != WS_REG_NONE) {
        codes->scalar_reads++;
        return instr->srcs[at] < SGPRS_EVERYWHERE && type.bits == 32
                   ? instr->srcs[at]
                   : register_code(target, wave_size, instr->srcs[at], type);
    }
    if (type.bits != 32 && type.bits != 64)
        return CODE_INVALID;

    const unsigned code = isa_constant_code(target, instr->constants[at], type);

    if (code != CODE_LITERAL)
        return code;
    codes->scalar_reads++;
    codes->literal = (uint32_t)instr->constants[at];
    return codes->literals++ == 0 && type.bits == 32 ? code : CODE_INVALID;
}

/* Cuts off what the slot has no room for, as it must for a VGPR's ninth bit. */
static inline uint64_t placed(const isa_layout *layout, isa_slot slot, unsigned value)
{
    const isa_place place = layout->places[slot];

    return (uint64_t)(value & ((1U << place.bits) - 1)) << place.at;
}

static inline bool has_no_field(const ws_isa_fields *fields)
{
    static const ws_isa_fields none;

    return memcmp(fields, &none, sizeof(none)) == 0;
}

/* False unless all that is set is among the fields that simply go to their slots. */
static bool place_fields(const isa_layout *layout, const ws_isa_fields *fields, uint64_t *bits)
{
    ws_isa_fields rest = *fields;

#define PLACE(name)                                         \
    if (fields->name && layout->places[SLOT_##name].bits) { \
        *bits |= placed(layout, SLOT_##name, fields->name); \
        rest.name = 0;                                      \
    }
    PLACE(clamp)
    PLACE(attribute)
    PLACE(component)
    PLACE(wait_exp)
    PLACE(wait_vdst)
    PLACE(immediate)
#undef PLACE
    return has_no_field(&rest);
}

static inline unsigned assemble(const isa_layout *layout, unsigned number,
                                const ws_isa_plain *instr, const coded *codes, uint32_t *words)
{
    uint64_t bits =
        layout->match | placed(layout, SLOT_OPCODE, number) | placed(layout, SLOT_DST, codes->def);

    for (unsigned i = 0; i < WS_PLAIN_MOST_SRCS; i++)
        bits |= placed(layout, SLOT_SRC0 + i, codes->srcs[i]);
    if (instr->negated | instr->absolute) {
        bits |= (uint64_t)instr->negated << layout->places[SLOT_NEG0].at |
                (uint64_t)instr->absolute << layout->places[SLOT_ABS0].at;
    }
    if (!has_no_field(instr->fields) && !place_fields(layout, instr->fields, &bits))
        return 0;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    words[layout->words] = codes->literal;
    return layout->words + codes->literals;
}

static bool takes_modifiers(const ws_isa_info *info, const ws_isa_plain *instr)
{
    const unsigned modified = instr->negated | instr->absolute;

    for (unsigned i = 0; i < info->src_count; i++) {
        if ((modified >> i & 1) && info->srcs[i].number != WS_NUMBER_FLOAT)
            return false;
    }
    return !(info->flags & WS_ISA_ACCUMULATES) &&
           (!instr->fields->clamp ||
            (info->defs[0].number == WS_NUMBER_FLOAT && info->srcs[0].number == WS_NUMBER_FLOAT));
}

/* Vector operands are VGPRs or scalars of 32 bits, and lane masks. */
static inline bool code_vector_operands(const ws_target *target, unsigned wave_size,
                                        const ws_isa_plain *instr, coded *codes)
{
    const ws_isa_info *info = &ws_isa_infos[instr->op];

    for (unsigned i = 0; i < info->src_count; i++) {
        if (info->srcs[i].bits != 32 &&
            (info->srcs[i].number != WS_NUMBER_MASK || instr->srcs[i] >= WS_REG_VGPR0))
            return false;
        codes->srcs[i] = ws_reg_is_vector(instr->srcs[i])
                             ? instr->srcs[i]
                             : scalar_code(target, wave_size, instr, i, codes);
        if (codes->srcs[i] == CODE_INVALID)
            return false;
    }
    if (info->defs[0].number == WS_NUMBER_MASK) {
        codes->def = register_code(target, wave_size, instr->def, info->defs[0]);
        return codes->def != CODE_INVALID;
    }
    codes->def = instr->def;
    if (info->flags & WS_ISA_ACCUMULATES) {
        if (codes->srcs[info->src_count - 1] != codes->def)
            return false;
        codes->srcs[info->src_count - 1] = 0;
    }
    return info->defs[0].bits == 32 && ws_reg_is_vector(instr->def);
}

/* A short form has its masks in vcc, and a VGPR for its second source. */
static inline bool fits_short_form(const ws_isa_info *info, const ws_isa_plain *instr)
{
    return (info->src_count < 2 || ws_reg_is_vector(instr->srcs[1])) &&
           (info->defs[0].number != WS_NUMBER_MASK || instr->def == WS_REG_VCC) &&
           (info->srcs[2].number != WS_NUMBER_MASK || instr->srcs[2] == WS_REG_VCC);
}

static unsigned encode_vector(const ws_target *target, unsigned wave_size,
                              const ws_isa_plain *instr, uint32_t *words)
{
    static const isa_format formats[] = {FORMAT_VOPC, FORMAT_VOP2, FORMAT_VOP1, FORMAT_VOP3};
    const ws_isa_info *info = &ws_isa_infos[instr->op];
    const bool is_modified = instr->negated | instr->absolute | instr->fields->clamp;
    coded codes = {0};

    if ((info->flags & ~VECTOR_FLAGS) || !(info->flags & WS_ISA_READS_EXEC) ||
        isa_has_scalar_result(instr->op) || (is_modified && !takes_modifiers(info, instr)) ||
        !code_vector_operands(target, wave_size, instr, &codes) ||
        codes.scalar_reads > target->constant_bus)
        return 0;

    const isa_short_form form = !is_modified && fits_short_form(info, instr)
                                    ? isa_short_form_of(target, instr->op)
                                    : ISA_NO_SHORT_FORM;
    const unsigned base = form == ISA_NO_SHORT_FORM ? 0 : isa_short_form_base(target, form);

    if (!ws_target_has(target, WS_FEATURE_VOP3_LITERAL) && codes.literals &&
        form == ISA_NO_SHORT_FORM)
        return 0;
    return assemble(isa_layout_of(target, formats[form]), isa_number(target, instr->op) - base,
                    instr, &codes, words);
}

/* As spill code has them: with a constant lane, and from GFX8, where they are VOP3. */
static unsigned encode_lane_access(const ws_target *target, const ws_isa_plain *instr,
                                   uint32_t *words)
{
    const bool reads = instr->op == WS_ISA_V_READLANE_B32;
    const ws_reg scalar = reads ? instr->def : instr->srcs[0];
    const ws_reg vector = reads ? instr->srcs[0] : instr->def;
    coded codes = {.def = instr->def, .srcs = {instr->srcs[0]}};

    if (target->generation < WS_GFX8 || scalar >= SGPRS_EVERYWHERE || !ws_reg_is_vector(vector) ||
        (!reads && instr->srcs[2] != vector) || instr->srcs[1] != WS_REG_NONE ||
        instr->constants[1] >= MOST_LANES || instr->negated | instr->absolute ||
        !has_no_field(instr->fields))
        return 0;
    codes.srcs[1] = scalar_code(target, 0, instr, 1, &codes);
    return assemble(isa_layout_of(target, FORMAT_VOP3), isa_number(target, instr->op), instr,
                    &codes, words);
}

static unsigned encode_interpolation(const ws_target *target, const ws_isa_plain *instr,
                                     uint32_t *words)
{
    const ws_isa_op op = instr->op;
    const ws_isa_info *info = &ws_isa_infos[op];
    isa_format format = FORMAT_VINTRP;
    coded codes = {0};

    if (op == WS_ISA_V_INTERP_P10_F32 || op == WS_ISA_V_INTERP_P2_F32)
        format = FORMAT_VINTERP;
    else if (op == WS_ISA_LDS_PARAM_LOAD)
        format = FORMAT_LDSDIR;
    else if (op != WS_ISA_V_INTERP_P1_F32 && op != WS_ISA_V_INTERP_P2_LEGACY_F32)
        return 0;
    if (instr->negated | instr->absolute || !code_vector_operands(target, 0, instr, &codes))
        return 0;
    for (unsigned i = 0; i < info->src_count; i++) {
        if (!ws_reg_is_vector(instr->srcs[i]))
            return 0;
    }
    return assemble(isa_layout_of(target, format), isa_number(target, op), instr, &codes, words);
}

static unsigned encode_scalar(const ws_target *target, unsigned wave_size,
                              const ws_isa_plain *instr, uint32_t *words)
{
    static const isa_format formats[] = {[WS_ENCODING_SOP1] = FORMAT_SOP1,
                                         [WS_ENCODING_SOP2] = FORMAT_SOP2,
                                         [WS_ENCODING_SOPK] = FORMAT_SOPK,
                                         [WS_ENCODING_SOPC] = FORMAT_SOPC};
    const ws_isa_info *info = &ws_isa_infos[instr->op];
    coded codes = {0};

    if ((info->flags & ~SCALAR_FLAGS) || instr->op == WS_ISA_S_GET_BARRIER_STATE ||
        (info->family == WS_ENCODING_SOPK && info->src_count) || instr->negated | instr->absolute)
        return 0;
    if (info->def_count)
        codes.def = register_code(target, wave_size, instr->def, info->defs[0]);
    for (unsigned i = 0; i < info->src_count; i++)
        codes.srcs[i] = scalar_code(target, wave_size, instr, i, &codes);
    if ((codes.def | codes.srcs[0] | codes.srcs[1]) == CODE_INVALID)
        return 0;
    return assemble(isa_layout_of(target, formats[info->family]), isa_number(target, instr->op),
                    instr, &codes, words);
}

static unsigned encode_control(const ws_target *target, const ws_isa_plain *instr, uint32_t *words)
{
    const isa_layout *layout = isa_layout_of(target, FORMAT_SOPP);
    ws_isa_fields rest = *instr->fields;

    rest.immediate = 0;
    words[0] = layout->match | placed(layout, SLOT_OPCODE, isa_number(target, instr->op)) |
               placed(layout, SLOT_immediate, instr->fields->immediate);
    return has_no_field(&rest);
}

unsigned ws_isa_encode_plain(const ws_target *target, unsigned wave_size, const ws_isa_plain *instr,
                             uint32_t words[WS_ISA_MOST_WORDS])
{
    const ws_isa_info *info = &ws_isa_infos[instr->op];

    if (!isa_has(target, instr->op))
        return 0;
    if (instr->op == WS_ISA_V_READLANE_B32 || instr->op == WS_ISA_V_WRITELANE_B32)
        return encode_lane_access(target, instr, words);
    if (info->family == WS_ENCODING_VOP3)
        return encode_vector(target, wave_size, instr, words);
    if (info->family == WS_ENCODING_SOPP)
        return encode_control(target, instr, words);
    if (info->kind == WS_KIND_SALU)
        return encode_scalar(target, wave_size, instr, words);
    return info->kind == WS_KIND_INTERP ? encode_interpolation(target, instr, words) : 0;
}
