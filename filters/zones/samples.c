#include "filters/zones/samples.h"

#include "engine/error.h"
#include "filters/common/labels.h"
#include "filters/zones/kernels.h"

#include <glib/gi18n-lib.h>

/* Stratified sampling: one pixel from each stratum, at a hashed offset to avoid aliasing with the image. */
BpMatrix bp_sample_stratified(BpBands bands, int max_count)
{
    size_t area = (size_t)bands.scene->width * bands.scene->height, stratum_count = MIN(area, (size_t)max_count);
    BpMatrix samples = bp_matrix_new_zeros((int)stratum_count, bands.count);
    samples.row_count = 0;
    for (size_t i = 0; i < stratum_count; i++) {
        size_t first = i * area / stratum_count, length = (i + 1) * area / stratum_count - first;
        size_t start = bp_hash64(i) % length;
        bool is_found = false;
        for (size_t step = 0; step < length && !is_found; step++)
            is_found = bp_bands_read(bands, first + (start + step) % length,
                                     bp_matrix_get_row(samples, samples.row_count));
        samples.row_count += is_found;
    }
    return samples;
}

static void index_classes(const BpBand *labels, int indices[BP_MAX_CLASSES + 1])
{
    for (guint i = 0; i < labels->classes->len; i++)
        indices[bp_classes_get(labels->classes, i)->number] = (int)i;
}

bool bp_count_class_pixels(BpBands bands, const BpBand *labels, size_t *counts, GError **error)
{
    int indices[BP_MAX_CLASSES + 1];
    bool is_marked[BP_MAX_CLASSES + 1] = {0};
    double values[BP_MAX_BANDS];
    const uint8_t *class_numbers = labels->image.pixels;
    index_classes(labels, indices);
    memset(counts, 0, sizeof *counts * labels->classes->len);
    for (size_t pixel = 0; pixel < bp_image_get_area(&labels->image); pixel++) {
        if (class_numbers[pixel] != labels->nodata) {
            is_marked[class_numbers[pixel]] = true;
            counts[indices[class_numbers[pixel]]] += bp_bands_read(bands, pixel, values);
        }
    }
    for (guint i = 0; i < labels->classes->len; i++) {
        const BpClass *class = bp_classes_get(labels->classes, i);
        if (!counts[i]) {
            g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                        is_marked[class->number]
                            ? _("The class “%s” marks only pixels that are missing")
                            : _("The class “%s” is empty: mark some of its pixels, or remove it"),
                        class->name);
            return false;
        }
    }
    return true;
}

static size_t sum_capped_counts(const size_t *counts, int class_count, size_t quota)
{
    size_t total = 0;
    for (int c = 0; c < class_count; c++)
        total += MIN(counts[c], quota);
    return total;
}

/* Allocates rows for each class up to a common quota, the largest whose total is at most `max_count`. */
static BpSamples allocate_samples(const size_t *counts, int class_count, int band_count, int max_count)
{
    size_t quota = 1;
    for (size_t step = 1U << 30; step; step /= 2)
        quota += sum_capped_counts(counts, class_count, quota + step) <= (size_t)max_count ? step : 0;
    BpSamples samples = {.class_count = class_count};
    for (int c = 0; c < class_count; c++)
        samples.starts[c + 1] = samples.starts[c] + (int)MIN(counts[c], quota);
    samples.values = bp_matrix_new_zeros(samples.starts[class_count], band_count);
    samples.pixels = g_new(size_t, samples.values.row_count);
    return samples;
}

/* Maps sample `index` of `count` to a row of its class. Each row keeps the last sample mapped to it. */
static void store_sample(const BpSamples *samples, int class, size_t index, size_t count, const double *values,
                         size_t pixel)
{
    BpMatrix class_rows = bp_samples_get_class(samples, class);
    int row = (int)(index * class_rows.row_count / count);
    memcpy(bp_matrix_get_row(class_rows, row), values, sizeof *values * class_rows.column_count);
    samples->pixels[samples->starts[class] + row] = pixel;
}

BpSamples bp_sample_labelled(BpBands bands, const BpBand *labels, const size_t *counts, int max_count)
{
    BpSamples samples = allocate_samples(counts, (int)labels->classes->len, bands.count, max_count);
    int indices[BP_MAX_CLASSES + 1];
    size_t seen_counts[BP_MAX_CLASSES + 1] = {0};
    double values[BP_MAX_BANDS];
    const uint8_t *class_numbers = labels->image.pixels;
    index_classes(labels, indices);
    for (size_t pixel = 0; pixel < bp_image_get_area(&labels->image); pixel++) {
        int number = class_numbers[pixel];
        if (number != labels->nodata && bp_bands_read(bands, pixel, values))
            store_sample(&samples, indices[number], seen_counts[number]++, counts[indices[number]], values, pixel);
    }
    return samples;
}

BpSamples bp_samples_subsample(const BpSamples *samples, int max_count)
{
    size_t counts[BP_MAX_CLASSES] = {0};
    for (int c = 0; c < samples->class_count; c++)
        counts[c] = bp_samples_get_class(samples, c).row_count;
    BpSamples subset = allocate_samples(counts, samples->class_count, samples->values.column_count, max_count);
    for (int c = 0; c < samples->class_count; c++)
        for (size_t i = 0; i < counts[c]; i++)
            store_sample(&subset, c, i, counts[c], bp_matrix_get_row(bp_samples_get_class(samples, c), (int)i),
                         samples->pixels ? samples->pixels[samples->starts[c] + i] : 0);
    return subset;
}
