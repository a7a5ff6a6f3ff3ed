#include "io/bands.h"

#include "engine/double-samples.h"
#include "engine/error.h"
#include "engine/samples.h"
#include "io/paths.h"

#include <glib/gi18n-lib.h>

bool bp_reject_band_count(gint64 count, GError **error)
{
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has %lld bands, and the limit is %d"), (long long)count,
                BP_MAX_BANDS);
    return false;
}

void bp_bands_set_source_path(BpScene *scene, const char *path)
{
    g_autofree char *raw_stem = bp_path_get_stem(path);
    g_autofree char *stem = g_filename_display_name(raw_stem);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++) {
        BpBand *band = bp_scene_get_band(scene, i);
        band->path = g_strdup(path);
        if (*band->name)
            continue;
        /* Not translated: scripts and saved files rely on it. */
        g_free(band->name);
        band->name =
            bp_scene_get_band_count(scene) == 1 ? g_strdup(stem) : g_strdup_printf("%s band %d", stem, i + 1);
    }
}

static bool is_transparent(const BpImage *alpha, size_t pixel)
{
    return !(bp_load_sample(alpha->pixels, pixel, alpha->sample) > 0);
}

static bool mask_band(BpBand *band, const BpImage *alpha, GError **error)
{
    BpImage stored = band->image;
    g_autoptr(BpImage) floats = bp_image_new(&(BpImage){stored.width, stored.height, 1, false, BP_F32}, error);
    if (!floats)
        return false;
    for (size_t i = 0, area = bp_image_get_area(&stored); i < area; i++)
        ((float *)floats->pixels)[i] =
            is_transparent(alpha, i) ? NAN : bp_load_sample(stored.pixels, i, stored.sample);
    band->image = *floats;
    *floats = stored;
    return true;
}

bool bp_bands_apply_mask(BpScene *scene, const BpImage *alpha, GError **error)
{
    size_t first_transparent = 0, area = bp_image_get_area(alpha);
    while (first_transparent < area && !is_transparent(alpha, first_transparent))
        first_transparent++;
    for (int i = 0; first_transparent < area && i < bp_scene_get_band_count(scene); i++)
        if (!mask_band(bp_scene_get_band(scene, i), alpha, error))
            return false;
    return true;
}

bool bp_bands_apply_alpha(BpScene *scene, GError **error)
{
    g_autoptr(BpScene) alpha = bp_scene_new(scene->width, scene->height);
    g_ptr_array_add(alpha->bands, g_ptr_array_steal_index(scene->bands, scene->bands->len - 1));
    return bp_bands_apply_mask(scene, &bp_scene_get_band(alpha, 0)->image, error);
}

bool bp_bands_apply_colour_nodata(BpScene *scene, GError **error)
{
    const BpBand *red = bp_scene_get_band(scene, 0);
    const double nodata = red->nodata;
    if (!scene->is_colour || red->image.sample == BP_F32 || isnan(nodata))
        return true;
    g_autoptr(BpImage) mask = bp_image_new(&(BpImage){scene->width, scene->height, 1, false, BP_U8}, error);
    if (!mask)
        return false;
    size_t area = bp_image_get_area(mask);
    uint8_t *valid_counts = memset(mask->pixels, 0, area);
    for (int c = 0; c < 3; c++) {
        const BpImage band = bp_scene_get_band(scene, c)->image;
        for (size_t i = 0; i < area; i++)
            valid_counts[i] += bp_load_double(band.pixels, band.sample, i) != nodata;
    }
    if (!memchr(valid_counts, 1, area) && !memchr(valid_counts, 2, area))
        return true;
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        bp_scene_get_band(scene, i)->nodata = NAN;
    return bp_bands_apply_mask(scene, mask, error);
}

bool bp_band_contains_nodata(const BpBand *band)
{
    for (size_t i = 0, area = isnan(band->nodata) ? 0 : bp_image_get_area(&band->image); i < area; i++)
        if (bp_load_double(band->image.pixels, band->image.sample, i) == band->nodata)
            return true;
    return false;
}

void bp_band_copy_metadata(BpBand *band, const BpBand *source)
{
    g_set_str(&band->name, source->name);
    band->path = g_strdup(source->path);
    band->unit = g_strdup(source->unit);
    band->metadata = g_strdupv(source->metadata);
    band->classes = bp_classes_copy(source->classes);
}

bool bp_band_has_physical_scale(const BpBand *band)
{
    return band->unit || g_environ_getenv(band->metadata, BP_SCALE_KEY);
}

bool bp_scene_is_class_map(const BpScene *scene)
{
    return bp_scene_get_band_count(scene) == 1 && bp_scene_get_band(scene, 0)->classes;
}

void bp_warn_of_pages(GPtrArray *warnings, const char *name, int page_count)
{
    if (page_count > 1)
        g_ptr_array_add(warnings,
                        g_strdup_printf(_("%s: only the first of its %d pages was read"), name, page_count));
}

void bp_band_drop_absent_classes(BpBand *band)
{
    if (!band->classes)
        return;
    bool is_present[BP_MAX_CLASSES + 1] = {0};
    for (size_t i = 0, area = bp_image_get_area(&band->image); i < area; i++) {
        float number = bp_load_sample(band->image.pixels, i, band->image.sample);
        if (number >= 0 && number <= BP_MAX_CLASSES && number != band->nodata)
            is_present[(int)number] = true;
    }
    for (guint i = band->classes->len; i-- > 0;)
        if (!is_present[g_array_index(band->classes, BpClass, i).number])
            g_array_remove_index(band->classes, i);
    if (!band->classes->len)
        g_clear_pointer(&band->classes, g_array_unref);
}

BpEncoding bp_bands_get_encoding(const BpScene *scene)
{
    double nodata = bp_scene_get_band(scene, 0)->nodata;
    for (int i = 1; i < bp_scene_get_band_count(scene); i++)
        if (!bp_is_same_nodata(bp_scene_get_band(scene, i)->nodata, nodata))
            return (BpEncoding){BP_FILE_F32, .nodata = NAN, .starts_with_rgb = scene->is_colour};
    return (BpEncoding){(BpFileSample)bp_bands_get_widest_sample(scene), .nodata = nodata,
                        .starts_with_rgb = scene->is_colour};
}

BpSample bp_bands_get_widest_sample(const BpScene *scene)
{
    BpSample widest = BP_U8;
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        widest = MAX(widest, bp_scene_get_band(scene, i)->image.sample);
    return widest;
}
