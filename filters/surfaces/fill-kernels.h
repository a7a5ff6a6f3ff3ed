/* Filling-in: diffusion in steps of 1, 2, 4... cells, and fusion of the scales. */
#pragma once

#include "filters/surfaces/conductance-kernels.h"

/* The value at (dx, dy) from a cell, or 0 outside the plane. The single condition compiles to a masked load. */
BP_DEVICE float bp_load_neighbour_or_zero(BpPlanes planes, int plane, BpKernelIndex at, int dx, int dy)
{
    int y = bp_clamp(at.y + dy, 0, planes.height - 1);
    unsigned width = planes.width * (y == at.y + dy);
    ptrdiff_t index = ((ptrdiff_t)plane * planes.height + y) * planes.width + dx + at.x;
    return (unsigned)(at.x + dx) < width ? planes.values[index] : 0;
}

struct bp_extend_conductance_args {
    BpPlanes conductance, doubled;
    int step;
};

/* The conductance of a double step is the product of its two halves, so it never skips a boundary. */
BP_DEVICE void bp_extend_conductance_at(const struct bp_extend_conductance_args *args, BpKernelIndex at)
{
    float next = bp_load_neighbour_or_zero(args->conductance, at.z, at, (1 - at.z) * args->step, at.z * args->step);
    bp_planes_get_row(args->doubled, at.z, at.y)[at.x] =
        bp_flush_conductance(bp_planes_get_row(args->conductance, at.z, at.y)[at.x] * next);
}

struct bp_diffuse_colours_args {
    BpPlanes input, output, opacity, conductance; /* one plane of conductance, for this step */
    int dx, dy;
};

/* A 1-2-1 blur where both conductances are 1. */
BP_DEVICE void bp_diffuse_colours_at(const struct bp_diffuse_colours_args *args, BpKernelIndex at)
{
    int dx = args->dx, dy = args->dy;
    float ahead = bp_planes_get_row(args->conductance, 0, at.y)[at.x] *
                  bp_load_neighbour_or_zero(args->opacity, 0, at, dx, dy);
    float behind = bp_load_neighbour_or_zero(args->conductance, 0, at, -dx, -dy) *
                   bp_load_neighbour_or_zero(args->opacity, 0, at, -dx, -dy);
    float inverse_weight =
        1 / bp_maxf(bp_fma(2, bp_planes_get_row(args->opacity, 0, at.y)[at.x], ahead + behind), FLT_MIN);
    BP_UNROLL
    for (int c = 0; c < 3; c++) {
        float centre = bp_planes_get_row(args->input, c, at.y)[at.x];
        bp_planes_get_row(args->output, c, at.y)[at.x] =
            bp_fma(behind * inverse_weight, bp_load_neighbour_or_zero(args->input, c, at, -dx, -dy) - centre,
                   bp_lerp(centre, bp_load_neighbour_or_zero(args->input, c, at, dx, dy), ahead * inverse_weight));
    }
}

struct bp_fuse_scale_args {
    BpPlanes centre, surround, fused, cells; /* `fused` may be `centre` */
};

/* Keeps the finer scale where the double-opponent response is strong, and the coarser scale elsewhere. */
BP_DEVICE void bp_fuse_scale_at(const struct bp_fuse_scale_args *args, BpKernelIndex at)
{
    float centre[3], surround[3];
    BP_UNROLL
    for (int c = 0; c < 3; c++) {
        centre[c] = bp_planes_get_row(args->centre, c, at.y)[at.x];
        surround[c] = bp_planes_get_row(args->surround, c, at.y)[at.x];
    }
    float response = bp_compute_opponent_contrast(centre, surround) *
                     bp_planes_get_row(args->cells, BP_CELL_CONTRAST_GAIN, at.y)[at.x];
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        bp_planes_get_row(args->fused, c, at.y)[at.x] =
            bp_lerp(centre[c], surround[c], 1 / bp_fma(response, response, 1));
}
