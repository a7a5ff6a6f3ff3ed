#include "filters/common/labels.h"
#include "filters/knn/label-source.h"
#include "filters/knn/neighbours.h"
#include "filters/zones/maps.h"
#include "filters/zones/params.h"

enum { AUTOMATIC, LABELS, PROBABILITIES };

static const BpParam guide = {
    .name = "guide",
    .label = N_("_Guide"),
    .help = N_("The picture whose edges are to be kept. Of several bands, the first principal component counts. "
               "Without it, the neighbours are the nearest pixels"),
    .type = BP_PARAM_BANDS,
};

static const BpParam neighbours = {
    BP_PARAM_NEIGHBOURS_FIELDS,
    .help = N_("How many pixels near each pixel and like it have a say, itself included"),
    .default_value = BP_DEFAULT_NEIGHBOURS,
    .minimum = 1,
};

static const BpParam lambda = {BP_PARAM_LAMBDA_FIELDS};

static const BpChoice kinds[] = {[AUTOMATIC] = {"auto", N_("Automatic")},
                                 [LABELS] = {"labels", N_("Labels")},
                                 [PROBABILITIES] = {"probabilities", N_("Probabilities")},
                                 {nullptr}};

static const BpParam values = {
    .name = "values",
    .label = N_("Source holds"),
    .help = N_("Labels are numbers, or a colour for each class; probabilities are a band for each class. Automatic "
               "takes one band or one colour picture of whole numbers as labels"),
    .type = BP_PARAM_CHOICE,
    .choices = kinds,
    .advanced = true,
};

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("The likeliest class, or the mean probabilities. Automatic gives what the source holds"),
    .type = BP_PARAM_CHOICE,
    .choices = kinds,
    .advanced = true,
};

static const BpParam confidence = {BP_PARAM_CONFIDENCE_FIELDS};

static const BpParam standardise = {
    BP_PARAM_STANDARDISE_FIELDS,
    .help = N_("Scale the guide's bands to equal spread, so that their units do not matter"),
};

typedef struct {
    BpBands source, guide; /* the guide's scene may be nullptr */
    BpNeighbourhood neighbourhood;
    bool with_confidence;
    const BpLabelSource *labels; /* nullptr for probabilities */
    BpGuide fitted_guide;
    BpScene *means; /* uninitialised pixels; nullptr if not requested */
    BpHostPrediction host_prediction;
} KnnTask;

static void run_knn_job(BpJob *job, void *data)
{
    KnnTask *task = data;
    const BpScene *scene = task->source.scene;
    const int plane_count = task->source.count;
    BpDeviceBands device_bands = bp_device_bands_import(job, task->source);
    g_autoptr(BpClassifier) identity = bp_classifier_new(BP_METHOD_AUTO, plane_count, 0);
    BpPlanes planes = bp_extract_features(job, identity, device_bands, (BpProgressRange){0});

    BpPlanes guide_plane = {nullptr, scene->width, scene->height, 1};
    if (task->guide.scene)
        guide_plane = bp_extract_features(job, task->fitted_guide.projection,
                                          bp_device_bands_import(job, task->guide), (BpProgressRange){0});
    else
        guide_plane.values = bp_job_allocate_zeros(job, sizeof(float) * bp_planes_get_area(guide_plane));

    BpSample sample = task->labels ? task->source.items->band->image.sample : plane_count > 255 ? BP_U16 : BP_U8;
    BpPrediction prediction = bp_prediction_new(job, scene, sample, task->with_confidence);
    BpPlanes means =
        task->means ? bp_job_allocate_planes(job, scene->width, scene->height, plane_count) : (BpPlanes){0};
    prediction.probabilities = means.values;
    prediction.nodata = task->labels ? (float)task->labels->nodata : 0;
    bp_apply_knn_filter(job, task->neighbourhood, guide_plane, task->fitted_guide.fences, planes,
                        task->labels ? nullptr : bp_import_class_numbers(job, nullptr, plane_count), prediction,
                        (BpProgressRange){0, 1});
    for (int i = 0; means.values && i < plane_count; i++) {
        const BpImage *image = &bp_scene_get_band(task->means, i)->image;
        bp_job_read(job, image->pixels, bp_planes_get_row(means, i, 0), bp_image_get_bytes(image));
    }
    bp_prediction_export(job, prediction, &task->host_prediction);
}

