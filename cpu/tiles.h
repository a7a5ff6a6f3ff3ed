/* Splits the grid of a launch into tiles for the threads. */
#pragma once

#include "engine/kernel.h"

typedef struct {
    int left, top, right, bottom, z;
    BpGrid grid;
} BpTile;

typedef void BpTileFunction(const void *args, const BpTile *tile);

#define BP_WHOLE_ROWS (1 << 24)

/* `width` and `height` are the kernel's maximum tile size. The height is reduced when threads would be idle. */
typedef struct {
    BpTileFunction *run;
    int width, height;
    int height_step; /* tile heights are a multiple of this; may be 0 */
    bool (*supports_fast_path)(const void *args);
} BpCpuKernel;

void bp_cpu_run_tiles(const BpCpuKernel *kernel, BpGrid grid, const void *args);
