#include "plugin/procedures/inspector.h"

#include "plugin/procedures/georeference.h"
#include "plugin/procedures/precision.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/value-check.h"
#include "ui/layers.h"

#include <glib/gi18n-lib.h>

void bp_inspector_clear(BpInspector *inspector)
{
    bp_file_cache_clear(&inspector->file);
}

void bp_layer_state_clear(BpLayerState *state)
{
    g_clear_error(&state->value_error);
}

/* Whether the layer began on the canvas that `tags` describes. */
static bool is_native(const BpLayerRecord *record, const BpLocation *tags)
{
    BpLocation canvas = bp_location_translate(&record->location, record->canvas.x, record->canvas.y);
    return record->fingerprint && bp_location_is_known(&canvas) &&
           !bp_location_conflicts(&canvas, tags, record->canvas.width, record->canvas.height);
}

static BpLayerRecord get_record(BpInspector *inspector, GimpDrawable *layer)
{
    BpLayerRecord record = bp_layer_record_load(layer);
    if (record.precision)
        return record;

    record = bp_layer_record_infer(layer, &inspector->file);
    if (record.fingerprint) /* to read its file only once */
        bp_layer_record_store(layer, &record, 0);
    return record;
}

/* Every transform and conversion changes each part of a layer, so one intact tile with enough edges rules them
 * out. The tiles that are tried lie off the axes of symmetry. */
static bool has_intact_tile(const BpFingerprint *fingerprint, GeglBuffer *buffer)
{
    enum { TILE_SIDE = 128 };
    static const double positions[][2] = {{.3, .4}, {.8, .6}, {.4, .8}, {.6, .2}};
    const GeglRectangle *extent = gegl_buffer_get_extent(buffer);
    if (extent->width != fingerprint->width || extent->height != fingerprint->height)
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        GeglRectangle tile = {(int)(positions[i][0] * extent->width) / TILE_SIDE * TILE_SIDE,
                              (int)(positions[i][1] * extent->height) / TILE_SIDE * TILE_SIDE, TILE_SIDE,
                              TILE_SIDE};
        gegl_rectangle_intersect(&tile, &tile, extent);
        if (bp_fingerprint_verify_area(fingerprint, buffer, &tile))
            return true;
    }
    return false;
}

static BpMatch match_layer(GimpDrawable *layer, const BpFingerprint *fingerprint, const BpMatchHint *hint)
{
    bp_start_gegl();
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);
    if (has_intact_tile(fingerprint, buffer))
        return (BpMatch){BP_MATCH_EXACT, {0, 1, 0, 0, 0, 1}};

    g_autoptr(BpImage) intensities = bp_read_intensities(buffer, fingerprint->precision, nullptr);
    return intensities ? bp_fingerprint_match(fingerprint, intensities, hint) : (BpMatch){};
}

/* While the canvas keeps its size, a layer's offset tells how it was cropped. */
static BpMatch match_by_offset(GimpDrawable *layer, const BpLayerRecord *record)
{
    GeglRectangle bounds = bp_drawable_get_bounds(layer);
    BpMatchHint hint = {-bounds.x - record->canvas.x, -bounds.y - record->canvas.y};
    bool has_same_canvas =
        bp_are_same_size(record->canvas, bp_get_canvas_bounds(gimp_item_get_image(GIMP_ITEM(layer))));

    return match_layer(layer, record->fingerprint, has_same_canvas ? &hint : nullptr);
}

/* The canvas that the first native layer implies, going through `layers` from the top or the bottom. Symmetric
 * layers come last. It is lost if the first few have no match, and all zeros if there are none. */
static BpLocation infer_canvas(BpInspector *inspector, const GPtrArray *layers, bool is_from_top,
                               const BpLocation *tags)
{
    enum { MAX_FAILURE_COUNT = 3 };
    int failure_count = 0;
    BpLocation canvas = {};

    for (guint i = 0; i < layers->len && failure_count < MAX_FAILURE_COUNT; i++) {
        GimpDrawable *layer = layers->pdata[is_from_top ? i : layers->len - 1 - i];
        g_auto(BpLayerRecord) record = get_record(inspector, layer);
        if (!is_native(&record, tags))
            continue;

        g_auto(BpMatch) match = match_by_offset(layer, &record);
        bool is_symmetric = bp_fingerprint_is_symmetric(record.fingerprint);
        if (match.kind == BP_MATCH_NONE) {
            canvas.is_lost = !bp_location_is_known(&canvas);
            failure_count += !is_symmetric;
            continue;
        }
        BpLocation location = bp_location_transform(&record.location, match.transform);
        GeglRectangle bounds = bp_drawable_get_bounds(layer);
        canvas = bp_location_translate(&location, -bounds.x, -bounds.y);
        if (!is_symmetric)
            break;
    }
    return canvas;
}

