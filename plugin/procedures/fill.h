/* Writes a map's pixels to a layer. */
#pragma once

#include "engine/analysis.h"
#include "plugin/procedures/fingerprint.h"

#include <libgimp/gimp.h>

/* Whether the layer of `map` holds class colours instead of class numbers. */
static inline bool bp_map_uses_class_colours(const BpMap *map)
{
    return map->kind == BP_MAP_ZONES || map->kind == BP_MAP_COLOURS;
}

/* Writes band `first`, and the next two if `map` is a colour image. Pixels that are nodata or outside a mask are
 * transparent and keep their values. `fingerprint`, which may be nullptr, is sampled in the same pass. */
bool bp_fill_layer(GimpDrawable *layer, const BpMap *map, int first, BpFingerprint *fingerprint,
                   const BpProgressCallback *progress_callback, GError **error);
