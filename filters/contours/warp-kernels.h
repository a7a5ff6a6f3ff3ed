/* The ridges of the strength lie up to half a working pixel from the source's edges. These kernels align them, by
 * warping the strength before it is upsampled. */
#pragma once

#include "filters/common/premultiplied.h"
#include "filters/contours/kernels.h"

BP_DEVICE float bp_load_clamped_value(BpPlanes plane, int x, int y)
{
    return bp_planes_get_row(plane, 0, bp_clamp(y, 0, plane.height - 1))[bp_clamp(x, 0, plane.width - 1)];
}

/* Samples `plane` at (x + dx, y + dy). `dx` and `dy` must be within ±2. */
BP_DEVICE float bp_sample_bicubic(BpPlanes plane, int x, int y, float dx, float dy)
{
    const int left = (int)(dx + 2) - 2, top = (int)(dy + 2) - 2;
    float rows[4];
    BP_UNROLL
    for (int i = 0; i < 4; i++) {
        int row = y + top + i - 1, column = x + left;
        rows[i] = bp_interpolate_cubic(bp_load_clamped_value(plane, column - 1, row),
                                       bp_load_clamped_value(plane, column, row),
                                       bp_load_clamped_value(plane, column + 1, row),
                                       bp_load_clamped_value(plane, column + 2, row), dx - (float)left);
    }
    return bp_interpolate_cubic(rows[0], rows[1], rows[2], rows[3], dy - (float)top);
}

/* `displacements` receives three planes: a weight, and the weighted x and y offsets from the ridge to the edge. */
struct bp_measure_displacements_args {
    BpImage source;
    BpPlanes strength, normals, displacements;
    float scale_x, scale_y; /* source pixels in a working pixel */
};

#define BP_EDGE_STEP_COUNT 8
#define BP_EDGE_SEARCH_RADIUS 1.25f /* working pixels to each side */

/* Returns the centroid of the source's squared differences along `normal`, relative to the ridge. It is scaled down
 * unless the profile is one monotonic step. */
BP_DEVICE float bp_find_edge_offset(const struct bp_measure_displacements_args *args, BpKernelIndex at,
                                    BpUnitVector normal, float ridge_offset)
{
    const float stride = 2 * BP_EDGE_SEARCH_RADIUS / BP_EDGE_STEP_COUNT;
    BpPremultiplied first = {{0, 0, 0, 0}}, last = first;
    float moment = 0, mass = 0, length = 0;
    for (int i = 0; i <= BP_EDGE_STEP_COUNT; i++) {
        float offset = bp_fma((float)i, stride, -BP_EDGE_SEARCH_RADIUS);
        int x = (int)(bp_fma(ridge_offset + offset, normal.x, (float)at.x + .5f) * args->scale_x);
        int y = (int)(bp_fma(ridge_offset + offset, normal.y, (float)at.y + .5f) * args->scale_y);
        BpPremultiplied colour = bp_premultiplied_box_mean(&args->source, at, x, y, 1),
                        difference = bp_premultiplied_add_scaled(colour, -1, last);
        float square = i ? bp_premultiplied_dot(difference, difference) : 0;
        moment = bp_fma(square, offset - stride / 2, moment);
        mass += square;
        length += bp_sqrt(square);
        first = i ? first : colour;
        last = colour;
    }
    BpPremultiplied step = bp_premultiplied_add_scaled(last, -1, first);
    float monotonicity = bp_minf(1.5f * bp_premultiplied_dot(step, step) / (length * length), 1),
          offset = moment / mass;
    return bp_is_finite(offset) ? monotonicity * offset : 0;
}

BP_DEVICE void bp_measure_displacements_at(const struct bp_measure_displacements_args *args, BpKernelIndex at)
{
    const float min_strength = .03f;
    const size_t index = (size_t)at.y * args->strength.width + at.x, area = bp_planes_get_area(args->strength);
    float centre = args->strength.values[index], weight = 0, offset = 0;
    BpUnitVector normal = bp_decode_ridge_normal(args->normals.values[index], args->normals.values[area + index]);
    if (centre > min_strength) {
        float before = bp_sample_bicubic(args->strength, at.x, at.y, -normal.x, -normal.y);
        float after = bp_sample_bicubic(args->strength, at.x, at.y, normal.x, normal.y);
        float concavity = 2 * centre - before - after, ridge_offset = (after - before) / (2 * concavity);
        if (concavity > 0 && fabsf(ridge_offset) < 1) {
            weight = centre * (1 - fabsf(ridge_offset));
            offset = bp_find_edge_offset(args, at, normal, ridge_offset);
        }
    }
    args->displacements.values[index] = weight;
    args->displacements.values[area + index] = weight * offset * normal.x;
    args->displacements.values[2 * area + index] = weight * offset * normal.y;
}

struct bp_smooth_displacements_args {
    BpPlanes displacements, smoothed;
};

BP_DEVICE void bp_smooth_displacements_at(const struct bp_smooth_displacements_args *args, BpKernelIndex at)
{
    bp_planes_get_row(args->smoothed, at.z, at.y)[at.x] =
        bp_blur_binomial(bp_planes_slice(args->displacements, at.z, 1), at, 3, false);
}

struct bp_warp_strength_args {
    BpPlanes strength, displacements, warped;
};

BP_DEVICE void bp_warp_strength_at(const struct bp_warp_strength_args *args, BpKernelIndex at)
{
    const size_t index = (size_t)at.y * args->strength.width + at.x, area = bp_planes_get_area(args->strength);
    float scale = -1 / (args->displacements.values[index] + 1e-4f);
    args->warped.values[index] =
        bp_sample_bicubic(args->strength, at.x, at.y, scale * args->displacements.values[area + index],
                          scale * args->displacements.values[2 * area + index]);
}
