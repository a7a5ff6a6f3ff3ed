/* The spatial-spectral KNN filter. Its neighbour search is in search.h. */
#pragma once

#include "filters/common/range.h"
#include "filters/zones/kernels.h"

/* A GPU warp stores this many distances for each of its pixels in shared memory. */
#define BP_MAX_NEIGHBOURS 256

/* The unroll factor of the sorted insertion. As many sentinel slots precede the list. */
#define BP_INSERT_UNROLL 4

/* The grid has a cell for each pixel from row `top` on. */
struct bp_knn_filter_args {
    BpPlanes guide;    /* NaN excludes a pixel from all neighbourhoods */
    float guide_scale; /* the distance in pixels that equals a difference of 1 in the guide */
    int neighbour_count;
    int search_radius; /* of the search window, in pixels */
    /* A plane of probabilities for each of `class_numbers`, or one plane of labels if that is nullptr. */
    BpPlanes values;
    const float *class_numbers;
    BpPrediction prediction;
    int top;
};

/* Finds the guide's range within the fences, then sets `guide` to NaN where `values` is missing. The grid has a
 * cell for each run of pixels. */
struct bp_prepare_guide_args {
    BpPlanes guide, values;
    float low_fence, high_fence; /* finite */
    BpRange *range;
};

BP_DEVICE void bp_prepare_guide_at(const struct bp_prepare_guide_args *args, BpKernelIndex at)
{
    float *guide = bp_planes_get_row(args->guide, 0, at.y);
    const float *values = bp_planes_get_row(args->values, 0, at.y);
    BpRange range = {0, 0};
    for (int x = at.x * BP_RUN_LENGTH; x < bp_min((at.x + 1) * BP_RUN_LENGTH, args->guide.width); x++) {
        bp_range_include(&range, guide[x], (guide[x] >= args->low_fence) & (guide[x] <= args->high_fence));
        guide[x] = bp_is_finite(values[x]) ? guide[x] : NAN;
    }
    bp_range_merge_atomic(args->range, range);
}
