/* Makes a private array a constant table if it is only ever filled with constants, and is read at a
 * run-time index. No store need come before a load, since what is read without one is undefined.
 *
 * The reader does the same for an array whose initialiser is a constant in the source. This finds
 * those that are made from variables, or filled by a loop that has been unrolled. */
#include <string.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/pass.h>

#include "access.h"

enum {
    MOST_BYTES = 64 << 10,
};

typedef struct candidate {
    uint8_t *contents;
    bool *is_stored; /* by byte */
    bool is_indexed, varies;
    uint16_t table; /* the object that takes its place, or 0 */
} candidate;

/* Returns whether the piece agrees with what is there. */
static bool note_piece(candidate *array, uint64_t start, ws_operand piece)
{
    if (!ws_is_constant(piece))
        return ws_is_undefined(piece);
    if (piece.bits > 64)
        return false;
    for (unsigned i = 0; i < piece.bits / 8U; i++) {
        const uint8_t byte = (uint8_t)(piece.constant >> 8 * i);
        if (array->is_stored[start + i] && array->contents[start + i] != byte)
            return false;
        array->is_stored[start + i] = true;
        array->contents[start + i] = byte;
    }
    return true;
}

static bool note_store(ws_arena *arena, candidate *array, uint32_t bytes, const ws_instr *store)
{
    const ws_operand offset = store->srcs[ACCESS_OFFSET];
    if (!ws_is_constant(offset) || store->fields.offset < 0 ||
        offset.constant + (uint64_t)access_end(store) > bytes)
        return false;
    if (!array->contents) {
        array->contents = WS_NEW_ARRAY(arena, uint8_t, bytes);
        array->is_stored = WS_NEW_ARRAY(arena, bool, bytes);
    }
    uint64_t start = offset.constant + (uint32_t)store->fields.offset;
    for (unsigned i = 0; i < piece_count(store); i++, start += piece_bytes(store)) {
        if (!note_piece(array, start, access_pieces(store)[i]))
            return false;
    }
    return true;
}

/* Returns false if an access may reach any variable. */
static bool survey(const ws_program *program, ws_arena *arena, candidate *arrays)
{
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (!is_private_access(instr))
                continue;
            if (instr->memory.object == 0)
                return false;
            candidate *array = &arrays[instr->memory.object - 1];
            const uint32_t bytes = program->variables.items[instr->memory.object - 1].bytes;
            if (!is_plain_access(instr) || bytes > MOST_BYTES)
                array->varies = true;
            else if (instr->op == WS_OP_LOAD)
                array->is_indexed |= ws_is_value(instr->srcs[ACCESS_OFFSET]);
            else if (!array->varies)
                array->varies = !note_store(arena, array, bytes, instr);
        }
    }
    return true;
}

/* Each inlined call has its own copy of a function's array, and they can share one table. */
static uint16_t make_table(ws_program *program, uint32_t index, const uint8_t *contents)
{
    ws_variable *own = &program->variables.items[index];
    for (uint32_t i = 0; i < index; i++) {
        const ws_variable *other = &program->variables.items[i];
        if (other->storage == WS_STORAGE_TABLE && other->bytes == own->bytes &&
            other->alignment >= own->alignment &&
            memcmp(other->contents, contents, own->bytes) == 0)
            return (uint16_t)(i + 1);
    }
    own->storage = WS_STORAGE_TABLE;
    own->contents = ws_arena_grow(program->arena, contents, own->bytes, own->bytes);
    return (uint16_t)(index + 1);
}

static void redirect_accesses(const ws_program *program, const candidate *arrays)
{
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            const uint16_t table =
                is_private_access(instr) ? arrays[instr->memory.object - 1].table : 0;
            if (table && instr->op == WS_OP_STORE) {
                ws_instr_remove(instr);
            } else if (table) {
                instr->memory.storage = WS_STORAGE_TABLE;
                instr->memory.object = table;
                instr->memory.access |= WS_ACCESS_INVARIANT;
            }
        }
    }
}

static ws_status run(ws_context *context, ws_program *program)
{
    const uint32_t count = program->variables.count;
    candidate *arrays = WS_NEW_ARRAY(ws_scratch(context), candidate, count);
    if (!has_private_variable(program) || !survey(program, ws_scratch(context), arrays))
        return WS_UNCHANGED;

    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (arrays[i].is_indexed && arrays[i].contents && !arrays[i].varies) {
            arrays[i].table = make_table(program, i, arrays[i].contents);
            found++;
        }
    }
    ws_statistic(context, "tables", found);
    if (found == 0)
        return WS_UNCHANGED;
    redirect_accesses(program, arrays);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "find-tables",
               .summary = "make private arrays of constants read-only tables",
               .required = "generic", .forbidden = "inputs", .preserved = ws_control_flow_analyses,
               .run = run);
