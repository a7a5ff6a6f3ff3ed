/* Choosing and running the methods that find a percentile in every window. */
#pragma once

#include "filters/launch.h"

typedef struct {
    BpWindow window;
    int percentile;   /* in units of 1 / BP_PERCENTILE_SCALE */
    double threshold; /* as a fraction of full scale */
} BpMedian;

BpImage bp_median_apply(BpJob *job, const BpMedian *median, const BpImage *source);
