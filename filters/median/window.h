/* The window of a rank filter, and the order of samples in it. */
#pragma once

#include "filters/common/samples.h"

#define BP_MAX_MEDIAN_RADIUS 200

typedef enum { BP_CIRCLE, BP_SQUARE, BP_DIAMOND } BpShape;
#define BP_SHAPE_COUNT 3

typedef struct {
    BpShape shape;
    int radius;
} BpWindow;

/* A circle contains dx² + dy² <= (radius + 1/2)². */
BP_INLINE bool bp_window_contains(BpWindow window, int dx, int dy)
{
    if (window.shape == BP_CIRCLE)
        return dx * dx + dy * dy <= window.radius * (window.radius + 1);
    return (window.shape == BP_SQUARE ? bp_max(abs(dx), abs(dy)) : abs(dx) + abs(dy)) <= window.radius;
}

/* The window's vertical radius in each of its columns, from the left. */
typedef struct {
    BpWindow window;
    int area;
    uint8_t half_height[2 * BP_MAX_MEDIAN_RADIUS + 1];
} BpWindowOutline;

BP_INLINE BpWindowOutline bp_window_get_outline(BpWindow window)
{
    BpWindowOutline outline = {window};
    for (int column = 0; column <= 2 * window.radius; column++) {
        int half_height = window.radius;
        while (!bp_window_contains(window, column - window.radius, half_height))
            half_height--;
        outline.half_height[column] = (uint8_t)half_height;
        outline.area += 2 * half_height + 1;
    }
    return outline;
}

/* Percentiles are stored in ten-thousandths, so that 33.3 is exact and not the nearest float. */
#define BP_PERCENTILE_SCALE 10000

BP_INLINE int bp_percentile_to_rank(int count, int percentile)
{
    return bp_min(count - 1, (int)((int64_t)count * percentile / (100 * BP_PERCENTILE_SCALE)));
}

/* Maps float bits to unsigned integers of the same order. -0 sorts before +0, so every method picks the same bits.
 */
BP_INLINE uint32_t bp_float_bits_to_key(uint32_t bits)
{
    return bits ^ ((uint32_t)((int32_t)bits >> 31) | 0x80000000);
}

BP_INLINE uint32_t bp_key_to_float_bits(uint32_t key)
{
    return key ^ ((uint32_t)((int32_t)~key >> 31) | 0x80000000);
}

BP_INLINE bool bp_bits_are_finite(uint32_t bits)
{
    return (bits & 0x7f800000) != 0x7f800000;
}
