#include "filters/segment/detail.h"

#include "filters/vision/model-input.h"

/* The level that best matches the human annotations, and one that leaves a few regions of a photograph. */
#define BEST_LEVEL 0.365
#define COARSEST_LEVEL 0.55

#define HIERARCHY_SECONDS_PER_PIXEL 4e-8
#define PAINT_SECONDS_PER_PIXEL 1.5e-8

int bp_count_merges_for_detail(const BpHierarchy *hierarchy, double detail)
{
    double coarseness = 1 - 2 * detail, slope = coarseness > 0 ? COARSEST_LEVEL - BEST_LEVEL : BEST_LEVEL;
    return bp_hierarchy_count_merges_below(hierarchy, BEST_LEVEL + coarseness * slope);
}

BpCost bp_estimate_segment_cost(const BpSettings *settings, const BpImage *shape)
{
    BpImage size = bp_model_get_input_shape(settings, shape);
    BpCost total = bp_model_estimate_cost(settings, shape);
    total.core_seconds += HIERARCHY_SECONDS_PER_PIXEL * (double)bp_image_get_area(&size) +
                          PAINT_SECONDS_PER_PIXEL * (double)bp_image_get_area(shape);
    total.bytes += sizeof(int) * bp_image_get_area(shape) + bp_image_get_bytes(shape);
    return total;
}
