/* What a header needs so that the C compiler and nvcc both build it. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __CUDACC__
#define BP_INLINE static __host__ __device__ __forceinline__
#define BP_DEVICE static __device__ __forceinline__
#define BP_UNROLL _Pragma("unroll")
#define BP_DISJOINT
#else
#define BP_INLINE static inline __attribute__((always_inline))
#define BP_DEVICE BP_INLINE
#define BP_UNROLL _Pragma("GCC unroll 64")

/* Precedes a loop whose iterations are independent, so that it is vectorised without aliasing checks. */
#ifdef __clang__
#define BP_DISJOINT _Pragma("clang loop vectorize(assume_safety)")
#else
#define BP_DISJOINT _Pragma("GCC ivdep")
#endif
#endif

/* The name of a function of the CPU back end, in the build for the instruction set BP_ISA. */
#define BP_FOR_ISA(name) BP_JOIN(name##_, BP_ISA)
#define BP_JOIN(a, b) BP_JOIN_EXPANDED(a, b)
#define BP_JOIN_EXPANDED(a, b) a##b

/* `address` need not be valid. */
BP_DEVICE void bp_prefetch(const void *address)
{
#ifdef __CUDACC__
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#else
    __builtin_prefetch(address);
#endif
}

BP_INLINE int bp_min(int a, int b)
{
    return a < b ? a : b;
}

BP_INLINE int bp_max(int a, int b)
{
    return a > b ? a : b;
}

BP_INLINE int bp_clamp(int value, int low, int high)
{
    return bp_min(bp_max(value, low), high);
}

BP_INLINE int bp_div_up(int value, int step)
{
    return (value + step - 1) / step;
}

BP_INLINE int bp_round_up(int value, int step)
{
    return bp_div_up(value, step) * step;
}
