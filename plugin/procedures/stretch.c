#include "plugin/procedures/stretch.h"

#include "engine/double-samples.h"
#include "filters/common/display-range.h"
#include "filters/common/nodata.h"
#include "plugin/formats.h"

#define OPERATION "bipole:stretch"

/* Used if GIMP has not loaded Bipole's operations. FALLBACK_NAME identifies the filter, so it is not translated. */
#define FALLBACK_OPERATION "gegl:levels"
#define FALLBACK_NAME "Bipole display stretch"

static double to_linear_light(BpEncoding encoding, double number)
{
    float stored = (float)(number / bp_get_full_scale_double(encoding.shape.sample)), linear;

    encoding.shape = (BpImage){.colours = 1, .sample = BP_F32};
    babl_process(babl_fish(bp_encoding_get_format(&encoding), "Y float"), &stored, &linear, 1);
    return linear;
}

static void add_stretch(GimpDrawable *layer, double low, double high)
{
    BpEncoding encoding = bp_encoding_from_format(gimp_drawable_get_format(layer), BP_VALUES_STORED);
    GimpDrawableFilter *filter = gimp_drawable_filter_new(layer, OPERATION, nullptr);

    if (filter) {
        g_object_set(gimp_drawable_filter_get_config(filter), "low", low, "high", high, "full-scale",
                     bp_get_full_scale_double(encoding.shape.sample), "linear",
                     encoding.curve == BABL_MODEL_FLAG_LINEAR, NULL);
    } else {
        filter = gimp_drawable_filter_new(layer, FALLBACK_OPERATION, FALLBACK_NAME);
        g_object_set(gimp_drawable_filter_get_config(filter), "in-low", to_linear_light(encoding, low), "in-high",
                     to_linear_light(encoding, high), NULL);
    }
    gimp_drawable_append_filter(layer, filter);
}

static double get_metadata_number(const BpBand *band, const char *key)
{
    const char *text = band->metadata ? g_environ_getenv(band->metadata, key) : nullptr;
    return text ? g_ascii_strtod(text, nullptr) : NAN;
}

static double get_band_value(const void *band, size_t index)
{
    return bp_band_get_value(band, index, ((const BpBand *)band)->nodata);
}

static BpDisplayRange get_display_range(const BpBand *band)
{
    BpDisplayRange stored = {get_metadata_number(band, "BIPOLE_DISPLAY_LOW"),
                             get_metadata_number(band, "BIPOLE_DISPLAY_HIGH")};
    return isfinite(stored.low + stored.high) || !band->image.pixels
               ? stored
               : bp_estimate_display_range(get_band_value, band, bp_image_get_area(&band->image));
}

void bp_stretch_add(GimpDrawable *layer, const BpScene *scene, int first, int count)
{
    BpDisplayRange range = {NAN, NAN};

    for (int i = first; i < first + count; i++) {
        BpDisplayRange limits = get_display_range(bp_scene_get_band(scene, i));
        range = (BpDisplayRange){fmin(range.low, limits.low), fmax(range.high, limits.high)};
    }
    if (!isfinite(range.low + range.high))
        range = (BpDisplayRange){0, 1};
    double margin = range.low == range.high ? 1 : 0;
    add_stretch(layer, range.low - margin, range.high + margin);
}

bool bp_filter_is_stretch(GimpDrawableFilter *filter)
{
    g_autofree char *operation = gimp_drawable_filter_get_operation_name(filter);
    g_autofree char *name = gimp_drawable_filter_get_name(filter);

    return g_strcmp0(operation, OPERATION) == 0 || g_strcmp0(name, FALLBACK_NAME) == 0;
}

GimpDrawableFilter *bp_stretch_find(GimpDrawable *layer)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(layer);

    for (int i = 0; filters && filters[i]; i++)
        if (bp_filter_is_stretch(filters[i]))
            return filters[i];
    return nullptr;
}

GimpPrecision bp_stretch_get_precision(GimpDrawable *layer)
{
    GimpDrawableFilter *stretch = bp_stretch_find(layer);
    g_autofree char *operation = stretch ? gimp_drawable_filter_get_operation_name(stretch) : nullptr;
    if (g_strcmp0(operation, OPERATION) != 0)
        return 0;

    double full_scale;
    gboolean is_linear;
    g_object_get(gimp_drawable_filter_get_config(stretch), "full-scale", &full_scale, "linear", &is_linear,
                 nullptr);
    if (full_scale > UINT16_MAX)
        return is_linear ? GIMP_PRECISION_U32_LINEAR : GIMP_PRECISION_U32_NON_LINEAR;
    if (full_scale > UINT8_MAX)
        return is_linear ? GIMP_PRECISION_U16_LINEAR : GIMP_PRECISION_U16_NON_LINEAR;
    if (full_scale > 1)
        return is_linear ? GIMP_PRECISION_U8_LINEAR : GIMP_PRECISION_U8_NON_LINEAR;
    return is_linear ? GIMP_PRECISION_FLOAT_LINEAR : GIMP_PRECISION_FLOAT_NON_LINEAR;
}

static void copy_filter(GimpDrawableFilter *prototype, GimpDrawable *layer)
{
    g_autofree char *operation = gimp_drawable_filter_get_operation_name(prototype);
    g_autofree char *name = gimp_drawable_filter_get_name(prototype);
    GimpDrawableFilter *filter = gimp_drawable_filter_new(layer, operation, name);

    gimp_config_sync(G_OBJECT(gimp_drawable_filter_get_config(prototype)),
                     G_OBJECT(gimp_drawable_filter_get_config(filter)), 0);
    gimp_drawable_append_filter(layer, filter);
}

void bp_stretch_copy(GimpDrawable *from, GimpDrawable *to)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(from);

    for (int i = 0; filters && filters[i]; i++)
        if (bp_filter_is_stretch(filters[i]) && gimp_drawable_filter_get_visible(filters[i]))
            copy_filter(filters[i], to);
}

void bp_stretch_remove(GimpDrawable *layer)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(layer);
    g_autofree GimpItem **children =
        GIMP_IS_GROUP_LAYER(layer) ? gimp_item_get_children(GIMP_ITEM(layer)) : nullptr;

    for (int i = 0; filters && filters[i]; i++)
        if (bp_filter_is_stretch(filters[i]))
            gimp_drawable_filter_delete(filters[i]);
    for (int i = 0; children && children[i]; i++)
        bp_stretch_remove(GIMP_DRAWABLE(children[i]));
}
