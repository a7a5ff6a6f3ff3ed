#include "io/formats.h"

#include "engine/error.h"
#include "io/paths.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

/* PNG at zlib's default level takes up to twice as long. The row filter costs maps a little, and makes a
 * photograph a quarter smaller and quicker to write. */
const BpFormat bp_formats[BP_FORMAT_COUNT] = {
    [BP_FORMAT_PNG] = {"PNG",
                       {"png"},
                       "compression=1,filter=up",
                       BP_U16,
                       BP_MAX_SIDE,
                       .holds_alpha = true,
                       .holds_raw_values = true},
    [BP_FORMAT_TIFF] =
        {"TIFF", {"tif", "tiff"}, "predictor=none,level=1", BP_F32, BP_MAX_SIDE, true, true, true, true},
    [BP_FORMAT_JPEG] = {"JPEG", {"jpg", "jpeg"}, "Q=95", BP_U8, 65500},
    [BP_FORMAT_WEBP] = {"WebP", {"webp"}, "lossless,effort=0", BP_U8, 16383, .holds_alpha = true},
    [BP_FORMAT_JPEG_2000] = {"JPEG 2000", {"jp2"}, nullptr, BP_U16, BP_MAX_SIDE, true, true, true, true},
    [BP_FORMAT_ENVI] = {"ENVI",
                        {"img", "hdr", "raw", "dat", "bsq", "bil", "bip", "envi"},
                        nullptr,
                        BP_F32,
                        BP_MAX_SIDE,
                        .holds_raw_values = true,
                        .holds_any_bands = true,
                        .holds_georeference = true},
};

char *bp_format_list_suffixes(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < BP_FORMAT_COUNT; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", bp_formats[i].suffixes[0]);
    return g_string_free_and_steal(list);
}

const BpFormat *bp_format_find(const char *suffix, GError **error)
{
    g_autofree char *lower_case = g_ascii_strdown(suffix, -1);
    for (size_t i = 0; i < BP_FORMAT_COUNT; i++)
        if (g_strv_contains(bp_formats[i].suffixes, lower_case))
            return &bp_formats[i];

    g_autofree char *known = bp_format_list_suffixes();
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("'%s' is not a format that Bipole writes (%s)"), suffix,
                known);
    return nullptr;
}

const BpFormat *bp_format_find_for_path(const char *path, GError **error)
{
    const char *dot = strrchr(path, '.');
    const BpFormat *format = dot ? bp_format_find(dot + 1, NULL) : nullptr;
    if (!format) {
        g_autofree char *known = bp_format_list_suffixes();
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("%s: end the name with a format's suffix (%s), or with / for a folder"), path, known);
    }
    return format;
}

bool bp_format_holds_sample(const BpFormat *format, BpFileSample sample)
{
    if (sample <= BP_FILE_F32)
        return sample <= (BpFileSample)format->max_sample;
    return format->holds_georeference && (format->max_sample == BP_F32 || sample <= BP_FILE_I16);
}

bool bp_format_holds_transform(const BpFormat *format, const double transform[6])
{
    const double xx = transform[1], xy = transform[2], yx = transform[4], yy = transform[5];
    bool is_axis_aligned = xy == 0 && yx == 0;
    if (format != &bp_formats[BP_FORMAT_ENVI])
        return format->holds_georeference &&
               !(format == &bp_formats[BP_FORMAT_JPEG_2000] && is_axis_aligned && yy > 0);
    double determinant = xx * yy - xy * yx;
    return is_axis_aligned ? xx >= 0 : determinant < 0 && fabs(xx * yx + xy * yy) < 1e-9 * -determinant;
}

static const char *describe_depth(BpFileSample sample, BpResultKind kind)
{
    if (kind == BP_RESULT_LABELS && sample == BP_FILE_U32)
        return _("labels above 65535");
    return bp_file_sample_is_float(sample)                  ? _("floating-point values")
           : sample == BP_FILE_U16                          ? _("16-bit values")
           : sample == BP_FILE_I8 || sample == BP_FILE_I16  ? _("signed values")
           : sample == BP_FILE_U32 || sample == BP_FILE_I32 ? _("32-bit values")
                                                            : _("64-bit values");
}

/* What the format cannot hold, in words, or null. */
static char *describe_unsupported(const BpFormat *format, const BpImage *shape, BpFileSample sample,
                                  BpResultKind kind)
{
    if (!bp_format_holds_sample(format, sample))
        return g_strdup(describe_depth(sample, kind));
    if (bp_result_is_raw(kind) && !format->holds_raw_values)
        return g_strdup(kind == BP_RESULT_LABELS ? _("labels") : _("plain numbers"));
    if (shape->has_alpha && !format->holds_alpha)
        return g_strdup(_("transparency"));
    if (shape->colours != 1 && shape->colours != 3 && !format->holds_any_bands)
        return g_strdup_printf(_("%d bands"), shape->colours);
    if (MAX(shape->width, shape->height) > format->max_side)
        return g_strdup_printf(_("a side of more than %d pixels"), format->max_side);
    return nullptr;
}

const BpFormat *bp_format_choose(const BpImage *shape, BpFileSample sample, BpResultKind kind, bool needs_geotiff)
{
    g_autofree char *unsupported = describe_unsupported(&bp_formats[BP_FORMAT_PNG], shape, sample, kind);
    return &bp_formats[unsupported || needs_geotiff ? BP_FORMAT_TIFF : BP_FORMAT_PNG];
}

bool bp_format_check(const BpFormat *format, const BpImage *shape, BpFileSample sample, BpResultKind kind,
                     GError **error)
{
    g_autofree char *unsupported = describe_unsupported(format, shape, sample, kind);
    if (unsupported)
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("%s cannot hold %s; write a .%s file"), format->name,
                    unsupported, bp_format_choose(shape, sample, kind, format->holds_georeference)->suffixes[0]);
    return !unsupported;
}

GStrv bp_format_list_files(const BpFormat *format, const char *path)
{
    bool is_cube = format == &bp_formats[BP_FORMAT_ENVI];
    char *files[] = {is_cube ? bp_envi_get_data_path(path) : g_strdup(path),
                     is_cube ? bp_envi_get_header_path(path) : nullptr, nullptr};
    return g_memdup2(files, sizeof files);
}

static bool check_path_is_writable(const char *path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    if (access(directory, W_OK) != 0)
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("cannot write in the folder %s: %s"), directory,
                    g_strerror(errno));
    else if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_set_error_literal(error, BP_ERROR, BP_ERROR_OUTPUT, _("something other than a file has this name"));
    else
        return true;
    return false;
}

/* a.raw and a.img would share a.hdr. */
static bool check_cube_paths(const char *path, GError **error)
{
    g_autofree char *data = bp_envi_get_data_path(path), *header = bp_envi_get_header_path(path);
    g_autofree char *owner = g_file_test(header, G_FILE_TEST_EXISTS) ? bp_envi_find_data(header, NULL) : nullptr;
    if (owner && !g_str_equal(owner, data)) {
        g_set_error(error, BP_ERROR, BP_ERROR_OUTPUT, _("its header would replace that of %s"), owner);
        return false;
    }
    return check_path_is_writable(data, error) && check_path_is_writable(header, error);
}

bool bp_format_check_path(const BpFormat *format, const char *path, GError **error)
{
    return format == &bp_formats[BP_FORMAT_ENVI] ? check_cube_paths(path, error)
                                                 : check_path_is_writable(path, error);
}
