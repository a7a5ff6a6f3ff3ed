/* Separable filters. Borders are mirrored, as in SciPy. */
#pragma once

#include "filters/edges/image-view-kernels.h"

#define BP_MAX_SMOOTH_RADIUS 24

/* A narrow Gaussian, or its Laplacian: down the columns, then along the rows. Its grid has a plane per channel. */
struct bp_smooth_gaussian_args {
    BpImageView source;
    BpPlanes result;
    int radius;
    bool is_laplacian;
    /* From the centre outwards, then zeros. `second_derivative[0]` is the sum of all of that filter's taps. */
    float taps[BP_MAX_SMOOTH_RADIUS + 1], second_derivative[BP_MAX_SMOOTH_RADIUS + 1];
};

/* Pairs are added first, so a mirrored image gives exactly the mirrored result. */
BP_DEVICE float bp_add_tap_pair(float sum, float tap, float before, float after)
{
    return bp_fma(tap, before + after, sum);
}

/* Differences are taken first, so a constant image gives exactly zero. */
BP_DEVICE float bp_add_second_difference(float sum, float tap, float before, float centre, float after)
{
    return bp_fma(tap, bp_fma(-2, centre, before + after), sum);
}

/* A vertical polyphase FIR filter. Result row y applies the taps of phase y % phase_count to `count` source rows,
 * starting at y / phase_count * step + first. */
typedef struct {
    const float *taps;
    int count, phase_count, step, first;
    float gain; /* the DC gain */
} BpColumnFilter;

struct bp_filter_columns_args {
    BpPlanes source, result;
    BpColumnFilter filter;
    bool accumulates; /* adds to `result` instead of overwriting it */
};

/* The taps are applied to differences from the middle row, which keeps a small gradient on a bright image precise.
 */
BP_DEVICE void bp_filter_columns_at(const struct bp_filter_columns_args *args, BpKernelIndex at)
{
    BpPlanes source = args->source;
    BpColumnFilter filter = args->filter;
    BpImage result = {
        source.width, args->result.height, 1, false, BP_F32, bp_planes_get_row(args->result, at.z, 0)};
    const int y = at.y;
    int top = y / filter.phase_count * filter.step + filter.first;
    const float *taps = filter.taps + y % filter.phase_count * filter.count;
    float sums[BP_STRIP_WIDTH] = {0}, scratch[2][BP_STRIP_WIDTH];
    const float *middle_row =
        bp_planes_get_row(source, at.z, bp_mirror_periodic(top + filter.count / 2, source.height));
    const float *middle = bp_strip_get_view(scratch[0], middle_row, source.width, at.x);
    for (int k = 0; k < filter.count; k++) {
        const float *row = bp_planes_get_row(source, at.z, bp_mirror_periodic(top + k, source.height));
        const float *values = bp_strip_get_view(scratch[1], row, source.width, at.x);
        float tap = taps[k];
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            sums[i] = bp_fma(tap, values[i] - middle[i], sums[i]);
    }
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        sums[i] = bp_fma(filter.gain, middle[i], sums[i]);
    if (args->accumulates) {
        const float *partial_sum =
            bp_strip_get_view(scratch[1], bp_planes_get_row(args->result, at.z, y), source.width, at.x);
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            sums[i] += partial_sum[i];
    }
    bp_strip_store(&result, at.x, y, sums);
}

struct bp_transpose_planes_args {
    BpPlanes source, result;
};

BP_DEVICE void bp_transpose_planes_at(const struct bp_transpose_planes_args *args, BpKernelIndex at)
{
    bp_planes_get_row(args->result, at.z, at.y)[at.x] = bp_planes_get_row(args->source, at.z, at.x)[at.y];
}
