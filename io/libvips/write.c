#include "engine/signals.h"
#include "io/libvips/parts.h"
#include "io/paths.h"
#include "io/pixel-size.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <zlib.h>

/* A classic TIFF ends at 4 GiB, tables and profile included. */
static constexpr size_t BIG_TIFF_BYTES = 4'000'000'000;

static void cancel_on_signal(VipsImage *image, VipsProgress *, void *)
{
    if (bp_signal_is_pending())
        vips_image_set_kill(image, true);
}

static void set_blob(VipsImage *image, const char *name, GBytes *blob)
{
    if (blob)
        vips_image_set_blob_copy(image, name, g_bytes_get_data(blob, nullptr), g_bytes_get_size(blob));
}

static char *get_saver_options(const BpTarget *target, const BpImage *image, const BpMetadata *metadata)
{
    const BpFormat *format = target->format;
    bool is_tiff = g_str_equal(format->name, "TIFF");
    bool has_resolution_in_exif = metadata->resolution[0] && !is_tiff && !g_str_equal(format->name, "PNG");
    return g_strdup_printf(".%s[keep=icc:xmp%s,%s%s%s]", format->suffixes[0], has_resolution_in_exif ? ":exif" : "",
                           format->options, is_tiff && target->is_compressed ? ",compression=deflate" : "",
                           is_tiff && bp_image_get_bytes(image) > BIG_TIFF_BYTES ? ",bigtiff" : "");
}

/* libvips 8.16 writes the horizontal resolution of a PNG for both axes. */
static bool correct_png_resolution(const char *path, double y_resolution, GError **error)
{
    enum { SIGNATURE_BYTES = 8, FRAMING_BYTES = 12 };
    struct [[gnu::packed]] {
        uint32_t size;
        char type[4];
        uint32_t x, y;
        uint8_t unit;
        uint32_t checksum;
    } chunk;
    g_autofd int file = open(path, O_RDWR | O_CLOEXEC);
    for (off_t offset = SIGNATURE_BYTES; pread(file, &chunk, sizeof chunk, offset) == sizeof chunk;
         offset += (off_t)GUINT32_FROM_BE(chunk.size) + FRAMING_BYTES)
        if (memcmp(chunk.type, "pHYs", sizeof chunk.type) == 0) {
            chunk.y = GUINT32_TO_BE((uint32_t)lround(1000 * y_resolution));
            chunk.checksum = GUINT32_TO_BE(
                crc32(0, (const Bytef *)&chunk + sizeof chunk.size, sizeof chunk - 2 * sizeof chunk.size));
            return pwrite(file, &chunk, sizeof chunk, offset) == sizeof chunk || bp_path_fail_to_write(error);
        }
    return bp_path_fail_to_write(error);
}

bool bp_vips_encode(const BpTarget *target, const BpImage *image, const BpMetadata *metadata, GError **error)
{
    bp_vips_start();
    g_autoptr(VipsImage) view = bp_vips_wrap(image);
    g_autoptr(VipsTarget) stream = view ? vips_target_new_to_file(target->path) : nullptr;
    if (stream) {
        view->Xres = metadata->resolution[0] ?: BP_PLACEHOLDER_RESOLUTION;
        view->Yres = metadata->resolution[1] ?: BP_PLACEHOLDER_RESOLUTION;
        set_blob(view, VIPS_META_ICC_NAME, metadata->profile);
        set_blob(view, VIPS_META_XMP_NAME, metadata->xmp);
        vips_image_set_progress(view, true);
        g_signal_connect(view, "eval", G_CALLBACK(cancel_on_signal), nullptr);
    }
    g_autofree char *options = get_saver_options(target, image, metadata);
    if (!stream || vips_image_write_to_target(view, options, stream, NULL) != 0)
        return bp_vips_fail(error, BP_ERROR_OUTPUT, _("the result cannot be written"));
    return view->Xres == view->Yres || !g_str_equal(target->format->name, "PNG") ||
           correct_png_resolution(target->path, view->Yres, error);
}
