/* Colour conversion by babl, the library that GIMP uses, so that a file gives the same numbers here as there. */
#pragma once

#include "io/libvips/common.h"

#include <babl/babl.h>

#define BP_CMYK_COLOURS 4

/* These three are members of BpVips, which documents them. */
const Babl *bp_colour_find_space(GBytes *profile, int colours);
GBytes *bp_colour_get_linear_profile(void);
bool bp_colour_convert_image(BpImage *to, const Babl *to_space, const BpImage *from, const Babl *from_space,
                             GError **error);

/* babl's name for the pixels of `shape`: grey, RGB or CMYK, with the curve of `space`. */
const Babl *bp_colour_get_format(const BpImage *shape, const Babl *space);

/* Replaces `*image`, whose pixels are `from`, with one like `shape` in `space`. They are converted as they are
 * read. */
bool bp_colour_convert(VipsImage **image, const Babl *from, const BpImage *shape, const Babl *space);
