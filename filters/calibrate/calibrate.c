#include "filters/calibrate/context.h"
#include "filters/common/nodata.h"

#include <glib/gi18n-lib.h>

float bp_get_saturation_level(const BpSettings *settings, BpSample sample, double product_max_dn)
{
    double requested = bp_settings_get(settings, &bp_param_saturation);
    if (requested > 0 || product_max_dn > 0)
        return (float)(requested > 0 ? requested : product_max_dn);
    return sample == BP_F32 ? INFINITY : bp_get_full_scale(sample);
}

BpPlanes bp_calibrate_allocate_plane(BpCalibrateContext *context, int width, int height, GError **error)
{
    BpImage *image = bp_image_new(&(BpImage){width, height, 1, false, BP_F32}, error);
    if (!image)
        return (BpPlanes){nullptr};
    g_ptr_array_add(context->buffers, image);
    return (BpPlanes){image->pixels, width, height, 1};
}

/* The kernel has no variant for 32-bit integers. */
static bool convert_to_floats(BpCalibrateContext *context, BpImage *raw, GError **error)
{
    BpPlanes floats = bp_calibrate_allocate_plane(context, raw->width, raw->height, error);
    for (size_t i = 0; i < bp_planes_get_area(floats); i++)
        floats.values[i] = bp_load_sample(raw->pixels, i, BP_U32);
    *raw = (BpImage){raw->width, raw->height, 1, false, BP_F32, floats.values};
    return floats.values != nullptr;
}

static bool open_channels(BpCalibrateContext *context, GError **error)
{
    const BpScene *scene = context->inputs->source;
    g_autofree double *nodata = bp_resolve_band_nodata(context->settings, scene, error);
    if (!nodata)
        return false;
    while (context->channel_count < bp_scene_get_band_count(scene)) {
        const BpBand *source = bp_scene_get_band(scene, context->channel_count);
        BpChannel *channel = &context->channels[context->channel_count];
        channel->source = source;
        channel->raw = source->image;
        channel->saturation = bp_get_saturation_level(context->settings, source->image.sample, 0);
        bp_calibration_init(&channel->calibration, nodata[context->channel_count++]);
        if (source->image.sample == BP_U32 && !convert_to_floats(context, &channel->raw, error))
            return false;
    }
    return true;
}

static void context_clear(BpCalibrateContext *context)
{
    for (int i = 0; i < context->channel_count; i++)
        bp_calibration_clear(&context->channels[i].calibration);
    g_free(context->channels);
    g_ptr_array_unref(context->buffers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpCalibrateContext, context_clear)

static bool calibrate_by_gain(BpCalibrateContext *context, GError **error)
{
    const BpSettings *settings = context->settings;
    double gains[BP_MAX_BANDS], offsets[BP_MAX_BANDS];
    if (!bp_settings_get_factors(settings, &bp_param_gain, context->channel_count, gains, error) ||
        !bp_settings_get_offsets(settings, &bp_param_offset, context->channel_count, offsets, error))
        return false;
    for (int i = 0; i < context->channel_count; i++)
        bp_calibration_append_linear(&context->channels[i].calibration, gains[i], offsets[i]);
    return true;
}

static bool build_calibrations(BpCalibrateContext *context, GError **error)
{
    const BpSettings *settings = context->settings;
    if (bp_calibrate_uses_metadata(settings))
        return bp_calibrate_by_metadata(context, error);
    if (!bp_calibrate_by_references(context, error))
        return false;
    if (bp_settings_is_set(settings, &bp_param_targets))
        return bp_calibrate_by_targets(context, error);
    return !bp_calibrate_has_gain(settings) || calibrate_by_gain(context, error);
}

static bool check_overflow(const BpChannel *channel, GError **error)
{
    if (!bp_calibration_overflows(&channel->calibration, bp_get_full_scale(channel->source->image.sample)))
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("“%s” would get numbers too large for 32-bit floats, by %s"),
                channel->source->name, channel->calibration.coefficients->str);
    return false;
}

static bool analyse_calibrate(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                              const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpCalibrateContext) context = {
        .settings = settings,
        .inputs = inputs,
        .results = results,
        .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)bp_image_free),
        .channels = g_new0(BpChannel, bp_scene_get_band_count(inputs->source)),
    };
    if (!bp_calibrate_check_settings(settings, error) || !open_channels(&context, error) ||
        !build_calibrations(&context, error))
        return false;
    for (int i = 0; i < context.channel_count; i++)
        if (!check_overflow(&context.channels[i], error) ||
            !bp_calibrate_validate_band(&context, i, progress_callback, error))
            return false;
    bp_calibrate_add_maps(&context);
    bp_calibrate_add_tables(&context);
    return true;
}

const BpFilter bp_filter_calibrate = {
    .name = "calibrate",
    .title = N_("Calibrate"),
    .summary = N_("Turn a sensor's numbers into reflectance, radiance or temperature"),
    .help =
        N_("Landsat and Sentinel-2 bands are calibrated from the product's metadata, which is found beside the "
           "image. Other pictures take a gain and an offset, dark, flat and white references, or targets of "
           "known reflectance. Results are floating-point and never clipped, and missing pixels are not numbers."),
    .params = (const BpParam *const[]){&bp_param_metadata,     &bp_param_band,        &bp_param_quantity,
                                       &bp_param_haze,         &bp_param_haze_pixels, &bp_param_product_offset,
                                       &bp_param_gain,         &bp_param_offset,      &bp_param_dark,
                                       &bp_param_flat,         &bp_param_white,       &bp_param_panel,
                                       &bp_param_references,   &bp_param_targets,     &bp_param_reflectances,
                                       &bp_param_nodata,       &bp_param_saturation,  &bp_param_saturated,
                                       &bp_param_coefficients, &bp_param_device,      nullptr},
    .analyse = analyse_calibrate,
};
