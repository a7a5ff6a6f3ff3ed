#include "tools/score/regions.h"

#include "engine/samples.h"

static size_t get_label(const BpImage *labels, size_t index)
{
    return (size_t)bp_load_sample(labels->pixels, index, labels->sample);
}

static size_t count_labels(const BpImage *labels)
{
    size_t max_label = 0;
    for (size_t i = 0; i < bp_image_get_area(labels); i++)
        max_label = MAX(max_label, get_label(labels, i));
    return max_label + 1;
}

RegionMetrics compare_regions(const BpImage *predicted, const BpImage *ground_truth)
{
    const size_t column_count = count_labels(predicted), row_count = count_labels(ground_truth);
    g_autofree double *contingency_table = g_new0(double, column_count *row_count);
    g_autofree double *predicted_sizes = g_new0(double, column_count),
                      *ground_truth_sizes = g_new0(double, row_count);
    for (size_t i = 0; i < bp_image_get_area(predicted); i++) {
        contingency_table[get_label(ground_truth, i) * column_count + get_label(predicted, i)]++;
        predicted_sizes[get_label(predicted, i)]++;
        ground_truth_sizes[get_label(ground_truth, i)]++;
    }

    const double area = (double)bp_image_get_area(predicted);
    RegionMetrics metrics = {0, 1, 0};
    for (size_t row = 0; row < row_count; row++) {
        double best_overlap = 0;
        for (size_t column = 0; column < column_count; column++) {
            double intersection = contingency_table[row * column_count + column],
                   union_size = predicted_sizes[column] + ground_truth_sizes[row] - intersection;
            if (intersection == 0)
                continue;
            best_overlap = fmax(best_overlap, intersection / union_size);
            metrics.rand_index -= intersection * (union_size - intersection) / (area * (area - 1));
            metrics.variation_of_information -=
                intersection / area *
                log2(intersection * intersection / (predicted_sizes[column] * ground_truth_sizes[row]));
        }
        metrics.covering += best_overlap * ground_truth_sizes[row] / area;
    }
    return metrics;
}
