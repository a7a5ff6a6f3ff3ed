#include "filters/edges/gaussian.h"

#include "filters/edges/sliding.h"

#define TRUNCATION_SIGMAS 4 /* sigmas, as in SciPy */
#define MAX_TAPS (TRUNCATION_SIGMAS * BP_MAX_SIGMA + 3)

/* A wide Gaussian is two of sigma / √2: one decimates to a coarse grid, and one interpolates from it. With a step
 * of sigma / 2 and taps out to six of their sigmas, aliasing and truncation errors stay below float precision. */
#define STEPS_PER_SIGMA 2
#define RESAMPLING_TRUNCATION_SIGMAS 6

/* From the centre outwards, then zeros. */
typedef struct {
    int radius;
    double taps[MAX_TAPS], second_derivative[MAX_TAPS];
    double second_derivative_sum;
} Taps;

static int get_radius(double sigma)
{
    return (int)(TRUNCATION_SIGMAS * sigma + .5);
}

bool bp_gaussian_is_wide(BpGaussian gaussian)
{
    return get_radius(gaussian.sigma) >= BP_MAX_SMOOTH_RADIUS;
}

static Taps make_taps(BpGaussian gaussian, bool with_second_derivative)
{
    Taps t = {get_radius(gaussian.sigma), {1}};
    double variance = gaussian.sigma * gaussian.sigma, total = 1;
    for (int k = 1; k <= t.radius; k++)
        total += 2 * (t.taps[k] = exp(-k * k / (2 * variance)));
    for (int k = 0; k <= t.radius; k++)
        t.taps[k] /= total;

    if (with_second_derivative && gaussian.matches_scipy && variance > 1e-12) {
        for (int k = 0; k <= t.radius; k++) {
            t.second_derivative[k] = t.taps[k] * (k * k - variance) / (variance * variance);
            t.second_derivative_sum += (k ? 2 : 1) * t.second_derivative[k];
        }
    } else if (with_second_derivative) {
        t.radius++;
        for (int k = 0; k <= t.radius; k++)
            t.second_derivative[k] = t.taps[abs(k - 1)] - 2 * t.taps[k] + t.taps[k + 1];
    }
    return t;
}

double bp_gaussian_get_step_gain(double sigma, bool is_laplacian)
{
    Taps t = make_taps((BpGaussian){sigma}, is_laplacian);
    return 4 * fabs(is_laplacian ? t.second_derivative[0] + t.second_derivative[1] : t.taps[0] + t.taps[1]);
}

double bp_gaussian_get_noise_gain(double sigma)
{
    Taps t = make_taps((BpGaussian){sigma}, false);
    double derivative_energy = 0, smoothing_energy = 0;
    for (int k = -t.radius - 1; k <= t.radius + 1; k++) {
        derivative_energy += pow(t.taps[abs(k + 1)] - t.taps[abs(k - 1)], 2);
        smoothing_energy += pow(t.taps[abs(k + 1)] + 2 * t.taps[abs(k)] + t.taps[abs(k - 1)], 2);
    }
    return sqrt(derivative_energy * smoothing_energy);
}

BpImageView bp_view_from_planes(BpPlanes planes)
{
    return (BpImageView){planes.values, planes.width, planes.height, planes.count, BP_F32, .is_planar = true};
}

BpPlanes bp_view_to_planes(BpImageView view)
{
    return (BpPlanes){(float *)view.values, view.width, view.height, view.channels};
}

static BpPlanes apply_narrow(BpJob *job, BpGaussian gaussian, BpImageView source, bool is_laplacian)
{
    Taps t = make_taps(gaussian, is_laplacian);
    struct bp_smooth_gaussian_args args = {
        source, bp_job_allocate_planes(job, source.width, source.height, source.channels), t.radius, is_laplacian};
    for (int k = 0; k <= t.radius; k++) {
        args.taps[k] = (float)t.taps[k];
        args.second_derivative[k] = (float)(k ? t.second_derivative[k] : t.second_derivative_sum);
    }
    bp_job_launch(job, BP_KERNEL_smooth_gaussian, bp_make_volume_grid(args.result), &args);
    return args.result;
}

