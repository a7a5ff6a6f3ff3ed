/* The physical size of a TIFF's pixels. Microscopy formats state it in the image description. */
#pragma once

#include <math.h>

constexpr double BP_MILLIMETRES_PER_INCH = 25.4;

/* Programs write 72 pixels per inch where they know no resolution. PNG rounds that to whole pixels per metre. */
constexpr double BP_PLACEHOLDER_RESOLUTION = 72 / BP_MILLIMETRES_PER_INCH;

static inline bool bp_is_placeholder_resolution(double resolution)
{
    return fabs(resolution - BP_PLACEHOLDER_RESOLUTION) < 1e-3;
}

/* Sets `resolution` in pixels per millimetre, or to 0 if it is unknown. `pixels_per_unit` and `unit_length` (in
 * millimetres, or 0) are from the resolution tags. OME's sizes and ImageJ's unit in `description` override them. */
void bp_find_resolution(const double pixels_per_unit[2], double unit_length, const char *description,
                        double resolution[2]);
