/* The captured output of one stage of the model at one scale. */
#pragma once

#include "filters/vision/layer-hook.h"

typedef struct {
    BpModelStage stage;
    int scale;
    int cell_size; /* in pixels of the working size */
    int orientation_count;
    BpPlanes planes; /* on the device: the orientations of the first channel, then those of the next */
} BpStageCapture;

/* Copies a tile into `capture`, which the first tile allocates for an image of `size`. With `pools_channels`, an
 * oriented stage stores only the mean of its channels. */
void bp_capture_add_tile(BpJob *job, BpStageCapture *capture, const BpLayerOutput *output, const BpImage *size,
                         bool pools_channels);

/* Returns the planes of `capture` on the host, stacked vertically, as floats or 8-bit intensities, and frees them
 * on the device. Returns nullptr if the job has failed. */
BpImage *bp_capture_export(BpJob *job, const BpStageCapture *capture, bool as_u8);
