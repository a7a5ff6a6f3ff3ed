/* Direct convolution with a filter bank. */
#include "cpu/kernels/vector.h"
#include "filters/common/bank-kernels.h"

#define VECTORS_PER_STEP 3
#define KERNELS_PER_PASS 4
#define TILE_WIDTH (4 * VECTORS_PER_STEP * BP_LANES)
#define TILE_HEIGHT 32
#define PATCH_WIDTH (TILE_WIDTH + 2 * BP_MAX_DIRECT_RADIUS)

/* Applies KERNELS_PER_PASS kernels to VECTORS_PER_STEP vectors of one row. Kernel indices are clamped to
 * `bank.count - 1`. */
static void apply_kernels(float sums[KERNELS_PER_PASS][TILE_WIDTH], int x, const float *corner, BpBank bank,
                          int first)
{
    int side = bp_bank_get_side(bank);
    const float *taps[KERNELS_PER_PASS];
    for (int k = 0; k < KERNELS_PER_PASS; k++)
        taps[k] = bank.taps + bp_min(first + k, bank.count - 1) * side * side;

    BpVector sum[KERNELS_PER_PASS][VECTORS_PER_STEP] = {0};
    /* Column by column, which is the GPU's summation order. */
    for (int dx = 0; dx < side; dx++)
        for (int dy = 0; dy < side; dy++) {
            BP_UNROLL
            for (int i = 0; i < KERNELS_PER_PASS * VECTORS_PER_STEP; i++) {
                int k = i / VECTORS_PER_STEP, v = i % VECTORS_PER_STEP;
                BpVector values = bp_vector_load(corner + dy * PATCH_WIDTH + x + dx + v * BP_LANES);
                sum[k][v] = bp_vector_fma(taps[k][dy * side + dx], values, sum[k][v]);
            }
        }
    BP_UNROLL
    for (int i = 0; i < KERNELS_PER_PASS * VECTORS_PER_STEP; i++)
        bp_vector_store(sums[i / VECTORS_PER_STEP] + x + i % VECTORS_PER_STEP * BP_LANES,
                        sum[i / VECTORS_PER_STEP][i % VECTORS_PER_STEP]);
}

static void convolve_tile(const void *data, const BpTile *tile)
{
    const struct bp_convolve_direct_args *args = data;
    BpBank bank = args->bank;
    int width = tile->right - tile->left;
    BP_ALIGNED float patch[(TILE_HEIGHT + 2 * BP_MAX_DIRECT_RADIUS) * PATCH_WIDTH],
        sums[KERNELS_PER_PASS][TILE_WIDTH];
    for (int row = 0; row < tile->bottom - tile->top + 2 * bank.radius; row++) {
        int y = bp_clamp(tile->top + row - bank.radius, 0, args->planes.height - 1);
        bp_copy_row_clamped(patch + row * PATCH_WIDTH, bp_planes_get_row(args->planes, tile->z, y),
                            args->planes.width, tile->left - bank.radius, TILE_WIDTH + 2 * bank.radius);
    }

    for (int first = 0; first < bank.count; first += KERNELS_PER_PASS)
        for (int y = tile->top; y < tile->bottom; y++) {
            for (int x = 0; x < width; x += VECTORS_PER_STEP * BP_LANES)
                apply_kernels(sums, x, patch + (y - tile->top) * PATCH_WIDTH, bank, first);
            for (int k = first; k < bp_min(first + KERNELS_PER_PASS, bank.count); k++)
                memcpy(bp_planes_get_row(args->responses, tile->z * bank.count + k, y) + tile->left,
                       sums[k - first], sizeof(float) * width);
        }
}

/* The crossovers that `bench/speed banks` measures. */
static bool supports_fast_path(const void *args)
{
    return ((const struct bp_convolve_direct_args *)args)->bank.radius <= (BP_LANES == 16  ? 11
                                                                           : BP_LANES == 8 ? 7
                                                                                           : 4);
}

BP_CPU_KERNEL(convolve_direct) = {convolve_tile, TILE_WIDTH, TILE_HEIGHT, .supports_fast_path = supports_fast_path};
