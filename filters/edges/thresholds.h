/* Canny's automatic thresholds. They adapt to the image's contrast, and stay above its noise. */
#pragma once

#include "filters/edges/edges.h"

/* Step heights. */
typedef struct {
    double low, high;
} BpThresholds;

/* Returns them in the units of `input->view`, which is already smoothed. */
BpThresholds bp_choose_thresholds(BpJob *job, const BpEdgeInput *input);
