#include "engine/pool.h"
#include "filters/common/inspection.h"
#include "filters/common/labels.h"
#include "filters/common/lines.h"
#include "filters/common/nodata.h"
#include "filters/edges/gaussian.h"
#include "filters/segment/detail.h"
#include "filters/segment/paint.h"
#include "filters/snap/basin-labelling.h"
#include "filters/snap/window.h"
#include "filters/vision/model-input.h"

/* A stroke's half-width is below these fractions of the square root of its area, and of the image's long side. */
#define MAX_STROKE_ASPECT .2
#define MAX_STROKE_FRACTION .015

/* In working pixels. A larger island or hole is part of the labelling, not an artefact of border refinement. */
static constexpr double MAX_FRAGMENT_AREA = 4;

enum { AUTOMATIC, LASSO, SCRIBBLE };

static const BpParam selection = {
    .name = "selection",
    .label = N_("Rough selection"),
    .help = N_("A picture that is white where it is selected. In GIMP the image's selection serves without it"),
    .type = BP_PARAM_BANDS,
    .advanced = true,
};

static const BpParam mode = {
    .name = "mode",
    .label = N_("_Drawn as"),
    .help =
        N_("A lasso runs near the outline, and a scribble runs through the regions to select. Automatic takes a "
           "thin selection as a scribble"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[AUTOMATIC] = {"auto", N_("Automatic")},
                                  [LASSO] = {"lasso", N_("Lasso")},
                                  [SCRIBBLE] = {"scribble", N_("Scribble")},
                                  {nullptr}},
};

static bool may_be_lasso(const BpSettings *settings)
{
    return bp_settings_get(settings, &mode) != SCRIBBLE;
}

static bool may_be_scribble(const BpSettings *settings)
{
    return bp_settings_get(settings, &mode) != LASSO;
}

static const BpParam reach = {
    .name = "reach",
    .label = N_("Reach"),
    .help = N_("About how far a lasso may move, against the side of a square as large as the selection"),
    .unit = N_("percent"),
    .type = BP_PARAM_REAL,
    .default_value = 10,
    .minimum = 1,
    .maximum = 50,
    .is_enabled = may_be_lasso,
};

static const BpParam detail = {
    BP_PARAM_DETAIL_FIELDS,
    .help = N_("How small the regions are that a scribble selects, as in segment"),
    .is_enabled = may_be_scribble,
};

static const BpParam feather = {
    .name = "feather",
    .label = N_("Soft edge"),
    .help = N_("The sigma of the blur on the selection's edge"),
    .unit = N_("pixels"),
    .type = BP_PARAM_REAL,
    .default_value = .8,
    .maximum = 5,
};

typedef struct {
    const BpSettings *settings;
    bool is_scribble;
    BpBox window;
    BpImage *image; /* cropped to `window`, like the fields below */
    BpSelectionDistance distance;
    BpImage *snapped;
    double selected_fraction; /* of `snapped` */
} SnapContext;

