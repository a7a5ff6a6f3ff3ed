/* Merges adjacent regions, the lowest border cost first, until one is left. */
#pragma once

#include "filters/segment/hierarchy.h"

/* The progress fraction that a job reports while merging. */
#define BP_MERGING_PROGRESS 0.9

/* In host memory. */
typedef struct {
    const BpRegionSums *region_sums;
    const BpBorder *borders; /* a hash table */
    int slot_count;
} BpBasinStats;

/* Fills `hierarchy->merges`. */
void bp_merge_basins(BpJob *job, BpHierarchy *hierarchy, BpBasinStats stats, double min_area);
