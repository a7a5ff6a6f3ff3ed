/* Filters the connected components of a bit plane, in place. */
#pragma once

#include "filters/launch.h"

BpBitmap bp_bits_new(BpJob *job, int width, int height);

/* Keeps the `bits` that are connected to a seed, adds the seeds, and applies `output_mask`. Overwrites `seeds`. */
void bp_apply_hysteresis(BpJob *job, BpBitmap bits, BpBitmap seeds, BpBitmap output_mask);

void bp_remove_small_components(BpJob *job, BpBitmap bits, int min_size);
