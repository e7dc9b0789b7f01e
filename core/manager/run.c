/* Runs steps on a unit. Around each pass come the checkers' hooks, the dropping of analyses and
 * the verifier. */
#include "../ir/internal.h"
#include "manager.h"

#include <time.h>
#include <wavesmith/text.h>
#include <wavesmith/verify.h>

typedef struct runner {
    const ws_compiler *compiler;
    ws_context context;
    ws_arena *checker_memory; /* NULL unless the compiler checks */
    ws_activity activity;
    GError **error;
} runner;

static void enter(runner *run, const char *kind, const char *name)
{
    run->activity.kind = kind;
    run->activity.name = name;
}

static uint64_t cpu_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* All that the unit and a pass's scratch memory have been asked for, given back since or not. */
static uint64_t bytes_taken(const ws_context *context)
{
    return arena_bytes_taken(context->unit->arena) + arena_bytes_taken(context->scratch);
}

static const char *failure_text(const ws_context *context)
{
    return context->failure ? context->failure->str : "failed without saying why";
}

static bool call_pass(runner *run, ws_program *const *programs, uint32_t count)
{
    ws_context *context = &run->context;
    const ws_pass *pass = context->step->public.pass;
    const bool is_timed = context->report && context->report->wants_times;
    const uint64_t start = is_timed ? cpu_nanoseconds() : 0;
    const uint64_t bytes_before = is_timed ? bytes_taken(context) : 0;

    enter(run, "pass", context->step->label);
    context->program = pass->run_unit ? NULL : programs[0];
    const ws_status status =
        pass->run_unit ? pass->run_unit(context, context->unit) : pass->run(context, programs[0]);
    ws_arena_reset(context->scratch);
    if (status == WS_FAILED || context->failure)
        return fail_at(run->error, WS_ERROR_INPUT, context->input, "%s: %s", context->step->label,
                       failure_text(context));

    for (uint32_t i = 0; status == WS_CHANGED && i < count; i++)
        ws_drop_analyses(programs[i], pass->preserved);
    for (uint32_t i = 0; status == WS_CHANGED && i < context->unit->programs.count; i++) {
        if (pass->run_unit || context->unit->programs.items[i] == programs[0])
            ws_number_blocks(context->unit->programs.items[i]);
    }

    if (is_timed) {
        const pipeline_step *first = &run->compiler->steps.items[run->compiler->begin];
        context->report->nanoseconds[context->step - first] += cpu_nanoseconds() - start;
        context->report->bytes[context->step - first] += bytes_taken(context) - bytes_before;
    }
    return true;
}

static bool verify(const runner *run, ws_program *program)
{
    const ws_context *context = &run->context;
    const char *step_name = context->step->public.name;
    g_autofree char *problem = ws_verify(program, NULL);
    if (problem)
        return fail_at(run->error, WS_ERROR_CHECK, context->input, "%s left invalid IR: %s",
                       step_name, problem);

    const ws_analysis *stale = find_stale_analysis(program);
    return !stale || fail_at(run->error, WS_ERROR_CHECK, context->input,
                             "%s claims to preserve the analysis '%s', but changed its result",
                             step_name, stale->name);
}

static ws_context checker_context(const runner *run, ws_program *program)
{
    ws_context context = run->context;
    context.program = program;
    context.scratch = run->checker_memory;
    return context;
}

static bool finish_hook(const runner *run, const ws_checker *checker, ws_context *context,
                        ws_status status)
{
    if (status != WS_FAILED && !context->failure)
        return true;
    fail_at(run->error, WS_ERROR_CHECK, context->input, "%s fails the check '%s': %s",
            context->step->public.name, checker->name, failure_text(context));
    if (context->failure)
        g_string_free(context->failure, true);
    return false;
}

/* What the checkers saw before the pass, for each of them. */
static const void **look_before(runner *run, ws_program *program)
{
    const pipeline_step *step = run->context.step;
    const void **seen = WS_NEW_ARRAY(run->checker_memory, const void *, step->checkers.count);
    for (uint32_t i = 0; i < step->checkers.count; i++) {
        const ws_checker *checker = step->checkers.items[i];
        ws_context context = checker_context(run, program);
        enter(run, "checker", checker->name);
        seen[i] = checker->before ? checker->before(&context, program) : NULL;
        if (!finish_hook(run, checker, &context, WS_UNCHANGED))
            return NULL;
    }
    return seen;
}

/* `seen` is NULL for a program that the pass has just made. */
static bool look_after(runner *run, ws_program *program, const void **seen)
{
    if (!verify(run, program))
        return false;

    const pipeline_step *step = run->context.step;
    for (uint32_t i = 0; i < step->checkers.count; i++) {
        const ws_checker *checker = step->checkers.items[i];
        if (checker->before && !seen)
            continue;
        ws_context context = checker_context(run, program);
        enter(run, "checker", checker->name);
        const ws_status status = checker->after(&context, program, seen ? seen[i] : NULL);
        if (!finish_hook(run, checker, &context, status))
            return false;
    }
    return true;
}

