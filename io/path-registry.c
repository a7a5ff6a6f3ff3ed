#include "io/path-registry.h"

#include "engine/error.h"
#include "io/paths.h"
#include "io/sidecars.h"

#include <glib/gi18n-lib.h>
#include <stdint.h>
#include <sys/stat.h>

/* Empty if there is no such file. */
static char *get_file_id(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup("");
    return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

/* For a file that need not exist yet. */
static char *get_entry_id(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *identity = get_file_id(directory);
    return g_strconcat(identity, "/", name, NULL);
}

void bp_path_registry_add_input(BpPathRegistry *registry, const char *path)
{
    g_auto(GStrv) files = bp_list_image_files(path);
    for (char **file = files; *file; file++)
        if (g_file_test(*file, G_FILE_TEST_EXISTS)) {
            g_hash_table_add(registry->inputs, get_file_id(*file));
            registry->may_hold_sidecars |=
                !bp_path_has_image_suffix(*file) || g_file_test(*file, G_FILE_TEST_IS_SYMLINK);
        }
}

BpPathRegistry bp_path_registry_new(const BpSettings *settings)
{
    BpPathRegistry registry = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (const BpParam *const *param = settings->filter->params; *param; param++)
        if (bp_param_is_image(*param) || (*param)->type == BP_PARAM_INPUT_FILE)
            bp_path_registry_add_input(&registry, bp_settings_get_text(settings, *param));
    return registry;
}

void bp_path_registry_clear(BpPathRegistry *registry)
{
    g_hash_table_unref(registry->inputs);
    g_hash_table_unref(registry->outputs);
}

/* Writing `path` removes its stale sidecars. */
static bool check_sidecars(const BpPathRegistry *registry, const char *path, GError **error)
{
    g_auto(GStrv) sidecars = bp_sidecars_find_stale(path);
    for (char **sidecar = sidecars; *sidecar; sidecar++) {
        g_autofree char *identity = get_file_id(*sidecar);
        if (g_hash_table_contains(registry->inputs, identity)) {
            g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT,
                        _("%s: the input %s would be read as its sidecar; choose another name"), path, *sidecar);
            return false;
        }
    }
    return true;
}

bool bp_path_registry_check(const BpPathRegistry *registry, const char *path, const BpFormat *format,
                            GError **error)
{
    g_auto(GStrv) files = bp_format_list_files(format, path);
    for (char **file = files; *file; file++) {
        g_autofree char *identity = get_file_id(*file), *entry_id = get_entry_id(*file);
        if (g_hash_table_contains(registry->inputs, identity))
            g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("%s: this is an input, and is never overwritten"),
                        *file);
        else if (g_hash_table_contains(registry->outputs, entry_id))
            g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("%s: two results of this call would go there"), *file);
        else
            continue;
        return false;
    }
    if (bp_format_check_path(format, path, error))
        return !registry->may_hold_sidecars || check_sidecars(registry, files[0], error);
    g_prefix_error(error, "%s: ", path);
    return false;
}

bool bp_path_registry_reserve(BpPathRegistry *registry, const char *path, const BpFormat *format, GError **error)
{
    if (!bp_path_registry_check(registry, path, format, error))
        return false;
    g_auto(GStrv) files = bp_format_list_files(format, path);
    for (char **file = files; *file; file++)
        g_hash_table_add(registry->outputs, get_entry_id(*file));
    return true;
}

void bp_path_registry_release(BpPathRegistry *registry, const char *path)
{
    g_autofree char *entry_id = get_entry_id(path);
    g_hash_table_remove(registry->outputs, entry_id);
}
