/* Selection networks in registers. A thread processes a column of samples, so interleaved channels are just more
 * columns. Samples of 8 or 16 bits go two to a register: one from the upper half of a tile and one from the lower.
 */
#include "cuda/launch.cuh"
#include "filters/median/kernels.h"
#include "filters/networks.h"

namespace
{

template <int SHAPE, int RADIUS> struct Network;

#define DEFINE_NETWORK(shape, radius, rows)                                                                \
    template <> struct Network<shape, radius> {                                                            \
        static constexpr int ROWS = rows;                                                                  \
        template <typename Lanes> static __device__ __forceinline__ void run(Lanes lanes)                  \
        {                                                                                                  \
            BP_NETWORK_##shape##_##radius(uint32_t, lanes.load, lanes.get_min, lanes.get_max, lanes.store) \
        }                                                                                                  \
    };

constexpr int MAX_NETWORK_RADIUS = 7;
BP_NETWORKS_OF_RADIUS_1(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_2(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_3(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_4(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_5(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_6(DEFINE_NETWORK)
BP_NETWORKS_OF_RADIUS_7(DEFINE_NETWORK)

constexpr int TILE_WIDTH = 128;

template <int RADIUS, bool PACKED, int NETWORK_ROWS> struct Tile {
    static constexpr int ROWS = NETWORK_ROWS * (RADIUS <= 2 ? 2 : 3), HEIGHT = ROWS * (PACKED ? 2 : 1);
    static constexpr int PITCH = TILE_WIDTH + 2 * RADIUS * BP_MAX_MEDIAN_CHANNELS, PATCH_ROWS = ROWS + 2 * RADIUS;

    /* Returns whether all loaded samples were finite. */
    template <typename Sample>
    static __device__ __forceinline__ bool load(uint32_t *patch, const BpImage &source, int channels)
    {
        const int samples_per_row = source.width * channels, halo = RADIUS * channels,
                  top = blockIdx.y * HEIGHT - RADIUS;
        const bool is_float = !PACKED && source.sample == BP_F32;
        bool is_finite = true;
        auto get_column_start = [&](int column) {
            int x = blockIdx.x * TILE_WIDTH + column - halo;
            if (x < 0 || x >= samples_per_row)
                x = (x + halo) % channels + (x < 0 ? 0 : samples_per_row - channels);
            return static_cast<const Sample *>(source.pixels) + x;
        };
        auto fetch = [&](const Sample *start, int row) -> uint32_t {
            auto load_row = [&](int y) {
                return __ldg(start + (size_t)bp_clamp(y, 0, source.height - 1) * samples_per_row);
            };
            uint32_t word = load_row(top + row);
            is_finite &= PACKED || bp_bits_are_finite(word);
            return PACKED ? word | load_row(top + ROWS + row) << 16 : is_float ? bp_float_bits_to_key(word) : word;
        };

        const Sample *thread_column = get_column_start(threadIdx.x);
        BP_UNROLL
        for (int row = 0; row < PATCH_ROWS; row++)
            patch[row * PITCH + threadIdx.x] = fetch(thread_column, row);
        for (int i = threadIdx.x; i < 2 * halo * PATCH_ROWS; i += TILE_WIDTH) {
            int row = i % PATCH_ROWS, column = TILE_WIDTH + i / PATCH_ROWS;
            patch[row * PITCH + column] = fetch(get_column_start(column), row);
        }
        return is_finite || !is_float;
    }

    /* The load, min, max and store operations of a network. */
    struct Lanes {
        const uint32_t *corner;
        int channels;
        uint32_t *results;

        __device__ __forceinline__ uint32_t load(int x, int y) const
        {
            return corner[y * PITCH + x * channels];
        }

        static __device__ __forceinline__ uint32_t get_min(uint32_t a, uint32_t b)
        {
            return PACKED ? __vminu2(a, b) : min(a, b);
        }

        static __device__ __forceinline__ uint32_t get_max(uint32_t a, uint32_t b)
        {
            return PACKED ? __vmaxu2(a, b) : max(a, b);
        }

        __device__ __forceinline__ void store(int row, uint32_t word) const
        {
            results[row] = word;
        }
    };

    template <typename Sample>
    static __device__ __forceinline__ void store(const uint32_t (&results)[NETWORK_ROWS],
                                                 const BpRankSelection &selection, int samples_per_row, int top)
    {
        Sample *column = static_cast<Sample *>(selection.result) + (size_t)top * samples_per_row +
                         (blockIdx.x * TILE_WIDTH + threadIdx.x);
        BP_UNROLL
        for (int row = 0; row < NETWORK_ROWS; row++, column += samples_per_row) {
            if (top + row < selection.source.height)
                *column = !PACKED && selection.source.sample == BP_F32 ? bp_key_to_float_bits(results[row])
                                                                       : results[row];
            if (PACKED && top + ROWS + row < selection.source.height)
                column[ROWS * samples_per_row] = results[row] >> 16;
        }
    }
};

template <int SHAPE, int RADIUS, bool PACKED>
__global__
__launch_bounds__(TILE_WIDTH) void select_by_network(const __grid_constant__ bp_select_by_network_args args)
{
    using Net = Network<SHAPE, RADIUS>;
    using T = Tile<RADIUS, PACKED, Net::ROWS>;
    __shared__ uint32_t patch[T::PATCH_ROWS * T::PITCH];
    const BpImage &source = args.selection.source;
    const int channels = bp_image_get_channel_count(&source), samples_per_row = source.width * channels;
    auto dispatch_sample_type = [&](auto function) {
        if constexpr (!PACKED)
            function(uint32_t());
        else if (source.sample == BP_U8)
            function(uint8_t());
        else
            function(uint16_t());
    };

    dispatch_sample_type([&](auto sample) {
        if (!T::template load<decltype(sample)>(patch, source, channels))
            bp_atomic_store(args.has_non_finite, 1);
    });
    __syncthreads();
    if (blockIdx.x * TILE_WIDTH + threadIdx.x >= samples_per_row)
        return;
#pragma unroll 1
    for (int row = 0; row < T::ROWS; row += Net::ROWS) {
        uint32_t results[Net::ROWS];
        Net::run(typename T::Lanes{patch + row * T::PITCH + threadIdx.x, channels, results});
        dispatch_sample_type([&](auto sample) {
            T::template store<decltype(sample)>(results, args.selection, samples_per_row,
                                                blockIdx.y * T::HEIGHT + row);
        });
    }
}

template <int SHAPE, int RADIUS, bool PACKED>
void launch_network(BpGrid grid, const bp_select_by_network_args &args)
{
    /* The smallest circle is a square. */
    constexpr int CANONICAL_SHAPE = SHAPE == BP_CIRCLE && RADIUS == 1 ? BP_SQUARE : SHAPE;
    dim3 blocks = bp_count_blocks(grid, TILE_WIDTH, Tile<RADIUS, PACKED, Network<SHAPE, RADIUS>::ROWS>::HEIGHT);
    select_by_network<CANONICAL_SHAPE, RADIUS, PACKED><<<blocks, TILE_WIDTH, 0, bp_stream>>>(args);
}

} // namespace

bool bp_supports_fast_path(const bp_select_by_network_args &args)
{
    const BpRankSelection &selection = args.selection;
    return selection.outline.window.radius <= MAX_NETWORK_RADIUS && selection.rank == selection.outline.area / 2;
}

void bp_launch(BpGrid grid, const bp_select_by_network_args &args)
{
    BpWindow window = args.selection.outline.window;
    bp_dispatch_constant<0, BP_SHAPE_COUNT - 1>(window.shape, [&](auto shape) {
        bp_dispatch_constant<1, MAX_NETWORK_RADIUS>(window.radius, [&](auto radius) {
            if (bp_get_sample_size(args.selection.source.sample) < 4)
                launch_network<shape(), radius(), true>(grid, args);
            else
                launch_network<shape(), radius(), false>(grid, args);
        });
    });
}
