/* A narrow Gaussian or its Laplacian. Each thread filters a column in registers; then the block filters the rows in
 * shared memory. */
#include "cuda/launch.cuh"
#include "filters/edges/gaussian-kernels.h"

namespace
{

constexpr int THREAD_COUNT = 256, TILE_HEIGHT = 16, PIXELS_PER_THREAD = 4;

/* The taps are padded with zeros up to one of these. */
constexpr int RADII[] = {4, 6, 8, 10, 16, BP_MAX_SMOOTH_RADIUS};

template <int RADIUS>
__device__ __forceinline__ float apply_taps(const float *centre, const float *weights, bool is_second_derivative)
{
    float sum = weights[0] * centre[0];
    BP_UNROLL
    for (int k = 1; k <= RADIUS; k++)
        sum = is_second_derivative ? bp_add_second_difference(sum, weights[k], centre[-k], centre[0], centre[k])
                                   : bp_add_tap_pair(sum, weights[k], centre[-k], centre[k]);
    return sum;
}

template <int COUNT, BpSample SAMPLE>
__device__ __forceinline__ void load_column(float (&values)[COUNT], BpImageView source, int x, int top)
{
    source.sample = SAMPLE;
    BpRow first = bp_view_get_row(&source, blockIdx.z, 0);
    const size_t start = (size_t)x * first.stride;
    const int pitch = source.width * first.stride;
    if (top >= 0 && top + COUNT <= source.height) {
        const char *sample =
            static_cast<const char *>(first.samples) + (start + (size_t)top * pitch) * bp_get_sample_size(SAMPLE);
        BP_UNROLL
        for (int i = 0; i < COUNT; i++)
            values[i] = bp_load_sample(sample + i * pitch * bp_get_sample_size(SAMPLE), 0, SAMPLE);
    } else {
        BP_UNROLL
        for (int i = 0; i < COUNT; i++)
            values[i] = bp_load_sample(first.samples,
                                       start + (size_t)bp_mirror_periodic(top + i, source.height) * pitch, SAMPLE);
    }
}

template <int RADIUS, bool IS_LAPLACIAN>
__global__ __launch_bounds__(THREAD_COUNT) void smooth(const __grid_constant__ bp_smooth_gaussian_args args)
{
    constexpr int WIDTH = THREAD_COUNT - 2 * RADIUS, WINDOW = PIXELS_PER_THREAD + 2 * RADIUS;
    __shared__ __align__(16) float columns[1 + IS_LAPLACIAN][TILE_HEIGHT][THREAD_COUNT];
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * TILE_HEIGHT;

    float values[TILE_HEIGHT + 2 * RADIUS];
    int source_x = bp_mirror_periodic(left + threadIdx.x - RADIUS, args.source.width);
    if (args.source.sample == BP_U8)
        load_column<TILE_HEIGHT + 2 * RADIUS, BP_U8>(values, args.source, source_x, top - RADIUS);
    else if (args.source.sample == BP_U16)
        load_column<TILE_HEIGHT + 2 * RADIUS, BP_U16>(values, args.source, source_x, top - RADIUS);
    else
        load_column<TILE_HEIGHT + 2 * RADIUS, BP_F32>(values, args.source, source_x, top - RADIUS);
    BP_UNROLL
    for (int row = 0; row < TILE_HEIGHT; row++) {
        columns[0][row][threadIdx.x] = apply_taps<RADIUS>(values + RADIUS + row, args.taps, false);
        if constexpr (IS_LAPLACIAN)
            columns[1][row][threadIdx.x] = apply_taps<RADIUS>(values + RADIUS + row, args.second_derivative, true);
    }
    __syncthreads();

    const int column = threadIdx.x * PIXELS_PER_THREAD % THREAD_COUNT, x = left + column;
    if (column >= WIDTH || x >= args.result.width)
        return;
    for (int row = threadIdx.x * PIXELS_PER_THREAD / THREAD_COUNT;
         row < bp_min(TILE_HEIGHT, args.result.height - top); row += PIXELS_PER_THREAD) {
        float4 sums;
        BP_UNROLL
        for (int pass = 0; pass <= IS_LAPLACIAN; pass++) {
            float window[WINDOW];
            BP_UNROLL
            for (int i = 0; i < WINDOW; i += 4) {
                float4 vector = *reinterpret_cast<const float4 *>(&columns[pass][row][column + i]);
                memcpy(window + i, &vector, sizeof vector);
            }
            bool is_second_derivative = IS_LAPLACIAN && pass == 0;
            auto filter_pixel = [&](int i, float partial_sum) {
                float sum = apply_taps<RADIUS>(window + RADIUS + i,
                                               is_second_derivative ? args.second_derivative : args.taps,
                                               is_second_derivative);
                return pass ? partial_sum + sum : sum;
            };
            sums = pass ? float4{filter_pixel(0, sums.x), filter_pixel(1, sums.y), filter_pixel(2, sums.z),
                                 filter_pixel(3, sums.w)}
                        : float4{filter_pixel(0, 0), filter_pixel(1, 0), filter_pixel(2, 0), filter_pixel(3, 0)};
        }
        float *target = bp_planes_get_row(args.result, blockIdx.z, top + row) + x;
        if (args.result.width % PIXELS_PER_THREAD == 0) {
            *reinterpret_cast<float4 *>(target) = sums;
            continue;
        }
        const float lanes[] = {sums.x, sums.y, sums.z, sums.w};
        BP_UNROLL
        for (int i = 0; i < PIXELS_PER_THREAD; i++)
            if (x + i < args.result.width)
                target[i] = lanes[i];
    }
}

} // namespace

void bp_launch(BpGrid grid, const bp_smooth_gaussian_args &args)
{
    int choice = 0;
    while (RADII[choice] < args.radius)
        choice++;
    bp_dispatch_constant<0, sizeof RADII / sizeof *RADII - 1>(choice, [&](auto index) {
        constexpr int RADIUS = RADII[index()];
        auto kernel = args.is_laplacian ? smooth<RADIUS, true> : smooth<RADIUS, false>;
        kernel<<<bp_count_blocks(grid, THREAD_COUNT - 2 * RADIUS, TILE_HEIGHT), THREAD_COUNT, 0, bp_stream>>>(args);
    });
}
