/* Boundary precision and recall against ground truth, as the BSDS500 benchmark counts them. */
#pragma once

#include "engine/scene.h"

#define BP_THRESHOLD_COUNT 99

typedef struct {
    double ground_truth_matched, ground_truth_total; /* for recall */
    double predicted_matched, predicted_total;       /* for precision */
} BpBoundaryCounts;

static inline float bp_get_boundary_threshold(int index)
{
    return (float)(index + 1) / (BP_THRESHOLD_COUNT + 1);
}

/* `annotations` has one label band for each ground-truth segmentation. */
void bp_count_boundaries(const BpImage *lines, const BpScene *annotations,
                         BpBoundaryCounts counts[BP_THRESHOLD_COUNT]);
