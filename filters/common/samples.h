/* Pixel access in kernels that are specialised for the image's format. */
#pragma once

#include "engine/samples.h"

/* Raw sample values. Grey is replicated to three channels, and an image without alpha is opaque. */
typedef struct {
    float colour[3], alpha;
    bool is_finite;
} BpPixel;

BP_INLINE bool bp_format_has_alpha(BpKernelIndex at)
{
    return at.channels % 2 == 0;
}

BP_INLINE int bp_format_get_colour_count(BpKernelIndex at)
{
    return at.channels - bp_format_has_alpha(at);
}

BP_DEVICE BpPixel bp_load_pixel(const BpImage *image, BpKernelIndex at, int x, int y)
{
    size_t first = ((size_t)y * image->width + x) * at.channels;
    BpPixel pixel;
    pixel.alpha = bp_format_has_alpha(at) ? bp_load_sample(image->pixels, first + at.channels - 1, at.sample)
                                          : bp_get_full_scale(at.sample);
    bool has_colour = true;
    BP_UNROLL
    for (int c = 0; c < 3; c++) {
        pixel.colour[c] = bp_load_sample(image->pixels, first + c % bp_format_get_colour_count(at), at.sample);
        has_colour &= bp_is_finite(pixel.colour[c]);
    }
    /* The colour of a fully transparent pixel is ignored, even if it is NaN. */
    pixel.is_finite = at.sample != BP_F32 || (bp_is_finite(pixel.alpha) && (has_colour || pixel.alpha <= 0));
    return pixel;
}

/* The weight of a pixel's colour in a mean. */
BP_DEVICE float bp_pixel_get_weight(BpPixel pixel, BpKernelIndex at)
{
    if (at.sample != BP_F32)
        return bp_format_has_alpha(at) ? pixel.alpha : 1;
    return pixel.is_finite ? bp_clampf(pixel.alpha, 0, 1) : 0;
}

/* A pixel that is safe to compute with: its opacity is in 0..1, and sums of its colours are finite. */
#define BP_MAX_COLOUR_MAGNITUDE 1e30f

typedef struct {
    float colour[3], opacity;
} BpSanitisedPixel;

BP_DEVICE BpSanitisedPixel bp_sanitise_pixel(BpPixel pixel, BpKernelIndex at)
{
    BpSanitisedPixel sanitised;
    sanitised.opacity =
        bp_pixel_get_weight(pixel, at) * (bp_format_has_alpha(at) ? 1 / bp_get_full_scale(at.sample) : 1);
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        sanitised.colour[c] = at.sample != BP_F32 ? pixel.colour[c]
                              : sanitised.opacity > 0
                                  ? bp_clampf(pixel.colour[c], -BP_MAX_COLOUR_MAGNITUDE, BP_MAX_COLOUR_MAGNITUDE)
                                  : 0;
    return sanitised;
}

typedef enum { BP_ALPHA_SHAPE, BP_ALPHA_MISSING } BpAlphaMode;

BP_DEVICE bool bp_pixel_is_missing(BpPixel pixel, BpAlphaMode alpha)
{
    return !pixel.is_finite || (alpha == BP_ALPHA_MISSING && pixel.alpha <= 0);
}

BP_INLINE bool bp_may_have_missing_pixels(const BpImage *image, BpAlphaMode alpha)
{
    return image->sample == BP_F32 || (image->has_alpha && alpha == BP_ALPHA_MISSING);
}
