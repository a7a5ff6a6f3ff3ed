/* 8-bit samples under any window. After Huang (1979): each thread moves one window down a column, and keeps its
 * histogram in shared memory. */
#include "cuda/launch.cuh"
#include "filters/median/kernels.h"

namespace
{

constexpr int LEVEL_COUNT = 256;

/* Two counts are packed into a word if 16 bits suffice. Each thread's words lie in its own memory bank. */
template <int COUNTS_PER_WORD> struct Histogram {
    static constexpr int WORD_COUNT = LEVEL_COUNT / COUNTS_PER_WORD, BLOCK_WIDTH = 32 * COUNTS_PER_WORD;
    uint32_t *words;
    int pivot, below; /* the last result, and how many samples are lower */

    /* The histogram is thread-private. An atomic is used because, unlike a load and a store, it does not stall. */
    __device__ __forceinline__ void add(int level, int change)
    {
        atomicAdd(words + (unsigned)level / COUNTS_PER_WORD * BLOCK_WIDTH,
                  change * (1 + (unsigned)level % COUNTS_PER_WORD * 0xffff));
        below += level < pivot ? change : 0;
    }

    __device__ __forceinline__ int get_count(int level) const
    {
        uint32_t word = words[(unsigned)level / COUNTS_PER_WORD * BLOCK_WIDTH];
        return COUNTS_PER_WORD == 1 ? word : word >> (level & 1) * 16 & 0xffff;
    }

    __device__ __forceinline__ int find_rank(int rank)
    {
        const bool is_descending = below > rank;
        for (pivot -= is_descending;; pivot += is_descending ? -1 : 1) {
            int pivot_count = get_count(pivot);
            below -= is_descending ? pivot_count : 0;
            if ((uint32_t)(rank - below) < (uint32_t)pivot_count)
                return pivot;
            below += is_descending ? 0 : pivot_count;
        }
    }
};

/* Away from the borders, a window's edge is the same offsets from every centre. */
struct EdgeOffsets {
    int entering[2 * BP_MAX_MEDIAN_RADIUS + 1];
};

template <int COUNTS_PER_WORD>
__global__ void select_by_histogram(const __grid_constant__ BpRankSelection selection,
                                    const __grid_constant__ EdgeOffsets edge, int rows_per_block)
{
    constexpr int WORD_COUNT = Histogram<COUNTS_PER_WORD>::WORD_COUNT,
                  BLOCK_WIDTH = Histogram<COUNTS_PER_WORD>::BLOCK_WIDTH;
    __shared__ uint32_t words[WORD_COUNT * BLOCK_WIDTH];
    const BpImage &source = selection.source;
    const int radius = selection.outline.window.radius, channels = bp_image_get_channel_count(&source);
    const int column = blockIdx.x * BLOCK_WIDTH + threadIdx.x, x = column / source.colours,
              pitch = source.width * channels;
    const int top = blockIdx.y * rows_per_block, bottom = bp_min(top + rows_per_block, source.height);
    const unsigned warp = __ballot_sync(~0U, x < source.width);
    if (x >= source.width)
        return;
    const bool is_inner = __all_sync(warp, x >= radius && x + radius < source.width);
    const uint8_t *samples = static_cast<const uint8_t *>(source.pixels) + column % source.colours;
    auto load_clamped = [&](int dx, int y) {
        return __ldg(samples + (size_t)bp_clamp(y, 0, source.height - 1) * pitch +
                     bp_clamp(x + dx - radius, 0, source.width - 1) * channels);
    };

    Histogram<COUNTS_PER_WORD> histogram = {words + threadIdx.x, load_clamped(radius, top), 0};
    for (int word = 0; word < WORD_COUNT; word++)
        histogram.words[word * BLOCK_WIDTH] = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        int half_height = selection.outline.half_height[dy + radius];
#pragma unroll 8
        for (int dx = radius - half_height; dx <= radius + half_height; dx++)
            histogram.add(load_clamped(dx, top + dy), 1);
    }

    for (int y = top; y < bottom; y++) {
        const uint8_t *centre = samples + (size_t)y * pitch + x * channels;
        if (y > top && is_inner && y > radius && y + radius < source.height) {
#pragma unroll 8
            for (int dx = 0; dx <= 2 * radius; dx++) {
                histogram.add(__ldg(centre + edge.entering[dx]), 1);
                histogram.add(__ldg(centre - pitch - edge.entering[dx]), -1);
            }
        } else if (y > top) {
#pragma unroll 4
            for (int dx = 0; dx <= 2 * radius; dx++) {
                histogram.add(load_clamped(dx, y + selection.outline.half_height[dx]), 1);
                histogram.add(load_clamped(dx, y - selection.outline.half_height[dx] - 1), -1);
            }
        }
        static_cast<uint8_t *>(selection.result)[centre - static_cast<const uint8_t *>(source.pixels)] =
            histogram.find_rank(selection.rank);
        __syncwarp(warp); /* reconverges the warp after searches of different lengths */
    }
}

/* Initialising a histogram costs as much as sliding it by its radius. So columns are split only as often as needed
 * to occupy the GPU, in whole waves of blocks. */
template <int COUNTS_PER_WORD>
void launch_histogram(BpGrid grid, const BpRankSelection &selection, const EdgeOffsets &edge)
{
    constexpr int BLOCK_WIDTH = Histogram<COUNTS_PER_WORD>::BLOCK_WIDTH;
    int processor_count = 1, blocks_per_processor = 1;
    cudaDeviceGetAttribute(&processor_count, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_processor, select_by_histogram<COUNTS_PER_WORD>,
                                                  BLOCK_WIDTH, 0);
    int block_column_count = bp_div_up(grid.width * grid.depth, BLOCK_WIDTH),
        blocks_per_wave = processor_count * blocks_per_processor;
    int wave_count = bp_max((int64_t)block_column_count * grid.height / blocks_per_wave /
                                (32 + 4 * selection.outline.window.radius),
                            1);
    int rows_per_block =
        bp_div_up(grid.height, bp_max((int64_t)wave_count * blocks_per_wave / block_column_count, 1));
    select_by_histogram<COUNTS_PER_WORD>
        <<<dim3(block_column_count, bp_div_up(grid.height, rows_per_block)), BLOCK_WIDTH, 0, bp_stream>>>(
            selection, edge, rows_per_block);
}

} // namespace

bool bp_supports_fast_path(const bp_select_by_histogram_args &args)
{
    return args.selection.source.sample == BP_U8;
}

void bp_launch(BpGrid grid, const bp_select_by_histogram_args &args)
{
    const BpImage &source = args.selection.source;
    const BpWindowOutline &outline = args.selection.outline;
    EdgeOffsets edge;
    for (int dx = -outline.window.radius; dx <= outline.window.radius; dx++)
        edge.entering[dx + outline.window.radius] =
            (outline.half_height[dx + outline.window.radius] * source.width + dx) *
            bp_image_get_channel_count(&source);
    (outline.area < UINT16_MAX ? launch_histogram<2> : launch_histogram<1>)(grid, args.selection, edge);
}
