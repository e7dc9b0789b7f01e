/* Moves the constants in an access's offset into fields.offset, so that neighbours share one
 * address and can be merged. The offset wraps at 32 bits and the field does not, so a constant
 * moves only if
 *
 * - flags or bounds show that no step on its way out can wrap, or
 * - the memory is shared, on a chip whose addresses wrap as well, or
 * - it counts from an *anchor*: an access at a slightly lower constant that the lane is sure to
 * make too. That one is in bounds, so it is not just below 2^32. Robust access rules this out.
 *
 * It also raises each access's alignment to what its offset shows. */
#include <wavesmith/kit/access.h>
#include <wavesmith/kit/dominance.h>
#include <wavesmith/kit/fold.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/range.h>
#include <wavesmith/pass.h>

#include "access.h"

enum {
    STATE_ROBUST
};

static const ws_option state[] = {
    [STATE_ROBUST] = WS_STATE_ROBUST,
    WS_OPTION_END,
};

enum {
    MOST_ANCHOR_DISTANCE = 4096,
    MOST_FIELD = 1 << 23,
    SHARED_FIELD_LIMIT = 1 << 16,
    WIDEST_ALIGNMENT = 16, /* that any access gains from */
};

/* An offset as a variable part plus a constant. */
typedef struct split {
    ws_operand variable;
    uint32_t constant;
} split;

typedef struct term {
    split exact; /* whose parts add up without wrapping */
    split full;
} term;

typedef struct anchor {
    const ws_block *block; /* NULL if there is none */
    uint32_t constant;
} anchor;

typedef struct pending_access {
    ws_instr *access;
    split offset;
} pending_access;

typedef struct folder_state {
    ws_program *program;
    ws_arena *arena;
    ws_folder f;
    ws_numbering *anchor_numbering;
    bool trusts_bounds;
    term **terms; /* by value, for those that some offset is made of */
    uint32_t term_count;
    WS_LIST(anchor) anchors; /* by the variable part's value */
    WS_LIST(pending_access) pending;
} folder_state;

static bool cannot_wrap(folder_state *s, const ws_instr *instr)
{
    if ((s->trusts_bounds && (instr->flags & WS_INSTR_NO_WRAP)) || instr->op == WS_OP_OR)
        return true;
    const uint64_t a = ws_upper_bound(s->f.ranges, instr->srcs[0]);
    const uint64_t b = ws_upper_bound(s->f.ranges, instr->srcs[1]);
    if (instr->op == WS_OP_IADD)
        return a + b <= UINT32_MAX;
    return instr->op != WS_OP_ISUB &&
           (instr->op == WS_OP_SHL ? a << (b % 32) : a * b) <= UINT32_MAX;
}

static bool is_linear(folder_state *s, const ws_instr *instr)
{
    switch (instr->op) {
    case WS_OP_IADD:
    case WS_OP_ISUB:
        return true;
    case WS_OP_OR:
        return !(ws_range_of(s->f.ranges, instr->srcs[0]).ones &
                 ws_range_of(s->f.ranges, instr->srcs[1]).ones);
    case WS_OP_IMUL:
    case WS_OP_SHL:
        return ws_is_constant(instr->srcs[1]);
    default:
        return false;
    }
}

static split split_of(const folder_state *s, ws_operand operand, bool exact)
{
    if (ws_is_constant(operand))
        return (split){ws_u32(0), (uint32_t)operand.constant};
    if (!ws_is_value(operand) || operand.value >= s->term_count || !s->terms[operand.value])
        return (split){operand, 0};
    const term *known = s->terms[operand.value];
    const split parts = exact ? known->exact : known->full;
    return ws_is_absent(parts.variable) ? (split){operand, 0} : parts;
}

/* Repeats the instruction on the variable parts of its sources, and on their constants. */
static split split_result(folder_state *s, ws_instr *instr, bool exact)
{
    const bool scales = instr->op == WS_OP_IMUL || instr->op == WS_OP_SHL;
    const split a = split_of(s, instr->srcs[0], exact);
    const split b = scales ? (split){instr->srcs[1], (uint32_t)instr->srcs[1].constant}
                           : split_of(s, instr->srcs[1], exact);
    const ws_op op = instr->op == WS_OP_OR ? WS_OP_IADD : instr->op;
    const uint64_t constant =
        ws_evaluate(op, 32, WS_OPERANDS(ws_u32(a.constant), ws_u32(b.constant)), 0);
    if (exact && (constant == 0 || !cannot_wrap(s, instr)))
        return (split){instr->defs[0], 0};
    /* Splitting a[i + 1] has made the offset of a[i], which must then be known as the same. */
    if (ws_same(a.variable, instr->srcs[0]) && ws_same(b.variable, instr->srcs[1]))
        return (split){ws_refold(&s->f, instr), 0};
    return (split){ws_fold2(&s->f, op, a.variable, b.variable), (uint32_t)constant};
}

