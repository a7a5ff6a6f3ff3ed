/* The iterations of competition and cooperation, and the feedback between scales. */
#include "cuda/layer.cuh"

#include <cuda_pipeline.h>

namespace
{

constexpr int TILE_WIDTH = 16, SMALL_GRID_AREA = 6000, MEDIUM_GRID_AREA = 60000;

/* A block blurs one channel at a time in shared memory and accumulates it, while the next one is prefetched. The
 * output channels of a pixel are split among THREADS_PER_PIXEL threads. */
template <int CHANNEL_COUNT, int RADIUS, int TILE_HEIGHT, int THREADS_PER_PIXEL> struct IterationTile {
    static constexpr int PIXEL_COUNT = TILE_WIDTH * TILE_HEIGHT, THREAD_COUNT = PIXEL_COUNT * THREADS_PER_PIXEL,
                         OUTPUT_COUNT = CHANNEL_COUNT / THREADS_PER_PIXEL;
    static constexpr int WIDTH = TILE_WIDTH + 2 * RADIUS, HEIGHT = TILE_HEIGHT + 2 * RADIUS;
    static constexpr int RAW_WIDTH = WIDTH + 2, RAW_AREA = RAW_WIDTH * (HEIGHT + 2);
    static constexpr int LOAD_COUNT = (RAW_AREA + THREAD_COUNT - 1) / THREAD_COUNT,
                         WEIGHT_COUNT = BP_ITERATION_ROW_COUNT * CHANNEL_COUNT;

    CellVector raw[2][RAW_AREA];
    alignas(16) float weights[2][WEIGHT_COUNT];
    /* Perpendicular orientations read the same indices, so 0° is paired with 90°, and 45° with 135°. */
    float2 blurred[2][WIDTH * HEIGHT];

    __device__ __forceinline__ void prefetch_channel(const bp_run_iteration_args &args,
                                                     const int (&source_indices)[LOAD_COUNT], int channel)
    {
        const CellVector *plane = bp_get_cell_vector(args.input, channel, 0, 0);
        BP_UNROLL
        for (int i = 0; i < LOAD_COUNT; i++)
            if (int slot = threadIdx.x + i * THREAD_COUNT; slot < RAW_AREA)
                __pipeline_memcpy_async(&raw[channel % 2][slot], plane + source_indices[i], sizeof(CellVector));
        if (int first = 4 * threadIdx.x; first < WEIGHT_COUNT)
            __pipeline_memcpy_async(&weights[channel % 2][first],
                                    args.weights + CHANNEL_COUNT + channel * WEIGHT_COUNT + first, 16);
        __pipeline_commit();
    }

    /* Each thread blurs ROW_COUNT rows of one column. */
    __device__ __forceinline__ void blur_channel(const CellVector *source)
    {
        constexpr int SEGMENT_COUNT = THREAD_COUNT / WIDTH,
                      ROW_COUNT = (HEIGHT + SEGMENT_COUNT - 1) / SEGMENT_COUNT;
        int x = threadIdx.x % WIDTH, top = threadIdx.x / WIDTH * ROW_COUNT;
        if (top >= HEIGHT)
            return;
        auto blur_row = [&](int row) {
            const CellVector *left = source + (top + row) * RAW_WIDTH + x;
            return BP_MAP_CELLS(bp_sum_binomial3, left[0], left[1], left[2]);
        };
        CellVector above = blur_row(0), centre = blur_row(1);
        BP_UNROLL
        for (int row = 0; row < ROW_COUNT; row++)
            if (HEIGHT % ROW_COUNT == 0 || top + row < HEIGHT) {
                CellVector below = blur_row(row + 2), result = BP_MAP_CELLS(bp_finish_blur, above, centre, below);
                blurred[0][(top + row) * WIDTH + x] = {result.cell[0], result.cell[2]};
                blurred[1][(top + row) * WIDTH + x] = {result.cell[1], result.cell[3]};
                above = centre;
                centre = below;
            }
    }

    __device__ __forceinline__ void replicate_border(BpBox inside)
    {
#pragma unroll 1
        for (int index = threadIdx.x; index < WIDTH * HEIGHT; index += THREAD_COUNT) {
            int nearest = bp_clamp(index / WIDTH, inside.top, inside.bottom - 1) * WIDTH +
                          bp_clamp(index % WIDTH, inside.left, inside.right - 1);
            if (nearest != index) {
                blurred[0][index] = blurred[0][nearest];
                blurred[1][index] = blurred[1][nearest];
            }
        }
        __syncthreads();
    }

    __device__ __forceinline__ float get_blurred(int index, int orientation) const
    {
        float2 pair = blurred[orientation % 2][index];
        return orientation % BP_CELL_ORIENTATION_COUNT < 2 ? pair.x : pair.y;
    }

    __device__ __forceinline__ void process_tile(const bp_run_iteration_args &args)
    {
        const int width = args.input.width, height = args.input.height;
        const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
        const int column = threadIdx.x % TILE_WIDTH, row = threadIdx.x % PIXEL_COUNT / TILE_WIDTH;
        const int x = left + column, y = top + row, first_output = threadIdx.x / PIXEL_COUNT * OUTPUT_COUNT;
        const int raw_centre = (row + RADIUS + 1) * RAW_WIDTH + column + RADIUS + 1;

        int source_indices[LOAD_COUNT];
        BP_UNROLL
        for (int i = 0; i < LOAD_COUNT; i++) {
            int slot = threadIdx.x + i * THREAD_COUNT;
            source_indices[i] = bp_clamp(top - RADIUS - 1 + slot / RAW_WIDTH, 0, height - 1) * width +
                                bp_clamp(left - RADIUS - 1 + slot % RAW_WIDTH, 0, width - 1);
        }
        prefetch_channel(args, source_indices, 0);

        const int centre = (row + RADIUS) * WIDTH + column + RADIUS;
        auto get_lobe_offset = [](int orientation) {
            return bp_get_lobe_offset(orientation, RADIUS).y * WIDTH + bp_get_lobe_offset(orientation, RADIUS).x;
        };
        const BpBox inside = {RADIUS - left, RADIUS - top, RADIUS - left + width, RADIUS - top + height};
        const bool crosses_border =
            inside.left > 0 || inside.top > 0 || inside.right < WIDTH || inside.bottom < HEIGHT;

        CellVector sums[OUTPUT_COUNT];
        float pooled[OUTPUT_COUNT] = {};
        bp_init_sums(sums, args.weights + first_output);
#pragma unroll 1
        for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
            __pipeline_wait_prior(0);
            __syncthreads();
            if (channel + 1 < CHANNEL_COUNT)
                prefetch_channel(args, source_indices, channel + 1);
            blur_channel(raw[channel % 2]);
            __syncthreads();
            if (crosses_border)
                replicate_border(inside);

            CellVector previous = raw[channel % 2][raw_centre];
            float inputs[BP_CELL_ORIENTATION_COUNT][BP_ITERATION_INPUT_COUNT];
            BP_UNROLL
            for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++)
                bp_compute_iteration_inputs(inputs[o], previous.cell[o], get_blurred(centre, o + 1),
                                            get_blurred(centre, o + 3), get_blurred(centre + get_lobe_offset(o), o),
                                            get_blurred(centre - get_lobe_offset(o), o),
                                            get_blurred(centre + get_lobe_offset(o + 2), o),
                                            get_blurred(centre - get_lobe_offset(o + 2), o));
            float mean = bp_average_four(get_blurred(centre, 0), get_blurred(centre, 1), get_blurred(centre, 2),
                                         get_blurred(centre, 3));

            const float *rows = weights[channel % 2] + first_output;
            BP_UNROLL
            for (int k = 0; k < BP_ITERATION_INPUT_COUNT; k++)
                bp_add_input(sums, {{inputs[0][k], inputs[1][k], inputs[2][k], inputs[3][k]}},
                             rows + k * CHANNEL_COUNT);
            bp_for_each_weight<OUTPUT_COUNT>(
                rows + BP_ITERATION_INPUT_COUNT * CHANNEL_COUNT,
                [&](int c, float weight) { pooled[c] = bp_fma(mean, weight, pooled[c]); });
        }

