/* Reading generic loads and stores, for the passes of this folder. */
#ifndef WAVESMITH_OPTIMIZE_ACCESS_H
#define WAVESMITH_OPTIMIZE_ACCESS_H

#include <wavesmith/ir.h>

/* The sources of an access. */
enum {
    ACCESS_BASE,
    ACCESS_OFFSET,
    ACCESS_DATA
};

static inline bool is_access(const ws_instr *instr)
{
    return instr->op == WS_OP_LOAD || instr->op == WS_OP_STORE || instr->op == WS_OP_ATOMIC;
}

static inline bool is_private_access(const ws_instr *instr)
{
    return instr->memory.storage == WS_STORAGE_PRIVATE && is_access(instr);
}

static inline bool has_private_variable(const ws_program *program)
{
    for (uint32_t i = 0; i < program->variables.count; i++) {
        if (program->variables.items[i].storage == WS_STORAGE_PRIVATE)
            return true;
    }
    return false;
}

/* Whether it is a load or store that may be merged, cut or left out. */
static inline bool is_plain_access(const ws_instr *instr)
{
    return (instr->op == WS_OP_LOAD || instr->op == WS_OP_STORE) &&
           !(instr->memory.access & (WS_ACCESS_VOLATILE | WS_ACCESS_ATOMIC));
}

/* Whether loads and stores need to know of it when they move. */
static inline bool concerns_memory(const ws_instr *instr)
{
    return ws_op_is_machine(instr->op) ||
           ws_op_is(instr->op, WS_OP_LOADS | WS_OP_STORES | WS_OP_HAS_EFFECT);
}

static inline ws_operand *access_pieces(const ws_instr *access)
{
    return access->op == WS_OP_STORE ? access->srcs + ACCESS_DATA : access->defs;
}

static inline unsigned piece_count(const ws_instr *access)
{
    return access->op == WS_OP_STORE ? access->src_count - ACCESS_DATA : access->def_count;
}

static inline unsigned piece_bytes(const ws_instr *access)
{
    return access_pieces(access)->bits / 8U;
}

static inline int64_t access_end(const ws_instr *access)
{
    return (int64_t)access->fields.offset + piece_count(access) * piece_bytes(access);
}

/* Whether only fields.offset tells their addresses apart. */
static inline bool same_address_operands(const ws_instr *a, const ws_instr *b)
{
    return ws_same(a->srcs[ACCESS_OFFSET], b->srcs[ACCESS_OFFSET]) &&
           ws_same(a->srcs[ACCESS_BASE], b->srcs[ACCESS_BASE]) &&
           a->memory.storage == b->memory.storage && a->memory.object == b->memory.object;
}

static inline bool may_overlap(const ws_instr *a, const ws_instr *b)
{
    if (!ws_may_alias(a->memory, b->memory))
        return false;
    return !same_address_operands(a, b) ||
           (a->fields.offset < access_end(b) && b->fields.offset < access_end(a));
}

#endif
