#include "plugin/procedures/bands.h"

#include "engine/double-samples.h"
#include "engine/pool.h"
#include "plugin/formats.h"
#include "plugin/procedures/class-layers.h"
#include "plugin/procedures/inspector.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/value-check.h"

#include <glib/gi18n-lib.h>

typedef struct {
    BpScene *scene;
    uint8_t min_opacity;
    uint8_t *is_valid; /* for each pixel */
} SplitContext;

static void split_row(const BpScanRow *row, void *data)
{
    const SplitContext *context = data;
    const BpImage from = row->pixels;

    for (int i = 0; i < from.colours; i++) {
        const BpImage band = bp_scene_get_band(context->scene, i)->image;
        void *to = (char *)band.pixels + row->start * bp_get_sample_size(band.sample);
        if (bp_image_get_channel_count(&from) == 1)
            memcpy(to, from.pixels, bp_image_get_bytes(&from));
        else
            for (int x = 0; x < from.width; x++)
                bp_store_double(
                    to, from.sample, x,
                    bp_load_double(from.pixels, from.sample, x * bp_image_get_channel_count(&from) + i));
    }
    uint8_t *restrict is_valid = context->is_valid + row->start, threshold = context->min_opacity;
    const uint8_t *opacity = row->opacity;
    for (int x = 0; x < from.width; x++)
        is_valid[x] = opacity[x] >= threshold;
}

static bool can_represent(BpSample sample, double number)
{
    return sample == BP_F32 ||
           (number >= 0 && number <= bp_get_full_scale_double(sample) && number == floor(number));
}

/* Floats would round integers above 2^24, so such a band gets an unused value as its nodata. Returns NaN if floats
 * are exact. bp_band_get_value() compares in floats, so the value must be unused as a float too. */
static double choose_u32_nodata(const BpImage *image, const uint8_t *is_valid)
{
    enum { FLOAT_SPACING = 256, CANDIDATE_COUNT = 65536 }; /* the highest multiples of the spacing below 2^32 */
    const uint32_t *samples = image->pixels;
    g_autofree bool *is_used = g_new0(bool, CANDIDATE_COUNT + 1);
    bool needs_integers = false;

    for (size_t i = 0; i < bp_image_get_area(image); i++) {
        double rounded = (float)samples[i], index = (0x1p32 - rounded) / FLOAT_SPACING;
        needs_integers |= is_valid[i] && rounded != samples[i];
        if (is_valid[i] && index <= CANDIDATE_COUNT)
            is_used[(int)index] = true;
    }
    const bool *unused = needs_integers ? memchr(is_used + 1, false, CANDIDATE_COUNT) : nullptr;
    return unused ? 0x1p32 - (double)(unused - is_used) * FLOAT_SPACING : NAN;
}

/* Sets invalid pixels to the band's nodata. An integer band without a usable nodata is converted to floats, for
 * NaN. */
static bool write_nodata(BpBand *band, const uint8_t *is_valid, GError **error)
{
    const BpImage from = band->image;
    if (from.sample == BP_U32 && !can_represent(from.sample, band->nodata))
        band->nodata = choose_u32_nodata(&from, is_valid);
    if (!can_represent(from.sample, band->nodata)) {
        g_autofree BpImage *float_image =
            bp_image_new(&(BpImage){from.width, from.height, 1, false, BP_F32}, error);
        if (!float_image)
            return false;
        band->image = *float_image;
    }

    const BpImage to = band->image;
    for (size_t i = 0; i < bp_image_get_area(&from); i++) {
        double number = bp_load_double(from.pixels, from.sample, i);
        bp_store_double(to.pixels, to.sample, i, is_valid[i] || isnan(number) ? number : band->nodata);
    }
    if (to.pixels != from.pixels)
        bp_pool_free(from.pixels);
    return true;
}

static bool apply_validity_mask(BpScene *scene, const uint8_t *is_valid, GError **error)
{
    bool has_nodata = memchr(is_valid, 0, (size_t)scene->width * scene->height);
    for (int i = 0; has_nodata && i < bp_scene_get_band_count(scene); i++)
        if (!write_nodata(bp_scene_get_band(scene, i), is_valid, error))
            return false;
    return true;
}

static void set_band_metadata(BpScene *scene, GimpDrawable *drawable, BpLayerMetadata metadata)
{
    /* TRANSLATORS: the bands of a colour layer */
    static const char *const colours[] = {N_("%s, red"), N_("%s, green"), N_("%s, blue")};
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));

    scene->is_colour = bp_scene_get_band_count(scene) == 3;
    if (metadata.band_count == bp_scene_get_band_count(scene) && !metadata.has_class_colours)
        bp_layer_metadata_restore(drawable, scene);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++) {
        BpBand *band = bp_scene_get_band(scene, i);
        g_free(band->name);
        band->name = g_strdup_printf(scene->is_colour ? _(colours[i]) : "%s", name);
        if (!band->path)
            band->path = bp_drawable_find_file(drawable);
    }
}