        if (x >= width || y >= height)
            return;
        BP_UNROLL
        for (int c = 0; c < OUTPUT_COUNT; c++) {
            auto finish = [&](float previous, float residual) {
                return bp_apply_residual(previous, residual, pooled[c]);
            };
            sums[c] = bp_map_cells(finish, *bp_get_cell_vector(args.input, first_output + c, x, y), sums[c]);
        }
        BP_UNROLL
        for (int c = 0; c < OUTPUT_COUNT; c++)
            *bp_get_cell_vector(args.output, first_output + c, x, y) = sums[c];
    }
};

template <typename Tile, int MIN_BLOCKS_PER_SM>
__global__
__launch_bounds__(Tile::THREAD_COUNT,
                  MIN_BLOCKS_PER_SM) void run_iteration(const __grid_constant__ bp_run_iteration_args args)
{
    __shared__ Tile tile;
    tile.process_tile(args);
}

template <int CHANNEL_COUNT, int TILE_HEIGHT, int THREADS_PER_PIXEL, int MIN_BLOCKS_PER_SM>
void launch_iteration(BpGrid grid, const bp_run_iteration_args &args)
{
    bp_dispatch_constant<0, BP_ITERATION_COUNT - 1>(args.iteration, [&](auto iteration) {
        using Tile = IterationTile<CHANNEL_COUNT, BP_LOBE_RADIUS(iteration()), TILE_HEIGHT, THREADS_PER_PIXEL>;
        run_iteration<Tile, MIN_BLOCKS_PER_SM>
            <<<bp_count_blocks(grid, TILE_WIDTH, TILE_HEIGHT), Tile::THREAD_COUNT, 0, bp_stream>>>(args);
    });
}

