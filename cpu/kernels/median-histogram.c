/* Square windows on 8-bit samples, in constant time for any radius. After Perreault and Hébert (2007): each column
 * has a histogram, and the window's histogram adds one and subtracts one as it moves. A histogram has 16 coarse
 * bins, each with 16 fine ones. Here the bins are cumulative, so a rank is found by one vector comparison per
 * level. */
#include "cpu/kernels/isa.h"
#include "filters/median/kernels.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define BIN_COUNT 16
#define TILE_WIDTH 512
#define TILE_HEIGHT 1024
#define MAX_RADIUS 127 /* counts have 16 bits */
#define MAX_COLUMNS (TILE_WIDTH + 2 * MAX_RADIUS)

typedef uint16_t Counts __attribute__((vector_size(2 * BIN_COUNT)));

typedef struct {
    Counts coarse[MAX_COLUMNS], fine[BIN_COUNT][MAX_COLUMNS];
    int offsets[MAX_COLUMNS]; /* of each column's sample in a row */
    int count;
} ColumnHistograms;

/* Sets `step` to -1 from `bin` upwards, so that subtracting it increments a cumulative histogram. */
BP_INLINE void load_unit_step(Counts *step, int bin)
{
    static const int16_t edge[2 * BIN_COUNT] = {[BIN_COUNT... 2 * BIN_COUNT - 1] = -1};
    memcpy(step, edge + BIN_COUNT - bin, sizeof *step);
}

BP_INLINE int find_rank_bin(const Counts *counts, int rank)
{
#ifdef __AVX2__
    return __builtin_popcount(_mm256_movemask_epi8((__m256i)(*counts <= (uint16_t)rank))) / 2;
#else
    int bin = 0;
    for (int half = BIN_COUNT / 2; half; half /= 2)
        bin += (*counts)[bin + half - 1] <= rank ? half : 0;
    return bin;
#endif
}

/* `leaving` is nullptr while the histograms are initialised. */
BP_INLINE void slide_columns(ColumnHistograms *columns, const uint8_t *entering, const uint8_t *leaving)
{
    for (int i = 0, count = columns->count; i < count; i++) {
        Counts coarse, fine, removed = {0};
        int value = entering[columns->offsets[i]];
        load_unit_step(&coarse, value / BIN_COUNT);
        load_unit_step(&fine, value % BIN_COUNT);
        columns->fine[value / BIN_COUNT][i] -= fine;
        if (leaving) {
            value = leaving[columns->offsets[i]];
            load_unit_step(&removed, value / BIN_COUNT);
            load_unit_step(&fine, value % BIN_COUNT);
            columns->fine[value / BIN_COUNT][i] += fine;
        }
        columns->coarse[i] += removed - coarse;
    }
}

BP_INLINE void sum_columns(Counts *window, const Counts *columns, int side)
{
    Counts sum = {0};
    BP_UNROLL_BY(4)
    for (int i = 0; i < side; i++)
        sum += columns[i];
    *window = sum;
}

/* Only the fine histogram that contains `rank` is updated: incrementally or from scratch, whichever is cheaper. */
static void select_row(const ColumnHistograms *columns, uint8_t *result, int width, int channels, int side,
                       int rank)
{
    Counts coarse, fine[BIN_COUNT] = {0};
    int fine_x[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++)
        fine_x[bin] = -side;
    sum_columns(&coarse, columns->coarse, side);

    for (int x = 0; x < width; x++) {
        if (x > 0)
            coarse += columns->coarse[x + side - 1] - columns->coarse[x - 1];
        int bin = find_rank_bin(&coarse, rank), lower = bin ? coarse[bin - 1] : 0;
        const Counts *fine_columns = columns->fine[bin];
        Counts window = fine[bin];
        if (2 * (x - fine_x[bin]) < side)
            for (int i = fine_x[bin]; i < x; i++)
                window += fine_columns[i + side] - fine_columns[i];
        else
            sum_columns(&window, fine_columns + x, side);
        fine[bin] = window;
        fine_x[bin] = x;
        result[(ptrdiff_t)x * channels] = (uint8_t)(bin * BIN_COUNT + find_rank_bin(&window, rank - lower));
    }
}

static const uint8_t *get_clamped_row(const BpImage *image, int y)
{
    return (uint8_t *)image->pixels + bp_clamp(y, 0, image->height - 1) * bp_image_get_row_bytes(image);
}

static void process_tile(const void *data, const BpTile *tile)
{
    const BpRankSelection *selection = data;
    const BpImage *source = &selection->source;
    int radius = selection->outline.window.radius, width = tile->right - tile->left,
        channels = bp_image_get_channel_count(source);
    ColumnHistograms columns;
    columns.count = width + 2 * radius;
    memset(columns.coarse, 0, sizeof(Counts) * columns.count);
    for (int bin = 0; bin < BIN_COUNT; bin++)
        memset(columns.fine[bin], 0, sizeof(Counts) * columns.count);
    for (int i = 0; i < columns.count; i++)
        columns.offsets[i] = bp_clamp(tile->left + i - radius, 0, source->width - 1) * channels + tile->z;

    for (int dy = -radius; dy <= radius; dy++)
        slide_columns(&columns, get_clamped_row(source, tile->top + dy), nullptr);
    for (int y = tile->top; y < tile->bottom; y++) {
        if (y > tile->top)
            slide_columns(&columns, get_clamped_row(source, y + radius), get_clamped_row(source, y - radius - 1));
        uint8_t *result =
            (uint8_t *)selection->result + y * bp_image_get_row_bytes(source) + tile->left * channels + tile->z;
        select_row(&columns, result, width, channels, 2 * radius + 1, selection->rank);
    }
}

static bool supports_fast_path(const void *data)
{
    const BpRankSelection *selection = data;
    BpWindow window = selection->outline.window;
    return selection->source.sample == BP_U8 && window.shape == BP_SQUARE && window.radius <= MAX_RADIUS;
}

BP_CPU_KERNEL(select_by_histogram) = {process_tile, TILE_WIDTH, TILE_HEIGHT, 32, supports_fast_path};
