/* The histogram of a band's DNs, from one pass on the CPU. */
#pragma once

#include "filters/calibrate/conversion.h"

#define BP_DN_BIN_COUNT 65536

typedef struct {
    size_t valid_count, saturated_count;
    size_t fractional_count; /* valid, but not integers */
    size_t negative_count;
    uint32_t counts[BP_DN_BIN_COUNT]; /* of the valid pixels, rounded and clamped to a bin */
} BpDnHistogram;

/* Free the result with g_free(). `progress` is the fraction that is reported to `progress_callback`. */
BpDnHistogram *bp_dn_histogram_compute(const BpConversion *conversion, float saturation, const BpSettings *settings,
                                       const BpProgressCallback *progress_callback, double progress,
                                       GError **error);

/* Returns the number of valid pixels below `dn`. */
size_t bp_dn_histogram_count_below(const BpDnHistogram *histogram, double dn);

/* Finds a display range for the results: the 2nd to the 98th percentile of a sample. */
void bp_find_display_range(const BpConversion *conversion, double *low, double *high);