static BpScene *new_blank_scene(GimpDrawable *drawable, const GeglRectangle *frame, GError **error)
{
    BpImage shape = bp_encoding_from_format(gimp_drawable_get_format(drawable), BP_VALUES_STORED).shape;
    g_autoptr(BpScene) scene = bp_scene_new(frame->width, frame->height);

    for (int i = 0; i < shape.colours; i++) {
        BpBand *band = bp_scene_add_band(scene, "", shape.sample, error);
        if (!band)
            return nullptr;
        memset(band->image.pixels, 0, bp_image_get_bytes(&band->image));
    }
    return g_steal_pointer(&scene);
}

/* `pixels` is `drawable`, or its copy in the original precision. */
static BpScene *read_raw_bands(GimpDrawable *drawable, GimpDrawable *pixels, const BpCrop *crop, bool is_only_input,
                               const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(BpScene) scene = new_blank_scene(pixels, &crop->frame, error);
    g_autofree uint8_t *is_valid = g_malloc0_n(crop->frame.width, crop->frame.height);
    SplitContext context = {scene, crop->min_opacity, is_valid};
    if (!scene ||
        !bp_scan_rows(pixels, &crop->frame, BP_VALUES_STORED, split_row, &context, progress_callback, error))
        return nullptr;

    BpLayerMetadata metadata = bp_layer_metadata_load(drawable);
    if ((!is_only_input || metadata.band_count == 1) && bp_scene_is_grey(scene))
        g_ptr_array_set_size(scene->bands, 1);
    set_band_metadata(scene, drawable, metadata);
    bp_warn_about_rounding(pixels, BP_VALUES_STORED);
    return apply_validity_mask(scene, is_valid, error) ? g_steal_pointer(&scene) : nullptr;
}

typedef struct {
    const BpCrop *crop;
    BpInspector inspector;
    BpLocation location;           /* of the crop's frame, from the layers so far */
    GimpDrawable *location_source; /* the first layer with a known location */
    bool has_lost_location;
} BandReader;

static bool merge_location(BandReader *reader, GimpDrawable *drawable, const BpLayerState *state, GError **error)
{
    if (reader->crop->ignores_canvas && !state->has_own_location)
        return true;

    GeglRectangle frame = reader->crop->frame, bounds = bp_drawable_get_bounds(drawable);
    BpLocation location = bp_location_translate(&state->location, frame.x - bounds.x, frame.y - bounds.y);
    reader->has_lost_location |= location.is_lost;
    if (!reader->location_source && bp_location_is_known(&location)) {
        reader->location = location;
        reader->location_source = drawable;
    }
    if (!bp_location_conflicts(&reader->location, &location, frame.width, frame.height))
        return true;

    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
    g_autofree char *first_name = gimp_item_get_name(GIMP_ITEM(reader->location_source));
    return bp_set_location_error(error, name, &location, first_name, &reader->location);
}

static BpScene *read_layer(BandReader *reader, GimpDrawable *drawable, bool is_only_input,
                           const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpLayerState) state = bp_inspect_layer(&reader->inspector, drawable);
    g_auto(BpScratchImage) restored = {};
    if (state.value_error) {
        g_propagate_error(error, g_steal_pointer(&state.value_error));
        return nullptr;
    }
    if (reader->crop->is_labels && !state.precision && bp_has_rescaled_labels(drawable)) {
        state.precision = GIMP_PRECISION_U8_NON_LINEAR;
        state.is_converted = true;
    }
    if (!merge_location(reader, drawable, &state, error) ||
        (state.is_converted && !bp_restore_precision(&restored, drawable, state.precision, error)))
        return nullptr;

    GError *local_error = nullptr;
    BpScene *zones = bp_layer_metadata_load(drawable).has_class_colours
                         ? bp_read_zones(drawable, &reader->crop->frame, progress_callback, &local_error)
                         : nullptr;
    if (local_error)
        g_propagate_error(error, local_error);
    return zones || local_error
               ? zones
               : read_raw_bands(drawable, restored.layer ? GIMP_DRAWABLE(restored.layer) : drawable, reader->crop,
                                is_only_input, progress_callback, error);
}

static BpScene *read_list(BandReader *reader, GimpDrawable *const *drawables, bool are_children,
                          const BpProgressCallback *progress_callback, GError **error);

