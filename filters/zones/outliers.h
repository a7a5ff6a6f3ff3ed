/* Robust ranges, and the treatment of gross outliers such as saturated pixels before a fit. */
#pragma once

#include "filters/zones/samples.h"

#include <math.h>

typedef struct {
    double low, high;
} BpInterval;

#define BP_UNBOUNDED ((BpInterval){-INFINITY, INFINITY})

static inline bool bp_interval_contains(BpInterval interval, double value)
{
    return value >= interval.low && value <= interval.high;
}

/* Moves each end outwards by `factor` times the width. */
static inline BpInterval bp_interval_widen(BpInterval interval, double factor)
{
    double margin = factor * (interval.high - interval.low);
    return (BpInterval){interval.low - margin, interval.high + margin};
}

typedef struct {
    double tail;          /* the fraction of values at each end that may be outliers */
    bool ignores_maximum; /* the maximum is excluded however frequent it is, as it may be saturation */
} BpTrimming;

/* The range of a column without its tails, from a sample of the rows. Where one value fills that range, the range
 * extends over the other values, trimmed likewise. It is unbounded if there are no rows. */
BpInterval bp_find_trimmed_range(BpMatrix matrix, int column, BpTrimming trimming);

/* Tukey's fences around `trimmed_range`: values beyond them are outliers. Unbounded if the range has no width. */
BpInterval bp_get_fences(BpInterval trimmed_range);

/* The fences of a column. Unbounded if it has too few rows to identify outliers. */
BpInterval bp_find_fences(BpMatrix matrix, int column, BpTrimming trimming);

/* Moves each outlier to the nearer end of its column's trimmed range. */
void bp_clamp_outliers(BpMatrix matrix, BpTrimming trimming);

/* Extends each band's range over the trimmed range of each class, so that no class is an outlier as a whole. */
void bp_include_class_ranges(BpInterval *ranges, const BpSamples *samples, BpTrimming trimming);

/* Replaces each value beyond the fences of its band's range by the median of its class. */
void bp_replace_outliers(const BpSamples *samples, const BpInterval *ranges);
