/* Finds the command that the first argument names, and runs it. */
#include "signals.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wavesmith/command.h>

static void print_usage(FILE *stream)
{
    fputs("Usage: wavesmith COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Compiles SPIR-V to machine code for AMD GPUs.\n\nCommands:\n",
          stream);
    g_auto(GStrv) names = ws_plugin_names(WS_PLUGIN_COMMAND, NULL);
    for (char **name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        const ws_command *command = ws_plugin_load(WS_PLUGIN_COMMAND, *name, NULL, &error);
        fprintf(stream, "  %-10s %s\n", *name, command ? command->summary : error->message);
    }
    fputs("\n'wavesmith COMMAND --help' gives a command's options and examples, and\n"
          "'wavesmith --version' the version.\n",
          stream);
}

/* People write -j4, as for make, but GLib reads no value that is joined to a short option. */
static void spell_out_jobs(char **argv, GStringChunk *strings)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (g_str_has_prefix(*argv, "-j") && g_ascii_isdigit((*argv)[2])) {
            g_autofree char *spelled = g_strconcat("--jobs=", *argv + 2, NULL);
            *argv = g_string_chunk_insert(strings, spelled);
        }
    }
}

static ws_exit_status dispatch(int argc, char **argv, GError **error)
{
    const char *name = argv[0];
    if (strcmp(name, "help") == 0 && argc > 1 && strcmp(argv[1], "help") != 0) {
        char option[] = "--help";
        return dispatch(2, (char *[]){argv[1], option, NULL}, error);
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return WS_EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("wavesmith %s (plugin ABI %d)\n", PACKAGE_VERSION, WS_ABI_NUMBER);
        return WS_EXIT_DONE;
    }

    if (name[0] == '-') {
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE,
                    "a command must come before %s; 'wavesmith --help' lists them", name);
        return WS_EXIT_USAGE;
    }

    g_autofree char *title = g_strconcat("wavesmith ", name, NULL);
    g_set_prgname(title);
    const ws_command *command = ws_plugin_load(WS_PLUGIN_COMMAND, name, NULL, error);
    return command ? command->run(argc, argv, error) : WS_EXIT_USAGE;
}

/* Page faults would cost more than most passes. So the heap keeps what a compilation frees, and its
 * first part, which is claimed here but not touched, asks for huge pages. Returns the piece before
 * the first of those, which is to stay out of use. */
static void *prepare_heap(void)
{
#ifdef M_TRIM_THRESHOLD
    enum {
        FIRST_PART_BYTES = 30 << 20,
        HUGE_PAGE_BYTES = 2 << 20,
    };
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_MXFAST, 0); /* each arena's first chunk would have to empty the fast bins */

    char *part = g_malloc(FIRST_PART_BYTES);
    madvise(part - (uintptr_t)part % getpagesize(), FIRST_PART_BYTES, MADV_HUGEPAGE);
    return g_realloc(part, -(uintptr_t)part % HUGE_PAGE_BYTES);
#else
    return NULL;
#endif
}

/* GLib would turn the ellipses of --help into question marks where no locale is set. */
static void print_as_it_is(const char *text)
{
    fputs(text, stdout);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return WS_EXIT_USAGE;
    }
    setlocale(LC_CTYPE, "");
    g_set_print_handler(print_as_it_is);
    G_GNUC_UNUSED g_autofree void *small_pages = prepare_heap();
    handle_signals();

    g_autoptr(GStringChunk) strings = g_string_chunk_new(32);
    spell_out_jobs(argv + 1, strings);

    g_autoptr(GError) error = NULL;
    ws_exit_status status = dispatch(argc - 1, argv + 1, &error);
    if (error) {
        fprintf(stderr, "wavesmith: %s\n", error->message);
        status = ws_error_status(error);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "wavesmith: cannot write the output: %s\n", g_strerror(errno));
        return WS_EXIT_FAILED;
    }
    return status;
}
