/* What the files of the instruction selector share. */
#ifndef WAVESMITH_ISEL_H
#define WAVESMITH_ISEL_H

#include <wavesmith/kit/divergence.h>
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/literals.h>
#include <wavesmith/kit/masks.h>
#include <wavesmith/kit/range.h>
#include <wavesmith/pass.h>

/* What a table of opcodes holds where it says nothing. */
#define NO_OPCODE WS_OP_S_NOP

/* Other forms of a machine value, each made when it is first needed; 0 until then. */
typedef struct forms {
    ws_value scalar;   /* of a uniform vector value */
    ws_value per_lane; /* of a scalar or a mask, kept for lanes that leave its loop early */
    ws_value vector;   /* of a scalar, for use in `vector_block` alone */
    uint32_t vector_block;
    ws_value widened;      /* of a narrow value: the whole register */
    const ws_instr *split; /* into pieces */
    ws_value generic;      /* of a scalar that float arithmetic reads: what it is the home of */
    bool is_solid;         /* a mask with all bits alike, those of inactive lanes too */
} forms;

/* A uniform boolean in scc. */
typedef struct condition {
    ws_operand scc;
    bool is_negated;
} condition;

/* An LDS address in a VGPR, and what it is the sum of. */
typedef struct shared_address {
    const ws_block *block;
    ws_operand offset;
    uint32_t excess;
    ws_operand address;
} shared_address;

typedef struct selector {
    ws_context *context;
    ws_program *program;
    const ws_target *target;
    ws_builder at;
    ws_class vector_class; /* of new vector values */
    bool is_robust;
    bool has_scalar_floats;
    bool prefers_unfused; /* where fusing a multiply-add is slow, or has no short encoding */

    /* The program as it was, and what is known of it. */
    ws_program generic;
    ws_divergence divergence;
    ws_ranges *ranges;
    const uint32_t *uses, *rivals; /* by generic value; NULL until they are needed */
    const ws_dominance *dominance;
    const ws_loops *loops;

    ws_operand *homes;    /* by generic value: the machine operand that holds it */
    WS_LIST(forms) forms; /* by machine value */
    const ws_instr *start;

    /* The generic boolean that was last put in scc. */
    ws_operand last_tested;
    condition last_condition;
    shared_address shared_addresses[8]; /* the latest that took an instruction to make */
    unsigned shared_address_count;
    ws_held_literals literals;
    ws_operand m0; /* the primitive mask, while it is there */
} selector;

static inline bool has(const selector *s, ws_op op)
{
    return op != NO_OPCODE && ws_op_exists(s->target, op);
}

static inline ws_type vector_type(const selector *s, unsigned bits)
{
    return ws_type_make(s->vector_class, bits);
}

static inline ws_op by_width(unsigned bits, ws_op op32, ws_op op64)
{
    return bits == 64 ? op64 : op32;
}

static inline ws_operand mask_constant(const selector *s, uint64_t lanes)
{
    return ws_constant(lanes, s->program->interface.wave_size);
}

static inline bool is_uniform(const selector *s, ws_operand generic)
{
    return !ws_diverges_in(&s->divergence, generic, s->at.block);
}

/* isel.c */
bool is_used(selector *s, ws_operand generic);
/* How many of a scalar's users read another scalar too. */
uint32_t rivals_of(selector *s, ws_operand scalar);

/* operands.c: from generic operands to machine operands, and between register files. A narrow
 * value may be held in a whole register, with anything above it. */

forms *forms_of(selector *s, ws_operand value);
ws_operand source_outside_vgprs(selector *s, ws_operand generic);

/* The machine operand for use in the current block. */
static inline ws_operand source(selector *s, ws_operand generic)
{
    if (ws_is_value(generic) && s->homes[generic.value].reg_class == WS_CLASS_VECTOR)
        return s->homes[generic.value];
    return source_outside_vgprs(s, generic);
}

/* The same in SGPRs or as a constant. If the lanes disagree, it is the first one's. */
ws_operand scalar_source(selector *s, ws_operand generic);
ws_operand vector_source(selector *s, ws_operand generic);
/* Whether all sources are uniform and none of them is held in VGPRs. */
bool sources_are_scalar(selector *s, const ws_instr *instr);

ws_operand copy_as(selector *s, ws_type type, ws_operand operand);
ws_operand in_vgprs(selector *s, ws_operand operand);
ws_operand in_sgprs(selector *s, ws_operand constant_or_scalar);
ws_operand in_m0(selector *s, ws_operand constant_or_scalar);
ws_operand read_first_lane(selector *s, ws_operand operand);
/* Piece `n` of `bits` bits. Only a vector or a constant has pieces of under 32 bits. */
ws_operand piece(selector *s, ws_operand operand, unsigned n, unsigned bits);
/* At least a whole register, with anything above the operand's own bits. */
ws_operand widen(selector *s, ws_operand operand);
/* A vector or a constant of exactly `bits` bits. */
ws_operand exact_vector(selector *s, ws_operand operand, unsigned bits);
/* Joins two dwords; the result is a vector if either is. */
ws_operand pair(selector *s, ws_operand low, ws_operand high);

