/* The trained connection weights. tools/embed-weights.py generates them from weights.npz at build time. */
#pragma once

#include "filters/vision/network.h"

typedef struct {
    const float *values;
    size_t count;
    /* The offset of each layer in `values`. */
    int complex_cells[BP_SCALE_COUNT], up[BP_SCALE_COUNT][BP_ITERATION_COUNT],
        down[BP_SCALE_COUNT][BP_ITERATION_COUNT], project[BP_SCALE_COUNT], read_out;
} BpWeights;

extern const BpWeights bp_weights;
