/* Finds and loads plugins. The installed ones lie in folders beside this library, so a prefix can
 * be moved and needs no environment variable. */
#include "manager.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* How every descriptor starts. */
typedef struct descriptor_head {
    uint32_t abi_number, struct_size;
    const char *name;
} descriptor_head;

typedef struct kind_info {
    const char *noun, *folder, *symbol;
    size_t struct_size;
} kind_info;

static const kind_info kinds[] = {
    [WS_PLUGIN_PASS] = {"pass", "passes", "wavesmith_pass", sizeof(ws_pass)},
    [WS_PLUGIN_COMMAND] = {"command", "commands", "wavesmith_command", sizeof(ws_command)},
    [WS_PLUGIN_FRONTEND] = {"front end", "frontends", "wavesmith_frontend", sizeof(ws_frontend)},
    [WS_PLUGIN_CHECKER] = {"checker", "checkers", "wavesmith_checker", sizeof(ws_checker)},
};

/* Found before any thread starts, and only once, since dladdr() searches all symbols. */
static const char *library_file;

__attribute__((constructor)) static void find_library(void)
{
    Dl_info library = {0};
    dladdr(kinds, &library);
    library_file = library.dli_fname;
}

static char *installed_folder(const char *folder)
{
    g_autofree char *beside = g_path_get_dirname(library_file);
    return g_strconcat(beside, "/wavesmith/", folder, NULL);
}

static char *installed_file(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *installed = installed_folder(folder);
    return g_strconcat(installed, "/", name, suffix, NULL);
}

static char *find_in(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *file = g_strconcat(folder, "/", name, suffix, NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS) ? g_steal_pointer(&file) : NULL;
}

char *find_installed(const char *folder, const char *name, const char *suffix,
                     const char *const *paths)
{
    for (; paths && *paths; paths++) {
        char *file = find_in(*paths, name, suffix);
        if (file)
            return file;
    }
    g_autofree char *installed = installed_folder(folder);
    return find_in(installed, name, suffix);
}

static void list_folder(GPtrArray *names, const char *folder, const char *suffix)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *file = NULL; dir && (file = g_dir_read_name(dir));) {
        if (!g_str_has_suffix(file, suffix))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(suffix));
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

