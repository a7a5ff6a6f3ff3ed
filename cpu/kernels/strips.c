/* Converts rows of any format to floats and back, for the strip kernels. */
#include "engine/strips.h"

BP_INLINE void convert_samples(float *restrict values, const void *restrict samples, int count, int stride,
                               BpSample sample)
{
    for (ptrdiff_t i = 0; i < count; i++)
        values[i] = bp_load_sample(samples, i * stride, sample);
}

#define CONVERT_IF_FORMAT_MATCHES(type, channels, ...)                                                       \
    if (row.sample == (type) && row.stride == (channels))                                                    \
        convert_samples(values,                                                                              \
                        (const char *)row.samples + (ptrdiff_t)from * (channels) * bp_get_sample_size(type), \
                        to - from, channels, type);

void bp_row_load(float *values, BpRow row, int from, int to)
{
    BP_FORMATS(CONVERT_IF_FORMAT_MATCHES, )
}

void bp_strip_load(float *values, BpRow row, int left, int margin)
{
    int first = left - margin, from = bp_max(-first, 0), to = bp_min(row.width - first, BP_SPAN(margin));
    bp_row_load(values + from, row, first + from, first + to);
    float head = values[from], tail = values[to - 1];
    for (int i = 0; i < from; i++)
        values[i] = head;
    for (int i = to; i < BP_SPAN(margin); i++)
        values[i] = tail;
}

BP_INLINE void store_as(const BpImage *image, int left, int y, const float *restrict values, BpSample sample)
{
    void *restrict samples = (char *)image->pixels + ((size_t)y * image->width + left) * bp_get_sample_size(sample);
    /* The hardware prefetcher does not predict stores that go down a strip, so each row would stall. */
    bp_strip_prefetch((BpRow){(char *)samples + (size_t)image->width * bp_get_sample_size(sample), 0, 1, sample},
                      0);
    for (int i = 0, count = bp_min(image->width - left, BP_STRIP_WIDTH); i < count; i++)
        bp_store_sample(samples, i, sample, values[i]);
}

void bp_strip_store(const BpImage *image, int left, int y, const float *values)
{
    if (image->sample == BP_U8)
        store_as(image, left, y, values, BP_U8);
    else if (image->sample == BP_U16)
        store_as(image, left, y, values, BP_U16);
    else if (image->sample == BP_U32)
        store_as(image, left, y, values, BP_U32);
    else
        store_as(image, left, y, values, BP_F32);
}
