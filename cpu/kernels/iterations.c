/* The iterations of competition and cooperation, and the feedback between scales. */
#include "cpu/kernels/layer.h"

#define FLOATS_PER_CACHE_LINE 16
#define TILE_WIDTH 48
#define TILE_HEIGHT 64
#define RING_WIDTH (TILE_WIDTH + 2 * BP_MAX_LOBE_RADIUS)
#define RING_HEIGHT (2 * BP_MAX_LOBE_RADIUS + 1)
#define MAX_CELLS_PER_PIXEL (BP_CELL_ORIENTATION_COUNT * BP_MAX_CHANNELS)

/* The blurred rows around the current one. Columns outside the image replicate its edge pixels. */
typedef struct {
    BP_ALIGNED float values[RING_HEIGHT * RING_WIDTH * MAX_CELLS_PER_PIXEL];
    int left;
} RingBuffer;

BP_INLINE float *get_ring_cells(RingBuffer *ring, int x, int y, int channel_count)
{
    return ring->values +
           (ptrdiff_t)(y % RING_HEIGHT * RING_WIDTH + x - ring->left) * BP_CELL_ORIENTATION_COUNT * channel_count;
}

BP_INLINE void blur_row(RingBuffer *ring, BpActivations activations, int start_x, int end_x, int y,
                        int channel_count)
{
    const int cell_count = BP_CELL_ORIENTATION_COUNT * channel_count;
    const float *above = bp_get_pixel_cells(activations, 0, bp_max(y - 1, 0), channel_count),
                *row = bp_get_pixel_cells(activations, 0, y, channel_count);
    const float *below = bp_get_pixel_cells(activations, 0, bp_min(y + 1, activations.height - 1), channel_count);
    const float *next = bp_get_pixel_cells(activations, 0, bp_min(y + 2, activations.height - 1), channel_count);
    float *blurred = get_ring_cells(ring, start_x, y, channel_count);
    for (int x = start_x; x < end_x; x++, blurred += cell_count) {
        ptrdiff_t clamped_x = bp_clamp(x, 0, activations.width - 1), centre = clamped_x * cell_count;
        ptrdiff_t left = MAX(clamped_x - 1, 0) * cell_count,
                  right = MIN(clamped_x + 1, activations.width - 1) * cell_count;
        /* A tile's rows are too short for the hardware prefetcher. */
        for (int i = 0; i < cell_count; i += FLOATS_PER_CACHE_LINE)
            __builtin_prefetch(next + centre + i, 0, 2);
        BP_INDEPENDENT
        for (int i = 0; i < cell_count; i++)
            blurred[i] = bp_finish_blur(bp_sum_binomial3(above[left + i], above[centre + i], above[right + i]),
                                        bp_sum_binomial3(row[left + i], row[centre + i], row[right + i]),
                                        bp_sum_binomial3(below[left + i], below[centre + i], below[right + i]));
    }
}

/* The blurred rows that the cells of one row read, each starting at the tile's left edge. */
typedef struct {
    const float *centre, *ahead[BP_CELL_ORIENTATION_COUNT], *behind[BP_CELL_ORIENTATION_COUNT];
} Lobes;

BP_INLINE Lobes find_lobes(RingBuffer *ring, int x, int y, int height, int radius, int channel_count)
{
    Lobes lobes = {get_ring_cells(ring, x, y, channel_count)};
    for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++) {
        BpCellOffset offset = bp_get_lobe_offset(o, radius);
        lobes.ahead[o] = get_ring_cells(ring, x + offset.x, bp_min(y + offset.y, height - 1), channel_count);
        lobes.behind[o] = get_ring_cells(ring, x - offset.x, bp_max(y - offset.y, 0), channel_count);
    }
    return lobes;
}

