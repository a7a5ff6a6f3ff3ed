#include "filters/edges/thresholds.h"

#include "filters/common/quickselect.h"

#define SAMPLE_COUNT (1 << 13)

/* The gradient magnitude of pure noise has a Rayleigh distribution. These are multiples of its sigma: the first is
 * its lower quartile, and a billion pixels hardly reach the last. */
#define LOWER_QUARTILE 0.7585
#define LOW_TO_NOISE_RATIO 3.2
#define HIGH_TO_NOISE_RATIO 7.0

/* The median response of Immerkær's mask to white noise of unit variance. */
#define MEDIAN_ROUGHNESS (6 * 0.6745)

/* Compression correlates noise, so its gradient is up to this many times what its roughness suggests. */
#define NOISE_CORRELATION 2.0

#define HIGH_TO_RMS_RATIO 2.0
#define LOW_TO_HIGH_RATIO 0.45

/* The minimum step, in quantisation levels, so that banding and rounding produce no edges. */
#define MIN_STEP_LEVELS 2.5

static float find_median(float *values, int count)
{
    return bp_quickselect(values, count, (count - 1) / 2);
}

/* In raw sample values. The gradients are those of the smoothed view. */
typedef struct {
    double rms, median, quartile, maximum;
    double roughness;
} Statistics;

static Statistics compute_statistics(const BpGradientSample *points, int point_count)
{
    g_autofree float *gradients = g_new0(float, point_count);
    g_autofree float *roughness = g_new0(float, point_count);
    Statistics s = {0};
    int count = 0;
    for (const BpGradientSample *point = points; point < points + point_count; point++)
        if (!isnan(point->gradient)) {
            gradients[count] = point->gradient;
            roughness[count++] = point->roughness;
            s.rms += (double)point->gradient * point->gradient;
            s.maximum = MAX(s.maximum, point->gradient);
        }
    if (count) {
        s.rms = sqrt(s.rms / count);
        s.median = find_median(gradients, count);
        s.quartile = find_median(gradients, (count + 1) / 2);
        s.roughness = find_median(roughness, count);
    }
    return s;
}

static Statistics sample_statistics(BpJob *job, const BpEdgeInput *input)
{
    const BpImageView *view = &input->inlier_view;
    int row_count =
        CLAMP((int)sqrt((double)SAMPLE_COUNT * view->height / view->width), 1, MIN(view->height, SAMPLE_COUNT));
    int column_count = MIN(SAMPLE_COUNT / row_count, view->width);
    size_t size = sizeof(BpGradientSample) * column_count * row_count;
    BpGradientSample *on_device = bp_job_allocate(job, size);
    BP_LAUNCH(job, sample_gradient, bp_make_grid(column_count, row_count), input->reader, *view, column_count,
              row_count, on_device);
    const BpGradientSample *points = bp_job_fetch(job, on_device, size);
    return points ? compute_statistics(points, column_count * row_count) : (Statistics){0};
}

BpThresholds bp_choose_thresholds(BpJob *job, const BpEdgeInput *input)
{
    Statistics s = sample_statistics(job, input);
    double sigma = input->gaussian.sigma, gain = bp_gaussian_get_step_gain(sigma, false);

    /* Texture raises the first estimate, and fine detail the second. */
    double noise = fmin(s.quartile / LOWER_QUARTILE,
                        NOISE_CORRELATION * s.roughness / MEDIAN_ROUGHNESS * bp_gaussian_get_noise_gain(sigma));
    /* If edges are everywhere, the strongest must still pass; on a linear ramp, none may. */
    double edge = fmin(HIGH_TO_RMS_RATIO * s.rms, fmax(s.maximum / 2, 1.25 * s.median));
    double min_threshold = gain * MIN_STEP_LEVELS * input->level;

    double high = fmax(fmax(edge, min_threshold), HIGH_TO_NOISE_RATIO * noise);
    double low = fmax(LOW_TO_HIGH_RATIO * high, LOW_TO_NOISE_RATIO * noise);
    return (BpThresholds){low / gain, high / gain};
}
