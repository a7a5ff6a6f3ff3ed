#include "filters/edges/edges.h"

static const BpStencil stencils[] = {{1, 2}, {3, 10}, {1, 1}};

static const BpParam operator_choice = {
    .name = "operator",
    .label = N_("Operator"),
    .help = N_("The weights across each difference: 1 2 1, 3 10 3 or 1 1 1. Scharr's depends least on direction"),
    .type = BP_PARAM_CHOICE,
    .choices =
        (const BpChoice[]){{"sobel", N_("Sobel")}, {"scharr", N_("Scharr")}, {"prewitt", N_("Prewitt")}, {nullptr}},
};

static const BpParam sigma = {BP_PARAM_SIGMA_FIELDS};

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("The gradient's length, its part to the right or downwards, or its angle: atan2(y, x) in radians"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_MAGNITUDE] = {"magnitude", N_("Magnitude")},
                                  [BP_GRADIENT_X] = {"x", N_("Horizontal gradient")},
                                  [BP_GRADIENT_Y] = {"y", N_("Vertical gradient")},
                                  [BP_DIRECTION] = {"direction", N_("Direction")},
                                  {nullptr}},
};

static bool outputs_data_magnitude(const BpSettings *settings)
{
    return bp_get_values_for_units(settings) == BP_VALUES_STORED &&
           bp_settings_get(settings, &result) == BP_MAGNITUDE;
}

static const BpParam whole_numbers = {
    .name = "whole-numbers",
    .label = N_("Whole numbers"),
    .help = N_("Round the magnitude in data units: to 16 bits for an 8-bit picture, and to 32 for a 16-bit one"),
    .type = BP_PARAM_BOOLEAN,
    .advanced = true,
    .is_enabled = outputs_data_magnitude,
};

static bool rounds_to_integers(const BpSettings *settings)
{
    return outputs_data_magnitude(settings) && bp_settings_get(settings, &whole_numbers);
}

static BpResultInfo describe_result(const BpSettings *settings)
{
    BpQuantity quantity = (BpQuantity)bp_settings_get(settings, &result);
    const char *name = quantity == BP_MAGNITUDE ? N_("Edges") : result.choices[quantity].label;
    if (bp_get_values_for_units(settings) == BP_VALUES_STORED)
        return (BpResultInfo){BP_RESULT_DATA, name, .is_float = !rounds_to_integers(settings)};
    return quantity == BP_MAGNITUDE ? bp_lines_describe_result(settings, name)
                                    : (BpResultInfo){BP_RESULT_LINES, name};
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *source)
{
    return bp_edges_estimate_cost(settings, source, bp_settings_get(settings, &sigma));
}

static BpStencil get_stencil(const BpSettings *settings)
{
    return stencils[(int)bp_settings_get(settings, &operator_choice)];
}

static void smooth_view(BpJob *job, const BpSettings *settings, BpEdgeInput *input)
{
    input->view = bp_gaussian_smooth(job, input->gaussian, input->view, get_stencil(settings));
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpStencil stencil = get_stencil(settings);
    BpQuantity quantity = (BpQuantity)bp_settings_get(settings, &result);
    if (rounds_to_integers(settings) && bp_get_sample_size(source->sample) > 2)
        bp_job_fail(job, _("whole-numbers needs a picture of 8 or 16 bits"));
    BpEdgePlan plan = {bp_settings_get(settings, &sigma), smooth_view,
                       quantity == BP_DIRECTION ? BP_KEEP_OUTLIERS : BP_KEEP_OUTLIERS_AND_RECOMPUTE};
    BpEdgeInput input = bp_edges_compute_response(job, settings, source, plan);
    bp_job_report_progress(job, .7);
    if (bp_get_values_for_units(settings) == BP_VALUES_PERCEPTUAL)
        return bp_edges_render_display(job, settings, &input, stencil, quantity);
    return bp_edges_render_data(job, &input, stencil, quantity,
                                !rounds_to_integers(settings) ? BP_F32
                                : source->sample == BP_U8     ? BP_U16
                                                              : BP_U32);
}

const BpFilter bp_filter_sobel = {
    .name = "sobel",
    .title = N_("Sobel"),
    .summary = N_("Measure how steeply a picture changes"),
    .help =
        N_("The gradient, as soft lines or as numbers. A step gives the same response in shadows as in highlights, "
           "and the picture's border gives none."),
    .params = (const BpParam *const[]){&operator_choice, &sigma, &result, &bp_param_units, &bp_param_channels,
                                       BP_LINE_PARAMS, &whole_numbers, &bp_param_alpha, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .get_value_kind = bp_get_values_for_units,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
