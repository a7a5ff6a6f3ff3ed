/* Nested regions: the basins of the boundary strength, and the order in which they merge. */
#pragma once

#include "filters/launch.h"

/* A single allocation in host memory. */
typedef struct {
    BpIntPlane basins;          /* at the working size */
    BpIntPlane interior_pixels; /* empty unless `is_upsampled` */
    int count;
    float *ridge_distance; /* per pixel; nullptr unless `is_upsampled` */
    BpMerge merges[];      /* one per basin */
} BpHierarchy;

typedef struct {
    double min_area; /* smaller regions are merged first, at levels below 0 */
    bool is_upsampled;
} BpHierarchyOptions;

/* `colours` is the result of bp_model_compute_colours(). Returns nullptr if the job has failed. */
BpHierarchy *bp_hierarchy_build(BpJob *job, BpPlanes strength, BpPlanes colours, BpHierarchyOptions options);

/* Returns the hierarchy of `source`, from the cache if the model's input and the options are unchanged. */
const BpHierarchy *bp_hierarchy_get_cached(BpJob *job, const BpSettings *settings, const BpImage *source,
                                           double min_pixel_count);

int bp_hierarchy_count_merges_below(const BpHierarchy *hierarchy, double level);

/* Stores in `regions` the root basin of each basin's region after `merge_count` merges. */
void bp_hierarchy_get_regions(const BpHierarchy *hierarchy, int merge_count, int *regions);
