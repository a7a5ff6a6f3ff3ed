#include "filters/common/components.h"
#include "filters/edges/thresholds.h"

enum { AUTOMATIC, MANUAL };

/* A step of exactly a threshold's height passes it, whatever the rounding. */
#define THRESHOLD_TOLERANCE (1 - 1e-5)

static const BpParam sigma = {BP_PARAM_SIGMA_FIELDS, .default_value = 1.4};

static const BpParam thresholds = {
    .name = "thresholds",
    .label = N_("Thresholds"),
    .help = N_("Automatic follows the picture's contrast and stays clear of its noise. Manual takes low and high"),
    .type = BP_PARAM_CHOICE,
    .choices =
        (const BpChoice[]){[AUTOMATIC] = {"auto", N_("Automatic")}, [MANUAL] = {"manual", N_("Manual")}, {nullptr}},
};

static bool is_manual(const BpSettings *settings)
{
    return bp_settings_get(settings, &thresholds) == MANUAL;
}

static const BpParam low = {
    .name = "low",
    .label = N_("Low"),
    .help = N_("With manual thresholds, a line goes on as long as its step is this high, as a share of full scale. "
               "Above high, it counts as high"),
    .type = BP_PARAM_REAL,
    .default_value = 0.08,
    .maximum = 1000000,
    .slider_maximum = 1,
    .is_enabled = is_manual,
};

static const BpParam high = {
    .name = "high",
    .label = N_("High"),
    .help = N_("With manual thresholds, a line needs a step this high somewhere, as a share of full scale"),
    .type = BP_PARAM_REAL,
    .default_value = 0.2,
    .maximum = 1000000,
    .slider_maximum = 1,
    .is_enabled = is_manual,
};

static const BpParam full_scale = {BP_PARAM_FULL_SCALE_FIELDS};

static BpResultInfo describe_result(const BpSettings *settings)
{
    return bp_lines_describe_result(settings, N_("Lines"));
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *source)
{
    BpCost total = bp_edges_estimate_cost(settings, source, bp_settings_get(settings, &sigma));
    total.core_seconds += 3e-9 * (double)bp_image_get_area(source);
    return total;
}

static double get_threshold_unit(const BpSettings *settings, const BpEdgeInput *input, double high_threshold)
{
    return bp_edges_get_threshold_unit(input, (int)bp_settings_get(settings, &full_scale), high_threshold);
}

/* Returns fractions of full scale. Thresholds above 1 use the sample type's unit, so they are capped at 1 unless
 * both units are equal. */
static BpThresholds get_automatic_thresholds(BpJob *job, const BpSettings *settings, const BpEdgeInput *input)
{
    const BpThresholds steps = bp_choose_thresholds(job, input);
    const double unit = get_threshold_unit(settings, input, 1);
    const double limit = unit == get_threshold_unit(settings, input, INFINITY) ? INFINITY : 1;
    return (BpThresholds){fmin(steps.low / unit, limit), fmin(steps.high / unit, limit)};
}

static BpThresholds resolve_thresholds(BpJob *job, const BpSettings *settings, const BpEdgeInput *input)
{
    double manual_high = bp_settings_get(settings, &high);
    BpThresholds used = is_manual(settings)
                            ? (BpThresholds){fmin(bp_settings_get(settings, &low), manual_high), manual_high}
                            : get_automatic_thresholds(job, settings, input);
    /* Rounded to the precision of a setting, so that entering them manually gives the same lines. */
    used = (BpThresholds){(float)used.low, (float)used.high};
    bp_job_set_scalar_outputs(job, (const double[]){used.low, used.high}, 2);
    bp_job_set_summary(job, _("low %.3g, high %.3g"), used.low, used.high);
    return used;
}

static void smooth_view(BpJob *job, const BpSettings *, BpEdgeInput *input)
{
    input->view = bp_gaussian_smooth(job, input->gaussian, input->view, BP_SOBEL);
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpEdgePlan plan = {bp_settings_get(settings, &sigma), smooth_view,
                       is_manual(settings) ? BP_KEEP_OUTLIERS : BP_KEEP_OUTLIERS_AND_RECOMPUTE};
    BpEdgeInput input = bp_edges_compute_response(job, settings, source, plan);
    bp_job_report_progress(job, .6);
    BpThresholds used = resolve_thresholds(job, settings, &input);
    double gain = THRESHOLD_TOLERANCE * get_threshold_unit(settings, &input, used.high) *
                  bp_gaussian_get_step_gain(plan.sigma, false);

    BpBitmap weak = bp_bits_new(job, source->width, source->height),
             strong = bp_bits_new(job, source->width, source->height),
             output_mask = bp_bits_new(job, source->width, source->height);
    BP_LAUNCH(job, suppress_gradient_non_maxima, bp_view_get_grid(&input.view), input.view,
              (float)(gain * used.low), (float)(gain * used.high), weak, strong, output_mask);
    bp_apply_hysteresis(job, weak, strong, output_mask);
    return bp_edges_postprocess(job, settings, &input, bp_lines_draw_bits(job, weak, source));
}

const BpFilter bp_filter_canny = {
    .name = "canny",
    .title = N_("Canny"),
    .summary = N_("Draw a picture's edges as thin, connected lines"),
    .help =
        N_("Canny's edge detector. A line starts where an edge is strong, and is followed to its end for as long "
           "as the edge can be seen."),
    .params = (const BpParam *const[]){&sigma, &thresholds, &low, &high, &bp_param_channels, BP_LINE_PARAMS,
                                       &full_scale, &bp_param_alpha, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .scalar_outputs = (const BpScalarOutput[]){{"low-used", N_("The low threshold that was used")},
                                               {"high-used", N_("The high threshold that was used")},
                                               {nullptr}},
    .get_value_kind = bp_get_perceptual_value_kind,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
