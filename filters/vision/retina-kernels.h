/* The retina: opponent colours and local contrast, at every scale. */
#pragma once

#include "filters/common/binomial.h"

/* Three planes of type 2 cells, then one of type 1 cells. */
enum { BP_LUMINANCE, BP_RED_GREEN, BP_BLUE_YELLOW, BP_CONTRAST, BP_RETINA_PLANE_COUNT };

BP_DEVICE float bp_decode_srgb(float srgb)
{
    const float knee = .04045f;
    float power_segment = bp_pow((bp_maxf(srgb, knee) + .055f) * (1 / 1.055f), 2.4f);
    return srgb < knee ? srgb * (1 / 12.92f) : power_segment;
}

BP_DEVICE float bp_compute_cone_response(const float linear_rgb[3], float red, float green, float blue)
{
    float absorbed = bp_fma(red, linear_rgb[0], bp_fma(green, linear_rgb[1], blue * linear_rgb[2]));
    return bp_pow(bp_maxf(absorbed, 0) + .002f, 1.f / 3);
}

struct bp_compute_type2_cells_args {
    BpPlanes planes; /* sRGB on entry */
};

BP_DEVICE void bp_compute_type2_cells_at(const struct bp_compute_type2_cells_args *args, BpKernelIndex at)
{
    float linear_rgb[3];
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        linear_rgb[c] = bp_decode_srgb(bp_planes_get_row(args->planes, c, at.y)[at.x]);
    float l = bp_compute_cone_response(linear_rgb, .4122f, .5363f, .0515f);
    float m = bp_compute_cone_response(linear_rgb, .2119f, .6807f, .1074f);
    float s = bp_compute_cone_response(linear_rgb, .0883f, .2817f, .6300f);
    bp_planes_get_row(args->planes, BP_LUMINANCE, at.y)[at.x] = .5f * (l + m);
    bp_planes_get_row(args->planes, BP_RED_GREEN, at.y)[at.x] = 4 * (l - m);
    bp_planes_get_row(args->planes, BP_BLUE_YELLOW, at.y)[at.x] = 2 * s - (l + m);
}

#define BP_MAX_MODEL_PADDING 48

/* Copies `window` from (left, top) of `source`, with up to BP_MAX_MODEL_PADDING pixels of reflection padding. */
struct bp_pad_window_args {
    BpPlanes source, window;
    int left, top;
};

BP_DEVICE void bp_pad_window_at(const struct bp_pad_window_args *args, BpKernelIndex at)
{
    const float *row = bp_planes_get_row(args->source, at.z, bp_reflect(args->top + at.y, args->source.height));
    int x = args->left + at.x;
    bp_planes_get_row(args->window, at.z, at.y)[at.x] = row[at.inner ? x : bp_reflect(x, args->source.width)];
}

struct bp_downsample_2x_args {
    BpPlanes fine, coarse;
};

BP_DEVICE float bp_sum_binomial_1331(const float values[4])
{
    return bp_fma(3, values[1] + values[2], values[0] + values[3]);
}

/* A 1-2-1 blur followed by 2x2 average pooling. */
BP_DEVICE void bp_downsample_2x_at(const struct bp_downsample_2x_args *args, BpKernelIndex at)
{
    float sums[4];
    BP_UNROLL
    for (int i = 0; i < 4; i++) {
        const float *row =
            bp_planes_get_row(args->fine, at.z, bp_clamp(2 * at.y + i - 1, 0, args->fine.height - 1));
        float values[4];
        BP_UNROLL
        for (int k = 0; k < 4; k++)
            values[k] = row[bp_clamp_x(at, at.x + k - 1, args->fine.width)];
        sums[i] = bp_sum_binomial_1331(values);
    }
    bp_planes_get_row(args->coarse, at.z, at.y)[at.x] = bp_sum_binomial_1331(sums) * (1.f / 64);
}

struct bp_subtract_surround_args {
    BpPlanes luminance, difference;
};

BP_DEVICE void bp_subtract_surround_at(const struct bp_subtract_surround_args *args, BpKernelIndex at)
{
    float centre = bp_planes_get_row(args->luminance, 0, at.y)[at.x];
    bp_planes_get_row(args->difference, 0, at.y)[at.x] = centre - bp_blur_binomial(args->luminance, at, 4, false);
}

struct bp_compute_type1_cells_args {
    BpPlanes difference, retina;
};

/* The centre-surround difference, normalised by the local contrast. */
BP_DEVICE void bp_compute_type1_cells_at(const struct bp_compute_type1_cells_args *args, BpKernelIndex at)
{
    float difference = bp_planes_get_row(args->difference, 0, at.y)[at.x];
    float local_contrast = bp_blur_binomial(args->difference, at, 2, true);
    bp_planes_get_row(args->retina, BP_CONTRAST, at.y)[at.x] = .1f * difference / (.02f + local_contrast);
}

struct bp_smooth_strength_args {
    BpPlanes input, output;
};

BP_DEVICE void bp_smooth_strength_at(const struct bp_smooth_strength_args *args, BpKernelIndex at)
{
    bp_planes_get_row(args->output, 0, at.y)[at.x] = bp_blur_binomial(args->input, at, 1, false);
}
