/* Between the separate bands of a scene and the interleaved channels of an image. */
#pragma once

#include "engine/scene.h"

/* A band without a name for each channel, alpha included. */
BpScene *bp_deinterleave(const BpImage *image, GError **error);

/* Makes the bands of `scene`, one for each channel of `image`, compute their rows from it. It must outlive them. */
void bp_scene_view_channels(BpScene *scene, const BpImage *image);

/* Where the bands' types differ from `sample`, it must be F32. In floats, nodata becomes NaN. */
BpImage *bp_interleave(const BpScene *scene, BpSample sample, GError **error);

/* In the bands' own type, or as floats with NaN if a pixel is missing or their types differ. `has_alpha` says that
 * the last band is alpha. It may take the pixels of a single band. */
BpImage *bp_interleave_with_nan(BpScene *scene, bool has_alpha, GError **error);
