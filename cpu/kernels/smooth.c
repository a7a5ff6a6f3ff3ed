/* A narrow Gaussian or its Laplacian, a row at a time, from a ring buffer of rows that stays in the L1 cache. */
#include "cpu/kernels/vector.h"
#include "filters/edges/gaussian-kernels.h"

#define BLOCK_WIDTH (4 * BP_LANES) /* sums that stay in registers */
#define TILE_WIDTH 384
#define TILE_HEIGHT 256
#define PITCH (TILE_WIDTH + 64 + 16)
#define RING_ROWS (2 * BP_MAX_SMOOTH_RADIUS + 1)

static void load_row(float *values, BpRow row, int first, int count)
{
    int from = bp_max(first, 0), to = bp_min(first + count, row.width);
    bp_row_load(values + (from - first), row, from, to);
    for (int x = first < 0 ? first : to; x < first + count; x = x == -1 ? to : x + 1)
        values[x - first] =
            bp_load_sample(row.samples, (size_t)bp_mirror_periodic(x, row.width) * row.stride, row.sample);
}

/* Filters between lines[-radius] and lines[radius], which are rows of the ring or shifted views of one row. */
BP_INLINE void filter_lines(float *restrict result, const float *const *lines, int count, const float *weights,
                            int radius, bool is_second_derivative, bool accumulates)
{
    for (int x = 0; x < count; x += BLOCK_WIDTH) {
        const float *centre = lines[0] + x;
        float sums[BLOCK_WIDTH];
        for (int i = 0; i < BLOCK_WIDTH; i++)
            sums[i] = weights[0] * centre[i];
        for (int k = 1; k <= radius; k++) {
            const float *before = lines[-k] + x, *after = lines[k] + x;
            for (int i = 0; i < BLOCK_WIDTH; i++)
                sums[i] = is_second_derivative
                              ? bp_add_second_difference(sums[i], weights[k], before[i], centre[i], after[i])
                              : bp_add_tap_pair(sums[i], weights[k], before[i], after[i]);
        }
        for (int i = 0; i < BLOCK_WIDTH; i++)
            result[x + i] = accumulates ? result[x + i] + sums[i] : sums[i];
    }
}

static void smooth_tile(const void *data, const BpTile *tile)
{
    const struct bp_smooth_gaussian_args *args = data;
    const int radius = args->radius, side = 2 * radius + 1, width = tile->right - tile->left;
    const int span = bp_round_up(width, BLOCK_WIDTH) + 2 * radius;
    BP_ALIGNED float ring[RING_ROWS][PITCH], columns[2][PITCH], result[TILE_WIDTH];
    const float *rows[RING_ROWS], *shifted[2][RING_ROWS];
    memset(ring, 0, sizeof *ring * side);
    for (int k = 0; k < side; k++) {
        shifted[0][k] = columns[0] + k;
        shifted[1][k] = columns[1] + k;
    }

    for (int row = 0; row < tile->bottom - tile->top + 2 * radius; row++) {
        int y = tile->top + row - 2 * radius;
        load_row(ring[row % side],
                 bp_view_get_row(&args->source, tile->z, bp_mirror_periodic(y + radius, args->source.height)),
                 tile->left - radius, width + 2 * radius);
        BpRow prefetch_row =
            bp_view_get_row(&args->source, tile->z, bp_clamp(y + radius + 3, 0, args->source.height - 1));
        for (int x = tile->left; x < tile->right; x += BP_STRIP_WIDTH)
            bp_strip_prefetch(prefetch_row, x);
        if (y < tile->top)
            continue;
        for (int k = 0, slot = row % side; k < side; k++)
            rows[k] = ring[slot = slot + 1 < side ? slot + 1 : 0];

        float *target = bp_planes_get_row(args->result, tile->z, y) + tile->left,
              *sums = width % BLOCK_WIDTH ? result : target;
        for (int x = 0; x < width; x += 16)
            bp_prefetch(target + 2 * (ptrdiff_t)args->result.width + x);
        filter_lines(columns[0], rows + radius, span, args->taps, radius, false, false);
        if (args->is_laplacian) {
            filter_lines(columns[1], rows + radius, span, args->second_derivative, radius, true, false);
            filter_lines(sums, shifted[0] + radius, width, args->second_derivative, radius, true, false);
            filter_lines(sums, shifted[1] + radius, width, args->taps, radius, false, true);
        } else {
            filter_lines(sums, shifted[0] + radius, width, args->taps, radius, false, false);
        }
        if (sums != target)
            memcpy(target, sums, sizeof(float) * width);
    }
}

BP_CPU_KERNEL(smooth_gaussian) = {smooth_tile, TILE_WIDTH, TILE_HEIGHT, 16};
