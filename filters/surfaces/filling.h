/* The feature contour system: the order of its stages. */
#pragma once

#include "filters/launch.h"

/* Diffuses the colours of `source` up to the boundaries in `edge_stop`, which is at the working size. `radius` is
 * in working pixels, and at least 1. Reports progress from `start_progress` on. */
BpImage bp_fill_in_surfaces(BpJob *job, const BpImage *source, BpEdgeStop edge_stop, double radius,
                            double start_progress);

/* `size` is the source's shape at the working size. */
BpCost bp_estimate_filling_cost(const BpImage *source, const BpImage *size, double radius);
