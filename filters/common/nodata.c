#include "filters/common/nodata.h"

#include "engine/error.h"
#include "filters/common/range.h"

#include <glib/gi18n-lib.h>

const BpParam bp_param_nodata = {
    .name = "nodata",
    .label = N_("No data"),
    .help = N_("The number that marks a missing pixel, or one for each band. Empty takes what the file says"),
    .type = BP_PARAM_TEXT,
    .advanced = true,
};

/* Conventional fill values, from the highest down. */
static const float common_fills[] = {-999,   -999.25f, -999.9f,   -999.99f, -8888,
                                     -9999,  -9999.9f, -9999.99f, -28672,   -32767,
                                     -32768, -99999,   -999999,   -9999999, (float)INT32_MIN};

/* Any value of this magnitude can be a fill: formats use 1e20, 9.97e36, the lowest float and others. */
static constexpr float HUGE_FILL = 1e20f;
static constexpr float MIN_HUGE_FILL_RATIO = 1e6f; /* of such a fill to the data */

/* A memory-bound pre-check that rules out most bands. The loop vectorises on every processor. */
static bool may_have_fill(const float *samples, size_t count)
{
    int has_candidate = 0;
    for (size_t i = 0; i < count; i++)
        has_candidate |= (samples[i] <= common_fills[0]) | (samples[i] >= HUGE_FILL);
    return has_candidate;
}

/* The range of the finite samples that differ from `excluded`. */
static BpRange find_range(const float *samples, size_t count, float excluded)
{
    BpRange range = {0};
    for (size_t i = 0; i < count; i++)
        bp_range_include(&range, samples[i], bp_is_finite(samples[i]) & (samples[i] != excluded));
    return range;
}

/* The comparisons are negated so that they hold for a band without other values, whose range is NaN. */
static bool is_fill(const float *samples, size_t count, float extreme)
{
    bool is_common = false;
    for (size_t i = 0; i < G_N_ELEMENTS(common_fills); i++)
        is_common |= extreme == common_fills[i];
    if (!is_common && !(fabsf(extreme) >= HUGE_FILL))
        return false;

    BpRange data = find_range(samples, count, extreme);
    float nearest = extreme < 0 ? bp_range_get_low(data) : bp_range_get_high(data);
    if (!is_common)
        return !(nearest / extreme > 1 / MIN_HUGE_FILL_RATIO);
    bool is_signed_mask = extreme == INT16_MIN && nearest == INT16_MAX;
    return !(nearest < extreme / 2) && !is_signed_mask;
}

double bp_band_detect_fill(const BpBand *band)
{
    const float *samples = band->image.pixels;
    size_t count = bp_image_get_area(&band->image);
    if (band->image.sample != BP_F32 || !may_have_fill(samples, count))
        return NAN;
    BpRange range = find_range(samples, count, NAN);
    float low = bp_range_get_low(range), high = bp_range_get_high(range);
    return is_fill(samples, count, low) ? low : is_fill(samples, count, high) ? high : NAN;
}

double bp_band_get_nodata(const BpBand *band)
{
    return isnan(band->nodata) ? bp_band_detect_fill(band) : band->nodata;
}

double *bp_scene_get_band_nodata(const BpScene *scene)
{
    double *nodata = g_new(double, bp_scene_get_band_count(scene));
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        nodata[i] = bp_band_get_nodata(bp_scene_get_band(scene, i));
    return nodata;
}

double *bp_resolve_band_nodata(const BpSettings *settings, const BpScene *scene, GError **error)
{
    g_autoptr(GArray) requested = bp_settings_get_numbers(settings, &bp_param_nodata, error);
    if (!requested)
        return nullptr;
    if (requested->len > 1 && requested->len != scene->bands->len) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("nodata has %u numbers, and takes one, or one for each of the %d bands"), requested->len,
                    bp_scene_get_band_count(scene));
        return nullptr;
    }
    if (requested->len == 0)
        return bp_scene_get_band_nodata(scene);
    double *nodata = g_new(double, scene->bands->len);
    for (guint i = 0; i < scene->bands->len; i++)
        nodata[i] = g_array_index(requested, double, i % requested->len);
    return nodata;
}
