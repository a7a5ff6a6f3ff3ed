/* Binomial blur: several passes of the 1-2-1 kernel in one step. */
#pragma once

#include "engine/kernel.h"

#define BP_MAX_BINOMIAL_PASSES 5

BP_DEVICE float bp_sum_binomial3(float before, float centre, float after)
{
    return bp_fma(2, centre, before + after);
}

/* Repeating the edge pixel before each pass is the same as mirroring the plane once. */
BP_DEVICE float bp_blur_binomial(BpPlanes plane, BpKernelIndex at, int pass_count, bool takes_abs)
{
    const float pascal[BP_MAX_BINOMIAL_PASSES + 1][BP_MAX_BINOMIAL_PASSES + 1] = {
        {1}, {2, 1}, {6, 4, 1}, {20, 15, 6, 1}, {70, 56, 28, 8, 1}, {252, 210, 120, 45, 10, 1}};
    float sum = 0;
    BP_UNROLL
    for (int dy = -pass_count; dy <= pass_count; dy++) {
        const float *row = bp_planes_get_row(plane, 0, bp_mirror(at.y + dy, plane.height));
        float row_sum = 0;
        BP_UNROLL
        for (int dx = -pass_count; dx <= pass_count; dx++) {
            float value = row[at.inner ? at.x + dx : bp_mirror(at.x + dx, plane.width)];
            row_sum = bp_fma(pascal[pass_count][dx < 0 ? -dx : dx], takes_abs ? fabsf(value) : value, row_sum);
        }
        sum = bp_fma(pascal[pass_count][dy < 0 ? -dy : dy], row_sum, sum);
    }
    return sum * (1.f / (float)(1 << 4 * pass_count));
}
