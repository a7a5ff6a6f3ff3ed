/* A strip kernel processes BP_STRIP_ROWS rows of BP_STRIP_WIDTH pixels from the top, and buffers what it needs of
 * the previous rows. Its arrays become registers on the GPU, and rows for vector loops on the CPU. These are its
 * loads and stores. */
#pragma once

#include "engine/bits.h"
#include "engine/samples.h"

#ifdef __CUDACC__
#define BP_STRIP_WIDTH 8
#define BP_STRIP_ROWS 16
#define BP_SPAN(margin) (BP_STRIP_WIDTH + 2 * (margin))
#define BP_FOR_EACH_COLUMN(i, count) \
    BP_UNROLL                        \
    for (int i = 0; i < (count); i++)
#else
#define BP_STRIP_WIDTH 256
#define BP_STRIP_ROWS 32
/* Whole vectors, padded so that a loop over a narrower margin can read a wider one. */
#define BP_SPAN(margin) (BP_STRIP_WIDTH + 16 * (margin))
#define BP_FOR_EACH_COLUMN(i, count) for (int i = 0; i < (count); i++)
#endif

/* Buffered rows form a ring, in which row k is at bp_get_ring_index(k, rotations, row_count). The GPU's registers
 * cannot be indexed, so there BP_ROTATE_RING moves the rows instead. */
BP_DEVICE int bp_get_ring_index(int row, int rotations, int row_count)
{
#ifdef __CUDACC__
    return row;
#else
    return (int)((unsigned)(row + rotations) % (unsigned)row_count);
#endif
}

#ifdef __CUDACC__
#define BP_ROTATE_RING(ring)                                    \
    BP_FOR_EACH_COLUMN (row, sizeof(ring) / sizeof *(ring) - 1) \
    memcpy(&(ring)[row], &(ring)[row + 1], sizeof *(ring))
#else
#define BP_ROTATE_RING(ring) (void)0
#endif

BP_DEVICE int bp_strip_get_bottom(BpKernelIndex at, int height)
{
    return bp_min(at.y + BP_STRIP_ROWS, height);
}

/* A row of samples that lie `stride` apart. The stride and the type must be constants. */
typedef struct {
    const void *samples;
    int width, stride;
    BpSample sample;
} BpRow;

#ifdef __CUDACC__

template <int BYTES> struct alignas(BYTES < 16 ? BYTES : 16) BpChunk {
    uint32_t words[BYTES / 4];
};

/* Loads BP_SPAN(margin) values, starting at `left` - `margin`. Coordinates are clamped to the row. */
BP_DEVICE void bp_strip_load(float *values, BpRow row, int left, int margin)
{
    const int first = left - margin;
    const char *start = (const char *)row.samples + (ptrdiff_t)first * row.stride * bp_get_sample_size(row.sample);
    if (first < 0 || first + BP_SPAN(margin) > row.width) {
        BP_FOR_EACH_COLUMN (i, BP_SPAN(margin))
            values[i] = bp_load_sample(row.samples, bp_clamp(first + i, 0, row.width - 1) * row.stride, row.sample);
        asm volatile(
            ""); /* or the compiler merges these loads with those below, and computes an address for each */
    } else if (row.sample == BP_F32 && row.stride == 1 && (uintptr_t)(start + 4 * margin) % 16 == 0) {
        BpChunk<4 * BP_STRIP_WIDTH> chunk = *(const BpChunk<4 * BP_STRIP_WIDTH> *)(start + 4 * margin);
        memcpy(values + margin, &chunk, sizeof chunk);
        BP_FOR_EACH_COLUMN (i, margin) {
            values[i] = bp_load_sample(start, i, BP_F32);
            values[margin + BP_STRIP_WIDTH + i] = bp_load_sample(start, margin + BP_STRIP_WIDTH + i, BP_F32);
        }
    } else {
        BP_FOR_EACH_COLUMN (i, BP_SPAN(margin))
            values[i] = bp_load_sample(start, i * row.stride, row.sample);
    }
}

template <typename Sample>
BP_DEVICE void bp_strip_store_as(Sample *row, int width, int left, const float *values, BpSample sample)
{
    Sample samples[BP_STRIP_WIDTH];
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        bp_store_sample(samples, i, sample, values[i]);
    BpChunk<sizeof samples> chunk;
    if (left + BP_STRIP_WIDTH <= width && (uintptr_t)(row + left) % alignof(decltype(chunk)) == 0) {
        memcpy(&chunk, samples, sizeof samples);
        *(decltype(chunk) *)(row + left) = chunk;
        return;
    }
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        if (left + i < width)
            row[left + i] = samples[i];
}

