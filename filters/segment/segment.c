#include "filters/common/lines.h"
#include "filters/common/source-range.h"
#include "filters/segment/detail.h"
#include "filters/segment/paint.h"
#include "filters/vision/model-input.h"

enum { COLOURS, OUTLINES, LABELS, HIERARCHY, LAYERS };

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("Each region in its mean colour; the borders between regions; a number from 1 for each region; "
               "every border, as bright as the level at which its two regions merge; or a masked layer for each "
               "region, which outside GIMP is the same as labels"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[COLOURS] = {"colours", N_("Mean colours")},
                                  [OUTLINES] = {"outlines", N_("Outlines")},
                                  [LABELS] = {"labels", N_("Labels")},
                                  [HIERARCHY] = {"hierarchy", N_("Hierarchy")},
                                  [LAYERS] = {"layers", N_("A layer for each region")},
                                  {nullptr}},
};

static bool is_single_cut(const BpSettings *settings)
{
    return bp_settings_get(settings, &result) != HIERARCHY;
}

static const BpParam regions = {
    .name = "regions",
    .label = N_("Regions (0 follows the detail)"),
    .help = N_("How many regions to make, if the picture has that many basins. 0 leaves it to the detail"),
    .type = BP_PARAM_INTEGER,
    .maximum = 1000000,
    .slider_maximum = 200,
    .is_enabled = is_single_cut,
};

static bool is_cut_by_detail(const BpSettings *settings)
{
    return is_single_cut(settings) && bp_settings_get(settings, &regions) == 0;
}

static const BpParam detail = {
    BP_PARAM_DETAIL_FIELDS,
    .help = N_("From a few regions at 0 to every basin at 1. The cut at 0.5 agrees best with people"),
    .is_enabled = is_cut_by_detail,
};

static const BpParam min_size = {
    .name = "min-size",
    .label = N_("Smallest region"),
    .help = N_("Smaller regions join the neighbour behind their weakest border"),
    .unit = N_("pixels"),
    .type = BP_PARAM_INTEGER,
    .maximum = BP_MAX_AREA,
    .slider_maximum = 20000,
};

static bool draws_lines(const BpSettings *settings)
{
    return bp_settings_get(settings, &result) == OUTLINES || !is_single_cut(settings);
}

static bool outputs_labels(const BpSettings *settings)
{
    return bp_settings_get(settings, &result) == LABELS || bp_settings_get(settings, &result) == LAYERS;
}

static BpResultInfo describe_result(const BpSettings *settings)
{
    if (draws_lines(settings))
        return bp_lines_describe_result(settings, is_single_cut(settings) ? N_("Outlines") : N_("Hierarchy"));
    bool is_split = bp_settings_get(settings, &result) == LAYERS;
    return outputs_labels(settings) ? (BpResultInfo){BP_RESULT_LABELS, N_("Labels"), .is_split = is_split}
                                    : (BpResultInfo){BP_RESULT_IMAGE, N_("Regions")};
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *shape)
{
    BpCost total = bp_estimate_segment_cost(settings, shape);
    return draws_lines(settings) ? bp_lines_add_cost(settings, shape, total) : total;
}

static int get_merge_count(const BpSettings *settings, const BpHierarchy *hierarchy)
{
    int forced_merge_count = bp_hierarchy_count_merges_below(hierarchy, 0);
    if (!is_single_cut(settings))
        return forced_merge_count;
    if (!is_cut_by_detail(settings))
        return MAX(hierarchy->count - (int)bp_settings_get(settings, &regions), forced_merge_count);
    return bp_count_merges_for_detail(hierarchy, bp_settings_get(settings, &detail));
}

static BpImage run_segment(BpJob *job, const BpSettings *settings, const BpImage *original)
{
    const BpInspectedSource inspected = bp_inspect_floats(job, original);
    const BpImage *source = &inspected.image;
    const BpHierarchy *hierarchy =
        bp_hierarchy_get_cached(job, settings, source, bp_settings_get(settings, &min_size));
    if (!hierarchy)
        return *source;
    BpCut cut = bp_cut_new(job, hierarchy, get_merge_count(settings, hierarchy), source,
                           (BpAlphaMode)bp_settings_get(settings, &bp_param_alpha));
    cut.may_lose_regions = !is_single_cut(settings);
    if (draws_lines(settings))
        return bp_lines_postprocess(job, settings, source, bp_paint_borders(job, &cut, !is_single_cut(settings)));
    if (outputs_labels(settings))
        return bp_paint_labels(job, &cut);

    const BpImage despeckled = bp_remove_outliers(job, &inspected, bp_measure_range(job, source), BP_SPIKES_ONLY);
    BpImage colours = bp_paint_colours(job, &cut, &despeckled);
    bp_restore_fill(job, original, inspected.fill, &colours);
    return colours;
}

const BpFilter bp_filter_segment = {
    .name = "segment",
    .title = N_("Segment"),
    .summary = N_("Divide a picture into the regions that a person would see"),
    .help = N_("The contours of a model of the visual cortex are closed into regions, which merge across their "
               "weakest borders first. A coarser result is always a union of the regions of a finer one."),
    .params =
        (const BpParam *const[]){&bp_param_working_size, &detail, &regions, &min_size, &result, BP_LINE_PARAMS,
                                 &bp_param_alpha, &bp_param_convolution, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .get_value_kind = bp_get_perceptual_value_kind,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_segment,
};
