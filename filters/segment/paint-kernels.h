/* Paints the results at the full size, from the basins and their merges. */
#pragma once

#include "filters/common/samples.h"
#include "filters/common/scaling.h"
#include "filters/segment/basin-kernels.h"

/* Doubles hold sums of 8-bit and 16-bit colours exactly, and those of floats far beyond a float's precision. */
typedef struct {
    double colour[3], weight;
    int reverse_first_index; /* INT32_MAX minus the index of the first valid pixel; 0 if there is none */
} BpColourSums;

struct bp_measure_basins_args {
    BpImage source;
    BpIntPlane basins;
    BpColourSums *colour_sums;
    BpAlphaMode alpha;
};

BP_DEVICE void bp_measure_basins_at(const struct bp_measure_basins_args *args, BpKernelIndex at)
{
    int row = at.y * args->basins.width;
    for (int i = bp_get_run_start(args->basins, at), end = bp_get_run_end(args->basins, at); i < end;) {
        int basin = args->basins.values[i];
        BpColourSums partial = {{0, 0, 0}, 0, 0};
        for (; i < end && args->basins.values[i] == basin; i++) {
            BpPixel pixel = bp_load_pixel(&args->source, at, i - row, at.y);
            double weight = bp_pixel_get_weight(pixel, at);
            BP_UNROLL
            for (int c = 0; c < bp_format_get_colour_count(at); c++)
                partial.colour[c] += weight > 0 ? weight * pixel.colour[c] : 0;
            partial.weight += weight;
            if (!bp_pixel_is_missing(pixel, args->alpha))
                partial.reverse_first_index = bp_max(partial.reverse_first_index, INT32_MAX - i);
        }
        BpColourSums *total = &args->colour_sums[basin];
        BP_UNROLL
        for (int c = 0; c < bp_format_get_colour_count(at); c++)
            bp_atomic_add_double(&total->colour[c], partial.colour[c]);
        bp_atomic_add_double(&total->weight, partial.weight);
        bp_atomic_max(&total->reverse_first_index, partial.reverse_first_index);
    }
}

struct bp_paint_colours_args {
    BpImage source;
    const int *basins;
    const float *colours; /* three per basin */
    void *output;
};

/* Alpha and non-finite pixels are copied unchanged. */
BP_DEVICE void bp_paint_colours_at(const struct bp_paint_colours_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->source.width + at.x;
    BpPixel pixel = bp_load_pixel(&args->source, at, at.x, at.y);
    const float *colour = args->colours + 3 * (size_t)args->basins[index];
    BP_UNROLL
    for (int c = 0; c < bp_format_get_colour_count(at); c++)
        bp_store_sample(args->output, index * at.channels + c, at.sample,
                        pixel.is_finite ? colour[c] : pixel.colour[c]);
    if (bp_format_has_alpha(at))
        bp_store_sample(args->output, (index + 1) * at.channels - 1, at.sample, pixel.alpha);
}

struct bp_paint_labels_args {
    BpImage source, output;
    const int *basins, *labels; /* per pixel, and per basin */
    BpAlphaMode alpha;
};

BP_DEVICE void bp_paint_labels_at(const struct bp_paint_labels_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->source.width + at.x;
    bool is_missing = bp_pixel_is_missing(bp_load_pixel(&args->source, at, at.x, at.y), args->alpha);
    int label = is_missing ? 0 : args->labels[args->basins[index]];
    if (args->output.sample == BP_U8)
        ((uint8_t *)args->output.pixels)[index] = (uint8_t)label;
    else if (args->output.sample == BP_U16)
        ((uint16_t *)args->output.pixels)[index] = (uint16_t)label;
    else
        ((uint32_t *)args->output.pixels)[index] = (uint32_t)label;
}

/* The merge of the region rooted at a basin into another region. The final root has the highest `step`. */
typedef struct {
    int into, step;
    float level;
} BpMerge;

/* Returns the first merge that puts the distinct basins `a` and `b` in one region. */
BP_INLINE BpMerge bp_find_common_merge(const BpMerge *merges, int a, int b)
{
    BpMerge merge;
    do {
        bool is_a_earlier = merges[a].step < merges[b].step;
        merge = merges[is_a_earlier ? a : b];
        a = is_a_earlier ? merge.into : a;
        b = is_a_earlier ? b : merge.into;
    } while (a != b);
    return merge;
}

struct bp_paint_borders_args {
    BpIntPlane basins;
    const BpMerge *merges;
    void *lines;
    int merge_count;   /* borders that this many merges remove are not drawn */
    bool draws_levels; /* the intensity is the merge level instead of 1 */
};

BP_DEVICE float bp_get_border_intensity(const struct bp_paint_borders_args *args, int a, int b)
{
    if (a == b)
        return 0;
    BpMerge merge = bp_find_common_merge(args->merges, a, b);
    return merge.step < args->merge_count ? 0 : args->draws_levels ? merge.level : 1;
}

/* A border is drawn on the pixel to its left, or above it. */
BP_DEVICE void bp_paint_borders_at(const struct bp_paint_borders_args *args, BpKernelIndex at)
{
    BpIntPlane basins = args->basins;
    int row = at.y * basins.width, basin = basins.values[row + at.x];
    int right = basins.values[row + bp_clamp_x(at, 1, basins.width)];
    int below = basins.values[bp_min(at.y + 1, basins.height - 1) * basins.width + at.x];
    float intensity =
        bp_maxf(bp_get_border_intensity(args, basin, right), bp_get_border_intensity(args, basin, below));
    bp_store_sample(args->lines, row + at.x, at.sample, intensity * bp_get_full_scale(at.sample));
}
