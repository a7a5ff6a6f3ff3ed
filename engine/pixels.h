/* The image type that front ends and kernels share. */
#pragma once

#include "engine/portable.h"

/* Integers span 0..1 over their full range, except in labels, which are raw values. */
typedef enum { BP_U8, BP_U16, BP_U32, BP_F32 } BpSample;

/* Rows have no padding. Channels are interleaved, with straight (not premultiplied) alpha last. */
typedef struct {
    int width, height;
    int colours; /* 1 or 3; any number of bands for a filter that takes stored values */
    bool has_alpha;
    BpSample sample;
    void *pixels;
} BpImage;

BP_INLINE int bp_get_sample_size(BpSample sample)
{
    return sample == BP_U8 ? 1 : sample == BP_U16 ? 2 : 4;
}

BP_INLINE int bp_image_get_channel_count(const BpImage *image)
{
    return image->colours + image->has_alpha;
}

BP_INLINE size_t bp_image_get_area(const BpImage *image)
{
    return (size_t)image->width * image->height;
}

BP_INLINE size_t bp_image_get_row_bytes(const BpImage *image)
{
    return (size_t)image->width * bp_image_get_channel_count(image) * bp_get_sample_size(image->sample);
}

BP_INLINE size_t bp_image_get_bytes(const BpImage *image)
{
    return bp_image_get_row_bytes(image) * image->height;
}
