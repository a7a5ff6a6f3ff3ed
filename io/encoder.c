#include "io/encoder.h"

#include "io/bands.h"
#include "io/inheritance.h"
#include "io/interleave.h"
#include "io/modules.h"

#include <glib/gi18n-lib.h>

/* libvips writes only unsigned integers and floats as they are, and tags any extra band as alpha. */
static bool is_plain_image(const BpFormat *format, const BpEncodeRequest *request)
{
    const BpScene *scene = request->scene;
    const BpEncoding *encoding = request->options.encoding;
    int colour_count = bp_scene_get_band_count(scene) - request->options.has_alpha;
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        if (bp_scene_get_band(scene, i)->metadata && *bp_scene_get_band(scene, i)->metadata)
            return false;
    return (colour_count == 1 || scene->is_colour) && !request->options.mask && !bp_header_needs_geotiff(scene) &&
           !bp_scene_is_class_map(scene) && !(scene->metadata.items && *scene->metadata.items) &&
           bp_libvips_holds_resolution(format, &scene->metadata) &&
           (!encoding || (encoding->sample <= BP_FILE_F32 && !bp_get_packed_bit_depth(encoding)));
}

/* Without GDAL, libvips writes every TIFF. */
static bool is_written_by_gdal(const BpFormat *format, const BpEncodeRequest *request)
{
    return format->holds_georeference &&
           (!format->options ||
            ((request->needs_gdal || !is_plain_image(format, request)) && bp_geo_get_version(nullptr)));
}

static void warn_of_lost_tags(const BpEncodeRequest *request, const char *kind, const GError *cause)
{
    if (request->warnings)
        g_ptr_array_add(request->warnings, g_strdup_printf(_("%s: the source's %s tags are left out: %s"),
                                                           request->name, kind, cause->message));
}

static void filter_xmp(const BpEncodeRequest *request)
{
    g_autoptr(GBytes) original = g_steal_pointer(&request->scene->metadata.xmp);
    g_autoptr(GError) cause = nullptr;
    const BpExifModule *module = original ? bp_load_gexiv2(&cause) : nullptr;
    if (module)
        request->scene->metadata.xmp = module->filter_xmp(original, &cause);
    if (cause)
        warn_of_lost_tags(request, "XMP", cause);
}

/* Exiv2 would take a TIFF's mask for its thumbnail. */
static void embed_exif(const BpEncodeRequest *request, const BpTarget *temp_file)
{
    GBytes *exif = request->scene->metadata.exif;
    if (!exif || temp_file->format == &bp_formats[BP_FORMAT_ENVI] || request->options.mask)
        return;
    g_autoptr(GError) cause = nullptr;
    const BpExifModule *module = bp_load_gexiv2(&cause);
    if (!module || !module->embed_exif(exif, temp_file->path, &cause))
        warn_of_lost_tags(request, "EXIF", cause);
}

static bool encode_with_libvips(const BpTarget *temp_file, const BpEncodeRequest *request, GError **error)
{
    const BpScene *scene = request->scene;
    g_autoptr(BpImage) interleaved =
        request->image ? nullptr : bp_interleave(scene, bp_bands_get_widest_sample(scene), error);
    const BpImage *image = request->image ?: interleaved;
    const BpVips *vips = image ? bp_load_libvips(error) : nullptr;
    BpMetadata metadata = scene->metadata;
    if (!bp_libvips_holds_resolution(temp_file->format, &metadata))
        metadata.resolution[0] = metadata.resolution[1] = 0;
    return vips && vips->encode(temp_file, image, &metadata, error);
}

static bool encode_and_commit(const BpTarget *target, const BpEncodeRequest *request, GError **error)
{
    BpGeoreference *georeference = &request->scene->georeference;
    if (!bp_format_holds_transform(target->format, georeference->transform)) {
        g_free(georeference->crs);
        *georeference = (BpGeoreference){};
    }
    bool uses_gdal = is_written_by_gdal(target->format, request);
    if (uses_gdal && request->image)
        bp_scene_view_channels(request->scene, request->image);

    g_auto(GStrv) files = bp_format_list_files(target->format, target->path);
    g_autoptr(BpAtomicWrite) write = bp_atomic_write_new();
    BpTarget temp_file = {(char *)bp_atomic_write_add(write, files[0], error), target->format,
                          target->is_compressed};
    if (!temp_file.path || !(uses_gdal ? bp_geo_encode(write, target->path, temp_file.path, request->scene,
                                                       &request->options, nullptr, error)
                                       : encode_with_libvips(&temp_file, request, error)))
        return false;
    embed_exif(request, &temp_file);
    return bp_atomic_write_commit(write, error);
}

bool bp_encode(const BpTarget *target, const BpEncodeRequest *request, GError **error)
{
    filter_xmp(request);
    if (request->warnings)
        bp_warn_of_lost_metadata(request->warnings, request->name, request->scene, target->format);
    if (encode_and_commit(target, request, error))
        return true;
    g_prefix_error(error, "%s: ", target->path);
    return false;
}
