/* A hook that receives the model's intermediate outputs. */
#pragma once

#include "filters/common/bank.h"

typedef struct {
    BpModelStage stage;
    int scale;
    /* In pixels of scale 0: the area that the cells cover, and that area without its halo. */
    BpBox window, valid_box;
    const BpInputFeatures *features; /* up to the simple cells */
    BpActivations activations;       /* from the complex cells on */
} BpLayerOutput;

/* `callback` is called once per tile for each stage and scale, as soon as its output is computed. */
typedef struct {
    void (*callback)(BpJob *job, const BpLayerOutput *output, void *user_data);
    void *user_data;
} BpLayerHook;
