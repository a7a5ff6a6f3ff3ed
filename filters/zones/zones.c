#include "filters/common/labels.h"
#include "filters/knn/neighbours.h"
#include "filters/zones/maps.h"
#include "filters/zones/tables.h"
#include "filters/zones/training.h"

#include <glib/gi18n-lib.h>

static const BpParam neighbours = {
    BP_PARAM_NEIGHBOURS_FIELDS,
    .help = N_("Each pixel takes the class that this many pixels near it and like it favour. 0 leaves the map raw. "
               "-1 is automatic: 0 for range, and otherwise 40"),
    .default_value = -1,
    .minimum = -1,
};

static bool has_neighbours(const BpSettings *settings)
{
    return bp_settings_get(settings, &neighbours) != 0;
}

static const BpParam lambda = {BP_PARAM_LAMBDA_FIELDS, .advanced = true, .is_enabled = has_neighbours};

static const BpParam test = {
    .name = "test",
    .label = N_("Test"),
    .help = N_("Other samples, marked like the training, on which to measure the map's accuracy"),
    .type = BP_PARAM_LABELS,
};

static const BpMapKind result_kinds[] = {BP_MAP_ZONES, BP_MAP_LABELS, BP_MAP_COLOURS};

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help =
        N_("The map in the classes' colours, or as their numbers. Automatic gives colours in a layer and numbers "
           "in a file"),
    .type = BP_PARAM_CHOICE,
    .choices =
        (const BpChoice[]){
            {"auto", N_("Automatic")}, {"labels", N_("Numbers")}, {"colours", N_("Colours")}, {nullptr}},
    .advanced = true,
};

static const BpParam confidence = {BP_PARAM_CONFIDENCE_FIELDS, .default_value = true};

static const BpParam masks = {
    .name = "masks",
    .label = N_("A mask for each zone"),
    .help = N_("Also give each class in white on black"),
    .type = BP_PARAM_BOOLEAN,
};

static const BpParam table = {
    .name = "table",
    .label = N_("Areas"),
    .help = N_("A CSV file for the pixels, share and ground area of each zone"),
    .unit = "csv",
    .type = BP_PARAM_OUTPUT_FILE,
};

static const BpParam accuracy = {
    .name = "accuracy",
    .label = N_("Accuracy"),
    .help = N_("With test, a CSV file for the confusion matrix, the overall accuracy and kappa"),
    .unit = "csv",
    .type = BP_PARAM_OUTPUT_FILE,
};

static const BpParam save = {
    .name = "save",
    .label = N_("Classifier"),
    .help = N_("A file for the fitted classifier, which can then be applied to other pictures"),
    .unit = "json",
    .type = BP_PARAM_OUTPUT_FILE,
};

typedef struct {
    BpBands bands;
    const BpClassifier *classifier;
    BpGuide guide; /* its projection is nullptr if the KNN filter is off */
    BpNeighbourhood neighbourhood;
    bool with_confidence;
    double predict_fraction; /* of the total run time */
    BpHostPrediction host_prediction;
} ZonesTask;

static void map_zones(BpJob *job, void *data)
{
    ZonesTask *task = data;
    const BpClassifier *classifier = task->classifier;
    const BpScene *scene = task->bands.scene;
    BpDeviceBands device_bands = bp_device_bands_import(job, task->bands);
    const float *class_numbers = bp_import_class_numbers(job, classifier->classes, classifier->class_count);
    BpPrediction prediction = bp_prediction_new(job, scene, BP_U8, task->with_confidence);
    prediction.nodata = (float)bp_classes_choose_nodata(classifier->classes);
    if (task->guide.projection) {
        double fraction = task->predict_fraction;
        BpPlanes probabilities = bp_job_allocate_planes(job, scene->width, scene->height, classifier->class_count);
        bp_predict(job, classifier, device_bands, class_numbers,
                   (BpPrediction){.probabilities = probabilities.values}, (BpProgressRange){0, fraction});
        BpPlanes guide =
            bp_extract_features(job, task->guide.projection, device_bands, (BpProgressRange){fraction, fraction});
        bp_apply_knn_filter(job, task->neighbourhood, guide, task->guide.fences, probabilities, class_numbers,
                            prediction, (BpProgressRange){fraction, 1});
    } else {
        bp_predict(job, classifier, device_bands, class_numbers, prediction, (BpProgressRange){0, 1});
    }
    bp_prediction_export(job, prediction, &task->host_prediction);
}

