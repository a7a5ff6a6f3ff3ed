/* The checks, counts and haze removal that depend on a band's pixel values. */
#include "filters/calibrate/context.h"
#include "filters/calibrate/sensors/product.h"

#include <glib/gi18n-lib.h>

#define DARK_REFLECTANCE .01
#define PHYSICAL_VALUE_LIMIT 1500 /* reflectance, radiance or kelvin */
#define MIN_CONCLUSIVE_PIXELS 100

/* Non-integer values may also be a product's resampled DNs, which is certain only if they are large. */
static bool check_is_raw(const BpChannel *channel, const BpDnHistogram *histogram, GError **error)
{
    double max_dn = channel->calibration.max_dn;
    const char *cause = nullptr;
    if (bp_band_is_calibrated(channel->source))
        cause = _("“%s” is calibrated already");
    else if (histogram->fractional_count &&
             bp_dn_histogram_count_below(histogram, PHYSICAL_VALUE_LIMIT) == histogram->valid_count)
        cause =
            _("“%s” holds fractions, and the product holds whole numbers: it is calibrated or rescaled already");
    else if (channel->raw.sample == BP_U8 && max_dn > UINT8_MAX)
        cause = _("“%s” has 8 bits, and the product has 16: it was rescaled, and the metadata no longer fits it");
    else if (bp_dn_histogram_count_below(histogram, max_dn + 1) * 2 < histogram->valid_count)
        cause =
            _("Most of “%s” lies above 255, and the product has 8 bits: it was rescaled, or is of another product");
    if (cause)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, cause, channel->source->name);
    return !cause;
}

static void add_product_warnings(BpResults *results, const BpChannel *channel, const BpDnHistogram *histogram)
{
    const BpCalibration *calibration = &channel->calibration;
    const char *name = channel->source->name;
    size_t out_of_range_count = histogram->negative_count + histogram->valid_count -
                                bp_dn_histogram_count_below(histogram, calibration->max_dn + 1);
    if (out_of_range_count)
        bp_results_add_warning(
            results,
            _("“%s” holds numbers that the product cannot. If they mark missing pixels, set “nodata”. "
              "Pixels: %zu."),
            name, out_of_range_count);
    /* An 8-bit layer is read as floats if it has a transparent pixel. */
    if (channel->raw.sample == BP_F32 && calibration->max_dn > UINT8_MAX && histogram->valid_count &&
        bp_dn_histogram_count_below(histogram, UINT8_MAX + 1) == histogram->valid_count)
        bp_results_add_warning(
            results, _("“%s” stays below 256, and the product has 16 bits: it may have been rescaled."), name);
}

/* Dark water can be slightly negative, so 5% of the offset is tolerated. Fewer than MIN_CONCLUSIVE_PIXELS pixels
 * give only a warning. */
static bool check_offset(BpResults *results, const BpChannel *channel, const BpDnHistogram *histogram,
                         GError **error)
{
    double offset = channel->calibration.removable_offset;
    if (bp_dn_histogram_count_below(histogram, .95 * offset) * 2 <= histogram->valid_count)
        return true;
    g_autofree char *message = g_strdup_printf(
        _("%.0f%% of “%s” falls below zero, so its offset may be applied already. If it is, turn “product-offset” "
          "off for every band of the product. If not, give “gain” and “offset”."),
        100. * (double)bp_dn_histogram_count_below(histogram, offset) / (double)histogram->valid_count,
        channel->source->name);
    if (histogram->valid_count >= MIN_CONCLUSIVE_PIXELS)
        return bp_set_error(error, BP_ERROR_INPUT, message);
    bp_results_add_warning(results, "%s", message);
    return true;
}

/* Returns the lowest DN that at least `min_pixel_count` pixels have, as GRASS does, or -1. */
static int find_lowest_frequent_dn(const BpDnHistogram *histogram, uint32_t min_pixel_count, float saturation)
{
    for (int dn = 0; dn < BP_DN_BIN_COUNT && (float)dn < saturation; dn++)
        if (histogram->counts[dn] >= min_pixel_count)
            return dn;
    return -1;
}

static int find_quantile_dn(const BpDnHistogram *histogram, double fraction)
{
    int dn = 0;
    for (size_t sum = histogram->counts[0]; (double)sum < fraction * (double)histogram->valid_count;)
        sum += histogram->counts[++dn];
    return dn;
}

