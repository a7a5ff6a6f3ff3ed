/* The kernels of direct and FFT convolution. Response p * bank.count + k is plane p filtered with kernel k. */
#pragma once

#include "engine/kernel.h"

#define BP_MAX_DIRECT_RADIUS 32

/* `count` square kernels of side 2 * radius + 1. They are not flipped, so this is cross-correlation. */
typedef struct {
    int radius, count;
    const float *taps;
} BpBank;

BP_INLINE int bp_bank_get_side(BpBank bank)
{
    return 2 * bank.radius + 1;
}

struct bp_convolve_direct_args {
    BpPlanes planes, responses;
    BpBank bank;
};

/* Along one axis, tiles overlap by twice the kernel radius. */
typedef struct {
    int side, radius;
    int step, count;
} BpTileAxis;

typedef struct {
    BpTileAxis x, y;
    int first; /* the index of this batch's first tile, counted over all planes */
} BpTiling;

typedef struct {
    int x, y, plane;
} BpTileOrigin;

BP_DEVICE BpTileOrigin bp_get_tile_origin(BpTiling tiling, int tile)
{
    int tile_index = tiling.first + tile, row = tile_index / tiling.x.count;
    BpTileOrigin origin = {tile_index % tiling.x.count * tiling.x.step, row % tiling.y.count * tiling.y.step,
                           row / tiling.y.count};
    return origin;
}

struct bp_pad_kernels_args {
    BpPlanes kernels, tiles;
};

/* Zero-pads each kernel to the tile size, and scales it to cancel the gain of the forward and inverse FFT. */
BP_DEVICE void bp_pad_kernels_at(const struct bp_pad_kernels_args *args, BpKernelIndex at)
{
    float tap = 0;
    if (at.x < args->kernels.width && at.y < args->kernels.height)
        tap = bp_planes_get_row(args->kernels, at.z, at.y)[at.x];
    bp_planes_get_row(args->tiles, at.z, at.y)[at.x] = tap / (float)(args->tiles.width * args->tiles.height);
}

struct bp_extract_tiles_args {
    BpPlanes planes, tiles;
    BpTiling tiling;
    bool mirrors_borders, subtracts_offset;
};

BP_DEVICE int bp_apply_border_mode(int index, int size, bool mirrors_borders)
{
    return mirrors_borders ? bp_mirror(index, size) : bp_clamp(index, 0, size - 1);
}

/* The last batch is padded with unused tiles. */
BP_DEVICE void bp_extract_tiles_at(const struct bp_extract_tiles_args *args, BpKernelIndex at)
{
    BpPlanes planes = args->planes;
    BpTileOrigin origin = bp_get_tile_origin(args->tiling, at.z);
    int left = origin.x - args->tiling.x.radius, top = origin.y - args->tiling.y.radius;
    int plane = bp_min(origin.plane, planes.count - 1);
    const float *row =
        bp_planes_get_row(planes, plane, bp_apply_border_mode(top + at.y, planes.height, args->mirrors_borders));
    float corner = bp_planes_get_row(planes, plane, origin.y)[origin.x],
          offset = args->subtracts_offset ? corner : 0;
    float *extracted = bp_planes_get_row(args->tiles, at.z, at.y) + at.x;
    if (left >= 0 && left + args->tiles.width <= planes.width)
        *extracted = row[left + at.x] - offset;
    else
        *extracted = row[bp_apply_border_mode(left + at.x, planes.width, args->mirrors_borders)] - offset;
}

/* Rows hold (real, imaginary) pairs. */
struct bp_multiply_spectra_args {
    BpPlanes spectra, kernels, products;
};

BP_DEVICE void bp_multiply_spectra_at(const struct bp_multiply_spectra_args *args, BpKernelIndex at)
{
    ptrdiff_t x = 2 * (ptrdiff_t)at.x;
    const float *tile = bp_planes_get_row(args->spectra, at.z / args->kernels.count, at.y) + x;
    const float *kernel = bp_planes_get_row(args->kernels, at.z % args->kernels.count, at.y) + x;
    float *product = bp_planes_get_row(args->products, at.z, at.y) + x;
    float real = bp_fma(tile[0], kernel[0], tile[1] * kernel[1]);
    float imaginary = bp_fma(tile[1], kernel[0], -tile[0] * kernel[1]);
    product[0] = real;
    product[1] = imaginary;
}

BP_DEVICE void bp_store_if_inside(BpPlanes planes, int plane, int x, int y, float value)
{
    if (x < planes.width && y < planes.height)
        bp_planes_get_row(planes, plane, y)[x] = value;
}

struct bp_merge_tiles_args {
    BpPlanes tiles, responses;
    BpTiling tiling;
    int kernels;
};

BP_DEVICE void bp_merge_tiles_at(const struct bp_merge_tiles_args *args, BpKernelIndex at)
{
    BpTileOrigin origin = bp_get_tile_origin(args->tiling, at.z / args->kernels);
    int x = origin.x + at.x, y = origin.y + at.y, response = origin.plane * args->kernels + at.z % args->kernels;
    bp_store_if_inside(args->responses, response, x, y, bp_planes_get_row(args->tiles, at.z, at.y)[at.x]);
}
