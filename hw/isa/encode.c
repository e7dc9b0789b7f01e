/* Encodes an instruction: finds its form, then puts operands and fields into their slots. Whatever
 * has no slot, or does not fit it, is refused. */
#include <string.h>

#include "encoder.h"
#include "tables.h"

static const char *const misfits[SLOT_COUNT] = {
#define WS_ISA_FIELD(type, name, bits) [SLOT_##name] = "the encoding cannot hold this `" #name "`",
#include <wavesmith/hw/fields.def>
#undef WS_ISA_FIELD
};

void isa_put(isa_encoder *encoder, isa_slot slot, uint32_t value)
{
    const isa_place place = isa_place_of(&encoder->form.frame, slot);
    const uint32_t stored = value >> place.dropped;

    if (stored >> place.bits || stored << place.dropped != value)
        isa_refuse(encoder, misfits[slot] ? misfits[slot]
                                          : "the encoding cannot hold an operand or its modifier");
    else
        encoder->words[place.at / 32] |= stored << place.at % 32;
}

bool isa_begin(isa_encoder *encoder, isa_format format, unsigned number)
{
    const isa_layout *layout =
        isa_form_of(&encoder->context, format, &encoder->form) ? encoder->form.frame.layout : NULL;

    if (!layout) {
        isa_refuse(encoder, "the opcode has no such encoding on this chip");
        return false;
    }

    const isa_place opcode = layout->places[SLOT_OPCODE];

    encoder->words[0] |= layout->match | (number & ws_low_bits(opcode.bits)) << opcode.at;
    encoder->words[1] |= layout->second;
    encoder->word_count = layout->words;
    encoder->filled = 0;
    if (number >> opcode.bits)
        isa_put(encoder, SLOT_OPCODE_HIGH, number >> opcode.bits);
    return true;
}

void isa_put_literal(isa_encoder *encoder, uint32_t word)
{
    if (encoder->has_literal && encoder->literal != word)
        isa_refuse(encoder, "two different literals");
    encoder->has_literal = true;
    encoder->literal = word;
}

static void put_code(isa_encoder *encoder, isa_slot slot, unsigned code)
{
    if (encoder->filled & 1U << slot) {
        const isa_place place = isa_place_of(&encoder->form.frame, slot);
        const uint32_t held = encoder->words[place.at / 32] >> place.at % 32;

        if ((held & ws_low_bits(place.bits)) != code >> place.dropped)
            isa_refuse(encoder, "a source must be in the result's register");
        return;
    }
    encoder->filled |= 1U << slot;
    isa_put(encoder, slot, code);
}

static unsigned constant_code(isa_encoder *encoder, const ws_isa_operand *operand, unsigned index,
                              bool as_literal)
{
    const ws_isa_info *info = encoder->context.info;
    const ws_isa_type type = isa_source_type(info, index, operand->modifiers);

    /* Generations disagree on what an inline constant puts in v_pk_fmac_f16's upper half. */
    if (operand->kind == WS_ISA_CONSTANT && !as_literal &&
        encoder->context.op != WS_ISA_V_PK_FMAC_F16) {
        const unsigned code = isa_constant_code(encoder->context.target, operand->constant, type);

        if (code != CODE_LITERAL)
            return code;
    }

    const uint32_t word = isa_literal_word(operand->constant, type);

    if (type.bits == 64 && isa_literal_value(word, type, info) != operand->constant)
        isa_refuse(encoder, "no 32-bit literal stands for this 64-bit constant");
    isa_put_literal(encoder, word);
    return CODE_LITERAL;
}

static void put_constant(isa_encoder *encoder, isa_binding binding, const ws_isa_operand *operand,
                         unsigned index)
{
    switch (binding.coding) {
    case CODING_LITERAL:
        constant_code(encoder, operand, index, true);
        break;
    case CODING_SDWA_SOURCE:
        isa_put(encoder, SLOT_IS_SCALAR0 + index, 1);
        /* fallthrough */
    case CODING_SOURCE:
    case CODING_SCALAR_SOURCE:
    case CODING_VGPR_OR_CONSTANT:
        put_code(encoder, binding.slot, constant_code(encoder, operand, index, false));
        break;
    default:
        isa_refuse(encoder, "a constant stands where a register must");
    }
}

static bool accepts_register(isa_coding coding, ws_reg reg)
{
    switch (coding) {
    case CODING_VGPR:
    case CODING_VGPR_SOURCE:
    case CODING_VGPR_OR_CONSTANT:
        return ws_reg_is_vector(reg);
    case CODING_SGPR:
        return reg < WS_REG_SHARED_BASE;
    case CODING_SCALAR_SOURCE:
        return reg < WS_REG_LDS_DIRECT;
    case CODING_VCC:
        return reg == WS_REG_VCC;
    default:
        return coding != CODING_LITERAL;
    }
}