char **list_installed(const char *folder, const char *suffix, const char *const *paths)
{
    GPtrArray *names = g_ptr_array_new();
    for (; paths && *paths; paths++)
        list_folder(names, *paths, suffix);
    g_autofree char *installed = installed_folder(folder);
    list_folder(names, installed, suffix);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

/* dlopen() maps what the headers promise, and dies if the file ends early, as one does that is
 * still being linked or copied. The section headers come last. */
static bool is_cut_off(const char *file)
{
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    ElfW(Ehdr) header;
    const bool is_cut = read(descriptor, &header, sizeof(header)) == sizeof(header) &&
                        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                        header.e_ehsize == sizeof(header) &&
                        header.e_shoff + (size_t)header.e_shnum * header.e_shentsize >
                            (size_t)lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    return is_cut;
}

/* A user's folder holds plugins of all kinds, and only opening one tells which it is. */
static bool is_of_kind(ws_plugin_kind kind, const char *name, const char *const *paths)
{
    g_autofree char *installed = find_installed(kinds[kind].folder, name, ".so", NULL);
    if (installed)
        return true;
    g_autofree char *file = find_installed(kinds[kind].folder, name, ".so", paths);
    void *library = file && !is_cut_off(file) ? dlopen(file, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        return false;
    const bool found = dlsym(library, kinds[kind].symbol) != NULL;
    dlclose(library);
    return found;
}

char **ws_plugin_names(ws_plugin_kind kind, const char *const *paths)
{
    char **names = list_installed(kinds[kind].folder, ".so", paths);
    unsigned kept = 0;
    for (unsigned i = 0; names[i]; i++) {
        if (is_of_kind(kind, names[i], paths))
            names[kept++] = names[i];
        else
            g_free(names[i]);
    }
    names[kept] = NULL;
    return names;
}

bool is_plugin_path(const char *name)
{
    return strchr(name, '/') || g_str_has_suffix(name, ".so");
}

static char *find_plugin(ws_plugin_kind kind, const char *name, const char *const *paths,
                         GError **error)
{
    /* Without a slash, dlopen() would search the system's folders. */
    if (is_plugin_path(name))
        return g_strconcat(strchr(name, '/') ? "" : "./", name, NULL);

    char *file = find_installed(kinds[kind].folder, name, ".so", paths);
    if (!file) {
        suggestion best = suggestion_for(name);
        g_auto(GStrv) names = ws_plugin_names(kind, paths);
        for (char **each = names; *each; each++)
            suggest(&best, *each);
        fail_at(error, WS_ERROR_USAGE, NULL, "unknown %s '%s'%s", kinds[kind].noun, name,
                best.text);
    }
    return file;
}

static bool has_entry_point(ws_plugin_kind kind, const void *descriptor)
{
    const ws_pass *pass = descriptor;
    const ws_checker *checker = descriptor;
    switch (kind) {
    case WS_PLUGIN_PASS:
        return !pass->run != !pass->run_unit;
    case WS_PLUGIN_COMMAND:
        return ((const ws_command *)descriptor)->run != NULL;
    case WS_PLUGIN_FRONTEND:
        return ((const ws_frontend *)descriptor)->translate != NULL;
    case WS_PLUGIN_CHECKER:
        return checker->after && checker->property;
    }
    return false;
}

static bool check_descriptor(ws_plugin_kind kind, const char *file, const descriptor_head *head,
                             GError **error)
{
    const kind_info *info = &kinds[kind];
    if (!head)
        return fail_at(error, WS_ERROR_USAGE, file, "not a Wavesmith %s: it does not export %s",
                       info->noun, info->symbol);
    if (head->abi_number != WS_ABI_NUMBER)
        return fail_at(error, WS_ERROR_USAGE, file,
                       "built for ABI %u, but this Wavesmith has ABI %u; rebuild it",
                       head->abi_number, WS_ABI_NUMBER);
    if (head->struct_size < info->struct_size)
        return fail_at(error, WS_ERROR_USAGE, file,
                       "its descriptor has %u bytes, but ABI %u has %zu; rebuild it",
                       head->struct_size, WS_ABI_NUMBER, info->struct_size);
    if (!head->name || !has_entry_point(kind, head))
        return fail_at(error, WS_ERROR_USAGE, file,
                       "its descriptor needs a name and one function to run");
    return true;
}

const void *load_plugin(ws_plugin_kind kind, const char *name, const char *const *paths,
                        char **file, GError **error)
{
    const bool may_be_own = is_plugin_path(name) || (paths && *paths);
    *file = may_be_own ? find_plugin(kind, name, paths, error)
                       : installed_file(kinds[kind].folder, name, ".so");
    if (!*file)
        return NULL;

    if (may_be_own && is_cut_off(*file)) {
        fail_at(error, WS_ERROR_USAGE, *file, "the shared object is cut off");
        return NULL;
    }

    /* Binding every symbol now turns a missing one into a message instead of a crash. */
    void *library = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        g_autofree char *cause = g_strdup(dlerror());
        g_autofree char *found = find_plugin(kind, name, paths, error);
        if (found)
            fail_at(error, WS_ERROR_USAGE, NULL, "cannot load the %s: %s", kinds[kind].noun, cause);
        return NULL;
    }
    const void *descriptor = dlsym(library, kinds[kind].symbol);
    if (check_descriptor(kind, *file, descriptor, error))
        return descriptor;
    dlclose(library);
    return NULL;
}

const void *ws_plugin_load(ws_plugin_kind kind, const char *name, const char *const *paths,
                           GError **error)
{
    g_autofree char *file = NULL;
    return load_plugin(kind, name, paths, &file, error);
}
