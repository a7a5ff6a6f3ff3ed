/* Sliding windows: a thread for each cell, with its sums in registers. */
#include "cuda/launch.cuh"
#include "filters/edges/sliding-kernels.h"

namespace
{

constexpr int THREAD_COUNT = 64;

__global__ __launch_bounds__(THREAD_COUNT) void slide(const __grid_constant__ bp_slide_window_args args)
{
    float sums[BP_BASIS_COUNT + 1];
    int x = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (x < args.source.width)
        bp_slide_columns(&args, {x, (int)blockIdx.y, (int)blockIdx.z}, 1, sums, 1);
}

} // namespace

void bp_launch(BpGrid grid, const bp_slide_window_args &args)
{
    slide<<<bp_count_blocks(grid, THREAD_COUNT, 1), THREAD_COUNT, 0, bp_stream>>>(args);
}
