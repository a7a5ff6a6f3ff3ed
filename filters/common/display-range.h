/* The value range for a band's contrast stretch. */
#pragma once

#include <stddef.h>

typedef struct {
    double low, high;
} BpDisplayRange;

/* Returns the 2nd and 98th percentiles of a sample of the finite values, or its extremes if those are equal. Both
 * are NaN if no finite value is found. */
BpDisplayRange bp_estimate_display_range(double (*get_value)(const void *band, size_t index), const void *band,
                                         size_t area);
