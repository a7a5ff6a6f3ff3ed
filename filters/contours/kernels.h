/* Converts strength at the working size to lines at the full size. Rows are upsampled first and stored; columns are
 * interpolated while drawing, so no float array has the full size. */
#pragma once

#include "filters/common/binomial.h"
#include "filters/common/samples.h"
#include "filters/common/scaling.h"

struct bp_smooth_ridges_args {
    BpPlanes strength, smooth;
};

BP_DEVICE void bp_smooth_ridges_at(const struct bp_smooth_ridges_args *args, BpKernelIndex at)
{
    bp_planes_get_row(args->smooth, 0, at.y)[at.x] = bp_blur_binomial(args->strength, at, 5, false);
}

/* A difference is central, or one-sided at a border. */
typedef struct {
    int before, after;
    float scale;
} BpFiniteDifference;

BP_DEVICE BpFiniteDifference bp_get_finite_difference(int index, int size, bool inner)
{
    BpFiniteDifference d = {inner ? index - 1 : bp_max(index - 1, 0),
                            inner ? index + 1 : bp_min(index + 1, size - 1), 1};
    d.scale = d.after - d.before == 2 ? .5f : 1;
    return d;
}

BP_DEVICE float bp_differentiate_x(BpPlanes plane, int x, int y, bool inner)
{
    BpFiniteDifference d = bp_get_finite_difference(x, plane.width, inner);
    return (bp_planes_get_row(plane, 0, y)[d.after] - bp_planes_get_row(plane, 0, y)[d.before]) * d.scale;
}

BP_DEVICE float bp_differentiate_y(BpPlanes plane, int x, int y)
{
    BpFiniteDifference d = bp_get_finite_difference(y, plane.height, false);
    return (bp_planes_get_row(plane, 0, d.after)[x] - bp_planes_get_row(plane, 0, d.before)[x]) * d.scale;
}

/* A ridge normal is stored as a double-angle vector, which can be interpolated. */
struct bp_compute_ridge_normals_args {
    BpPlanes smooth, normals;
};

BP_DEVICE void bp_compute_ridge_normals_at(const struct bp_compute_ridge_normals_args *args, BpKernelIndex at)
{
    BpPlanes smooth = args->smooth;
    BpFiniteDifference x = bp_get_finite_difference(at.x, smooth.width, at.inner),
                       y = bp_get_finite_difference(at.y, smooth.height, false);
    float xx = (bp_differentiate_x(smooth, x.after, at.y, at.inner) -
                bp_differentiate_x(smooth, x.before, at.y, at.inner)) *
               x.scale;
    float xy = (bp_differentiate_x(smooth, at.x, y.after, at.inner) -
                bp_differentiate_x(smooth, at.x, y.before, at.inner)) *
               y.scale;
    float yy = (bp_differentiate_y(smooth, at.x, y.after) - bp_differentiate_y(smooth, at.x, y.before)) * y.scale;
    float u = yy - xx, v = -2 * xy;
    /* The normal is the direction of the most negative curvature. At the base of a straight ridge none is clearly
     * negative, so that direction runs along the ridge, and the base would pass as a maximum. */
    bool is_ridge_base = xx + yy > .9f * sqrtf(bp_fma(u, u, v * v));
    bp_planes_get_row(args->normals, 0, at.y)[at.x] = is_ridge_base ? -u : u;
    bp_planes_get_row(args->normals, 1, at.y)[at.x] = is_ridge_base ? -v : v;
}

typedef struct {
    float x, y;
} BpUnitVector;

/* Decodes the double-angle vector (u, v). The result has x >= 0, and y < 0 if v < 0. */
BP_DEVICE BpUnitVector bp_decode_ridge_normal(float u, float v)
{
    float length = sqrtf(bp_fma(u, u, v * v));
    float half_cosine = bp_clampf(.5f * u / bp_maxf(length, FLT_MIN), -.5f, .5f), sine = sqrtf(.5f - half_cosine);
    BpUnitVector unit = {sqrtf(.5f + half_cosine), v < 0 ? -sine : sine};
    return unit;
}

struct bp_upsample_rows_args {
    BpPlanes input, upsampled;
    int64_t step;
};

