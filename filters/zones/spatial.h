/* Operations that use the positions of training samples. */
#pragma once

#include "filters/zones/samples.h"

/* Returns the samples, each averaged with the two adjacent pixels that resemble it most. A line one pixel wide has
 * two such pixels. An adjacent pixel that differs more than samples of one class do on average is left out. */
BpSamples bp_samples_denoise(const BpSamples *samples, BpBands bands);

/* Whether the samples of a class form strokes or areas in `labels`, rather than scattered points. */
bool bp_class_is_contiguous(const BpSamples *samples, int class, const BpBand *labels);
