/* Regroups the loads, and the stores, of a block that differ only in fields.offset. Their pieces
 * are sorted by address and cut into as few legal accesses as will do, without the pieces that
 * nothing uses. A merged load takes the place of its first member, and a merged store that of its
 * last; a group is closed as soon as an access arrives that its members could not move past. */
#include <stdlib.h>
#include <wavesmith/kit/access.h>
#include <wavesmith/kit/divergence.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/simplify.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

#include "access.h"
#include "speculation.h"

enum {
    MOST_GROUPS = 16,
    MOST_STORES = 64, /* in a group, each of which every later access is held against */
    MOST_RUN_BYTES = 64,
    MOST_DESCRIPTOR_DEPTH = 3,
    WIDEST_NUMBER_BITS = 64, /* wider pieces are descriptors, which no rule looks into */
    MOST_SCALAR_GAP = 16, /* bytes that a scalar load fetches for nothing, to save an instruction */
};

typedef struct piece {
    ws_instr *access;
    ws_operand data;
    int32_t start, end;
    uint32_t order; /* of its access in the block */
} piece;

typedef struct group {
    const ws_instr *model; /* its first access */
    WS_LIST(piece) pieces;
    WS_LIST(ws_instr *) members;
    bool is_scalar;
    bool has_unused;
} group;

/* Some of a group's pieces, and the bytes that one access will move for them. */
typedef struct run {
    const piece *first, *past;
    int32_t start, end;
    unsigned alignment;
} run;

typedef struct merger {
    ws_program *program;
    ws_arena *arena;
    const ws_divergence *divergence; /* NULL if no address needs it */
    const uint32_t *uses;
    ws_replacements replacements;
    group groups[MOST_GROUPS];
    uint32_t group_count, order;
    WS_LIST(ws_instr *) obsolete;
    int64_t saved;
    bool has_work_to_fold; /* pieces were cut, joined or found equal */
} merger;

