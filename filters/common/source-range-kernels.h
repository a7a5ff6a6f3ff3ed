/* Statistics of a source's 3x3 neighbourhoods, from which its range and its outliers are determined. Values are
 * raw sample values. Each colour channel is treated separately. */
#pragma once

#include "filters/common/range.h"
#include "filters/edges/image-view-kernels.h"

/* NaN if the sample is missing, fully transparent or outside the image. */
BP_DEVICE float bp_load_visible(const BpImage *source, int x, int y, int channel)
{
    if (x < 0 || y < 0 || x >= source->width || y >= source->height)
        return NAN;
    const BpChannelReader reader = {*source, false, BP_ALPHA_MISSING, 1};
    return bp_read_channel(&reader, source->sample, (size_t)y * source->width + x, channel);
}

typedef struct {
    float despeckled; /* the centre, clamped to the second lowest and second highest value; NaN if it is missing */
    float spike;      /* the distance of the centre from `despeckled` */
    float step;       /* the second highest value less the second lowest */
    float roughness;  /* the magnitude of Immerkær's noise mask; NaN if a neighbour is missing */
} BpLocalStatistics;

BP_DEVICE BpLocalStatistics bp_measure_neighbourhood(const BpImage *source, int x, int y, int channel)
{
    const float centre = bp_load_visible(source, x, y, channel);
    float lowest = INFINITY, low = INFINITY, high = -INFINITY, highest = -INFINITY, roughness = 0;
    for (int i = 0; i < 9; i++) {
        float value = bp_load_visible(source, x + i % 3 - 1, y + i / 3 - 1, channel);
        roughness += bp_get_immerkaer_weight(i) * (value - centre);
        if (!bp_is_finite(value))
            continue;
        low = bp_minf(low, bp_maxf(lowest, value));
        high = bp_maxf(high, bp_minf(highest, value));
        lowest = bp_minf(lowest, value);
        highest = bp_maxf(highest, value);
    }
    /* With fewer than three values, none can be identified as a spike. */
    BpLocalStatistics result = {centre, 0, 0, fabsf(roughness)};
    if (bp_is_finite(centre) && low <= high) {
        result.despeckled = bp_clampf(centre, low, high);
        result.spike = fabsf(centre - result.despeckled);
        result.step = high - low;
    }
    return result;
}

/* The grid is one row, with a cell for each colour channel of each pseudo-random pixel. */
struct bp_sample_neighbourhoods_args {
    BpImage source;
    BpLocalStatistics *samples;
};

BP_DEVICE void bp_sample_neighbourhoods_at(const struct bp_sample_neighbourhoods_args *args, BpKernelIndex at)
{
    const BpImage *source = &args->source;
    uint64_t random = bp_hash64(at.x / source->colours + 1);
    args->samples[at.x] =
        bp_measure_neighbourhood(source, (int)((random >> 32) * source->width >> 32),
                                 (int)((random & UINT32_MAX) * source->height >> 32), at.x % source->colours);
}

/* A zero-initialised struct is empty. */
typedef struct {
    BpRange raw, despeckled;
    BpRange steps, spikes;
} BpExtremes;

/* Finds the extremes that a sample has missed. Only values outside `low`..`high`, or more than `step` away from an
 * adjacent value, have their neighbourhood measured, so the pass costs little more than reading the image. */
struct bp_find_extremes_args {
    BpImage source;
    float low, high, step;
    BpExtremes *extremes;
};

BP_DEVICE BpRow bp_get_channel_row(const BpImage *source, int channel, int y)
{
    const BpImageView view = {source->pixels, source->width, source->height, bp_image_get_channel_count(source),
                              source->sample};
    return bp_view_get_row(&view, channel, bp_min(y, source->height - 1));
}

/* Sets `flags` for the samples in a strip's row that need measuring, and returns whether there are any. */
BP_DEVICE bool bp_flag_extremes(const struct bp_find_extremes_args *args, int left, int y, const float *row,
                                const float *below, int32_t *flags)
{
    float alpha[BP_STRIP_WIDTH];
    if (args->source.has_alpha)
        bp_strip_load(alpha, bp_get_channel_row(&args->source, args->source.colours, y), left, 0);
    int32_t any = 0;
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
        float value = row[i + 1];
        flags[i] = (value < args->low) | (value > args->high) | (fabsf(value - row[i]) > args->step) |
                   (fabsf(value - row[i + 2]) > args->step) | (fabsf(value - below[i + 1]) > args->step);
    }
    if (args->source.has_alpha)
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            flags[i] &= alpha[i] > 0;
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        any |= flags[i];
    return any;
}

