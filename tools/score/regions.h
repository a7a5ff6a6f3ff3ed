/* Metrics that compare a label map with a ground-truth segmentation. */
#pragma once

#include "engine/image.h"

typedef struct {
    double covering;                 /* of the ground-truth regions by the predicted ones */
    double rand_index;               /* the fraction of pixel pairs on which both agree */
    double variation_of_information; /* in bits */
} RegionMetrics;

RegionMetrics compare_regions(const BpImage *predicted, const BpImage *ground_truth);
