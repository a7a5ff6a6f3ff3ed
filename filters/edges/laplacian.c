#include "filters/common/components.h"
#include "filters/edges/edges.h"

enum { CROSSINGS, RESPONSE };

static const BpParam sigma = {BP_PARAM_SIGMA_FIELDS, .default_value = 2};

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("Lines where the Laplacian changes its sign, or the Laplacian itself"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[CROSSINGS] = {"crossings", N_("Zero crossings")},
                                  [RESPONSE] = {"response", N_("Response")},
                                  {nullptr}},
};

static bool outputs_response(const BpSettings *settings)
{
    return bp_settings_get(settings, &result) == RESPONSE;
}

static bool outputs_crossings(const BpSettings *settings)
{
    return !outputs_response(settings);
}

static const BpParam threshold = {
    .name = "threshold",
    .label = N_("Threshold"),
    .help = N_("The lowest step that gets a line, as a share of full scale. At 0, every line is closed"),
    .type = BP_PARAM_REAL,
    .default_value = 0.2,
    .maximum = 1000000,
    .slider_maximum = 1,
    .is_enabled = outputs_crossings,
};

static const BpParam full_scale = {BP_PARAM_FULL_SCALE_FIELDS, .is_enabled = outputs_crossings};

static const BpParam units = {BP_PARAM_UNITS_FIELDS, .is_enabled = outputs_response};

static BpValueKind get_values(const BpSettings *settings)
{
    bool is_data = outputs_response(settings) && bp_settings_get(settings, &units) == BP_UNITS_DATA;
    return is_data ? BP_VALUES_STORED : BP_VALUES_PERCEPTUAL;
}

static BpResultInfo describe_result(const BpSettings *settings)
{
    if (outputs_crossings(settings))
        return bp_lines_describe_result(settings, N_("Zero crossings"));
    bool is_data = get_values(settings) == BP_VALUES_STORED;
    return (BpResultInfo){is_data ? BP_RESULT_DATA : BP_RESULT_LINES, N_("Laplacian"), .is_float = is_data};
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *source)
{
    BpCost total = bp_edges_estimate_cost(settings, source, bp_settings_get(settings, &sigma));
    total.core_seconds *= 2;
    return total;
}

static void compute_laplacian(BpJob *job, const BpSettings *, BpEdgeInput *input)
{
    input->view = bp_gaussian_apply_laplacian(job, input->gaussian, input->view);
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpEdgePlan plan = {bp_settings_get(settings, &sigma), compute_laplacian,
                       outputs_response(settings) ? BP_KEEP_OUTLIERS_AND_RECOMPUTE : BP_KEEP_OUTLIERS};
    BpEdgeInput input = bp_edges_compute_response(job, settings, source, plan);
    bp_job_report_progress(job, .8);
    if (get_values(settings) == BP_VALUES_STORED)
        return bp_edges_render_data(job, &input, BP_SOBEL, BP_SAMPLE_VALUE, BP_F32);
    if (outputs_response(settings))
        return bp_edges_render_display(job, settings, &input, BP_SOBEL, BP_SAMPLE_VALUE);

    double fraction = bp_settings_get(settings, &threshold);
    double step =
        fraction * bp_edges_get_threshold_unit(&input, (int)bp_settings_get(settings, &full_scale), fraction);
    BpBitmap crossings = bp_bits_new(job, source->width, source->height);
    BP_LAUNCH(job, mark_zero_crossings, bp_view_get_grid(&input.view), input.view,
              (float)(step * bp_gaussian_get_step_gain(input.gaussian.sigma, true)), crossings);
    return bp_edges_postprocess(job, settings, &input, bp_lines_draw_bits(job, crossings, source));
}

const BpFilter bp_filter_laplacian = {
    .name = "laplacian",
    .title = N_("Laplacian"),
    .summary = N_("Find edges at one scale, where the curvature changes its sign"),
    .help =
        N_("The Laplacian of a Gaussian, after Marr and Hildreth. Its zero crossings are thin lines that tend to "
           "close; its response is negative on bright spots of about its scale, and positive on dark ones."),
    .params = (const BpParam *const[]){&sigma, &result, &threshold, &units, &bp_param_channels, BP_LINE_PARAMS,
                                       &full_scale, &bp_param_alpha, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .get_value_kind = get_values,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
