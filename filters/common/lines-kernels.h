/* Post-processing of a line drawing. An intensity image is grey, with white lines on black. */
#pragma once

#include "engine/strips.h"
#include "filters/common/samples.h"

typedef enum { BP_WHITE_ON_BLACK, BP_BLACK_ON_WHITE, BP_BLACK_ON_TRANSPARENT } BpLineStyle;

#define BP_MAX_LINE_WIDTH 20
#define BP_MAX_BRUSH_RADIUS (BP_MAX_LINE_WIDTH / 2)

BP_DEVICE BpRow bp_get_intensity_row(const BpImage *intensity, BpKernelIndex at, int y)
{
    BpRow row = {(char *)intensity->pixels + (size_t)y * intensity->width * bp_get_sample_size(at.sample),
                 intensity->width, 1, at.sample};
    return row;
}

struct bp_threshold_lines_args {
    BpImage intensity;
    BpBitmap mask;
    float min_intensity;
};

BP_DEVICE void bp_threshold_lines_at(const struct bp_threshold_lines_args *args, BpKernelIndex at)
{
    for (int y = at.y; y < bp_strip_get_bottom(at, args->intensity.height); y++) {
        float intensity[BP_STRIP_WIDTH];
        int32_t flags[BP_STRIP_WIDTH];
        bp_strip_load(intensity, bp_get_intensity_row(&args->intensity, at, y), at.x, 0);
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            flags[i] = -(intensity[i] >= args->min_intensity);
        bp_strip_store_bits(args->mask, at.x, y, flags);
    }
}

struct bp_draw_bits_args {
    BpBitmap mask;
    BpImage intensity;
    bool keeps_intensities; /* pixels in `mask` keep their value, instead of becoming white */
};

BP_DEVICE void bp_draw_bits_at(const struct bp_draw_bits_args *args, BpKernelIndex at)
{
    BpImage image = args->intensity;
    image.sample = at.sample;
    for (int y = at.y; y < bp_strip_get_bottom(at, image.height); y++) {
        float intensity[BP_STRIP_WIDTH];
        if (args->keeps_intensities)
            bp_strip_load(intensity, bp_get_intensity_row(&image, at, y), at.x, 0);
        else
            BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
                intensity[i] = bp_get_full_scale(at.sample);
        bp_strip_apply_mask(intensity, args->mask, at.x, y);
        bp_strip_store(&image, at.x, y, intensity);
    }
}

/* Greyscale dilation with a round, anti-aliased brush. */
struct bp_dilate_lines_args {
    BpImage source, dilated;
    int radius;
    float coverage[BP_MAX_BRUSH_RADIUS + 1][BP_MAX_BRUSH_RADIUS + 1];
};

BP_DEVICE void bp_dilate_lines_at(const struct bp_dilate_lines_args *args, BpKernelIndex at)
{
    for (int y = at.y; y < bp_strip_get_bottom(at, args->source.height); y++) {
        float dilated[BP_STRIP_WIDTH] = {0};
        for (int from = bp_max(y - args->radius, 0); from <= bp_min(y + args->radius, args->source.height - 1);
             from++) {
            float source[BP_SPAN(BP_MAX_BRUSH_RADIUS)];
            bp_strip_load(source, bp_get_intensity_row(&args->source, at, from), at.x, BP_MAX_BRUSH_RADIUS);
            BP_UNROLL
            for (int dx = 0; dx <= BP_MAX_BRUSH_RADIUS; dx++) {
                float coverage = args->coverage[abs(from - y)][dx];
                if (coverage > 0)
                    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
                        dilated[i] = bp_maxf(dilated[i], coverage * bp_maxf(source[BP_MAX_BRUSH_RADIUS + i - dx],
                                                                            source[BP_MAX_BRUSH_RADIUS + i + dx]));
            }
        }
        bp_strip_store(&args->dilated, at.x, y, dilated);
    }
}

struct bp_clear_nodata_args {
    BpImage source;
    void *intensity;
    BpAlphaMode alpha;
    float fill_value;
};

BP_DEVICE void bp_clear_nodata_at(const struct bp_clear_nodata_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->source.width + at.x;
    bool is_missing = bp_pixel_is_missing(bp_load_pixel(&args->source, at, at.x, at.y), args->alpha);
    float intensity = bp_load_sample(args->intensity, index, at.sample);
    bp_store_sample(args->intensity, index, at.sample, is_missing ? args->fill_value : intensity);
}

/* Interpolates each channel from `background` to `foreground` by the intensity. */
struct bp_style_lines_args {
    const void *intensity;
    BpImage lines;
    float background[4], foreground[4]; /* in 0..1 */
};

BP_DEVICE void bp_style_lines_at(const struct bp_style_lines_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->lines.width + at.x;
    float intensity = bp_load_sample(args->intensity, index, at.sample);
    BP_UNROLL
    for (int c = 0; c < at.channels; c++)
        bp_store_sample(args->lines.pixels, index * at.channels + c, at.sample,
                        bp_fma(args->foreground[c] - args->background[c], intensity,
                               args->background[c] * bp_get_full_scale(at.sample)));
}