BP_INLINE void gather_inputs(float *inputs, float *mean, const float *unblurred, const Lobes *lobes, int column,
                             int channel_count)
{
    const int pixel = column * BP_CELL_ORIENTATION_COUNT * channel_count;
    const float *centre = lobes->centre + pixel;
    BP_INDEPENDENT
    for (int c = 0; c < channel_count; c++) {
        BP_UNROLL
        for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++) {
            int cell = o * channel_count + c, index = pixel + cell,
                perpendicular = (o + 2) % BP_CELL_ORIENTATION_COUNT;
            float values[BP_ITERATION_INPUT_COUNT];
            bp_compute_iteration_inputs(
                values, unblurred[cell], centre[(o + 1) % BP_CELL_ORIENTATION_COUNT * channel_count + c],
                centre[(o + 3) % BP_CELL_ORIENTATION_COUNT * channel_count + c], lobes->ahead[o][index],
                lobes->behind[o][index], lobes->ahead[perpendicular][index], lobes->behind[perpendicular][index]);
            BP_UNROLL
            for (int k = 0; k < BP_ITERATION_INPUT_COUNT; k++)
                inputs[(o * BP_ITERATION_INPUT_COUNT + k) * channel_count + c] = values[k];
        }
        mean[c] = bp_average_four(centre[c], centre[channel_count + c], centre[2 * channel_count + c],
                                  centre[3 * channel_count + c]);
    }
}

/* Processes `count` pixels of a row, at most BP_CELL_BLOCK_SIZE. Inputs are gathered in groups that fit the L1
 * cache. */
BP_INLINE void run_block(const struct bp_run_iteration_args *args, const Lobes *lobes, int column, int x, int y,
                         int count, int channel_count)
{
    enum { GATHER_PIXEL_COUNT = BP_CELL_BLOCK_SIZE / BP_CELL_ORIENTATION_COUNT };
    static const float zeros[BP_MAX_CHANNELS];
    const int cell_count = BP_CELL_ORIENTATION_COUNT * channel_count, sum_stride = BP_SUM_STRIDE(channel_count);
    BP_ALIGNED float inputs[BP_CELL_BLOCK_SIZE * BP_ITERATION_INPUT_COUNT * BP_MAX_CHANNELS],
        means[BP_CELL_BLOCK_SIZE * BP_MAX_CHANNELS];
    BP_ALIGNED float residuals[BP_CELL_BLOCK_SIZE * MAX_CELLS_PER_PIXEL],
        pooled[BP_CELL_BLOCK_SIZE * BP_MAX_CHANNELS];
    const float *previous = bp_get_pixel_cells(args->input, x, y, channel_count),
                *rows = args->weights + channel_count;

    for (int first = 0; first < BP_CELL_BLOCK_SIZE; first += GATHER_PIXEL_COUNT) {
        for (int i = 0; i < GATHER_PIXEL_COUNT; i++) {
            int pixel = bp_min(first + i, count - 1);
            gather_inputs(inputs + i * BP_ITERATION_INPUT_COUNT * cell_count, means + (first + i) * channel_count,
                          previous + pixel * cell_count, lobes, column + pixel, channel_count);
        }
        bp_apply_layer(residuals + first * BP_CELL_ORIENTATION_COUNT * sum_stride, sum_stride, BP_CELL_BLOCK_SIZE,
                       (BpLayerInputs){inputs, BP_ITERATION_INPUT_COUNT * channel_count, 1, channel_count},
                       (BpLayer){args->weights, 0, rows, channel_count, BP_ITERATION_INPUT_COUNT,
                                 BP_ITERATION_ROW_COUNT, channel_count});
    }
    bp_apply_layer(pooled, sum_stride, BP_CELL_BLOCK_SIZE, (BpLayerInputs){means, channel_count, 1},
                   (BpLayer){zeros, 0, rows + BP_ITERATION_INPUT_COUNT * channel_count, channel_count, 1,
                             BP_ITERATION_ROW_COUNT, channel_count});

    float *updated = bp_get_pixel_cells(args->output, x, y, channel_count);
    for (int cell = 0; cell < count * BP_CELL_ORIENTATION_COUNT; cell++) {
        BP_INDEPENDENT
        for (int c = 0; c < channel_count; c++)
            updated[cell * channel_count + c] =
                bp_apply_residual(previous[cell * channel_count + c], residuals[cell * sum_stride + c],
                                  pooled[cell / BP_CELL_ORIENTATION_COUNT * sum_stride + c]);
    }
}

