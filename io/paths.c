#include "io/paths.h"

#include "engine/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdio.h>

static const char *const header_suffixes[] = {"hdr", nullptr};
const char *const bp_envi_data_suffixes[] = {"", "img", "raw", "dat", "bin", "bsq", "bil", "bip", "envi", nullptr};

/* A preview often is next to a cube under the same name, and ENVI writes headers for TIFFs too. */
const char *const bp_image_suffixes[] = {"tif", "tiff", "jp2", "j2k", "png",  "jpg",  "jpeg", "webp", "gif",
                                         "bmp", "pgm",  "ppm", "jxl", "heic", "heif", "avif", "pbm",  "pnm",
                                         "pam", "pfm",  "tga", "exr", "fits", "fts",  nullptr};

const char *bp_path_get_suffix(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : name + strlen(name);
}

char *bp_path_strip_suffix(const char *path)
{
    const char *suffix = bp_path_get_suffix(path);
    return g_strndup(path, suffix - path - (*suffix != '\0'));
}

char *bp_path_get_stem(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return bp_path_strip_suffix(name);
}

bool bp_path_has_suffix(const char *path, const char *const *suffixes)
{
    g_autofree char *suffix = g_ascii_strdown(bp_path_get_suffix(path), -1);
    return g_strv_contains(suffixes, suffix);
}

bool bp_path_has_image_suffix(const char *path)
{
    return bp_path_has_suffix(path, bp_image_suffixes);
}

bool bp_path_has_envi_suffix(const char *path)
{
    return bp_path_has_suffix(path, bp_envi_data_suffixes);
}

char *bp_path_find(const char *stem, const char *suffix)
{
    g_autofree char *upper_case = g_ascii_strup(suffix, -1);
    const char *spellings[] = {suffix, upper_case};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *path = g_strconcat(stem, *suffix ? "." : "", spellings[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return nullptr;
}

bool bp_path_fail_to_write(GError **error)
{
    g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("the file cannot be written: %s"), g_strerror(errno));
    return false;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

void bp_remove_directory_tree(const char *directory)
{
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static char *find_sibling_header(const char *data)
{
    g_autofree char *stem = bp_path_strip_suffix(data);
    return bp_path_find(data, "hdr") ?: bp_path_find(stem, "hdr");
}

/* The word may follow a byte order mark, empty lines or a comment. A Radiance image has the same suffix. */
static bool is_envi_header(const char *path)
{
    char start[256] = "";
    g_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0 && strcasestr(start, "ENVI") &&
           !g_str_has_prefix(start, "#?");
}

char *bp_envi_find_header(const char *path)
{
    if (bp_path_has_image_suffix(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return nullptr;
    g_autofree char *header =
        bp_path_has_suffix(path, header_suffixes) ? g_strdup(path) : find_sibling_header(path);
    return header && is_envi_header(header) ? g_steal_pointer(&header) : nullptr;
}

char *bp_envi_find_data(const char *path, GError **error)
{
    if (!bp_path_has_suffix(path, header_suffixes))
        return g_strdup(path);

    g_autofree char *stem = bp_path_strip_suffix(path);
    g_autofree char *found = nullptr;
    for (const char *const *suffix = bp_envi_data_suffixes; *suffix; suffix++) {
        g_autofree char *data = bp_path_find(stem, *suffix);
        if (data && found) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it may describe %s or %s; name the data file"), found,
                        data);
            return nullptr;
        }
        if (data)
            found = g_steal_pointer(&data);
    }
    if (!found)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT,
                            _("no data file was found beside this ENVI header; name the data file"));
    return g_steal_pointer(&found);
}

char *bp_envi_get_data_path(const char *path)
{
    if (!bp_path_has_suffix(path, header_suffixes))
        return g_strdup(path);
    g_autofree char *stem = bp_path_strip_suffix(path);
    bool has_suffix = *bp_path_get_suffix(stem) && bp_path_has_suffix(stem, bp_envi_data_suffixes);
    return g_strconcat(stem, has_suffix ? "" : ".img", NULL);
}

char *bp_envi_get_header_path(const char *path)
{
    if (bp_path_has_suffix(path, header_suffixes))
        return g_strdup(path);
    g_autofree char *stem = bp_path_strip_suffix(path);
    return find_sibling_header(path) ?: g_strconcat(stem, ".hdr", NULL);
}