static int by_address(const void *a, const void *b)
{
    const piece *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

/* They mostly come in order. */
static void sort_pieces(const group *g)
{
    uint32_t sorted = 1;
    while (sorted < g->pieces.count &&
           g->pieces.items[sorted - 1].start <= g->pieces.items[sorted].start)
        sorted++;
    if (sorted < g->pieces.count)
        qsort(g->pieces.items, g->pieces.count, sizeof(piece), by_address);
}

static unsigned alignment_at(const ws_instr *best_aligned, const piece *p)
{
    const unsigned own = ws_alignment_after(p->access->memory.alignment,
                                            (uint32_t)(p->start - p->access->fields.offset));
    const unsigned shared = ws_alignment_after(best_aligned->memory.alignment,
                                               (uint32_t)(p->start - best_aligned->fields.offset));
    return WS_MAX(own, shared);
}

static unsigned dwords_at_once(const merger *m, const group *g, const run *r, unsigned dwords)
{
    return ws_access_dwords(m->program->target, g->model->memory.storage, g->is_scalar,
                            r->alignment, dwords);
}

/* A scalar load of an odd size can often fetch more: a buffer checks its bounds, and launch data
 * starts at offset 0. Returns whether one instruction can then move the run. */
static bool round_up(const merger *m, const group *g, run *r)
{
    const unsigned bytes = (unsigned)(r->end - r->start);
    if (bytes % 4 != 0)
        return bytes == 2;
    unsigned dwords = bytes / 4;
    while (dwords_at_once(m, g, r, dwords) != dwords) {
        if (!g->is_scalar || 4 * ++dwords > WS_MIN(bytes + MOST_SCALAR_GAP, MOST_RUN_BYTES))
            return false;
    }

    const int32_t extra = (int32_t)(4 * dwords - bytes);
    if (g->model->memory.storage == WS_STORAGE_BUFFER)
        r->end += extra;
    else if (extra == 0 || (r->start >= extra && reads_launch_data(m->program, g->model)))
        r->start -= extra;
    else
        return false;
    return true;
}

/* The longest run from `first` that one instruction can move. */
static run longest_run(const merger *m, const group *g, const piece *first, unsigned alignment)
{
    const bool loads = g->model->op == WS_OP_LOAD;
    const int32_t most_bytes = alignment >= 4 ? MOST_RUN_BYTES : (int32_t)alignment;
    run best = {first, first + 1, first->start, first->end, alignment};
    run r = best;
    for (; r.past != WS_LIST_END(g->pieces); r.past++) {
        const piece *p = r.past;
        const int32_t most_gap = g->is_scalar ? MOST_SCALAR_GAP : 8;
        const bool is_in_place = (p->start - r.start) % WS_MIN(p->end - p->start, 4) == 0;
        if (p->start - r.end > (loads ? most_gap : 0) || p->end - r.start > most_bytes ||
            !is_in_place)
            break;
        r.end = WS_MAX(r.end, p->end);

        run candidate = r;
        candidate.past++;
        if (round_up(m, g, &candidate))
            best = candidate;
    }
    return best;
}

/* The width of the new access's pieces: a dword, or more if no old piece is then cut. */
static unsigned unit_bytes(run r)
{
    const uint32_t bytes = (uint32_t)(r.end - r.start);
    uint32_t boundaries = bytes;
    for (const piece *p = r.first; p != r.past; p++)
        boundaries |= (uint32_t)(p->start - r.start) | (uint32_t)(p->end - r.start);
    return WS_MAX(ws_alignment_after(MOST_RUN_BYTES, boundaries), WS_MIN(bytes, 4));
}

static ws_instr *new_access(merger *m, run r, unsigned count)
{
    const ws_instr *model = r.first->access;
    const bool loads = model->op == WS_OP_LOAD;
    ws_instr *access = ws_instr_clone(m->program, model);
    ws_instr_resize(m->program, access, loads ? count : 0, ACCESS_DATA + (loads ? 0 : count));
    access->fields.offset = r.start;
    access->memory.alignment =
        (uint8_t)ws_alignment_after(r.alignment, (uint32_t)(r.first->start - r.start));
    return access;
}

/* A piece that is a whole unit keeps its value, and so its users need no change. */
static void define_units(merger *m, ws_instr *load, run r, unsigned unit)
{
    const piece *p = r.first;
    for (unsigned i = 0; i < load->def_count; i++) {
        const int32_t start = r.start + (int32_t)(i * unit);
        while (p != r.past && p->start < start)
            p++;
        const bool is_whole = p != r.past && p->start == start && p->data.bits == 8 * unit;
        ws_set_def(m->program, load, i,
                   is_whole ? p->data : ws_new_value(m->program, ws_generic(8 * unit)));
    }
}

static void emit_load(merger *m, run r)
{
    const piece *earliest = r.first;
    for (const piece *p = r.first; p != r.past; p++)
        earliest = p->order < earliest->order ? p : earliest;

    const unsigned unit = unit_bytes(r);
    ws_instr *load = new_access(m, r, (unsigned)(r.end - r.start) / unit);
    define_units(m, load, r, unit);
    ws_instr_insert(earliest->access->block, earliest->access, load);

    for (const piece *p = r.first; p != r.past; p++) {
        ws_folder f = {.at = ws_before(m->program, p->access)};
        const unsigned at = (unsigned)(p->start - r.start), bytes = p->data.bits / 8U;
        const ws_operand *units = &load->defs[at / unit];
        if (ws_same(*units, p->data))
            continue;
        m->has_work_to_fold |= p->data.bits <= WIDEST_NUMBER_BITS;
        ws_replace(&m->replacements, p->data.value,
                   bytes > unit ? ws_fold(&f, WS_OP_PACK, p->data.bits, bytes / unit, units)
                                : ws_extract(&f, *units, at % unit / bytes, p->data.bits));
    }
}

static void emit_store(merger *m, run r)
{
    const piece *latest = r.first;
    for (const piece *p = r.first; p != r.past; p++)
        latest = p->order > latest->order ? p : latest;

    const unsigned unit_bits = 8 * unit_bytes(r);
    ws_instr *store = new_access(m, r, 8 * (unsigned)(r.end - r.start) / unit_bits);
    ws_folder f = {.at = ws_before(m->program, latest->access)};
    ws_operand *data = access_pieces(store);
    ws_operand parts[4];
    unsigned part_count = 0, part_bits = 0;
    for (const piece *p = r.first; p != r.past; p++) {
        m->has_work_to_fold |= p->data.bits != unit_bits;
        for (unsigned i = 0; i < p->data.bits / unit_bits; i++)
            *data++ = ws_extract(&f, p->data, i, unit_bits);
        if (p->data.bits >= unit_bits)
            continue;
        parts[part_count++] = p->data;
        part_bits += p->data.bits;
        if (part_bits == unit_bits) {
            *data++ = ws_fold(&f, WS_OP_PACK, unit_bits, part_count, parts);
            part_count = part_bits = 0;
        }
    }
    ws_instr_insert(f.at.block, f.at.before, store);
}

static void regroup(merger *m, group *g)
{
    const ws_instr *best_aligned = g->model;
    for (uint32_t i = 0; i < g->members.count; i++) {
        ws_instr *member = g->members.items[i];
        if (member->memory.alignment > best_aligned->memory.alignment)
            best_aligned = member;
        WS_PUSH(m->arena, m->obsolete, member);
    }
    m->saved += g->members.count;
    if (g->pieces.count == 0)
        return;

    sort_pieces(g);
    for (const piece *p = g->pieces.items; p != WS_LIST_END(g->pieces); m->saved--) {
        const run r = longest_run(m, g, p, alignment_at(best_aligned, p));
        if (g->model->op == WS_OP_LOAD)
            emit_load(m, r);
        else
            emit_store(m, r);
        p = r.past;
    }
}

/* The freed place keeps its lists for the next group. */
static void close_group(merger *m, uint32_t at)
{
    group closed = m->groups[at];
    if (closed.members.count > 1 || closed.has_unused || closed.is_scalar)
        regroup(m, &closed);
    closed.pieces.count = closed.members.count = 0;
    closed.has_unused = false;
    for (m->group_count--; at < m->group_count; at++)
        m->groups[at] = m->groups[at + 1];
    m->groups[at] = closed;
}

static bool belongs(const group *g, const ws_instr *access)
{
    const ws_instr *model = g->model;
    return model->op == access->op && same_address_operands(model, access) &&
           model->memory.access == access->memory.access &&
           model->memory.scope == access->memory.scope;
}

/* Later loads would move up past `instr`, and earlier stores down past it. */
static bool must_close(const group *g, const ws_instr *instr)
{
    if (g->model->memory.access & WS_ACCESS_INVARIANT)
        return false;
    if (!is_plain_access(instr))
        return true;
    if (g->model->op == WS_OP_LOAD)
        return instr->op == WS_OP_STORE && ws_may_alias(g->model->memory, instr->memory);
    for (uint32_t i = 0; i < g->members.count; i++) {
        if (may_overlap(g->members.items[i], instr))
            return true;
    }
    return g->members.count >= MOST_STORES;
}

/* Whether it is made of constants and scalar arguments, as most descriptors are. */
static bool is_plainly_uniform(const ws_program *program, ws_operand operand, unsigned depth)
{
    const ws_instr *instr = ws_definition(program, operand);
    if (!instr)
        return true;
    if (instr->op == WS_OP_ARGUMENT)
        return instr->argument < WS_ARGUMENT_LOCAL_ID;
    const bool is_invariant_load = instr->op == WS_OP_LOAD &&
                                   (instr->memory.access & WS_ACCESS_INVARIANT) &&
                                   instr->memory.storage != WS_STORAGE_PRIVATE;
    if (depth == 0 || (instr->op != WS_OP_PACK && !is_invariant_load))
        return false;
    WS_EACH_SRC(instr, src) {
        if (!is_plainly_uniform(program, *src, depth - 1))
            return false;
    }
    return true;
}

static bool has_doubtful_address(const ws_program *program)
{
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (instr->op == WS_OP_LOAD && ws_may_load_as_scalar(instr) &&
                !(is_plainly_uniform(program, instr->srcs[ACCESS_BASE], MOST_DESCRIPTOR_DEPTH) &&
                  is_plainly_uniform(program, instr->srcs[ACCESS_OFFSET], MOST_DESCRIPTOR_DEPTH)))
                return true;
        }
    }
    return false;
}

