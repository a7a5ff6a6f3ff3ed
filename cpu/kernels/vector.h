/* CPU-only vector definitions. */
#pragma once

#include "cpu/kernels/isa.h"

/* How many vectors a loop can keep in registers, in addition to a few that it loads. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define BP_ACCUMULATORS 24
#else
#define BP_ACCUMULATORS 12
#endif

/* Copies `count` values of a row from x on, repeating its first and last value beyond its ends. */
BP_INLINE void bp_copy_row_clamped(float *destination, const float *row, int width, int x, int count)
{
    if (x >= 0 && x + count <= width)
        memcpy(destination, row + x, sizeof(float) * count);
    else
        for (int i = 0; i < count; i++)
            destination[i] = row[bp_clamp(x + i, 0, width - 1)];
}
