/* The kernels of the median. They accept images of up to four channels, and handle samples as words: 32-bit
 * integers use the specialisation for floats. Networks and histograms are fast but ignore missing samples;
 * bp_select_columns() is general, and recomputes the tiles that have any. */
#pragma once

#include "engine/atomics.h"
#include "filters/median/window.h"

#define BP_MAX_MEDIAN_CHANNELS 4

BP_DEVICE uint32_t bp_load_word(const void *samples, size_t index, BpSample sample)
{
    return sample == BP_U8    ? ((const uint8_t *)samples)[index]
           : sample == BP_U16 ? ((const uint16_t *)samples)[index]
                              : ((const uint32_t *)samples)[index];
}

BP_DEVICE void bp_store_word(void *samples, size_t index, BpSample sample, uint32_t word)
{
    if (sample == BP_U8)
        ((uint8_t *)samples)[index] = (uint8_t)word;
    else if (sample == BP_U16)
        ((uint16_t *)samples)[index] = (uint16_t)word;
    else
        ((uint32_t *)samples)[index] = word;
}

/* `at` gives the image's format. */
BP_DEVICE bool bp_sample_is_missing(const BpImage *image, BpKernelIndex at, size_t pixel, int channel)
{
    bool is_float = at.sample == BP_F32 && image->sample == BP_F32;
    uint32_t value = bp_load_word(image->pixels, pixel * at.channels + channel, at.sample);
    uint32_t alpha = bp_load_word(image->pixels, (pixel + 1) * at.channels - 1, at.sample);
    bool is_transparent = is_float ? ((int32_t)alpha <= 0) | !bp_bits_are_finite(alpha) : alpha == 0;
    return (image->has_alpha & is_transparent) | (is_float & !bp_bits_are_finite(value));
}

typedef struct {
    BpImage source;
    void *result;
    BpWindowOutline outline;
    int rank; /* in a window with nothing missing */
} BpRankSelection;

/* Its grid has a cell for each sample. */
struct bp_select_by_network_args {
    BpRankSelection selection;
    int *has_non_finite; /* set on a NaN or an infinity, which saves a separate pass */
};

/* For 8-bit samples. Its grid has a plane for each colour. */
struct bp_select_by_histogram_args {
    BpRankSelection selection;
};

/* Flags for a block of BP_RUN_LENGTH x BP_RUN_LENGTH pixels. */
typedef struct {
    int has_missing, has_present;
} BpBlockFlags;

struct bp_find_nodata_blocks_args {
    BpImage source;
    BpBlockFlags *blocks;
};

BP_DEVICE void bp_find_nodata_blocks_at(const struct bp_find_nodata_blocks_args *args, BpKernelIndex at)
{
    const BpImage *source = &args->source;
    int missing_count = 0, left = at.x * BP_RUN_LENGTH, count = bp_min(source->width - left, BP_RUN_LENGTH);
    for (int i = 0; i < count; i++) {
        BP_UNROLL
        for (int c = 0; c < at.channels; c++)
            missing_count += bp_sample_is_missing(source, at, (size_t)at.y * source->width + left + i, c);
    }
    BpBlockFlags *block = args->blocks + (at.y / BP_RUN_LENGTH * bp_div_up(source->width, BP_RUN_LENGTH) + at.x);
    if (missing_count > 0)
        bp_atomic_store(&block->has_missing, 1);
    if (missing_count < count * at.channels)
        bp_atomic_store(&block->has_present, 1);
}

/* Restores alpha, missing samples, and samples within the threshold of their median. An RGB pixel is restored only
 * if all its channels are within it, since a mix of old and new channels would be a new colour. */
struct bp_restore_samples_args {
    BpImage source;
    void *result;
    uint32_t min_step; /* for integers */
    float threshold;   /* for floats */
};

BP_DEVICE void bp_restore_samples_at(const struct bp_restore_samples_args *args, BpKernelIndex at)
{
    size_t pixel = (size_t)at.y * args->source.width + at.x;
    uint32_t original[BP_MAX_MEDIAN_CHANNELS], median[BP_MAX_MEDIAN_CHANNELS];
    bool is_preserved[BP_MAX_MEDIAN_CHANNELS], exceeds_threshold[BP_MAX_MEDIAN_CHANNELS],
        any_exceeds_threshold = false;
    BP_UNROLL
    for (int c = 0; c < at.channels; c++) {
        original[c] = bp_load_word(args->source.pixels, pixel * at.channels + c, at.sample);
        median[c] = bp_load_word(args->result, pixel * at.channels + c, at.sample);
        bool is_within_threshold =
            at.sample == BP_F32 && args->source.sample == BP_F32
                ? fabsf(bp_bits_to_float((int32_t)original[c]) - bp_bits_to_float((int32_t)median[c])) <
                      args->threshold
                : (original[c] > median[c] ? original[c] - median[c] : median[c] - original[c]) < args->min_step;
        is_preserved[c] = (c == args->source.colours) | bp_sample_is_missing(&args->source, at, pixel, c);
        exceeds_threshold[c] = !is_within_threshold & !is_preserved[c];
        any_exceeds_threshold |= exceeds_threshold[c];
    }
    const bool replaces_pixel = any_exceeds_threshold & (args->source.colours == 3);
    BP_UNROLL
    for (int c = 0; c < at.channels; c++)
        bp_store_word(args->result, pixel * at.channels + c, at.sample,
                      exceeds_threshold[c] | (replaces_pixel & !is_preserved[c]) ? median[c] : original[c]);
}

struct bp_copy_band_args {
    BpImage from, to;
    int source_channel, target_channel;
};

BP_DEVICE void bp_copy_band_at(const struct bp_copy_band_args *args, BpKernelIndex at)
{
    size_t pixel = (size_t)at.y * args->from.width + at.x;
    uint32_t word = bp_load_word(args->from.pixels,
                                 pixel * bp_image_get_channel_count(&args->from) + args->source_channel, at.sample);
    bp_store_word(args->to.pixels, pixel * bp_image_get_channel_count(&args->to) + args->target_channel, at.sample,
                  word);
}
