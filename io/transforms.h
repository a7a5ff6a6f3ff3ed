/* Conversions between the samples that a file stores and those that a filter takes. */
#pragma once

#include "engine/image.h"

#include <babl/babl.h>

/* Frees `*image` and stores `replacement` there. Returns false if that is null. */
static inline bool bp_image_replace(BpImage **image, BpImage *replacement)
{
    bp_image_free(*image);
    return (*image = replacement);
}

/* `white_level` is the sample that means white, or opaque. */
void bp_invert(BpImage *image, double white_level);
void bp_unpremultiply(BpImage *image, double white_level);

/* `image` holds floats. */
void bp_replace_with_nan(BpImage *image, float value);

/* Moves each float that would round to `nodata` to the nearer other integer, or to the only one if `nodata` is 0 or
 * `white_level` in an unsigned type. Pass NaN as `white_level` for a signed type. */
void bp_avoid_nodata(BpImage *image, double nodata, double white_level);

/* The upright copy of an image with an EXIF `orientation` from 1 to 8. */
BpImage *bp_orient(const BpImage *image, int orientation, GError **error);

/* A copy with the first three colours and any alpha. */
BpImage *bp_extract_rgb(const BpImage *image, GError **error);

/* A copy of type `sample` in `to_space`. CMYK becomes RGB. A null space is sRGB. */
BpImage *bp_convert_colours(const BpImage *image, const Babl *from_space, BpSample sample, const Babl *to_space,
                            GError **error);

/* A copy of type `sample`, multiplied by `gain`. Integers are rounded and clamped, and NaN becomes `missing`. */
BpImage *bp_rescale(const BpImage *image, BpSample sample, double gain, double missing, GError **error);

/* Sets `*mask` to 0 where any sample of a pixel is NaN, and 255 elsewhere. Leaves it null if none is. */
bool bp_find_nan_mask(const BpImage *image, BpImage **mask, GError **error);
