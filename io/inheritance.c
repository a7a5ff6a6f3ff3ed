#include "io/inheritance.h"

#include "io/bands.h"
#include "io/geo.h"

#include <glib/gi18n-lib.h>

/* A gradient is still of its band's wavelength, but is no longer in its unit. */
static void inherit_spectral_metadata(BpBand *band, const BpBand *source)
{
    g_set_str(&band->name, source->name);
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    for (char **entry = source->metadata; entry && *entry; entry++)
        if (g_regex_match_simple("^(wavelength|fwhm|bbl)", *entry, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            g_strv_builder_add(entries, *entry);
    band->metadata = g_strv_builder_end(entries);
}

static void inherit_metadata(BpMetadata *metadata, const BpMetadata *source, BpResultKind kind)
{
    if (bp_result_is_raw(kind))
        return;
    bp_metadata_clear(metadata);
    *metadata = bp_metadata_copy(source);
    if (kind == BP_RESULT_IMAGE)
        return;
    g_clear_pointer(&metadata->profile, g_bytes_unref); /* lines are sRGB */
    g_clear_pointer(&metadata->items, g_strfreev);
}

BpScene *bp_inherit_header(const BpScene *source, const BpImage *shape, BpResultInfo result)
{
    bool has_same_grid =
        !result.drops_georeference && shape->width == source->width && shape->height == source->height;
    BpScene *header = has_same_grid ? bp_scene_new_like(source) : bp_scene_new(shape->width, shape->height);
    if (has_same_grid)
        inherit_metadata(&header->metadata, &source->metadata, result.kind);

    /* A filter of perceptual values may have taken only the first three bands. */
    bool is_picture = result.kind == BP_RESULT_IMAGE;
    bool has_same_bands =
        bp_scene_get_band_count(source) == shape->colours || (is_picture && bp_scene_get_band_count(source) > 3);
    for (int c = 0; c < bp_image_get_channel_count(shape); c++) {
        BpBand *band = bp_scene_add_computed_band(header, "", shape->sample, nullptr, nullptr, nullptr);
        if (has_same_bands && c < shape->colours && is_picture)
            bp_band_copy_metadata(band, bp_scene_get_band(source, c));
        else if (has_same_bands && c < shape->colours && result.kind == BP_RESULT_DATA)
            inherit_spectral_metadata(band, bp_scene_get_band(source, c));
    }
    header->is_colour = shape->colours == 3 && result.kind != BP_RESULT_DATA &&
                        (!is_picture || bp_scene_get_band_count(source) != 3 || source->is_colour);
    return header;
}

static bool is_georeferenced(const BpScene *header)
{
    return bp_georeference_is_known(&header->georeference) || bp_metadata_has_sensor_model(&header->metadata);
}

static bool has_calibrated_band(const BpScene *header)
{
    for (int i = 0; i < bp_scene_get_band_count(header); i++)
        if (bp_band_has_physical_scale(bp_scene_get_band(header, i)))
            return true;
    return false;
}

bool bp_header_needs_geotiff(const BpScene *header)
{
    return is_georeferenced(header) || has_calibrated_band(header);
}

/* In pixels per millimetre. libvips clips a TIFF's, and the others' integers overflow. */
bool bp_libvips_holds_resolution(const BpFormat *format, const BpMetadata *metadata)
{
    double low = fmin(metadata->resolution[0], metadata->resolution[1]);
    double high = fmax(metadata->resolution[0], metadata->resolution[1]);
    bool is_png = format == &bp_formats[BP_FORMAT_PNG];
    return !high || (low >= .1 && high <= (is_png ? 2e6 : 1e5));
}

static bool keeps_resolution(const BpFormat *format, const BpScene *header)
{
    static constexpr double MAX_JPEG_2000_RESOLUTION = 6500;
    const double *resolution = header->metadata.resolution;
    if (format == &bp_formats[BP_FORMAT_ENVI])
        return !resolution[0] || is_georeferenced(header);
    if (format == &bp_formats[BP_FORMAT_JPEG_2000])
        return fmax(resolution[0], resolution[1]) <= MAX_JPEG_2000_RESOLUTION;
    return format->holds_georeference || bp_libvips_holds_resolution(format, &header->metadata);
}

void bp_warn_of_loss(GPtrArray *warnings, const char *name, const BpFormat *format, const char *what)
{
    g_ptr_array_add(warnings,
                    g_strdup_printf(_("%s: %s keeps no %s; a .tif file would"), name, format->name, what));
}

void bp_warn_of_lost_metadata(GPtrArray *warnings, const char *name, const BpScene *header, const BpFormat *format)
{
    static constexpr size_t MAX_JPEG_XMP_BYTES = 60000;
    const BpMetadata *metadata = &header->metadata;
    if (is_georeferenced(header) && !bp_format_holds_transform(format, header->georeference.transform))
        bp_warn_of_loss(warnings, name, format, _("georeference"));
    if (format == &bp_formats[BP_FORMAT_ENVI] && bp_metadata_has_sensor_model(metadata))
        bp_warn_of_loss(warnings, name, format, _("control points or RPCs"));
    if (!format->holds_georeference && has_calibrated_band(header))
        bp_warn_of_loss(warnings, name, format, _("scale or unit"));
    if (!keeps_resolution(format, header))
        bp_warn_of_loss(warnings, name, format, _("pixel size"));
    if (metadata->profile && format->holds_georeference && format != &bp_formats[BP_FORMAT_TIFF])
        bp_warn_of_loss(warnings, name, format, _("colour profile"));
    if (format == &bp_formats[BP_FORMAT_JPEG] && metadata->xmp &&
        g_bytes_get_size(metadata->xmp) > MAX_JPEG_XMP_BYTES)
        bp_warn_of_loss(warnings, name, format, _("XMP of over 60 kB"));
}
