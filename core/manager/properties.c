/* Checks the order of a pipeline from its passes' descriptors, one stage at a time. Whether a
 * property holds before a step is decided by the last earlier step that mentions it. */
#include "manager.h"

#include "../ir/text/names.h"

typedef enum truth {
    UNKNOWN,
    HOLDS,
    LACKS,
} truth;

typedef struct order_walk {
    const ws_compiler *compiler;
    uint32_t begin;
    unsigned stages;
    const ws_program *program; /* that enters at `begin`; NULL if there is none yet */
} order_walk;

/* The levels are properties too, and so is this one, for the wave's edges. */
static const char masks_property[] = "masks";

static bool serves(const pipeline_step *step, unsigned stages)
{
    return step->public.pass->stages == 0 || (step->public.pass->stages & stages) != 0;
}

static bool provides(const pipeline_step *step, word property)
{
    return find_word(step->public.pass->provided, property) >= 0;
}

static truth truth_at_start(const order_walk *walk, word property)
{
    if (!walk->program)
        return walk->compiler->has_start ? UNKNOWN : LACKS;
    const int level = find_word(LEVEL_NAMES, property);
    if (level >= 0)
        return level == walk->program->level ? HOLDS : LACKS;
    if (find_word(masks_property, property) >= 0)
        return walk->program->has_wave_edges ? HOLDS : LACKS;
    return UNKNOWN;
}

/* Also gives the step that decided it, or NULL. */
static truth truth_before(const order_walk *walk, uint32_t at, word property,
                          const pipeline_step **decider)
{
    while (at-- > walk->begin) {
        *decider = &walk->compiler->steps.items[at];
        const ws_pass *pass = (*decider)->public.pass;
        if ((!pass->provided && !pass->invalidated) || !serves(*decider, walk->stages))
            continue;
        if (provides(*decider, property))
            return HOLDS;
        if (find_word(pass->invalidated, property) >= 0)
            return LACKS;
    }
    *decider = NULL;
    return truth_at_start(walk, property);
}

const pipeline_step *property_provider(const ws_compiler *compiler, unsigned stage, word property)
{
    const pipeline_step *decider = NULL;
    const order_walk walk = {compiler, 0, stage, NULL};
    return truth_before(&walk, compiler->steps.count, property, &decider) == HOLDS ? decider : NULL;
}

static const pipeline_step *find_provider(const ws_compiler *compiler, uint32_t begin, uint32_t end,
                                          word property)
{
    for (uint32_t i = begin; i < end; i++) {
        if (provides(&compiler->steps.items[i], property))
            return &compiler->steps.items[i];
    }
    return NULL;
}

typedef enum verdict {
    IN_ORDER,
    STAGE_UNSERVED, /* the order is right, but a pass leaves this stage out */
    OUT_OF_ORDER,
} verdict;

static verdict explain_lack(const order_walk *walk, uint32_t at, word property,
                            const pipeline_step *decider, GString *why)
{
    const ws_compiler *compiler = walk->compiler;
    const pipeline_step *earlier = find_provider(compiler, walk->begin, at, property);
    const pipeline_step *later = find_provider(compiler, at + 1, compiler->end, property);
    if (decider) {
        g_string_append_printf(why, "which %s (%s) has ended", decider->public.name,
                               decider->where);
    } else if (earlier) {
        g_string_append_printf(why, "which %s does not provide for this stage",
                               earlier->public.name);
        return STAGE_UNSERVED;
    } else if (later) {
        g_string_append_printf(why, "which %s (%s) provides only later", later->public.name,
                               later->where);
    } else if (walk->program) {
        g_string_append(why, "which the input lacks");
    } else {
        g_autofree char *name = g_strndup(property.start, property.length);
        suggestion best = suggestion_for(name);
        for (uint32_t i = walk->begin; i < at; i++)
            suggest_words(&best, compiler->steps.items[i].public.pass->provided);
        g_string_append_printf(why, "which no earlier pass provides%s",
                               best.distance <= 2 ? best.text : "");
    }
    return OUT_OF_ORDER;
}

static verdict check_step(const order_walk *walk, uint32_t at, GString *why)
{
    const pipeline_step *checked = &walk->compiler->steps.items[at];
    const pipeline_step *decider = NULL;
    EACH_WORD(checked->public.pass->required, property) {
        if (truth_before(walk, at, property, &decider) != LACKS)
            continue;
        g_string_printf(why, "%s: %s requires the property '%.*s', ", checked->where,
                        checked->public.name, property.length, property.start);
        return explain_lack(walk, at, property, decider, why);
    }
    EACH_WORD(checked->public.pass->forbidden, property) {
        if (truth_before(walk, at, property, &decider) != HOLDS)
            continue;
        g_string_printf(why, "%s: %s must run before the property '%.*s' holds, ", checked->where,
                        checked->public.name, property.length, property.start);
        if (decider)
            g_string_append_printf(why, "which %s (%s) provides", decider->public.name,
                                   decider->where);
        else
            g_string_append(why, "which the input has");
        return OUT_OF_ORDER;
    }
    return IN_ORDER;
}

static verdict check_walk(const order_walk *walk, GString *why)
{
    verdict found = IN_ORDER;
    for (uint32_t i = walk->begin; i < walk->compiler->end && found == IN_ORDER; i++) {
        if (serves(&walk->compiler->steps.items[i], walk->stages))
            found = check_step(walk, i, why);
    }
    return found;
}

bool check_order(ws_compiler *compiler, GError **error)
{
    g_autoptr(GString) why = g_string_new(NULL);
    unsigned refused = 0;
    for (unsigned i = 0; i < STAGE_COUNT; i++) {
        const verdict found =
            check_walk(&(order_walk){compiler, compiler->begin, 1U << i, NULL}, why);
        if (found == STAGE_UNSERVED) {
            compiler->stage_refusals[i] = ws_arena_strdup(compiler->arena, why->str);
            compiler->refused_stages |= 1U << i;
        }
        if (found == OUT_OF_ORDER || (found == STAGE_UNSERVED && ++refused == STAGE_COUNT))
            return fail_at(error, WS_ERROR_USAGE, NULL, "%s", why->str);
    }
    return true;
}

bool check_entry(const ws_compiler *compiler, uint32_t begin, const ws_program *program,
                 GError **error)
{
    g_autoptr(GString) why = g_string_new(NULL);
    if (check_walk(&(order_walk){compiler, begin, program->stages, program}, why) == IN_ORDER)
        return true;
    const word level = word_at(LEVEL_NAMES, program->level);
    return fail_at(error, WS_ERROR_INPUT, NULL, "this %.*s IR cannot enter the pipeline here: %s",
                   level.length, level.start, why->str);
}

uint32_t entry_step(const ws_compiler *compiler, const ws_program *program)
{
    const bool has_masks = program->level == WS_LEVEL_VIRTUAL && program->has_wave_edges;
    const word property =
        has_masks ? as_word(masks_property) : word_at(LEVEL_NAMES, program->level);
    const pipeline_step *provider =
        find_provider(compiler, compiler->begin, compiler->end, property);
    return provider ? (uint32_t)(provider - compiler->steps.items) + 1 : compiler->begin;
}