BP_INLINE void run_iteration(const struct bp_run_iteration_args *args, BpTile tile, RingBuffer *ring, int scale)
{
    const int channel_count = BP_CHANNEL_COUNT(scale), radius = BP_LOBE_RADIUS(args->iteration),
              height = args->input.height;
    ring->left = tile.left - radius;
    int next_blur_y = bp_max(tile.top - radius, 0);
    for (int y = tile.top; y < tile.bottom; y++) {
        for (; next_blur_y <= bp_min(y + radius, height - 1); next_blur_y++)
            blur_row(ring, args->input, ring->left, tile.right + radius, next_blur_y, channel_count);
        Lobes lobes = find_lobes(ring, tile.left, y, height, radius, channel_count);
        for (int x = tile.left; x < tile.right; x += BP_CELL_BLOCK_SIZE)
            run_block(args, &lobes, x - tile.left, x, y, bp_min(tile.right - x, BP_CELL_BLOCK_SIZE), channel_count);
    }
}

static void run_iteration_tile(const void *data, const BpTile *tile)
{
    const struct bp_run_iteration_args *args = data;
    RingBuffer ring;
    BP_WITH_SCALE(bp_clamp(args->scale, 1, 3), run_iteration, args, *tile, &ring);
}

BP_INLINE void project_activations(const struct bp_project_feedback_args *args, BpTile tile, int scale)
{
    enum { BLOCK_PIXEL_COUNT = BP_CELL_BLOCK_SIZE / BP_CELL_ORIENTATION_COUNT };
    const int input_count = BP_CHANNEL_COUNT(scale + 1), channel_count = BP_CHANNEL_COUNT(scale),
              sum_stride = BP_SUM_STRIDE(channel_count);
    BP_ALIGNED float results[BP_CELL_BLOCK_SIZE * BP_MAX_CHANNELS];
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += BLOCK_PIXEL_COUNT) {
            /* The last block of a row is shifted left to fit. No row is narrower than a block. */
            int first = bp_min(x, tile.right - BLOCK_PIXEL_COUNT);
            bp_apply_layer(
                results, sum_stride, BP_CELL_BLOCK_SIZE,
                (BpLayerInputs){bp_get_pixel_cells(args->coarser, first, y, input_count), input_count, 1},
                (BpLayer){args->weights, 0, args->weights + channel_count, input_count, 1, 1, channel_count});
            float *feedback = bp_get_pixel_cells(args->feedback, first, y, channel_count);
            for (int cell = 0; cell < BP_CELL_BLOCK_SIZE; cell++)
                memcpy(feedback + cell * channel_count, results + cell * sum_stride, sizeof(float) * channel_count);
        }
}

static void project_tile(const void *data, const BpTile *tile)
{
    const struct bp_project_feedback_args *args = data;
    BP_WITH_SCALE(bp_clamp(args->scale, 0, 3), project_activations, args, *tile);
}

BP_INLINE void fuse_activations(const struct bp_fuse_feedback_args *args, BpTile tile, int scale)
{
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x++)
            bp_add_feedback(bp_get_pixel_cells(args->activations, x, y, BP_CHANNEL_COUNT(scale)), args->feedback, x,
                            y, BP_CHANNEL_COUNT(scale));
}

static void fuse_tile(const void *data, const BpTile *tile)
{
    const struct bp_fuse_feedback_args *args = data;
    BP_WITH_SCALE(bp_clamp(args->scale, 1, 3), fuse_activations, args, *tile);
}

BP_CPU_KERNEL(run_iteration) = {run_iteration_tile, TILE_WIDTH, TILE_HEIGHT};
BP_CPU_KERNEL(project_feedback) = {project_tile, BP_WHOLE_ROWS, 8};
BP_CPU_KERNEL(fuse_feedback) = {fuse_tile, BP_WHOLE_ROWS, 8};