BP_DEVICE void bp_upsample_rows_at(const struct bp_upsample_rows_args *args, BpKernelIndex at)
{
    const float *row = bp_planes_get_row(args->input, at.z, at.y);
    BpPosition x = bp_map_pixel_centre(at.x, args->step);
    int last = args->input.width - 1;
    bp_planes_get_row(args->upsampled, at.z, at.y)[at.x] =
        bp_interpolate_cubic(row[bp_max(x.integer - 1, 0)], row[bp_max(x.integer, 0)],
                             row[bp_min(x.integer + 1, last)], row[bp_min(x.integer + 2, last)], x.fraction);
}

BP_DEVICE float bp_interpolate_column(BpPlanes planes, int plane, int x, BpPosition y)
{
    int last = planes.height - 1;
    return bp_interpolate_cubic(bp_planes_get_row(planes, plane, bp_max(y.integer - 1, 0))[x],
                                bp_planes_get_row(planes, plane, bp_max(y.integer, 0))[x],
                                bp_planes_get_row(planes, plane, bp_min(y.integer + 1, last))[x],
                                bp_planes_get_row(planes, plane, bp_min(y.integer + 2, last))[x], y.fraction);
}

typedef struct {
    BpImage image;
    int64_t step;
    float threshold;
} BpContourOutput;

BP_DEVICE void bp_store_contour_pixel(const BpContourOutput *output, BpKernelIndex at, float strength)
{
    float solid = strength >= output->threshold ? 1 : 0,
          intensity = output->threshold > 0 ? solid : bp_clampf(strength, 0, 1);
    bp_store_sample(output->image.pixels, (size_t)at.y * output->image.width + at.x, at.sample,
                    intensity * bp_get_full_scale(at.sample));
}

struct bp_draw_strength_args {
    BpPlanes strength;
    BpContourOutput output;
};

BP_DEVICE void bp_draw_strength_at(const struct bp_draw_strength_args *args, BpKernelIndex at)
{
    bp_store_contour_pixel(
        &args->output, at,
        bp_interpolate_column(args->strength, 0, at.x, bp_map_pixel_centre(at.y, args->output.step)));
}

struct bp_draw_ridges_args {
    BpPlanes strength, normals;
    BpContourOutput output;
    float tolerance; /* a pixel is a maximum if it is within this factor of its neighbours */
};

BP_DEVICE void bp_draw_ridges_at(const struct bp_draw_ridges_args *args, BpKernelIndex at)
{
    const BpContourOutput *output = &args->output;
    float neighbours[3][3];
    BP_UNROLL
    for (int row = 0; row < 3; row++) {
        BpPosition y = bp_map_pixel_centre(bp_clamp(at.y + row - 1, 0, output->image.height - 1), output->step);
        BP_UNROLL
        for (int column = 0; column < 3; column++)
            neighbours[row][column] =
                bp_interpolate_column(args->strength, 0, bp_clamp_x(at, column - 1, output->image.width), y);
    }

    BpPosition y = bp_map_pixel_centre(at.y, output->step);
    float u = bp_interpolate_column(args->normals, 0, at.x, y),
          v = bp_interpolate_column(args->normals, 1, at.x, y);
    BpUnitVector normal = bp_decode_ridge_normal(u, v);
    float dx = normal.x, dy = fabsf(normal.y);

    /* Non-maximum suppression against the values one pixel to each side, along the normal. */
    float centre = neighbours[1][1];
    bool points_up = v < 0;
    float right = bp_lerp(bp_lerp(centre, neighbours[1][2], dx),
                          bp_lerp(points_up ? neighbours[0][1] : neighbours[2][1],
                                  points_up ? neighbours[0][2] : neighbours[2][2], dx),
                          dy);
    float left = bp_lerp(bp_lerp(centre, neighbours[1][0], dx),
                         bp_lerp(points_up ? neighbours[2][1] : neighbours[0][1],
                                 points_up ? neighbours[2][0] : neighbours[0][0], dx),
                         dy);
    bp_store_contour_pixel(output, at, centre * args->tolerance >= bp_maxf(left, right) ? centre : 0);
}
