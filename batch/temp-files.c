#include "batch/temp-files.h"

#include "batch/ownership.h"
#include "engine/signals.h"
#include "io/atomic-write.h"
#include "io/output-mark.h"
#include "io/paths.h"
#include "io/sidecars.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define TEMP_DIRECTORY_SUFFIX ".drafts"
#define LOCK_PATH_REGISTRY(item) \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(item) -> batch->path_registry_mutex)

bool bp_item_outputs_are_up_to_date(const BpItem *item)
{
    return item->previous_manifest->files->len > 0 &&
           g_str_equal(item->previous_manifest->cache_key, item->manifest->cache_key) &&
           bp_are_previous_outputs_intact(item);
}

void bp_item_reserve_previous_outputs(BpItem *item)
{
    LOCK_PATH_REGISTRY(item);
    for (guint i = 0; i < item->previous_manifest->files->len; i++) {
        g_autofree char *path = bp_item_get_output_path(item, item->previous_manifest->files->pdata[i]);
        bp_path_registry_reserve(&item->batch->guard, path, nullptr, nullptr);
    }
}

bool bp_item_check_target(const BpItem *item, const BpTarget *target, GError **error)
{
    g_mutex_lock(&item->batch->path_registry_mutex);
    bool is_available = bp_path_registry_check(&item->batch->guard, target->path, target->format, error);
    g_mutex_unlock(&item->batch->path_registry_mutex);
    return is_available && bp_check_target_ownership(item, target, error);
}

static bool reserve_path(BpItem *item, const char *path, const BpFormat *format, GError **error)
{
    LOCK_PATH_REGISTRY(item);
    if (!bp_path_registry_reserve(&item->batch->guard, path, format, error))
        return false;
    GStrv files = bp_format_list_files(format, path);
    g_ptr_array_extend_and_steal(item->reserved_paths,
                                 g_ptr_array_new_take_null_terminated((void **)files, g_free));
    return true;
}

/* Defers signals until bp_temp_files_discard(). A single output without secondary ones needs no temporary
 * directory. */
static bool begin_temp_files(BpItem *item, GError **error)
{
    bool is_batch = item->batch->options->output_is_directory;
    if (item->temp_directory || (!is_batch && item->manifest->files->len == 0))
        return true;
    if (bp_signal_is_pending())
        return bp_set_error(error, BP_ERROR_CANCELLED, _("interrupted by a signal"));
    bp_signals_hold();
    item->temp_directory = is_batch ? bp_item_get_manifest_path(item, TEMP_DIRECTORY_SUFFIX)
                                    : bp_item_get_output_path(item, ".bipole-XXXXXX");
    if (is_batch || g_mkdtemp(item->temp_directory))
        return true;
    bp_path_fail_to_write(error);
    g_prefix_error(error, "%s: ", item->batch->options->output);
    return false;
}

bool bp_item_reserve_target(BpItem *item, const BpTarget *target, const char *title, GError **error)
{
    if (!reserve_path(item, target->path, target->format, error) ||
        !bp_check_target_ownership(item, target, error) || !begin_temp_files(item, error))
        return false;
    g_auto(GStrv) files = bp_format_list_files(target->format, target->path);
    for (char **file = files; *file; file++) {
        g_ptr_array_add(item->manifest->files, g_path_get_basename(*file));
        g_ptr_array_add(item->manifest->titles, g_strdup(file == files ? title : ""));
    }
    return true;
}

bool bp_item_reserve_output_file(BpItem *item, const char *path, GError **error)
{
    return reserve_path(item, path, nullptr, error) && bp_check_output_file_ownership(item, path, error);
}

void bp_item_protect_input(BpItem *item, const char *input_path)
{
    LOCK_PATH_REGISTRY(item);
    bp_path_registry_add_input(&item->batch->guard, input_path);
}

void bp_item_release_reserved_paths(BpItem *item)
{
    LOCK_PATH_REGISTRY(item);
    for (guint i = 0; i < item->reserved_paths->len; i++)
        bp_path_registry_release(&item->batch->guard, item->reserved_paths->pdata[i]);
}

static char *get_temp_directory(const BpItem *item)
{
    return item->temp_directory ? g_strdup(item->temp_directory)
                                : bp_item_get_manifest_path(item, TEMP_DIRECTORY_SUFFIX);
}

char *bp_temp_files_get_path(const BpItem *item, const char *name)
{
    g_autofree char *directory = get_temp_directory(item);
    g_mkdir(directory, 0700); /* a failure is reported when the file is written */
    return g_build_filename(directory, name, NULL);
}

static char *get_temp_path(const BpItem *item, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return bp_temp_files_get_path(item, name);
}