/* Allocates `filter->taps` in host memory. */
static float *allocate_taps(BpJob *job, BpColumnFilter *filter)
{
    float *taps = bp_job_allocate_host(job, sizeof(float) * filter->phase_count * filter->count);
    filter->taps = taps;
    return taps;
}

/* Coarse sample j lies at (j - margin) * step. */
typedef struct {
    double sigma;
    int step, margin;
} CoarseGrid;

static CoarseGrid make_coarse_grid(double sigma)
{
    int step = (int)(sigma / STEPS_PER_SIGMA);
    return (CoarseGrid){sigma / G_SQRT2, step,
                        (int)ceil(RESAMPLING_TRUNCATION_SIGMAS * sigma / G_SQRT2 / step) + 1};
}

static double evaluate_gaussian(double x, double sigma, int order)
{
    double u = x / sigma, height = exp(-u * u / 2) / (sigma * sqrt(2 * G_PI));
    return order == 0 ? height : order == 1 ? -u / sigma * height : (u * u - 1) / (sigma * sigma) * height;
}

static BpColumnFilter make_decimation_filter(BpJob *job, CoarseGrid grid)
{
    int radius = (int)ceil(RESAMPLING_TRUNCATION_SIGMAS * grid.sigma);
    BpColumnFilter filter = {nullptr, 2 * radius + 1, 1, grid.step, -grid.margin * grid.step - radius, 1};
    float *taps = allocate_taps(job, &filter);
    for (int k = 0; taps && k < filter.count; k++)
        taps[k] = (float)evaluate_gaussian(k - radius, grid.sigma, 0);
    return filter;
}

static BpColumnFilter make_interpolation_filter(BpJob *job, CoarseGrid grid, int order, double scale)
{
    BpColumnFilter filter = {nullptr, 2 * grid.margin + 1, grid.step, 1, 0, order == 0 ? (float)scale : 0};
    float *taps = allocate_taps(job, &filter);
    for (int i = 0; taps && i < filter.phase_count * filter.count; i++) {
        int distance = i / filter.count + (grid.margin - i % filter.count) * grid.step;
        taps[i] = (float)(scale * grid.step * evaluate_gaussian(distance, grid.sigma, order));
    }
    return filter;
}

static void filter_columns(BpJob *job, BpColumnFilter filter, BpPlanes source, BpPlanes result, bool accumulates)
{
    filter.taps = bp_job_import(job, filter.taps, sizeof(float) * filter.phase_count * filter.count);
    BP_LAUNCH(job, filter_columns, bp_make_volume_grid(result), source, result, filter, accumulates);
}

static BpPlanes filter_into_new_planes(BpJob *job, BpColumnFilter filter, BpPlanes source, int height)
{
    BpPlanes result = bp_job_allocate_planes(job, source.width, height, source.count);
    filter_columns(job, filter, source, result, false);
    return result;
}

/* Frees `source`. */
static BpPlanes transpose_and_free(BpJob *job, BpPlanes source)
{
    BpPlanes result = bp_job_allocate_planes(job, source.height, source.width, source.count);
    BP_LAUNCH(job, transpose_planes, bp_make_volume_grid(result), source, result);
    bp_job_free(job, source.values);
    return result;
}

/* Returns the common input of a wide Gaussian's derivatives: `source` transposed, and decimated to the coarse grid
 * unless `matches_scipy`. */
static BpPlanes prepare_wide(BpJob *job, BpGaussian gaussian, BpPlanes source)
{
    if (gaussian.matches_scipy)
        return transpose_and_free(job, source);
    CoarseGrid grid = make_coarse_grid(gaussian.sigma);
    BpColumnFilter filter = make_decimation_filter(job, grid);
    int extra = 2 * grid.margin + 1;
    BpPlanes rows =
        transpose_and_free(job, filter_into_new_planes(job, filter, source, source.height / grid.step + extra));
    bp_job_free(job, source.values);
    BpPlanes coarse = filter_into_new_planes(job, filter, rows, source.width / grid.step + extra);
    bp_job_free(job, rows.values);
    return coarse;
}

