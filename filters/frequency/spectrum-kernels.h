/* Expands half spectra to full, centred ones. The grids have a cell for each complex number of the half. */
#pragma once

#include "engine/samples.h"

typedef enum { BP_SPECTRUM_MAGNITUDE, BP_SPECTRUM_PHASE, BP_SPECTRUM_REAL, BP_SPECTRUM_IMAGINARY } BpSpectrumPart;

typedef struct {
    float real, imaginary;
} BpComplex;

BP_DEVICE BpComplex bp_load_complex(BpPlanes spectra, int plane, int x, int y)
{
    const float *pair = bp_planes_get_row(spectra, plane, y) + 2 * (ptrdiff_t)x;
    BpComplex number = {pair[0], pair[1]};
    return number;
}

BP_DEVICE BpComplex bp_complex_multiply(BpComplex a, BpComplex b)
{
    BpComplex product = {bp_fma(a.real, b.real, -a.imaginary * b.imaginary),
                         bp_fma(a.real, b.imaginary, a.imaginary * b.real)};
    return product;
}

/* The jump from the first to the last pixel of each row, or of each column. */
struct bp_measure_border_jumps_args {
    BpPlanes planes, jumps;
    size_t stride, end_offset; /* from one jump to the next, and from its first pixel to its last */
};

BP_DEVICE void bp_measure_border_jumps_at(const struct bp_measure_border_jumps_args *args, BpKernelIndex at)
{
    const float *start = bp_planes_get_row(args->planes, at.z, 0) + at.x * args->stride;
    bp_planes_get_row(args->jumps, at.z, 0)[at.x] = start[args->end_offset] - start[0];
}

typedef struct {
    BpPlanes jumps;    /* their half spectra */
    BpPlanes twiddles; /* 1 - exp(2πi k / n) for each frequency along the border */
} BpBorderJumps;

/* Subtracts the smoothest image with the same border jumps: Moisan's periodic plus smooth decomposition. */
struct bp_remove_smooth_component_args {
    BpPlanes spectra;
    BpBorderJumps horizontal, vertical;
};

BP_DEVICE void bp_remove_smooth_component_at(const struct bp_remove_smooth_component_args *args, BpKernelIndex at)
{
    int row = bp_min(at.y, args->spectra.height - at.y);
    BpComplex twiddle_x = bp_load_complex(args->horizontal.twiddles, 0, at.x, 0);
    BpComplex twiddle_y = bp_load_complex(args->vertical.twiddles, 0, at.y, 0);
    BpComplex jump = bp_load_complex(args->vertical.jumps, at.z, row, 0);
    jump.imaginary *= row == at.y ? 1.f : -1.f;
    BpComplex left_right = bp_complex_multiply(jump, twiddle_x);
    BpComplex top_bottom = bp_complex_multiply(bp_load_complex(args->horizontal.jumps, at.z, at.x, 0), twiddle_y);
    float gain = .5f / bp_maxf(twiddle_x.real + twiddle_y.real, FLT_MIN);
    float *pair = bp_planes_get_row(args->spectra, at.z, at.y) + 2 * (ptrdiff_t)at.x;
    pair[0] = bp_fma(left_right.real + top_bottom.real, gain, pair[0]);
    pair[1] = bp_fma(left_right.imaginary + top_bottom.imaginary, gain, pair[1]);
}

/* Avoids squaring the components, which could overflow. */
BP_DEVICE float bp_complex_abs(BpComplex number)
{
    float real = fabsf(number.real), imaginary = fabsf(number.imaginary), larger = bp_maxf(real, imaginary);
    float ratio = bp_minf(real, imaginary) / bp_maxf(larger, FLT_MIN);
    return larger * bp_sqrt(bp_fma(ratio, ratio, 1));
}

BP_DEVICE float bp_get_spectrum_part(BpComplex number, BpSpectrumPart part)
{
    if (part == BP_SPECTRUM_MAGNITUDE)
        return bp_complex_abs(number);
    if (part == BP_SPECTRUM_PHASE)
        return bp_atan2(number.imaginary, number.real);
    return part == BP_SPECTRUM_REAL ? number.real : number.imaginary;
}

/* Writes zero + value at the cell's frequency, and the same for the conjugate at the opposite frequency. */
BP_DEVICE void bp_store_conjugate_pair(void *plane, int width, int height, BpKernelIndex at, BpSpectrumPart part,
                                       float zero, float value)
{
    size_t row = (height / 2 + at.y) % height, opposite_row = (height / 2 + height - at.y) % height;
    float sign = part == BP_SPECTRUM_PHASE || part == BP_SPECTRUM_IMAGINARY ? -1.f : 1.f;
    if (at.inner || width / 2 + at.x < width)
        bp_store_sample(plane, row * width + width / 2 + at.x, at.sample, zero + value);
    if (at.inner || at.x > 0)
        bp_store_sample(plane, opposite_row * width + width / 2 - at.x, at.sample, bp_fma(sign, value, zero));
}

struct bp_expand_spectrum_data_args {
    BpPlanes spectra, result;
    BpSpectrumPart part;
};

BP_DEVICE void bp_expand_spectrum_data_at(const struct bp_expand_spectrum_data_args *args, BpKernelIndex at)
{
    at.sample = BP_F32;
    bp_store_conjugate_pair(bp_planes_get_row(args->result, at.z, 0), args->result.width, args->result.height, at,
                            args->part, 0,
                            bp_get_spectrum_part(bp_load_complex(args->spectra, at.z, at.x, at.y), args->part));
}

/* At each frequency, plane 0 takes the value of plane `other` if its magnitude is larger. */
struct bp_select_max_magnitude_args {
    BpPlanes spectra;
    int other;
};

BP_DEVICE void bp_select_max_magnitude_at(const struct bp_select_max_magnitude_args *args, BpKernelIndex at)
{
    BpComplex current = bp_load_complex(args->spectra, 0, at.x, at.y);
    BpComplex other = bp_load_complex(args->spectra, args->other, at.x, at.y);
    bool is_larger = bp_complex_abs(other) > bp_complex_abs(current);
    float *pair = bp_planes_get_row(args->spectra, 0, at.y) + 2 * (ptrdiff_t)at.x;
    pair[0] = is_larger ? other.real : current.real;
    pair[1] = is_larger ? other.imaginary : current.imaginary;
}

/* Phase is linear, and the other parts are log(1 + dynamic_range * value / peak) / log(1 + dynamic_range). */
struct bp_expand_spectrum_display_args {
    BpPlanes spectrum;
    BpImage result;
    BpSpectrumPart part;
    const int *peak;
    float dynamic_range;
};

BP_DEVICE void bp_expand_spectrum_display_at(const struct bp_expand_spectrum_display_args *args, BpKernelIndex at)
{
    float value = bp_get_spectrum_part(bp_load_complex(args->spectrum, 0, at.x, at.y), args->part);
    float scale = args->dynamic_range / bp_maxf(bp_bits_to_float(*args->peak), 1e-30f);
    float normalised =
        args->part == BP_SPECTRUM_PHASE
            ? value * .318309886f
            : copysignf(bp_log2(bp_fma(fabsf(value), scale, 1)) * (1 / bp_log2(1 + args->dynamic_range)), value);
    float white = bp_get_full_scale(at.sample), zero = args->part == BP_SPECTRUM_MAGNITUDE ? 0 : white / 2;
    bp_store_conjugate_pair(args->result.pixels, args->result.width, args->result.height, at, args->part, zero,
                            bp_clampf(normalised, -1, 1) * (white - zero));
}
