/* An instruction, at any level. */
#ifndef WAVESMITH_INSTR_H
#define WAVESMITH_INSTR_H

#include <wavesmith/operand.h>
#include <wavesmith/ops.h>

WS_BEGIN_DECLS

typedef struct ws_block ws_block;

/* An access names one storage class and a barrier any number. The comments say what the base of a
 * generic access is. */
typedef enum ws_storage {
    WS_STORAGE_BUFFER = 1 << 0,  /* a descriptor */
    WS_STORAGE_GLOBAL = 1 << 1,  /* a 64-bit address; the same memory as buffers */
    WS_STORAGE_SHARED = 1 << 2,  /* absent: the offset counts from the variable `object` */
    WS_STORAGE_PRIVATE = 1 << 3, /* likewise */
    WS_STORAGE_TABLE = 1 << 4,   /* likewise; constant data of the program's own */
    WS_STORAGE_PUSH = 1 << 5,    /* absent */
    WS_STORAGE_IMAGE = 1 << 6,
} ws_storage;

typedef enum ws_access {
    WS_ACCESS_ACQUIRE = 1 << 0,
    WS_ACCESS_RELEASE = 1 << 1,
    WS_ACCESS_ATOMIC = 1 << 2,      /* also set on atomic loads and stores */
    WS_ACCESS_VOLATILE = 1 << 3,    /* happens exactly as written */
    WS_ACCESS_INVARIANT = 1 << 4,   /* nothing writes this memory while the program runs */
    WS_ACCESS_NONTEMPORAL = 1 << 5, /* not worth caching */
    WS_ACCESS_NONUNIFORM = 1 << 6,  /* lanes may disagree on the descriptor */
} ws_access;

typedef struct ws_memory {
    /* Two accesses to one storage class whose objects differ, neither being 0, never overlap. For
     * a variable it is its place in program->variables, plus 1. */
    uint16_t object;
    uint8_t storage;   /* of ws_storage */
    uint8_t access;    /* of ws_access; only a barrier acquires or releases */
    ws_scope scope;    /* with whom the access is coherent, or the barrier orders */
    uint8_t alignment; /* in bytes, of the whole address; at most 128 */
} ws_memory;

typedef enum ws_instr_flag {
    WS_INSTR_EXACT = 1 << 0,          /* may not be fused or reassociated */
    WS_INSTR_SPECIAL_FLOATS = 1 << 1, /* must keep NaN, infinity and the sign of zero */
    WS_INSTR_NO_WRAP = 1 << 2,        /* as an unsigned operation it does not overflow */
    WS_INSTR_UNROLL = 1 << 3,         /* the source's wishes, on a latch's jump */
    WS_INSTR_DONT_UNROLL = 1 << 4,
    WS_INSTR_FLATTEN = 1 << 5, /* and on a branch */
    WS_INSTR_DONT_FLATTEN = 1 << 6,
    WS_INSTR_SKIP = 1 << 7, /* a branch that only spares running code with no active lane */
    WS_INSTR_CONSTANT_DATA = 1 << 8, /* its literal becomes the distance to the constant data */
    /* The s_endpgm that stands for a part's hand-over. It is the program's last instruction, reads
     * exec and interface.results, and is left out of the code. */
    WS_INSTR_HAND_OVER = 1 << 9,
} ws_instr_flag;

typedef struct ws_instr {
    struct ws_instr *prev, *next;
    ws_block *block; /* NULL while it is in none */

    /* A machine opcode has the operands that hw/isa.h lists. Pinned values may follow them. */
    ws_operand *defs, *srcs;
    ws_op op;
    uint16_t def_count;
    uint32_t src_count;

    uint32_t origin; /* the word offset of the SPIR-V instruction that it came from, or 0 */
    uint32_t index;  /* see ops.def */
    uint16_t flags;  /* of ws_instr_flag */
    ws_memory memory;
    union {
        uint8_t variant;
        ws_scope execution_scope;
        ws_operation operation;
        ws_builtin builtin;
        ws_argument_kind argument;
    };
    ws_block *target; /* of a machine branch */
    ws_isa_fields fields;
} ws_instr;

/* The instruction may not be resized meanwhile. */
#define WS_EACH_OPERAND_(operands, count, item)                                                   \
    for (ws_operand *item = (operands), *item##_past_ = (item) + (count); (item) != item##_past_; \
         (item)++)
#define WS_EACH_DEF(instr, def) WS_EACH_OPERAND_((instr)->defs, (instr)->def_count, def)
#define WS_EACH_SRC(instr, src) WS_EACH_OPERAND_((instr)->srcs, (instr)->src_count, src)

/* On the edges of either set. */
static inline bool ws_is_phi(const ws_instr *instr)
{
    return instr->op == WS_OP_PHI || instr->op == WS_OP_WAVE_PHI;
}

/* Whether it reads memory, at any level. An atomic both loads and stores. */
static inline bool ws_loads(const ws_instr *instr)
{
    return ws_op_is(instr->op, WS_OP_LOADS) || ws_op_does(instr->op, WS_ISA_LOADS);
}

/* Whether it writes memory, at any level. */
static inline bool ws_stores(const ws_instr *instr)
{
    return ws_op_is(instr->op, WS_OP_STORES) || ws_op_does(instr->op, WS_ISA_STORES);
}

/* Whether it must stay even if nothing uses its values. */
bool ws_has_effect(const ws_instr *instr);
/* These count what the opcode implies as well as what the operands say. A pseudo-operation on
 * vector values reads exec. */
bool ws_reads_exec(const ws_instr *instr);
bool ws_writes_exec(const ws_instr *instr);
bool ws_writes_scc(const ws_instr *instr);

/* Whether two accesses, or an access and a barrier, may concern the same bytes. Looks at storage
 * classes and objects, not at addresses. */
bool ws_may_alias(ws_memory a, ws_memory b);

WS_END_DECLS

#endif