static BpScene *read_drawable(BandReader *reader, GimpDrawable *drawable, bool is_only_input,
                              const BpProgressCallback *progress_callback, GError **error)
{
    GError *local_error = nullptr;
    BpScene *scene = nullptr;

    if (GIMP_IS_GROUP_LAYER(drawable)) {
        g_autofree GimpItem **children = gimp_item_get_children(GIMP_ITEM(drawable));
        scene = read_list(reader, (GimpDrawable **)children, true, progress_callback, &local_error);
        if (scene && !bp_apply_group_mask(scene, drawable, reader->crop, progress_callback, &local_error))
            g_clear_pointer(&scene, bp_scene_free);
    }
    if (local_error)
        g_propagate_error(error, local_error);
    return scene || local_error ? scene : read_layer(reader, drawable, is_only_input, progress_callback, error);
}

/* Returns nullptr without setting `error` if `are_children` and the group is a colour image, not a band stack. */
static BpScene *read_list(BandReader *reader, GimpDrawable *const *drawables, bool are_children,
                          const BpProgressCallback *progress_callback, GError **error)
{
    int count = (int)gimp_core_object_array_get_length((GObject **)drawables);
    g_autoptr(BpScene) scene = bp_scene_new(reader->crop->frame.width, reader->crop->frame.height);

    for (int i = 0; i < count; i++) {
        g_autoptr(BpScene) drawable_scene = read_drawable(reader, drawables[i], count == 1 && !are_children,
                                                          BP_PROGRESS_STEP(progress_callback, i, count), error);
        if (!drawable_scene || (are_children && drawable_scene->is_colour) ||
            !bp_scene_join(scene, drawable_scene, error))
            return nullptr;
    }
    return count && (!are_children || bp_check_bands(drawables, error)) ? g_steal_pointer(&scene) : nullptr;
}

BpScene *bp_read_bands(GimpDrawable *const *drawables, const BpCrop *crop, BpLocation *location,
                       const BpProgressCallback *progress_callback, GError **error)
{
    BandReader reader = {crop};
    BpScene *scene = read_list(&reader, drawables, false, progress_callback, error);

    bp_inspector_clear(&reader.inspector);
    *location = reader.has_lost_location ? BP_LOST_LOCATION : reader.location;
    return scene;
}

typedef struct {
    BpImage *coverage;
    GeglRectangle region; /* the part of `coverage` that is read */
} CoverageContext;

static void copy_coverage_row(const BpScanRow *row, void *data)
{
    const CoverageContext *context = data;
    const BpImage from = row->pixels;
    size_t top = context->region.y + row->start / context->region.width,
           left = context->region.x + row->start % context->region.width;
    uint8_t *coverage = (uint8_t *)context->coverage->pixels + top * context->coverage->width + left;

    for (int x = 0; x < from.width; x++)
        coverage[x] =
            (uint8_t)(bp_load_double(from.pixels, from.sample, x) / bp_get_full_scale_double(from.sample) * 255 +
                      .5);
}

/* The channel is known to be black outside `used`. */
static BpImage *read_coverage(GimpDrawable *channel, const GeglRectangle *frame, GeglRectangle used,
                              const BpProgressCallback *progress_callback, GError **error)
{
    g_autoptr(BpImage) coverage = bp_image_new(&(BpImage){frame->width, frame->height, 1, false, BP_U8}, error);
    if (!coverage)
        return nullptr;

    memset(coverage->pixels, 0, bp_image_get_bytes(coverage));
    gegl_rectangle_intersect(&used, &used, frame);
    CoverageContext context = {coverage, {used.x - frame->x, used.y - frame->y, used.width, used.height}};
    if (!bp_scan_rows(channel, &used, BP_VALUES_STORED, copy_coverage_row, &context, progress_callback, error))
        return nullptr;
    return g_steal_pointer(&coverage);
}

bool bp_apply_group_mask(BpScene *scene, GimpDrawable *group, const BpCrop *crop,
                         const BpProgressCallback *progress_callback, GError **error)
{
    GimpLayerMask *mask = bp_drawable_get_applied_mask(group);
    if (!mask)
        return true;

    g_autoptr(BpImage) coverage = read_coverage(GIMP_DRAWABLE(mask), &crop->frame, crop->frame,
                                                BP_PROGRESS_RANGE(progress_callback, 1, 1), error);
    if (!coverage)
        return false;

    uint8_t *is_valid = coverage->pixels;
    for (size_t i = 0; i < bp_image_get_area(coverage); i++)
        is_valid[i] = is_valid[i] >= crop->min_opacity;
    return apply_validity_mask(scene, is_valid, error);
}

BpImage *bp_read_selection(GimpImage *image, const GeglRectangle *frame,
                           const BpProgressCallback *progress_callback, GError **error)
{
    gboolean is_non_empty;
    int left, top, right, bottom;
    gimp_selection_bounds(image, &is_non_empty, &left, &top, &right, &bottom);
    return read_coverage(GIMP_DRAWABLE(gimp_image_get_selection(image)), frame,
                         (GeglRectangle){left, top, right - left, bottom - top}, progress_callback, error);
}
