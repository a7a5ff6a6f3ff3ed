/* Simple and complex cells, and the read-out at the finest scale. Simple cells are vectorised along the row, and
 * complex cells across their channels. */
#include "cpu/kernels/layer.h"

#define TILE_WIDTH 48
#define TILE_HEIGHT 32
#define PATCH_WIDTH (TILE_WIDTH + 16)
#define PATCH_HEIGHT (TILE_HEIGHT + 2 * BP_FIELD_RADIUS)
#define FINEST_CHANNEL_COUNT BP_CHANNEL_COUNT(0)

typedef struct {
    BP_ALIGNED float retina[BP_RETINA_PLANE_COUNT][PATCH_HEIGHT][PATCH_WIDTH];
    /* The remaining fields hold one row. */
    BP_ALIGNED float normalised[BP_RETINA_PLANE_COUNT][TILE_WIDTH],
        simple[BP_RETINA_PLANE_COUNT][BP_FIELD_COUNT][TILE_WIDTH];
    BP_ALIGNED float sums[TILE_WIDTH * BP_CELL_ORIENTATION_COUNT * BP_MAX_CHANNELS];
} Patch;

static void load_patch(Patch *patch, BpPlanes retina, BpTile tile)
{
    for (int plane = 0; plane < BP_RETINA_PLANE_COUNT; plane++)
        for (int row = 0; row < tile.bottom - tile.top + 2 * BP_FIELD_RADIUS; row++) {
            int y = bp_clamp(tile.top + row - BP_FIELD_RADIUS, 0, retina.height - 1);
            bp_copy_row_clamped(patch->retina[plane][row], bp_planes_get_row(retina, plane, y), retina.width,
                                tile.left - BP_FIELD_RADIUS, TILE_WIDTH + 2 * BP_FIELD_RADIUS);
        }
}

static void apply_fields(float responses[restrict BP_FIELD_COUNT][TILE_WIDTH], const float *restrict centre_row,
                         const BpFoldedBank *restrict bank)
{
    for (int x = 0; x < TILE_WIDTH; x++) {
        float parts[BP_FIELD_PART_COUNT] = {0}, unfolded[BP_FIELD_COUNT];
        BP_UNROLL
        for (int dy = 0; dy <= BP_FIELD_RADIUS; dy++)
            bp_fold_rows(parts, bank, dy, centre_row + x - dy * PATCH_WIDTH, centre_row + x + dy * PATCH_WIDTH);
        bp_unfold_responses(parts, unfolded);
        BP_UNROLL
        for (int field = 0; field < BP_FIELD_COUNT; field++)
            responses[field][x] = unfolded[field];
    }
}

static void compute_feature_row(Patch *patch, const BpInputFeatures *features, BpTile tile, int y)
{
    for (int plane = 0; plane < BP_RETINA_PLANE_COUNT; plane++) {
        const float *row = patch->retina[plane][y - tile.top + BP_FIELD_RADIUS];
        for (int x = 0; x < TILE_WIDTH; x++)
            patch->normalised[plane][x] = bp_normalise_retina_input(row[x + BP_FIELD_RADIUS], plane);

        if (!features->responses.values)
            apply_fields(patch->simple[plane], row, &features->bank);
        for (int field = 0; field < BP_FIELD_COUNT; field++) {
            float *cells = patch->simple[plane][field];
            if (features->responses.values)
                bp_copy_row_clamped(cells,
                                    bp_planes_get_row(features->responses, plane * BP_FIELD_COUNT + field, y),
                                    features->retina.width, tile.left, TILE_WIDTH);
            for (int x = 0; x < TILE_WIDTH; x++)
                cells[x] = bp_activate_simple_cell(cells[x]);
        }
    }
}

