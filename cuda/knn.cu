/* The KNN filter, with one thread per pixel. */
#define BP_LANES 1
#include "cuda/vector.cuh"

#include "cuda/launch.cuh"
#include "filters/knn/search.h"

namespace
{

constexpr int BLOCK_THREADS = 128, SHARED_BYTES = 48 * 1024;

__global__ __launch_bounds__(BLOCK_THREADS) void knn_filter(const __grid_constant__ bp_knn_filter_args args,
                                                            BpGrid grid)
{
    extern __shared__ BpVector scratch[];
    const int x = blockIdx.x * WARP + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    BpVector *warp_scratch = scratch + threadIdx.y * WARP * (args.neighbour_count + BP_INSERT_UNROLL);
    if (x < grid.width && y < grid.height)
        bp_knn_filter_pixels(&args, x, args.top + y, warp_scratch + threadIdx.x);
}

} // namespace

void bp_launch(BpGrid grid, const bp_knn_filter_args &args)
{
    int bytes_per_warp = sizeof(BpVector) * WARP * (args.neighbour_count + BP_INSERT_UNROLL);
    int warp_count = bp_min(SHARED_BYTES / bytes_per_warp, BLOCK_THREADS / WARP);
    knn_filter<<<bp_count_blocks(grid, WARP, warp_count), dim3(WARP, warp_count), warp_count * bytes_per_warp,
                 bp_stream>>>(args, grid);
}