static void put_register(isa_encoder *encoder, isa_binding binding, const ws_isa_operand *operand,
                         unsigned index, ws_isa_type type)
{
    unsigned code = isa_register_code(encoder->context.target, operand->reg, binding.dwords);

    if (operand->dwords != binding.dwords && operand->reg != WS_REG_NULL)
        isa_refuse(encoder, "an operand has the wrong number of registers");
    if (code == CODE_INVALID)
        isa_refuse(encoder, "a register is misaligned, or the chip lacks it");
    if (!accepts_register(binding.coding, operand->reg))
        isa_refuse(encoder, "an operand is in the wrong kind of register");
    if (encoder->why || binding.coding == CODING_VCC)
        return;

    if (type.bits == 16 && encoder->form.names_halves && code >= CODE_VGPR0) {
        if (code & CODE_HIGH_HALF)
            isa_refuse(encoder, "a 32-bit encoding reaches only the halves of v0 to v127");
        if (operand->modifiers & WS_MOD_HIGH)
            code |= CODE_HIGH_HALF;
    }
    if (binding.coding == CODING_SDWA_SOURCE)
        isa_put(encoder, SLOT_IS_SCALAR0 + index, code < CODE_VGPR0);
    if (binding.coding == CODING_VGPR || binding.coding == CODING_SDWA_SOURCE)
        code %= CODE_VGPR0;
    /* The second result of a dual-issue instruction takes its lowest bit from the first. */
    if (encoder->form.format == FORMAT_VOPD_Y && binding.slot == SLOT_DST)
        code &= ~1U;
    put_code(encoder, binding.slot, code);
}

/* Where the hardware lets the null register or a zero stand for an operand that is not wanted. */
static void put_absent(isa_encoder *encoder, isa_binding binding)
{
    const ws_isa_kind kind = encoder->context.info->kind;
    const unsigned null = isa_register_code(encoder->context.target, WS_REG_NULL, 1);
    const bool discards = binding.slot == SLOT_CARRY || kind == WS_KIND_CONTROL;

    if (binding.coding == CODING_SGPR && discards && null != CODE_INVALID)
        put_code(encoder, binding.slot, null);
    else if (kind != WS_KIND_EXPORT)
        isa_refuse(encoder, "an operand is missing");
}

/* Most operands are whole VGPRs with a slot to themselves, which need none of the checks above. */
static inline bool put_plain_vgpr(isa_encoder *encoder, isa_binding binding,
                                  const ws_isa_operand *operand, ws_isa_type type)
{
    const isa_place place = encoder->form.frame.layout->places[binding.slot];

    if ((binding.coding != CODING_VGPR && binding.coding != CODING_SOURCE) ||
        !isa_is_vgpr(operand) || operand->dwords != binding.dwords ||
        operand->reg + operand->dwords > WS_REG_COUNT || type.bits == 16 || place.bits < 8 ||
        (encoder->filled >> binding.slot & 1))
        return false;
    encoder->filled |= 1U << binding.slot;
    encoder->words[place.at / 32] |=
        (uint32_t)(operand->reg & (binding.coding == CODING_VGPR ? 0xff : 0x1ff)) << place.at % 32;
    return true;
}

static void put_operand(isa_encoder *encoder, isa_binding binding, const ws_isa_operand *operand,
                        unsigned index, ws_isa_type type)
{
    if (binding.coding == CODING_BY_FAMILY)
        return;
    if (binding.coding == CODING_NONE) {
        if (operand->kind != WS_ISA_ABSENT)
            isa_refuse(encoder, "an operand that the instruction does not take");
    } else if (operand->kind == WS_ISA_REGISTER) {
        put_register(encoder, binding, operand, index, type);
    } else if (operand->kind == WS_ISA_ABSENT) {
        put_absent(encoder, binding);
    } else {
        put_constant(encoder, binding, operand, index);
    }
}

void isa_put_operands(isa_encoder *encoder)
{
    const ws_isa_instr *instr = encoder->instr;
    const ws_isa_info *info = encoder->context.info;
    const unsigned defs = WS_MAX(instr->def_count, info->def_count);
    const unsigned srcs = WS_MAX(instr->src_count, info->src_count);

    if (defs > WS_ISA_MOST_DEFS ||
        srcs > (info->kind == WS_KIND_IMAGE ? WS_ISA_MOST_SRCS : FORM_SRCS)) {
        isa_refuse(encoder, "too many operands");
        return;
    }
    for (unsigned i = 0; i < defs; i++) {
        const ws_isa_operand *def = isa_def(instr, i);

        if (def->kind > WS_ISA_REGISTER)
            isa_refuse(encoder, "a result is a constant");
        else if (!put_plain_vgpr(encoder, encoder->form.defs[i], def, info->defs[i]))
            put_operand(encoder, encoder->form.defs[i], def, i, info->defs[i]);
    }
    for (unsigned i = 0; i < WS_MIN(srcs, FORM_SRCS); i++) {
        if (!put_plain_vgpr(encoder, encoder->form.srcs[i], isa_src(instr, i), info->srcs[i]))
            put_operand(encoder, encoder->form.srcs[i], isa_src(instr, i), i, info->srcs[i]);
    }
}

