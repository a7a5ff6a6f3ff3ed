/* A thread for each cell of a pixel kernel's grid, and for each strip of a strip kernel's. */
#include "cuda/launch.cuh"
#include "filters/kernels.h"

namespace
{

constexpr int TILE_WIDTH = 32, TILE_HEIGHT = 8, MAX_GRID_ROWS = 65535;

#define DEFINE_CALL(name, ...)                                                                  \
    __device__ __forceinline__ void call_kernel(const bp_##name##_args &args, BpKernelIndex at) \
    {                                                                                           \
        bp_##name##_at(&args, at);                                                              \
    }
BP_PIXEL_KERNELS(DEFINE_CALL)
BP_STRIP_KERNELS(DEFINE_CALL)

template <int MARGIN, BpSample SAMPLE, int CHANNELS, typename Args>
__global__ __launch_bounds__(TILE_WIDTH *TILE_HEIGHT) void run_cells(const __grid_constant__ Args args, BpGrid grid,
                                                                     int top)
{
    int left = blockIdx.x * TILE_WIDTH, x = left + threadIdx.x, y = top + blockIdx.y * TILE_HEIGHT + threadIdx.y;
    if (x >= grid.width || y >= grid.height)
        return;
    if (MARGIN == 0 || (left >= MARGIN && left + TILE_WIDTH + MARGIN <= grid.width))
        call_kernel(args, {x, y, (int)blockIdx.z, true, SAMPLE, CHANNELS});
    else
        call_kernel(args, {x, y, (int)blockIdx.z, false, SAMPLE, CHANNELS});
}

template <int MARGIN, BpSample SAMPLE, int CHANNELS, typename Args> void launch_cells(BpGrid grid, const Args &args)
{
    dim3 blocks = bp_count_blocks(grid, TILE_WIDTH, TILE_HEIGHT);
    blocks.y = bp_min(blocks.y, MAX_GRID_ROWS);
    for (int top = 0; top < grid.height; top += blocks.y * TILE_HEIGHT)
        run_cells<MARGIN, SAMPLE, CHANNELS>
            <<<blocks, dim3(TILE_WIDTH, TILE_HEIGHT), 0, bp_stream>>>(args, grid, top);
}

constexpr int BLOCK_STRIP_COLUMNS = 32, BLOCK_STRIP_ROWS = 2;

template <int ROWS, BpSample SAMPLE, int CHANNELS, typename Args>
__global__
__launch_bounds__(BLOCK_STRIP_COLUMNS *BLOCK_STRIP_ROWS) void run_strips(const __grid_constant__ Args args,
                                                                         BpGrid grid, int top)
{
    int x = (blockIdx.x * BLOCK_STRIP_COLUMNS + threadIdx.x) * BP_STRIP_WIDTH,
        y = top + (blockIdx.y * BLOCK_STRIP_ROWS + threadIdx.y) * ROWS;
    if (x < grid.width && y < grid.height)
        call_kernel(args, {x, y, (int)blockIdx.z, false, SAMPLE, CHANNELS});
}

template <int ROWS, BpSample SAMPLE, int CHANNELS, typename Args> void launch_strips(BpGrid grid, const Args &args)
{
    dim3 blocks = bp_count_blocks(grid, BLOCK_STRIP_COLUMNS * BP_STRIP_WIDTH, BLOCK_STRIP_ROWS * ROWS);
    blocks.y = bp_min(blocks.y, MAX_GRID_ROWS);
    for (int top = 0; top < grid.height; top += blocks.y * BLOCK_STRIP_ROWS * ROWS)
        run_strips<ROWS, SAMPLE, CHANNELS>
            <<<blocks, dim3(BLOCK_STRIP_COLUMNS, BLOCK_STRIP_ROWS), 0, bp_stream>>>(args, grid, top);
}

} // namespace

#define LAUNCH_IF_FORMAT_MATCHES(sample, channels, launch, extent, typing) \
    if constexpr (BP_HAS_SPECIALISATION(typing, sample, channels))         \
        if (BP_MATCHES_GRID(typing, grid, sample, channels))               \
            launch<extent, sample, channels>(grid, args);

/* `if constexpr` discards the other formats only inside a template, hence the generic lambda. */
#define DEFINE_LAUNCH(name, ...)                                                                \
    void bp_launch(BpGrid grid, const bp_##name##_args &arguments)                              \
    {                                                                                           \
        [&](const auto &args) { BP_FORMATS(LAUNCH_IF_FORMAT_MATCHES, __VA_ARGS__) }(arguments); \
    }
#define DEFINE_PIXEL_LAUNCH(name, margin, typing) DEFINE_LAUNCH(name, launch_cells, margin, typing)
#define DEFINE_STRIP_LAUNCH(name, rows, typing) DEFINE_LAUNCH(name, launch_strips, rows, typing)
BP_PIXEL_KERNELS(DEFINE_PIXEL_LAUNCH)
BP_STRIP_KERNELS(DEFINE_STRIP_LAUNCH)
