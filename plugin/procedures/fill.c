#include "plugin/procedures/fill.h"

#include "engine/double-samples.h"
#include "filters/common/labels.h"
#include "plugin/buffers.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/scan.h"

/* The mapping from a band's samples to a layer's. */
typedef struct {
    double scale, rounding, nodata;
    bool keeps_nodata;
} Conversion;

static Conversion get_conversion(BpMapKind kind, const BpBand *band, BpSample stored)
{
    if (kind == BP_MAP_MEASUREMENTS)
        return (Conversion){1, 0, band->image.sample == BP_F32 ? (float)band->nodata : band->nodata, true};
    if (kind == BP_MAP_LABELS)
        return (Conversion){1, 0,
                            isnan(band->nodata) && !bp_classes_find_by_number(band->classes, 0) ? 0 : band->nodata};
    return (Conversion){bp_get_full_scale_double(stored) / bp_get_full_scale_double(band->image.sample),
                        stored == BP_F32 ? 0 : .5, kind == BP_MAP_MASKS ? 0 : NAN};
}

/* A pixel of a colour image is opaque if any of its bands is valid. */
BP_INLINE void interleave(BpImage strip, int colour, const void *samples, BpSample sample, Conversion conversion)
{
    size_t channel_count = bp_image_get_channel_count(&strip);

    for (size_t i = 0; i < bp_image_get_area(&strip); i++) {
        double value = bp_load_double(samples, sample, i);
        bool is_valid = isfinite(value) && value != conversion.nodata;
        bp_store_double(strip.pixels, strip.sample, i * channel_count + colour,
                        is_valid || conversion.keeps_nodata ? value * conversion.scale + conversion.rounding : 0);
        if (strip.has_alpha && (is_valid || colour == 0))
            bp_store_double(strip.pixels, strip.sample, i * channel_count + strip.colours,
                            is_valid * bp_get_full_scale_double(strip.sample));
    }
}

static bool write_raw_strip(GeglBuffer *buffer, const GeglRectangle *area, const BpMap *map, int first,
                            GError **error)
{
    BpImage shape = bp_buffer_get_shape(buffer, area, BP_VALUES_STORED);
    g_autoptr(BpImage) strip = bp_image_new(&shape, error);
    g_autoptr(BpImage) scratch =
        strip ? bp_image_new(&(BpImage){area->width, area->height, 1, false, BP_F32}, error) : nullptr;
    if (!scratch)
        return false;

    const void *samples = nullptr;
    for (int colour = 0; colour < shape.colours; colour++) {
        const BpBand *band = bp_scene_get_band(map->scene, first + (map->scene->is_colour ? colour : 0));
        if (!samples || map->scene->is_colour)
            samples = bp_band_get_rows(band, area->y, area->height, scratch->pixels, error);
        if (!samples)
            return false;

        /* A constant layout lets the compiler specialise the loop for calibrated bands. */
        Conversion conversion = get_conversion(map->kind, band, shape.sample);
        if (shape.colours == 1 && shape.has_alpha && shape.sample == BP_F32 && band->image.sample == BP_F32)
            interleave((BpImage){shape.width, shape.height, 1, true, BP_F32, strip->pixels}, 0, samples, BP_F32,
                       conversion);
        else
            interleave(*strip, colour, samples, band->image.sample, conversion);
    }
    bp_buffer_write_rows(buffer, area->y, strip, BP_VALUES_STORED);
    return true;
}

static bool write_colour_strip(GeglBuffer *buffer, const GeglRectangle *area, const BpBand *zones, GError **error)
{
    g_autofree uint8_t *scratch = g_malloc((size_t)area->width * area->height);
    BpBand part = *zones;
    part.image.height = area->height;
    part.image.pixels = (void *)bp_band_get_rows(zones, area->y, area->height, scratch, error);

    g_autoptr(BpImage) colour_image = part.image.pixels ? bp_zones_to_rgba(&part, error) : nullptr;
    if (colour_image)
        bp_buffer_write_rows(buffer, area->y, colour_image, BP_VALUES_PERCEPTUAL);
    return colour_image != nullptr;
}

bool bp_fill_layer(GimpDrawable *layer, const BpMap *map, int first, BpFingerprint *fingerprint,
                   const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *scene = map->scene;
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);

    for (int top = 0; top < scene->height; top += BP_TRANSFER_ROW_COUNT) {
        GeglRectangle area = {0, top, scene->width, MIN(BP_TRANSFER_ROW_COUNT, scene->height - top)};
        if (!bp_update_progress(progress_callback, (double)top / scene->height, error) ||
            !(bp_map_uses_class_colours(map)
                  ? write_colour_strip(buffer, &area, bp_scene_get_band(scene, first), error)
                  : write_raw_strip(buffer, &area, map, first, error)))
            return false;
        if (fingerprint)
            bp_fingerprint_sample_rows(fingerprint, buffer, top, area.height);
        gegl_buffer_flush(buffer);
    }
    return true;
}