static BpLocation locate_canvas(BpInspector *inspector, GimpImage *image)
{
    BpLocation tags = bp_georeference_read(image);
    if (!bp_location_is_known(&tags))
        return tags;

    g_autoptr(GPtrArray) layers = bp_list_all_layers(image);
    int width = gimp_image_get_width(image), height = gimp_image_get_height(image);
    BpLocation bottom = infer_canvas(inspector, layers, false, &tags);
    if (bp_location_is_known(&bottom) && !bp_location_conflicts(&bottom, &tags, width, height))
        return tags;

    if (bp_location_is_known(&bottom) || bottom.is_lost) {
        BpLocation top = infer_canvas(inspector, layers, true, &tags);
        if (bp_location_is_known(&top) && !bp_location_conflicts(&top, &tags, width, height))
            return tags;
        return bp_location_conflicts(&top, &bottom, width, height) ? BP_LOST_LOCATION : top.is_lost ? bottom : top;
    }
    if (bp_image_was_resized(image))
        return BP_LOST_LOCATION;
    bp_notify_once(
        _("This image's georeference cannot be checked, because its file is unknown or gone. It is right "
          "only if the image has not been flipped, rotated or cropped. Open Bands avoids this."));
    return tags;
}

BpLocation bp_inspect_canvas(BpInspector *inspector, GimpImage *image)
{
    if (inspector->image != image) {
        inspector->canvas = locate_canvas(inspector, image);
        inspector->image = image;
    }
    return inspector->canvas;
}

static BpLocation locate_on_canvas(BpInspector *inspector, GimpDrawable *layer)
{
    BpLocation canvas = bp_inspect_canvas(inspector, gimp_item_get_image(GIMP_ITEM(layer)));
    GeglRectangle bounds = bp_drawable_get_bounds(layer);
    return bp_location_translate(&canvas, bounds.x, bounds.y);
}

/* A crop of a flat or filtered layer may not be found by itself, but other layers tell where the canvas lies. */
static BpMatch match_record(BpInspector *inspector, GimpDrawable *layer, const BpLayerRecord *record)
{
    if (!record->fingerprint)
        return (BpMatch){};
    BpMatch match = match_by_offset(layer, record);
    if (match.kind != BP_MATCH_NONE || !bp_location_is_known(&record->location))
        return match;

    BpLocation expected = locate_on_canvas(inspector, layer);
    BpMatchHint hint;
    if (!bp_location_find_offset(&expected, &record->location, &hint.x, &hint.y))
        return match;
    bp_match_clear(&match);
    return match_layer(layer, record->fingerprint, &hint);
}

/* Layer > Transform > Offset can be a live filter, which moves the pixels after they are compared. */
static bool has_live_offset(GimpDrawable *layer)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(layer);
    for (int i = 0; filters && filters[i]; i++) {
        g_autofree char *operation = gimp_drawable_filter_get_operation_name(filters[i]);
        if (g_strcmp0(operation, "gimp:offset") == 0 && gimp_drawable_filter_get_visible(filters[i]))
            return true;
    }
    return false;
}

/* A symmetric layer, such as an empty band, may not show that its image was flipped or turned. The canvas does. */
static BpLocation locate_by_match(BpInspector *inspector, GimpDrawable *layer, const BpLayerRecord *record,
                                  const BpMatch *match)
{
    BpLocation location = bp_location_transform(&record->location, match->transform);
    if (!bp_location_is_known(&location) || !bp_fingerprint_is_symmetric(record->fingerprint))
        return location;

    GeglRectangle bounds = bp_drawable_get_bounds(layer);
    BpLocation on_canvas = locate_on_canvas(inspector, layer);
    const double *now = on_canvas.transform, *before = record->location.transform;
    bool is_canvas_turned =
        now[1] * before[1] + now[4] * before[4] <= 0 || now[2] * before[2] + now[5] * before[5] <= 0;
    return is_canvas_turned && bp_location_has_same_centre(&location, &on_canvas, bounds.width, bounds.height)
               ? on_canvas
               : location;
}

/* An inferred file that matches neither the layer nor its image's tags is unrelated. */
static bool has_own_location(GimpDrawable *layer, const BpLayerRecord *record, const BpMatch *match)
{
    if (!record->is_inferred || match->kind != BP_MATCH_NONE)
        return record->precision != 0;
    if (!record->fingerprint)
        return false;
    BpLocation tags = bp_georeference_read(gimp_item_get_image(GIMP_ITEM(layer)));
    return is_native(record, &tags);
}

BpLayerState bp_inspect_layer(BpInspector *inspector, GimpDrawable *layer)
{
    g_auto(BpLayerRecord) record = get_record(inspector, layer);
    g_auto(BpMatch) match = match_record(inspector, layer, &record);
    BpLayerState state = {.is_inferred = record.is_inferred};

    state.has_own_location = has_own_location(layer, &record, &match);
    if (!state.has_own_location)
        state.location = locate_on_canvas(inspector, layer);
    else if (match.kind != BP_MATCH_NONE)
        state.location = locate_by_match(inspector, layer, &record, &match);
    else
        state.location.is_lost = record.location.is_lost || bp_location_is_known(&record.location);
    if (bp_location_is_known(&state.location) && has_live_offset(layer))
        state.location = BP_LOST_LOCATION;

    if (record.has_raw_values) {
        state.precision = record.precision;
        state.is_converted = !bp_precision_is_equivalent(
            record.precision, gimp_image_get_precision(gimp_item_get_image(GIMP_ITEM(layer))));
        bp_check_values(layer, &record, &match, &state.value_error);
    }
    return state;
}
