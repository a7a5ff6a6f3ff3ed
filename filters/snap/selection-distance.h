/* The signed distance transform of a rough selection, at the working size. */
#pragma once

#include "engine/job.h"

typedef struct {
    BpPlanes plane;   /* each pixel's distance from the outline: positive inside, negative outside */
    double area;      /* in working pixels; 0 if nothing is selected */
    double thickness; /* the maximum of `plane` */
} BpSelectionDistance;

/* `selection` is U8. The caller must return `distance->plane.values`, which is host memory, to the pool. */
bool bp_compute_selection_distance(BpSelectionDistance *distance, const BpImage *selection, int width, int height,
                                   GError **error);
