/* Joint bilateral upsampling of the surfaces to the full size. A pixel blends the surfaces of the nine nearest
 * cells, weighted by colour similarity. A pixel similar to none of them, as in a thin line, is unchanged. */
#pragma once

#include "engine/strips.h"
#include "filters/common/scaling.h"
#include "filters/surfaces/cells.h"

/* The taps of this many columns are loaded once, and reused for all rows in the same row of cells. */
#define BP_UPSAMPLE_COLUMN_COUNT (BP_STRIP_WIDTH / 8)

struct bp_upsample_surfaces_args {
    BpImage source;
    BpPlanes cells, surfaces;
    BpScaleFactor scale;
    void *output;
};

/* One of the nine cells, for each column. */
typedef struct {
    float colour[3][BP_UPSAMPLE_COLUMN_COUNT], surface[3][BP_UPSAMPLE_COLUMN_COUNT],
        contrast_gain[BP_UPSAMPLE_COLUMN_COUNT], weight[BP_UPSAMPLE_COLUMN_COUNT];
} BpUpsampleTaps;

/* The quadratic B-spline's weight for the cell at `tap_offset` (-1, 0 or 1) from the one that contains the
 * position. */
BP_DEVICE float bp_get_quadratic_spline_weight(int tap_offset, float fraction)
{
    return tap_offset ? .5f * bp_square_float(tap_offset < 0 ? 1 - fraction : fraction)
                      : bp_fma(fraction, 1 - fraction, .5f);
}

/* A cell that straddles an edge gets a low weight, to avoid staircase artefacts. */
BP_DEVICE void bp_load_upsample_taps(BpUpsampleTaps *taps, const struct bp_upsample_surfaces_args *args, int left,
                                     int tap_offset, int y)
{
    BP_FOR_EACH_COLUMN (i, BP_UPSAMPLE_COLUMN_COUNT) {
        BpPosition position = bp_locate_pixel_centre(left + i, args->scale.x);
        int x = bp_clamp(position.integer + tap_offset, 0, args->cells.width - 1);
        BpSanitisedPixel cell = bp_load_cell(args->cells, x, y);
        BP_UNROLL
        for (int c = 0; c < 3; c++) {
            taps->colour[c][i] = cell.colour[c];
            taps->surface[c][i] = bp_planes_get_row(args->surfaces, c, y)[x];
        }
        taps->contrast_gain[i] = bp_planes_get_row(args->cells, BP_PIXEL_CONTRAST_GAIN, y)[x];
        float relative_deviation = bp_planes_get_row(args->cells, BP_CELL_DEVIATION, y)[x] * taps->contrast_gain[i];
        taps->weight[i] = cell.opacity * bp_get_quadratic_spline_weight(tap_offset, position.fraction) /
                          bp_fma(relative_deviation, relative_deviation, 1);
    }
}

/* Replaces each of `colours` with the difference to add to it. */
BP_DEVICE void bp_blend_upsample_taps(float colours[3][BP_UPSAMPLE_COLUMN_COUNT], const float *opacity,
                                      const BpUpsampleTaps taps[9], float fraction_y)
{
    const float centre_weight = 2e-4f;
    BP_DISJOINT
    BP_FOR_EACH_COLUMN (i, BP_UPSAMPLE_COLUMN_COUNT) {
        float centre[3] = {colours[0][i], colours[1][i], colours[2][i]}, shift[3] = {0, 0, 0};
        float total = bp_fma(centre_weight, opacity[i], FLT_MIN);
        BP_UNROLL
        for (int k = 0; k < 9; k++) {
            float colour[3] = {taps[k].colour[0][i], taps[k].colour[1][i], taps[k].colour[2][i]};
            float response = bp_compute_opponent_contrast(centre, colour) * taps[k].contrast_gain[i];
            float weight = taps[k].weight[i] * bp_get_quadratic_spline_weight(k / 3 - 1, fraction_y) /
                           bp_square_float(bp_fma(response, response, 1));
            total += weight;
            BP_UNROLL
            for (int c = 0; c < 3; c++)
                shift[c] = bp_fma(weight, taps[k].surface[c][i] - centre[c], shift[c]);
        }
        float inverse_weight = opacity[i] > 0 ? 1 / total : 0;
        BP_UNROLL
        for (int c = 0; c < 3; c++)
            colours[c][i] = shift[c] * inverse_weight;
    }
}

/* Alpha and nodata pixels are copied unchanged. */
BP_DEVICE void bp_upsample_surface_row(const struct bp_upsample_surfaces_args *args, BpKernelIndex at,
                                       const BpUpsampleTaps taps[9], int left, int y)
{
    int count = bp_min(BP_UPSAMPLE_COLUMN_COUNT, args->source.width - left);
    float colours[3][BP_UPSAMPLE_COLUMN_COUNT] = {{0}}, opacity[BP_UPSAMPLE_COLUMN_COUNT] = {0};
    BP_FOR_EACH_COLUMN (i, count) {
        BpSanitisedPixel centre = bp_sanitise_pixel(bp_load_pixel(&args->source, at, left + i, y), at);
        BP_UNROLL
        for (int c = 0; c < 3; c++)
            colours[c][i] = centre.colour[c];
        opacity[i] = centre.opacity;
    }
    bp_blend_upsample_taps(colours, opacity, taps, bp_locate_pixel_centre(y, args->scale.y).fraction);
    BP_DISJOINT
    BP_FOR_EACH_COLUMN (i, count) {
        BpPixel pixel = bp_load_pixel(&args->source, at, left + i, y);
        size_t first = ((size_t)y * args->source.width + left + i) * at.channels;
        BP_UNROLL
        for (int c = 0; c < bp_format_get_colour_count(at); c++)
            bp_store_sample(args->output, first + c, at.sample, pixel.colour[c] + colours[c][i]);
        if (bp_format_has_alpha(at))
            bp_store_sample(args->output, first + at.channels - 1, at.sample, pixel.alpha);
    }
}

/* The grid is as wide as the source, and as high as the cells. */
BP_DEVICE void bp_upsample_surfaces_at(const struct bp_upsample_surfaces_args *args, BpKernelIndex at)
{
    int top = bp_get_first_target_at_position(at.y * BP_FIXED_POINT_ONE, args->scale.y);
    int bottom = bp_min(bp_get_first_target_at_position((at.y + 1) * BP_FIXED_POINT_ONE, args->scale.y),
                        args->source.height);
    for (int left = at.x; left < bp_min(at.x + BP_STRIP_WIDTH, args->source.width);
         left += BP_UPSAMPLE_COLUMN_COUNT) {
        BpUpsampleTaps taps[9];
        BP_FOR_EACH_COLUMN (k, 9)
            bp_load_upsample_taps(&taps[k], args, left, k % 3 - 1,
                                  bp_clamp(at.y + k / 3 - 1, 0, args->cells.height - 1));
        for (int y = top; y < bottom; y++)
            bp_upsample_surface_row(args, at, taps, left, y);
    }
}
