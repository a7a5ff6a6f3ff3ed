/* A support vector machine with a Gaussian kernel. */
#include "filters/zones/fit.h"

/* The kernel matrix is quadratic in this, and each support vector slows every pixel. */
#define MAX_SAMPLES 2000

/* The log-odds on the margin, where a class then has a probability of 95%. */
#define MARGIN_LOG_ODDS 3

/* An SVM favours the class with more samples, and the KNN filter then lets that class absorb small ones. The odds
 * are divided by this power of the ratio of their sample counts. The whole ratio would overcorrect, since a margin
 * depends on the counts less than a posterior does. */
#define IMBALANCE_EXPONENT .25

static BpMatrix compute_kernel_matrix(const BpSolvers *solvers, BpMatrix samples)
{
    BpMatrix kernel = solvers->compute_gram_matrix(samples, true);
    for (int i = 0; i < kernel.row_count; i++)
        for (int j = 0; j < i; j++)
            bp_matrix_get_row(kernel, i)[j] = bp_matrix_get_row(kernel, j)[i] =
                exp(2 * bp_matrix_get_row(kernel, i)[j] - bp_matrix_get_row(kernel, i)[i] -
                    bp_matrix_get_row(kernel, j)[j]);
    for (int i = 0; i < kernel.row_count; i++)
        bp_matrix_get_row(kernel, i)[i] = 1;
    return kernel;
}

/* -|x - v|² = 2 v·x - |v|² - |x|². The weights hold the first two terms, and the `classify` kernel subtracts
 * |x|². */
static void store_support_vectors(BpClassifier *classifier, const BpSamples *samples, BpMatrix coefficients)
{
    const int band_count = samples->values.column_count, class_count = samples->class_count;
    classifier->weights = bp_matrix_new_zeros(samples->values.row_count, band_count + 1);
    classifier->coefficients = bp_matrix_new_zeros(samples->values.row_count, class_count);
    classifier->sizes = bp_matrix_new_zeros(1, class_count);
    int vector_count = 0;
    for (int c = 0; c < class_count; c++)
        for (int i = samples->starts[c]; i < samples->starts[c + 1]; i++) {
            const double *vector = bp_matrix_get_row(samples->values, i),
                         *sample_coefficients = bp_matrix_get_row(coefficients, i);
            if (bp_dot_product(sample_coefficients, sample_coefficients, class_count) == 0)
                continue;
            bp_add_scaled(bp_matrix_get_row(classifier->weights, vector_count), 2, vector, band_count);
            bp_matrix_get_row(classifier->weights, vector_count)[band_count] =
                -bp_dot_product(vector, vector, band_count);
            bp_add_scaled(bp_matrix_get_row(classifier->coefficients, vector_count++), MARGIN_LOG_ODDS,
                          sample_coefficients, class_count);
            classifier->sizes.values[c]++;
        }
    classifier->weights.row_count = classifier->coefficients.row_count = vector_count;
}

BpClassifier *bp_fit_svm(const BpSolvers *solvers, const BpSamples *samples, double cost, double gamma_factor)
{
    const int band_count = samples->values.column_count, class_count = samples->class_count;
    BpClassifier *classifier = bp_classifier_new(BP_METHOD_SVM, band_count, class_count);
    g_auto(BpSamples) subset = bp_samples_subsample(samples, MAX_SAMPLES);
    g_auto(BpSamples) standardised = bp_standardise_samples(classifier, &subset, sqrt(gamma_factor / band_count));
    g_auto(BpMatrix) kernel = compute_kernel_matrix(solvers, standardised.values);

    g_auto(BpMatrix) coefficients = bp_matrix_new_zeros(kernel.row_count, class_count);
    g_auto(BpMatrix) constants = bp_matrix_new_zeros(1, bp_count_class_pairs(class_count));
    solvers->fit_svm(kernel, standardised.starts, cost, coefficients, constants);
    store_support_vectors(classifier, &standardised, coefficients);
    classifier->constants = bp_matrix_new_zeros(1, constants.column_count);
    bp_add_scaled(classifier->constants.values, MARGIN_LOG_ODDS, constants.values, constants.column_count);
    for (int low = 0; low < class_count; low++)
        for (int high = low + 1; high < class_count; high++)
            classifier->constants.values[bp_get_pair_index(low, high, class_count)] +=
                IMBALANCE_EXPONENT * log((double)bp_samples_get_class(&subset, high).row_count /
                                         bp_samples_get_class(&subset, low).row_count);
    return classifier;
}
