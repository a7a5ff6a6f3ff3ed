/* Kernel arguments: the index in the grid of a launch, and planes of floats. */
#pragma once

#include "engine/maths.h"
#include "engine/pixels.h"

typedef struct {
    int width, height, depth;
    BpSample sample; /* for kernels that are specialised per format */
    int channels;
} BpGrid;

/* The back ends make `inner`, `sample` and `channels` compile-time constants, so branches on them cost nothing. */
typedef struct {
    int x, y, z;
    bool inner; /* x is at least the kernel's margin away from both sides of the grid */
    BpSample sample;
    int channels;
} BpKernelIndex;

/* The specialisations of a kernel: one, one per sample type, or one per sample type and channel count. */
typedef enum { BP_UNTYPED, BP_PER_SAMPLE, BP_PER_FORMAT } BpSpecialisation;

#define BP_SAMPLES(X, ...) X(BP_U8, __VA_ARGS__) X(BP_U16, __VA_ARGS__) X(BP_F32, __VA_ARGS__)
#define BP_FORMATS(X, ...)        \
    BP_SAMPLES(X, 1, __VA_ARGS__) \
    BP_SAMPLES(X, 2, __VA_ARGS__) BP_SAMPLES(X, 3, __VA_ARGS__) BP_SAMPLES(X, 4, __VA_ARGS__)

/* Whether a kernel has a specialisation for a format, and whether that specialisation matches `grid`. */
#define BP_HAS_SPECIALISATION(typing, sample, channels) \
    (((typing) != BP_UNTYPED || (sample) == BP_U8) && ((typing) == BP_PER_FORMAT || (channels) == 1))
#define BP_MATCHES_GRID(typing, grid, target_sample, target_channels) \
    (((typing) == BP_UNTYPED || (grid).sample == (target_sample)) &&  \
     ((typing) != BP_PER_FORMAT || (grid).channels == (target_channels)))

typedef struct {
    int left, top, right, bottom;
} BpBox;

/* Reduction kernels process this many pixels of a row at a time, to reduce the number of atomics. */
#define BP_RUN_LENGTH 32

/* `count` planes, one after the other, with no padding. */
typedef struct {
    float *values;
    int width, height, count;
} BpPlanes;

BP_INLINE size_t bp_planes_get_area(BpPlanes planes)
{
    return (size_t)planes.width * planes.height;
}

BP_INLINE float *bp_planes_get_row(BpPlanes planes, int plane, int y)
{
    return planes.values + ((size_t)plane * planes.height + y) * planes.width;
}

BP_INLINE BpPlanes bp_planes_slice(BpPlanes planes, int first, int count)
{
    BpPlanes slice = {bp_planes_get_row(planes, first, 0), planes.width, planes.height, count};
    return slice;
}

/* x + offset, clamped to the row: ... 0 0 | 0 1 2 */
BP_INLINE int bp_clamp_x(BpKernelIndex at, int offset, int width)
{
    return at.inner ? at.x + offset : bp_clamp(at.x + offset, 0, width - 1);
}

/* An index mirrored about the border: ... 1 0 | 0 1 2. Beyond one mirror image it is clamped. */
BP_INLINE int bp_mirror(int index, int size)
{
    return bp_clamp(bp_min(bp_max(index, -1 - index), 2 * size - 1 - index), 0, size - 1);
}

/* The same, repeated periodically for any `index`. */
BP_INLINE int bp_mirror_periodic(int index, int size)
{
    return index >= 0 && index < size ? index : bp_mirror(bp_max(index, -1 - index) % (2 * size), size);
}

/* An index reflected about the first and last pixel: ... 2 1 | 0 1 2 */
BP_INLINE int bp_reflect(int index, int size)
{
    int period = bp_max(2 * size - 2, 1), phase = bp_max(index, -index) % period;
    return bp_min(phase, period - phase);
}
