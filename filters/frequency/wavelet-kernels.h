/* Computes the taps of Gabor kernels. A long wavelength has millions. */
#pragma once

#include "engine/kernel.h"

/* The plane indices in `kernels`. */
enum { BP_WAVELET_EVEN, BP_WAVELET_ODD, BP_WAVELET_ENVELOPE, BP_WAVELET_PLANE_COUNT };

/* How a one-pixel step along one axis changes the wavelet's coordinates and phase. */
typedef struct {
    int radius;
    float along, across;  /* in sigmas, parallel and perpendicular to the wave vector */
    const float *phasors; /* a cosine and a sine for each offset from -radius to radius */
} BpWaveletAxis;

struct bp_make_wavelet_args {
    BpPlanes kernels;
    BpWaveletAxis x, y;
    float gain;
};

typedef struct {
    int first, last, step;
} BpTapOffsets;

/* Returns the offsets that map to `tap`. A folded kernel's last tap aliases its first, and stays zero. */
BP_DEVICE BpTapOffsets bp_get_tap_offsets(int tap, int side, int radius)
{
    const bool is_folded = radius > side / 2;
    const int period = side - is_folded;
    BpTapOffsets offsets = {(tap - side / 2 + radius) % period - radius, tap < period ? radius : -radius - 1,
                            period};
    return offsets;
}

BP_DEVICE void bp_make_wavelet_at(const struct bp_make_wavelet_args *args, BpKernelIndex at)
{
    const BpTapOffsets xs = bp_get_tap_offsets(at.x, args->kernels.width, args->x.radius);
    const BpTapOffsets ys = bp_get_tap_offsets(at.y, args->kernels.height, args->y.radius);
    float even = 0, odd = 0, envelope_sum = 0;
    for (int y = ys.first; y <= ys.last; y += ys.step)
        for (int x = xs.first; x <= xs.last; x += xs.step) {
            float along = (float)x * args->x.along + (float)y * args->y.along;
            float across = (float)x * args->x.across + (float)y * args->y.across;
            float square = bp_minf(along * along + across * across, 80); /* denormals are slow */
            float envelope = args->gain * bp_exp2(-BP_LOG2_E / 2 * square);
            const float *a = args->x.phasors + 2 * (ptrdiff_t)(args->x.radius + x);
            const float *b = args->y.phasors + 2 * (ptrdiff_t)(args->y.radius + y);
            even += envelope * (a[0] * b[0] - a[1] * b[1]);
            odd += envelope * (a[0] * b[1] + a[1] * b[0]);
            envelope_sum += envelope;
        }
    bp_planes_get_row(args->kernels, BP_WAVELET_EVEN, at.y)[at.x] = even;
    bp_planes_get_row(args->kernels, BP_WAVELET_ODD, at.y)[at.x] = odd;
    bp_planes_get_row(args->kernels, BP_WAVELET_ENVELOPE, at.y)[at.x] = envelope_sum;
}

/* Its grid has a cell for each row of each plane. */
struct bp_sum_rows_args {
    BpPlanes planes;
    double *sums;
};

BP_DEVICE void bp_sum_rows_at(const struct bp_sum_rows_args *args, BpKernelIndex at)
{
    const float *row = bp_planes_get_row(args->planes, at.y, at.x);
    double sum = 0;
    for (int x = 0; x < args->planes.width; x++)
        sum += row[x];
    args->sums[at.y * args->planes.height + at.x] = sum;
}

struct bp_remove_wavelet_dc_args {
    BpPlanes kernels;
    float dc_ratio; /* the even kernel's sum over the envelope's */
};

BP_DEVICE void bp_remove_wavelet_dc_at(const struct bp_remove_wavelet_dc_args *args, BpKernelIndex at)
{
    bp_planes_get_row(args->kernels, BP_WAVELET_EVEN, at.y)[at.x] -=
        args->dc_ratio * bp_planes_get_row(args->kernels, BP_WAVELET_ENVELOPE, at.y)[at.x];
}
