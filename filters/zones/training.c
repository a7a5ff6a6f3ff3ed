#include "filters/zones/training.h"

#include "filters/common/labels.h"
#include "filters/zones/fit.h"
#include "filters/zones/transfer.h"

#include <glib/gi18n-lib.h>

/* A covariance costs the sample count times the squared band count; these limit it to about a second. */
#define MAX_COVARIANCE_PRODUCTS 2e9
#define MAX_SAMPLE_VALUES 2e7

/* Likewise for one iteration of k-means. */
#define MAX_CLUSTER_PRODUCTS 2e6
#define MIN_PIXELS_PER_CLUSTER 40

/* The size of the sample from which the bands' ranges are estimated. */
#define RANGE_SAMPLES 1024
#define MAX_BOX_SAMPLES 16384 /* likewise for the classes of `range` */

#define INSIDE_COLOUR 0xe8543c
#define OUTSIDE_COLOUR 0x404040

static bool is_enabled(const BpTrainingContext *context, const BpParam *param)
{
    return bp_settings_get(context->settings, param) != 0;
}

static BpClassifier *load_classifier(BpTrainingContext *context, GError **error)
{
    g_autoptr(BpClassifier) classifier =
        bp_classifier_load(bp_settings_get_text(context->settings, &bp_param_classifier), error);
    if (!classifier ||
        !bp_classifier_select_bands(classifier, &context->bands, is_enabled(context, &bp_param_match_names), error))
        return nullptr;
    g_auto(BpMatrix) pixels = bp_sample_stratified(context->bands, RANGE_SAMPLES);
    if (is_enabled(context, &bp_param_check_range) &&
        !bp_classifier_check_ranges(classifier, context->bands, pixels, error))
        return nullptr;
    return g_steal_pointer(&classifier);
}

static BpClassifier *find_clusters(const BpTrainingContext *context, GError **error)
{
    int cluster_count = (int)bp_settings_get(context->settings, &bp_param_clusters);
    double max_samples = MAX_CLUSTER_PRODUCTS / cluster_count / MAX(context->bands.count, 8);
    g_auto(BpMatrix) pixels =
        bp_sample_stratified(context->bands, MAX((int)max_samples, MIN_PIXELS_PER_CLUSTER * cluster_count));
    if (!pixels.row_count) {
        bp_set_error(error, BP_ERROR_INPUT, _("Every pixel is missing in at least one band"));
        return nullptr;
    }

    BpClassifier *classifier =
        bp_fit_kmeans(pixels, cluster_count, (guint32)bp_settings_get(context->settings, &bp_param_seed),
                      is_enabled(context, &bp_param_standardise));
    BpBand cluster_band = {0};
    for (int number = 1; number <= classifier->class_count; number++)
        bp_band_add_default_class(&cluster_band, number);
    classifier->classes = cluster_band.classes;
    if (classifier->class_count < cluster_count)
        bp_results_add_warning(context->results, _("The picture has too few different pixels for %d clusters."),
                               cluster_count);
    return classifier;
}

static BpClassifier *fit_boxes_to_labels(const BpTrainingContext *context, const BpBand *labels, BpInterval *ranges,
                                         GError **error)
{
    size_t counts[BP_MAX_CLASSES];
    if (labels->classes->len == BP_MAX_CLASSES) {
        bp_set_error(error, BP_ERROR_INPUT, _("range takes up to 254 classes, and adds one for the rest"));
        return nullptr;
    }
    int outside_number = 1;
    while (bp_classes_find_by_number(labels->classes, outside_number))
        outside_number++;
    if (!bp_count_class_pixels(context->bands, labels, counts, error))
        return nullptr;
    g_auto(BpSamples) samples = bp_sample_labelled(context->bands, labels, counts, MAX_BOX_SAMPLES);
    bp_include_class_ranges(ranges, &samples, BP_TRAINING_TRIMMING);
    BpClassifier *classifier = bp_fit_range(context->bands, labels, ranges);
    classifier->classes = bp_classes_copy(labels->classes);
    bp_classes_add(&classifier->classes, outside_number, _("Outside"), OUTSIDE_COLOUR);
    return classifier;
}

static BpClassifier *fit_box_to_selection(const BpTrainingContext *context, BpInterval *ranges, GError **error)
{
    g_autoptr(BpScene) scene = bp_scene_new_like(context->bands.scene);
    BpBand *labels = bp_scene_add_band(scene, "", BP_U8, error);
    if (!labels)
        return nullptr;
    const uint8_t *selected = context->inputs->selection->pixels;
    for (size_t i = 0; i < bp_image_get_area(&labels->image); i++)
        ((uint8_t *)labels->image.pixels)[i] = selected[i] >= BP_SELECTION_THRESHOLD;
    labels->nodata = 0;
    bp_band_add_class(labels, 1, _("Inside"), INSIDE_COLOUR);
    context->results->selection_is_sample = true;
    return fit_boxes_to_labels(context, labels, ranges, error);
}

