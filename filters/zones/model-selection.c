/* Model selection by cross-validation. */
#include "filters/zones/fit.h"
#include "filters/zones/predict.h"
#include "filters/zones/spatial.h"

#include <glib/gi18n-lib.h>

#define FOLD_COUNT 3
#define MAX_SAMPLES 2400
#define MIN_IMPROVEMENT .005 /* by which a later candidate must be more accurate */

typedef struct {
    BpMethod method;
    double cost, gamma_factor;
    bool is_denoised; /* fitted to the samples of bp_samples_denoise() */
} Candidate;

/* In order of preference: the first are fast, and their confidence is best calibrated. The KNN filter averages out
 * noise, so an SVM does better if it has not overfitted the noise of its samples. */
static const Candidate candidates[] = {
    {BP_METHOD_LIKELIHOOD},  {BP_METHOD_LDA},        {BP_METHOD_SVM, 100, 1, true},
    {BP_METHOD_SVM, 100, 1}, {BP_METHOD_SVM, 10, 4}, {BP_METHOD_DISTANCE},
    {BP_METHOD_ANGLE},
};

typedef struct {
    BpSettings cpu_settings; /* so that the choice does not depend on the device */
    const BpSolvers *solvers;
    bool standardises;
    BpSamples samples, denoised;
    bool is_contiguous[BP_MAX_CLASSES];
} ModelSelection;

static BpClassifier *fit_candidate(const ModelSelection *selection, const Candidate *candidate,
                                   const BpSamples *samples)
{
    const BpSolvers *solvers = selection->solvers;
    switch (candidate->method) {
    case BP_METHOD_LIKELIHOOD:
        return bp_fit_likelihood(solvers, samples);
    case BP_METHOD_LDA:
        return bp_fit_lda(solvers, samples);
    case BP_METHOD_SVM:
        return bp_fit_svm(solvers, samples, candidate->cost, candidate->gamma_factor);
    case BP_METHOD_DISTANCE:
        return bp_fit_distance(samples, selection->standardises);
    default:
        return bp_fit_angle(samples, selection->standardises);
    }
}

/* A fold is one run of a contiguous class, since adjacent pixels of a brush stroke are correlated. Scattered
 * samples alternate between folds, which then all cover the class's whole area, as the final fit does. The only
 * sample of a class is in no fold. */
static bool is_in_fold(const ModelSelection *selection, int class, int row, int fold)
{
    int count = bp_samples_get_class(&selection->samples, class).row_count,
        index = row - selection->samples.starts[class];
    return count > 1 && (selection->is_contiguous[class] ? index * FOLD_COUNT / count : index % FOLD_COUNT) == fold;
}

static BpSamples extract_fold(const ModelSelection *selection, const BpSamples *samples, int fold, bool is_held_out)
{
    BpSamples subset = {bp_matrix_new_zeros(samples->values.row_count, samples->values.column_count),
                        samples->class_count};
    subset.values.row_count = 0;
    for (int c = 0; c < samples->class_count; c++) {
        for (int row = samples->starts[c]; row < samples->starts[c + 1]; row++)
            if (is_in_fold(selection, c, row, fold) == is_held_out)
                bp_add_scaled(bp_matrix_get_row(subset.values, subset.values.row_count++), 1,
                              bp_matrix_get_row(samples->values, row), subset.values.column_count);
        subset.starts[c + 1] = subset.values.row_count;
    }
    return subset;
}

typedef struct {
    const BpClassifier *classifier;
    const BpSamples *samples;
    int correct_count;
} Validation;

/* Classifies the samples as an image of one row, and counts the correct predictions. */
static void run_validation(BpJob *job, void *data)
{
    Validation *validation = data;
    BpMatrix values = validation->samples->values;
    BpPlanes planes = bp_job_allocate_planes(job, values.row_count, 1, values.column_count);
    BpPrediction prediction = {bp_job_allocate_image(job, (BpImage){values.row_count, 1, 1})};
    if (bp_job_has_failed(job))
        return;

    BpDeviceBand device_bands[BP_MAX_BANDS];
    for (int band = 0; band < values.column_count; band++) {
        device_bands[band] = (BpDeviceBand){bp_planes_get_row(planes, band, 0), BP_F32, NAN, NAN};
        for (int row = 0; row < values.row_count; row++)
            bp_planes_get_row(planes, band, 0)[row] = (float)bp_matrix_get_row(values, row)[band];
    }
    bp_predict(job, validation->classifier, (BpDeviceBands){device_bands, values.column_count, values.row_count, 1},
               bp_import_class_numbers(job, nullptr, validation->samples->class_count), prediction,
               (BpProgressRange){0});
    for (int c = 0; c < validation->samples->class_count && !bp_job_has_failed(job); c++)
        for (int row = validation->samples->starts[c]; row < validation->samples->starts[c + 1]; row++)
            validation->correct_count += ((const uint8_t *)prediction.labels.pixels)[row] == c + 1;
}

