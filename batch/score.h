/* The boundary F-measures of a set of images. */
#pragma once

#include "batch/matching.h"

typedef struct {
    BpBoundaryCounts per_threshold[BP_THRESHOLD_COUNT];
    BpBoundaryCounts per_image_best; /* summed at each image's best threshold; its F-measure is OIS */
    int image_count;
} BpScore;

void bp_score_add(BpScore *score, const BpBoundaryCounts counts[BP_THRESHOLD_COUNT]);

double bp_compute_f_measure(BpBoundaryCounts counts);
int bp_find_best_threshold(const BpBoundaryCounts counts[BP_THRESHOLD_COUNT]);

/* The F-measure at the single threshold that is best for the whole set. */
double bp_score_compute_ods(const BpScore *score);