static bool is_uniform_at(const merger *m, const ws_instr *access, unsigned at)
{
    return !m->divergence || !ws_diverges_in(m->divergence, access->srcs[at], access->block);
}

static group *group_for(merger *m, ws_instr *access)
{
    for (group *g = m->groups; g != m->groups + m->group_count; g++) {
        if (belongs(g, access))
            return g;
    }
    if (m->group_count == MOST_GROUPS)
        close_group(m, 0);

    group *g = &m->groups[m->group_count++];
    g->model = access;
    g->is_scalar = ws_may_load_as_scalar(access) && is_uniform_at(m, access, ACCESS_BASE) &&
                   is_uniform_at(m, access, ACCESS_OFFSET);
    return g;
}

static void add_access(merger *m, ws_instr *access)
{
    group *g = group_for(m, access);
    WS_PUSH(m->arena, g->members, access);
    m->order++;

    const int32_t bytes = (int32_t)piece_bytes(access);
    int32_t start = access->fields.offset;
    for (unsigned i = 0; i < piece_count(access); i++, start += bytes) {
        const ws_operand data = access_pieces(access)[i];
        if (access->op == WS_OP_LOAD && m->uses[data.value] == 0)
            g->has_unused = true;
        else
            WS_PUSH(m->arena, g->pieces, (piece){access, data, start, start + bytes, m->order});
    }
}

static void merge_block(merger *m, const ws_block *block)
{
    WS_EACH_INSTR(block, instr) {
        if (!concerns_memory(instr))
            continue;
        if (!(instr->memory.access & WS_ACCESS_INVARIANT)) {
            for (uint32_t i = m->group_count; i-- > 0;) {
                if (must_close(&m->groups[i], instr))
                    close_group(m, i);
            }
        }
        if (is_plain_access(instr))
            add_access(m, instr);
    }
    while (m->group_count > 0)
        close_group(m, m->group_count - 1);
}

static ws_status run_pass(ws_context *context, ws_program *program)
{
    ws_arena *scratch = ws_scratch(context);
    merger m = {
        .program = program,
        .arena = scratch,
        .divergence = has_doubtful_address(program) ? ws_get_divergence(program) : NULL,
        .uses = ws_count_uses(program, scratch),
        .replacements = {.arena = scratch},
    };
    WS_EACH_BLOCK(program, block) {
        merge_block(&m, block);
    }
    if (m.obsolete.count == 0)
        return WS_UNCHANGED;

    /* The divergence analysis looks at definitions, so the old ones stay until it is done with. */
    while (m.obsolete.count > 0)
        ws_instr_remove(WS_POP(m.obsolete));
    ws_resolve_program(&m.replacements, program);
    if (m.has_work_to_fold)
        ws_simplify(program, scratch);
    ws_statistic(context, "merged-accesses", m.saved);
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "merge-accesses", .summary = "join neighbouring loads and stores",
               .required = "generic legal", .run = run_pass);
