#include "filters/vision/model-input.h"

#include "filters/common/inpaint.h"
#include "filters/common/lines.h"
#include "filters/vision/boundaries.h"
#include "filters/vision/exposure.h"

#define MODEL_SECONDS_PER_PIXEL 3e-7
#define DOWNSAMPLE_SECONDS_PER_PIXEL 2e-9

const BpParam bp_param_working_size = {
    .name = "working-size",
    .label = N_("Working size"),
    .help = N_("The long side at which the model looks. Smaller finds whole objects, larger finds their details. "
               "It never enlarges, and 0 is the full size"),
    .unit = N_("pixels"),
    .type = BP_PARAM_INTEGER,
    .default_value = 1024,
    .maximum = BP_MAX_SIDE,
    .slider_maximum = 4096,
};

BpImage bp_model_get_input_shape(const BpSettings *settings, const BpImage *source)
{
    double factor = bp_settings_get(settings, &bp_param_working_size) / MAX(source->width, source->height);
    BpImage size = *source;
    if (factor > 0 && factor < 1) {
        size.width = MAX((int)lround(source->width * factor), 1);
        size.height = MAX((int)lround(source->height * factor), 1);
    }
    return size;
}

static bool has_shape_pass(const BpSettings *settings, const BpImage *source)
{
    return source->has_alpha && bp_settings_get(settings, &bp_param_alpha) == BP_ALPHA_SHAPE;
}

BpCost bp_model_estimate_cost(const BpSettings *settings, const BpImage *source)
{
    BpImage size = bp_model_get_input_shape(settings, source);
    int pass_count = 1 + has_shape_pass(settings, source);
    double seconds = MODEL_SECONDS_PER_PIXEL * (double)bp_image_get_area(&size) +
                     DOWNSAMPLE_SECONDS_PER_PIXEL * (double)bp_image_get_area(source);
    size_t input_bytes = sizeof(float) * (BP_INPUT_PLANE_COUNT + 2) * bp_image_get_area(&size);
    return (BpCost){pass_count * seconds,
                    pass_count * input_bytes + bp_boundaries_get_min_bytes(size.width, size.height)};
}

static BpPlanes downsample_source(BpJob *job, const BpImage *source, const BpImage *size, bool uses_alpha)
{
    BpPlanes planes = bp_job_allocate_planes(job, size->width, size->height, BP_INPUT_PLANE_COUNT);
    BpScaleFactor scale = bp_make_scale_factor(source->width, source->height, size->width, size->height);
    BpExposure exposure =
        uses_alpha ? (BpExposure){1 / bp_get_full_scale(source->sample)} : bp_choose_exposure(job, source);
    BP_LAUNCH(job, downsample_input, bp_make_image_grid(size), *source, planes, scale, exposure, uses_alpha);
    return planes;
}

static BpModelInputStats measure_and_inpaint(BpJob *job, BpPlanes planes)
{
    BpModelInputStats stats = {0}, *device_stats = bp_job_allocate_zeros(job, sizeof stats);
    BP_LAUNCH(job, measure_input, bp_make_run_grid(bp_make_plane_grid(planes)), planes, device_stats);
    if (bp_job_read(job, &stats, device_stats, sizeof stats) && stats.has_nodata)
        bp_inpaint_nodata(job, planes);
    return stats;
}

BpModelInput bp_model_input_prepare(BpJob *job, const BpSettings *settings, const BpImage *source,
                                    bool needs_digest)
{
    BpImage size = bp_model_get_input_shape(settings, source);
    BpModelInput input = {downsample_source(job, source, &size, false),
                          .method = (BpConvolutionMethod)bp_settings_get(settings, &bp_param_convolution)};
    input.digest = bp_hash64((BpUint64)size.width << 32 | (BpUint64)size.height << 2 | input.method);
    if (needs_digest || bp_may_have_missing_pixels(source, BP_ALPHA_MISSING))
        input.digest += measure_and_inpaint(job, input.colour).digest;

    if (has_shape_pass(settings, source)) {
        BpPlanes shape = downsample_source(job, source, &size, true);
        BpModelInputStats stats = measure_and_inpaint(job, shape);
        if (stats.has_contrast) {
            input.shape = shape;
            input.digest = bp_hash64(input.digest) + stats.digest;
        } else {
            bp_job_free(job, shape.values);
        }
    }
    return input;
}

BpPlanes bp_model_compute_colours(BpJob *job, BpModelInput input)
{
    BpPlanes colours =
        bp_job_allocate_planes(job, MAX(input.colour.width / 2, 1), MAX(input.colour.height / 2, 1), 3);
    BP_LAUNCH(job, downsample_2x, bp_make_volume_grid(colours), input.colour, colours);
    BP_LAUNCH(job, compute_type2_cells, bp_make_plane_grid(colours), colours);
    return colours;
}

/* Any background colour could match part of a cut-out, so the alpha channel gets its own pass of the model. */
static void add_shape_boundaries(BpJob *job, BpPlanes strength, BpModelInput input, double start_progress,
                                 double end_progress)
{
    BpPlanes opacity = bp_job_allocate_planes(job, strength.width, strength.height, 1);
    BP_LAUNCH(job, pad_window, bp_make_plane_grid(opacity), input.shape, opacity);
    BpPlanes shape_strength =
        bp_detect_boundaries(job, input.shape, input.method, nullptr, start_progress, end_progress);
    BP_LAUNCH(job, merge_shape_strength, bp_make_plane_grid(strength), strength, shape_strength, opacity);
    bp_job_free(job, shape_strength.values);
    bp_job_free(job, opacity.values);
    bp_job_free(job, input.shape.values);
}

BpPlanes bp_model_compute_strength(BpJob *job, BpModelInput input, double end_progress)
{
    double colour_progress = input.shape.values ? end_progress / 2 : end_progress;
    BpPlanes strength = bp_detect_boundaries(job, input.colour, input.method, input.hook, 0, colour_progress);
    bp_job_free(job, input.colour.values);
    if (input.shape.values)
        add_shape_boundaries(job, strength, input, colour_progress, end_progress);
    return strength;
}

BpPlanes bp_model_get_cached_strength(BpJob *job, BpModelInput input, double end_progress)
{
    size_t size = sizeof(float) * bp_planes_get_area(input.colour);
    float *cached = bp_job_cache_lookup(job, input.digest);
    if (cached) {
        bp_job_free(job, input.colour.values);
        bp_job_free(job, input.shape.values);
        return (BpPlanes){bp_job_import(job, cached, size), input.colour.width, input.colour.height, 1};
    }

    BpPlanes strength = bp_model_compute_strength(job, input, end_progress);
    cached = bp_job_allocate_staging(job, size);
    if (bp_job_read(job, cached, strength.values, size))
        bp_job_cache_insert(job, input.digest, cached);
    return strength;
}
