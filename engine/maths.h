/* Arithmetic that gives the same bits on the GPU and on every CPU with fused multiply-add. The libraries' exp and
 * pow differ between devices by an ULP, which is enough to change the order in which regions merge. */
#pragma once

#include "engine/portable.h"

#include <float.h>
#include <string.h>

BP_DEVICE float bp_fma(float a, float b, float c)
{
#if defined(__CUDACC__) || defined(__FP_FAST_FMAF)
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* The arguments must not be NaN. Each device gets the form that is one instruction there. */
#ifdef __CUDACC__
#define bp_minf fminf
#define bp_maxf fmaxf
#else
BP_DEVICE float bp_minf(float a, float b)
{
    return a < b ? a : b;
}

BP_DEVICE float bp_maxf(float a, float b)
{
    return a > b ? a : b;
}
#endif

BP_DEVICE float bp_clampf(float value, float low, float high)
{
    return bp_minf(bp_maxf(value, low), high);
}

BP_DEVICE float bp_lerp(float from, float to, float fraction)
{
    return bp_fma(to - from, fraction, from);
}

/* The GPU's own square root spends half its time on checks for tiny and negative numbers. Without them it rounds
 * the same, and below 1e-30 gives about zero. */
BP_DEVICE float bp_sqrt(float x)
{
#ifdef __CUDACC__
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(x, 1e-30f)));
    float root = x * inverse;
    return fmaf(fmaf(-root, root, x), .5f * inverse, root);
#else
    return sqrtf(x);
#endif
}

BP_DEVICE bool bp_is_finite(float value)
{
    return fabsf(value) <= FLT_MAX;
}

BP_DEVICE int32_t bp_float_to_bits(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BP_DEVICE float bp_bits_to_float(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define BP_LOG2_E 1.44269504f
#define BP_MANTISSA_UNIT (1 << 23)

/* For -120 < x < 120: a Taylor series around the nearest integer. */
BP_DEVICE float bp_exp2(float x)
{
    int exponent = (int)(x + 128.5f) - 128;
    float t = (x - (float)exponent) * (1 / BP_LOG2_E);
    float sum = bp_fma(t, 1.f / 720, 1.f / 120);
    sum = bp_fma(t, bp_fma(t, sum, 1.f / 24), 1.f / 6);
    sum = bp_fma(t, bp_fma(t, bp_fma(t, sum, .5f), 1), 1);
    return bp_bits_to_float(bp_float_to_bits(sum) + exponent * BP_MANTISSA_UNIT);
}

/* The logarithm of 2^exponent a / b, where a and b are close: the series of artanh. */
BP_DEVICE float bp_log2_scaled_ratio(int exponent, float a, float b)
{
    float s = (a - b) / (a + b), square = s * s;
    float sum = bp_fma(square, bp_fma(square, bp_fma(square, 1.f / 7, 1.f / 5), 1.f / 3), 1);
    return bp_fma(s * sum, 2 * BP_LOG2_E, (float)exponent);
}

/* For normal x > 0. */
BP_DEVICE float bp_log2(float x)
{
    int exponent = (bp_float_to_bits(x) - bp_float_to_bits(.70710678f)) >> 23;
    return bp_log2_scaled_ratio(exponent, bp_bits_to_float(bp_float_to_bits(x) - exponent * BP_MANTISSA_UNIT), 1);
}

/* For normal a >= b > 0, without dividing them. */
BP_DEVICE float bp_log2_ratio(float a, float b)
{
    int exponent = (bp_float_to_bits(a) - bp_float_to_bits(b) + BP_MANTISSA_UNIT / 2) >> 23;
    return bp_log2_scaled_ratio(exponent, bp_bits_to_float(bp_float_to_bits(a) - exponent * BP_MANTISSA_UNIT), b);
}

BP_DEVICE float bp_pow(float base, float exponent)
{
    return bp_exp2(bp_log2(base) * exponent);
}

/* A Taylor series, on an angle reduced to within 22.5° of a multiple of 45°. */
BP_DEVICE float bp_atan2(float y, float x)
{
    const float quarter_pi = .785398163f;
    float small = bp_minf(fabsf(x), fabsf(y)), large = bp_maxf(bp_maxf(fabsf(x), fabsf(y)), FLT_MIN);
    bool is_diagonal = small > .41421356f * large;
    float t = (is_diagonal ? small - large : small) / (is_diagonal ? small + large : large), sum = 0;
    BP_UNROLL
    for (int power = 15; power > 0; power -= 2)
        sum = bp_fma(sum, -t * t, 1 / (float)power);
    float angle = bp_fma(sum, t, is_diagonal ? quarter_pi : 0);
    angle = fabsf(y) > fabsf(x) ? 2 * quarter_pi - angle : angle;
    angle = x < 0 ? 4 * quarter_pi - angle : angle;
    return y < 0 ? -angle : angle;
}

/* SplitMix64's finaliser: each bit of the input flips half of the output. */
BP_INLINE uint64_t bp_hash64(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}
