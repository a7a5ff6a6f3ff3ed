/* With an isotropic envelope, a Gabor kernel is separable into a complex column and a complex row. */
#pragma once

#include "engine/strips.h"

/* The maximum radius, and the minimum width and height of the image. */
#define BP_MAX_FACTOR_RADIUS 64

/* A block's sums fit in registers, and a strip's rows share their input in the L1 cache. */
#define BP_GABOR_BLOCK_COLUMNS (BP_STRIP_WIDTH / 4)
#define BP_GABOR_STRIP_ROWS 8

typedef enum { BP_GABOR_ENERGY, BP_GABOR_EVEN, BP_GABOR_ODD } BpGaborPart;

/* The taps of a row or a column, from the centre outwards. The centre tap is halved, as it is paired with itself.
 */
typedef struct {
    int radius;
    float even[BP_MAX_FACTOR_RADIUS + 1], odd[BP_MAX_FACTOR_RADIUS + 1], envelope[BP_MAX_FACTOR_RADIUS + 1];
} BpGaborFactor;

struct bp_separable_gabor_args {
    BpPlanes planes, responses;
    BpGaborFactor column, row;
    BpGaborPart part;
    bool removes_dc;
    float dc_ratio; /* the even kernel's sum over the envelope's, for DC removal */
};

/* One row after the vertical pass, starting BP_MAX_FACTOR_RADIUS to the left of the strip. */
typedef struct {
    float even[BP_STRIP_WIDTH + 2 * BP_MAX_FACTOR_RADIUS], odd[BP_STRIP_WIDTH + 2 * BP_MAX_FACTOR_RADIUS],
        envelope[BP_STRIP_WIDTH + 2 * BP_MAX_FACTOR_RADIUS];
} BpGaborRow;

/* With `removes_dc`, only differences from `offset` are filtered, so that a constant image gives exactly zero. */
BP_DEVICE void bp_gabor_filter_columns(BpGaborRow *sums, int index, const BpGaborFactor *column,
                                       const float *const *centre_row, int left, float offset, bool removes_dc)
{
    float even[BP_GABOR_BLOCK_COLUMNS] = {0}, odd[BP_GABOR_BLOCK_COLUMNS] = {0},
          envelope[BP_GABOR_BLOCK_COLUMNS] = {0};
    for (int k = 0; k <= column->radius; k++) {
        const float *above = centre_row[-k] + left, *below = centre_row[k] + left;
        BP_FOR_EACH_COLUMN (i, BP_GABOR_BLOCK_COLUMNS) {
            float pair = removes_dc ? below[i] + above[i] - 2 * offset : below[i] + above[i];
            even[i] = bp_fma(column->even[k], pair, even[i]);
            odd[i] = bp_fma(column->odd[k], below[i] - above[i], odd[i]);
            envelope[i] = removes_dc ? bp_fma(column->envelope[k], pair, envelope[i]) : 0;
        }
    }
    BP_FOR_EACH_COLUMN (i, BP_GABOR_BLOCK_COLUMNS) {
        sums->even[index + i] = even[i];
        sums->odd[index + i] = odd[i];
        sums->envelope[index + i] = envelope[i];
    }
}

/* Values more than `radius` outside the image are arbitrary. */
BP_DEVICE void bp_gabor_mirror_border(BpGaborRow *sums, BpKernelIndex at, int width, int radius, int from, int to)
{
    for (int x = from; x < to; x++) {
        int index = BP_MAX_FACTOR_RADIUS + x - at.x;
        int mirrored = index + bp_mirror(bp_min(x, width + radius - 1), width) - x;
        sums->even[index] = sums->even[mirrored];
        sums->odd[index] = sums->odd[mirrored];
        sums->envelope[index] = sums->envelope[mirrored];
    }
}

