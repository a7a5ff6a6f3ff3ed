#include "batch/names.h"

#include "io/paths.h"

#include <limits.h>

#define HASH_LENGTH 8
#define MAX_ENDING_LENGTH 120

/* The key of `name` in a table that ignores case. */
static char *fold_case(const char *name)
{
    g_autofree char *text = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(text, -1);
}

static GHashTable *create_count_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

static int get_count(GHashTable *counts, const char *name)
{
    g_autofree char *key = fold_case(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
}

/* Returns the new count. */
static int increment_count(GHashTable *counts, const char *name)
{
    int count = get_count(counts, name) + 1;
    g_hash_table_insert(counts, fold_case(name), GINT_TO_POINTER(count));
    return count;
}

/* A used name's count is the last number that was tried after it, so each number is tried only once. */
static char *make_unique(GHashTable *used_names, const char *requested)
{
    char *name = g_strdup(requested);
    while (get_count(used_names, name) > 0) {
        g_free(name);
        name = g_strdup_printf("%s-%d", requested, increment_count(used_names, requested));
    }
    increment_count(used_names, name);
    return name;
}

GStrv bp_make_output_names(char *const *inputs)
{
    g_autoptr(GHashTable) stem_counts = create_count_table();
    for (int i = 0; inputs[i]; i++) {
        g_autofree char *stem = bp_path_get_stem(inputs[i]);
        increment_count(stem_counts, stem);
    }

    g_autoptr(GHashTable) used_names = create_count_table();
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int i = 0; inputs[i]; i++) {
        g_autofree char *stem = bp_path_get_stem(inputs[i]), *base_name = g_path_get_basename(inputs[i]);
        g_autofree char *name = make_unique(used_names, get_count(stem_counts, stem) > 1 ? base_name : stem);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The greatest length up to `max_length` at which `text` can be cut between two UTF-8 characters. */
static int find_truncation_length(const char *text, size_t max_length)
{
    size_t length = strnlen(text, max_length);
    while (length > 0 && is_continuation_byte(text[length]))
        length--;
    return (int)length;
}

static char *shorten_name(const char *stem, const char *ending)
{
    g_autofree char *name = g_strconcat(stem, ending, NULL);
    if (strlen(name) <= NAME_MAX)
        return g_steal_pointer(&name);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
    size_t available = NAME_MAX - strlen("~") - HASH_LENGTH;
    size_t ending_length = MIN(strlen(ending), MAX_ENDING_LENGTH);
    const char *truncated_ending = ending + strlen(ending) - ending_length;
    while (is_continuation_byte(*truncated_ending))
        truncated_ending++;
    return g_strdup_printf("%.*s~%.*s%s", find_truncation_length(stem, available - ending_length), stem,
                           HASH_LENGTH, hash, truncated_ending);
}

char *bp_name_join(const char *stem, const char *ending)
{
    const char *slash = strrchr(stem, '/'), *base_name = slash ? slash + 1 : stem;
    g_autofree char *name = shorten_name(base_name, ending);
    return g_strdup_printf("%.*s%s", (int)(base_name - stem), stem, name);
}

char *bp_name_make_sibling(const char *path, const char *tag, const char *suffix)
{
    g_autofree char *stem = bp_path_strip_suffix(path);
    g_autofree char *ending = g_strconcat("-", tag, suffix ? "." : "", suffix ?: path + strlen(stem), NULL);
    return bp_name_join(stem, ending);
}
