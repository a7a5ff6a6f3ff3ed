/* Maps a rough selection to basins. Both functions store 0 (outside) or 1 (inside) per basin in `labels`. */
#pragma once

#include "filters/segment/hierarchy.h"
#include "filters/snap/selection-distance.h"

/* Moves the outline onto strong borders within about `radius` working pixels. */
void bp_label_basins_by_lasso(BpJob *job, const BpHierarchy *hierarchy, const BpSelectionDistance *distance,
                              double radius, int *labels);

/* Selects the regions that the stroke crosses, in the cut after `merge_count` merges. */
void bp_label_basins_by_scribble(BpJob *job, const BpHierarchy *hierarchy, const BpSelectionDistance *distance,
                                 int merge_count, int *labels);