constexpr int ROW_WIDTH = 32, ROW_COUNT = 4, OUTPUTS_PER_THREAD = 8;

template <int INPUT_COUNT, int CHANNEL_COUNT>
__global__ void project_activations(const __grid_constant__ bp_project_feedback_args args)
{
    constexpr int THREADS_PER_PIXEL = CHANNEL_COUNT / OUTPUTS_PER_THREAD;
    int x = blockIdx.x / THREADS_PER_PIXEL * ROW_WIDTH + threadIdx.x, y = blockIdx.y * ROW_COUNT + threadIdx.y;
    int first = blockIdx.x % THREADS_PER_PIXEL * OUTPUTS_PER_THREAD;
    if (x >= args.coarser.width || y >= args.coarser.height)
        return;
    CellVector sums[OUTPUTS_PER_THREAD];
    bp_init_sums(sums, args.weights + first);
#pragma unroll 8
    for (int input = 0; input < INPUT_COUNT; input++)
        bp_add_input(sums, *bp_get_cell_vector(args.coarser, input, x, y),
                     args.weights + (1 + input) * CHANNEL_COUNT + first);
    BP_UNROLL
    for (int c = 0; c < OUTPUTS_PER_THREAD; c++)
        *bp_get_cell_vector(args.feedback, first + c, x, y) = sums[c];
}

/* A thread processes two rows, so that it has two loads in flight. */
__global__ void fuse_activations(const __grid_constant__ bp_fuse_feedback_args args)
{
    int x = blockIdx.x * ROW_WIDTH + threadIdx.x, y = 2 * (blockIdx.y * ROW_COUNT + threadIdx.y),
        channel = blockIdx.z;
    if (x >= args.activations.width || y >= args.activations.height)
        return;
    CellVector *upper = bp_get_cell_vector(args.activations, channel, x, y),
               *lower = upper + args.activations.width;
    CellVector fused[] = {bp_add_feedback(*upper, args.feedback, channel, x, y),
                          bp_add_feedback(*lower, args.feedback, channel, x, y + 1)};
    *upper = fused[0];
    *lower = fused[1];
}

} // namespace

void bp_launch(BpGrid grid, const bp_run_iteration_args &args)
{
    bp_dispatch_constant<1, 3>(bp_min(args.scale, 3), [&](auto scale) {
        constexpr int CHANNEL_COUNT = BP_CHANNEL_COUNT(scale());
        /* One thread per pixel cannot saturate the GPU on a small grid, so several threads split a pixel's
         * channels. */
        if (grid.width * grid.height < SMALL_GRID_AREA)
            launch_iteration<CHANNEL_COUNT, 2, CHANNEL_COUNT / 8, 4>(grid, args);
        else if (CHANNEL_COUNT > 16 && grid.width * grid.height < MEDIUM_GRID_AREA)
            launch_iteration<CHANNEL_COUNT, 4, 2, CHANNEL_COUNT == 32 ? 3 : 4>(grid, args);
        else
            launch_iteration<CHANNEL_COUNT, 8, 1, CHANNEL_COUNT == 16 ? 4 : 2>(grid, args);
    });
}

void bp_launch(BpGrid grid, const bp_project_feedback_args &args)
{
    bp_dispatch_constant<0, BP_SCALE_COUNT - 2>(args.scale, [&](auto scale) {
        constexpr int CHANNEL_COUNT = BP_CHANNEL_COUNT(scale());
        dim3 blocks = bp_count_blocks(grid, ROW_WIDTH, ROW_COUNT);
        blocks.x *= CHANNEL_COUNT / OUTPUTS_PER_THREAD;
        project_activations<BP_CHANNEL_COUNT(scale() + 1), CHANNEL_COUNT>
            <<<blocks, dim3(ROW_WIDTH, ROW_COUNT), 0, bp_stream>>>(args);
    });
}

void bp_launch(BpGrid grid, const bp_fuse_feedback_args &args)
{
    grid.depth = BP_CHANNEL_COUNT(args.scale);
    fuse_activations<<<bp_count_blocks(grid, ROW_WIDTH, 2 * ROW_COUNT), dim3(ROW_WIDTH, ROW_COUNT), 0, bp_stream>>>(
        args);
}
