#include "batch/ownership.h"

#include "batch/names.h"
#include "io/output-mark.h"
#include "io/paths.h"
#include "io/sidecars.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

/* Prefixes the signature of a non-image output in a manifest, since that file may be outside the output
 * directory. */
#define OUTPUT_FILE_PREFIX "/"

static bool contains_string(const GPtrArray *strings, const char *text)
{
    return g_strv_contains((const char *const *)strings->pdata, text);
}

static bool is_marked(const char *path)
{
    g_autofree char *owner = bp_output_mark_read(path);
    return owner != nullptr;
}

BpManifest *bp_find_previous_outputs(const BpBatchOptions *options)
{
    BpManifest *manifest = bp_manifest_new();
    /* A main output is marked if it has secondary ones, so a plain filter can skip listing the directory. */
    if (!options->chain.steps[0].filter->analyse && !is_marked(options->output))
        return manifest;

    g_autofree char *directory_path = g_path_get_dirname(options->output),
                    *stem = bp_path_get_stem(options->output);
    g_autofree char *main_name = g_path_get_basename(options->output), *prefix = g_strconcat(stem, "-", NULL);
    g_autoptr(GDir) directory = g_dir_open(directory_path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (strncmp(name, prefix, strnlen(prefix, BP_MIN_STEM_LENGTH)) != 0)
            continue;
        g_autofree char *path = g_build_filename(directory_path, name, NULL), *owner = bp_output_mark_read(path);
        if (g_strcmp0(owner, main_name) == 0)
            g_ptr_array_add(manifest->signatures, bp_file_get_signature(path));
    }
    return manifest;
}

static char *get_output_file_signature(const char *path)
{
    g_autofree char *signature = bp_file_get_signature(path);
    return g_strconcat(OUTPUT_FILE_PREFIX, signature, NULL);
}

static bool is_output_file_in_manifest(const BpItem *item, const char *path)
{
    g_autofree char *signature = get_output_file_signature(path);
    return contains_string(item->previous_manifest->signatures, signature);
}

bool bp_are_previous_outputs_intact(const BpItem *item)
{
    const BpManifest *previous_manifest = item->previous_manifest;
    for (guint i = 0; i < previous_manifest->files->len; i++) {
        g_autofree char *path = bp_item_get_output_path(item, previous_manifest->files->pdata[i]);
        g_autofree char *signature = bp_file_get_signature(path);
        if (!g_str_equal(signature, previous_manifest->signatures->pdata[i]))
            return false;
    }
    for (guint i = 0; i < previous_manifest->output_files->len; i++)
        if (!is_output_file_in_manifest(item, previous_manifest->output_files->pdata[i]))
            return false;
    return true;
}

static bool is_owned_image_file(const BpItem *item, const BpTarget *target, char **files, const char *path)
{
    const BpBatchOptions *options = item->batch->options;
    if (options->output_is_directory) {
        g_autofree char *signature = bp_file_get_signature(path);
        return contains_string(item->previous_manifest->signatures, signature);
    }
    if (!g_str_equal(target->path, options->output))
        return is_marked(path);
    /* Naming either file of an ENVI image names both, but an unrelated a.hdr or a.img is not part of one. */
    g_autofree char *header = files[1] ? bp_envi_find_header(files[1]) : nullptr;
    return header || g_str_equal(path, options->output);
}

/* Also true for a dangling symbolic link. */
static bool is_protected(const BpItem *item, const char *path)
{
    return !item->batch->options->overwrite && g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static bool reject_foreign_file(const BpItem *item, const char *path, GError **error)
{
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                _("%s: this file was not made from %s, or has changed since; --overwrite replaces it"), path,
                item->paths[0]);
    return false;
}

bool bp_check_target_ownership(const BpItem *item, const BpTarget *target, GError **error)
{
    g_auto(GStrv) files = bp_format_list_files(target->format, target->path);
    for (char **file = files; *file; file++)
        if (is_protected(item, *file) && !is_owned_image_file(item, target, files, *file))
            return reject_foreign_file(item, *file, error);
    return true;
}

