/* Sliding windows, in tiles that are narrow enough to keep their sums in the L1 cache. */
#include "cpu/kernels/isa.h"
#include "filters/edges/sliding-kernels.h"

#define TILE_WIDTH 256

static void slide_tile(const void *data, const BpTile *tile)
{
    const struct bp_slide_window_args args = *(const struct bp_slide_window_args *)data;
    BP_ALIGNED float sums[(BP_BASIS_COUNT + 1) * TILE_WIDTH];
    bp_slide_columns(&args, (BpKernelIndex){tile->left, tile->top, tile->z}, tile->right - tile->left, sums,
                     TILE_WIDTH);
}

BP_CPU_KERNEL(slide_window) = {slide_tile, TILE_WIDTH, 1};
