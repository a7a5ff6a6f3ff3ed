#include "batch/shard.h"

#include "io/paths.h"

#include <glib/gstdio.h>

BpFailures *bp_failures_new(void)
{
    return g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
}

static char *get_rank_path(const char *directory, int rank)
{
    return g_strdup_printf("%s/%d", directory, rank);
}

/* One line per failure: the item's index, a space and the URI-escaped message. */
static bool write_failures(const char *path, BpFailures *failures, GError **error)
{
    g_autoptr(GString) lines = g_string_new(nullptr);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, failures);
    for (void *index, *message; g_hash_table_iter_next(&iterator, &index, &message);) {
        g_autofree char *escaped = g_uri_escape_string(message, nullptr, false);
        g_string_append_printf(lines, "%d %s\n", GPOINTER_TO_INT(index), escaped);
    }
    return g_file_set_contents(path, lines->str, -1, error);
}

static bool read_failures(const char *path, BpFailures *failures, GError **error)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        char *message;
        int index = (int)strtol(*line, &message, 10);
        char *unescaped = g_uri_unescape_string(g_strchug(message), nullptr);
        g_hash_table_insert(failures, GINT_TO_POINTER(index), unescaped ?: g_strdup(message));
    }
    return true;
}

static bool have_all_shards_finished(const BpShard *shard, const char *directory)
{
    for (int rank = 0; rank < shard->count; rank++) {
        g_autofree char *path = get_rank_path(directory, rank);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

bool bp_shard_finish(const BpShard *shard, const char *directory, BpFailures *failures, bool *is_last,
                     GError **error)
{
    *is_last = shard->count == 1;
    if (*is_last)
        return true;
    g_autofree char *rank_path = get_rank_path(directory, shard->rank),
                    *final_directory = g_strdup_printf("%s-%d", directory, shard->rank);
    g_mkdir(directory, 0777); /* a failure is reported by write_failures() */
    if (!write_failures(rank_path, failures, error))
        return false;

    /* Several shards may see that all have finished, but only one can rename `directory`. */
    bp_remove_directory_tree(final_directory);
    *is_last = have_all_shards_finished(shard, directory) && g_rename(directory, final_directory) == 0;
    bool succeeded = true;
    for (int rank = 0; *is_last && succeeded && rank < shard->count; rank++) {
        g_autofree char *path = get_rank_path(final_directory, rank);
        succeeded = read_failures(path, failures, error);
    }
    bp_remove_directory_tree(final_directory);
    return succeeded;
}
