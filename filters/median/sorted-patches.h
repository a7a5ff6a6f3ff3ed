/* The general method, for any window, rank and depth. After Weiss, "Fast Isotropic Median Filtering" (2025).
 *
 * The patch that a tile's windows cover is sorted once, and the sorted samples are split into groups of 32. A
 * window that moves down a column keeps only a pivot group and the number of its samples in lower groups. The rank
 * is found by testing which samples of the groups next to the pivot lie in the window. */
#pragma once

#include "engine/bits.h"
#include "filters/median/kernels.h"

#define BP_RANK_GROUP_SIZE 32
#define BP_NO_GROUP UINT16_MAX    /* a missing sample's group, which is below no pivot */
#define BP_NO_POSITION 0x40004000 /* its position, which is in no window */
#define BP_MAX_PATCH_SIDE 1024
#define BP_MAX_PATCHES 4096 /* in a launch */

/* Two copies of the keys and positions during the sort, the groups, and the sort's counters. */
#define BP_SCRATCH_BYTES_PER_SAMPLE 20
#define BP_SCRATCH_EXTRA_BYTES (1 << 20)

typedef struct {
    int x, y, channel;
} BpPatchOrigin;

/* Its grid has a plane for each patch that the scratch memory holds at once. */
struct bp_select_in_patches_args {
    BpRankSelection selection;
    int percentile;
    bool has_nodata;
    int tile_width, tile_height;   /* the width is a multiple of BP_RUN_LENGTH */
    int patch_width, patch_height; /* their product is a multiple of BP_RANK_GROUP_SIZE */
    const BpPatchOrigin *origins;
    int count;
    void *scratch;
};

typedef struct {
    BpPatchOrigin origin;
    uint32_t *positions; /* y << 16 | x, in the order of the values */
    uint16_t *groups;    /* by position */
} BpPatch;

BP_DEVICE size_t bp_patch_get_pixel_index(const BpRankSelection *selection, BpPatchOrigin origin, uint32_t position)
{
    int radius = selection->outline.window.radius;
    int x = bp_clamp(origin.x + (int)(position & 0xffff) - radius, 0, selection->source.width - 1);
    int y = bp_clamp(origin.y + (int)(position >> 16) - radius, 0, selection->source.height - 1);
    return (size_t)y * selection->source.width + x;
}

BP_DEVICE uint32_t bp_load_channel_word(const BpImage *source, size_t pixel, int channel)
{
    return bp_load_word(source->pixels, pixel * bp_image_get_channel_count(source) + channel, source->sample);
}

BP_DEVICE bool bp_patch_sample_is_missing(const struct bp_select_in_patches_args *args, size_t pixel, int channel)
{
    const BpImage *source = &args->selection.source;
    BpKernelIndex format = {0, 0, 0, false, source->sample, bp_image_get_channel_count(source)};
    return args->has_nodata && bp_sample_is_missing(source, format, pixel, channel);
}

/* Missing samples sort last, so that no search has to skip them. */
BP_DEVICE uint32_t bp_load_sort_key(const struct bp_select_in_patches_args *args, size_t pixel, int channel)
{
    uint32_t word = bp_load_channel_word(&args->selection.source, pixel, channel);
    if (bp_patch_sample_is_missing(args, pixel, channel))
        return UINT32_MAX;
    return args->selection.source.sample == BP_F32 ? bp_float_bits_to_key(word) : word;
}

BP_DEVICE void bp_patch_record_sample(const struct bp_select_in_patches_args *args, BpPatch patch, int sorted_index,
                                      uint32_t position)
{
    bool is_missing = bp_patch_sample_is_missing(
        args, bp_patch_get_pixel_index(&args->selection, patch.origin, position), patch.origin.channel);
    patch.positions[sorted_index] = is_missing ? BP_NO_POSITION : position;
    patch.groups[(position >> 16) * args->patch_width + (position & 0xffff)] =
        is_missing ? BP_NO_GROUP : (uint16_t)((uint32_t)sorted_index / BP_RANK_GROUP_SIZE);
}

/* Its alignment lets a GPU read it 16 bytes at a time. */
typedef struct __attribute__((aligned(16))) {
    uint32_t positions[BP_RANK_GROUP_SIZE];
} BpRankGroup;

/* Returns a bit for each sample of `group` that lies in the window around (x, y). */
BP_DEVICE uint32_t bp_get_window_mask(BpRankGroup group, BpWindow window, int x, int y)
{
    int32_t inside[BP_RANK_GROUP_SIZE];
    for (int i = 0; i < BP_RANK_GROUP_SIZE; i++)
        inside[i] = -bp_window_contains(window, (int)(group.positions[i] & 0xffff) - x,
                                        (int)(group.positions[i] >> 16) - y);
    return bp_flags_to_bits(inside);
}

/* Moves `pivot` to the group that contains `rank`, and returns that sample's position. */
BP_DEVICE uint32_t bp_seek_rank(BpPatch patch, BpWindow window, int x, int y, int rank, uint16_t *pivot, int *below)
{
    int lower = *below;
    const bool is_descending = lower > rank;
    for (int group = *pivot - is_descending;; group += is_descending ? -1 : 1) {
        uint32_t inside = bp_get_window_mask(((const BpRankGroup *)patch.positions)[group], window, x, y);
        int count = bp_count_bits(inside);
        lower -= is_descending ? count : 0;
        if ((uint32_t)(rank - lower) < (uint32_t)count) {
            *pivot = (uint16_t)group;
            *below = lower;
            return patch.positions[group * BP_RANK_GROUP_SIZE + bp_find_nth_bit(inside, rank - lower)];
        }
        lower += is_descending ? 0 : count;
    }
}

