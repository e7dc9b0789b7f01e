/* What the IDs of a SPIR-V module stand for. */
#ifndef READ_MODULE_H
#define READ_MODULE_H

#include <spirv/unified1/spirv.h>
#include <wavesmith/ir.h>

/* Limits that bound the time and memory spent on any input. The first three are SPIR-V's own. */
enum {
    MAX_ID_BOUND = 0x3fffff,
    MAX_TYPE_DEPTH = 255,
    MAX_NESTING = 1023,
    MAX_PARTS = 1 << 18, /* of one value */
    MAX_BYTES = 1 << 30, /* of one type */
    MAX_VALUES = 1 << 20,
    MAX_WORK = 1 << 23,
    MAX_COMPONENTS = 4,
};

/* Numbers from extensions that older SPIR-V headers lack. */
enum {
    OP_EXT_INST_WITH_FORWARD_REFERENCES = 4433,
    CAPABILITY_UNTYPED_POINTERS = 4473,
    CAPABILITY_DESCRIPTOR_HEAP = 5128,
    CAPABILITY_COOPERATIVE_MATRIX = 6022,
    CAPABILITY_FLOAT_CONTROLS_2 = 6029,
    MODE_FAST_MATH_DEFAULT = 6028,
    FAST_MATH_CONTRACT = 0x10000,
    FAST_MATH_REASSOCIATE = 0x20000,
};

/* As bits, so that a check can allow several. */
typedef enum type_kind {
    TYPE_VOID = 1 << 0,
    TYPE_BOOL = 1 << 1,
    TYPE_INT = 1 << 2,
    TYPE_FLOAT = 1 << 3,
    TYPE_VECTOR = 1 << 4,
    TYPE_MATRIX = 1 << 5,
    TYPE_ARRAY = 1 << 6,
    TYPE_STRUCT = 1 << 7,
    TYPE_POINTER = 1 << 8,
    TYPE_FUNCTION = 1 << 9,
    TYPE_IMAGE = 1 << 10,
    TYPE_SAMPLER = 1 << 11,
    TYPE_SAMPLED_IMAGE = 1 << 12,
    TYPE_HANDLE = TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE,
    TYPE_NUMBER = TYPE_INT | TYPE_FLOAT,
    TYPE_SCALAR = TYPE_BOOL | TYPE_NUMBER,
    TYPE_COMPOSITE = TYPE_VECTOR | TYPE_MATRIX | TYPE_ARRAY | TYPE_STRUCT,
} type_kind;

typedef enum trait {
    TRAIT_SET = 1 << 0,
    TRAIT_BINDING = 1 << 1,
    TRAIT_BUILTIN = 1 << 2,
    TRAIT_SPEC_ID = 1 << 3,
    TRAIT_OFFSET = 1 << 4,
    TRAIT_ROUNDING = 1 << 5,
    TRAIT_FAST_MATH = 1 << 6,
    TRAIT_BLOCK = 1 << 7,
    TRAIT_BUFFER_BLOCK = 1 << 8,
    TRAIT_ROW_MAJOR = 1 << 9,
    TRAIT_NON_WRITABLE = 1 << 10,
    TRAIT_COHERENT = 1 << 11,
    TRAIT_VOLATILE = 1 << 12,
    TRAIT_ALIASED = 1 << 13,
    TRAIT_NON_UNIFORM = 1 << 14,
    TRAIT_NO_CONTRACTION = 1 << 15,
    TRAIT_NO_UNSIGNED_WRAP = 1 << 16,
    TRAIT_STRIDE = 1 << 17,
    TRAIT_LOCATION = 1 << 18,
    TRAIT_COMPONENT = 1 << 19,
    TRAIT_INDEX = 1 << 20,
    TRAIT_FLAT = 1 << 21,
    TRAIT_NO_PERSPECTIVE = 1 << 22,
    TRAIT_CENTROID = 1 << 23,
    TRAIT_SAMPLE = 1 << 24,
    TRAIT_PER_VERTEX = 1 << 25,
    TRAIT_INVARIANT = 1 << 26,
    TRAIT_PATCH = 1 << 27,
    TRAIT_STREAM = 1 << 28,
    TRAIT_XFB_BUFFER = 1 << 29,
    TRAIT_XFB_STRIDE = 1 << 30,
    TRAITS_WITH_LITERAL = TRAIT_STREAM | TRAIT_XFB_BUFFER | TRAIT_XFB_STRIDE | TRAIT_LOCATION |
                          TRAIT_COMPONENT | TRAIT_INDEX | TRAIT_SET | TRAIT_BINDING |
                          TRAIT_BUILTIN | TRAIT_SPEC_ID | TRAIT_OFFSET | TRAIT_ROUNDING |
                          TRAIT_FAST_MATH | TRAIT_STRIDE,
} trait;

