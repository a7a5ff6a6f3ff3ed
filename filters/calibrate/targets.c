/* The empirical line method: a least-squares fit to the mean DNs of targets of known reflectance. */
#include "filters/calibrate/context.h"
#include "filters/common/labels.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const BpBand *labels;
    int count;
    double means[BP_MAX_CLASSES], reflectances[BP_MAX_CLASSES]; /* in one band */
} Targets;

/* Saturated pixels are excluded, since they would flatten the line. */
static bool measure_targets(Targets *targets, const BpChannel *channel, GError **error)
{
    const BpConversion conversion = bp_channel_get_conversion(channel);
    const BpImage *raw = &channel->raw;
    const uint8_t *labels = targets->labels->image.pixels;
    double sums[BP_MAX_CLASSES + 1] = {0}, counts[BP_MAX_CLASSES + 1] = {0};
    for (size_t i = 0; i < bp_image_get_area(raw); i++) {
        float value = labels[i] != targets->labels->nodata ? bp_conversion_get_value(&conversion, i) : NAN;
        if (isfinite(value) && bp_load_sample(raw->pixels, i, raw->sample) < channel->saturation) {
            sums[labels[i]] += value;
            counts[labels[i]]++;
        }
    }
    for (int i = 0; i < targets->count; i++) {
        const BpClass *class = bp_classes_get(targets->labels->classes, i);
        if (counts[class->number] == 0) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        _("The target “%s” has no pixel in “%s” that is neither missing nor saturated"),
                        class->name, channel->source->name);
            return false;
        }
        targets->means[i] = sums[class->number] / counts[class->number];
    }
    return true;
}

static double compute_mean(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / count;
}

static bool fit_empirical_line(BpChannel *channel, const Targets *targets, BpResults *results, GError **error)
{
    double mean_dn = compute_mean(targets->means, targets->count),
           mean_reflectance = compute_mean(targets->reflectances, targets->count);
    double sum_of_squares = 0, sum_of_products = 0, max_residual = 0;
    for (int i = 0; i < targets->count; i++) {
        sum_of_squares += (targets->means[i] - mean_dn) * (targets->means[i] - mean_dn);
        sum_of_products += (targets->means[i] - mean_dn) * (targets->reflectances[i] - mean_reflectance);
    }
    if (sum_of_squares == 0 || sum_of_products == 0) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    sum_of_squares == 0 ? _("The targets are equally bright in “%s”, so no line runs through them")
                                        : _("The targets' reflectances give “%s” a gain of zero: they must differ"),
                    channel->source->name);
        return false;
    }
    double gain = sum_of_products / sum_of_squares, offset = mean_reflectance - gain * mean_dn;
    for (int i = 0; i < targets->count; i++)
        max_residual = fmax(max_residual, fabs(gain * targets->means[i] + offset - targets->reflectances[i]));
    bp_calibration_append_linear(&channel->calibration, gain, offset);
    if (targets->count > 2)
        bp_calibration_add_coefficient(&channel->calibration, "largest_residual", max_residual);
    channel->calibration.quantity = N_("Reflectance");
    if (gain < 0)
        bp_results_add_warning(results,
                               _("In “%s”, brighter targets reflect less. Check the order of “reflectances”."),
                               channel->source->name);
    return true;
}

static bool check_counts(int target_count, int reflectance_count, int band_count, GError **error)
{
    if (target_count < 2)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("A line needs two or more targets, and only one is marked"));
    else if (reflectance_count != target_count && reflectance_count != target_count * band_count)
        g_set_error(
            error, BP_ERROR, BP_ERROR_SETTING,
            _("“reflectances” takes a number for each of the %d targets, or for each target and band, and it "
              "holds %d"),
            target_count, reflectance_count);
    else
        return true;
    return false;
}

static bool has_valid_pixel(const BpChannel *channel)
{
    const BpConversion conversion = bp_channel_get_conversion(channel);
    for (size_t i = 0; i < bp_image_get_area(&channel->raw); i++)
        if (!isnan(bp_conversion_get_value(&conversion, i)))
            return true;
    return false;
}

bool bp_calibrate_by_targets(BpCalibrateContext *context, GError **error)
{
    const BpSettings *settings = context->settings;
    const BpInputs *inputs = context->inputs;
    g_autoptr(BpScene) scene = bp_labels_read(bp_inputs_get_scene(inputs, settings, &bp_param_targets),
                                              inputs->source, bp_param_targets.name, context->results, error);
    g_autoptr(GArray) reflectances =
        scene ? bp_settings_get_numbers(settings, &bp_param_reflectances, error) : nullptr;
    if (!reflectances)
        return false;
    Targets targets = {bp_scene_get_band(scene, 0), (int)bp_scene_get_band(scene, 0)->classes->len};
    if (!check_counts(targets.count, (int)reflectances->len, context->channel_count, error))
        return false;
    int values_per_target = (int)reflectances->len / targets.count;
    for (int band = 0; band < context->channel_count; band++) {
        for (int i = 0; i < targets.count; i++)
            targets.reflectances[i] =
                g_array_index(reflectances, double, i *values_per_target + band % values_per_target);
        BpChannel *channel = &context->channels[band];
        if (context->channel_count > 1 && !has_valid_pixel(channel)) /* a cube's bad band stays missing */
            continue;
        if (!measure_targets(&targets, channel, error) ||
            !fit_empirical_line(channel, &targets, context->results, error))
            return false;
    }
    return true;
}
