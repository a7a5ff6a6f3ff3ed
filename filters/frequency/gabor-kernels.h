/* From filtered tiles to the result of `gabor`. */
#pragma once

#include "filters/common/bank-kernels.h"

/* Its grid has a plane for each pair of an even and an odd tile. */
struct bp_merge_energy_tiles_args {
    BpPlanes tiles, energy;
    BpTiling tiling;
};

BP_DEVICE void bp_merge_energy_tiles_at(const struct bp_merge_energy_tiles_args *args, BpKernelIndex at)
{
    BpTileOrigin origin = bp_get_tile_origin(args->tiling, at.z);
    float even = bp_planes_get_row(args->tiles, 2 * at.z, at.y)[at.x];
    float odd = bp_planes_get_row(args->tiles, 2 * at.z + 1, at.y)[at.x];
    bp_store_if_inside(args->energy, origin.plane, origin.x + at.x, origin.y + at.y,
                       bp_sqrt(bp_fma(even, even, odd * odd)));
}
