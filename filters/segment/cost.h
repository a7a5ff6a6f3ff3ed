/* The cost of merging two regions. The constants were tuned on BSDS500's `val` split. */
#pragma once

#include "filters/segment/basin-kernels.h"

/* Exceeds every result of bp_compute_border_cost(). */
#define BP_MAX_BORDER_COST 5

static inline void bp_region_sums_add(BpRegionSums *total, const BpRegionSums *partial)
{
    total->area += partial->area;
    total->strength += partial->strength;
    for (int c = 0; c < 3; c++)
        total->colour[c] += partial->colour[c];
}

static inline double bp_get_mean_strength(BpUint64 sum, BpUint64 count)
{
    return (double)sum / ((double)count * BP_STRENGTH_FIXED_ONE);
}

static inline double bp_compute_colour_distance(const BpRegionSums *a, const BpRegionSums *b)
{
    double square = 0;
    for (int c = 0; c < 3; c++) {
        double difference =
            (double)(int64_t)a->colour[c] / (double)a->area - (double)(int64_t)b->colour[c] / (double)b->area;
        square += difference * difference;
    }
    return sqrt(square) / BP_COLOUR_FIXED_ONE;
}

/* The border's mean strength, discounted next to a small region, since those lie along strong contours where both
 * their borders are strong. It is also discounted for similar colours, for a high interior strength, and for a
 * short border. */
static inline double bp_compute_border_cost(const BpBorder *border, const BpRegionSums *a, const BpRegionSums *b)
{
    double area = (double)(a->area < b->area ? a->area : b->area), distance = bp_compute_colour_distance(a, b);
    double interior_strength =
        fmax(bp_get_mean_strength(a->strength, a->area), bp_get_mean_strength(b->strength, b->area));
    return 2.5 * bp_get_mean_strength(border->strength, border->length) *
           sqrt(area / (area + 100) * (distance + .1) / (distance + .5)) * pow(1 + interior_strength / .03, -.15) *
           pow((double)border->length / sqrt(area), .04);
}
