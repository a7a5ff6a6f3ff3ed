/* The general method of the median: each thread sorts and filters one patch at a time. */
#include "cpu/kernels/isa.h"
#include "filters/median/sorted-patches.h"

#define RADIX 256

typedef struct {
    uint32_t key, position;
} Entry;

BP_INLINE void read_patch(const struct bp_select_in_patches_args *args, BpPatchOrigin origin, Entry *entries)
{
    uint32_t column_offsets[BP_MAX_PATCH_SIDE];
    for (int x = 0; x < args->patch_width; x++)
        column_offsets[x] = (uint32_t)(bp_patch_get_pixel_index(&args->selection, origin, x) -
                                       bp_patch_get_pixel_index(&args->selection, origin, 0));
    for (uint32_t y = 0; y < (uint32_t)args->patch_height; y++) {
        size_t left = bp_patch_get_pixel_index(&args->selection, origin, y << 16);
        for (int x = 0; x < args->patch_width; x++)
            *entries++ = (Entry){bp_load_sort_key(args, left + column_offsets[x], origin.channel), y << 16 | x};
    }
}

/* Computes each bucket's start offset for one pass of a stable radix sort. The two halves of `entries` have
 * separate counters, since in a smooth image consecutive increments would otherwise form a dependency chain. */
static void compute_bucket_offsets(int next[restrict 2][RADIX], const Entry *restrict entries, int half, int shift)
{
    memset(next, 0, sizeof(int[2][RADIX]));
    for (int i = 0; i < half; i++) {
        next[0][(uint8_t)(entries[i].key >> shift)]++;
        next[1][(uint8_t)(entries[half + i].key >> shift)]++;
    }
    for (int i = 0, total = 0; i < 2 * RADIX; i++) {
        int size = next[i % 2][i / 2];
        next[i % 2][i / 2] = total;
        total += size;
    }
}

BP_INLINE BpPatch sort_patch(const struct bp_select_in_patches_args *args, BpPatchOrigin origin, Entry *scratch)
{
    const int area = args->patch_width * args->patch_height, half = area / 2;
    const int last_shift = 8 * (bp_get_sample_size(args->selection.source.sample) - 1);
    Entry *from = scratch, *to = scratch + area;
    int next[2][RADIX];
    read_patch(args, origin, from);
    for (int shift = 0; shift < last_shift; shift += 8) {
        compute_bucket_offsets(next, from, half, shift);
        for (int i = 0; i < half; i++) {
            to[next[0][(uint8_t)(from[i].key >> shift)]++] = from[i];
            to[next[1][(uint8_t)(from[half + i].key >> shift)]++] = from[half + i];
        }
        Entry *consumed = from;
        from = to;
        to = consumed;
    }

    BpPatch patch = {origin, (uint32_t *)to, (uint16_t *)((uint32_t *)to + area)};
    compute_bucket_offsets(next, from, half, last_shift);
    for (int i = 0; i < half; i++) {
        bp_patch_record_sample(args, patch, next[0][(uint8_t)(from[i].key >> last_shift)]++, from[i].position);
        bp_patch_record_sample(args, patch, next[1][(uint8_t)(from[half + i].key >> last_shift)]++,
                               from[half + i].position);
    }
    return patch;
}

/* Each call of sort_patch() is specialised for one sample type, which removes the branches for the others. */
static BpPatch sort_by_format(const struct bp_select_in_patches_args *shared_args, BpPatchOrigin origin,
                              Entry *scratch)
{
    const struct bp_select_in_patches_args args = *shared_args;
#define SORT_IF_TYPE_MATCHES(type, ...)                             \
    if (!args.has_nodata && args.selection.source.sample == (type)) \
        return sort_patch(&args, origin, scratch);
    BP_SAMPLES(SORT_IF_TYPE_MATCHES, )
    return sort_patch(&args, origin, scratch);
}

static void process_tile(const void *data, const BpTile *tile)
{
    const struct bp_select_in_patches_args args = *(const struct bp_select_in_patches_args *)data;
    Entry *scratch = (Entry *)args.scratch + (size_t)2 * args.patch_width * args.patch_height * tile->z;
    for (int i = tile->z; i < args.count; i += tile->grid.depth) {
        BpPatch patch = sort_by_format(&args, args.origins[i], scratch);
        BpShape shape = args.selection.outline.window.shape;
        for (int left = 0; left < bp_min(args.tile_width, args.selection.source.width - patch.origin.x);
             left += BP_RUN_LENGTH)
            if (shape == BP_CIRCLE)
                bp_select_columns(&args, patch, left, BP_RUN_LENGTH, BP_CIRCLE);
            else if (shape == BP_SQUARE)
                bp_select_columns(&args, patch, left, BP_RUN_LENGTH, BP_SQUARE);
            else
                bp_select_columns(&args, patch, left, BP_RUN_LENGTH, BP_DIAMOND);
    }
}

BP_CPU_KERNEL(select_in_patches) = {process_tile, 1, 1};
