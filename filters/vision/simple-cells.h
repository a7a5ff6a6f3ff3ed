/* Simple cells: an odd and an even Gabor receptive field at each of four orientations.
 *
 * The fields at 0° and 90° are symmetric or antisymmetric in x and in y, and those at 45° and 135° mirror each
 * other. The eight fields therefore decompose into eight parts of pure symmetry, each applied to one quadrant of
 * sums and differences: 171 multiplications instead of 648. */
#pragma once

#include "filters/common/bank-kernels.h"

#define BP_CELL_ORIENTATION_COUNT 4
#define BP_FIELD_RADIUS 4
#define BP_FIELD_SIDE (2 * BP_FIELD_RADIUS + 1)
#define BP_FIELD_COUNT (2 * BP_CELL_ORIENTATION_COUNT) /* field 2 * orientation is odd, and the next one even */

/* Named by the orientation, and by the symmetry (even or odd) in x and in y. */
enum { BP_0_EO, BP_0_EE, BP_90_OE, BP_90_EE, BP_45_EO, BP_45_OE, BP_45_EE, BP_45_OO, BP_FIELD_PART_COUNT };

typedef struct {
    float taps[BP_FIELD_RADIUS + 1][BP_FIELD_RADIUS + 1][BP_FIELD_PART_COUNT];
} BpFoldedBank;

/* Accumulates into `parts` the rows `dy` above and below a cell. Each row holds BP_FIELD_SIDE values. */
BP_DEVICE void bp_fold_rows(float parts[BP_FIELD_PART_COUNT], const BpFoldedBank *bank, int dy, const float *above,
                            const float *below)
{
    BP_UNROLL
    for (int dx = 0; dx <= BP_FIELD_RADIUS; dx++) {
        const float *taps = bank->taps[dy][dx];
        int left = BP_FIELD_RADIUS - dx, right = BP_FIELD_RADIUS + dx;
        float left_sum = dy ? below[left] + above[left] : below[left], left_difference = below[left] - above[left];
        float right_sum = dy ? below[right] + above[right] : below[right],
              right_difference = below[right] - above[right];
        float ee = dx ? right_sum + left_sum : right_sum,
              eo = dx ? right_difference + left_difference : right_difference;
        parts[BP_0_EE] = bp_fma(taps[BP_0_EE], ee, parts[BP_0_EE]);
        parts[BP_90_EE] = bp_fma(taps[BP_90_EE], ee, parts[BP_90_EE]);
        parts[BP_45_EE] = bp_fma(taps[BP_45_EE], ee, parts[BP_45_EE]);
        if (dy) {
            parts[BP_0_EO] = bp_fma(taps[BP_0_EO], eo, parts[BP_0_EO]);
            parts[BP_45_EO] = bp_fma(taps[BP_45_EO], eo, parts[BP_45_EO]);
        }
        if (dx) {
            parts[BP_90_OE] = bp_fma(taps[BP_90_OE], right_sum - left_sum, parts[BP_90_OE]);
            parts[BP_45_OE] = bp_fma(taps[BP_45_OE], right_sum - left_sum, parts[BP_45_OE]);
        }
        if (dx && dy)
            parts[BP_45_OO] = bp_fma(taps[BP_45_OO], right_difference - left_difference, parts[BP_45_OO]);
    }
}

BP_DEVICE void bp_unfold_responses(const float parts[BP_FIELD_PART_COUNT], float responses[BP_FIELD_COUNT])
{
    responses[0] = parts[BP_0_EO];
    responses[1] = parts[BP_0_EE];
    responses[2] = parts[BP_45_OE] + parts[BP_45_EO];
    responses[3] = parts[BP_45_EE] + parts[BP_45_OO];
    responses[4] = parts[BP_90_OE];
    responses[5] = parts[BP_90_EE];
    responses[6] = parts[BP_45_OE] - parts[BP_45_EO];
    responses[7] = parts[BP_45_EE] - parts[BP_45_OO];
}

/* The cell ignores polarity and saturates: 3 |r| / (|r| + 0.03) - 0.6. */
BP_DEVICE float bp_activate_simple_cell(float response)
{
    return bp_fma(-.09f, 1 / (fabsf(response) + .03f), 2.4f);
}

#ifndef __CUDACC__
BpBank bp_get_simple_cell_bank(void);
BpFoldedBank bp_fold_bank(BpBank bank);
#endif