static bool add_means(KnnTask *task, BpResults *results, GError **error)
{
    const BpScene *source = task->source.scene;
    if (task->labels)
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("Only probabilities give probabilities, and the source is taken as labels"));
    task->means = bp_results_add_map(results, BP_MAP_MEASUREMENTS, "probabilities", _("Probabilities"), source);
    for (int i = 0; i < bp_scene_get_band_count(source); i++)
        if (!bp_scene_add_band(task->means, bp_scene_get_band(source, i)->name, BP_F32, error))
            return false;
    return true;
}

static bool run_task(KnnTask *task, BpResults *results, const BpSettings *settings,
                     const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *scene = task->source.scene;
    int requested_kind = (int)bp_settings_get(settings, &result);
    if ((requested_kind == AUTOMATIC ? !task->labels : requested_kind == PROBABILITIES) &&
        !add_means(task, results, error))
        return false;

    g_auto(BpGuide) fitted_guide = task->fitted_guide =
        task->guide.scene ? bp_guide_fit(task->guide, bp_settings_get(settings, &standardise) != 0)
                          : (BpGuide){.fences = BP_UNBOUNDED};
    BpWork work = {
        run_knn_job, task,
        bp_estimate_knn_cost(task->neighbourhood, (size_t)scene->width * scene->height, task->source.count),
        2 * bp_scene_get_bytes(scene) + (fitted_guide.projection ? bp_scene_get_bytes(task->guide.scene) : 0)};
    work.cost.bytes *= 2;
    return bp_run_work(settings, &work, progress_callback, &results->stats, error);
}

static void add_results(KnnTask *task, BpResults *results)
{
    const BpScene *scene = task->source.scene;
    const GArray *classes = task->labels ? task->labels->classes : nullptr;
    if (task->means)
        g_clear_pointer(&task->host_prediction.labels, bp_image_free);
    bp_add_prediction_maps(results, &task->host_prediction,
                           !classes                  ? BP_MAP_LABELS
                           : task->labels->is_colour ? BP_MAP_COLOURS
                                                     : BP_MAP_ZONES,
                           classes, scene);
    if (!task->guide.scene)
        bp_results_add_warning(results, "%s", _("Without a guide, edges and thin features are not kept."));
}

static bool analyse_knn(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                        const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *source = inputs->source, *guide_image = bp_inputs_get_scene(inputs, settings, &guide);
    g_autofree double *nodata = bp_resolve_band_nodata(settings, source, error);
    g_autofree double *guide_nodata = guide_image ? bp_scene_get_band_nodata(guide_image) : nullptr;
    if (!nodata || (guide_image && !bp_check_same_size(guide_image, source, guide.name, error)))
        return false;
    g_auto(BpBands) source_bands = bp_bands_new(source, nodata);
    g_auto(BpBands) guide_bands = guide_image ? bp_bands_new(guide_image, guide_nodata) : (BpBands){0};
    bp_bands_detect_fill(guide_bands, results);
    bp_bands_remove_bad(&guide_bands, results);
    KnnTask task = {source_bands,
                    guide_bands,
                    {(int)bp_settings_get(settings, &neighbours), bp_settings_get(settings, &lambda)},
                    .with_confidence = bp_settings_get(settings, &confidence) != 0};

    int kind = (int)bp_settings_get(settings, &values);
    bool is_single_image = bp_scene_get_band_count(source) == 1 || source->is_colour;
    g_auto(BpLabelSource) labels = {0};
    if (kind == AUTOMATIC ? is_single_image && bp_bands_hold_labels(source_bands) : kind == LABELS) {
        if (!bp_label_source_open(&labels, source_bands, results, error))
            return false;
        task.source = labels.bands;
        task.labels = &labels;
    }

    bool succeeded = run_task(&task, results, settings, progress_callback, error);
    if (succeeded)
        add_results(&task, results);
    bp_host_prediction_clear(&task.host_prediction);
    return succeeded;
}

const BpFilter bp_filter_knn = {
    .name = "knn",
    .title = N_("KNN Filter"),
    .summary = N_("Clean a map of labels or probabilities, and keep the edges of a guide"),
    .help =
        N_("Each pixel takes the mean of the class probabilities, or the commonest label, of the pixels that are "
           "nearest to it in place and in the guide's value together."),
    .params = (const BpParam *const[]){&guide, &neighbours, &lambda, &confidence, &values, &result,
                                       &bp_param_nodata, &bp_param_device, &standardise, nullptr},
    .analyse = analyse_knn,
};