static void snap_context_clear(SnapContext *context)
{
    g_clear_pointer(&context->image, bp_image_free);
    g_clear_pointer(&context->distance.plane.values, bp_pool_free);
    g_clear_pointer(&context->snapped, bp_image_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SnapContext, snap_context_clear)

static bool measure_selection(SnapContext *context, const BpImage *selected, BpBox window, GError **error)
{
    snap_context_clear(context);
    context->window = window;
    g_autoptr(BpImage) cropped = bp_window_crop(selected, window, error);
    if (!cropped)
        return false;
    BpImage size = bp_model_get_input_shape(context->settings, cropped);
    return bp_compute_selection_distance(&context->distance, cropped, size.width, size.height, error);
}

static bool detect_scribble(const SnapContext *context, const BpImage *image)
{
    const BpSelectionDistance *distance = &context->distance;
    if (bp_settings_get(context->settings, &mode) != AUTOMATIC)
        return !may_be_lasso(context->settings);
    double scale_factor = (double)distance->plane.width / (context->window.right - context->window.left);
    return distance->thickness < fmin(MAX_STROKE_ASPECT * sqrt(distance->area),
                                      MAX_STROKE_FRACTION * MAX(image->width, image->height) * scale_factor + 1);
}

/* The regions under a scribble can extend anywhere, so its window is the whole image. */
static bool prepare_context(SnapContext *context, const BpImage *image, const BpImage *selected, GError **error)
{
    if (!measure_selection(context, selected,
                           bp_get_selection_window(selected, bp_settings_get(context->settings, &reach)), error))
        return false;
    if (context->distance.area == 0)
        return bp_set_error(error, BP_ERROR_INPUT,
                            _("Nothing is selected: draw a lasso around the object, or a scribble across it"));
    context->is_scribble = detect_scribble(context, image);
    if (context->is_scribble &&
        !measure_selection(context, selected, (BpBox){0, 0, image->width, image->height}, error))
        return false;
    return (context->image = bp_window_crop(image, context->window, error)) != nullptr;
}

/* Returns a hierarchy of two basins: 0 is outside and 1 inside. Returns nullptr if the job has failed. */
static BpHierarchy *label_basins(BpJob *job, SnapContext *context, const BpHierarchy *hierarchy)
{
    const BpSettings *settings = context->settings;
    const BpIntPlane basins = hierarchy->basins;
    const BpSelectionDistance distance = context->distance;
    int *labels = bp_job_allocate_host(job, sizeof(int) * hierarchy->count);
    int *map = bp_job_allocate_host(job, sizeof(int) * bp_planes_get_area(distance.plane));
    BpHierarchy *binary_hierarchy = bp_job_allocate_host(job, sizeof(BpHierarchy) + 2 * sizeof(BpMerge));
    if (context->is_scribble)
        bp_label_basins_by_scribble(job, hierarchy, &distance,
                                    bp_count_merges_for_detail(hierarchy, bp_settings_get(settings, &detail)),
                                    labels);
    else
        bp_label_basins_by_lasso(job, hierarchy, &distance,
                                 bp_settings_get(settings, &reach) / 100 * sqrt(distance.area), labels);
    if (bp_job_has_failed(job))
        return nullptr;

    size_t inside_count = 0;
    for (size_t i = 0; i < bp_planes_get_area(distance.plane); i++)
        inside_count += map[i] = labels[basins.values[i]];
    if (!inside_count)
        bp_job_fail(job, "%s", _("No region lies near the selection: lower the reach, or raise the working size"));
    context->selected_fraction = (double)inside_count / (double)bp_planes_get_area(distance.plane);
    *binary_hierarchy =
        (BpHierarchy){{map, basins.width, basins.height}, hierarchy->interior_pixels, 2, hierarchy->ridge_distance};
    binary_hierarchy->merges[0] = (BpMerge){1, 0, 1};
    binary_hierarchy->merges[1] = (BpMerge){1, 1, INFINITY};
    return binary_hierarchy;
}

static void run_snap(BpJob *job, void *user_data)
{
    SnapContext *context = user_data;
    BpImage source = bp_job_import_image(job, context->image);
    source = bp_inspect_floats(job, &source).image;
    const BpHierarchy *hierarchy = bp_hierarchy_get_cached(job, context->settings, &source, 0);
    const BpHierarchy *binary_hierarchy = hierarchy ? label_basins(job, context, hierarchy) : nullptr;
    if (!binary_hierarchy)
        return;

    BpCut cut = bp_cut_new(job, binary_hierarchy, 0, &source, BP_ALPHA_SHAPE);
    cut.max_fragment_area = (int)(MAX_FRAGMENT_AREA * (double)bp_image_get_area(&source) /
                                  (double)bp_planes_get_area(context->distance.plane));
    BpIntPlane labels = bp_upsample_basins(job, &cut);
    BpPlanes mask = bp_job_allocate_planes(job, source.width, source.height, 1);
    BP_LAUNCH(job, convert_labels_to_mask, bp_make_plane_grid(mask), labels.values, mask);
    bp_job_free(job, labels.values);
    BpGaussian gaussian = {bp_settings_get(context->settings, &feather)};
    mask = bp_view_to_planes(bp_gaussian_smooth(job, gaussian, bp_view_from_planes(mask), (BpStencil){0}));

    BpImage snapped = bp_job_allocate_image(job, (BpImage){source.width, source.height, 1});
    BP_LAUNCH(job, store_selection, bp_make_plane_grid(mask), mask, snapped.pixels);
    bp_job_report_progress(job, 1);
    g_clear_pointer(&context->snapped, bp_image_free);
    context->snapped = bp_job_export_image(job, &snapped);
}

/* Selects values of at least half the maximum, for any sample type: masks are also saved as 0 and 1. */
static BpImage *read_selection(const BpScene *image, const BpScene *source, GError **error)
{
    BpImage *mask = bp_check_same_size(image, source, selection.name, error)
                        ? bp_image_new(&(BpImage){source->width, source->height, 1}, error)
                        : nullptr;
    const BpBand *band = bp_scene_get_band(image, 0);
    double max_value = DBL_MIN;
    for (size_t i = 0; mask && i < bp_image_get_area(mask); i++)
        max_value = fmax(max_value, bp_band_get_value(band, i, band->nodata));
    for (size_t i = 0; mask && i < bp_image_get_area(mask); i++)
        ((uint8_t *)mask->pixels)[i] = bp_band_get_value(band, i, band->nodata) >= max_value / 2 ? 255 : 0;
    return mask;
}

static bool analyse_selection(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                              const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *selection_scene = bp_inputs_get_scene(inputs, settings, &selection);
    g_autoptr(BpImage) mask = selection_scene ? read_selection(selection_scene, inputs->source, error) : nullptr;
    const BpImage *selected = selection_scene ? mask : inputs->selection;
    if (!selection_scene && !inputs->selection)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_SETTING,
                            _("There is no selection: draw a lasso around the object, or a scribble across it"));
    g_auto(SnapContext) context = {settings};
    if (!selected || !prepare_context(&context, inputs->image, selected, error))
        return false;

    BpWork work = {run_snap, &context, bp_estimate_segment_cost(settings, context.image),
                   2 * bp_image_get_bytes(context.image)};
    BpImage *snapped = bp_run_work(settings, &work, progress_callback, &results->stats, error)
                           ? bp_window_paste(context.snapped, context.window, selected, error)
                           : nullptr;
    if (!snapped)
        return false;
    g_snprintf(results->stats.summary, sizeof results->stats.summary,
               context.is_scribble ? _("%.1f%% selected, from a scribble") : _("%.1f%% selected, from a lasso"),
               100 * context.selected_fraction * (double)bp_image_get_area(context.snapped) /
                   (double)bp_image_get_area(snapped));
    results->selection_is_sample = true;
    bp_scene_adopt_band(bp_results_add_map(results, BP_MAP_SELECTION, "selection", _("Selection"), inputs->source),
                        _("Selection"), snapped);
    return true;
}

const BpFilter bp_filter_snap_selection = {
    .name = "snap-selection",
    .title = N_("Snap Selection"),
    .summary = N_("Turn a rough lasso or a scribble into a selection that follows the picture's regions"),
    .help = N_(
        "A lasso moves onto the strongest borders near it. A scribble selects the regions that it runs through."),
    .params = (const BpParam *const[]){&mode, &reach, &detail, &feather, &bp_param_working_size, &selection,
                                       &bp_param_alpha, &bp_param_convolution, &bp_param_device, nullptr},
    .analyse = analyse_selection,
    .makes_selection = true,
    .get_value_kind = bp_get_perceptual_value_kind,
};