static void split_term(folder_state *s, ws_instr *instr)
{
    if (!is_linear(s, instr))
        return;
    term *t = s->terms[instr->defs[0].value];
    s->f.at = ws_before(s->program, instr);
    t->full = split_result(s, instr, false);
    t->exact = split_result(s, instr, true);
    if (t->full.constant != 0)
        ws_remember(&s->f, instr);
}

static bool is_wanted(const folder_state *s, const ws_instr *instr)
{
    return ws_op_is(instr->op, WS_OP_IS_ALU) && s->terms[instr->defs[0].value];
}

static void want(folder_state *s, ws_operand operand)
{
    if (ws_is_value(operand) && !s->terms[operand.value])
        s->terms[operand.value] = WS_NEW(s->arena, term);
}

static void find_terms(folder_state *s)
{
    WS_EACH_BLOCK_REVERSE(s->program, block) {
        WS_EACH_INSTR_REVERSE(block, instr) {
            if (is_access(instr)) {
                want(s, instr->srcs[ACCESS_OFFSET]);
            } else if (is_wanted(s, instr) && (instr->op == WS_OP_OR || is_linear(s, instr))) {
                want(s, instr->srcs[0]);
                want(s, instr->srcs[1]);
            }
        }
    }
}

/* Returns whether the constant fits. A scalar load rounds each part of its address to dwords. */
static bool add_to_field(ws_instr *access, uint64_t constant)
{
    if (constant >= MOST_FIELD || access->fields.offset >= MOST_FIELD ||
        (access->memory.alignment >= 4 && constant % 4 != 0))
        return false;
    access->fields.offset += (int32_t)constant;
    return true;
}

static void fold_base(folder_state *s, ws_instr *access)
{
    ws_operand *base = &access->srcs[ACCESS_BASE], *offset = &access->srcs[ACCESS_OFFSET];
    const ws_instr *sum = ws_definition(s->program, *base);
    if (sum && sum->op == WS_OP_IADD && ws_is_constant(sum->srcs[1]) &&
        add_to_field(access, sum->srcs[1].constant)) {
        *base = sum->srcs[0];
        sum = ws_definition(s->program, *base);
    }
    for (unsigned i = 0; i < 2 && sum && sum->op == WS_OP_IADD && ws_equals(*offset, 0); i++) {
        if (ws_is_value(sum->srcs[i]) && ws_fits(s->f.ranges, sum->srcs[i], 32)) {
            *offset = ws_extract(&s->f, sum->srcs[i], 0, 32);
            *base = sum->srcs[1 - i];
            return;
        }
    }
}

static unsigned base_alignment(const ws_program *program, const ws_instr *access)
{
    if (access->memory.storage & (WS_STORAGE_BUFFER | WS_STORAGE_PUSH))
        return 4;
    if (access->memory.storage == WS_STORAGE_GLOBAL || access->memory.object == 0)
        return 1;
    return WS_MIN(program->variables.items[access->memory.object - 1].alignment, WIDEST_ALIGNMENT);
}

static void raise_alignment(folder_state *s, ws_instr *access)
{
    const uint64_t ones = ws_range_of(s->f.ranges, access->srcs[ACCESS_OFFSET]).ones;
    const unsigned alignment = ws_alignment_after(base_alignment(s->program, access),
                                                  (uint32_t)ones | (uint32_t)access->fields.offset);
    access->memory.alignment = (uint8_t)WS_MAX(access->memory.alignment, alignment);
}

static anchor *anchor_of(folder_state *s, ws_value value)
{
    if (s->anchors.count == 0) {
        s->anchors.count = s->anchors.capacity = s->term_count + s->term_count / 2;
        s->anchors.items = WS_NEW_ARRAY(s->arena, anchor, s->anchors.count);
    }
    while (s->anchors.count <= value)
        WS_PUSH(s->arena, s->anchors, (anchor){NULL, 0});
    return &s->anchors.items[value];
}

static bool serves(const folder_state *s, const anchor *a, const ws_block *block, uint32_t constant)
{
    return a->block && constant - a->constant < MOST_ANCHOR_DISTANCE &&
           ws_dominates(s->f.dominance, a->block, block);
}

