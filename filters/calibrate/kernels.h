/* Converts a sensor's digital numbers (DN) to physical values. Every method is a subset of one pipeline: subtract
 * the dark level, divide by the span to white, apply gain and offset, and invert Planck's law. */
#pragma once

#include "engine/strips.h"

#define BP_CALIBRATE_ROWS 4

/* Indices of the DNs that mark a missing pixel: the file's or the user's nodata, a product's fill, and a product's
 * saturation marker. */
enum { BP_NODATA, BP_FILL, BP_OVERFLOW, BP_MISSING_DN_COUNT };

typedef struct {
    float missing[BP_MISSING_DN_COUNT]; /* NaN if unused */
    double gain, offset;                /* doubles, since floats would suffer cancellation near zero */
    float k1, k2;                       /* of a brightness temperature, or 0 */
} BpTransfer;

BP_DEVICE bool bp_is_valid_dn(const BpTransfer *transfer, float dn)
{
    return bp_is_finite(dn) & (dn != transfer->missing[BP_NODATA]) & (dn != transfer->missing[BP_FILL]) &
           (dn != transfer->missing[BP_OVERFLOW]);
}

BP_DEVICE float bp_apply_gain_and_offset(const BpTransfer *transfer, float dn)
{
    return (float)(transfer->gain * dn + transfer->offset);
}

BP_DEVICE float bp_compute_brightness_temperature(const BpTransfer *transfer, float radiance)
{
    float clamped = bp_maxf(radiance, 1e-30f);
    float kelvin = transfer->k2 * BP_LOG2_E / bp_log2_ratio(transfer->k1 + clamped, clamped);
    return radiance > 0 ? kelvin : NAN;
}

/* `area` samples in rows of `width`, of which the last may be short. */
struct bp_calibrate_args {
    const void *source;
    float *result;
    int width, area;
    BpTransfer transfer;
    BpPlanes dark, span; /* no values, one row for all, or a row for each */
};

BP_DEVICE BpRow bp_calibrate_get_row(const struct bp_calibrate_args *args, int y, BpSample sample)
{
    int first = y * args->width;
    BpRow row = {(const char *)args->source + (size_t)first * bp_get_sample_size(sample),
                 bp_min(args->width, args->area - first), 1, sample};
    return row;
}

BP_INLINE const float *bp_get_reference_row(BpPlanes reference, int y)
{
    return bp_planes_get_row(reference, 0, bp_min(y, reference.height - 1));
}

BP_DEVICE void bp_calibrate_strip(float *values, const struct bp_calibrate_args *args, int left, int y)
{
    const BpTransfer transfer = args->transfer;
    float scratch[BP_STRIP_WIDTH];
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        values[i] = bp_is_valid_dn(&transfer, values[i]) ? values[i] : NAN;
    if (args->dark.values) {
        const float *dark = bp_strip_get_view(scratch, bp_get_reference_row(args->dark, y), args->width, left);
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            values[i] -= dark[i];
    }
    if (args->span.values) {
        const float *span = bp_strip_get_view(scratch, bp_get_reference_row(args->span, y), args->width, left);
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            values[i] /= span[i];
    }
    BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
        values[i] = bp_apply_gain_and_offset(&transfer, values[i]);
    if (transfer.k1 > 0) {
        BP_FOR_EACH_COLUMN (i, BP_STRIP_WIDTH)
            values[i] = bp_compute_brightness_temperature(&transfer, values[i]);
    }
}

BP_DEVICE void bp_calibrate_at(const struct bp_calibrate_args *args, BpKernelIndex at)
{
    const int bottom = bp_min(at.y + BP_CALIBRATE_ROWS, bp_div_up(args->area - at.x, args->width));
    for (int y = at.y + 1; y < bottom; y++)
        bp_strip_prefetch(bp_calibrate_get_row(args, y, at.sample), at.x);
    for (int y = at.y; y < bottom; y++) {
        BpRow row = bp_calibrate_get_row(args, y, at.sample);
        BpImage result = {row.width, 1, 1, false, BP_F32, args->result + (size_t)y * args->width};
        float values[BP_STRIP_WIDTH];
        bp_strip_load(values, row, at.x, 0);
        bp_calibrate_strip(values, args, at.x, y);
        bp_strip_store(&result, at.x, 0, values);
    }
}
