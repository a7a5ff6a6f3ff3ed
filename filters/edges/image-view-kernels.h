/* Conversion from an image to the channels for edge detection, and from derivatives back to an image. Values stay
 * raw sample values throughout, except for the gain of a BpChannelReader. */
#pragma once

#include "engine/atomics.h"
#include "engine/strips.h"
#include "filters/common/samples.h"

/* The squares of larger values overflow. They occur only as nodata markers, and are treated as missing. */
#define BP_MAX_USABLE_VALUE 1e17f

/* An image's interleaved samples, or float planes. Strip kernels accept floats only as planes. */
typedef struct {
    const void *values;
    int width, height, channels;
    BpSample sample;
    bool is_planar;
    bool has_gradients; /* there are two planes per channel: all derivatives in x, then all in y */
} BpImageView;

BP_INLINE BpRow bp_view_get_row(const BpImageView *view, int channel, int y)
{
    size_t first = view->is_planar ? ((size_t)channel * view->height + y) * view->width
                                   : (size_t)y * view->width * view->channels + channel;
    BpRow row = {(const char *)view->values + first * bp_get_sample_size(view->sample), view->width,
                 view->is_planar ? 1 : view->channels, view->sample};
    return row;
}

typedef struct {
    int has_unusable, has_translucent;
    int has_large_values; /* floats far outside 0..1 */
    int may_have_fill;    /* floats in the range of the fill values that bp_band_detect_fill() knows */
} BpInspection;

struct bp_inspect_samples_args {
    BpImageView view;
    bool has_alpha;
    BpInspection *inspection;
};

BP_DEVICE void bp_inspect_samples_at(const struct bp_inspect_samples_args *args, BpKernelIndex at)
{
    BpImageView view = {args->view.values, args->view.width, args->view.height, at.channels, at.sample};
    const float min_large_value = 2, highest_fill = -999;
    int translucent = 0, unusable = 0, large = 0, fill = 0;
    for (int y = at.y; y < bp_strip_get_bottom(at, view.height); y++) {
        float values[BP_STRIP_WIDTH];
        for (int c = at.sample == BP_F32 ? 0 : at.channels - 1; c < at.channels; c++) {
            bp_strip_load(values, bp_view_get_row(&view, c, y), at.x, 0);
            if (at.sample == BP_F32)
                BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH) {
                    unusable |= !(fabsf(values[i]) <= BP_MAX_USABLE_VALUE);
                    large |= fabsf(values[i]) > min_large_value;
                    fill |= (values[i] <= highest_fill) | (values[i] > BP_MAX_USABLE_VALUE);
                }
        }
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            translucent |= values[i] < bp_get_full_scale(at.sample);
    }
    if (unusable)
        bp_atomic_store(&args->inspection->has_unusable, 1);
    if (large)
        bp_atomic_store(&args->inspection->has_large_values, 1);
    if (fill)
        bp_atomic_store(&args->inspection->may_have_fill, 1);
    if (translucent && args->has_alpha)
        bp_atomic_store(&args->inspection->has_translucent, 1);
}

/* Specifies how an image is read. With BP_ALPHA_SHAPE, colours are premultiplied and alpha is an extra channel. */
typedef struct {
    BpImage source;
    bool as_luminance;
    BpAlphaMode alpha;
    float gain; /* a power of two that multiplies the colours, but not alpha */
} BpChannelReader;

BP_INLINE int bp_reader_get_colour_count(const BpChannelReader *reader)
{
    return reader->as_luminance ? 1 : reader->source.colours;
}

BP_INLINE int bp_reader_get_channel_count(const BpChannelReader *reader)
{
    return bp_reader_get_colour_count(reader) + (reader->source.has_alpha && reader->alpha == BP_ALPHA_SHAPE);
}

/* Returns NaN for a missing sample. */
BP_DEVICE float bp_read_channel(const BpChannelReader *reader, BpSample sample, size_t pixel, int channel)
{
    const BpImage *source = &reader->source;
    size_t first = pixel * bp_image_get_channel_count(source);
    float value = bp_get_full_scale(sample);
    if (channel < bp_reader_get_colour_count(reader))
        value = bp_load_sample(source->pixels, first + channel, sample);
    if (channel == 0 && reader->as_luminance) {
        /* Computed relative to green, so that grey keeps its exact value. */
        float green = bp_load_sample(source->pixels, first + 1, sample),
              blue = bp_load_sample(source->pixels, first + 2, sample);
        value = bp_fma(.2126f, value - green, bp_fma(.0722f, blue - green, green));
    }
    if (source->has_alpha) {
        float alpha = bp_load_sample(source->pixels, first + source->colours, sample) / bp_get_full_scale(sample);
        float premultiplied = alpha > 0 ? value * bp_minf(alpha, 1) : 0;
        value = !bp_is_finite(alpha)              ? NAN
                : reader->alpha == BP_ALPHA_SHAPE ? premultiplied
                : alpha > 0                       ? value
                                                  : NAN;
    }
    float gain = channel < bp_reader_get_colour_count(reader) ? reader->gain : 1;
    return fabsf(value) <= BP_MAX_USABLE_VALUE ? bp_clampf(gain * value, -BP_MAX_USABLE_VALUE, BP_MAX_USABLE_VALUE)
                                               : NAN;
}

/* Immerkær's 3x3 mask, row by row. It responds to noise, and hardly to edges or shading. */
BP_DEVICE float bp_get_immerkaer_weight(int index)
{
    return (index % 3 == 1 ? -2.f : 1.f) * (index / 3 == 1 ? -2.f : 1.f);
}

struct bp_unpack_channels_args {
    BpChannelReader reader;
    BpPlanes planes;
};

BP_DEVICE void bp_unpack_channels_at(const struct bp_unpack_channels_args *args, BpKernelIndex at)
{
    BpSample sample = at.sample == BP_F32 && args->reader.source.sample == BP_U32 ? BP_U32 : at.sample;
    bp_planes_get_row(args->planes, at.z, at.y)[at.x] =
        bp_read_channel(&args->reader, sample, (size_t)at.y * args->planes.width + at.x, at.z);
}

struct bp_pack_channels_args {
    BpChannelReader reader;
    BpPlanes planes;
    BpImage result;
    bool has_nodata;
};

BP_DEVICE void bp_pack_channels_at(const struct bp_pack_channels_args *args, BpKernelIndex at)
{
    size_t pixel = (size_t)at.y * args->planes.width + at.x;
    for (int c = 0; c < args->planes.count; c++) {
        float value = bp_planes_get_row(args->planes, c, at.y)[at.x];
        if (args->has_nodata && !bp_is_finite(bp_read_channel(&args->reader, args->reader.source.sample, pixel, c)))
            value = args->result.sample == BP_F32 ? NAN : 0;
        bp_store_sample(args->result.pixels, pixel * args->planes.count + c, args->result.sample, value);
    }
}
