#include "filters/edges/edges.h"

#include "filters/common/inpaint.h"
#include "filters/common/source-range.h"

/* Squared gradients in a narrower range would underflow. */
static constexpr double MIN_UNSCALED_RANGE = 1e-6;

enum { COLOUR, LUMINANCE };

const BpParam bp_param_channels = {
    .name = "channels",
    .label = N_("Channels"),
    .help = N_("Colour also sees edges between colours of equal brightness"),
    .type = BP_PARAM_CHOICE,
    .choices =
        (const BpChoice[]){
            [COLOUR] = {"colour", N_("Colour")}, [LUMINANCE] = {"luminance", N_("Luminance")}, {nullptr}},
};

const BpChoice bp_full_scale_choices[] = {[BP_FULL_SCALE_AUTO] = {"auto", N_("Automatic")},
                                          [BP_FULL_SCALE_TYPE] = {"type", N_("Of the sample type")},
                                          {nullptr}};

const BpChoice bp_units_choices[] = {
    [BP_UNITS_DISPLAY] = {"display", N_("Display")}, [BP_UNITS_DATA] = {"data", N_("Data")}, {nullptr}};

const BpParam bp_param_units = {BP_PARAM_UNITS_FIELDS};

BpValueKind bp_get_values_for_units(const BpSettings *settings)
{
    return bp_settings_get(settings, &bp_param_units) == BP_UNITS_DATA ? BP_VALUES_STORED : BP_VALUES_PERCEPTUAL;
}

static bool outputs_data(const BpSettings *settings)
{
    return settings->filter->get_value_kind(settings) == BP_VALUES_STORED;
}

BpGrid bp_view_get_grid(const BpImageView *view)
{
    return (BpGrid){view->width, view->height, 1, view->sample, view->channels};
}

static void unpack_source(BpJob *job, BpEdgeInput *input)
{
    const BpImage *source = &input->reader.source;
    BpPlanes planes =
        bp_job_allocate_planes(job, source->width, source->height, bp_reader_get_channel_count(&input->reader));
    BpGrid grid = bp_make_word_grid(source);
    grid.depth = planes.count;
    BP_LAUNCH(job, unpack_channels, grid, input->reader, planes);
    if (input->has_nodata)
        bp_inpaint_nodata(job, planes);
    input->view = bp_view_from_planes(planes);
    bp_job_report_progress(job, .2);
}

/* Scales the colours to the type's range where they are compared with alpha, or are too small to be squared. */
static float choose_gain(const BpSourceRange *range, bool has_alpha_edges)
{
    double full_scale = bp_range_get_full_scale(range);
    return has_alpha_edges || full_scale < MIN_UNSCALED_RANGE ? (float)exp2(round(log2(range->white / full_scale)))
                                                              : 1;
}

/* The view aliases `source` where possible. `range` is nullptr for `units=data`. */
static BpEdgeInput read_source(BpJob *job, const BpSettings *settings, const BpImage *source,
                               BpInspection inspection, const BpSourceRange *range, double sigma)
{
    bool is_data = !range;
    bool as_luminance = bp_settings_get(settings, &bp_param_channels) == LUMINANCE && source->colours > 1;
    /* An opaque image has no alpha edges. */
    bool has_alpha_edges =
        !is_data && inspection.has_translucent && bp_settings_get(settings, &bp_param_alpha) == BP_ALPHA_SHAPE;
    float gain = is_data ? 1 : choose_gain(range, has_alpha_edges);
    BpEdgeInput input = {
        .reader = {*source, as_luminance, has_alpha_edges ? BP_ALPHA_SHAPE : BP_ALPHA_MISSING, gain},
        .gaussian = {sigma, .matches_scipy = is_data},
        .view = {source->pixels, source->width, source->height, bp_image_get_channel_count(source), source->sample},
        .has_nodata = inspection.has_unusable || (inspection.has_translucent && !has_alpha_edges),
        .full_scale = is_data ? 0 : gain * bp_range_get_full_scale(range),
        .level = is_data ? 0 : gain * range->level,
    };
    if (as_luminance && source->colours != 3)
        bp_job_fail(job, _("Luminance needs a grey or RGB picture, and this one has %d bands"), source->colours);

    bool needs_no_conversion = !inspection.has_unusable && !inspection.has_translucent && !as_luminance &&
                               source->sample != BP_U32 && gain == 1;
    if (!needs_no_conversion || bp_gaussian_is_wide(input.gaussian) || (is_data && input.view.channels > 1))
        unpack_source(job, &input);
    return input;
}

BpEdgeInput bp_edges_compute_response(BpJob *job, const BpSettings *settings, const BpImage *source,
                                      BpEdgePlan plan)
{
    const bool is_data = outputs_data(settings);
    const BpInspectedSource inspected = bp_inspect_source(job, source);
    const BpSourceRange range = is_data ? (BpSourceRange){0} : bp_measure_range(job, &inspected.image);
    const BpImage inliers = is_data || plan.outliers == BP_KEEP_OUTLIERS
                                ? inspected.image
                                : bp_remove_outliers(job, &inspected, range, BP_ALL_OUTLIERS);
    const BpImage *rendered = plan.outliers == BP_REMOVE_OUTLIERS ? &inliers : &inspected.image;

    BpEdgeInput input =
        read_source(job, settings, rendered, inspected.inspection, is_data ? nullptr : &range, plan.sigma);
    plan.compute_response(job, settings, &input);
    BpEdgeInput inlier_input = input;
    if (inliers.pixels != rendered->pixels) {
        inlier_input = read_source(job, settings, &inliers, inspected.inspection, &range, plan.sigma);
        plan.compute_response(job, settings, &inlier_input);
    }
    input.inlier_view = inlier_input.view;
    return input;
}

