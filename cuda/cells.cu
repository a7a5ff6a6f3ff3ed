/* Simple and complex cells, and the read-out at the finest scale. */
#include "cuda/layer.cuh"

namespace
{

constexpr int BLOCK_WIDTH = 16, TILE_HEIGHT = 16, THREAD_COUNT = BLOCK_WIDTH * TILE_HEIGHT;
constexpr int FINEST_CHANNEL_COUNT = BP_CHANNEL_COUNT(0);

/* A tile of the retina. Each thread computes PIXEL_COUNT adjacent pixels, since two share most of their loads. */
template <int SCALE> struct Patch {
    static constexpr int PIXEL_COUNT = SCALE == 0 ? 2 : 1, CHANNEL_COUNT = BP_CHANNEL_COUNT(SCALE);
    static constexpr int FINER_CHANNEL_COUNT = SCALE == 0 ? 0 : BP_CHANNEL_COUNT(SCALE - 1);
    static constexpr int TILE_WIDTH = BLOCK_WIDTH * PIXEL_COUNT, WINDOW_WIDTH = PIXEL_COUNT + 2 * BP_FIELD_RADIUS;
    static constexpr int WIDTH = TILE_WIDTH + 2 * BP_FIELD_RADIUS, HEIGHT = TILE_HEIGHT + 2 * BP_FIELD_RADIUS;
    static constexpr int PITCH = 48; /* the two rows of a warp fall on different banks */

    alignas(16) float retina[BP_RETINA_PLANE_COUNT][HEIGHT][PITCH];
    alignas(16) float weights[(1 + BP_FEATURE_COUNT + FINER_CHANNEL_COUNT) * CHANNEL_COUNT];

    static __device__ __forceinline__ int get_x()
    {
        return blockIdx.x * TILE_WIDTH + threadIdx.x * PIXEL_COUNT;
    }

    static __device__ __forceinline__ int get_y()
    {
        return blockIdx.y * TILE_HEIGHT + threadIdx.y;
    }

    __device__ __forceinline__ void load_tile(const BpInputFeatures &features)
    {
        BP_UNROLL
        for (int first = 0; first < WIDTH * HEIGHT; first += THREAD_COUNT) {
            int slot = first + threadIdx.y * BLOCK_WIDTH + threadIdx.x, column = slot % WIDTH, row = slot / WIDTH;
            int source_x =
                bp_clamp(blockIdx.x * TILE_WIDTH + column - BP_FIELD_RADIUS, 0, features.retina.width - 1);
            int source_y =
                bp_clamp(blockIdx.y * TILE_HEIGHT + row - BP_FIELD_RADIUS, 0, features.retina.height - 1);
            BP_UNROLL
            for (int plane = 0; plane < BP_RETINA_PLANE_COUNT; plane++)
                if (slot < WIDTH * HEIGHT)
                    retina[plane][row][column] =
                        __ldg(bp_planes_get_row(features.retina, plane, source_y) + source_x);
        }
        bp_load_shared_weights(weights, features.weights);
        __syncthreads();
    }

    __device__ __forceinline__ void read_row(float (&values)[WINDOW_WIDTH], int plane, int dy) const
    {
        const float *row = &retina[plane][threadIdx.y + BP_FIELD_RADIUS + dy][threadIdx.x * PIXEL_COUNT];
        memcpy(values, __builtin_assume_aligned(row, sizeof(float) * PIXEL_COUNT), sizeof values);
    }

    __device__ __forceinline__ void compute_responses(float (&responses)[PIXEL_COUNT][BP_FIELD_COUNT],
                                                      const BpInputFeatures &features, int plane) const
    {
        if (features.responses.values) {
            BP_UNROLL
            for (int i = 0; i < PIXEL_COUNT * BP_FIELD_COUNT; i++)
                responses[i % PIXEL_COUNT][i / PIXEL_COUNT] =
                    bp_planes_get_row(features.responses, plane * BP_FIELD_COUNT + i / PIXEL_COUNT,
                                      get_y())[get_x() + i % PIXEL_COUNT];
            return;
        }
        float parts[PIXEL_COUNT][BP_FIELD_PART_COUNT] = {};
        BP_UNROLL
        for (int dy = 0; dy <= BP_FIELD_RADIUS; dy++) {
            float above[WINDOW_WIDTH], below[WINDOW_WIDTH];
            read_row(above, plane, -dy);
            read_row(below, plane, dy);
            BP_UNROLL
            for (int p = 0; p < PIXEL_COUNT; p++)
                bp_fold_rows(parts[p], &features.bank, dy, above + p, below + p);
        }
        BP_UNROLL
        for (int p = 0; p < PIXEL_COUNT; p++)
            bp_unfold_responses(parts[p], responses[p]);
    }

    /* The weighted sums of all inputs except the finer scale. */
    __device__ __forceinline__ void accumulate_features(CellVector (&sums)[PIXEL_COUNT][CHANNEL_COUNT],
                                                        const BpInputFeatures &features) const
    {
        BP_UNROLL
        for (int p = 0; p < PIXEL_COUNT; p++) {
            bp_init_sums(sums[p], weights);
            BP_UNROLL
            for (int plane = 0; plane < BP_RETINA_PLANE_COUNT; plane++) {
                float value =
                    retina[plane][threadIdx.y + BP_FIELD_RADIUS][threadIdx.x * PIXEL_COUNT + BP_FIELD_RADIUS + p];
                float input = bp_normalise_retina_input(value, plane);
                bp_add_input(sums[p], {{input, input, input, input}}, weights + (1 + plane) * CHANNEL_COUNT);
            }
        }
#pragma unroll 1
        for (int plane = 0; plane < BP_RETINA_PLANE_COUNT; plane++) {
            float responses[PIXEL_COUNT][BP_FIELD_COUNT];
            compute_responses(responses, features, plane);
            BP_UNROLL
            for (int i = 0; i < 2 * PIXEL_COUNT; i++) {
                int phase = i / PIXEL_COUNT, p = i % PIXEL_COUNT;
                const float *r = responses[p] + phase;
                bp_add_input(sums[p], BP_MAP_CELLS(bp_activate_simple_cell, CellVector{{r[0], r[2], r[4], r[6]}}),
                             weights + (1 + BP_RETINA_PLANE_COUNT + 2 * plane + phase) * CHANNEL_COUNT);
            }
        }
    }
};

/* The finest retina is a whole number of tiles, so all threads of a warp take part in the shuffle. */
__global__ __launch_bounds__(THREAD_COUNT,
                             2) void pool_finest(const __grid_constant__ bp_compute_complex_cells_args args)
{
    __shared__ Patch<0> patch;
    patch.load_tile(args.features);
    CellVector sums[2][FINEST_CHANNEL_COUNT];
    patch.accumulate_features(sums, args.features);

    /* The upper row of a warp finishes the even channels and the lower row the odd ones. */
    bool is_lower = threadIdx.y % 2;
    auto sum_row_pair = [](float left, float right) { return bp_rectify(left) + bp_rectify(right); };
    auto finish = [=](float even, float odd) {
        float other = __shfl_xor_sync(~0U, is_lower ? even : odd, BLOCK_WIDTH);
        return bp_average_pair_sums(is_lower ? odd : even, other);
    };
    BP_UNROLL
    for (int c = 0; c < FINEST_CHANNEL_COUNT; c += 2)
        *bp_get_cell_vector(args.activations, c + is_lower, patch.get_x() / 2, patch.get_y() / 2) =
            bp_map_cells(finish, bp_map_cells(sum_row_pair, sums[0][c], sums[1][c]),
                         bp_map_cells(sum_row_pair, sums[0][c + 1], sums[1][c + 1]));
}

template <int SCALE>
__global__ __launch_bounds__(THREAD_COUNT, SCALE == 1 ? 2 : 1) void compute_complex_cells(
    const __grid_constant__ bp_compute_complex_cells_args args)
{
    constexpr int CHANNEL_COUNT = BP_CHANNEL_COUNT(SCALE);
    __shared__ Patch<SCALE> patch;
    patch.load_tile(args.features);
    int x = patch.get_x(), y = patch.get_y();
    if (x >= args.activations.width || y >= args.activations.height)
        return;
    CellVector sums[1][CHANNEL_COUNT];
    patch.accumulate_features(sums, args.features);

#pragma unroll 4
    for (int c = 0; c < patch.FINER_CHANNEL_COUNT; c++) {
        const CellVector *upper = bp_get_cell_vector(args.finer, c, SCALE == 1 ? x : 2 * x, SCALE == 1 ? y : 2 * y);
        const CellVector *lower = upper + args.finer.width;
        CellVector input =
            SCALE == 1 ? *upper : BP_MAP_CELLS(bp_average_four, upper[0], upper[1], lower[0], lower[1]);
        bp_add_input(sums[0], input, patch.weights + (1 + BP_FEATURE_COUNT + c) * CHANNEL_COUNT);
    }
    BP_UNROLL
    for (int c = 0; c < CHANNEL_COUNT; c++)
        *bp_get_cell_vector(args.activations, c, x, y) = BP_MAP_CELLS(bp_rectify, sums[0][c]);
}

__global__ __launch_bounds__(THREAD_COUNT, 2) void read_out(const __grid_constant__ bp_read_out_args args)
{
    __shared__ Patch<0> patch;
    patch.load_tile(args.features);
    int x = args.left + patch.get_x(), y = args.top + patch.get_y();
    if (x < args.valid_box.left || x >= args.valid_box.right || y < args.valid_box.top ||
        y >= args.valid_box.bottom)
        return;
    CellVector sums[2][FINEST_CHANNEL_COUNT];
    patch.accumulate_features(sums, args.features);

    BP_UNROLL
    for (int i = 0; i < 2 * FINEST_CHANNEL_COUNT; i++) {
        int c = i / 2, p = i % 2;
        sums[p][c] = bp_add_feedback(BP_MAP_CELLS(bp_rectify, sums[p][c]), args.feedback, c, patch.get_x() + p,
                                     patch.get_y());
    }
    float strength[2];
    BP_UNROLL
    for (int p = 0; p < 2; p++) {
        float log_odds[BP_CELL_ORIENTATION_COUNT], channels[FINEST_CHANNEL_COUNT];
        BP_UNROLL
        for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++) {
            BP_UNROLL
            for (int c = 0; c < FINEST_CHANNEL_COUNT; c++)
                channels[c] = sums[p][c].cell[o];
            log_odds[o] = bp_compute_log_odds(channels, args.weights);
        }
        strength[p] = bp_compute_boundary_strength(log_odds);
    }
    bp_planes_get_row(args.strength, 0, y)[x] = strength[0];
    if (x + 1 < args.valid_box.right)
        bp_planes_get_row(args.strength, 0, y)[x + 1] = strength[1];
}

template <int SCALE, typename Args> void launch_patch_kernel(void (*kernel)(Args), BpGrid grid, const Args &args)
{
    kernel<<<bp_count_blocks(grid, Patch<SCALE>::TILE_WIDTH, TILE_HEIGHT), dim3(BLOCK_WIDTH, TILE_HEIGHT), 0,
             bp_stream>>>(args);
}

} // namespace

void bp_launch(BpGrid grid, const bp_compute_complex_cells_args &args)
{
    if (args.scale == 0)
        launch_patch_kernel<0>(pool_finest, grid, args);
    bp_dispatch_constant<1, BP_SCALE_COUNT - 1>(
        args.scale, [&](auto scale) { launch_patch_kernel<scale()>(compute_complex_cells<scale()>, grid, args); });
}

void bp_launch(BpGrid grid, const bp_read_out_args &args)
{
    launch_patch_kernel<0>(read_out, grid, args);
}