/* The boxes of `range` are exact, so they are smoothed only on request. */
static int choose_neighbour_count(const BpSettings *settings, const BpClassifier *classifier)
{
    int count = (int)bp_settings_get(settings, &neighbours);
    return count >= 0 ? count : classifier->method == BP_METHOD_RANGE ? 0 : BP_DEFAULT_NEIGHBOURS;
}

static const BpBand *add_maps(const BpTrainingContext *context, const BpClassifier *classifier, GError **error)
{
    const BpSettings *settings = context->settings;
    const BpScene *scene = context->bands.scene;
    int neighbour_count = choose_neighbour_count(settings, classifier);
    g_auto(BpGuide) guide =
        neighbour_count ? bp_guide_fit(context->bands, classifier->standardises_guide) : (BpGuide){0};
    ZonesTask task = {context->bands,
                      classifier,
                      guide,
                      {neighbour_count, bp_settings_get(settings, &lambda)},
                      bp_settings_get(settings, &confidence) != 0};

    size_t area = (size_t)scene->width * scene->height, result_bytes = area * (1 + sizeof(float));
    double predict_seconds = bp_estimate_predict_seconds(classifier, area);
    BpCost knn_cost =
        neighbour_count ? bp_estimate_knn_cost(task.neighbourhood, area, classifier->class_count) : (BpCost){0};
    BpWork work = {map_zones,
                   &task,
                   {predict_seconds + knn_cost.core_seconds, knn_cost.bytes + result_bytes},
                   bp_scene_get_bytes(scene) + result_bytes,
                   .is_lightweight = !neighbour_count};
    task.predict_fraction = predict_seconds / work.cost.core_seconds;

    bool succeeded = bp_run_work(settings, &work, context->progress_callback, &context->results->stats, error);
    g_auto(BpHostPrediction) host_prediction = task.host_prediction;
    BpMapKind kind = result_kinds[(int)bp_settings_get(settings, &result)];
    return succeeded ? bp_add_prediction_maps(context->results, &host_prediction, kind, classifier->classes, scene)
                     : nullptr;
}

static bool add_tables(const BpTrainingContext *context, const BpBand *zones, const BpScene *ground_truth,
                       GError **error)
{
    BpResults *results = context->results;
    const BpImage *selection = results->selection_is_sample ? nullptr : context->inputs->selection;
    bp_results_add_table(
        results, bp_tabulate_areas(zones, selection, context->bands.scene->georeference.pixel_area), &table);
    if (!ground_truth)
        return true;

    BpAccuracy measured;
    if (!bp_measure_accuracy(&measured, zones, bp_scene_get_band(ground_truth, 0), context->training, selection,
                             error))
        return false;
    bp_results_add_table(results, measured.confusion, &accuracy);
    results->stats.scalar_outputs[0] = measured.overall;
    results->stats.scalar_outputs[1] = measured.kappa;
    if (measured.excluded_count)
        bp_results_add_warning(results, _("Test pixels that are training pixels too are left out: %zu."),
                               measured.excluded_count);
    return true;
}

/* A classifier that is too large to save is an error only if its file is requested. */
static bool add_classifier(BpResults *results, const BpSettings *settings, const BpClassifier *classifier,
                           GError **error)
{
    bool is_requested = bp_settings_is_set(settings, &save);
    GBytes *saved = bp_classifier_save(classifier, is_requested ? error : nullptr);
    if (saved)
        bp_results_add_output_file(results, &save, saved);
    return saved || !is_requested;
}

