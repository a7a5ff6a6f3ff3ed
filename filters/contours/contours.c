#include "filters/common/inspection.h"
#include "filters/common/lines.h"
#include "filters/vision/model-input.h"

#define MAX_CACHED_PIXELS 25000000
#define RIDGE_TOLERANCE 0.01
#define DRAW_SECONDS_PER_PIXEL 4e-9

static const BpParam thin = {
    .name = "thin",
    .label = N_("Thin lines"),
    .help = N_("Keep only the crest of each contour, one pixel wide"),
    .type = BP_PARAM_BOOLEAN,
    .default_value = true,
};

static const BpParam threshold = {
    .name = "threshold",
    .label = N_("Threshold"),
    .help = N_("Draw contours of at least this strength solid, and drop the rest. 0 keeps the shades"),
    .type = BP_PARAM_REAL,
    .maximum = 1,
};

static BpResultInfo describe_result(const BpSettings *settings)
{
    return bp_lines_describe_result(settings, N_("Contours"));
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *shape)
{
    BpCost total = bp_model_estimate_cost(settings, shape);
    total.core_seconds += DRAW_SECONDS_PER_PIXEL * (double)bp_image_get_area(shape);
    return bp_lines_add_cost(settings, shape, total);
}

static BpPlanes upsample_rows(BpJob *job, BpPlanes input, int width, BpScaleFactor scale)
{
    if (input.width == width)
        return input;
    BpPlanes upsampled = bp_job_allocate_planes(job, width, input.height, input.count);
    BP_LAUNCH(job, upsample_rows, bp_make_volume_grid(upsampled), input, upsampled, scale.x);
    return upsampled;
}

static BpPlanes compute_ridge_normals(BpJob *job, BpPlanes strength)
{
    BpPlanes smooth = bp_job_allocate_planes(job, strength.width, strength.height, 1);
    BpPlanes normals = bp_job_allocate_planes(job, strength.width, strength.height, 2);
    BP_LAUNCH(job, smooth_ridges, bp_make_plane_grid(smooth), strength, smooth);
    BP_LAUNCH(job, compute_ridge_normals, bp_make_plane_grid(normals), smooth, normals);
    bp_job_free(job, smooth.values);
    return normals;
}

static BpPlanes warp_to_edges(BpJob *job, BpPlanes strength, BpPlanes normals, const BpImage *source)
{
    if (bp_planes_get_area(strength) == bp_image_get_area(source))
        return strength;
    BpPlanes displacements = bp_job_allocate_planes(job, strength.width, strength.height, 3);
    BpPlanes smoothed = bp_job_allocate_planes(job, strength.width, strength.height, 3);
    BpPlanes warped = bp_job_allocate_planes(job, strength.width, strength.height, 1);
    BP_LAUNCH(job, measure_displacements, bp_make_typed_grid(source, strength.width, strength.height), *source,
              strength, normals, displacements, (float)source->width / (float)strength.width,
              (float)source->height / (float)strength.height);
    BP_LAUNCH(job, smooth_displacements, bp_make_volume_grid(smoothed), displacements, smoothed);
    BP_LAUNCH(job, warp_strength, bp_make_plane_grid(warped), strength, smoothed, warped);
    bp_job_free(job, displacements.values);
    bp_job_free(job, smoothed.values);
    return warped;
}

/* The strength is cached on the CPU, for the next threshold or style. A download would slow every GPU call. */
static BpPlanes compute_strength(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpImage size = bp_model_get_input_shape(settings, source);
    bool is_cached = bp_job_get_backend(job)->is_host && bp_image_get_area(&size) <= MAX_CACHED_PIXELS;
    BpModelInput input = bp_model_input_prepare(job, settings, source, is_cached);
    return (is_cached ? bp_model_get_cached_strength : bp_model_compute_strength)(job, input, .95);
}

static BpImage run_contours(BpJob *job, const BpSettings *settings, const BpImage *original)
{
    const BpInspectedSource inspected = bp_inspect_floats(job, original);
    const BpImage *source = &inspected.image;
    BpPlanes strength = compute_strength(job, settings, source);
    BpScaleFactor scale = bp_make_scale_factor(strength.width, strength.height, source->width, source->height);
    BpContourOutput output = {bp_lines_allocate_image(job, source), scale.y,
                              (float)bp_settings_get(settings, &threshold)};

    if (bp_settings_get(settings, &thin)) {
        /* Upsampling flattens a ridge by the square of the scale factor. */
        double flattening = (double)bp_planes_get_area(strength) / (double)bp_image_get_area(source);
        BpPlanes normals = compute_ridge_normals(job, strength);
        BpPlanes upsampled =
            upsample_rows(job, warp_to_edges(job, strength, normals, source), source->width, scale);
        BP_LAUNCH(job, draw_ridges, bp_make_image_grid(&output.image), upsampled,
                  upsample_rows(job, normals, source->width, scale), output,
                  (float)(1 + RIDGE_TOLERANCE * flattening));
    } else {
        BP_LAUNCH(job, draw_strength, bp_make_image_grid(&output.image),
                  upsample_rows(job, strength, source->width, scale), output);
    }
    return bp_lines_postprocess(job, settings, source, output.image);
}

const BpFilter bp_filter_contours = {
    .name = "contours",
    .title = N_("Contours"),
    .summary = N_("Find the contours that a person would draw"),
    .help = N_("A model of the visual cortex finds the boundaries of objects from brightness, colour and texture, "
               "and passes over the edges inside a texture. The shade of a line is the model's confidence."),
    .params = (const BpParam *const[]){&bp_param_working_size, &thin, &threshold, BP_LINE_PARAMS, &bp_param_alpha,
                                       &bp_param_convolution, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .get_value_kind = bp_get_perceptual_value_kind,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_contours,
};
