/* The general method of the median. All patches of a launch are sorted together: by value, and then stably by
 * patch. */
#include "cuda/launch.cuh"
#include "filters/median/sorted-patches.h"

#include <bit>
#include <cub/device/device_radix_sort.cuh>

namespace
{

constexpr int THREAD_COUNT = 256, COLUMN_THREADS = 64;

/* While a sample is sorted, one word holds its patch, row and column. */
constexpr int SIDE_BITS = 10, POSITION_BITS = 2 * SIDE_BITS;
static_assert(BP_MAX_PATCH_SIDE <= 1 << SIDE_BITS && BP_MAX_PATCHES <= 1 << (32 - POSITION_BITS));

using Args = bp_select_in_patches_args;

__device__ __forceinline__ BpPatch get_patch(const Args &args, int index, uint32_t *positions, uint16_t *groups)
{
    int first = index * args.patch_width * args.patch_height;
    return {args.origins[index], positions + first, groups + first};
}

__global__ void read_patches(const __grid_constant__ Args args, uint32_t *keys, uint32_t *tags)
{
    uint32_t i = blockIdx.x * THREAD_COUNT + threadIdx.x, area = args.patch_width * args.patch_height;
    uint32_t x = i % args.patch_width, y = i / args.patch_width;
    if (i < area) {
        BpPatchOrigin origin = args.origins[blockIdx.y];
        keys[blockIdx.y * area + i] =
            bp_load_sort_key(&args, bp_patch_get_pixel_index(&args.selection, origin, y << 16 | x), origin.channel);
        tags[blockIdx.y * area + i] = blockIdx.y << POSITION_BITS | y << SIDE_BITS | x;
    }
}

__global__ void record_samples(const __grid_constant__ Args args, uint32_t *tags, uint16_t *groups)
{
    int sorted_index = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (sorted_index >= args.patch_width * args.patch_height)
        return;
    BpPatch patch = get_patch(args, blockIdx.y, tags, groups);
    uint32_t tag = patch.positions[sorted_index], mask = (1 << SIDE_BITS) - 1;
    bp_patch_record_sample(&args, patch, sorted_index, (tag >> SIDE_BITS & mask) << 16 | (tag & mask));
}

template <BpShape SHAPE>
__global__ __launch_bounds__(COLUMN_THREADS) void select_columns(const __grid_constant__ Args args,
                                                                 uint32_t *positions, uint16_t *groups)
{
    int thread = blockIdx.x * COLUMN_THREADS + threadIdx.x, index = thread / args.tile_width;
    if (index < args.count)
        bp_select_columns(&args, get_patch(args, index, positions, groups), thread % args.tile_width, 1, SHAPE);
}

} // namespace

void bp_launch(BpGrid, const Args &args)
{
    const int area = args.patch_width * args.patch_height, total = area * args.count;
    uint32_t *words = static_cast<uint32_t *>(args.scratch);
    cub::DoubleBuffer<uint32_t> keys(words, words + total), tags(words + 2 * total, words + 3 * total);
    void *counters = words + 4 * total;
    size_t counter_bytes =
        (size_t)(BP_SCRATCH_BYTES_PER_SAMPLE - 4 * sizeof *words) * total + BP_SCRATCH_EXTRA_BYTES;
    const dim3 blocks(bp_div_up(area, THREAD_COUNT), args.count);

    read_patches<<<blocks, THREAD_COUNT, 0, bp_stream>>>(args, keys.Current(), tags.Current());
    int value_bits = 8 * bp_get_sample_size(args.selection.source.sample),
        patch_bits = std::bit_width(args.count - 1U);
    if (bp_cuda_record_error(cub::DeviceRadixSort::SortPairs(counters, counter_bytes, keys, tags, total, 0,
                                                             value_bits, bp_stream)) ||
        bp_cuda_record_error(cub::DeviceRadixSort::SortKeys(counters, counter_bytes, tags, total, POSITION_BITS,
                                                            POSITION_BITS + patch_bits, bp_stream)))
        return;

    uint16_t *groups = reinterpret_cast<uint16_t *>(words);
    record_samples<<<blocks, THREAD_COUNT, 0, bp_stream>>>(args, tags.Current(), groups);
    bp_dispatch_constant<0, BP_SHAPE_COUNT - 1>(args.selection.outline.window.shape, [&](auto shape) {
        select_columns<(BpShape)shape()>
            <<<bp_div_up(args.count * args.tile_width, COLUMN_THREADS), COLUMN_THREADS, 0, bp_stream>>>(
                args, tags.Current(), groups);
    });
}
