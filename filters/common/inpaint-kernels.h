/* Pull-push inpainting of NaN pixels: valid values are averaged into a pyramid (pull), then interpolated back into
 * the missing pixels (push). A plane that is constant around them stays exactly constant. */
#pragma once

#include "engine/kernel.h"

struct bp_inpaint_pull_args {
    BpPlanes fine, coarse;
};

/* The 4x4 window overlaps its neighbours, so that a hole is filled evenly from all sides. */
BP_DEVICE void bp_inpaint_pull_at(const struct bp_inpaint_pull_args *args, BpKernelIndex at)
{
    BpPlanes fine = args->fine;
    float base = NAN, sum = 0, weight = 0;
    BP_UNROLL
    for (int i = 0; i < 16; i++) {
        int dx = i % 4 - 1, dy = i / 4 - 1;
        const float *row = bp_planes_get_row(fine, at.z, bp_clamp(2 * at.y + dy, 0, fine.height - 1));
        float value = row[bp_clamp_x(at, at.x + dx, fine.width)];
        float tap = (dx == 0 || dx == 1 ? 3.f : 1.f) * (dy == 0 || dy == 1 ? 3.f : 1.f);
        base = bp_is_finite(base) ? base : value;
        sum += bp_is_finite(value) ? tap * (value - base) : 0;
        weight += bp_is_finite(value) ? tap : 0;
    }
    /* The top of the pyramid must be finite, even if no pixel is valid. */
    float fallback = bp_planes_get_area(args->coarse) == 1 ? 0 : NAN;
    bp_planes_get_row(args->coarse, at.z, at.y)[at.x] = weight > 0 ? base + sum / weight : fallback;
}

/* In 2x upsampling, fine pixel `index` lies between coarse pixel `index / 2` and the returned one. */
BP_DEVICE int bp_get_far_coarse_index(int index, int coarse_size)
{
    return bp_clamp(index / 2 + (index % 2 ? 1 : -1), 0, coarse_size - 1);
}

BP_DEVICE float bp_interpolate_2x(float nearest, float horizontal, float vertical, float diagonal)
{
    return bp_lerp(bp_lerp(nearest, horizontal, .25f), bp_lerp(vertical, diagonal, .25f), .25f);
}

struct bp_inpaint_push_args {
    BpPlanes coarse, fine;
};

BP_DEVICE void bp_inpaint_push_at(const struct bp_inpaint_push_args *args, BpKernelIndex at)
{
    float *value = bp_planes_get_row(args->fine, at.z, at.y) + at.x;
    if (bp_is_finite(*value))
        return;
    const float *nearest = bp_planes_get_row(args->coarse, at.z, at.y / 2);
    const float *vertical =
        bp_planes_get_row(args->coarse, at.z, bp_get_far_coarse_index(at.y, args->coarse.height));
    int x = at.x / 2, horizontal = bp_get_far_coarse_index(at.x, args->coarse.width);
    *value = bp_interpolate_2x(nearest[x], nearest[horizontal], vertical[x], vertical[horizontal]);
}