/* emit.c: ALU instructions, with sources moved to where the opcode can read them. */

ws_instr *emit_alu(selector *s, ws_op op, unsigned count, const ws_operand *srcs);
/* Makes the sources fit again after the caller has added modifiers. */
void fit_sources(selector *s, ws_instr *instr);
#define EMIT(s, op, ...) emit_alu(s, op, WS_OPERANDS(__VA_ARGS__))
#define ALU(s, op, ...) (EMIT(s, op, __VA_ARGS__)->defs[0])
/* The same for a scalar opcode whose result is a lane mask. */
#define MASK_ALU(s, NAME, ...) as_mask(EMIT(s, WS_MASK_OP((s)->program, NAME), __VA_ARGS__))
ws_operand as_mask(ws_instr *instr);
/* What the instruction leaves in scc, as a pinned value. */
ws_operand scc_result(selector *s, ws_instr *instr);
/* A 32-bit sum or difference, scalar if both sources are. */
ws_operand add32(selector *s, ws_operand a, ws_operand b, bool cannot_wrap);
ws_operand subtract32(selector *s, ws_operand a, ws_operand b);
/* Takes `if_true` in the lanes of `mask`, at any width. */
ws_operand choose_lanes(selector *s, ws_operand mask, ws_operand if_true, ws_operand if_false);

/* Each select_ function gives the home of the instruction's result, or an absent operand if the
 * chip cannot do it. */

/* boolean.c */
condition test(selector *s, ws_operand boolean);
ws_operand select_comparison(selector *s, const ws_instr *instr);
ws_operand select_logic(selector *s, const ws_instr *instr);
ws_operand select_select(selector *s, const ws_instr *instr);

/* integer.c */
ws_operand select_integer(selector *s, const ws_instr *instr);
/* An operation of two sources, scalar if both are. */
ws_operand integer_binary(selector *s, ws_op op, ws_operand a, ws_operand b);

/* float.c */
ws_operand select_float(selector *s, const ws_instr *instr);
/* The vector opcode for a float operation of this width; NO_OPCODE if there is none. */
ws_op float_opcode(const selector *s, ws_op op, unsigned bits);

/* pieces.c */
/* The low `bits` bits of a register, extended over all of it. */
ws_operand extend_to_dword(selector *s, ws_operand dword, unsigned bits, bool is_signed);
ws_operand select_extension(selector *s, const ws_instr *instr);
ws_operand select_extract(selector *s, const ws_instr *instr);
ws_operand select_pack(selector *s, const ws_instr *instr);

/* memory.c sets the homes itself, and returns whether the chip can do the access. */
bool select_access(selector *s, const ws_instr *instr);

/* So does intrinsics.c. */
bool select_intrinsic(selector *s, const ws_instr *intrinsic);

/* interpolate.c */
ws_operand select_parameter(selector *s, const ws_instr *instr);

/* lanes.c and reduce.c */
ws_operand select_lane_operation(selector *s, const ws_instr *instr);
ws_operand select_reduction(selector *s, const ws_instr *instr);
ws_operand lane_number(selector *s);
ws_operand read_lane(selector *s, ws_operand vector, ws_operand lane);
/* One dword from the lanes that a ws_dpp_control names. Lanes with no source keep `otherwise`, or
 * get 0 if that is absent. */
ws_operand move_dpp(selector *s, ws_operand dword, unsigned control, ws_operand otherwise);
/* One dword from lane (lane & keep | set) ^ flip of the same 32. */
ws_operand swizzle_dword(selector *s, ws_operand dword, unsigned keep, unsigned set, unsigned flip);
/* Between these two all lanes are active, and new vector values belong to the whole wave. The
 * first returns the lanes that were active. */
ws_operand enter_whole_wave(selector *s);
void leave_whole_wave(selector *s, ws_operand active);

/* phis.c: a phi is made with its block, and gets its sources once all blocks are done. */
typedef struct phi_pair {
    const ws_instr *generic;
    ws_instr *selected;
} phi_pair;

typedef WS_LIST(phi_pair) phi_list;

ws_operand select_phi(selector *s, const ws_instr *phi, phi_list *phis);
void select_phi_sources(selector *s, phi_pair phi);

/* start.c */
void emit_start(selector *s);
ws_operand select_argument(selector *s, const ws_instr *instr);
bool select_end(selector *s, const ws_instr *instr);

#endif
