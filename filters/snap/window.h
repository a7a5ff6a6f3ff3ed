/* The part of an image within the search radius of a lasso. The model runs only on this window. */
#pragma once

#include "engine/image.h"
#include "engine/kernel.h"

/* The bounding box of `selection`, with a margin for `radius_percent`. The whole image if nothing is selected. */
BpBox bp_get_selection_window(const BpImage *selection, double radius_percent);

BpImage *bp_window_crop(const BpImage *image, BpBox window, GError **error);

/* Returns an image with the shape of `prototype` that holds `cropped` in `window` and zero elsewhere. */
BpImage *bp_window_paste(const BpImage *cropped, BpBox window, const BpImage *prototype, GError **error);
