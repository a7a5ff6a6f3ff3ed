#include "batch/score.h"

static void add_counts(BpBoundaryCounts *sum, BpBoundaryCounts counts)
{
    *sum = (BpBoundaryCounts){sum->ground_truth_matched + counts.ground_truth_matched,
                              sum->ground_truth_total + counts.ground_truth_total,
                              sum->predicted_matched + counts.predicted_matched,
                              sum->predicted_total + counts.predicted_total};
}

void bp_score_add(BpScore *score, const BpBoundaryCounts counts[BP_THRESHOLD_COUNT])
{
    for (int t = 0; t < BP_THRESHOLD_COUNT; t++)
        add_counts(&score->per_threshold[t], counts[t]);
    add_counts(&score->per_image_best, counts[bp_find_best_threshold(counts)]);
    score->image_count++;
}

double bp_compute_f_measure(BpBoundaryCounts counts)
{
    double recall = counts.ground_truth_matched / counts.ground_truth_total,
           precision = counts.predicted_matched / counts.predicted_total;
    return counts.ground_truth_matched > 0 ? 2 * recall * precision / (recall + precision) : 0;
}

int bp_find_best_threshold(const BpBoundaryCounts counts[BP_THRESHOLD_COUNT])
{
    int best = 0;
    for (int t = 0; t < BP_THRESHOLD_COUNT; t++)
        best = bp_compute_f_measure(counts[t]) > bp_compute_f_measure(counts[best]) ? t : best;
    return best;
}

double bp_score_compute_ods(const BpScore *score)
{
    return bp_compute_f_measure(score->per_threshold[bp_find_best_threshold(score->per_threshold)]);
}
