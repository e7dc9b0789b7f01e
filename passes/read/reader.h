/* The state of one module's translation, and what the reader's files offer each other.
 *
 * Nothing in a module is trusted. Words and IDs are reached only through accessors that check them,
 * and a failed check leaves through fail(), which is safe since all memory is in arenas. */
#ifndef READ_READER_H
#define READ_READER_H

#include "module.h"

#include <setjmp.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/ssa.h>
#include <wavesmith/pass.h>

#define COUNT_ONE(NAME, name) +1
enum {
    BUILTIN_COUNT = WS_BUILTINS(COUNT_ONE),
    TESSELLATION = WS_STAGE_TESS_CONTROL | WS_STAGE_TESS_EVALUATION,
    READS_VERTICES = TESSELLATION | WS_STAGE_GEOMETRY,
    BEFORE_RASTERISER = WS_STAGE_VERTEX | READS_VERTICES,
};

typedef struct instruction {
    const uint32_t *words;
    uint32_t count;
    uint32_t offset; /* in the module, in words */
    SpvOp opcode;
} instruction;

/* One inlined call, or the module's outside. */
typedef struct activation {
    bool has_returned;
    subtree scope; /* of the block that it has got to */
} activation;

typedef struct reader {
    ws_context *context;
    ws_arena *arena;
    ws_unit *unit;
    ws_program *program;
    ws_folder *f;
    ws_ssa *ssa;
    jmp_buf *escape;
    uint64_t work;

    const uint32_t *words;
    uint32_t word_count;
    entity **ids;
    uint32_t id_bound;
    instruction in; /* the one being read */

    bool has_variable_pointers, has_vulkan_memory_model;
    bool streams_out;
    uint32_t entry_id;
    uint16_t float_flags; /* of ws_instr_flag; what the execution modes ask of every operation */
    bool fixes_rounding;
    uint32_t flushed_widths;          /* of 16, 32 and 64: where denormals must become zero */
    const ws_operand *workgroup_size; /* the constant that overrides the execution mode */
    WS_LIST(uint32_t) late_modes;     /* the offsets of execution modes that name constants */

    WS_LIST(struct variable *) globals;
    uint16_t shared_object; /* the one variable that holds all shared memory, if there is one */
    bool lays_out_shared_memory;
    ws_instr *builtins[BUILTIN_COUNT][MAX_COMPONENTS];

    WS_LIST(struct emitted_vertex *) emitted; /* see outputs.c */

    uint32_t call, call_count; /* serial numbers: of the call being inlined, and of the latest */
    uint32_t nesting;
    struct destination *end; /* of the program */
    struct block *block;
    subtree scope; /* of that block */
    activation *activation;
    uint32_t loop, loop_count; /* serial numbers: of the innermost open loop, and of the latest */
} reader;

/* read.c */
WS_PRINTF(2, 3) __attribute__((cold)) _Noreturn void fail(reader *r, const char *format, ...);
const char *string_at(reader *r, uint32_t at);
/* Translates the current instruction, unless it concerns control flow. */
void read_operation(reader *r);

static inline void require(reader *r, bool condition, const char *complaint)
{
    if (!condition)
        fail(r, "%s", complaint);
}

/* Makes the instruction at this offset the current one, and returns the offset of the next. */
static inline uint32_t fetch(reader *r, uint32_t offset)
{
    const uint32_t *words = r->words + offset;
    const uint32_t count = words[0] >> SpvWordCountShift, opcode = words[0] & SpvOpCodeMask;
    const bool is_extended = opcode == OP_EXT_INST_WITH_FORWARD_REFERENCES;
    r->in = (instruction){words, count, offset, is_extended ? SpvOpExtInst : (SpvOp)opcode};
    require(r, count > 0, "an instruction has a length of 0");
    require(r, count <= r->word_count - offset, "the module is cut off");
    r->f->at.origin = offset;
    return offset + count;
}

/* Accounts for work that the module's size does not bound. */
static inline void spend(reader *r, uint64_t work)
{
    r->work += work;
    require(r, r->work <= MAX_WORK && r->program->value_count <= MAX_VALUES,
            "the program is too large once its calls are inlined and its composites split");
}

/* Here and below, `at` is a place among the current instruction's words. */
static inline uint32_t word(reader *r, uint32_t at)
{
    require(r, at < r->in.count, "an operand is missing");
    return r->in.words[at];
}

static inline void require_stage(reader *r, ws_stage stages)
{
    require(r, r->program->stages & stages, "a shader of this stage cannot do this");
}

static inline void note_graphics(reader *r, ws_graphics_flag flag)
{
    if (r->program->stages != WS_STAGE_COMPUTE)
        r->program->interface.graphics.flags |= flag;
}

/* values.c */
/* For an ID that has none yet. */
entity *new_entity(reader *r, uint32_t id);

/* NULL if it has none yet. */
static inline entity *known_entity(const reader *r, uint32_t id)
{
    return id < r->id_bound ? r->ids[id] : NULL;
}

static inline entity *entity_of(reader *r, uint32_t id)
{
    entity *e = known_entity(r, id);
    return e ? e : new_entity(r, id);
}

/* Says why an ID cannot be used as a type, or as a value. */
__attribute__((cold)) _Noreturn void refuse_id(reader *r, uint32_t id, entity_kind wanted);

static inline const type *type_at(reader *r, uint32_t at)
{
    const entity *e = known_entity(r, word(r, at));
    if (!e || e->kind != ENTITY_TYPE)
        refuse_id(r, word(r, at), ENTITY_TYPE);
    return e->type;
}