/* Runs the pass once: on the one program given, or on the unit, which has all of these. */
static bool apply_pass(runner *run, ws_program *const *programs, uint32_t count)
{
    if (!run->checker_memory)
        return call_pass(run, programs, count);

    ws_arena_reset(run->checker_memory);
    const void ***seen = WS_NEW_ARRAY(run->checker_memory, const void **, count);
    for (uint32_t i = 0; i < count; i++) {
        seen[i] = look_before(run, programs[i]);
        if (!seen[i])
            return false;
    }
    if (!call_pass(run, programs, count))
        return false;
    if (run->context.step->public.pass->run)
        return look_after(run, programs[0], seen[0]);

    const ws_unit *unit = run->context.unit;
    for (uint32_t i = 0; i < unit->programs.count; i++) {
        uint32_t before = 0;
        while (before < count && programs[before] != unit->programs.items[i])
            before++;
        if (!look_after(run, unit->programs.items[i], before < count ? seen[before] : NULL))
            return false;
    }
    return true;
}

static bool serves_stages(const runner *run, const ws_program *program)
{
    const unsigned refused = program->stages & run->compiler->refused_stages;
    return !refused || fail_at(run->error, WS_ERROR_INPUT, run->context.input,
                               "the pipeline does not compile this stage: %s",
                               run->compiler->stage_refusals[__builtin_ctz(refused)]);
}

static bool run_step(runner *run)
{
    const ws_pass *pass = run->context.step->public.pass;
    ws_unit *unit = run->context.unit;
    const uint32_t count = unit->programs.count;
    if (pass->run_unit) {
        /* The pass may change the unit's own list. */
        const size_t bytes = count * sizeof(ws_program *);
        return apply_pass(run, ws_arena_grow(unit->arena, unit->programs.items, bytes, bytes),
                          count);
    }

    for (uint32_t i = 0; i < count; i++) {
        ws_program *program = unit->programs.items[i];
        if (!serves_stages(run, program))
            return false;
        if ((pass->stages == 0 || (pass->stages & program->stages)) &&
            !apply_pass(run, &program, 1))
            return false;
    }
    return true;
}

/* IR that has failed a check is printed too, since that is when it is wanted most. */
static void print_after(const ws_context *context, const GError *error)
{
    if (!context->step->prints || !context->report || (error && error->code != WS_ERROR_CHECK))
        return;
    g_autofree char *text = ws_print_unit(context->unit, context->step->public.name);
    g_string_append_printf(report_log(context->report), "; %s after %s\n%s\n", context->input,
                           context->step->public.name, text);
}

static void tell_watcher(const ws_context *context, ws_moment moment)
{
    const ws_report *report = context->report;
    if (report && report->watcher)
        report->watcher(moment, &context->step->public, context->unit, report->watcher_data);
}

/* Names the step before, so that compiling the text goes on with this one. */
static char *text_before(const ws_compiler *compiler, uint32_t step, const ws_unit *unit)
{
    if (!compiler->crash_file || unit->programs.count == 0)
        return NULL;
    const bool has_earlier = step > 0 && !compiler->is_pass_list;
    return ws_print_unit(unit, has_earlier ? compiler->steps.items[step - 1].public.name : NULL);
}

static bool run_step_in_view(runner *run, uint32_t step)
{
    g_autofree char *text = text_before(run->compiler, step, run->context.unit);
    run->activity = (ws_activity){
        .input = run->context.input,
        .kind = "pass",
        .name = run->context.step->label,
        .step = &run->context.step->public,
        .ir = text,
        .crash_file = text ? run->compiler->crash_file : NULL,
    };
    const ws_activity *outer = swap_activity(&run->activity);
    const bool done = run_step(run);
    swap_activity(outer);
    return done;
}

static void take_step(runner *run, compilation *taker, uint32_t step)
{
    const ws_compiler *compiler = run->compiler;
    ws_report *report = taker->request->report;
    if (report && report->wants_times && !report->nanoseconds) {
        report->nanoseconds = g_new0(uint64_t, compiler->end - compiler->begin);
        report->bytes = g_new0(uint64_t, compiler->end - compiler->begin);
    }
    run->context = (ws_context){.step = &compiler->steps.items[step],
                                .input = taker->request->name,
                                .unit = taker->unit,
                                .scratch = run->context.scratch,
                                .report = report};
    run->error = &taker->error;

    tell_watcher(&run->context, WS_BEFORE_STEP);
    if (run_step_in_view(run, step))
        tell_watcher(&run->context, WS_AFTER_STEP);
    else if (taker->error->code == WS_ERROR_CHECK)
        tell_watcher(&run->context, WS_AFTER_FAILED_CHECK);
    print_after(&run->context, taker->error);
    if (run->context.failure)
        g_string_free(run->context.failure, true);
}

void run_steps(const ws_compiler *compiler, compilation *all, unsigned count)
{
    runner run = {
        .compiler = compiler,
        .context.scratch = ws_arena_new(),
        .checker_memory = compiler->checks ? ws_arena_new() : NULL,
    };
    for (uint32_t step = compiler->begin; step < compiler->end; step++) {
        for (compilation *each = all; each < all + count; each++) {
            if (!each->error && step >= each->begin)
                take_step(&run, each, step);
        }
    }
    ws_arena_free(run.context.scratch);
    ws_arena_free(run.checker_memory);
}
