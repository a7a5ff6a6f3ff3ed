/* The source at the working size, and its colour contrast. Colours stay raw samples, and only ratios of contrasts
 * matter, so the result is independent of the image's range. */
#pragma once

#include "filters/common/samples.h"

/* Planes 0 to 2 are the colour, which is 0 where the opacity is 0. The deviation is the contrast within a cell. A
 * contrast gain is the reciprocal of the contrast that stands out from the texture: between cells, and between
 * source pixels. */
enum { BP_CELL_OPACITY = 3, BP_CELL_DEVIATION, BP_CELL_CONTRAST_GAIN, BP_PIXEL_CONTRAST_GAIN, BP_CELL_PLANE_COUNT };

/* Its reciprocal is finite. */
#define BP_MIN_CELL_CONTRAST 1e-30f

BP_DEVICE BpSanitisedPixel bp_load_cell(BpPlanes cells, int x, int y)
{
    BpSanitisedPixel cell = {
        {bp_planes_get_row(cells, 0, y)[x], bp_planes_get_row(cells, 1, y)[x], bp_planes_get_row(cells, 2, y)[x]},
        bp_planes_get_row(cells, BP_CELL_OPACITY, y)[x]};
    return cell;
}

BP_DEVICE BpSanitisedPixel bp_load_neighbour_cell(BpPlanes cells, BpKernelIndex at, int dx, int dy)
{
    return bp_load_cell(cells, bp_clamp_x(at, dx, cells.width), bp_clamp(at.y + dy, 0, cells.height - 1));
}

/* Double-opponent cells: centre against surround in luminance, red-green and blue-yellow. The on and the off cell
 * of each pair add up to a magnitude. */
BP_DEVICE float bp_compute_opponent_contrast(const float centre[3], const float surround[3])
{
    float red = centre[0] - surround[0], green = centre[1] - surround[1], blue = centre[2] - surround[2];
    float luminance = bp_fma(2, green, red + blue), blue_yellow = bp_fma(-.5f, red + green, blue);
    return .25f * bp_fma(2, fabsf(red - green), fabsf(luminance) + fabsf(blue_yellow));
}

BP_DEVICE bool bp_are_both_visible(BpSanitisedPixel a, BpSanitisedPixel b)
{
    return bp_minf(a.opacity, b.opacity) > 0;
}

BP_DEVICE float bp_compute_cell_contrast(BpSanitisedPixel a, BpSanitisedPixel b)
{
    return bp_are_both_visible(a, b) ? bp_compute_opponent_contrast(a.colour, b.colour) : 0;
}

BP_DEVICE float bp_square_float(float value)
{
    return value * value;
}