/* Writes raw sample values to row `y` of a single-channel image. */
BP_DEVICE void bp_strip_store(const BpImage *image, int left, int y, const float *values)
{
    size_t first = (size_t)y * image->width;
    if (image->sample == BP_U8)
        bp_strip_store_as((uint8_t *)image->pixels + first, image->width, left, values, BP_U8);
    else if (image->sample == BP_U16)
        bp_strip_store_as((uint16_t *)image->pixels + first, image->width, left, values, BP_U16);
    else if (image->sample == BP_U32)
        bp_strip_store_as((uint32_t *)image->pixels + first, image->width, left, values, BP_U32);
    else
        bp_strip_store_as((float *)image->pixels + first, image->width, left, values, BP_F32);
}

#else

/* On the CPU, strips are wide enough that these need not be inlined: see cpu/kernels/strips.c. */
#define bp_strip_load BP_FOR_ISA(bp_strip_load)
#define bp_strip_store BP_FOR_ISA(bp_strip_store)
#define bp_row_load BP_FOR_ISA(bp_row_load)
void bp_strip_load(float *values, BpRow row, int left, int margin);
void bp_strip_store(const BpImage *image, int left, int y, const float *values);
void bp_row_load(float *values, BpRow row, int from, int to);

#endif

/* Prefetches the strip at `left` in `row`, which will be loaded a few rows later. */
BP_DEVICE void bp_strip_prefetch(BpRow row, int left)
{
    const int bytes = row.stride * bp_get_sample_size(row.sample);
    const char *start = (const char *)row.samples + (ptrdiff_t)left * bytes;
#ifdef __CUDACC__
    bp_prefetch(start);
#else
    for (int offset = 0; offset <= BP_STRIP_WIDTH * bytes; offset += 64)
        bp_prefetch(start + offset);
#endif
}

/* Returns a strip of floats without a margin. It is copied to `scratch` only if it cannot be read in place. */
BP_DEVICE const float *bp_strip_get_view(float *scratch, const float *row, int width, int left)
{
#ifndef __CUDACC__
    if (left + BP_STRIP_WIDTH <= width)
        return row + left;
#endif
    BpRow floats = {row, width, 1, BP_F32};
    bp_strip_load(scratch, floats, left, 0);
    return scratch;
}

/* A bit per pixel, the leftmost lowest. Rows are whole words, and the bits past their end are clear. */
typedef struct {
    uint32_t *words;
    int words_per_row, width, height;
} BpBitmap;

/* The flags are 0 or -1. */
BP_DEVICE void bp_strip_store_bits(BpBitmap bits, int left, int y, const int32_t *flags)
{
    uint32_t *row = bits.words + (size_t)y * bits.words_per_row;
#ifdef __CUDACC__
    uint32_t byte = 0;
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        byte |= flags[i] & 1 << i;
    if (left + BP_STRIP_WIDTH < bits.width) {
        ((uint8_t *)row)[left / 8] = (uint8_t)byte;
        return;
    }
    byte &= (1U << (bits.width - left)) - 1;
    for (int i = left / 8; i < 4 * bits.words_per_row; i++, byte = 0)
        ((uint8_t *)row)[i] = (uint8_t)byte;
#else
    for (int x = left; x < bp_min(left + BP_STRIP_WIDTH, bits.width); x += 32)
        row[x / 32] = bp_flags_to_bits(flags + (x - left)) & UINT32_MAX >> bp_max(x + 32 - bits.width, 0);
#endif
}

/* Sets the values whose bit is clear to zero. */
BP_DEVICE void bp_strip_apply_mask(float *values, BpBitmap bits, int left, int y)
{
    enum { STEP = BP_STRIP_WIDTH < 32 ? BP_STRIP_WIDTH : 32 };
    for (int first = 0; first < BP_STRIP_WIDTH; first += STEP) {
        uint32_t word =
            bits.words[(size_t)y * bits.words_per_row + bp_min((left + first) / 32, bits.words_per_row - 1)] >>
            left % 32;
        BP_FOR_EACH_COLUMN (i, STEP)
            values[first + i] = word >> i & 1 ? values[first + i] : 0;
    }
}
