/* Classes as boxes: an inclusive low and high limit in each band. */
#include "filters/common/labels.h"
#include "filters/zones/fit.h"

#include <glib/gi18n-lib.h>

static BpClassifier *create_box_classifier(int box_count, int band_count)
{
    BpClassifier *classifier = bp_classifier_new(BP_METHOD_RANGE, band_count, box_count + 1);
    classifier->constants = bp_matrix_new_zeros(1, 2 * box_count * band_count);
    return classifier;
}

BpClassifier *bp_fit_range(BpBands bands, const BpBand *labels, const BpInterval *ranges)
{
    const int band_count = bands.count;
    BpInterval fences[BP_MAX_BANDS];
    for (int band = 0; band < band_count; band++)
        fences[band] = bp_get_fences(ranges[band]);
    BpClassifier *classifier = create_box_classifier((int)labels->classes->len, band_count);
    double *boxes[BP_MAX_CLASSES + 1] = {0}, values[BP_MAX_BANDS];
    for (int i = 0; i < classifier->constants.column_count; i++)
        classifier->constants.values[i] = i % 2 ? -INFINITY : INFINITY;
    for (guint c = 0; c < labels->classes->len; c++)
        boxes[bp_classes_get(labels->classes, c)->number] = classifier->constants.values + 2 * c * band_count;

    const uint8_t *class_numbers = labels->image.pixels;
    for (size_t pixel = 0; pixel < bp_image_get_area(&labels->image); pixel++) {
        double *limits = boxes[class_numbers[pixel]];
        if (!limits || !bp_bands_read(bands, pixel, values))
            continue;
        for (int band = 0; band < band_count; band++, limits += 2) {
            if (!bp_interval_contains(fences[band], values[band]))
                continue;
            limits[0] = MIN(limits[0], values[band]);
            limits[1] = MAX(limits[1], values[band]);
        }
    }
    return classifier;
}

BpClassifier *bp_range_new_from_limits(const GArray *limits, BpBands bands, GError **error)
{
    if (limits->len != 2 && (int)limits->len != 2 * bp_scene_get_band_count(bands.scene)) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("limits has %u numbers, and takes a low and a high one, once or for each of the %d bands"),
                    limits->len, bp_scene_get_band_count(bands.scene));
        return nullptr;
    }
    g_autoptr(BpClassifier) classifier = create_box_classifier(1, bands.count);
    double *box = classifier->constants.values;
    for (int i = 0; i < 2 * bands.count; i++) {
        int index = bands.items[i / 2].index;
        double limit = g_array_index(limits, double, (2 * index + i % 2) % limits->len);
        box[i] = CLAMP(limit, -BP_MAX_BAND_MAGNITUDE, BP_MAX_BAND_MAGNITUDE);
        if (i % 2 && box[i] < box[i - 1]) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                        _("The low limit of band %d, %g, is above its high one, %g"), index + 1, box[i - 1],
                        box[i]);
            return nullptr;
        }
    }
    return g_steal_pointer(&classifier);
}

/* The scan ends as soon as the values so far show that the limits can be met. */
static bool check_band_limits(const BpInputBand *input, float low, float high, GError **error)
{
    BpInterval stored = {INFINITY, -INFINITY};
    bool admits_integer = ceilf(low) <= high, has_fraction = false;
    for (size_t pixel = 0; pixel < bp_image_get_area(&input->band->image); pixel++) {
        double value = bp_input_band_read(input, pixel);
        if (isnan(value))
            continue;
        stored = (BpInterval){MIN(stored.low, value), MAX(stored.high, value)};
        has_fraction |= !admits_integer && value != floor(value);
        if ((float)stored.low <= high && (float)stored.high >= low && (admits_integer || has_fraction))
            return true;
    }
    if (stored.low > stored.high) /* all pixels are missing, and so is the map */
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                admits_integer || has_fraction
                    ? _("No pixel can meet the limits %g:%g: “%s” stores values from %g to %g. To accept an empty "
                        "zone, set “check-range” to false")
                    : _("No pixel can meet the limits %g:%g: “%s” stores whole numbers from %g to %g. To accept an "
                        "empty zone, set “check-range” to false"),
                low, high, input->band->name, stored.low, stored.high);
    return false;
}

bool bp_range_check_limits(const BpClassifier *classifier, BpBands bands, GError **error)
{
    const double *limits = classifier->constants.values;
    for (int i = 0; i < bands.count; i++, limits += 2)
        if (!check_band_limits(&bands.items[i], (float)limits[0], (float)limits[1], error))
            return false;
    return true;
}
