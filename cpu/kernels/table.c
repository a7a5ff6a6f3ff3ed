/* The loops around the pixel kernels, and the table of all kernels. */
#include "cpu/kernels/isa.h"
#include "filters/kernels.h"

#define TILE_HEIGHT 16

/* The inner part of a row needs no border handling, which lets the compiler vectorise it. */
#define DEFINE_ROWS(name, margin, typing)                                                                         \
    BP_INLINE void name##_rows(struct bp_##name##_args args, BpTile tile, BpSample sample, int channels)          \
    {                                                                                                             \
        int start = bp_clamp(margin, tile.left, tile.right);                                                      \
        int end = bp_clamp(tile.grid.width - (margin), start, tile.right);                                        \
        for (int y = tile.top; y < tile.bottom; y++) {                                                            \
            BP_INDEPENDENT                                                                                        \
            for (int x = start; x < end; x++)                                                                     \
                bp_##name##_at(&args, (BpKernelIndex){x, y, tile.z, true, sample, channels});                     \
            for (int x = tile.left; (margin) && x < tile.right - (end - start); x++)                              \
                bp_##name##_at(                                                                                   \
                    &args, (BpKernelIndex){x < start ? x : x + end - start, y, tile.z, false, sample, channels}); \
        }                                                                                                         \
    }

#define DEFINE_STRIPS(name, rows, typing)                                                                \
    BP_INLINE void name##_rows(struct bp_##name##_args args, BpTile tile, BpSample sample, int channels) \
    {                                                                                                    \
        for (int x = tile.left; x < tile.right; x += BP_STRIP_WIDTH)                                     \
            for (int y = tile.top; y < tile.bottom; y += (rows))                                         \
                bp_##name##_at(&args, (BpKernelIndex){x, y, tile.z, false, sample, channels});           \
    }

#define RUN_IF_FORMAT_MATCHES(sample, channels, name, typing)                                                     \
    if (BP_HAS_SPECIALISATION(typing, sample, channels) && BP_MATCHES_GRID(typing, tile->grid, sample, channels)) \
        name##_rows(*(const struct bp_##name##_args *)args, *tile, sample, channels);

#define DEFINE_KERNEL(name, typing, ...)                          \
    static void name##_tile(const void *args, const BpTile *tile) \
    {                                                             \
        BP_FORMATS(RUN_IF_FORMAT_MATCHES, name, typing)           \
    }                                                             \
    static BP_CPU_KERNEL(name) = {name##_tile, __VA_ARGS__};

#define DEFINE_PIXEL_KERNEL(name, margin, typing) DEFINE_KERNEL(name, typing, BP_WHOLE_ROWS, TILE_HEIGHT)
#define DEFINE_STRIP_KERNEL(name, rows, typing) DEFINE_KERNEL(name, typing, 8 * BP_STRIP_WIDTH, BP_STRIP_ROWS, rows)

#define DECLARE_KERNEL(name) extern BP_CPU_KERNEL(name);
#define ENTRY(name, ...) &BP_FOR_ISA(bp_kernel_##name),

BP_PIXEL_KERNELS(DEFINE_ROWS)
BP_PIXEL_KERNELS(DEFINE_PIXEL_KERNEL)
BP_STRIP_KERNELS(DEFINE_STRIPS)
BP_STRIP_KERNELS(DEFINE_STRIP_KERNEL)
BP_TILED_KERNELS(DECLARE_KERNEL)

const BpCpuKernel *const BP_FOR_ISA(bp_kernels)[] = {BP_ALL_KERNELS(ENTRY)};
