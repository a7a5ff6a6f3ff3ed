#include "cpu/tiles.h"

#include "cpu/threads.h"

#define TILES_PER_THREAD 4
#define MIN_HEIGHT_STEP 4 /* kernels that pool rows require even heights */

typedef struct {
    const BpCpuKernel *kernel;
    const void *args;
    BpGrid grid;
    int height, column_count, row_count;
} Launch;

static void run_tile(const void *data, int index)
{
    const Launch *launch = data;
    BpGrid grid = launch->grid;
    int row = index / launch->column_count, width = launch->kernel->width;
    int left = index % launch->column_count * width, top = row % launch->row_count * launch->height;
    BpTile tile = {left,
                   top,
                   bp_min(left + width, grid.width),
                   bp_min(top + launch->height, grid.height),
                   row / launch->row_count,
                   grid};
    launch->kernel->run(launch->args, &tile);
}

void bp_cpu_run_tiles(const BpCpuKernel *kernel, BpGrid grid, const void *args)
{
    int column_count = bp_div_up(grid.width, kernel->width);
    int target_row_count = bp_div_up(TILES_PER_THREAD * bp_cpu_get_thread_count(), column_count * grid.depth);
    int step = bp_max(kernel->height_step, MIN_HEIGHT_STEP);
    int height = bp_min(bp_round_up(bp_div_up(grid.height, target_row_count), step), kernel->height);
    Launch launch = {kernel, args, grid, height, column_count, bp_div_up(grid.height, height)};
    bp_cpu_parallel_for(column_count * launch.row_count * grid.depth, run_tile, &launch);
}