static void write_summary(BpRunStats *stats, const BpClassifier *classifier, bool has_test_set)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, g_dngettext(GETTEXT_PACKAGE, "%d zone by %s", "%d zones by %s", classifier->class_count),
                    classifier->class_count, bp_methods[classifier->method].name);
    if (has_test_set)
        g_string_append_printf(text, _(", overall accuracy %.2f%%, kappa %.4f"), 100 * stats->scalar_outputs[0],
                               stats->scalar_outputs[1]);
    g_strlcpy(stats->summary, text->str, sizeof stats->summary);
}

/* Leaves `labels` unchanged if `param` is not given or has no effect. */
static bool read_labels(const BpTrainingContext *context, const BpParam *param, BpScene **labels, GError **error)
{
    const BpScene *image = bp_inputs_get_scene(context->inputs, context->settings, param);
    if (!image || (param->is_enabled && !param->is_enabled(context->settings)))
        return true;
    *labels = bp_labels_read(image, context->bands.scene, param->name, context->results, error);
    return *labels != nullptr;
}

static bool analyse_zones(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                          const BpProgressCallback *progress_callback, GError **error)
{
    g_autofree double *nodata = bp_resolve_band_nodata(settings, inputs->source, error);
    if (!nodata)
        return false;
    g_auto(BpBands) bands = bp_bands_new(inputs->source, nodata);
    bp_bands_detect_fill(bands, results);
    BpTrainingContext context = {results, settings, inputs, progress_callback, bands};
    g_autoptr(BpScene) training = nullptr, ground_truth = nullptr;
    if (!read_labels(&context, &bp_param_training, &training, error) ||
        !read_labels(&context, &test, &ground_truth, error))
        return false;
    context.training = training ? bp_scene_get_band(training, 0) : nullptr;

    g_autoptr(BpClassifier) classifier = bp_create_classifier(&context, error);
    /* The cross-validation table is the least important, so it is moved to the end. */
    g_autoptr(BpTable) selection_table =
        results->tables->len ? g_ptr_array_steal_index(results->tables, 0) : nullptr;
    const BpBand *zones = classifier ? add_maps(&context, classifier, error) : nullptr;
    if (!zones || !add_tables(&context, zones, ground_truth, error))
        return false;
    if (selection_table)
        g_ptr_array_add(results->tables, g_steal_pointer(&selection_table));
    if (bp_settings_get(settings, &masks))
        bp_add_class_masks(results, zones, inputs->source);
    write_summary(&results->stats, classifier, ground_truth);
    return add_classifier(results, settings, classifier, error);
}

const BpFilter bp_filter_zones = {
    .name = "zones",
    .title = N_("Zones"),
    .summary = N_("Map zones from a few painted samples of each, and measure their areas"),
    .help =
        N_("Classifies each pixel by its bands, then cleans the map with the KNN filter. Without training it finds "
           "clusters, or the pixels within limits."),
    .params = (const BpParam *const[]){&bp_param_training,
                                       &bp_param_method,
                                       &bp_param_clusters,
                                       &bp_param_limits,
                                       &neighbours,
                                       &test,
                                       &confidence,
                                       &masks,
                                       &lambda,
                                       &bp_param_seed,
                                       &bp_param_classifier,
                                       &result,
                                       &bp_param_nodata,
                                       &table,
                                       &accuracy,
                                       &save,
                                       &bp_param_device,
                                       &bp_param_standardise,
                                       &bp_param_match_names,
                                       &bp_param_check_range,
                                       nullptr},
    .scalar_outputs = (const BpScalarOutput[]){{"overall-accuracy",
                                                N_("The share of test pixels that are right, or 0 without any")},
                                               {"kappa", N_("Cohen's kappa on the test pixels, or 0 without any")},
                                               {nullptr}},
    .analyse = analyse_zones,
    .stacks_inputs = true,
};