double bp_edges_get_threshold_unit(const BpEdgeInput *input, int full_scale, double threshold)
{
    if (full_scale == BP_FULL_SCALE_AUTO && threshold <= 1)
        return input->full_scale;
    return (double)input->reader.gain * bp_get_full_scale(input->reader.source.sample);
}

BpPlanes bp_edges_get_planes(BpJob *job, BpEdgeInput *input)
{
    if (!input->view.is_planar && (input->view.channels > 1 || input->view.sample != BP_F32))
        unpack_source(job, input);
    return bp_view_to_planes(input->view);
}

void bp_edges_free_planes(BpJob *job, const BpEdgeInput *input, BpPlanes planes)
{
    if (planes.values != input->reader.source.pixels)
        bp_job_free(job, planes.values);
}

int *bp_edges_find_peak(BpJob *job, BpImageView view, BpStencil stencil, BpQuantity quantity)
{
    int *peak = bp_job_allocate_zeros(job, sizeof *peak);
    BP_LAUNCH(job, compute_quantity, bp_view_get_grid(&view), view, stencil, quantity, .peak = peak);
    return peak;
}

BpImage bp_edges_postprocess(BpJob *job, const BpSettings *settings, const BpEdgeInput *input, BpImage intensity)
{
    return bp_lines_postprocess(job, settings, input->has_nodata ? &input->reader.source : nullptr, intensity);
}

BpImage bp_edges_render_display(BpJob *job, const BpSettings *settings, const BpEdgeInput *input, BpStencil stencil,
                                BpQuantity quantity)
{
    const BpImage *source = &input->reader.source;
    bool is_drawing = settings->filter->get_result_info(settings).is_drawing;
    float white = bp_get_full_scale(source->sample), zero = is_drawing ? 0 : white / 2;
    struct bp_compute_quantity_args args = {input->view,           stencil,        quantity,
                                            .scale = white - zero, .offset = zero, .min_peak = input->min_peak};
    if (quantity == BP_DIRECTION) {
        static const float max_angle = (float)G_PI;
        args.peak = bp_job_import(job, &max_angle, sizeof max_angle);
    } else {
        args.peak = bp_edges_find_peak(job, input->inlier_view, stencil, quantity);
    }
    args.result = bp_lines_allocate_image(job, source);
    bp_job_launch(job, BP_KERNEL_compute_quantity, bp_view_get_grid(&input->view), &args);

    if (is_drawing)
        return bp_edges_postprocess(job, settings, input, args.result);
    if (input->has_nodata)
        bp_lines_clear_nodata(job, settings, source, args.result, .5f);
    return args.result;
}

static void compute_band_quantity(BpJob *job, BpImageView band, BpStencil stencil, BpQuantity quantity,
                                  BpImage result)
{
    if (quantity == BP_MAGNITUDE)
        BP_LAUNCH(job, compute_magnitude, bp_view_get_grid(&band), band, stencil, result);
    else
        BP_LAUNCH(job, compute_quantity, bp_view_get_grid(&band), band, stencil, quantity, result);
}

static BpPlanes compute_quantity_planes(BpJob *job, BpImageView view, BpStencil stencil, BpQuantity quantity)
{
    BpPlanes planes = bp_job_allocate_planes(job, view.width, view.height, view.channels);
    for (int c = 0; c < planes.count && !bp_job_has_failed(job); c++) {
        BpImageView band = view;
        band.values = bp_view_get_row(&view, c, 0).samples;
        band.channels = 1;
        BpImage plane = {view.width, view.height, 1, false, BP_F32, bp_planes_get_row(planes, c, 0)};
        compute_band_quantity(job, band, stencil, quantity, plane);
    }
    return planes;
}

BpImage bp_edges_render_data(BpJob *job, const BpEdgeInput *input, BpStencil stencil, BpQuantity quantity,
                             BpSample sample)
{
    BpImageView view = input->view;
    BpImage result = {view.width, view.height, view.channels, false, sample, (void *)view.values};
    bool needs_packing = view.channels > 1 || input->has_nodata;
    if (quantity == BP_SAMPLE_VALUE && !needs_packing)
        return result;

    result = bp_job_allocate_image(job, result);
    if (needs_packing) {
        BpPlanes planes = quantity == BP_SAMPLE_VALUE ? bp_view_to_planes(view)
                                                      : compute_quantity_planes(job, view, stencil, quantity);
        BP_LAUNCH(job, pack_channels, bp_make_plane_grid(planes), input->reader, planes, result, input->has_nodata);
    } else {
        compute_band_quantity(job, view, stencil, quantity, result);
    }
    return result;
}

BpCost bp_edges_estimate_cost(const BpSettings *settings, const BpImage *source, double sigma)
{
    size_t sample_count = bp_image_get_area(source) * bp_image_get_channel_count(source);

    BpCost cost = {(double)sample_count * (2e-9 + 6e-10 * fmin(sigma, 12)), sizeof(float) * 3 * sample_count};
    return outputs_data(settings) ? cost : bp_lines_add_cost(settings, source, cost);
}
