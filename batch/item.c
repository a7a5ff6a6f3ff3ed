#include "batch/item.h"

#include "batch/memory-budget.h"
#include "batch/names.h"
#include "batch/ownership.h"
#include "io/paths.h"

#include <sys/stat.h>

#define KEY_LENGTH 20
#define BYTES_PER_FILE_BYTE 16

/* The real path of a regular file. A pipe has none, so it is identified by `path` and its inode, which differs in
 * each run. */
static char *get_input_identity(const char *path)
{
    struct stat status = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return g_strdup_printf("%s %ju", path, (uintmax_t)status.st_ino);
    return realpath(path, nullptr) ?: g_strdup(path);
}

static char *make_key(const BpItem *item)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    bp_digest_text(digest, item->name);
    for (int i = 0; i < item->path_count; i++) {
        g_autofree char *identity = get_input_identity(item->paths[i]);
        bp_digest_text(digest, identity);
    }
    return g_strndup(g_checksum_get_string(digest), KEY_LENGTH);
}

void bp_item_set_cache_key(BpItem *item, const GPtrArray *dependencies)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    bp_digest_text(digest, item->batch->cache_key);
    for (int i = 0; i < item->path_count; i++)
        bp_digest_file(digest, item->paths[i]);
    for (guint i = 0; i < dependencies->len; i++)
        bp_digest_file(digest, dependencies->pdata[i]);
    g_set_str(&item->manifest->cache_key, g_checksum_get_string(digest));
}

BpItem *bp_item_new(BpBatch *batch, int index)
{
    BpItem *item = g_new(BpItem, 1);
    *item = (BpItem){batch,
                     index,
                     (const char *const *)&batch->paths[index],
                     batch->options->stack ? (int)g_strv_length(batch->paths) : 1,
                     batch->names[index],
                     .manifest = bp_manifest_new(),
                     .reserved_paths = g_ptr_array_new_with_free_func(g_free)};
    item->key = make_key(item);

    g_autofree char *path = bp_item_get_manifest_path(item, "");
    item->previous_manifest =
        batch->options->output_is_directory ? bp_manifest_load(path) : bp_find_previous_outputs(batch->options);
    bp_item_set_cache_key(item, item->previous_manifest->dependencies);
    return item;
}

void bp_item_free(BpItem *item)
{
    g_free(item->key);
    bp_manifest_free(item->previous_manifest);
    bp_manifest_free(item->manifest);
    g_ptr_array_unref(item->reserved_paths);
    g_clear_error(&item->error);
    g_free(item);
}

char *bp_item_get_output_path(const BpItem *item, const char *file)
{
    const BpBatchOptions *options = item->batch->options;
    if (options->output_is_directory)
        return g_strconcat(options->output, g_str_has_suffix(options->output, "/") ? "" : "/", file, NULL);
    const char *slash = strrchr(options->output, '/');
    return g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - options->output) : 0, options->output, file);
}

char *bp_item_get_manifest_path(const BpItem *item, const char *suffix)
{
    g_autofree char *name = g_strconcat(item->key, suffix, NULL);
    return g_build_filename(item->batch->options->output, BP_MANIFEST_DIRECTORY, name, NULL);
}

BpTarget bp_item_get_target(const BpItem *item, const BpFormat *format)
{
    const BpBatchOptions *options = item->batch->options;
    g_autofree char *ending = g_strconcat(".", format->suffixes[0], NULL);
    g_autofree char *file = bp_name_join(item->name, ending);
    return (BpTarget){g_build_filename(options->output, options->output_is_directory ? file : NULL, NULL), format,
                      options->compress};
}

void bp_item_reserve_memory(BpItem *item, size_t bytes)
{
    if (!item->reserved_bytes)
        item->reserved_bytes = bp_memory_budget_reserve(bytes);
}

void bp_item_reserve_memory_for_files(BpItem *item)
{
    size_t bytes = 0;
    for (int i = 0; i < item->path_count; i++) {
        g_autofree char *data = bp_envi_find_data(item->paths[i], nullptr);
        struct stat status;
        bytes += data && stat(data, &status) == 0 ? (size_t)status.st_size : 0;
    }
    bp_item_reserve_memory(item, BYTES_PER_FILE_BYTE * bytes);
}

gint64 bp_item_add_phase_time(BpItem *item, BpPhase phase, gint64 start)
{
    gint64 now = g_get_monotonic_time();
    item->manifest->milliseconds[phase] += (double)(now - start) / 1000;
    return now;
}

void bp_item_set_run_stats(BpItem *item, const BpRunStats *stats)
{
    BpManifest *manifest = item->manifest;
    item->device = stats->device;
    manifest->milliseconds[BP_COMPUTING] = stats->compute_ms;
    g_set_str(&manifest->device_name, stats->device_name);
    g_set_str(&manifest->summary, stats->summary);
    if (*stats->warning)
        g_ptr_array_add(manifest->warnings, g_strdup(stats->warning));
}

void bp_append_strings(GPtrArray *list, const GPtrArray *strings)
{
    for (guint i = 0; i < strings->len; i++)
        g_ptr_array_add(list, g_strdup(strings->pdata[i]));
}
