/* Images in host memory. */
#pragma once

#include "engine/pixels.h"

#include <glib.h>

#define BP_MAX_SIDE 524288
#define BP_MAX_AREA 1000000000

/* Rejects a size that exceeds the limits. Front ends call it before they decode or copy anything. */
bool bp_image_check_size(gint64 width, gint64 height, GError **error);

/* Allocates an image like `shape`. Its pixels are uninitialised and pooled, and pinned while the GPU is kept warm.
 */
BpImage *bp_image_new(const BpImage *shape, GError **error);
void bp_image_free(BpImage *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpImage, bp_image_free)
