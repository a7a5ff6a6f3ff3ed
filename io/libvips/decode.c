#include "io/libvips/decode.h"

#include "io/decode-error.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

/* Each is called by name. libvips' own detection would hand ImageMagick nearly any file. */
static const char *const loaders[BP_FILE_TYPE_COUNT] = {
    [BP_FILE_BMP] = "magickload_buffer",   [BP_FILE_FITS] = "fitsload",
    [BP_FILE_GIF] = "gifload_source",      [BP_FILE_HEIF] = "heifload_source",
    [BP_FILE_JPEG] = "jpegload_source",    [BP_FILE_JPEG_2000] = "jp2kload_source",
    [BP_FILE_JPEG_XL] = "jxlload_source",  [BP_FILE_PNG] = "pngload_source",
    [BP_FILE_RADIANCE] = "radload_source", [BP_FILE_TIFF] = "tiffload_source",
    [BP_FILE_WEBP] = "webpload_source",
};

bool bp_vips_has_loader(BpFileType type)
{
    bp_vips_start();
    return loaders[type] && vips_type_find("VipsOperation", loaders[type]);
}

bool bp_vips_fail_to_decode(GError **error)
{
    g_autofree char *log = vips_error_buffer_copy();
    return bp_fail_to_decode(error, "libvips", log);
}

static VipsImage *call_loader(const char *loader, const void *input, VipsAccess access)
{
    VipsImage *image = nullptr;
    vips_call(loader, input, &image, "access", access, "memory", access == VIPS_ACCESS_RANDOM, "fail_on",
              VIPS_FAIL_ON_ERROR, NULL);
    return image;
}

/* By descriptor, because libvips and CFITSIO would read brackets in a name as options. */
static VipsImage *load_header(const BpImageFile *file, VipsAccess access)
{
    const char *loader = loaders[file->type];
    if (g_str_has_suffix(loader, "_source")) {
        lseek(file->descriptor, 0, SEEK_SET);
        g_autoptr(VipsSource) source = vips_source_new_from_descriptor(file->descriptor);
        return source ? call_loader(loader, source, access) : nullptr;
    }
    if (g_str_has_suffix(loader, "_buffer")) {
        VipsBlob *buffer =
            vips_blob_new(nullptr, g_bytes_get_data(file->contents, nullptr), g_bytes_get_size(file->contents));
        VipsImage *image = call_loader(loader, buffer, access);
        vips_area_unref(VIPS_AREA(buffer));
        return image;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    return call_loader(loader, path, VIPS_ACCESS_RANDOM);
}

/* Rows stream from the decoder to their destination, unless the image has to be rotated. */
static VipsImage *load_upright(const BpImageFile *file)
{
    g_autoptr(VipsImage) image = load_header(file, VIPS_ACCESS_SEQUENTIAL);
    if (!image || vips_image_get_orientation(image) == 1 || file->is_measured)
        return g_steal_pointer(&image);

    bool is_transposed = vips_image_get_orientation_swap(image);
    double x_resolution = is_transposed ? image->Yres : image->Xres;
    double y_resolution = is_transposed ? image->Xres : image->Yres;
    VipsImage *whole = load_header(file, VIPS_ACCESS_RANDOM);
    return whole && BP_VIPS_APPLY(vips_autorot, &whole) &&
                   BP_VIPS_APPLY(vips_copy, &whole, "xres", x_resolution, "yres", y_resolution)
               ? whole
               : nullptr;
}

VipsImage *bp_vips_load(const BpImageFile *file, GError **error)
{
    if (!bp_vips_has_loader(file->type)) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("to read %s, install libvips' optional modules"),
                    bp_get_file_type_name(file->type));
        return nullptr;
    }
    g_autoptr(VipsImage) image = load_upright(file);
    if (bp_vips_pop_skipped_data() || !image) {
        bp_vips_fail_to_decode(error);
        return nullptr;
    }
    return bp_image_check_size(image->Xsize, image->Ysize, error) ? g_steal_pointer(&image) : nullptr;
}