/* A value that is available here. */
static inline entity *value_at(reader *r, uint32_t at)
{
    entity *e = known_entity(r, word(r, at));
    if (!e || e->kind != ENTITY_VALUE ||
        (e->call != 0 && (e->call != r->call || !encloses(e->scope, r->scope))))
        refuse_id(r, word(r, at), ENTITY_VALUE);
    return e;
}

/* For the definition of anything but a value. */
entity *declare(reader *r, uint32_t id, entity_kind kind);
const ws_operand *parts_of(reader *r, entity *value);
const ws_operand *parts_like(reader *r, entity *value, const type *expected);

/* The parts of a value that must be made like `expected`. */
static inline const ws_operand *parts_at(reader *r, uint32_t at, const type *expected)
{
    entity *value = value_at(r, at);
    if (value->type == expected && expected->scalar && value->parts)
        return value->parts;
    return parts_like(r, value, expected);
}

/* The parts of a scalar or vector, of any width, that has `count` components of these kinds. */
const ws_operand *vector_at(reader *r, uint32_t at, type_kind kinds, uint32_t count);
/* The type of an operand that must be a scalar or vector of these kinds. */
const type *vector_type_at(reader *r, uint32_t at, type_kind kinds);
/* An integer scalar, brought to 32 bits. */
ws_operand index_at(reader *r, uint32_t at);
uint32_t constant_at(reader *r, uint32_t at);
/* The result type, which must be a scalar or vector of these kinds. */
const type *vector_result(reader *r, type_kind kinds);
ws_operand *new_parts(reader *r, uint32_t count);
/* Makes the current instruction's result a value, which the caller fills in. */
entity *define_result(reader *r);
/* These check the parts against the result type. define() keeps the array. */
void define(reader *r, const ws_operand *parts, uint32_t count);
/* For parts that are known to suit the type `t`. */
void define_like(reader *r, const type *t, const ws_operand *parts);
void define_scalar(reader *r, ws_operand scalar);
void define_copy(reader *r, entity *value);

/* constants.c */
const ws_operand *zero_parts(reader *r, const type *t);
const ws_operand *undefined_parts(reader *r, const type *t);

/* types.c */
/* Checked, since not every type has values. */
static inline uint32_t part_count(reader *r, const type *t)
{
    require(r, t->part_count <= MAX_PARTS,
            "no value can have this type: it is opaque, unsized or too large");
    return t->part_count;
}

const uint8_t *part_widths(reader *r, const type *t);
void require_alike(reader *r, const type *actual, const type *expected);
/* The type of a composite's constituent; adds the number of parts before it to `first_part`. */
const type *constituent(reader *r, const type *t, uint32_t index, uint32_t *first_part);

/* decorations.c */
decorations decorations_of(const entity *e);
void decorate_members(reader *r, const entity *e, member *members, uint32_t count);
/* The ws_instr_flag that a value of the FPFastMathMode decoration stands for. */
uint16_t fast_math_flags(uint32_t mode);

/* preamble.c */
/* Reads up to the first declaration, chooses the entry point, and returns that offset. */
uint32_t read_preamble(reader *r, uint32_t offset);
/* Once the constants are known. */
void settle_modes(reader *r);
/* "vert", "tesc" and so on, as in the state keys that concern one stage. */
const char *stage_suffix(ws_stage stage);

/* primitives.c */
/* Reads the current execution mode if it concerns patches or primitives. */
void read_primitive_mode(reader *r);
void check_primitive_modes(reader *r);

/* Each of these translates the current instruction and returns true if it is of its family. */
bool read_decoration(reader *r);
bool read_type(reader *r);
bool read_constant(reader *r);
bool read_arithmetic(reader *r);
bool read_integer_operation(reader *r);
bool read_conversion(reader *r);
bool read_composite_operation(reader *r);
bool read_linear_algebra(reader *r);
bool read_pointer_operation(reader *r);
bool read_synchronization(reader *r);
bool read_subgroup_operation(reader *r);
bool read_image_operation(reader *r);
bool read_fragment_operation(reader *r);
bool read_geometry_operation(reader *r);

/* The same for the instructions of GLSL.std.450, whose operands start at GLSL_OPERANDS. */
enum {
    GLSL_OPERANDS = 5,
};
void read_glsl(reader *r);
bool read_glsl_geometry(reader *r, uint32_t function);
bool read_glsl_interpolation(reader *r, uint32_t function);
bool read_glsl_packing(reader *r, uint32_t function);
bool read_glsl_transcendental(reader *r, uint32_t function);

/* arithmetic.c */
static inline ws_operand float_like(ws_operand model, double number)
{
    return ws_float_constant(number, model.bits);
}

/* a * b + c, in two roundings if the source forbids contraction. */
ws_operand multiply_add(ws_folder *f, ws_operand a, ws_operand b, ws_operand c);
/* The result of `op`, which flushes denormals by itself unless it only changes the sign. */
ws_operand flushed(reader *r, ws_op op, ws_operand result);
ws_operand copy_sign(ws_folder *f, ws_operand magnitude, ws_operand sign);

/* composites.c */
ws_operand pick(ws_folder *f, const ws_operand *parts, uint32_t count, ws_operand index);

/* fragment.c */
void demote(reader *r);
ws_operand is_helper(reader *r);

/* subgroups.c */
/* The value of lane `lane & keep | set` of this lane's quad. */
ws_operand from_quad(reader *r, ws_operand value, uint32_t keep, uint32_t set);
ws_operand lane_number(reader *r);
/* One of SubgroupEqMask to SubgroupLtMask, as wide as the wave. */
ws_operand relative_lanes(reader *r, SpvBuiltIn which);
/* Component `n` of the four that SPIR-V gives a mask. */
ws_operand mask_component(reader *r, ws_operand mask, uint32_t n);

#endif
