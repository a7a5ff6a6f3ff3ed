#include "filters/median/select.h"

#include <glib/gi18n-lib.h>

static const BpParam radius = {
    .name = "radius",
    .label = N_("Radius"),
    .help = N_("How far the window reaches from its centre"),
    .unit = N_("pixels"),
    .type = BP_PARAM_INTEGER,
    .default_value = 2,
    .minimum = 1,
    .maximum = BP_MAX_MEDIAN_RADIUS,
    .slider_maximum = 50,
};

static const BpParam shape = {
    .name = "shape",
    .label = N_("Shape"),
    .help = N_("The shape of the window. A circle favours no direction"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_CIRCLE] = {"circle", N_("Circle")},
                                  [BP_SQUARE] = {"square", N_("Square")},
                                  [BP_DIAMOND] = {"diamond", N_("Diamond")},
                                  {nullptr}},
};

static const BpParam percentile = {
    .name = "percentile",
    .label = N_("Percentile"),
    .help = N_("Which of the window's sorted values to take: 0 the lowest, 50 the median, 100 the highest"),
    .type = BP_PARAM_REAL,
    .default_value = 50,
    .maximum = 100,
};

static const BpParam threshold = {
    .name = "threshold",
    .label = N_("Threshold"),
    .help =
        N_("Replace only values at least this far from their median, such as dust and hot pixels. It is a share "
           "of full scale, or a plain difference in a floating-point picture. An RGB pixel is replaced whole"),
    .type = BP_PARAM_REAL,
    .maximum = 1000000,
    .slider_maximum = 1,
};

static BpResultInfo describe_result(const BpSettings *settings)
{
    return (BpResultInfo){BP_RESULT_IMAGE, N_("Median"),
                          .depends_on_order_only = bp_settings_get(settings, &threshold) == 0};
}

static int get_halo(const BpSettings *settings)
{
    return (int)bp_settings_get(settings, &radius);
}

/* A network's cost grows with the window's area, until the general method is cheaper. */
static BpCost estimate_cost(const BpSettings *settings, const BpImage *source)
{
    double r = get_halo(settings), by_network = 3e-10 + 8e-11 * r * r, in_patches = 3.5e-8 + 4e-10 * r;
    double seconds = fmin(by_network * bp_get_sample_size(source->sample), in_patches);
    return (BpCost){seconds * (double)bp_image_get_area(source) * source->colours, 2 * bp_image_get_bytes(source)};
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpMedian median = {
        .window = {(BpShape)bp_settings_get(settings, &shape), get_halo(settings)},
        .percentile = (int)lround(bp_settings_get(settings, &percentile) * BP_PERCENTILE_SCALE),
        .threshold = bp_settings_get(settings, &threshold),
    };
    return bp_median_apply(job, &median, source);
}

const BpFilter bp_filter_median = {
    .name = "median",
    .title = N_("Median"),
    .summary = N_("Remove noise and specks, and keep edges sharp"),
    .help =
        N_("Each value becomes the median, or another percentile, of those in a window around it. The result is "
           "exact at every depth. Transparent pixels and those that are not numbers are left out of the window, "
           "and stay as they are."),
    .params = (const BpParam *const[]){&radius, &shape, &percentile, &threshold, &bp_param_device, nullptr},
    .get_value_kind = bp_get_stored_value_kind,
    .get_result_info = describe_result,
    .get_halo = get_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
