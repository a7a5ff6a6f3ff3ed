/* Classes as Gaussians with equal priors: each with its own covariance, or all with a pooled one. */
#include "filters/zones/fit.h"

/* For standardised features: a variance below SINGULAR_VARIANCE counts as zero, and is replaced by
 * FALLBACK_VARIANCE. */
#define SINGULAR_VARIANCE 1e-10
#define FALLBACK_VARIANCE 1e-4

#define SAMPLES_PER_FEATURE 2 /* with fewer, the covariance estimate is mostly noise */
#define MAX_COMPONENTS 30

/* Projects onto the leading principal components if there are more than `max_features` bands, or if the bands are
 * linearly dependent. */
static void reduce_dimensions(const BpSolvers *solvers, BpClassifier *classifier, BpSamples *samples,
                              int max_features)
{
    const int band_count = samples->values.column_count;
    g_auto(BpMatrix) eigenvectors = solvers->compute_gram_matrix(samples->values, false);
    g_auto(BpMatrix) eigenvalues = solvers->diagonalise(eigenvectors);
    int component_count = 1;
    while (component_count < MIN(max_features, band_count) &&
           eigenvalues.values[band_count - 1 - component_count] > SINGULAR_VARIANCE * samples->values.row_count)
        component_count++;
    if (component_count == band_count)
        return;

    BpMatrix leading = bp_matrix_get_rows(eigenvectors, band_count - component_count, component_count);
    classifier->projection = bp_matrix_new_zeros(component_count, band_count + 1);
    for (int row = 0; row < component_count; row++)
        bp_add_scaled(bp_matrix_get_row(classifier->projection, row), 1, bp_matrix_get_row(leading, row),
                      band_count);
    g_auto(BpMatrix) unprojected = samples->values;
    samples->values = solvers->multiply_transposed(unprojected, leading);
}

typedef struct {
    BpSamples residuals; /* each sample's features minus the mean of its class */
    BpMatrix means, pooled;
} Moments;

static void moments_clear(Moments *moments)
{
    bp_samples_clear(&moments->residuals);
    bp_matrix_clear(&moments->means);
    bp_matrix_clear(&moments->pooled);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Moments, moments_clear)

static BpMatrix compute_covariance(const BpSolvers *solvers, BpMatrix residuals, int mean_count)
{
    BpMatrix covariance = solvers->compute_gram_matrix(residuals, false);
    for (int i = 0; i < covariance.row_count * covariance.column_count; i++)
        covariance.values[i] /= MAX(residuals.row_count - mean_count, 1);
    return covariance;
}

/* `sample_count` is the number of samples behind each covariance that the method estimates. */
static Moments compute_moments(const BpSolvers *solvers, BpClassifier *classifier, const BpSamples *samples,
                               int sample_count)
{
    int band_count = samples->values.column_count;
    Moments moments = {bp_standardise_samples(classifier, samples, 1)};
    reduce_dimensions(solvers, classifier, &moments.residuals,
                      sample_count >= SAMPLES_PER_FEATURE * band_count
                          ? band_count
                          : CLAMP(sample_count / SAMPLES_PER_FEATURE, 3, MAX_COMPONENTS));
    moments.means = bp_matrix_new_zeros(samples->class_count, moments.residuals.values.column_count);
    for (int c = 0; c < samples->class_count; c++)
        bp_matrix_centre(bp_samples_get_class(&moments.residuals, c), bp_matrix_get_row(moments.means, c));
    moments.pooled = compute_covariance(solvers, moments.residuals.values, samples->class_count);
    return moments;
}

typedef struct {
    double log_determinant;
    bool is_singular;
} Whitening;

/* Replaces the covariance `matrix` by its whitening transform. */
static Whitening compute_whitening(const BpSolvers *solvers, BpMatrix matrix)
{
    g_auto(BpMatrix) variances = solvers->diagonalise(matrix);
    Whitening whitening = {0, variances.values[0] < SINGULAR_VARIANCE};
    for (int row = 0; row < matrix.row_count; row++) {
        double variance = variances.values[row] < SINGULAR_VARIANCE ? FALLBACK_VARIANCE : variances.values[row];
        whitening.log_determinant += log(variance);
        for (int column = 0; column < matrix.column_count; column++)
            bp_matrix_get_row(matrix, row)[column] /= sqrt(variance);
    }
    return whitening;
}