BP_DEVICE void bp_include_extremes(BpExtremes *extremes, const BpImage *source, int x, int y, int channel)
{
    const float value = bp_load_visible(source, x, y, channel);
    if (!bp_is_finite(value))
        return;
    BpLocalStatistics local = bp_measure_neighbourhood(source, x, y, channel);
    bp_range_include(&extremes->raw, value, true);
    bp_range_include(&extremes->despeckled, local.despeckled, true);
    bp_range_include(&extremes->steps, local.step, true);
    bp_range_include(&extremes->spikes, local.spike, true);
}

BP_DEVICE void bp_find_extremes_at(const struct bp_find_extremes_args *args, BpKernelIndex at)
{
    const BpImage *source = &args->source;
    BpExtremes extremes = {{0, 0}, {0, 0}, {0, 0}, {0, 0}};
    for (int c = 0; c < source->colours; c++) {
        float rows[2][BP_SPAN(1)];
        bp_strip_load(rows[1], bp_get_channel_row(source, c, at.y), at.x, 1);
        for (int rotation = 1, y = at.y; y < bp_strip_get_bottom(at, source->height); rotation++, y++) {
            BP_ROTATE_RING(rows);
            float *below = rows[bp_get_ring_index(1, rotation, 2)];
            bp_strip_load(below, bp_get_channel_row(source, c, y + 1), at.x, 1);
            int32_t flags[BP_STRIP_WIDTH];
            if (bp_flag_extremes(args, at.x, y, rows[bp_get_ring_index(0, rotation, 2)], below, flags))
                for (int i = 0; i < BP_STRIP_WIDTH; i++)
                    if (flags[i])
                        bp_include_extremes(&extremes, source, at.x + i, y, c);
        }
    }
    if (!extremes.raw.highest)
        return;
    bp_range_merge_atomic(&args->extremes->raw, extremes.raw);
    bp_range_merge_atomic(&args->extremes->despeckled, extremes.despeckled);
    bp_range_merge_atomic(&args->extremes->steps, extremes.steps);
    bp_range_merge_atomic(&args->extremes->spikes, extremes.spikes);
}

/* A sample is an outlier if it lies outside `low`..`high`, or if its spike is higher than `spike`. */
typedef struct {
    float low, high, spike;
} BpOutlierLimits;

/* The closest value within the limits in the same row or column, or else the limit itself. */
BP_DEVICE float bp_find_nearest_inlier(const BpImage *source, int x, int y, int channel, BpOutlierLimits limits)
{
    const int max_distance = 16;
    for (int i = 0; i < 4 * max_distance; i++) {
        int offset = (i / 4 + 1) * (i % 2 ? 1 : -1);
        float value = bp_load_visible(source, i % 4 < 2 ? x + offset : x, i % 4 < 2 ? y : y + offset, channel);
        if (value >= limits.low && value <= limits.high)
            return value;
    }
    return bp_clampf(bp_load_visible(source, x, y, channel), limits.low, limits.high);
}

/* Copies the source to `result`, with each outlier replaced by a value from its surroundings. */
struct bp_replace_outliers_args {
    BpImage source;
    void *result;
    BpOutlierLimits limits;
};

BP_DEVICE void bp_replace_outliers_at(const struct bp_replace_outliers_args *args, BpKernelIndex at)
{
    const BpImage *source = &args->source;
    const BpOutlierLimits limits = args->limits;
    const size_t first = ((size_t)at.y * source->width + at.x) * bp_image_get_channel_count(source);
    for (int c = 0; c < bp_image_get_channel_count(source); c++) {
        float value = bp_load_sample(source->pixels, first + c, source->sample);
        if (c < source->colours && bp_is_finite(bp_load_visible(source, at.x, at.y, c))) {
            if (value < limits.low || value > limits.high) {
                value = bp_find_nearest_inlier(source, at.x, at.y, c, limits);
            } else if (!(fabsf(value - bp_load_visible(source, at.x + 1, at.y, c)) <= limits.spike)) {
                BpLocalStatistics local = bp_measure_neighbourhood(source, at.x, at.y, c);
                value = local.spike > limits.spike ? local.despeckled : value;
            }
        }
        bp_store_sample(args->result, first + c, source->sample, value);
    }
}

/* Writes `replacement` where `source` holds `fill`, and `others` elsewhere. The grid has a cell for each sample. */
struct bp_replace_fill_args {
    BpPlanes source;
    const float *others;
    float *result;
    float fill, replacement;
};

BP_DEVICE void bp_replace_fill_at(const struct bp_replace_fill_args *args, BpKernelIndex at)
{
    const size_t index = (size_t)at.y * args->source.width + at.x;
    const float other = args->others[index];
    args->result[index] = args->source.values[index] == args->fill ? args->replacement : other;
}
