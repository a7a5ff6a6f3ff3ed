#include "filters/zones/spatial.h"

#include <math.h>

static constexpr int MAX_ADJACENT_PIXELS = 8;
static constexpr int AVERAGED_NEIGHBOURS = 2;
static constexpr double MIN_CONTIGUOUS_FRACTION = .9;

/* Fills `adjacent` with the indices of the pixels around `pixel`, and returns their count. */
static int list_adjacent_pixels(size_t *adjacent, size_t pixel, const BpImage *image)
{
    int x = (int)(pixel % image->width), y = (int)(pixel / image->width), count = 0;
    for (int row = MAX(y - 1, 0); row <= MIN(y + 1, image->height - 1); row++)
        for (int column = MAX(x - 1, 0); column <= MIN(x + 1, image->width - 1); column++)
            if (row != y || column != x)
                adjacent[count++] = (size_t)row * image->width + column;
    return count;
}

/* Fills `scale` with the inverse of each band's standard deviation. Returns the mean squared distance between two
 * samples of one class under that scale. */
static double measure_within_class_distance(const BpSamples *samples, double *scale)
{
    g_auto(BpSamples) residuals = bp_samples_copy(samples);
    BpMatrix values = residuals.values;
    bp_matrix_standardise(values, (double[BP_MAX_BANDS]){0}, scale, 1);
    for (int c = 0; c < samples->class_count; c++)
        bp_matrix_centre(bp_samples_get_class(&residuals, c), (double[BP_MAX_BANDS]){0});
    return 2 * bp_dot_product(values.values, values.values, values.row_count * values.column_count) /
           values.row_count;
}

static double compute_squared_distance(const double *a, const double *b, const double *scale, int band_count)
{
    double sum = 0;
    for (int band = 0; band < band_count; band++)
        sum += pow((a[band] - b[band]) * scale[band], 2);
    return sum;
}

static void denoise_sample(double *sample, size_t pixel, BpBands bands, const double *scale, double max_distance)
{
    size_t adjacent[MAX_ADJACENT_PIXELS];
    double values[MAX_ADJACENT_PIXELS][BP_MAX_BANDS], distances[MAX_ADJACENT_PIXELS] = {0};
    int adjacent_count = list_adjacent_pixels(adjacent, pixel, &bands.items->band->image);
    for (int i = 0; i < adjacent_count; i++)
        distances[i] = bp_bands_read(bands, adjacent[i], values[i])
                           ? compute_squared_distance(sample, values[i], scale, bands.count)
                           : INFINITY;

    int term_count = 1;
    for (; term_count <= MIN(AVERAGED_NEIGHBOURS, adjacent_count); term_count++) {
        int nearest = 0;
        for (int i = 1; i < adjacent_count; i++)
            nearest = distances[i] < distances[nearest] ? i : nearest;
        if (distances[nearest] > max_distance)
            break;
        bp_add_scaled(sample, 1, values[nearest], bands.count);
        distances[nearest] = INFINITY;
    }
    for (int band = 0; band < bands.count; band++)
        sample[band] /= term_count;
}

BpSamples bp_samples_denoise(const BpSamples *samples, BpBands bands)
{
    double scale[BP_MAX_BANDS], max_distance = measure_within_class_distance(samples, scale);
    BpSamples denoised = bp_samples_copy(samples);
    for (int row = 0; row < denoised.values.row_count; row++)
        denoise_sample(bp_matrix_get_row(denoised.values, row), samples->pixels[row], bands, scale, max_distance);
    return denoised;
}

/* A pixel of a stroke or an area has at least two adjacent pixels with its label. */
bool bp_class_is_contiguous(const BpSamples *samples, int class, const BpBand *labels)
{
    const uint8_t *class_numbers = labels->image.pixels;
    int contiguous_count = 0;
    for (int row = samples->starts[class]; row < samples->starts[class + 1]; row++) {
        size_t adjacent[MAX_ADJACENT_PIXELS], pixel = samples->pixels[row];
        int same_count = 0;
        for (int i = list_adjacent_pixels(adjacent, pixel, &labels->image); i-- > 0;)
            same_count += class_numbers[adjacent[i]] == class_numbers[pixel];
        contiguous_count += same_count >= 2;
    }
    return contiguous_count >= MIN_CONTIGUOUS_FRACTION * bp_samples_get_class(samples, class).row_count;
}