BpClassifier *bp_fit_lda(const BpSolvers *solvers, const BpSamples *samples)
{
    BpClassifier *classifier = bp_classifier_new(BP_METHOD_LDA, samples->values.column_count, samples->class_count);
    g_auto(Moments) moments =
        compute_moments(solvers, classifier, samples, samples->values.row_count - samples->class_count);
    const int feature_count = moments.means.column_count;
    compute_whitening(solvers, moments.pooled);
    g_auto(BpMatrix) whitened_means = solvers->multiply_transposed(moments.means, moments.pooled);

    classifier->weights = bp_matrix_new_zeros(samples->class_count, feature_count + 1);
    for (int c = 0; c < samples->class_count; c++) {
        double *weights = bp_matrix_get_row(classifier->weights, c), *mean = bp_matrix_get_row(whitened_means, c);
        for (int k = 0; k < feature_count; k++)
            bp_add_scaled(weights, mean[k], bp_matrix_get_row(moments.pooled, k), feature_count);
        weights[feature_count] = -bp_dot_product(mean, mean, feature_count) / 2;
    }
    return classifier;
}

/* A singular covariance, or one from too few samples, is shrunk halfway towards the pooled covariance. */
static BpMatrix whiten_class(const BpSolvers *solvers, BpClassifier *classifier, const Moments *moments, int class)
{
    BpMatrix residuals = bp_samples_get_class(&moments->residuals, class);
    g_auto(BpMatrix) class_covariance = compute_covariance(solvers, residuals, 1);
    BpMatrix transform = bp_matrix_copy(class_covariance);
    Whitening whitening = compute_whitening(solvers, transform);
    if (whitening.is_singular || residuals.row_count < SAMPLES_PER_FEATURE * residuals.column_count) {
        for (int i = 0; i < class_covariance.row_count * class_covariance.column_count; i++)
            transform.values[i] = (class_covariance.values[i] + moments->pooled.values[i]) / 2;
        whitening = compute_whitening(solvers, transform);
        classifier->first_regularised_class =
            classifier->first_regularised_class ? classifier->first_regularised_class : class + 1;
    }
    classifier->constants.values[class] = -whitening.log_determinant / 2;
    solvers->triangularise(transform);
    return transform;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int get_median_class_size(const BpSamples *samples)
{
    int sizes[BP_MAX_CLASSES];
    for (int c = 0; c < samples->class_count; c++)
        sizes[c] = bp_samples_get_class(samples, c).row_count;
    qsort(sizes, samples->class_count, sizeof *sizes, compare_ints);
    return sizes[samples->class_count / 2];
}

BpClassifier *bp_fit_likelihood(const BpSolvers *solvers, const BpSamples *samples)
{
    BpClassifier *classifier =
        bp_classifier_new(BP_METHOD_LIKELIHOOD, samples->values.column_count, samples->class_count);
    g_auto(Moments) moments = compute_moments(solvers, classifier, samples, get_median_class_size(samples));
    const int feature_count = moments.means.column_count;
    classifier->weights = bp_matrix_new_zeros(samples->class_count * feature_count, feature_count + 1);
    classifier->sizes = bp_matrix_new_zeros(1, samples->class_count);
    classifier->constants = bp_matrix_new_zeros(1, samples->class_count);
    for (int c = 0; c < samples->class_count; c++) {
        g_auto(BpMatrix) transform = whiten_class(solvers, classifier, &moments, c);
        classifier->sizes.values[c] = feature_count;
        for (int k = 0; k < feature_count; k++) {
            double *weights = bp_matrix_get_row(classifier->weights, c * feature_count + k);
            bp_add_scaled(weights, 1 / G_SQRT2, bp_matrix_get_row(transform, k), feature_count);
            weights[feature_count] = -bp_dot_product(weights, bp_matrix_get_row(moments.means, c), feature_count);
        }
    }
    return classifier;
}
