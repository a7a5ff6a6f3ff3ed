/* The boundary contour system: the order of the model's stages. */
#pragma once

#include "filters/vision/layer-hook.h"

/* Returns the boundary strength in 0..1 for the three planes of `srgb`, which it overwrites. Reports progress from
 * `start_progress` to `end_progress`. `hook` may be nullptr. */
BpPlanes bp_detect_boundaries(BpJob *job, BpPlanes srgb, BpConvolutionMethod method, const BpLayerHook *hook,
                              double start_progress, double end_progress);

/* The device memory required at the minimum tile size. */
size_t bp_boundaries_get_min_bytes(int width, int height);
