/* The display stretch: a live filter that makes a band visible without changing its stored values. */
#pragma once

#include "engine/scene.h"

#include <libgimp/gimp.h>

/* `layer` holds `count` bands from index `first` on, in an image without a selection. The display range comes from
 * the bands' metadata, or else excludes the darkest and the brightest 2% of their pixels. */
void bp_stretch_add(GimpDrawable *layer, const BpScene *scene, int first, int count);

/* Gives `to` the stretch of `from`, if that has one. */
void bp_stretch_copy(GimpDrawable *from, GimpDrawable *to);

/* Removes the stretch from a layer, or from a group and its descendants. */
void bp_stretch_remove(GimpDrawable *layer);

/* The layer's first stretch, visible or not; nullptr if it has none. */
GimpDrawableFilter *bp_stretch_find(GimpDrawable *layer);

/* The precision that the layer had when it got its stretch, or 0. Every size of floats is reported as 32 bits. */
GimpPrecision bp_stretch_get_precision(GimpDrawable *layer);

bool bp_filter_is_stretch(GimpDrawableFilter *filter);
