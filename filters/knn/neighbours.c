#include "filters/knn/neighbours.h"

/* The minimum search radius, which matters among missing pixels. */
#define MIN_SEARCH_RADIUS 64

/* Progress is reported, and cancellation checked, between launches. */
#define PIXELS_PER_LAUNCH (1 << 20)
#define CORE_SECONDS_PER_LAUNCH 1.0

/* Returns the width of the range of `guide` within `fences`, or NaN if it has no value there. */
static double measure_guide_range(BpJob *job, BpPlanes guide, BpInterval fences, BpPlanes values)
{
    BpRange range = {0}, *device_range = bp_job_allocate_zeros(job, sizeof range);
    BP_LAUNCH(job, prepare_guide, bp_make_run_grid(bp_make_plane_grid(guide)), guide, values,
              (float)fmax(fences.low, -FLT_MAX), (float)fmin(fences.high, FLT_MAX), device_range);
    bp_job_read(job, &range, device_range, sizeof range);
    return (double)bp_range_get_high(range) - bp_range_get_low(range);
}

/* Without missing pixels, enough pixels lie within a distance of `neighbour_count`, even in an image of one row.
 * Outliers aside, they differ by at most the guide's range, which equals 1 / lambda pixels. */
static int get_search_radius(BpNeighbourhood neighbourhood, BpPlanes guide)
{
    int search_radius = (int)hypot(1 / neighbourhood.lambda, neighbourhood.neighbour_count) + 1;
    return MIN(MAX(search_radius, MIN_SEARCH_RADIUS), MAX(guide.width, guide.height));
}

static int get_pixels_per_launch(const BpJob *job, BpNeighbourhood neighbourhood, int plane_count)
{
    double max_pixels = CORE_SECONDS_PER_LAUNCH / bp_estimate_knn_cost(neighbourhood, 1, plane_count).core_seconds;
    return bp_job_get_backend(job)->is_host ? (int)fmin(max_pixels, PIXELS_PER_LAUNCH) : 8 * PIXELS_PER_LAUNCH;
}

void bp_apply_knn_filter(BpJob *job, BpNeighbourhood neighbourhood, BpPlanes guide, BpInterval fences,
                         BpPlanes values, const float *class_numbers, BpPrediction prediction,
                         BpProgressRange progress)
{
    double range = measure_guide_range(job, guide, fences, values);
    float guide_scale = range > 1e-30 ? (float)(1 / (range * neighbourhood.lambda)) : 0;
    int step = bp_div_up(get_pixels_per_launch(job, neighbourhood, values.count), MAX(guide.width, 256));
    for (int top = 0; top < guide.height; top += step) {
        bp_job_report_progress(job, progress.from + (progress.to - progress.from) * top / guide.height);
        BP_LAUNCH(job, knn_filter, bp_make_grid(guide.width, MIN(step, guide.height - top)), guide, guide_scale,
                  neighbourhood.neighbour_count, get_search_radius(neighbourhood, guide), values, class_numbers,
                  prediction, top);
    }
}

BpCost bp_estimate_knn_cost(BpNeighbourhood neighbourhood, size_t area, int plane_count)
{
    return (BpCost){(double)area * neighbourhood.neighbour_count * (3e-9 + 2e-10 * plane_count),
                    area * sizeof(float) * (plane_count + 1)};
}