static int find_dark_object_dn(BpCalibrateContext *context, const BpChannel *channel,
                               const BpDnHistogram *histogram)
{
    uint32_t min_pixel_count = (uint32_t)bp_settings_get(context->settings, &bp_param_haze_pixels);
    int dn = find_lowest_frequent_dn(histogram, min_pixel_count, channel->saturation);
    /* In a small image, the lowest DN that is so frequent need not be dark. */
    if (dn < 0 || bp_dn_histogram_count_below(histogram, dn) * 20 > histogram->valid_count) {
        dn = find_quantile_dn(histogram, .001);
        bp_results_add_warning(
            context->results,
            _("No dark number fills %u pixels of “%s”, so its darkest 0.1%% gave the dark object: %d."),
            min_pixel_count, channel->source->name, dn);
    }
    return dn;
}

static bool remove_haze(BpCalibrateContext *context, BpChannel *channel, const BpDnHistogram *histogram,
                        GError **error)
{
    BpCalibration *calibration = &channel->calibration;
    if (!histogram->valid_count ||
        (!calibration->max_dn && (histogram->fractional_count || histogram->negative_count))) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    histogram->valid_count
                        ? _("“%s” does not hold whole numbers from 0 up, which haze removal needs")
                        : _("“%s” has only missing pixels, and so no dark object"),
                    channel->source->name);
        return false;
    }
    double dark =
        bp_calibration_add_coefficient(calibration, "dark_DN", find_dark_object_dn(context, channel, histogram));
    calibration->transfer.offset = DARK_REFLECTANCE - calibration->transfer.gain * dark;
    calibration->quantity = N_("Reflectance without haze (DOS1)");
    bp_calibration_set_formula(calibration, "R(DN) - R(dark_DN) + 0.01; R = %s", calibration->formula);
    return true;
}

static bool has_nodata(BpPlanes reference)
{
    bool has_nan = false;
    for (size_t i = 0; i < bp_planes_get_area(reference); i++)
        has_nan |= isnan(reference.values[i]);
    return has_nan;
}

/* Counts the pixels that have a valid DN but whose result is NaN. */
static size_t count_undefined_results(const BpChannel *channel, const BpDnHistogram *histogram)
{
    const BpTransfer *transfer = &channel->calibration.transfer;
    const BpImage *raw = &channel->raw;
    BpPlanes reference = channel->span.values ? channel->span : channel->dark;
    size_t undefined_count = 0;
    for (int dn = 0; transfer->k1 > 0 && dn < BP_DN_BIN_COUNT; dn++)
        undefined_count += bp_apply_gain_and_offset(transfer, (float)dn) > 0 ? 0 : histogram->counts[dn];
    for (int y = 0, height = has_nodata(reference) ? raw->height : 0; y < height; y++)
        for (int x = 0; x < raw->width; x++)
            undefined_count +=
                isnan(bp_get_reference_row(reference, y)[x]) &&
                bp_is_valid_dn(transfer, bp_load_sample(raw->pixels, (size_t)y * raw->width + x, raw->sample));
    return undefined_count;
}

bool bp_calibrate_validate_band(BpCalibrateContext *context, int index, const BpProgressCallback *progress_callback,
                                GError **error)
{
    const BpSettings *settings = context->settings;
    BpChannel *channel = &context->channels[index];
    const BpConversion conversion = bp_channel_get_conversion(channel);
    g_autofree BpDnHistogram *histogram =
        bp_dn_histogram_compute(&conversion, channel->saturation, settings, progress_callback,
                                (double)index / context->channel_count, error);
    if (!histogram || (channel->calibration.metadata_file && !check_is_raw(channel, histogram, error)) ||
        !check_offset(context->results, channel, histogram, error))
        return false;
    if (channel->calibration.metadata_file)
        add_product_warnings(context->results, channel, histogram);
    size_t undefined_count = count_undefined_results(channel, histogram);
    if (undefined_count && !channel->calibration.metadata_file)
        bp_results_add_warning(context->results,
                               _("“%s” is missing where a reference is missing, saturated or too close to the dark "
                                 "level. Pixels: %zu."),
                               channel->source->name, undefined_count);
    channel->missing_count = bp_image_get_area(&channel->raw) - histogram->valid_count + undefined_count;
    channel->saturated_count = histogram->saturated_count;
    bool has_haze =
        bp_settings_get(settings, &bp_param_haze) == BP_HAZE_DOS1 && channel->quantity == BP_REFLECTANCE;
    return !has_haze || remove_haze(context, channel, histogram, error);
}