/* Initialises each column's pivot to the same percentile of 5x5 samples near the centre of its first window. */
BP_DEVICE void bp_estimate_pivots(const struct bp_select_in_patches_args *args, const uint16_t *corner,
                                  uint16_t *pivots, int column_count)
{
    enum { SIDE = 5, COUNT = SIDE * SIDE };
    int radius = args->selection.outline.window.radius, step = radius / 3,
        rank = bp_percentile_to_rank(COUNT, args->percentile);
    int groups = args->patch_width * args->patch_height / BP_RANK_GROUP_SIZE;
    const uint16_t *first = corner + (ptrdiff_t)(radius - 2 * step) * (args->patch_width + 1);
    for (int column = 0; column < column_count; column++)
        pivots[column] = 0;
    for (int bit = 1 << 14; bit; bit >>= 1)
        for (int column = 0; column < column_count; column++) {
            uint16_t candidate = (uint16_t)(pivots[column] | bit), lower = 0;
            BP_UNROLL
            for (int i = 0; i < COUNT; i++)
                lower += first[(i / SIDE * args->patch_width + i % SIDE) * step + column] < candidate;
            pivots[column] = lower <= rank && candidate < groups ? candidate : pivots[column];
        }
}

/* Adds to each of `counts` the samples below its limit that enter the window as it moves down to row `y`, minus
 * those that leave. With `is_initialising` (y <= 0), none leave. */
BP_DEVICE void bp_update_window_counts(const struct bp_select_in_patches_args *args, const uint16_t *corner, int y,
                                       bool is_initialising, const uint16_t *limits, int *counts, int column_count)
{
    const BpWindowOutline *outline = &args->selection.outline;
    int radius = outline->window.radius;
    int16_t changes[BP_RUN_LENGTH];
    for (int column = 0; column < column_count; column++)
        changes[column] = 0;
    for (int dx = 0; dx <= 2 * radius; dx++) {
        int half_height = outline->half_height[dx];
        if (is_initialising && y < -2 * half_height)
            continue;
        const uint16_t *entering = corner + ((y + radius + half_height) * args->patch_width + dx);
        const uint16_t *leaving =
            is_initialising ? entering : corner + ((y + radius - half_height - 1) * args->patch_width + dx);
        for (int column = 0; column < column_count; column++)
            changes[column] = (int16_t)(changes[column] + (entering[column] < limits[column]) -
                                        (!is_initialising && leaving[column] < limits[column]));
    }
    for (int column = 0; column < column_count; column++)
        counts[column] += changes[column];
}

/* Filters `column_count` columns of a tile, starting at `left`: 1 in a GPU thread, BP_RUN_LENGTH in CPU vectors.
 * `column_count` and `shape` must be compile-time constants. Missing samples get no result. */
BP_DEVICE void bp_select_columns(const struct bp_select_in_patches_args *args, BpPatch patch, int left,
                                 int column_count, BpShape shape)
{
    const BpRankSelection *selection = &args->selection;
    const BpImage *source = &selection->source;
    const BpWindow window = {shape, selection->outline.window.radius};
    const uint16_t *corner = patch.groups + left;
    uint16_t pivots[BP_RUN_LENGTH], any_group[BP_RUN_LENGTH];
    int below[BP_RUN_LENGTH], present[BP_RUN_LENGTH];
    for (int column = 0; column < column_count; column++) {
        any_group[column] = BP_NO_GROUP;
        below[column] = present[column] = 0;
    }
    bp_estimate_pivots(args, corner, pivots, column_count);
    for (int y = -2 * window.radius; y <= 0; y++) {
        bp_update_window_counts(args, corner, y, true, pivots, below, column_count);
        if (args->has_nodata)
            bp_update_window_counts(args, corner, y, true, any_group, present, column_count);
    }

    for (int y = 0; y < bp_min(args->tile_height, source->height - patch.origin.y); y++) {
        if (y > 0)
            bp_update_window_counts(args, corner, y, false, pivots, below, column_count);
        if (y > 0 && args->has_nodata)
            bp_update_window_counts(args, corner, y, false, any_group, present, column_count);
        for (int column = 0; column < column_count && patch.origin.x + left + column < source->width; column++) {
            int x = left + column, centre = (y + window.radius) * args->patch_width + x + window.radius;
            if (args->has_nodata && patch.groups[centre] == BP_NO_GROUP)
                continue;
            int rank =
                args->has_nodata ? bp_percentile_to_rank(present[column], args->percentile) : selection->rank;
            uint32_t position = bp_seek_rank(patch, window, x + window.radius, y + window.radius, rank,
                                             &pivots[column], &below[column]);
            size_t pixel = (size_t)(patch.origin.y + y) * source->width + patch.origin.x + x;
            bp_store_word(selection->result, pixel * bp_image_get_channel_count(source) + patch.origin.channel,
                          source->sample,
                          bp_load_channel_word(source, bp_patch_get_pixel_index(selection, patch.origin, position),
                                               patch.origin.channel));
        }
    }
}
