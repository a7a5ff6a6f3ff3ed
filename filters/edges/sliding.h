/* A vertical Gaussian with SciPy's taps, truncated at `radius`. */
#pragma once

#include "filters/launch.h"

typedef struct {
    double sigma;
    int radius;
    bool is_second_derivative;
} BpTruncatedGaussian;

/* With `accumulates`, adds to `result` instead of overwriting it. */
void bp_slide_gaussian(BpJob *job, BpTruncatedGaussian gaussian, BpPlanes source, BpPlanes result,
                       bool accumulates);
