/* What instructions read and write. An operand is 16 bytes and is passed by value. */
#ifndef WAVESMITH_OPERAND_H
#define WAVESMITH_OPERAND_H

#include <wavesmith/hw/isa.h>

WS_BEGIN_DECLS

/* The number of an SSA value, below the program's value_count. No value has the number 0. */
typedef uint32_t ws_value;

typedef enum WS_SMALL_ENUM ws_class {
    WS_CLASS_GENERIC,     /* no register file yet; also the class of every constant */
    WS_CLASS_SCALAR,      /* one value for the wave, in whole SGPRs */
    WS_CLASS_MASK,        /* one bit per lane, in SGPRs */
    WS_CLASS_VECTOR,      /* one value per active lane, in VGPRs */
    WS_CLASS_WAVE_VECTOR, /* VGPRs whose inactive lanes matter too */
} ws_class;

typedef struct ws_type {
    uint16_t bits;
    ws_class reg_class;
} ws_type;

typedef enum WS_SMALL_ENUM ws_operand_kind {
    WS_OPERAND_ABSENT,
    WS_OPERAND_VALUE,
    WS_OPERAND_CONSTANT,
    WS_OPERAND_UNDEFINED, /* any bits will do, but not poison */
    WS_OPERAND_REGISTER,  /* a register as such, outside SSA */
} ws_operand_kind;

typedef struct ws_operand {
    union {
        uint64_t constant; /* zero above `bits` */
        ws_value value;
    };
    uint16_t bits;
    ws_reg reg; /* WS_REG_NONE for a value that is neither fixed nor allocated */
    ws_operand_kind kind;
    ws_class reg_class;
    uint8_t modifiers; /* of ws_modifier; on machine opcodes only */
    ws_select select : 3;
    uint8_t byte : 2;       /* where in `reg` a value of under 32 bits starts */
    bool fixed : 1;         /* must be in `reg` at this instruction */
    bool tied : 1;          /* a source that must share the first result's register */
    bool early_clobber : 1; /* a result that may share no register with a source */
} ws_operand;

/* Types, by class and width in bits. */
static inline ws_type ws_type_make(ws_class reg_class, unsigned bits)
{
    const ws_type type = {(uint16_t)bits, reg_class};
    return type;
}

static inline ws_type ws_generic(unsigned bits)
{
    return ws_type_make(WS_CLASS_GENERIC, bits);
}

static inline ws_type ws_scalar(unsigned bits)
{
    return ws_type_make(WS_CLASS_SCALAR, bits);
}

static inline ws_type ws_vector(unsigned bits)
{
    return ws_type_make(WS_CLASS_VECTOR, bits);
}

/* The operand's class and width. */
static inline ws_type ws_type_of(ws_operand operand)
{
    return ws_type_make(operand.reg_class, operand.bits);
}

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Wavesmith needs a little-endian host"
#endif

/* An operand with no number, register, modifier or constraint. It is made as two words: given the
 * fields one by one, GCC would carry all eleven apart through every function that passes it on. */
static inline ws_operand ws_operand_make(ws_operand_kind kind, ws_type type)
{
    const uint64_t words[2] = {0, type.bits | (uint64_t)WS_REG_NONE << 16 | (uint64_t)kind << 32 |
                                      (uint64_t)type.reg_class << 40};
    ws_operand operand;
    __builtin_memcpy(&operand, words, sizeof(operand));
    return operand;
}

/* For a place that an instruction leaves empty. */
static inline ws_operand ws_absent(void)
{
    return ws_operand_make(WS_OPERAND_ABSENT, ws_generic(0));
}

/* Stands for any bits of this type. */
static inline ws_operand ws_undefined(ws_type type)
{
    return ws_operand_make(WS_OPERAND_UNDEFINED, type);
}

/* Cut to `bits` bits. */
static inline ws_operand ws_constant(uint64_t constant, unsigned bits)
{
    ws_operand operand = ws_operand_make(WS_OPERAND_CONSTANT, ws_generic(bits));
    operand.constant = constant & ws_low_bits(bits);
    return operand;
}

/* A 32-bit constant. */
static inline ws_operand ws_u32(uint32_t constant)
{
    return ws_constant(constant, 32);
}

/* A 32-bit constant with the bits of a float. */
static inline ws_operand ws_f32(float number)
{
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &number, sizeof(bits));
    return ws_u32(bits);
}

/* A use of a value that exists; ws_new_value() makes one. */
static inline ws_operand ws_value_operand(ws_value value, ws_type type)
{
    ws_operand operand = ws_operand_make(WS_OPERAND_VALUE, type);
    operand.constant = value; /* the whole word at once */
    return operand;
}

/* The registers from `reg` on, as many as the type needs. */
static inline ws_operand ws_register(ws_reg reg, ws_type type)
{
    ws_operand operand = ws_operand_make(WS_OPERAND_REGISTER, type);
    operand.reg = reg;
    return operand;
}

/* The same operand, which must be in `reg` at its instruction. */
static inline ws_operand ws_fixed(ws_operand operand, ws_reg reg)
{
    operand.reg = reg;
    operand.fixed = true;
    return operand;
}

/* The operand's kind. */
static inline bool ws_is_absent(ws_operand operand)
{
    return operand.kind == WS_OPERAND_ABSENT;
}

static inline bool ws_is_value(ws_operand operand)
{
    return operand.kind == WS_OPERAND_VALUE;
}

static inline bool ws_is_constant(ws_operand operand)
{
    return operand.kind == WS_OPERAND_CONSTANT;
}

static inline bool ws_is_undefined(ws_operand operand)
{
    return operand.kind == WS_OPERAND_UNDEFINED;
}

static inline bool ws_is_register(ws_operand operand)
{
    return operand.kind == WS_OPERAND_REGISTER;
}

/* Whether the operand is this constant, cut to the operand's width. */
static inline bool ws_equals(ws_operand operand, uint64_t constant)
{
    return ws_is_constant(operand) && operand.constant == (constant & ws_low_bits(operand.bits));
}

/* These two go by the class, so both are false for constants and generic values. */
static inline bool ws_in_vgprs(ws_operand operand)
{
    return operand.reg_class == WS_CLASS_VECTOR || operand.reg_class == WS_CLASS_WAVE_VECTOR;
}

static inline bool ws_in_sgprs(ws_operand operand)
{
    return operand.reg_class == WS_CLASS_SCALAR || operand.reg_class == WS_CLASS_MASK;
}

/* A value that spends its whole life in scc or m0, and so is none of the allocator's business. */
static inline bool ws_is_pinned(ws_operand operand)
{
    return ws_is_value(operand) && (operand.reg == WS_REG_SCC || operand.reg == WS_REG_M0);
}

/* How many registers the operand touches. */
static inline unsigned ws_dwords(ws_operand operand)
{
    return (operand.byte * 8U + operand.bits + 31) / 32;
}

/* Whether both name the same value, constant or register, whatever their modifiers. */
static inline bool ws_same(ws_operand a, ws_operand b)
{
    if (a.kind != b.kind || a.bits != b.bits)
        return false;
    if (ws_is_value(a))
        return a.value == b.value;
    if (ws_is_register(a))
        return a.reg == b.reg && a.byte == b.byte;
    return !ws_is_constant(a) || a.constant == b.constant;
}

WS_END_DECLS

#endif
