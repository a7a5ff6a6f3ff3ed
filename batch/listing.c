#include "batch/listing.h"

#include "io/file-type.h"
#include "io/paths.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

/* These are TIFF or ERDAS files, and part of another image. */
static const char *const sidecar_suffixes[] = {"aux", "msk", "ovr", "rrd", nullptr};

/* Whether `path` is the data file of an ENVI cube. Other files may have the same stem. */
static bool is_cube_data(const char *path)
{
    g_autofree char *header = bp_envi_find_header(path);
    if (!header || g_str_equal(header, path))
        return false;
    g_autofree char *data = bp_envi_find_data(header, nullptr);
    return data ? g_str_equal(data, path) : bp_path_has_envi_suffix(path);
}

/* Whether GIMP may open it: the MIME database knows far more image formats than Bipole reads. */
static bool is_other_image(const char *path, BpFileType type)
{
    if (type != BP_FILE_UNKNOWN)
        return !bp_file_type_is_readable(type);
    g_autofree char *content_type = g_content_type_guess(path, nullptr, 0, nullptr);
    return g_str_has_prefix(content_type, "image/") || g_str_equal(content_type, "application/dicom");
}

typedef enum { ENTRY_IGNORED, ENTRY_READABLE, ENTRY_OTHER_IMAGE } EntryKind;

/* A broken link or a corrupt file with an image suffix counts as readable, so that its error is reported. A hidden
 * file is another program's metadata, such as macOS's ._a.jpg, unless its content is an image. */
static EntryKind classify_entry(const char *path, const char *name)
{
    struct stat status;
    bool has_image_name = *name != '.' && bp_path_has_image_suffix(path);
    if (stat(path, &status) != 0)
        return has_image_name ? ENTRY_READABLE : ENTRY_IGNORED;
    if (!S_ISREG(status.st_mode) || bp_path_has_suffix(path, sidecar_suffixes))
        return ENTRY_IGNORED;
    if (has_image_name)
        return ENTRY_READABLE;
    BpFileType type = bp_detect_file_type(path);
    if (type == BP_FILE_ENVI)
        return *name != '.' && is_cube_data(path) ? ENTRY_READABLE : ENTRY_IGNORED;
    if (bp_file_type_is_readable(type))
        return ENTRY_READABLE;
    return *name != '.' && is_other_image(path, type) ? ENTRY_OTHER_IMAGE : ENTRY_IGNORED;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(a, b);
}

static bool add_directory(GPtrArray *images, const char *path, bool has_gimp, GPtrArray *warnings, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, error);
    if (!directory)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort_values(names, compare_names);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        EntryKind kind = classify_entry(file, names->pdata[i]);
        if (kind == ENTRY_READABLE || (kind == ENTRY_OTHER_IMAGE && has_gimp))
            g_ptr_array_add(images, g_steal_pointer(&file));
        else if (kind == ENTRY_OTHER_IMAGE)
            g_ptr_array_add(
                warnings,
                g_strdup_printf(_("%s: skipped; for this format, use Filters > Bipole > Batch in GIMP"), file));
    }
    return true;
}

static bool check_directories_differ(const char *input, const char *output, GError **error)
{
    struct stat a, b;
    if (stat(input, &a) != 0 || stat(output, &b) != 0 || a.st_dev != b.st_dev || a.st_ino != b.st_ino)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                _("%s: the results need another folder, or the next run would take them for inputs"), input);
    return false;
}

GStrv bp_list_input_images(const BpBatchOptions *options, bool has_gimp, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) images = g_ptr_array_new_null_terminated(1, g_free, true);
    for (char **input = options->inputs; *input; input++)
        if (!g_file_test(*input, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(images, g_strdup(*input));
        else if (!check_directories_differ(*input, options->output, error) ||
                 !add_directory(images, *input, has_gimp, warnings, error))
            return nullptr;
    if (images->len > 0)
        return (GStrv)g_ptr_array_free(g_steal_pointer(&images), false);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("%s: there is no picture in this folder"), options->inputs[0]);
    return nullptr;
}
