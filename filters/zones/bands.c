#include "filters/zones/bands.h"

#include "filters/calibrate/sensors/product.h"
#include "filters/zones/kernels.h"

#include <glib/gi18n-lib.h>

BpBands bp_bands_new(const BpScene *scene, const double *nodata)
{
    BpBands bands = {scene, bp_scene_get_band_count(scene), g_new(BpInputBand, bp_scene_get_band_count(scene))};
    for (int i = 0; i < bands.count; i++)
        bands.items[i] = (BpInputBand){bp_scene_get_band(scene, i), i, nodata[i], NAN};
    return bands;
}

void bp_bands_clear(BpBands *bands)
{
    g_clear_pointer(&bands->items, g_free);
}

void bp_bands_detect_fill(BpBands bands, BpResults *results)
{
    for (BpInputBand *input = bands.items; input < bands.items + bands.count; input++) {
        /* A negative or NaN `nodata` comes from bp_band_detect_fill(), or is the fill value itself. */
        if (bp_band_has_product_fill(input->band, results->dependencies))
            input->fill = 0;
        else if (input->nodata >= 0)
            input->fill = bp_band_detect_fill(input->band);
    }
}

double bp_input_band_read(const BpInputBand *input, size_t pixel)
{
    double value = bp_band_get_value(input->band, pixel, input->nodata);
    return fabs(value) <= BP_MAX_BAND_MAGNITUDE && value != input->fill ? value : NAN;
}

bool bp_bands_read(BpBands bands, size_t pixel, double *values)
{
    for (int i = 0; i < bands.count; i++) {
        values[i] = bp_input_band_read(&bands.items[i], pixel);
        if (isnan(values[i]))
            return false;
    }
    return true;
}

bool bp_input_band_is_bad(const BpInputBand *input)
{
    if (bp_band_is_flagged_bad(input->band))
        return true;
    /* The search starts in the middle, since a scene's fill is at its borders. */
    for (size_t area = bp_image_get_area(&input->band->image), i = 0; i < area; i++)
        if (!isnan(bp_input_band_read(input, (area / 2 + i) % area)))
            return false;
    return true;
}

void bp_bands_remove_bad(BpBands *bands, BpResults *results)
{
    const BpBand *first_bad = nullptr;
    int good_count = 0;
    for (int i = 0; i < bands->count; i++) {
        if (!bp_input_band_is_bad(&bands->items[i]))
            bands->items[good_count++] = bands->items[i];
        else if (!first_bad)
            first_bad = bands->items[i].band;
    }
    if (!first_bad || good_count == 0)
        return;
    bp_results_add_warning(
        results, _("Bands that are flagged as bad or have no valid pixel are skipped: %d of %d, such as “%s”."),
        bands->count - good_count, bands->count, first_bad->name);
    bands->count = good_count;
}
