/* Counting and finding bits. */
#pragma once

#include "engine/portable.h"

#if defined(__SSE2__) && !defined(__CUDACC__)
#define BP_X86
#include <immintrin.h>
#endif

#ifdef __CUDACC__
#define bp_count_bits __popc
#define bp_find_lowest_bit(bits) (__ffs((int)(bits)) - 1)
#else
#define bp_count_bits __builtin_popcount
#define bp_find_lowest_bit __builtin_ctz
#endif

/* The position of the set bit that has `n` set bits below it. */
BP_DEVICE int bp_find_nth_bit(uint32_t bits, int n)
{
#ifdef __BMI2__
    return __builtin_ctz(_pdep_u32(1U << n, bits));
#else
    int position = 0;
    BP_UNROLL
    for (int width = 16; width; width /= 2)
        position += bp_count_bits(bits & ((1U << (position + width)) - 1)) <= n ? width : 0;
    return position;
#endif
}

/* Packs 32 flags, each 0 or -1, into a bit mask. */
BP_DEVICE uint32_t bp_flags_to_bits(const int32_t flags[32])
{
    uint32_t bits = 0;
#if defined(BP_X86) && defined(__AVX512DQ__)
    for (int i = 0; i < 32; i += 16)
        bits |= (uint32_t)_mm512_movepi32_mask(_mm512_loadu_si512(flags + i)) << i;
#elif defined(BP_X86) && defined(__AVX2__)
    for (int i = 0; i < 32; i += 8)
        bits |= (uint32_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)flags + i)) << i;
#elif defined(BP_X86)
    for (int i = 0; i < 32; i += 4)
        bits |= (uint32_t)_mm_movemask_ps(_mm_loadu_ps((const float *)flags + i)) << i;
#else
    BP_UNROLL
    for (int i = 0; i < 32; i++)
        bits |= (uint32_t)flags[i] & 1U << i;
#endif
    return bits;
}
