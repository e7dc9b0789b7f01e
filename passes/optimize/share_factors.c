/* A vector that is scaled twice needs to be scaled only once, by the product of the two factors:
 *
 *     (x * s) * t, (y * s) * t   become   x * (s * t), y * (s * t)
 *
 * The components of a vector are close together, so only the last few products are remembered. */
#include <wavesmith/builder.h>
#include <wavesmith/kit/loops.h>
#include <wavesmith/kit/values.h>
#include <wavesmith/pass.h>

enum {
    REMEMBERED = 16,
};

/* One way to read an instruction as (component * first) * second. */
typedef struct scaling {
    ws_instr *outer;
    ws_operand component, first, second;
    ws_operand product; /* of the two factors, once `outer` uses it */
    uint32_t key;       /* tells most pairs of factors apart at a glance */
} scaling;

typedef struct sharer {
    ws_program *program;
    ws_arena *arena;
    const uint32_t *uses; /* NULL until they are needed */
    uint32_t value_count; /* when the uses were counted */
    scaling recent[REMEMBERED];
    uint32_t recent_count;
    uint32_t regrouped;
} sharer;

static bool multiplies_loosely(const ws_instr *instr)
{
    /* A product of two halves overflows too easily. */
    return (instr->op == WS_OP_FMUL || instr->op == WS_OP_FFMA) && instr->defs[0].bits > 16 &&
           !(instr->flags & (WS_INSTR_EXACT | WS_INSTR_SPECIAL_FLOATS));
}

/* The product that only this source of `outer` reads; NULL if there is none. */
static const ws_instr *own_product(sharer *s, const ws_instr *outer, unsigned side)
{
    const ws_operand src = outer->srcs[side];
    const ws_instr *inner = ws_definition(s->program, src);
    if (!inner || inner->op != WS_OP_FMUL || inner->block != outer->block ||
        !multiplies_loosely(inner))
        return NULL;
    if (!s->uses) {
        s->uses = ws_count_uses(s->program, s->arena);
        s->value_count = s->program->value_count;
    }
    return src.value < s->value_count && s->uses[src.value] == 1 ? inner : NULL;
}

static void scale_once(sharer *s, const scaling *twice, ws_operand product)
{
    twice->outer->srcs[0] = twice->component;
    twice->outer->srcs[1] = product;
    s->regrouped++;

    /* The other ways to read the instruction no longer hold. */
    for (unsigned i = 0; i < REMEMBERED; i++) {
        if (s->recent[i].outer == twice->outer && &s->recent[i] != twice)
            s->recent[i].outer = NULL;
    }
}

static bool join_earlier(sharer *s, const scaling *later)
{
    for (scaling *earlier = s->recent; earlier != s->recent + REMEMBERED; earlier++) {
        if (earlier->key != later->key || !earlier->outer ||
            earlier->outer->block != later->outer->block ||
            !ws_same(earlier->first, later->first) || !ws_same(earlier->second, later->second))
            continue;
        if (ws_is_absent(earlier->product)) {
            ws_builder at = ws_before(s->program, earlier->outer);
            earlier->product = WS_BUILD(&at, WS_OP_FMUL, ws_type_of(later->component), later->first,
                                        later->second);
            scale_once(s, earlier, earlier->product);
        }
        scale_once(s, later, earlier->product);
        return true;
    }
    return false;
}

/* Two steps by one factor, or by constants that the folder would not join, are how a shader scales
 * by more than a float can hold. */
static bool may_be_deliberate(ws_operand first, ws_operand second)
{
    return ws_same(first, second) || (ws_is_constant(first) && ws_is_constant(second));
}

static void visit(sharer *s, ws_instr *outer)
{
    scaling ways[4];
    unsigned count = 0;
    for (unsigned side = 0; side < 2; side++) {
        const ws_instr *inner = own_product(s, outer, side);
        for (unsigned i = 0; inner && i < 2; i++) {
            const ws_operand first = inner->srcs[1 - i], second = outer->srcs[1 - side];
            if (may_be_deliberate(first, second))
                continue;
            ways[count] = (scaling){outer,  inner->srcs[i], first,
                                    second, ws_absent(),    31 * first.value + second.value};
            if (join_earlier(s, &ways[count++]))
                return;
        }
    }
    for (unsigned i = 0; i < count; i++)
        s->recent[s->recent_count++ % REMEMBERED] = ways[i];
}

static ws_status run(ws_context *context, ws_program *program)
{
    sharer s = {.program = program, .arena = ws_scratch(context)};
    WS_EACH_BLOCK(program, block) {
        WS_EACH_INSTR(block, instr) {
            if (multiplies_loosely(instr))
                visit(&s, instr);
        }
    }
    ws_statistic(context, "regrouped-products", s.regrouped);
    return s.regrouped > 0 ? WS_CHANGED : WS_UNCHANGED;
}

WS_DEFINE_PASS(.name = "share-factors", .summary = "scale a vector once, and not twice",
               .required = "generic", .preserved = ws_control_flow_analyses, .run = run);
