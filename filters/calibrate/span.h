/* The span from the dark level up to a white or flat reference, by which a pixel is divided. */
#pragma once

#include "engine/scene.h"
#include "filters/calibrate/kernels.h"

/* Subtracts `dark`, which may have no values, from the levels of `reference` in `span`. A difference that is too
 * small to divide by becomes NaN. Returns the mean of the others, or NaN. */
double bp_span_subtract_dark(BpPlanes span, BpPlanes dark, const BpBand *reference);