/* Stores in patch->sums the weighted sums of all inputs except the finer scale. */
BP_INLINE void accumulate_features(Patch *patch, const BpInputFeatures *features, BpTile tile, int y,
                                   int channel_count)
{
    const int sum_stride = BP_SUM_STRIDE(channel_count);
    BP_ALIGNED float shared[TILE_WIDTH * BP_MAX_CHANNELS];
    const float *retina_rows = features->weights + channel_count,
                *simple_rows = retina_rows + BP_RETINA_PLANE_COUNT * channel_count;
    compute_feature_row(patch, features, tile, y);
    bp_apply_layer(shared, sum_stride, TILE_WIDTH, (BpLayerInputs){patch->normalised[0], 1, TILE_WIDTH},
                   (BpLayer){features->weights, 0, retina_rows, BP_RETINA_PLANE_COUNT, 1, 1, channel_count});
    for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++)
        bp_apply_layer(patch->sums + o * sum_stride, BP_CELL_ORIENTATION_COUNT * sum_stride, TILE_WIDTH,
                       (BpLayerInputs){(float *)patch->simple + 2 * o * TILE_WIDTH, 1, BP_FIELD_COUNT * TILE_WIDTH,
                                       TILE_WIDTH},
                       (BpLayer){shared, sum_stride, simple_rows, BP_RETINA_PLANE_COUNT, 2, 2, channel_count});
}

BP_INLINE void rectify_sums(float *restrict cells, const Patch *restrict patch, int pixel_count, int channel_count)
{
    for (int cell = 0; cell < pixel_count * BP_CELL_ORIENTATION_COUNT; cell++)
        memcpy(cells + cell * channel_count, patch->sums + cell * BP_SUM_STRIDE(channel_count),
               sizeof(float) * channel_count);
    for (int i = 0; i < pixel_count * BP_CELL_ORIENTATION_COUNT * channel_count; i++)
        cells[i] = bp_rectify(cells[i]);
}

static void compute_finest_row(float *cells, Patch *patch, const BpInputFeatures *features, BpTile tile, int y)
{
    accumulate_features(patch, features, tile, y, FINEST_CHANNEL_COUNT);
    rectify_sums(cells, patch, TILE_WIDTH, FINEST_CHANNEL_COUNT);
}

BP_INLINE void pool_rows(float *restrict pooled, const float *upper, const float *lower, int pixel_count,
                         int channel_count)
{
    const int cell_count = BP_CELL_ORIENTATION_COUNT * channel_count;
    for (int x = 0; x < pixel_count; x++, pooled += cell_count, upper += 2 * cell_count, lower += 2 * cell_count)
        for (int i = 0; i < cell_count; i++)
            pooled[i] = bp_average_four(upper[i], upper[cell_count + i], lower[i], lower[cell_count + i]);
}

static void pool_finest(const struct bp_compute_complex_cells_args *args, BpTile tile, Patch *patch)
{
    BP_ALIGNED float rows[2][TILE_WIDTH * BP_CELL_ORIENTATION_COUNT * FINEST_CHANNEL_COUNT];
    for (int y = tile.top; y < tile.bottom; y++) {
        compute_finest_row(rows[y % 2], patch, &args->features, tile, y);
        if (y % 2)
            pool_rows(bp_get_pixel_cells(args->activations, tile.left / 2, y / 2, FINEST_CHANNEL_COUNT), rows[0],
                      rows[1], (tile.right - tile.left) / 2, FINEST_CHANNEL_COUNT);
    }
}

