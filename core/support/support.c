#include "support.h"

#include <string.h>

enum {
    LONGEST_NAME = 63,
};

/* GLib makes its C locale when it first reads a number. A thread that has to wait for that comes
 * back with errno set, and takes a good number for a bad one. So this goes before any thread. */
__attribute__((constructor)) static void prepare_reading_numbers(void)
{
    g_ascii_strtoull("0", NULL, 10);
}

GQuark ws_error_quark(void)
{
    return g_quark_from_static_string("wavesmith");
}

bool fail_at(GError **error, ws_error code, const char *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(WS_ERROR, code, format, arguments));
    va_end(arguments);
    if (where)
        g_prefix_error(error, "%s: ", where);
    return false;
}

char *arena_printf(ws_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ws_arena_strdup(arena, text);
}

/* The lists are so short that strspn() would spend longer on setting up. */
word first_word(const char *words)
{
    word first = {words ? words : "", 0};
    while (*first.start == ' ')
        first.start++;
    while (first.start[first.length] != ' ' && first.start[first.length] != '\0')
        first.length++;
    return first;
}

word next_word(word previous)
{
    return first_word(previous.start + previous.length);
}

int find_word(const char *words, word wanted)
{
    int place = 0;
    EACH_WORD(words, each) {
        if (each.length == wanted.length && memcmp(each.start, wanted.start, each.length) == 0)
            return place;
        place++;
    }
    return -1;
}

word word_at(const char *words, uint64_t place)
{
    word found = first_word(words);
    for (; place > 0 && found.length; place--)
        found = next_word(found);
    return found;
}

word as_word(const char *text)
{
    return (word){text, (int)strlen(text)};
}

int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool is_pipeline_path(const char *name)
{
    return strchr(name, '/') || g_str_has_suffix(name, ".conf");
}

/* Levenshtein's distance, between the first LONGEST_NAME bytes of each. */
static unsigned edit_distance(word a, word b)
{
    const int columns = MIN(b.length, LONGEST_NAME);
    unsigned row[LONGEST_NAME + 1] = {0};
    for (int j = 0; j <= columns; j++)
        row[j] = j;

    for (int i = 0; i < MIN(a.length, LONGEST_NAME); i++) {
        unsigned diagonal = row[0]++;
        for (int j = 1; j <= columns; j++) {
            const unsigned replaced = diagonal + (a.start[i] != b.start[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[columns];
}

suggestion suggestion_for(const char *wrong)
{
    return (suggestion){.wrong = wrong, .distance = G_MAXUINT};
}

static void suggest_word(suggestion *best, word name)
{
    /* A name without its prefix, as "linear-scan" is, counts as one slip. */
    const word wrong = as_word(best->wrong);
    const int prefix = name.length - wrong.length;
    const bool lacks_prefix = prefix > 0 && name.start[prefix - 1] == '-' &&
                              memcmp(name.start + prefix, wrong.start, wrong.length) == 0;
    const unsigned distance = lacks_prefix ? 1 : edit_distance(wrong, name);
    if (distance >= best->distance)
        return;
    best->distance = distance;
    g_snprintf(best->text, sizeof(best->text), "; did you mean '%.*s'?", name.length, name.start);
}

void suggest(suggestion *best, const char *name)
{
    suggest_word(best, as_word(name));
}

void suggest_words(suggestion *best, const char *words)
{
    EACH_WORD(words, name)
        suggest_word(best, name);
}

const char *text_start(const char *text, size_t *size)
{
    if (*size < 3 || memcmp(text, "\xef\xbb\xbf", 3) != 0)
        return text;
    *size -= 3;
    return text + 3;
}

bool parse_integer(const char *text, uint64_t *value)
{
    const bool negative = text[0] == '-';
    const bool hexadecimal = g_str_has_prefix(text + negative, "0x");
    guint64 magnitude = 0;
    if (!g_ascii_string_to_unsigned(text + negative + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10,
                                    0, negative ? UINT64_C(1) << 63 : G_MAXUINT64, &magnitude,
                                    NULL))
        return false;
    *value = negative ? -magnitude : magnitude;
    return true;
}

const ws_target *find_target(const char *name, const char *where, ws_error code, GError **error)
{
    const ws_target *target = ws_target_find(name);
    if (target)
        return target;

    size_t count = 0;
    const ws_target *targets = ws_targets(&count);
    suggestion best = suggestion_for(name);
    for (size_t i = 0; i < count; i++) {
        suggest(&best, targets[i].name);
        suggest(&best, targets[i].codename);
    }
    fail_at(error, code, where, "unknown target '%s'%s", name, best.text);
    return NULL;
}

bool check_wave_size(const ws_target *target, uint64_t wave_size, const char *where, ws_error code,
                     GError **error)
{
    if (wave_size != 32 && wave_size != 64)
        return fail_at(error, code, where, "a wave has 32 or 64 lanes");
    if (wave_size == 32 && !ws_target_has(target, WS_FEATURE_WAVE32))
        return fail_at(error, code, where, "%s has no wave32", target->name);
    return true;
}
