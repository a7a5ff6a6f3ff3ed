#include "filters/common/inspection.h"
#include "filters/common/lines.h"
#include "filters/segment/detail.h"
#include "filters/surfaces/filling.h"
#include "filters/vision/model-input.h"

/* The default strength for an edge weight of 0.5, and the factor by which it changes at detail 0 and 1. */
#define HALF_WEIGHT_STRENGTH 0.08
#define HALF_WEIGHT_RANGE 6

#define MODEL_PROGRESS 0.6

static const BpParam reach = {
    .name = "reach",
    .label = N_("Reach"),
    .help = N_("How far colour spreads where no contour stops it, at the working size"),
    .unit = N_("pixels"),
    .type = BP_PARAM_REAL,
    .default_value = 12,
    .minimum = 1,
    .maximum = 250,
    .slider_maximum = 60,
};

static const BpParam detail = {
    BP_PARAM_DETAIL_FIELDS,
    .help = N_("Which contours hold colour back: from the outlines of whole objects at 0 to the faintest at 1"),
};

static BpResultInfo describe_result(const BpSettings *)
{
    return (BpResultInfo){BP_RESULT_IMAGE, N_("Surfaces")};
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *shape)
{
    BpImage size = bp_model_get_input_shape(settings, shape);
    BpCost model = bp_model_estimate_cost(settings, shape);
    BpCost filling = bp_estimate_filling_cost(shape, &size, bp_settings_get(settings, &reach));
    size_t strength_bytes = sizeof(float) * bp_image_get_area(&size);
    return (BpCost){model.core_seconds + filling.core_seconds, MAX(model.bytes, strength_bytes + filling.bytes)};
}

static BpImage run_surfaces(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    double half_weight_strength =
        HALF_WEIGHT_STRENGTH * pow(HALF_WEIGHT_RANGE, 1 - 2 * bp_settings_get(settings, &detail));
    const BpInspectedSource inspected = bp_inspect_floats(job, source);
    BpModelInput input = bp_model_input_prepare(job, settings, &inspected.image, true);
    BpEdgeStop edge_stop = {bp_model_get_cached_strength(job, input, MODEL_PROGRESS), (float)half_weight_strength};
    BpImage surfaces =
        bp_fill_in_surfaces(job, &inspected.image, edge_stop, bp_settings_get(settings, &reach), MODEL_PROGRESS);
    bp_restore_fill(job, source, inspected.fill, &surfaces);
    return surfaces;
}

const BpFilter bp_filter_surfaces = {
    .name = "surfaces",
    .title = N_("Surfaces"),
    .summary = N_("Melt texture into smooth surfaces with sharp contours"),
    .help = N_("Colour spreads until it meets a contour that a model of the visual cortex has found. Texture and "
               "noise melt, while flat areas, shading and the outlines of objects stay, as in a painting."),
    .params = (const BpParam *const[]){&bp_param_working_size, &reach, &detail, &bp_param_alpha,
                                       &bp_param_convolution, &bp_param_device, nullptr},
    .get_value_kind = bp_get_perceptual_value_kind,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_surfaces,
};
