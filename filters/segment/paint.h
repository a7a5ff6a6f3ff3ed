/* Paints a cut of the hierarchy at the source's size. */
#pragma once

#include "filters/segment/hierarchy.h"

typedef struct {
    const BpHierarchy *hierarchy;
    int merge_count; /* the number of merges applied */
    const BpImage *source;
    BpAlphaMode alpha;
    const int *regions;    /* from bp_hierarchy_get_regions() */
    int max_fragment_area; /* see bp_remove_fragments(); by default there is no limit */
    /* A small region that border refinement separates from its sibling is a fragment in coarser cuts. If set, it is
     * removed from this cut too, so that one map serves all levels. */
    bool may_lose_regions;
} BpCut;

BpCut bp_cut_new(BpJob *job, const BpHierarchy *hierarchy, int merge_count, const BpImage *source,
                 BpAlphaMode alpha);

/* Returns the full-size basin map, on the device. Each pixel has a basin of its own region, and each region is
 * connected. */
BpIntPlane bp_upsample_basins(BpJob *job, const BpCut *cut);

/* The means are taken from `colour_source`, which has the format of the cut's source. */
BpImage bp_paint_colours(BpJob *job, const BpCut *cut, const BpImage *colour_source);

/* Regions are numbered in the raster order of their first pixels. */
BpImage bp_paint_labels(BpJob *job, const BpCut *cut);

/* White lines on black, for bp_lines_postprocess(). */
BpImage bp_paint_borders(BpJob *job, const BpCut *cut, bool draws_levels);
