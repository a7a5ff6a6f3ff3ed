/* A truncated vertical Gaussian, at a cost independent of its radius. Within its support it is a sum of a few
 * sinusoids, and the window's dot product with each is updated by one entering and one leaving row. */
#pragma once

#include "engine/kernel.h"

#define BP_HARMONIC_COUNT 11
#define BP_BASIS_COUNT (2 * BP_HARMONIC_COUNT + 1) /* a constant, and a cosine and a sine for each harmonic */

/* Its grid has a cell for each `span` rows of a column. Each restarts its sums, which bounds the rounding error. */
struct bp_slide_window_args {
    BpPlanes source, result;
    int radius, span;
    const float *basis;   /* BP_BASIS_COUNT for each of the span + 2 * radius rows that a cell reads */
    const float *weights; /* BP_BASIS_COUNT for each of the rows that it writes */
    float gain;           /* the DC gain */
    bool accumulates;     /* adds to `result` instead of overwriting it */
};

/* Processes `column_count` adjacent cells. `sums` holds BP_BASIS_COUNT + 1 rows of `pitch` floats. */
BP_DEVICE void bp_slide_columns(const struct bp_slide_window_args *args, BpKernelIndex at, int column_count,
                                float *sums, int pitch)
{
    const int top = at.y * args->span, row_count = bp_min(args->span, args->source.height - top);
    const int lag = 2 * args->radius, height = args->source.height;
    const float *source = bp_planes_get_row(args->source, at.z, 0) + at.x;
    const size_t width = args->source.width;

    /* The sums hold differences from a typical value, which keeps a small gradient on a bright image precise. */
    float *offset = sums + BP_BASIS_COUNT * pitch;
    for (int i = 0; i < column_count; i++) {
        float a = source[top * width + i], b = source[(top + row_count / 2) * width + i];
        offset[i] = bp_clampf(source[(top + row_count - 1) * width + i], bp_minf(a, b), bp_maxf(a, b));
        BP_UNROLL
        for (int term = 0; term < BP_BASIS_COUNT; term++)
            sums[term * pitch + i] = 0;
    }

    for (int row = 0; row < lag; row++) {
        const float *entering = source + bp_mirror_periodic(top + row - args->radius, height) * width;
        BP_DISJOINT
        for (int i = 0; i < column_count; i++) {
            BP_UNROLL
            for (int term = 0; term < BP_BASIS_COUNT; term++)
                sums[term * pitch + i] = bp_fma(args->basis[row * BP_BASIS_COUNT + term], entering[i] - offset[i],
                                                sums[term * pitch + i]);
        }
    }

    for (int row = 0; row < row_count; row++) {
        const float *entering = source + bp_mirror_periodic(top + row + args->radius, height) * width;
        const float *leaving = source + bp_mirror_periodic(top + row - args->radius, height) * width;
        const float *basis = args->basis + row * BP_BASIS_COUNT, *weights = args->weights + row * BP_BASIS_COUNT;
        float *result = bp_planes_get_row(args->result, at.z, top + row) + at.x;
        BP_DISJOINT
        for (int i = 0; i < column_count; i++) {
            float in = entering[i] - offset[i], out = offset[i] - leaving[i], total = 0;
            BP_UNROLL
            for (int term = BP_BASIS_COUNT - 1; term >= 0; term--) {
                float sum = bp_fma(basis[lag * BP_BASIS_COUNT + term], in, sums[term * pitch + i]);
                total = bp_fma(weights[term], sum, total);
                sums[term * pitch + i] = bp_fma(basis[term], out, sum);
            }
            result[i] = bp_fma(args->gain, offset[i], total) + (args->accumulates ? result[i] : 0);
        }
    }
}