BP_DEVICE void bp_gabor_filter_row(float *response, const BpGaborRow *sums,
                                   const struct bp_separable_gabor_args *args, BpKernelIndex at, int left,
                                   bool removes_dc)
{
    const BpGaborFactor *row = &args->row;
    const int centre = BP_MAX_FACTOR_RADIUS + left - at.x;
    const float *real = sums->even + centre, *imaginary = sums->odd + centre, *blurred = sums->envelope + centre;
    float even[BP_GABOR_BLOCK_COLUMNS] = {0}, odd[BP_GABOR_BLOCK_COLUMNS] = {0};
    for (ptrdiff_t k = 0; k <= row->radius; k++)
        BP_FOR_EACH_COLUMN (i, BP_GABOR_BLOCK_COLUMNS) {
            even[i] = bp_fma(row->even[k], real[i + k] + real[i - k],
                             bp_fma(row->odd[k], imaginary[i - k] - imaginary[i + k], even[i]));
            odd[i] = bp_fma(row->even[k], imaginary[i + k] + imaginary[i - k],
                            bp_fma(row->odd[k], real[i + k] - real[i - k], odd[i]));
            if (removes_dc)
                even[i] = bp_fma(-args->dc_ratio * row->envelope[k], blurred[i + k] + blurred[i - k], even[i]);
        }

    BP_FOR_EACH_COLUMN (i, BP_GABOR_BLOCK_COLUMNS)
        response[left - at.x + i] = args->part == BP_GABOR_EVEN ? even[i]
                                    : args->part == BP_GABOR_ODD
                                        ? odd[i]
                                        : bp_sqrt(bp_fma(even[i], even[i], odd[i] * odd[i]));
}

BP_DEVICE void bp_gabor_finish_row(BpGaborRow *sums, const struct bp_separable_gabor_args *args, BpKernelIndex at,
                                   int y, bool removes_dc)
{
    const int width = args->planes.width, radius = args->row.radius;
    bp_gabor_mirror_border(sums, at, width, radius, at.x - radius, 0);
    bp_gabor_mirror_border(sums, at, width, radius, width, at.x + BP_STRIP_WIDTH + radius);
    float response[BP_STRIP_WIDTH];
    for (int x = at.x; x < at.x + BP_STRIP_WIDTH; x += BP_GABOR_BLOCK_COLUMNS)
        bp_gabor_filter_row(response, sums, args, at, x, removes_dc);
    BpImage result = {width, args->planes.height, 1, false, BP_F32, bp_planes_get_row(args->responses, at.z, 0)};
    bp_strip_store(&result, at.x, y, response);
}

/* The last block of columns is moved back to fit. */
BP_DEVICE void bp_gabor_filter_strip(const struct bp_separable_gabor_args *args, BpKernelIndex at, bool removes_dc)
{
    const BpPlanes planes = args->planes;
    const int count = bp_min(BP_GABOR_STRIP_ROWS, planes.height - at.y), column_radius = args->column.radius;
    const int from = bp_max(at.x - args->row.radius, 0),
              to = bp_min(at.x + BP_STRIP_WIDTH + args->row.radius, planes.width);
    const float offset = bp_planes_get_row(planes, at.z, at.y)[at.x],
                *rows[2 * (BP_MAX_FACTOR_RADIUS + BP_GABOR_STRIP_ROWS)];
    for (int i = 0; i < 2 * (column_radius + BP_GABOR_STRIP_ROWS); i++)
        rows[i] = bp_planes_get_row(planes, at.z, bp_mirror(at.y - column_radius + i, planes.height));

    BpGaborRow sums[BP_GABOR_STRIP_ROWS];
    for (int x = from; x < to; x += BP_GABOR_BLOCK_COLUMNS) {
        int left = bp_min(x, to - BP_GABOR_BLOCK_COLUMNS);
        for (int i = 0; i < count; i++)
            bp_gabor_filter_columns(&sums[i], BP_MAX_FACTOR_RADIUS + left - at.x, &args->column,
                                    rows + column_radius + i, left, offset, removes_dc);
    }
    for (int i = 0; i < count; i++) {
        const BpRow prefetch_row = {rows[2 * column_radius + BP_GABOR_STRIP_ROWS + i], planes.width, 1, BP_F32};
        bp_strip_prefetch(prefetch_row, bp_max(to - BP_STRIP_WIDTH, 0));
        bp_gabor_finish_row(&sums[i], args, at, at.y + i, removes_dc);
    }
}

BP_DEVICE void bp_separable_gabor_at(const struct bp_separable_gabor_args *args, BpKernelIndex at)
{
    if (args->removes_dc)
        bp_gabor_filter_strip(args, at, true);
    else
        bp_gabor_filter_strip(args, at, false);
}
