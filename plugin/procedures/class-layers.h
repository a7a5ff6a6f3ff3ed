/* Reads layers whose colours represent classes, as one U8 band of class numbers. */
#pragma once

#include "engine/scene.h"
#include "plugin/procedures/scan.h"

/* A class for each layer of a group, numbered from the top, with the layer's name and its prevailing colour. A
 * pixel belongs to the topmost layer that is at least half opaque there. */
BpScene *bp_read_class_layers(GimpDrawable *group, const GeglRectangle *frame,
                              const BpProgressCallback *progress_callback, GError **error);

/* Whether bp_read_zones() would get every number of a U8 band back from the colours of its classes. */
bool bp_class_colours_are_lossless(const BpBand *band);

/* Reads a zone map that Bipole created. Returns nullptr without setting `error` if a colour matches no class. */
BpScene *bp_read_zones(GimpDrawable *layer, const GeglRectangle *frame, const BpProgressCallback *progress_callback,
                       GError **error);
