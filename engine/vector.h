/* A SIMD vector of the floats of adjacent pixels: the widest register on a CPU, and a few lanes in a GPU thread.
 * Arithmetic and comparisons are C's operators, and the other operations are here. */
#pragma once

#include "engine/samples.h"

#ifndef __CUDACC__ /* cuda/vector.cuh has this part */

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
#define BP_VECTOR_BYTES 64
#define BP_INTRINSIC(operation) _mm512_##operation##_ps
#elif defined(__AVX2__)
#define BP_VECTOR_BYTES 32
#define BP_INTRINSIC(operation) _mm256_##operation##_ps
#else
#define BP_VECTOR_BYTES 16
#define BP_INTRINSIC(operation) _mm_##operation##_ps
#endif

#define BP_LANES (BP_VECTOR_BYTES / 4)

#define BP_PRAGMA(text) _Pragma(#text)
#define BP_UNROLL_BY(times) BP_PRAGMA(GCC unroll times)

/* BP_DISJOINT for a loop that may be short: GCC would unroll it first, and then leave it scalar. */
#define BP_INDEPENDENT \
    BP_DISJOINT        \
    BP_UNROLL_BY(1)

#define BP_FOR_EACH_LANE(lane) \
    BP_INDEPENDENT             \
    for (int lane = 0; lane < BP_LANES; lane++)

typedef float BpVector __attribute__((vector_size(BP_VECTOR_BYTES)));
typedef int32_t BpMask __attribute__((vector_size(BP_VECTOR_BYTES)));

BP_INLINE BpVector bp_vector_splat(float value)
{
    return value - (BpVector){0};
}

BP_INLINE BpVector bp_vector_select(BpMask mask, BpVector if_true, BpVector if_false)
{
    return (BpVector)((mask & (BpMask)if_true) | (~mask & (BpMask)if_false));
}

/* Where the first argument is NaN, both return the second. */
#ifdef __x86_64__
#define bp_vector_min BP_INTRINSIC(min)
#define bp_vector_max BP_INTRINSIC(max)
#else
#define bp_vector_min(a, b) bp_vector_select((a) < (b), a, b)
#define bp_vector_max(a, b) bp_vector_select((a) > (b), a, b)
#endif

BP_INLINE BpVector bp_vector_fma(float a, BpVector b, BpVector c)
{
#if defined(__AVX2__)
    return BP_INTRINSIC(fmadd)(bp_vector_splat(a), b, c);
#elif defined(__aarch64__)
    return vfmaq_n_f32(c, b, a);
#else
    return a * b + c;
#endif
}

BP_INLINE bool bp_mask_any(BpMask mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__x86_64__)
    return BP_INTRINSIC(movemask)((BpVector)mask);
#else
    return mask[0] | mask[1] | mask[2] | mask[3];
#endif
}

#define BP_SCRATCH_PITCH 1

BP_INLINE BpVector bp_vector_load(const float *values)
{
    BpVector vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

BP_INLINE void bp_vector_store(float *values, BpVector vector)
{
    memcpy(values, &vector, sizeof vector);
}

#define BP_WIDEN(type, wider, values)                                                                         \
    __builtin_convertvector(                                                                                  \
        *(const type __attribute__((vector_size(BP_LANES * sizeof(type)), aligned(1), may_alias)) *)(values), \
        wider)

/* A loop over the lanes would be built from narrow vectors, and loading those as one stalls. */
BP_INLINE BpVector bp_vector_convert(const void *samples, size_t first, BpSample sample)
{
    const char *start = (const char *)samples + first * bp_get_sample_size(sample);
    if (sample == BP_F32)
        return bp_vector_load((const float *)start);
    if (sample == BP_U32)
        return BP_WIDEN(uint32_t, BpVector, start);
#if defined(__AVX512F__) /* GCC would widen each half separately */
    if (sample == BP_U16)
        return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)start)));
#endif
    return __builtin_convertvector(
        sample == BP_U8 ? BP_WIDEN(uint8_t, BpMask, start) : BP_WIDEN(uint16_t, BpMask, start), BpVector);
}
#endif

/* Loads a vector from index `first` of a row of `count` samples, with NaN beyond its ends. */
BP_DEVICE BpVector bp_vector_read(const void *samples, BpSample sample, int first, int count)
{
    if (first >= 0 && first + BP_LANES <= count)
        return bp_vector_convert(samples, first, sample);
    float lanes[BP_LANES];
    BP_FOR_EACH_LANE (i)
        lanes[i] = first + i >= 0 && first + i < count ? bp_load_sample(samples, first + i, sample) : NAN;
    return bp_vector_load(lanes);
}

/* Stores raw sample values from index `first`, skipping the lanes beyond `count`. */
BP_DEVICE void bp_vector_write(void *samples, BpSample sample, int first, int count, BpVector vector)
{
    float lanes[BP_LANES];
    bp_vector_store(lanes, vector);
    if (first + BP_LANES <= count) {
        BP_FOR_EACH_LANE (i)
            bp_store_sample(samples, (size_t)first + i, sample, lanes[i]);
    } else {
        for (int i = 0; i < bp_min(count - first, BP_LANES); i++)
            bp_store_sample(samples, first + i, sample, lanes[i]);
    }
}

/* The result is clamped to 1e-26..1e26, so that sums of it neither overflow nor become denormal. */
BP_DEVICE BpVector bp_vector_exp(BpVector x)
{
    float lanes[BP_LANES];
    bp_vector_store(lanes, bp_vector_min(bp_vector_max(x, bp_vector_splat(-60)), bp_vector_splat(60)));
    BP_FOR_EACH_LANE (i)
        lanes[i] = bp_exp2(lanes[i] * BP_LOG2_E);
    return bp_vector_load(lanes);
}

BP_DEVICE float bp_vector_reduce_max(BpVector vector)
{
    float lanes[BP_LANES];
    bp_vector_store(lanes, vector);
    BP_UNROLL
    for (int i = 1; i < BP_LANES; i++)
        lanes[0] = bp_maxf(lanes[0], lanes[i]);
    return lanes[0];
}

/* Per-thread scratch memory, for a kernel that needs more vectors than fit in registers. */
typedef BpVector *BpScratch;

BP_DEVICE BpScratch bp_scratch_offset(BpScratch scratch, int index)
{
    return scratch + index * BP_SCRATCH_PITCH;
}

BP_DEVICE BpVector bp_scratch_load(BpScratch scratch, int index)
{
    return *bp_scratch_offset(scratch, index);
}

BP_DEVICE void bp_scratch_store(BpScratch scratch, int index, BpVector vector)
{
    *bp_scratch_offset(scratch, index) = vector;
}
