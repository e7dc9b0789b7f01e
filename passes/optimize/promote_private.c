/* Keeps private variables in registers. A variable is cut into slots as wide as its narrowest
 * access, and each slot becomes an SSA variable. An access at a run-time index chooses among the
 * slots that it can reach, so only small variables may have one. */
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/range.h>
#include <wavesmith/kit/simplify.h>
#include <wavesmith/kit/ssa.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

#include "access.h"

enum {
    OPTION_BYTES,
    OPTION_INDEXED_BYTES
};

static const ws_option options[] = {
    [OPTION_BYTES] = WS_OPTION_INT("bytes", 4096, 0, 65536, "the largest variable to promote"),
    [OPTION_INDEXED_BYTES] =
        WS_OPTION_INT("indexed-bytes", 256, 0, 4096, "the same for one with a run-time index"),
    WS_OPTION_END,
};

enum {
    MOST_PIECE_SLOTS = 8,
};

typedef struct variable {
    uint32_t bytes;
    uint32_t slot_bytes; /* 0 if it is never accessed */
    ws_ssa_variable first_slot;
    bool must_stay;
    uint32_t last_store;   /* the index of its block */
    ws_block *last_source; /* of its latest access, or NULL */
} variable;

typedef struct promoter {
    ws_program *program;
    const ws_dominance *dominance;
    const ws_loops *loops;
    variable *variables;
    ws_ssa *ssa;
    ws_ranges *ranges;
    ws_folder folder;
    ws_replacements replacements;
    ws_block *source; /* whose end has the values that the current access sees */
} promoter;

/* The byte offsets that an access can have: start + index * stride, for an index below `count`. */
typedef struct reach {
    ws_operand index;
    uint32_t start, stride, count;
} reach;

static variable *variable_of(const promoter *p, const ws_instr *instr)
{
    return is_private_access(instr) && instr->memory.object
               ? &p->variables[instr->memory.object - 1]
               : NULL;
}

static void note_access(ws_context *context, variable *v, const ws_instr *access)
{
    const unsigned limit =
        ws_is_value(access->srcs[ACCESS_OFFSET]) ? OPTION_INDEXED_BYTES : OPTION_BYTES;
    v->must_stay |= access->op == WS_OP_ATOMIC || piece_bytes(access) > MOST_PIECE_SLOTS ||
                    v->bytes > ws_option_int(context, limit);
    const uint32_t unit = WS_MIN(piece_bytes(access), WS_MAX(access->memory.alignment, 1U));
    v->slot_bytes = v->slot_bytes ? WS_MIN(v->slot_bytes, unit) : unit;
}

/* Takes the index from before it was scaled, where the offset shows that. */
static reach reach_of(promoter *p, const variable *v, const ws_instr *access)
{
    ws_folder *f = &p->folder;
    reach r = {access->srcs[ACCESS_OFFSET], (uint32_t)access->fields.offset, 1, 1};
    const ws_instr *instr = ws_definition(p->program, r.index);
    if (!instr) {
        r.start += (uint32_t)r.index.constant;
        r.index = ws_u32(0);
        return r;
    }

    if (instr->op == WS_OP_IADD && (instr->flags & WS_INSTR_NO_WRAP) &&
        ws_is_constant(instr->srcs[1])) {
        r.start += (uint32_t)instr->srcs[1].constant;
        r.index = instr->srcs[0];
        instr = ws_definition(p->program, r.index);
    }
    if (instr && (instr->op == WS_OP_IMUL || instr->op == WS_OP_SHL) &&
        (instr->flags & WS_INSTR_NO_WRAP) && ws_is_constant(instr->srcs[1])) {
        r.stride = (uint32_t)ws_fold2(f, instr->op, ws_u32(1), instr->srcs[1]).constant;
        r.index = instr->srcs[0];
    }
    if (r.stride == 0 || r.stride % v->slot_bytes) {
        r = (reach){access->srcs[ACCESS_OFFSET], (uint32_t)access->fields.offset, v->slot_bytes, 1};
        r.index = ws_udiv(f, r.index, ws_u32(r.stride));
    }

    const uint32_t room = r.start < v->bytes ? v->bytes - 1 - r.start : 0;
    r.count = (uint32_t)WS_MIN(ws_upper_bound(p->ranges, r.index), room / r.stride) + 1;
    return r;
}

static ws_operand read_slot(promoter *p, const variable *v, uint64_t offset)
{
    if (offset >= v->bytes)
        return ws_undefined(ws_generic(8 * v->slot_bytes));
    return ws_ssa_read(p->ssa, v->first_slot + (uint32_t)offset / v->slot_bytes, p->source);
}

/* Chooses among `count` indices from `first`, by one bit of the index at each level. */
static ws_operand choose_slot(promoter *p, const variable *v, const reach *r, uint32_t first,
                              uint32_t count)
{
    if (count == 1)
        return read_slot(p, v, r->start + (uint64_t)first * r->stride);

    ws_folder *f = &p->folder;
    const uint32_t half = UINT32_C(1) << (31 - __builtin_clz(count - 1));
    const ws_operand low = choose_slot(p, v, r, first, half);
    const ws_operand high = choose_slot(p, v, r, first + half, count - half);
    return ws_choose(f, ws_ine(f, ws_iand(f, r->index, ws_u32(half)), ws_u32(0)), high, low);
}

