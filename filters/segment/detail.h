/* Shared by the filters that cut the hierarchy. */
#pragma once

#include "filters/segment/hierarchy.h"

#define BP_PARAM_DETAIL_FIELDS \
    .name = "detail", .label = N_("Detail"), .type = BP_PARAM_REAL, .default_value = 0.5, .maximum = 1

int bp_count_merges_for_detail(const BpHierarchy *hierarchy, double detail);

/* The cost of building the hierarchy and painting one cut at the full size. */
BpCost bp_estimate_segment_cost(const BpSettings *settings, const BpImage *shape);