/* The target of a symbolic link that the user named may be on another file system than the temporary directory. */
static bool is_written_in_place(const BpItem *item, bool is_main_output)
{
    const BpBatchOptions *options = item->batch->options;
    return !options->output_is_directory &&
           (!item->temp_directory || (is_main_output && g_file_test(options->output, G_FILE_TEST_IS_SYMLINK)));
}

BpTarget bp_temp_files_get_target(const BpItem *item, const BpTarget *target)
{
    if (is_written_in_place(item, g_str_equal(target->path, item->batch->options->output)))
        return (BpTarget){g_strdup(target->path), target->format, target->is_compressed};

    /* An ENVI header takes the name of the existing header, so that name must exist in the temporary directory
     * too. */
    g_auto(GStrv) files = bp_format_list_files(target->format, target->path);
    g_autofree char *header = files[1] ? get_temp_path(item, files[1]) : nullptr;
    if (header)
        g_file_set_contents(header, "", 0, nullptr);
    return (BpTarget){get_temp_path(item, target->path), target->format, target->is_compressed};
}

bool bp_temp_file_rename(const char *temp_file, const char *path, GError **error)
{
    if (g_rename(temp_file, path) == 0)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, "%s: %s", path, g_strerror(errno));
    return false;
}

static bool save_manifest(BpItem *item, GError **error)
{
    for (guint i = 0; i < item->manifest->files->len; i++) {
        g_autofree char *temp_file = bp_temp_files_get_path(item, item->manifest->files->pdata[i]);
        g_ptr_array_add(item->manifest->signatures, bp_file_get_signature(temp_file));
    }
    bp_manifest_add_owned_files(item);
    g_autofree char *path = bp_item_get_manifest_path(item, ""),
                    *temp_file = bp_temp_files_get_path(item, item->key);
    return bp_manifest_save(item->manifest, temp_file, error) && bp_temp_file_rename(temp_file, path, error);
}

static void clear_rename(void *data)
{
    BpRename *rename = data;
    g_free(rename->source);
    g_free(rename->destination);
}

static void add_rename(GArray *renames, const BpItem *item, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    BpRename rename = {bp_temp_files_get_path(item, name), bp_item_get_output_path(item, name)};
    g_array_append_val(renames, rename);
}

/* Commits the `count` files of one image in `names`, with the sidecars that its writer has made. */
static bool commit_image(const BpItem *item, char *const *names, size_t count, GError **error)
{
    g_autoptr(GArray) renames = g_array_new(false, false, sizeof(BpRename));
    g_array_set_clear_func(renames, clear_rename);
    g_autofree char *owner = g_path_get_basename(item->batch->options->output);
    for (size_t i = 0; i < count; i++) {
        add_rename(renames, item, names[i]);
        const BpRename *rename = &g_array_index(renames, BpRename, i);
        if (!item->batch->options->output_is_directory)
            bp_output_mark_write(rename->source, rename->destination, owner);
    }
    g_auto(GStrv) sidecars = bp_sidecars_find(g_array_index(renames, BpRename, 0).source, BP_SIDECAR_ANY);
    for (char **sidecar = sidecars; *sidecar; sidecar++)
        add_rename(renames, item, *sidecar);

    const BpRename *first = &g_array_index(renames, BpRename, 0);
    if (bp_files_replace(first, renames->len, error))
        return true;
    g_prefix_error(error, "%s: ", first->destination);
    return false;
}

bool bp_temp_files_commit(BpItem *item, GError **error)
{
    if (item->batch->options->output_is_directory && !save_manifest(item, error))
        return false;
    bp_remove_stale_outputs(item);
    char **names = (char **)item->manifest->files->pdata;
    for (size_t i = 0, count; names[i]; i += count) {
        count = bp_format_find_for_path(names[i], nullptr) == &bp_formats[BP_FORMAT_ENVI] ? 2 : 1;
        if (!is_written_in_place(item, i == 0) && !commit_image(item, names + i, count, error))
            return false;
    }
    return true;
}

bool bp_temp_files_discard(BpItem *item)
{
    if (!item->batch->options->output_is_directory && !item->temp_directory)
        return false;
    g_autofree char *directory = get_temp_directory(item), *prefix = g_strconcat(directory, "/", NULL);
    bool existed = g_file_test(directory, G_FILE_TEST_EXISTS);
    if (existed)
        bp_remove_directory_tree(directory);
    if (item->error) {
        g_autofree char *output_prefix = bp_item_get_output_path(item, "");
        bp_error_replace(item->error, prefix, output_prefix);
    }
    if (item->temp_directory) {
        g_clear_pointer(&item->temp_directory, g_free);
        bp_signals_release();
    }
    return existed;
}