/* Returns the accuracy on the held-out folds, or NaN with an error. */
static double cross_validate(const ModelSelection *selection, const Candidate *candidate,
                             const BpProgressCallback *progress_callback, GError **error)
{
    int correct_count = 0, count = 0;
    for (int fold = 0; fold < FOLD_COUNT; fold++) {
        g_auto(BpSamples) training_set = extract_fold(
            selection, candidate->is_denoised ? &selection->denoised : &selection->samples, fold, false);
        g_auto(BpSamples) validation_set = extract_fold(selection, &selection->samples, fold, true);
        if (!validation_set.values.row_count)
            continue;
        g_autoptr(BpClassifier) classifier = fit_candidate(selection, candidate, &training_set);
        Validation validation = {classifier, &validation_set};
        if (!bp_run_work(&selection->cpu_settings, &(BpWork){run_validation, &validation}, progress_callback,
                         &(BpRunStats){0}, error))
            return NAN;
        correct_count += validation.correct_count;
        count += validation_set.values.row_count;
    }
    return (double)correct_count / MAX(count, 1);
}

static void add_candidate_row(BpTable *table, const Candidate *candidate, double accuracy)
{
    const char *name = bp_methods[candidate->method].name;
    g_autofree char *text = candidate->cost
                                ? g_strdup_printf(candidate->is_denoised ? _("%s (cost %g, sharpness %g, denoised)")
                                                                         : _("%s (cost %g, sharpness %g)"),
                                                  name, candidate->cost, candidate->gamma_factor)
                                : g_strdup(name);
    bp_table_add_row(table, text);
    bp_table_add_number(table, "%.1f", 100 * accuracy);
}

/* A later candidate must be better by more than the standard error. */
static const Candidate *select_candidate(const ModelSelection *selection, BpMethod method, BpResults *results,
                                         const BpProgressCallback *progress_callback, GError **error)
{
    BpTable *table = bp_table_new(_("Cross-validation"));
    bp_table_add_row(table, _("Method"));
    bp_table_add_text(table, _("Right (%)"));
    g_ptr_array_add(results->tables, table);

    const Candidate *best = nullptr;
    double accuracy_threshold = -1;
    for (const Candidate *candidate = candidates;
         candidate < candidates + G_N_ELEMENTS(candidates) && accuracy_threshold < 1; candidate++) {
        bool can_be_svm = selection->samples.class_count <= BP_MAX_SVM_CLASSES;
        if (method == BP_METHOD_AUTO ? candidate->method == BP_METHOD_SVM && !can_be_svm
                                     : candidate->method != method)
            continue;
        double accuracy = cross_validate(selection, candidate, progress_callback, error);
        if (isnan(accuracy))
            return nullptr;
        add_candidate_row(table, candidate, accuracy);
        if (accuracy > accuracy_threshold) {
            best = candidate;
            accuracy_threshold =
                accuracy +
                fmax(sqrt(accuracy * (1 - accuracy) / selection->samples.values.row_count), MIN_IMPROVEMENT);
        }
    }
    return best;
}

BpClassifier *bp_fit_best(const BpTrainingContext *context, BpMethod method, const BpSamples *samples,
                          GError **error)
{
    ModelSelection selection = {*context->settings, bp_solvers_open(error),
                                bp_settings_get(context->settings, &bp_param_standardise) != 0};
    if (!selection.solvers)
        return nullptr;
    if (method != BP_METHOD_AUTO && method != BP_METHOD_SVM)
        return fit_candidate(&selection, &(Candidate){method}, samples);

    bp_settings_set(&selection.cpu_settings, &bp_param_device, BP_DEVICE_CPU, nullptr);
    g_auto(BpSamples) subset = selection.samples = bp_samples_subsample(samples, MAX_SAMPLES);
    g_auto(BpSamples) denoised = selection.denoised = bp_samples_denoise(&subset, context->bands);
    for (int c = 0; c < subset.class_count; c++)
        selection.is_contiguous[c] = bp_class_is_contiguous(&subset, c, context->training);
    const Candidate *best =
        select_candidate(&selection, method, context->results, context->progress_callback, error);
    return best ? fit_candidate(&selection, best, best->is_denoised ? &denoised : samples) : nullptr;
}
