#include "filters/knn/guide.h"

#define MAX_GUIDE_VALUES (1 << 23)
#define MAX_GUIDE_PIXELS (1 << 18)
#define MAX_ITERATIONS 60
#define SINGLE_BAND_PIXELS 4096
#define GUIDE_TRIMMING ((BpTrimming){.tail = .02, .ignores_maximum = true})

static int find_max_norm_row(BpMatrix matrix)
{
    int max_row = 0;
    double max_squared_norm = 0;
    for (int i = 0; i < matrix.row_count; i++) {
        double squared_norm =
            bp_dot_product(bp_matrix_get_row(matrix, i), bp_matrix_get_row(matrix, i), matrix.column_count);
        max_row = squared_norm > max_squared_norm ? i : max_row;
        max_squared_norm = MAX(squared_norm, max_squared_norm);
    }
    return max_row;
}

/* Uses power iteration. That converges slowly only if two eigenvalues are nearly equal, and then any combination of
 * their eigenvectors will do. */
static void find_principal_axis(BpMatrix pixels, double *axis)
{
    const int band_count = pixels.column_count;
    g_auto(BpMatrix) next = bp_matrix_copy(bp_matrix_get_rows(pixels, find_max_norm_row(pixels), 1));
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double length = sqrt(bp_dot_product(next.values, next.values, band_count));
        if (length == 0 || bp_dot_product(next.values, axis, band_count) / length > 1 - 1e-12)
            return;
        for (int band = 0; band < band_count; band++) {
            axis[band] = next.values[band] / length;
            next.values[band] = 0;
        }
        for (int i = 0; i < pixels.row_count; i++)
            bp_add_scaled(next.values, bp_dot_product(bp_matrix_get_row(pixels, i), axis, band_count),
                          bp_matrix_get_row(pixels, i), band_count);
    }
}

/* Fits the projection, and returns the pixels' values under it as one column. */
static BpMatrix fit_projection(BpClassifier *classifier, BpMatrix pixels, bool standardises)
{
    if (standardises) {
        bp_clamp_outliers(pixels, GUIDE_TRIMMING);
        bp_matrix_standardise(pixels, classifier->centre.values, classifier->scale.values, 1);
    } else {
        bp_matrix_centre(pixels, classifier->centre.values);
    }
    classifier->projection = bp_matrix_new_zeros(1, pixels.column_count + 1);
    double *axis = classifier->projection.values, axis_sum = 0;
    if (pixels.row_count)
        find_principal_axis(pixels, axis);

    /* Orients the axis towards bright pixels, so that saturation is the highest value. */
    for (int band = 0; band < pixels.column_count; band++)
        axis_sum += axis[band];
    for (int band = 0; axis_sum < 0 && band < pixels.column_count; band++)
        axis[band] = -axis[band];
    BpMatrix component = bp_matrix_new_zeros(pixels.row_count, 1);
    for (int row = 0; row < pixels.row_count; row++)
        component.values[row] = bp_dot_product(bp_matrix_get_row(pixels, row), axis, pixels.column_count);
    return component;
}

BpGuide bp_guide_fit(BpBands bands, bool standardises)
{
    BpClassifier *projection = bp_classifier_new(BP_METHOD_AUTO, bands.count, 0);
    int max_pixels = bands.count == 1 ? SINGLE_BAND_PIXELS : MIN(MAX_GUIDE_VALUES / bands.count, MAX_GUIDE_PIXELS);
    g_auto(BpMatrix) pixels = bp_sample_stratified(bands, max_pixels);
    g_auto(BpMatrix) values =
        bands.count == 1 ? bp_matrix_copy(pixels) : fit_projection(projection, pixels, standardises);
    return (BpGuide){projection, bp_find_fences(values, 0, GUIDE_TRIMMING)};
}

void bp_guide_clear(BpGuide *guide)
{
    g_clear_pointer(&guide->projection, bp_classifier_free);
}
