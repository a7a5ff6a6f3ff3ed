/* Local mean colours, for locating edges in the source at full resolution. */
#pragma once

#include "filters/common/samples.h"

/* A pixel as a vector that can be summed: its colours times its opacity, and the opacity. */
#define BP_PREMULTIPLIED_CHANNELS 4

typedef struct {
    float channels[BP_PREMULTIPLIED_CHANNELS];
} BpPremultiplied;

/* The mean of a square of pixels; NaN if all are missing. */
BP_DEVICE BpPremultiplied bp_premultiplied_box_mean(const BpImage *source, BpKernelIndex at, int x, int y,
                                                    int radius)
{
    BpPremultiplied sum = {{0, 0, 0, 0}};
    float count = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            BpPixel pixel = bp_load_pixel(source, at, bp_clamp(x + dx, 0, source->width - 1),
                                          bp_clamp(y + dy, 0, source->height - 1));
            BpSanitisedPixel sanitised = bp_sanitise_pixel(pixel, at);
            BP_UNROLL
            for (int c = 0; c < bp_format_get_colour_count(at); c++)
                sum.channels[c] += sanitised.colour[c] * sanitised.opacity;
            sum.channels[3] += sanitised.opacity * bp_get_full_scale(at.sample);
            count += pixel.is_finite;
        }
    BP_UNROLL
    for (int c = 0; c < BP_PREMULTIPLIED_CHANNELS; c++)
        sum.channels[c] /= count;
    return sum;
}

BP_DEVICE float bp_premultiplied_dot(BpPremultiplied a, BpPremultiplied b)
{
    return bp_fma(a.channels[0], b.channels[0], a.channels[1] * b.channels[1]) +
           bp_fma(a.channels[2], b.channels[2], a.channels[3] * b.channels[3]);
}

BP_DEVICE BpPremultiplied bp_premultiplied_add_scaled(BpPremultiplied sum, float weight, BpPremultiplied addend)
{
    BP_UNROLL
    for (int c = 0; c < BP_PREMULTIPLIED_CHANNELS; c++)
        sum.channels[c] = bp_fma(weight, addend.channels[c], sum.channels[c]);
    return sum;
}