BP_INLINE void compute_complex_cells(const struct bp_compute_complex_cells_args *args, BpTile tile, Patch *patch,
                                     int scale)
{
    const int channel_count = BP_CHANNEL_COUNT(scale), finer_channel_count = BP_CHANNEL_COUNT(scale - 1),
              sum_stride = BP_SUM_STRIDE(channel_count);
    const int width = tile.right - tile.left;
    const float *finer_rows = args->features.weights + (1 + BP_FEATURE_COUNT) * channel_count;
    BP_ALIGNED float pooled[TILE_WIDTH * BP_CELL_ORIENTATION_COUNT * BP_MAX_CHANNELS] = {0};
    for (int y = tile.top; y < tile.bottom; y++) {
        accumulate_features(patch, &args->features, tile, y, channel_count);
        if (scale == 1)
            memcpy(pooled, bp_get_pixel_cells(args->finer, tile.left, y, finer_channel_count),
                   sizeof(float) * width * BP_CELL_ORIENTATION_COUNT * finer_channel_count);
        else
            pool_rows(pooled, bp_get_pixel_cells(args->finer, 2 * tile.left, 2 * y, finer_channel_count),
                      bp_get_pixel_cells(args->finer, 2 * tile.left, 2 * y + 1, finer_channel_count), width,
                      finer_channel_count);
        bp_apply_layer(patch->sums, sum_stride, width * BP_CELL_ORIENTATION_COUNT,
                       (BpLayerInputs){pooled, finer_channel_count, 1},
                       (BpLayer){patch->sums, sum_stride, finer_rows, finer_channel_count, 1, 1, channel_count});
        rectify_sums(bp_get_pixel_cells(args->activations, tile.left, y, channel_count), patch, width,
                     channel_count);
    }
}

static void compute_complex_cells_tile(const void *data, const BpTile *area)
{
    const struct bp_compute_complex_cells_args *args = data;
    Patch patch;
    load_patch(&patch, args->features.retina, *area);
    if (args->scale == 0)
        pool_finest(args, *area, &patch);
    else
        BP_WITH_SCALE(bp_clamp(args->scale, 1, 4), compute_complex_cells, args, *area, &patch);
}

static void read_out_row(float *restrict strength, const float *restrict cells, const float *restrict weights)
{
    float log_odds[TILE_WIDTH * BP_CELL_ORIENTATION_COUNT];
    for (int cell = 0; cell < TILE_WIDTH * BP_CELL_ORIENTATION_COUNT; cell++)
        log_odds[cell] = bp_compute_log_odds(cells + cell * FINEST_CHANNEL_COUNT, weights);
    for (int x = 0; x < TILE_WIDTH; x++)
        strength[x] = bp_compute_boundary_strength(log_odds + x * BP_CELL_ORIENTATION_COUNT);
}

static void read_out_tile(const void *data, const BpTile *area)
{
    const struct bp_read_out_args *args = data;
    BpTile tile = *area;
    tile.top = bp_max(tile.top, args->valid_box.top - args->top);
    tile.bottom = bp_min(tile.bottom, args->valid_box.bottom - args->top);
    int start_x = bp_max(tile.left, args->valid_box.left - args->left),
        end_x = bp_min(tile.right, args->valid_box.right - args->left);
    if (tile.top >= tile.bottom || start_x >= end_x)
        return;

    Patch patch;
    BP_ALIGNED float cells[TILE_WIDTH * BP_CELL_ORIENTATION_COUNT * FINEST_CHANNEL_COUNT], strength[TILE_WIDTH];
    load_patch(&patch, args->features.retina, tile);
    for (int y = tile.top; y < tile.bottom; y++) {
        compute_finest_row(cells, &patch, &args->features, tile, y);
        for (int x = start_x; x < end_x; x++)
            bp_add_feedback(cells + (x - tile.left) * BP_CELL_ORIENTATION_COUNT * FINEST_CHANNEL_COUNT,
                            args->feedback, x, y, FINEST_CHANNEL_COUNT);
        read_out_row(strength, cells, args->weights);
        memcpy(bp_planes_get_row(args->strength, 0, args->top + y) + args->left + start_x,
               strength + start_x - tile.left, sizeof(float) * (end_x - start_x));
    }
}

BP_CPU_KERNEL(compute_complex_cells) = {compute_complex_cells_tile, TILE_WIDTH, TILE_HEIGHT};
BP_CPU_KERNEL(read_out) = {read_out_tile, TILE_WIDTH, TILE_HEIGHT};
