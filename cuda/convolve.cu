/* Direct convolution with a filter bank. */
#include "cuda/launch.cuh"
#include "filters/common/bank-kernels.h"

namespace
{

constexpr int TILE_SIDE = 32, ROWS_PER_THREAD = 4, KERNELS_PER_PASS = 8,
              THREAD_COUNT = TILE_SIDE * TILE_SIDE / ROWS_PER_THREAD;
constexpr int MAX_KERNEL_SIDE = 2 * BP_MAX_DIRECT_RADIUS + 1;

/* Each thread applies KERNELS_PER_PASS kernels to ROWS_PER_THREAD pixels of a column. The taps are staged a column
 * at a time, so that any radius fits in shared memory, and the pixels slide through registers. */
__global__ __launch_bounds__(THREAD_COUNT) void convolve(const __grid_constant__ bp_convolve_direct_args args,
                                                         int first_kernel)
{
    extern __shared__ float patch[];
    __shared__ __align__(16) float taps[MAX_KERNEL_SIDE][KERNELS_PER_PASS];
    const BpBank bank = args.bank;
    const int side = bp_bank_get_side(bank), pitch = TILE_SIDE + side - 1,
              thread = threadIdx.y * TILE_SIDE + threadIdx.x;
    const int left = blockIdx.x * TILE_SIDE, top = blockIdx.y * TILE_SIDE;

    for (int row = threadIdx.y; row < pitch; row += blockDim.y) {
        const float *source = bp_planes_get_row(args.planes, blockIdx.z,
                                                bp_clamp(top + row - bank.radius, 0, args.planes.height - 1));
        for (int column = threadIdx.x; column < pitch; column += TILE_SIDE)
            patch[row * pitch + column] = source[bp_clamp(left + column - bank.radius, 0, args.planes.width - 1)];
    }

    float sums[ROWS_PER_THREAD][KERNELS_PER_PASS] = {};
    for (int dx = 0; dx < side; dx++) {
        __syncthreads();
        for (int i = thread; i < side * KERNELS_PER_PASS; i += THREAD_COUNT)
            taps[i / KERNELS_PER_PASS][i % KERNELS_PER_PASS] =
                bank.taps[(bp_min(first_kernel + i % KERNELS_PER_PASS, bank.count - 1) * side +
                           i / KERNELS_PER_PASS) *
                              side +
                          dx];
        __syncthreads();

        const float *column = patch + threadIdx.y * ROWS_PER_THREAD * pitch + threadIdx.x + dx;
#pragma unroll 4
        for (int dy = 0; dy < side; dy++) {
            BP_UNROLL
            for (int i = 0; i < ROWS_PER_THREAD * KERNELS_PER_PASS; i++) {
                int row = i / KERNELS_PER_PASS, k = i % KERNELS_PER_PASS;
                sums[row][k] = bp_fma(taps[dy][k], column[(dy + row) * pitch], sums[row][k]);
            }
        }
    }

    BP_UNROLL
    for (int i = 0; i < ROWS_PER_THREAD * KERNELS_PER_PASS; i++) {
        int x = left + threadIdx.x, y = top + threadIdx.y * ROWS_PER_THREAD + i / KERNELS_PER_PASS,
            kernel_index = first_kernel + i % KERNELS_PER_PASS;
        if (x < args.planes.width && y < args.planes.height && kernel_index < bank.count)
            bp_planes_get_row(args.responses, blockIdx.z * bank.count + kernel_index, y)[x] =
                sums[i / KERNELS_PER_PASS][i % KERNELS_PER_PASS];
    }
}

} // namespace

/* The crossover that `bench/speed banks` measures. */
bool bp_supports_fast_path(const bp_convolve_direct_args &args)
{
    return args.bank.radius <= 12;
}

void bp_launch(BpGrid grid, const bp_convolve_direct_args &args)
{
    size_t pitch = TILE_SIDE + 2 * args.bank.radius;
    for (int first = 0; first < args.bank.count; first += KERNELS_PER_PASS)
        convolve<<<bp_count_blocks(grid, TILE_SIDE, TILE_SIDE), dim3(TILE_SIDE, TILE_SIDE / ROWS_PER_THREAD),
                   sizeof(float) * pitch * pitch, bp_stream>>>(args, first);
}
