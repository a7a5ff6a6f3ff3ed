/* Dark frames, flat fields and white references. */
#include "filters/calibrate/context.h"
#include "filters/calibrate/span.h"
#include "filters/common/nodata.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const BpParam *param;
    const BpScene *scene; /* nullptr if it is not given */
    bool is_line_scan;
} Reference;

static bool check_shape(const BpCalibrateContext *context, const Reference *reference, GError **error)
{
    const BpScene *source = context->inputs->source, *scene = reference->scene;
    if (scene->width != source->width || (scene->height != source->height && !reference->is_line_scan)) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The “%s” reference is %dx%d pixels, and the source is %dx%d"), reference->param->name,
                    scene->width, scene->height, source->width, source->height);
        return false;
    }
    if (bp_scene_get_band_count(scene) != 1 && bp_scene_get_band_count(scene) != context->channel_count) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("The “%s” reference has %d bands, and takes one, or as many as the source (%d)"),
                    reference->param->name, bp_scene_get_band_count(scene), context->channel_count);
        return false;
    }
    return true;
}

static bool open_reference(BpCalibrateContext *context, Reference *reference, GError **error)
{
    const BpScene *source = context->inputs->source;
    const BpScene *scene = reference->scene =
        bp_inputs_get_scene(context->inputs, context->settings, reference->param);
    if (!scene)
        return true;
    BpReferenceKind kind = (BpReferenceKind)bp_settings_get(context->settings, &bp_param_references);
    reference->is_line_scan =
        kind == BP_REFERENCES_AUTO ? scene->height != source->height : kind == BP_REFERENCES_LINES;
    if (!check_shape(context, reference, error))
        return false;
    if (kind == BP_REFERENCES_AUTO && reference->is_line_scan && scene->height > 1)
        bp_results_add_warning(
            context->results,
            _("The “%s” reference has another height than the source, so its %d lines were averaged."),
            reference->param->name, scene->height);
    BpSample reference_sample = bp_scene_get_band(scene, 0)->image.sample,
             source_sample = bp_scene_get_band(source, 0)->image.sample;
    if (reference_sample != source_sample && reference_sample != BP_F32 && source_sample != BP_F32)
        bp_results_add_warning(
            context->results,
            _("The “%s” reference has %d bits and the source %d. Their numbers were taken as they are."),
            reference->param->name, 8 * bp_get_sample_size(reference_sample),
            8 * bp_get_sample_size(source_sample));
    return true;
}

typedef struct {
    const BpBand *band;
    double nodata, saturation;
} ReferenceBand;

static const BpBand *get_band(const Reference *reference, int index)
{
    return bp_scene_get_band(reference->scene, index % bp_scene_get_band_count(reference->scene));
}

/* A saturated pixel is missing, since its true level is unknown. */
static double read_level(const ReferenceBand *source, size_t index)
{
    double value = bp_band_get_value(source->band, index, source->nodata);
    return value < source->saturation ? value : NAN;
}

static void average_lines(BpPlanes mean, const ReferenceBand *source)
{
    g_autofree double *sums = g_new0(double, mean.width);
    g_autofree int *counts = g_new0(int, mean.width);
    for (int y = 0; y < source->band->image.height; y++)
        for (int x = 0; x < mean.width; x++) {
            double value = read_level(source, (size_t)y * mean.width + x);
            sums[x] += isnan(value) ? 0 : value;
            counts[x] += !isnan(value);
        }
    for (int x = 0; x < mean.width; x++)
        mean.values[x] = counts[x] ? (float)(sums[x] / counts[x]) : NAN;
}

/* Returns the reference's levels in `height` rows, with NaN where it is missing. */
static BpPlanes read_level_plane(BpCalibrateContext *context, const Reference *reference, int index, int height,
                                 GError **error)
{
    const BpBand *band = get_band(reference, index);
    const ReferenceBand source = {band, bp_band_get_nodata(band),
                                  bp_get_saturation_level(context->settings, band->image.sample, 0)};
    BpPlanes level = bp_calibrate_allocate_plane(context, band->image.width, height, error);
    if (level.values && reference->is_line_scan) {
        average_lines(level, &source);
        for (int y = 1; y < height; y++)
            memcpy(bp_planes_get_row(level, 0, y), level.values, sizeof(float) * level.width);
    }
    for (size_t i = 0; level.values && !reference->is_line_scan && i < bp_planes_get_area(level); i++)
        level.values[i] = (float)read_level(&source, i);
    return level;
}

static int get_plane_height(const Reference *reference)
{
    return !reference->scene || reference->is_line_scan ? 1 : reference->scene->height;
}

/* Bands with the same references share their planes. `*mean` carries over from band to band. */
static bool assign_reference_planes(BpCalibrateContext *context, const Reference *dark, const Reference *bright,
                                    int index, double *mean, GError **error)
{
    BpChannel *channel = &context->channels[index];
    bool has_own_dark = dark->scene && index < bp_scene_get_band_count(dark->scene);
    channel->dark = has_own_dark ? read_level_plane(context, dark, index, get_plane_height(dark), error)
                                 : context->channels->dark;
    if (has_own_dark && !channel->dark.values)
        return false;
    if (!bright->scene || (index >= bp_scene_get_band_count(bright->scene) && !has_own_dark)) {
        channel->span = context->channels->span;
        return true;
    }
    channel->span =
        read_level_plane(context, bright, index, MAX(get_plane_height(dark), get_plane_height(bright)), error);
    if (channel->span.values)
        *mean = bp_span_subtract_dark(channel->span, channel->dark, get_band(bright, index));
    return channel->span.values != nullptr;
}

static void apply_references(BpChannel *channel, bool is_white, double panel, double mean)
{
    BpCalibration *calibration = &channel->calibration;
    const char *minus_dark_format = channel->dark.values ? "(%s - dark)" : "%s";
    g_autofree char *bright = g_strdup_printf(minus_dark_format, is_white ? "white" : "flat");
    bp_calibration_set_formula(calibration, minus_dark_format, "DN");
    if (!channel->span.values)
        return;
    bp_calibration_scale(calibration, is_white ? bp_calibration_add_coefficient(calibration, "panel", panel)
                                               : bp_calibration_add_coefficient(calibration, "mean", mean));
    bp_calibration_set_formula(calibration, "%s / %s * %s", calibration->formula, bright,
                               is_white ? "panel" : "mean");
    calibration->quantity = is_white ? N_("Reflectance") : calibration->quantity;
}

bool bp_calibrate_by_references(BpCalibrateContext *context, GError **error)
{
    bool is_white = bp_settings_is_set(context->settings, &bp_param_white);
    Reference dark = {&bp_param_dark}, bright = {is_white ? &bp_param_white : &bp_param_flat};
    double panels[BP_MAX_BANDS], mean = NAN;
    if (!open_reference(context, &dark, error) || !open_reference(context, &bright, error) ||
        !bp_settings_get_factors(context->settings, &bp_param_panel, context->channel_count, panels, error))
        return false;
    for (int i = 0; i < context->channel_count; i++) {
        if (!assign_reference_planes(context, &dark, &bright, i, &mean, error))
            return false;
        apply_references(&context->channels[i], is_white, panels[i], mean);
    }
    return true;
}