/* Moves what it can now, and notes the access if an anchor may take the rest. */
static void fold_access(folder_state *s, ws_instr *access)
{
    ws_operand *offset = &access->srcs[ACCESS_OFFSET];
    s->f.at = ws_before(s->program, access);
    if (access->memory.storage == WS_STORAGE_GLOBAL)
        fold_base(s, access);
    raise_alignment(s, access);

    const split exact = split_of(s, *offset, true);
    split parts = split_of(s, *offset, false);
    if (add_to_field(access, exact.constant)) {
        *offset = exact.variable;
        parts.constant -= exact.constant;
    }
    if (!ws_is_value(parts.variable) || access->memory.storage == WS_STORAGE_GLOBAL)
        return;

    if (access->memory.storage == WS_STORAGE_SHARED && parts.constant < SHARED_FIELD_LIMIT &&
        ws_target_has(s->program->target, WS_FEATURE_LDS_OFFSET_WRAPS)) {
        if (add_to_field(access, parts.constant))
            *offset = parts.variable;
    } else if (s->trusts_bounds && access->memory.storage == WS_STORAGE_BUFFER &&
               (int32_t)parts.constant >= 0) {
        anchor *a = anchor_of(s, parts.variable.value);
        const bool is_lowest = a->block != access->block || parts.constant < a->constant;
        if (is_lowest && !serves(s, a, access->block, parts.constant))
            *a = (anchor){access->block, parts.constant};
        WS_PUSH(s->arena, s->pending, (pending_access){access, parts});
    } else if (parts.constant != 0) {
        *offset = ws_iadd(&s->f, parts.variable, ws_u32(parts.constant));
    }
}

/* The lowest access need not be the first, so anchors are settled at the end of a block. They are
 * also settled at a demote, since a discarded lane does not make the accesses that follow it. */
static void attach_to_anchors(folder_state *s)
{
    /* The cursor goes back, so the earlier numbering must not be used. */
    ws_folder f = {.numbering = s->anchor_numbering, .dominance = s->f.dominance};
    for (uint32_t i = 0; i < s->pending.count; i++) {
        ws_instr *access = s->pending.items[i].access;
        split parts = s->pending.items[i].offset;
        anchor *a = anchor_of(s, parts.variable.value);
        if (serves(s, a, access->block, parts.constant) &&
            add_to_field(access, parts.constant - a->constant))
            parts.constant = a->constant;
        else
            *a = (anchor){access->block, parts.constant};

        f.at = ws_before(s->program, access);
        access->srcs[ACCESS_OFFSET] = ws_iadd(&f, parts.variable, ws_u32(parts.constant));
    }
    s->pending.count = 0;
}

/* Wide accesses to shared memory need alignment. */
static void align_shared_variables(ws_program *program)
{
    for (uint32_t i = 0; i < program->variables.count; i++) {
        ws_variable *variable = &program->variables.items[i];
        if (variable->storage == WS_STORAGE_SHARED && variable->bytes >= WIDEST_ALIGNMENT)
            variable->alignment = WS_MAX(variable->alignment, WIDEST_ALIGNMENT);
    }
}

static ws_status run(ws_context *context, ws_program *program)
{
    ws_arena *scratch = ws_scratch(context);
    folder_state s = {
        .program = program,
        .arena = scratch,
        .f = {.at.program = program,
              .numbering = ws_numbering_new(program, scratch),
              .dominance = ws_get_dominance(program, WS_LANE_EDGES),
              .ranges = ws_ranges_new(program, scratch)},
        .anchor_numbering = ws_numbering_new_small(scratch),
        .terms = WS_NEW_ARRAY(scratch, term *, program->value_count),
        .term_count = program->value_count,
        .trusts_bounds = !ws_state_bool(context, STATE_ROBUST),
    };
    align_shared_variables(program);
    find_terms(&s);
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (is_access(instr))
                fold_access(&s, instr);
            else if (is_wanted(&s, instr))
                split_term(&s, instr);
            else if (instr->op == WS_OP_DEMOTE)
                attach_to_anchors(&s);
        }
        attach_to_anchors(&s);
    }
    return WS_CHANGED;
}

WS_DEFINE_PASS(.name = "fold-offsets",
               .summary = "move the constants in addresses into offset fields", .state = state,
               .required = "generic", .forbidden = "inputs", .preserved = ws_control_flow_analyses,
               .run = run);
