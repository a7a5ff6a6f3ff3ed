/* Classifiers that use only the class means. Their scores are log-likelihoods under the within-class variance of
 * the samples, which gives them a confidence. */
#include "filters/zones/fit.h"

/* Keeps the odds finite for flat colours, whose variance is 0. */
#define MIN_DEVIATION 1e-4

BpSamples bp_standardise_samples(BpClassifier *classifier, const BpSamples *samples, double deviation)
{
    BpSamples standardised = bp_samples_copy(samples);
    bp_matrix_standardise(standardised.values, classifier->centre.values, classifier->scale.values, deviation);
    return standardised;
}

static double compute_mean_square(BpMatrix matrix)
{
    size_t count = (size_t)matrix.row_count * matrix.column_count;
    return bp_dot_product(matrix.values, matrix.values, (int)count) / (double)count;
}

static void scale_row(double *row, int count, double scale)
{
    for (int i = 0; i < count; i++)
        row[i] *= scale;
}

/* Initialises each class's weights with its mean, and subtracts that mean from its samples. */
static void subtract_class_means(BpClassifier *classifier, const BpSamples *samples)
{
    classifier->weights = bp_matrix_new_zeros(samples->class_count, samples->values.column_count + 1);
    for (int c = 0; c < samples->class_count; c++)
        bp_matrix_centre(bp_samples_get_class(samples, c), bp_matrix_get_row(classifier->weights, c));
}

BpClassifier *bp_fit_distance(const BpSamples *samples, bool standardises)
{
    int band_count = samples->values.column_count;
    BpClassifier *classifier = bp_classifier_new(BP_METHOD_DISTANCE, band_count, samples->class_count);
    g_auto(BpSamples) residuals =
        standardises ? bp_standardise_samples(classifier, samples, 1) : bp_samples_copy(samples);
    if (!standardises)
        bp_matrix_centre(residuals.values, classifier->centre.values);
    double total_deviation = sqrt(compute_mean_square(residuals.values));
    subtract_class_means(classifier, &residuals);

    double deviation = total_deviation > 1e-18
                           ? fmax(sqrt(compute_mean_square(residuals.values)), MIN_DEVIATION * total_deviation)
                           : 1;
    scale_row(classifier->scale.values, band_count, 1 / deviation);
    for (int c = 0; c < samples->class_count; c++) {
        double *weights = bp_matrix_get_row(classifier->weights, c);
        scale_row(weights, band_count, 1 / deviation);
        weights[band_count] = -bp_dot_product(weights, weights, band_count) / 2;
    }
    return classifier;
}

static double compute_norm(const double *row, int count)
{
    return fmax(sqrt(bp_dot_product(row, row, count)), 1e-18);
}

/* Scales each band to a root mean square of 1. Centring would make the angles depend on brightness. */
static void equalise_magnitudes(BpClassifier *classifier, BpMatrix values)
{
    g_auto(BpMatrix) squares = bp_matrix_compute_mean_squares(values);
    for (int band = 0; band < values.column_count; band++)
        classifier->scale.values[band] = squares.values[band] > 1e-36 ? 1 / sqrt(squares.values[band]) : 0;
    bp_matrix_scale_columns(values, classifier->scale.values);
}

BpClassifier *bp_fit_angle(const BpSamples *samples, bool standardises)
{
    int band_count = samples->values.column_count;
    BpClassifier *classifier = bp_classifier_new(BP_METHOD_ANGLE, band_count, samples->class_count);
    g_auto(BpSamples) scaled = bp_samples_copy(samples);
    if (standardises)
        equalise_magnitudes(classifier, scaled.values);
    g_auto(BpSamples) residuals = bp_samples_copy(&scaled);
    subtract_class_means(classifier, &residuals);

    double squares = 0;
    for (int c = 0; c < samples->class_count; c++) {
        double *direction = bp_matrix_get_row(classifier->weights, c);
        scale_row(direction, band_count, 1 / compute_norm(direction, band_count));
        for (int i = samples->starts[c]; i < samples->starts[c + 1]; i++) {
            const double *sample = bp_matrix_get_row(scaled.values, i);
            squares += 2 - 2 * bp_dot_product(sample, direction, band_count) / compute_norm(sample, band_count);
        }
    }
    double variance =
        fmax(squares / samples->values.row_count / MAX(band_count - 1, 1), MIN_DEVIATION * MIN_DEVIATION);

    /* The component common to all directions changes no odds, and would cost float precision. */
    g_auto(BpMatrix) mean_direction = bp_matrix_new_zeros(1, band_count + 1);
    bp_matrix_centre(classifier->weights, mean_direction.values);
    scale_row(classifier->weights.values, samples->class_count * (band_count + 1), 1 / variance);
    return classifier;
}