typedef struct {
    int x_order, y_order;
    double scale;
    bool accumulates;
} Derivative;

/* Computes a vertical derivative of `order` from the output of prepare_wide(), at the full height. */
static void differentiate_columns(BpJob *job, BpGaussian gaussian, int order, double scale, BpPlanes source,
                                  BpPlanes result, bool accumulates)
{
    if (gaussian.matches_scipy)
        bp_slide_gaussian(job, (BpTruncatedGaussian){gaussian.sigma, get_radius(gaussian.sigma), order == 2},
                          source, result, accumulates);
    else
        filter_columns(job, make_interpolation_filter(job, make_coarse_grid(gaussian.sigma), order, scale), source,
                       result, accumulates);
}

static void apply_wide(BpJob *job, BpGaussian gaussian, BpPlanes prepared, Derivative d, BpPlanes result)
{
    BpPlanes transposed = bp_job_allocate_planes(job, prepared.width, result.width, prepared.count);
    differentiate_columns(job, gaussian, d.x_order, 1, prepared, transposed, false);
    BpPlanes restored = transpose_and_free(job, transposed);
    bp_job_report_progress(job, .5);
    differentiate_columns(job, gaussian, d.y_order, d.scale, restored, result, d.accumulates);
    bp_job_free(job, restored.values);
}

BpImageView bp_gaussian_smooth(BpJob *job, BpGaussian gaussian, BpImageView source, BpStencil stencil)
{
    if (get_radius(gaussian.sigma) == 0 && (source.is_planar || source.channels == 1 || source.sample != BP_F32))
        return source;
    if (!bp_gaussian_is_wide(gaussian)) {
        BpPlanes smooth = apply_narrow(job, gaussian, source, false);
        bp_job_free(job, source.is_planar ? source.values : nullptr);
        return bp_view_from_planes(smooth);
    }

    /* Finite differences of so smooth an image would be mostly rounding error, so derivative filters are used. */
    int count = source.channels;
    BpPlanes prepared = prepare_wide(job, gaussian, bp_view_to_planes(source));
    source.has_gradients = !gaussian.matches_scipy;
    BpPlanes result =
        bp_job_allocate_planes(job, source.width, source.height, source.has_gradients ? 2 * count : count);
    double scale = 2 * (2 * stencil.side + stencil.middle);
    if (bp_job_has_failed(job))
        return source;
    apply_wide(job, gaussian, prepared, (Derivative){source.has_gradients, 0, scale},
               bp_planes_slice(result, 0, count));
    if (source.has_gradients)
        apply_wide(job, gaussian, prepared, (Derivative){0, 1, scale}, bp_planes_slice(result, count, count));
    bp_job_free(job, prepared.values);
    source.values = result.values;
    return source;
}

BpImageView bp_gaussian_apply_laplacian(BpJob *job, BpGaussian gaussian, BpImageView source)
{
    if (!bp_gaussian_is_wide(gaussian)) {
        BpPlanes response = apply_narrow(job, gaussian, source, true);
        bp_job_free(job, source.is_planar ? source.values : nullptr);
        return bp_view_from_planes(response);
    }
    BpPlanes prepared = prepare_wide(job, gaussian, bp_view_to_planes(source));
    BpPlanes response = bp_job_allocate_planes(job, source.width, source.height, source.channels);
    apply_wide(job, gaussian, prepared, (Derivative){2, 0, 1}, response);
    apply_wide(job, gaussian, prepared, (Derivative){0, 2, 1, .accumulates = true}, response);
    bp_job_free(job, prepared.values);
    return bp_view_from_planes(response);
}