/* The decorations of an ID or a member. `traits` says which are present. */
typedef struct decorations {
    uint32_t traits;
    uint32_t set, binding, builtin, spec_id, offset, rounding, fast_math;
    uint32_t location, component, index;
    uint32_t stream, xfb_buffer, xfb_stride;
    uint32_t array_stride, matrix_stride; /* 0 if absent */
} decorations;

/* One decoration, as the module gave it. */
typedef struct note {
    const struct note *next;
    uint32_t decoration, trait, member, literal;
} note;

#define NO_MEMBER UINT32_MAX

typedef struct member {
    const struct type *type;
    uint32_t first_part;
    uint32_t packed_offset;
    decorations decorations;
} member;

typedef struct image_shape {
    SpvDim dim;
    bool is_array, is_multisampled, is_storage;
} image_shape;

/* A value of any type is a flat list of operands, its *parts*. Memory whose layout the module does
 * not give is *packed*: each scalar is aligned to its own size, and a boolean takes 4 bytes. */
typedef struct type {
    type_kind kind;
    type_kind scalar; /* the kind of a scalar, or of a vector's or matrix's scalars; else 0 */
    uint8_t bits;     /* of those scalars */
    bool is_signed;
    uint16_t depth;
    uint32_t length;            /* components, columns, elements or members; 0 if unsized */
    const struct type *element; /* for a pointer, what it points to */
    const member *members;
    SpvStorageClass storage; /* of a pointer */
    image_shape image;       /* of an image, or of a sampled one */
    uint32_t traits, array_stride;

    uint32_t part_count; /* above MAX_PARTS if the type has no values */
    uint32_t packed_bytes, packed_alignment;
    const uint8_t **part_widths; /* a cache; see part_widths() */
} type;

/* What the functions do with a variable; see survey.c. */
typedef struct usage {
    struct usage *merged_into;
    bool referenced, indexed_dynamically, modified;
    struct entity *constant; /* the only thing stored to it, unless it is modified */
} usage;

typedef enum WS_SMALL_ENUM entity_kind {
    ENTITY_NONE,
    ENTITY_TYPE,
    ENTITY_VALUE,
    ENTITY_LABEL,
    ENTITY_FUNCTION,
    ENTITY_GLSL_SET,
    ENTITY_IGNORED_SET,
    ENTITY_FOREIGN_SET,
} entity_kind;

/* The blocks that one dominates, itself first, in a preorder numbering of its function. */
typedef struct subtree {
    uint32_t start, size;
} subtree;

static inline bool encloses(subtree outer, subtree inner)
{
    return inner.start - outer.start < outer.size;
}

typedef struct entity {
    entity_kind kind;
    uint8_t note_count;
    uint16_t table; /* the variable that holds this constant, as in ws_memory.object */
    uint32_t call;  /* the serial number of the call that defined it; 0 if it is global */
    const note *notes, *member_notes;
    const type *type;
    usage *usage;
    subtree scope; /* of the block that defines a value in a function */
    union {
        const ws_operand *parts;       /* NULL for a global zero, until they are needed */
        const struct pointer *pointer; /* instead, if the type is a pointer */
        const struct handle *handle;   /* or if it is an image or a sampler */
        type *own_type;
        struct block *block; /* that a label starts */
        struct function *function;
        const char *set_name;
    };
} entity;

/* From names.awk. */
const char *opcode_name(unsigned number);
const char *capability_name(unsigned number);
const char *stage_name(unsigned number);
const char *storage_class_name(unsigned number);
const char *builtin_name(unsigned number);

#endif