static void put_fields(isa_encoder *encoder)
{
    static const ws_isa_fields plain;
    const ws_isa_fields *fields = &encoder->fields;

    if (memcmp(fields, &plain, sizeof(plain)) == 0)
        return;
#define WS_ISA_FIELD(type, name, bits) \
    if (fields->name)                  \
        isa_put(encoder, SLOT_##name, (uint32_t)fields->name);
#include <wavesmith/hw/fields.def>
#undef WS_ISA_FIELD
}

/* The few scalar opcodes that take less than their slots could hold. */
static bool takes_first_source(const isa_encoder *encoder)
{
    const ws_isa_operand *src = isa_src(encoder->instr, 0);

    switch (encoder->context.op) {
    case WS_ISA_S_CBRANCH_G_FORK:
        return !encoder->has_literal;
    case WS_ISA_S_BARRIER_SIGNAL:
    case WS_ISA_S_BARRIER_SIGNAL_ISFIRST:
    case WS_ISA_S_BARRIER_INIT:
    case WS_ISA_S_BARRIER_JOIN:
    case WS_ISA_S_GET_BARRIER_STATE:
        return src->kind == WS_ISA_REGISTER ? src->reg == WS_REG_M0 : !encoder->has_literal;
    default:
        /* From GFX11 a wait adds no register to its count. */
        return encoder->context.info->kind != WS_KIND_CONTROL || src->kind == WS_ISA_ABSENT ||
               src->reg == WS_REG_NULL || encoder->context.target->generation < WS_GFX11;
    }
}

static void encode_scalar(isa_encoder *encoder)
{
    const isa_context *context = &encoder->context;
    const ws_isa_info *info = context->info;

    if (!isa_begin(encoder, isa_format_of(context, info->family),
                   isa_number(context->target, context->op)))
        return;
    isa_put_operands(encoder);

    if (!takes_first_source(encoder))
        isa_refuse(encoder, "the opcode does not take this kind of source");

    /* SOP1 and SOPC have no immediate of their own, and lend it the source slot that is free. */
    if ((info->flags & WS_ISA_IMMEDIATE) &&
        !encoder->form.frame.layout->places[SLOT_immediate].bits) {
        isa_put(encoder, SLOT_SRC0 + info->src_count, encoder->fields.immediate);
        encoder->fields.immediate = 0;
    }
}

static void encode(isa_encoder *encoder)
{
    const ws_isa_instr *instr = encoder->instr;
    const ws_isa_info *info = encoder->context.info;

    if (instr->fields.dual || instr->encoding == WS_ENCODING_VOPD) {
        isa_encode_dual(encoder);
    } else if (!isa_has(encoder->context.target, instr->op)) {
        isa_refuse(encoder, "the chip lacks this opcode");
    } else if (info->kind == WS_KIND_VALU || info->kind == WS_KIND_INTERP) {
        isa_encode_vector(encoder);
    } else if (instr->encoding != WS_ENCODING_SHORTEST && instr->encoding != info->family) {
        isa_refuse(encoder, "the opcode has no such encoding on this chip");
    } else if (info->kind == WS_KIND_SALU || info->kind == WS_KIND_CONTROL) {
        encode_scalar(encoder);
    } else {
        isa_encode_memory(encoder);
    }
}

unsigned ws_isa_encode(const ws_target *target, unsigned wave_size, const ws_isa_instr *instr,
                       uint32_t words[WS_ISA_MOST_WORDS], const char **why)
{
    memset(words, 0, WS_ISA_MOST_WORDS * sizeof(*words));

    isa_encoder encoder = {
        .context = {target, wave_size, instr->op, &ws_isa_infos[instr->op]},
        .instr = instr,
        .fields = instr->fields,
        .words = words,
    };

    encode(&encoder);
    if (!encoder.why)
        put_fields(&encoder);
    if (why)
        *why = encoder.why;
    if (encoder.why)
        return 0;

    if (encoder.has_literal)
        words[encoder.word_count++] = encoder.literal;
    return encoder.word_count;
}
