#include "plugin/procedures/layer-filter.h"

#include "engine/result.h"
#include "plugin/procedures/inspector.h"
#include "plugin/procedures/render.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/value-check.h"

/* A group is composited from the stored values of its layers, which are not restored first. */
static bool check_children(BpInspector *inspector, GimpDrawable *group, GError **error)
{
    g_autofree GimpItem **children =
        GIMP_IS_GROUP_LAYER(group) ? gimp_item_get_children(GIMP_ITEM(group)) : nullptr;

    for (GimpDrawable **child = (GimpDrawable **)children; child && *child; child++) {
        g_auto(BpLayerState) state = bp_inspect_layer(inspector, *child);
        if (state.value_error) {
            g_propagate_error(error, g_steal_pointer(&state.value_error));
            return false;
        }
        if (state.is_converted)
            return bp_set_conversion_error(error, *child, state.precision);
        if (!check_children(inspector, *child, error))
            return false;
    }
    return true;
}

static bool produces_image(const BpRunRequest *request)
{
    return request->settings.filter->get_result_info(&request->settings).kind == BP_RESULT_IMAGE;
}

/* An image result, such as the median, is converted to the source's current precision and added to its image. That
 * would rescale raw data, so it opens as a new image. */
static BpPendingResult *render_restored(GimpDrawable *source, GimpPrecision precision, const BpRunRequest *request,
                                        const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpScratchImage) restored = {};
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(source));
    if (!bp_check_source(source, error) || !bp_restore_precision(&restored, source, precision, error))
        return nullptr;

    gimp_item_set_name(GIMP_ITEM(restored.layer), name);
    BpPendingResult *pending = bp_render_drawable(GIMP_DRAWABLE(restored.layer), request, progress_callback, error);
    if (!pending)
        return nullptr;

    pending->source = source;
    pending->needs_new_image = !produces_image(request);
    if (produces_image(request))
        gimp_image_convert_precision(pending->result.image,
                                     gimp_image_get_precision(bp_pending_result_get_source_image(pending)));
    return pending;
}

static BpPendingResult *render_raw_values(GimpDrawable *source, const BpLayerState *state,
                                          const BpRunRequest *request, const BpProgressCallback *progress_callback,
                                          GError **error)
{
    /* An imported GeoTIFF may be an ordinary photograph. Its median inherits the error, which a later analysis
     * reports. */
    if (state->value_error && !(state->is_inferred && produces_image(request))) {
        g_propagate_error(error, g_error_copy(state->value_error));
        return nullptr;
    }
    return state->is_converted && !state->value_error
               ? render_restored(source, state->precision, request, progress_callback, error)
               : bp_render_drawable(source, request, progress_callback, error);
}

BpPendingResult *bp_filter_layer(GimpDrawable *source, const BpRunRequest *request,
                                 const BpProgressCallback *progress_callback, GError **error)
{
    const BpSettings *settings = &request->settings;
    bool reads_raw_values = settings->filter->get_value_kind(settings) == BP_VALUES_STORED;
    g_auto(BpInspector) inspector = {};
    if (!bp_check_drawable(source, error) || (reads_raw_values && !check_children(&inspector, source, error)))
        return nullptr;

    g_auto(BpLayerState) state = bp_inspect_layer(&inspector, source);
    BpPendingResult *pending = reads_raw_values
                                   ? render_raw_values(source, &state, request, progress_callback, error)
                                   : bp_render_drawable(source, request, progress_callback, error);
    if (!pending)
        return nullptr;

    BpResultInfo result = settings->filter->get_result_info(settings);
    GeglRectangle bounds = bp_drawable_get_bounds(source);
    pending->source_has_record = bp_location_is_known(&state.location) || state.location.is_lost || state.precision;
    if (!result.drops_georeference)
        pending->canvas_location = bp_location_translate(&state.location, -bounds.x, -bounds.y);
    if (bp_result_is_raw(result.kind) && !result.is_split)
        pending->raw_precision = gimp_image_get_precision(pending->result.image);
    else if (reads_raw_values && produces_image(request))
        pending->raw_precision = state.precision;
    return pending;
}

void bp_store_result_record(const BpPendingResult *pending, GimpLayer *layer, GimpLayer *scratch_layer)
{
    if (!pending->source_has_record && !pending->raw_precision)
        return;

    g_auto(BpLayerRecord) record = bp_layer_record_capture(GIMP_DRAWABLE(scratch_layer));
    record.location = bp_location_translate(&pending->canvas_location, -record.canvas.x, -record.canvas.y);
    record.has_raw_values = pending->raw_precision != 0;
    if (record.has_raw_values)
        record.precision = pending->raw_precision;
    /* The labels and gradients of a photograph get no fingerprint, which would triple their time. */
    if (pending->source_has_record)
        record.fingerprint = bp_fingerprint_from_layer(GIMP_DRAWABLE(layer), record.precision);
    bp_layer_record_store(GIMP_DRAWABLE(layer), &record, GIMP_PARASITE_PERSISTENT);
}