/* Manifests of Bipole 0.1 list `output_files` without signatures, and were saved after those files. */
static bool is_unchanged_since_manifest(const BpItem *item, const char *path)
{
    g_autofree char *manifest_path = bp_item_get_manifest_path(item, "");
    struct stat file_status, manifest_status;
    if (!contains_string(item->previous_manifest->output_files, path) || stat(path, &file_status) != 0 ||
        stat(manifest_path, &manifest_status) != 0)
        return false;
    return file_status.st_mtim.tv_sec != manifest_status.st_mtim.tv_sec
               ? file_status.st_mtim.tv_sec < manifest_status.st_mtim.tv_sec
               : file_status.st_mtim.tv_nsec <= manifest_status.st_mtim.tv_nsec;
}

bool bp_check_output_file_ownership(const BpItem *item, const char *path, GError **error)
{
    bool is_named = item->batch->item_count == 1;
    return is_named || !is_protected(item, path) || is_marked(path) || is_output_file_in_manifest(item, path) ||
           is_unchanged_since_manifest(item, path) || reject_foreign_file(item, path, error);
}

/* The path of the file in the output directory that still has `signature`, or NULL. */
static char *find_unchanged_file(const BpItem *item, const char *signature)
{
    g_autofree char *name = g_strndup(signature, strcspn(signature, "/")),
                    *path = bp_item_get_output_path(item, name);
    g_autofree char *current = bp_file_get_signature(path);
    return *name && g_str_equal(current, signature) ? g_steal_pointer(&path) : nullptr;
}

void bp_manifest_add_owned_files(BpItem *item)
{
    for (guint i = 0; i < item->manifest->output_files->len; i++)
        g_ptr_array_add(item->manifest->signatures,
                        get_output_file_signature(item->manifest->output_files->pdata[i]));
    for (guint i = 0; i < item->previous_manifest->signatures->len; i++) {
        g_autofree char *path = find_unchanged_file(item, item->previous_manifest->signatures->pdata[i]);
        if (path)
            g_ptr_array_add(item->manifest->signatures, g_strdup(item->previous_manifest->signatures->pdata[i]));
    }
}

/* The name of an output without its suffix, which is ".img.hdr" for some ENVI headers. */
static char *get_output_stem(const char *path)
{
    g_autofree char *stem = bp_path_get_stem(path);
    bool has_two_suffixes =
        g_str_has_suffix(path, ".hdr") && *bp_path_get_suffix(stem) && bp_path_has_envi_suffix(stem);
    return has_two_suffixes ? bp_path_get_stem(stem) : g_steal_pointer(&stem);
}

/* In an output directory, each --format keeps its own set of results. */
static bool is_still_produced(const BpItem *item, const char *path)
{
    char *(*get_name)(const char *) =
        item->batch->options->output_is_directory ? get_output_stem : g_path_get_basename;
    g_autofree char *name = get_name(path);
    for (guint i = 0; i < item->manifest->files->len; i++) {
        g_autofree char *new_name = get_name(item->manifest->files->pdata[i]);
        if (g_str_equal(name, new_name))
            return true;
    }
    return false;
}

void bp_remove_stale_outputs(BpItem *item)
{
    for (guint i = 0; i < item->previous_manifest->signatures->len; i++) {
        g_autofree char *path = find_unchanged_file(item, item->previous_manifest->signatures->pdata[i]);
        if (!path || is_still_produced(item, path))
            continue;
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&item->batch->path_registry_mutex);
        if (!bp_path_registry_check(&item->batch->guard, path, nullptr, nullptr))
            continue;
        g_auto(GStrv) sidecars = bp_sidecars_find_stale(path);
        g_unlink(path);
        for (char **sidecar = sidecars; *sidecar; sidecar++)
            g_unlink(*sidecar);
    }
}