static void write_slot(promoter *p, const variable *v, const reach *r, const ws_operand *data)
{
    ws_folder *f = &p->folder;
    for (uint32_t i = 0; i < r->count; i++) {
        const uint64_t offset = r->start + (uint64_t)i * r->stride;
        if (offset >= v->bytes)
            return;
        const ws_ssa_variable slot = v->first_slot + (uint32_t)offset / v->slot_bytes;
        if (r->count == 1) {
            ws_ssa_write(p->ssa, slot, f->at.block, *data);
            return;
        }
        const ws_operand is_hit = ws_ieq(f, r->index, ws_u32(i));
        ws_ssa_write(p->ssa, slot, f->at.block,
                     ws_choose(f, is_hit, *data, read_slot(p, v, offset)));
    }
}

/* These two move `r` on to the next piece. */
static void load_piece(promoter *p, const variable *v, reach *r, const ws_operand *piece)
{
    const unsigned slots = piece->bits / (8 * v->slot_bytes);
    ws_operand parts[MOST_PIECE_SLOTS];
    for (unsigned i = 0; i < slots; i++, r->start += v->slot_bytes)
        parts[i] = choose_slot(p, v, r, 0, r->count);
    ws_replace(&p->replacements, piece->value,
               slots == 1 ? parts[0] : ws_fold(&p->folder, WS_OP_PACK, piece->bits, slots, parts));
}

static void store_piece(promoter *p, const variable *v, reach *r, const ws_operand *piece)
{
    const unsigned slot_bits = 8 * v->slot_bytes;
    for (unsigned i = 0; i * slot_bits < piece->bits; i++, r->start += v->slot_bytes) {
        const ws_operand part =
            piece->bits == slot_bits ? *piece : ws_extract(&p->folder, *piece, i, slot_bits);
        write_slot(p, v, r, &part);
    }
}

/* Skips the blocks since the last store, which spares every slot its own search through them. */
static ws_block *find_source(const promoter *p, const variable *v, ws_block *block)
{
    const ws_dominance *dominance = p->dominance;
    const ws_loop *loop = ws_loop_of(p->loops, block);
    const uint32_t first = WS_MAX(v->last_store, loop ? loop->header->index : 0);
    if (v->last_source && v->last_source->index >= first &&
        ws_dominates(dominance, v->last_source, block))
        return v->last_source;
    while (block->index > first && ws_immediate_dominator(dominance, block)->index >= first)
        block = ws_immediate_dominator(dominance, block);
    return block;
}

static void promote(promoter *p, variable *v, ws_instr *access)
{
    p->folder.at = ws_before(p->program, access);
    if (access->op == WS_OP_STORE)
        v->last_store = access->block->index;
    p->source = v->last_source = find_source(p, v, access->block);

    reach r = reach_of(p, v, access);
    for (unsigned n = 0; n < piece_count(access); n++) {
        if (access->op == WS_OP_LOAD)
            load_piece(p, v, &r, &access->defs[n]);
        else
            store_piece(p, v, &r, &access_pieces(access)[n]);
    }
    ws_instr_remove(access);
}

static void promote_all(promoter *p)
{
    WS_EACH_BLOCK(p->program, block) {
        ws_ssa_enter_block(p->ssa, p->loops, block);
        WS_EACH_INSTR(block, instr) {
            ws_resolve_sources(&p->replacements, instr);
            variable *v = variable_of(p, instr);
            if (v && !v->must_stay)
                promote(p, v, instr);
        }
        ws_ssa_leave_block(p->ssa, p->loops, block);
    }
    WS_EACH_BLOCK(p->program, block) {
        WS_EACH_PHI(block, phi) {
            ws_resolve_sources(&p->replacements, phi);
        }
    }
    ws_ssa_finish(p->ssa);
}

/* Returns how many variables can be promoted. */
static uint32_t declare_slots(promoter *p)
{
    uint32_t count = 0, slots = 0;
    for (variable *v = p->variables; v != p->variables + p->program->variables.count; v++) {
        if (v->must_stay || v->slot_bytes == 0)
            continue;
        v->first_slot = slots;
        for (uint32_t at = 0; at < v->bytes; at += v->slot_bytes, slots++)
            ws_ssa_declare(p->ssa, ws_generic(8 * v->slot_bytes));
        count++;
    }
    return count;
}

static ws_status run(ws_context *context, ws_program *program)
{
    if (!has_private_variable(program))
        return WS_UNCHANGED;

    ws_arena *scratch = ws_scratch(context);
    promoter p = {.program = program,
                  .dominance = ws_get_dominance(program, WS_LANE_EDGES),
                  .loops = ws_get_loops(program),
                  .replacements = {.arena = scratch}};
    p.variables = WS_NEW_ARRAY(scratch, variable, program->variables.count);
    for (uint32_t i = 0; i < program->variables.count; i++)
        p.variables[i].bytes = program->variables.items[i].bytes;
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (variable_of(&p, instr))
                note_access(context, variable_of(&p, instr), instr);
        }
    }
    p.ssa = ws_ssa_new(program, scratch, WS_LANE_EDGES);
    const uint32_t count = declare_slots(&p);
    if (count == 0)
        return WS_UNCHANGED;

    /* An unfinished phi has an undefined source, so bounds assume nothing of it. */
    p.ranges = ws_ranges_new(program, scratch);
    p.folder.numbering = ws_numbering_new_small(scratch);
    promote_all(&p);
    ws_simplify(program, scratch);
    ws_statistic(context, "promoted-variables", count);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "promote-private", .summary = "keep private arrays in registers",
               .options = options, .required = "generic", .forbidden = "inputs", .run = run);
