/* What the manager's files share. Not exported. */
#ifndef WAVESMITH_MANAGER_H
#define WAVESMITH_MANAGER_H

#include "../support/support.h"

#include <wavesmith/command.h>

/* A line of a pipeline or state file, or its equal on the command line. */
typedef struct entry {
    const char *where;  /* "FILE:LINE", or the option */
    const char *folder; /* that a path is relative to; NULL for the current one */
    const char *group;
    const char *key, *value; /* NULL on the line that opens a group */
    bool is_inherited; /* state from an earlier compilation, whose passes may have been others */
} entry;

typedef WS_LIST(entry) entry_list;

typedef struct pipeline_slot {
    const char *name;
    entry passes;
} pipeline_slot;

/* A pipeline as its files and the command line describe it, before anything is loaded. */
typedef struct pipeline_plan {
    WS_LIST(pipeline_slot) slots;
    entry_list options; /* grouped by pass; a later one wins */
    entry_list state;
    WS_LIST(entry) replaced; /* lists of passes that a later file or option overrode */
} pipeline_plan;

typedef struct option_value {
    int64_t number;
    const char *text;
} option_value;

typedef struct pipeline_step {
    ws_step public;    /* has no pass while it is not loaded */
    const char *spec;  /* the pass's name or path, as ws_plugin_load() takes it */
    const char *label; /* the pass's name */
    const char *where;
    option_value *options;
    WS_LIST(const ws_checker *) checkers;
    bool prints;
} pipeline_step;

enum {
    STAGE_COUNT = 6,
};

struct ws_compiler {
    ws_arena *arena;
    const ws_target *target;
    unsigned wave_size;
    char **plugin_paths;
    bool checks;
    const char *crash_file; /* may be NULL */

    pipeline_plan pipeline;
    WS_LIST(pipeline_step) steps;
    uint32_t begin, end;   /* the steps that run */
    bool has_start;        /* the user said where to start, so what came before is unknown */
    bool is_pass_list;     /* made from a list of passes, and not from a pipeline */
    ws_compiler *finisher; /* owns the steps after a handover; may be NULL */
    /* Why the pipeline cannot compile a stage, or NULL. */
    const char *stage_refusals[STAGE_COUNT];
    unsigned refused_stages; /* of ws_stage: those that have one */
};

/* activity.c */

/* Returns the thread's earlier one, which the caller puts back. */
const ws_activity *swap_activity(const ws_activity *activity);

/* entries.c */

/* Appends a file's entries. Those before the first group belong to `first_group`, if not NULL. */
bool read_entries(ws_arena *arena, const char *file, const char *first_group, entry_list *entries,
                  GError **error);
/* Takes "KEY=VALUE" apart; `form` shows the user how it should look. */
bool parse_entry(ws_arena *arena, const char *option, const char *form, const char *text,
                 entry *parsed, GError **error);
/* The items of a list with commas between. Free them with g_strfreev(). */
char **split_list(const char *list);
const char *resolve_path(ws_arena *arena, const char *folder, const char *path);

/* lists.c */

/* The value of `passes` as a plain list, given what the slot held before; NULL after an error. */
const char *expand_list(ws_arena *arena, const entry *passes, const entry *earlier, GError **error);

/* pipeline.c */

bool read_pipeline(ws_compiler *compiler, const ws_settings *settings, GError **error);

/* steps.c */

bool load_pass(ws_compiler *compiler, pipeline_step *loaded, GError **error);
bool load_steps(ws_compiler *compiler, const ws_settings *settings, GError **error);
/* The number of steps up to and including the one that `name` means, or -1. */
int steps_through(const ws_compiler *compiler, const char *name, const char *where, GError **error);

/* handover.c */

/* For the same machine, with no plugin path, option or state. */
ws_compiler *installed_compiler(const ws_compiler *like, const char *pipeline, GError **error);
bool hand_over(ws_compiler *compiler, const ws_handover *handover, GError **error);

/* options.c */

bool apply_options(ws_compiler *compiler, GError **error);
/* Checks a key and its value against every pass that reads it. */
bool check_state(const ws_compiler *compiler, const entry *state, GError **error);
/* The value of a state key that check_state() has accepted, or its preset. */
int64_t state_number(const ws_unit *unit, const ws_option *key);
void describe_option(GString *text, const ws_option *option, option_value value);

/* properties.c */

bool check_order(ws_compiler *compiler, GError **error);
/* Whether the steps from `begin` on can take a program at its level. */
bool check_entry(const ws_compiler *compiler, uint32_t begin, const ws_program *program,
                 GError **error);
/* The step through which a property holds for a stage after the last one; NULL if it does not. */
const pipeline_step *property_provider(const ws_compiler *compiler, unsigned stage, word property);
/* The step after the one that brings a program to this one's level. */
uint32_t entry_step(const ws_compiler *compiler, const ws_program *program);

/* plugins.c */

bool is_plugin_path(const char *name);
/* Finds NAME + `suffix` along `paths` and then in the installed `folder`; NULL if it is nowhere. */
char *find_installed(const char *folder, const char *name, const char *suffix,
                     const char *const *paths);
char **list_installed(const char *folder, const char *suffix, const char *const *paths);
/* Like ws_plugin_load(), and also gives the file, to be freed with g_free(). */
const void *load_plugin(ws_plugin_kind kind, const char *name, const char *const *paths,
                        char **file, GError **error);

/* run.c */

/* A unit on its way down the pipeline. */
typedef struct compilation {
    const ws_request *request;
    ws_unit *unit;
    uint32_t begin; /* its first step */
    GError *error;  /* once this is set, it takes no further step */
} compilation;

void run_steps(const ws_compiler *compiler, compilation *all, unsigned count);

/* context.c */

struct ws_context {
    const pipeline_step *step;
    const char *input;
    ws_unit *unit;
    ws_program *program; /* NULL while a pass runs on the unit */
    ws_arena *scratch;
    ws_report *report; /* may be NULL */
    GString *failure;  /* NULL until ws_fail() */
};

GString *report_log(ws_report *report);

#endif
