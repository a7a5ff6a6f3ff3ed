/* The sample points from which Canny's thresholds are chosen. */
#pragma once

#include "filters/edges/gradient-kernels.h"

/* Each is the maximum over the channels. `gradient` is NaN where the source is missing or transparent. */
typedef struct {
    float gradient;
    float roughness; /* Immerkær's mask on the source */
} BpGradientSample;

/* Its grid has a cell for each sample point. */
struct bp_sample_gradient_args {
    BpChannelReader reader;
    BpImageView smoothed;
    int column_count, row_count;
    BpGradientSample *points;
};

/* Returns a random index in stratum `cell` of an axis. A regular lattice could miss a periodic pattern. */
BP_DEVICE int bp_pick_stratified_index(int cell, int cell_count, int size, uint32_t random)
{
    int first = (int)((int64_t)cell * size / cell_count), end = (int)((int64_t)(cell + 1) * size / cell_count);
    return first + (int)(random % (uint32_t)(end - first));
}

BP_DEVICE float bp_view_get_sample(const BpImageView *view, int channel, int x, int y)
{
    BpRow row = bp_view_get_row(view, channel, y);
    return bp_load_sample(row.samples, (size_t)x * row.stride, row.sample);
}

BP_DEVICE void bp_sample_gradient_at(const struct bp_sample_gradient_args *args, BpKernelIndex at)
{
    const BpStencil sobel = {1, 2};
    const BpImageView *smoothed = &args->smoothed;
    const BpImage *source = &args->reader.source;
    uint64_t random = bp_hash64((uint64_t)at.y * args->column_count + at.x + 1);
    int x = bp_pick_stratified_index(at.x, args->column_count, smoothed->width, (uint32_t)random);
    int y = bp_pick_stratified_index(at.y, args->row_count, smoothed->height, (uint32_t)(random >> 32));

    BpGradientSample point = {0, 0};
    for (int c = 0; c < smoothed->channels; c++) {
        float neighbourhood[3][3], roughness = 0;
        BP_UNROLL
        for (int i = 0; i < 9; i++) {
            int u = bp_clamp(x + i % 3 - 1, 0, smoothed->width - 1),
                v = bp_clamp(y + i / 3 - 1, 0, smoothed->height - 1);
            float raw = bp_read_channel(&args->reader, source->sample, (size_t)v * smoothed->width + u, c);
            neighbourhood[i / 3][i % 3] = bp_view_get_sample(smoothed, c, u, v);
            roughness = bp_fma(bp_get_immerkaer_weight(i), raw, roughness);
        }
        BpGradientVector gradient = bp_apply_stencil(sobel, neighbourhood[0], neighbourhood[1], neighbourhood[2]);
        if (smoothed->has_gradients) {
            gradient.x = neighbourhood[1][1];
            gradient.y = bp_view_get_sample(smoothed, smoothed->channels + c, x, y);
        }
        point.gradient = bp_maxf(point.gradient, bp_sqrt(bp_get_squared_magnitude(gradient)));
        point.roughness = fabsf(roughness) > point.roughness ? fabsf(roughness) : point.roughness;
    }

    BpChannelReader visible = {*source, args->reader.as_luminance, BP_ALPHA_MISSING, 1};
    if (!bp_is_finite(bp_read_channel(&visible, source->sample, (size_t)y * smoothed->width + x, 0)))
        point.gradient = NAN;
    args->points[at.y * args->column_count + at.x] = point;
}
