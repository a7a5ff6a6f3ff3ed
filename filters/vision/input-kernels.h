/* Converts an image to the model's input: three planes of sRGB at the working size, with NaN for nodata. */
#pragma once

#include "engine/atomics.h"
#include "filters/common/samples.h"
#include "filters/common/scaling.h"

#define BP_INPUT_PLANE_COUNT 3

/* Maps a raw sample v to v * gain + offset. */
typedef struct {
    float gain, offset;
} BpExposure;

/* Wide gamuts and highlights exceed 0..1. Values beyond these limits would only saturate their neighbourhood. */
#define BP_MIN_INPUT_VALUE (-1)
#define BP_MAX_INPUT_VALUE 4

typedef struct {
    float sum[3], weight;
} BpWeightedMean;

BP_DEVICE void bp_weighted_mean_add(BpWeightedMean *mean, const float sum[3], float weight, float coverage)
{
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        mean->sum[c] = bp_fma(sum[c], coverage, mean->sum[c]);
    mean->weight = bp_fma(weight, coverage, mean->weight);
}

BP_DEVICE void bp_weighted_mean_store(BpWeightedMean mean, BpExposure exposure, BpPlanes planes, BpKernelIndex at)
{
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        bp_planes_get_row(planes, c, at.y)[at.x] =
            mean.weight > 0 ? bp_clampf(bp_fma(mean.sum[c] / mean.weight, exposure.gain, exposure.offset),
                                        BP_MIN_INPUT_VALUE, BP_MAX_INPUT_VALUE)
                            : NAN;
}

struct bp_downsample_input_args {
    BpImage source;
    BpPlanes planes;
    BpScaleFactor scale;
    BpExposure exposure;
    bool uses_alpha; /* read the alpha channel as a grey image */
};

BP_DEVICE void bp_downsample_input_at(const struct bp_downsample_input_args *args, BpKernelIndex at)
{
    BpSourceSpan columns = bp_get_source_span(at.x, args->scale.x), rows = bp_get_source_span(at.y, args->scale.y);
    BpWeightedMean mean = {{0, 0, 0}, 0};
    for (int y = rows.first; y <= rows.last; y++) {
        BpWeightedMean row = {{0, 0, 0}, 0};
        for (int x = columns.first; x <= columns.last; x++) {
            BpPixel pixel = bp_load_pixel(&args->source, at, x, y);
            float weight = bp_pixel_get_weight(pixel, at);
            if (bp_format_has_alpha(at) && args->uses_alpha) {
                pixel.colour[0] = pixel.colour[1] = pixel.colour[2] = weight;
                weight = pixel.is_finite;
            }
            BP_UNROLL
            for (int c = 0; c < 3 && at.sample == BP_F32; c++)
                pixel.colour[c] =
                    weight > 0 ? bp_clampf(bp_fma(pixel.colour[c], args->exposure.gain, args->exposure.offset),
                                           BP_MIN_INPUT_VALUE, BP_MAX_INPUT_VALUE)
                               : 0;
            bp_weighted_mean_add(&row, pixel.colour, 1, weight * bp_span_get_coverage(columns, x));
        }
        bp_weighted_mean_add(&mean, row.sum, row.weight, bp_span_get_coverage(rows, y));
    }
    const BpExposure identity = {1, 0};
    bp_weighted_mean_store(mean, at.sample == BP_F32 ? identity : args->exposure, args->planes, at);
}

typedef struct {
    BpUint64 digest;
    int has_nodata, has_contrast;
} BpModelInputStats;

struct bp_measure_input_args {
    BpPlanes planes;
    BpModelInputStats *stats;
};

BP_DEVICE void bp_measure_input_at(const struct bp_measure_input_args *args, BpKernelIndex at)
{
    const float min_contrast = 1e-4f; /* exceeds the rounding error of a mean */
    BpPlanes planes = args->planes;
    BpUint64 digest = 0;
    int has_nodata = 0, has_contrast = 0;
    for (int x = at.x * BP_RUN_LENGTH; x < bp_min((at.x + 1) * BP_RUN_LENGTH, planes.width); x++) {
        BP_UNROLL
        for (int plane = 0; plane < BP_INPUT_PLANE_COUNT; plane++) {
            BpUint64 index = ((BpUint64)at.y * planes.width + x) * BP_INPUT_PLANE_COUNT + plane;
            digest +=
                bp_hash64(index << 32 | (uint32_t)bp_float_to_bits(bp_planes_get_row(planes, plane, at.y)[x]));
        }
        has_nodata |= !bp_is_finite(bp_planes_get_row(planes, 0, at.y)[x]);
        has_contrast |= !(fabsf(bp_planes_get_row(planes, 0, at.y)[x] - planes.values[0]) <= min_contrast);
    }
    bp_atomic_add(&args->stats->digest, digest);
    if (has_nodata)
        bp_atomic_max(&args->stats->has_nodata, 1);
    if (has_contrast)
        bp_atomic_max(&args->stats->has_contrast, 1);
}

struct bp_merge_shape_strength_args {
    BpPlanes strength, shape_strength, opacity;
};

/* Attenuates the colour boundaries where the opacity is below 1/8. */
BP_DEVICE void bp_merge_shape_strength_at(const struct bp_merge_shape_strength_args *args, BpKernelIndex at)
{
    float *strength = bp_planes_get_row(args->strength, 0, at.y) + at.x;
    float visibility = bp_minf(8 * bp_planes_get_row(args->opacity, 0, at.y)[at.x], 1);
    *strength = bp_maxf(*strength * visibility, bp_planes_get_row(args->shape_strength, 0, at.y)[at.x]);
}