static BpClassifier *create_box_from_limits(const BpTrainingContext *context, GError **error)
{
    g_autoptr(GArray) limits = bp_settings_get_numbers(context->settings, &bp_param_limits, error);
    g_autoptr(BpClassifier) classifier = limits ? bp_range_new_from_limits(limits, context->bands, error) : nullptr;
    if (!classifier ||
        (is_enabled(context, &bp_param_check_range) && !bp_range_check_limits(classifier, context->bands, error)))
        return nullptr;
    bp_classes_add(&classifier->classes, 1, _("Inside"), INSIDE_COLOUR);
    bp_classes_add(&classifier->classes, 2, _("Outside"), OUTSIDE_COLOUR);
    return g_steal_pointer(&classifier);
}

static BpClassifier *create_range_classifier(const BpTrainingContext *context, BpInterval *ranges, GError **error)
{
    bool has_limits = bp_settings_is_set(context->settings, &bp_param_limits);
    if (has_limits && !context->training)
        return create_box_from_limits(context, error);
    if (!has_limits && context->training)
        return fit_boxes_to_labels(context, context->training, ranges, error);
    if (!has_limits && context->inputs->selection)
        return fit_box_to_selection(context, ranges, error);
    bp_set_error(error, BP_ERROR_SETTING,
                 has_limits ? _("range takes limits or training, not both")
                            : _("range needs limits, training or a selection"));
    return nullptr;
}

static bool check_classes(BpMethod method, int class_count, int band_count, GError **error)
{
    if (class_count < 2)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT,
                            _("The training has one class. Add a second, or find what is like it with range"));
    else if (method == BP_METHOD_SVM && class_count > BP_MAX_SVM_CLASSES)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("The training has %d classes, and svm takes up to %d"),
                    class_count, BP_MAX_SVM_CLASSES);
    else if (method == BP_METHOD_ANGLE && band_count < 2)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT,
                            _("angle needs at least two bands, and the source has one"));
    else
        return true;
    return false;
}

static void add_fit_warnings(BpResults *results, const BpClassifier *classifier)
{
    if (classifier->projection.row_count)
        bp_results_add_warning(
            results, _("The samples are too few or too alike for %d bands, so %d principal components are used."),
            bp_classifier_get_band_count(classifier), classifier->projection.row_count);
    if (classifier->first_regularised_class)
        bp_results_add_warning(
            results,
            _("Classes whose samples are too few or too alike, such as “%s”, take half of their spread "
              "from all classes."),
            bp_classes_get(classifier->classes, classifier->first_regularised_class - 1)->name);
}

static BpClassifier *train_classifier(const BpTrainingContext *context, BpMethod method, BpInterval *ranges,
                                      GError **error)
{
    const BpBand *labels = context->training;
    const int band_count = context->bands.count;
    size_t counts[BP_MAX_CLASSES];
    if (!labels) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("%s needs training: samples of each class"),
                    bp_methods[method].name);
        return nullptr;
    }
    if (!bp_count_class_pixels(context->bands, labels, counts, error) ||
        !check_classes(method, (int)labels->classes->len, band_count, error))
        return nullptr;

    int max_samples = (int)(fmin(MAX_COVARIANCE_PRODUCTS / band_count, MAX_SAMPLE_VALUES) / band_count);
    g_auto(BpSamples) samples = bp_sample_labelled(context->bands, labels, counts, max_samples);
    bp_include_class_ranges(ranges, &samples, BP_TRAINING_TRIMMING);
    bp_replace_outliers(&samples, ranges);
    BpClassifier *classifier = bp_fit_best(context, method, &samples, error);
    if (classifier) {
        classifier->classes = bp_classes_copy(labels->classes);
        add_fit_warnings(context->results, classifier);
    }
    return classifier;
}

BpClassifier *bp_create_classifier(BpTrainingContext *context, GError **error)
{
    if (!bp_needs_fitting(context->settings))
        return load_classifier(context, error);
    bp_bands_remove_bad(&context->bands, context->results);
    g_auto(BpMatrix) pixels = bp_sample_stratified(context->bands, RANGE_SAMPLES);
    BpInterval ranges[BP_MAX_BANDS]; /* of the scene, until samples extend them */
    for (int band = 0; band < pixels.column_count; band++)
        ranges[band] = bp_find_trimmed_range(pixels, band, BP_TRAINING_TRIMMING);

    BpMethod method = bp_resolve_method(context->settings);
    BpClassifier *classifier = method == BP_METHOD_KMEANS  ? find_clusters(context, error)
                               : method == BP_METHOD_RANGE ? create_range_classifier(context, ranges, error)
                                                           : train_classifier(context, method, ranges, error);
    if (classifier) {
        bp_classifier_record_bands(classifier, context->bands, ranges, pixels);
        classifier->standardises_guide = is_enabled(context, &bp_param_standardise);
    }
    return classifier;
}
