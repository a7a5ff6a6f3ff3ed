#include "filters/zones/outliers.h"

#include "engine/maths.h"
#include "filters/common/quickselect.h"

static constexpr int MAX_SAMPLE_SIZE = 4096;
static constexpr int MIN_ROWS_FOR_FENCES = 50;
static constexpr double FENCE_FACTOR = 1.5;

/* Copies one value from each of up to MAX_SAMPLE_SIZE runs of rows, and returns their count. */
static int sample_column(float *values, BpMatrix matrix, int column)
{
    int count = MIN(matrix.row_count, MAX_SAMPLE_SIZE);
    for (int64_t i = 0; i < count; i++) {
        int64_t first = i * matrix.row_count / count, length = (i + 1) * matrix.row_count / count - first;
        values[i] = (float)bp_matrix_get_row(matrix, (int)(first + bp_hash64(i) % length))[column];
    }
    return count;
}

/* Returns the count of the remaining values. */
static int remove_value(float *values, int count, float removed)
{
    int remaining_count = 0;
    for (int i = 0; i < count; i++)
        if (values[i] != removed)
            values[remaining_count++] = values[i];
    return remaining_count;
}

static BpInterval trim_tails(float *values, int count, double tail)
{
    int trimmed_count = MIN((int)ceil(tail * count), (count - 1) / 2);
    float low = bp_quickselect(values, count, trimmed_count);
    return (BpInterval){low, bp_quickselect(values, count, count - 1 - trimmed_count)};
}

static BpInterval join_intervals(BpInterval a, BpInterval b)
{
    return (BpInterval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

BpInterval bp_find_trimmed_range(BpMatrix matrix, int column, BpTrimming trimming)
{
    float values[MAX_SAMPLE_SIZE];
    int count = sample_column(values, matrix, column);
    if (count && trimming.ignores_maximum)
        count = remove_value(values, count, bp_quickselect(values, count, count - 1));
    if (count == 0)
        return BP_UNBOUNDED;
    BpInterval range = trim_tails(values, count, trimming.tail);
    count = range.low == range.high ? remove_value(values, count, (float)range.low) : 0;
    return count ? join_intervals(range, trim_tails(values, count, trimming.tail)) : range;
}

BpInterval bp_get_fences(BpInterval trimmed_range)
{
    return trimmed_range.low < trimmed_range.high ? bp_interval_widen(trimmed_range, FENCE_FACTOR) : BP_UNBOUNDED;
}

static BpInterval find_reliable_range(BpMatrix matrix, int column, BpTrimming trimming)
{
    return matrix.row_count < MIN_ROWS_FOR_FENCES ? BP_UNBOUNDED : bp_find_trimmed_range(matrix, column, trimming);
}

BpInterval bp_find_fences(BpMatrix matrix, int column, BpTrimming trimming)
{
    return bp_get_fences(find_reliable_range(matrix, column, trimming));
}

void bp_clamp_outliers(BpMatrix matrix, BpTrimming trimming)
{
    BpInterval ranges[BP_MAX_BANDS], fences[BP_MAX_BANDS];
    for (int column = 0; column < matrix.column_count; column++) {
        ranges[column] = find_reliable_range(matrix, column, trimming);
        fences[column] = bp_get_fences(ranges[column]);
    }
    for (int row = 0; row < matrix.row_count; row++) {
        double *values = bp_matrix_get_row(matrix, row);
        for (int column = 0; column < matrix.column_count; column++)
            if (!bp_interval_contains(fences[column], values[column]))
                values[column] = CLAMP(values[column], ranges[column].low, ranges[column].high);
    }
}

void bp_include_class_ranges(BpInterval *ranges, const BpSamples *samples, BpTrimming trimming)
{
    float values[MAX_SAMPLE_SIZE];
    for (int c = 0; c < samples->class_count; c++)
        for (int band = 0; band < samples->values.column_count; band++) {
            int count = sample_column(values, bp_samples_get_class(samples, c), band);
            ranges[band] = join_intervals(ranges[band], trim_tails(values, count, trimming.tail));
        }
}

static double find_median(BpMatrix matrix, int column)
{
    float values[MAX_SAMPLE_SIZE];
    int count = sample_column(values, matrix, column);
    return bp_quickselect(values, count, count / 2);
}

void bp_replace_outliers(const BpSamples *samples, const BpInterval *ranges)
{
    for (int c = 0; c < samples->class_count; c++) {
        BpMatrix class_samples = bp_samples_get_class(samples, c);
        for (int band = 0; band < class_samples.column_count; band++) {
            BpInterval fences = bp_get_fences(ranges[band]);
            double median = NAN;
            for (int row = 0; row < class_samples.row_count; row++) {
                double *value = bp_matrix_get_row(class_samples, row) + band;
                if (!bp_interval_contains(fences, *value))
                    *value = median = isnan(median) ? find_median(class_samples, band) : median;
            }
        }
    }
}
