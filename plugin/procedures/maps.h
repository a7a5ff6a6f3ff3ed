/* Maps as layers. */
#pragma once

#include "engine/analysis.h"
#include "plugin/procedures/location.h"
#include "plugin/procedures/scratch-image.h"

/* Whether the image of `drawable` can hold `maps` without loss. */
bool bp_maps_fit_drawable(const GPtrArray *maps, GimpDrawable *drawable);

/* The colour count and sample type of an image that can hold `maps` without loss. */
BpImage bp_maps_get_shape(const GPtrArray *maps);

/* One layer for each band, or one for all three bands of a colour image. */
int bp_map_count_layers(const BpMap *map);
int bp_maps_count_layers(const GPtrArray *maps);

typedef struct {
    const char *name; /* of the maps' source, or nullptr */
    int x, y;
    BpLocation location; /* of the pixel at (x, y) */
} BpMapOrigin;

/* Adds a hidden layer for the band at index `first` to the initialised `scratch`. */
bool bp_map_add_layer(BpScratchImage *scratch, const BpMap *map, int first, const BpMapOrigin *origin,
                      const BpProgressCallback *progress_callback, GError **error);

/* Adds the layers of `maps` to the initialised `scratch`, the first on top and the rest hidden. Those of a map
 * without a title get their band's name alone. */
bool bp_maps_add_layers(BpScratchImage *scratch, const GPtrArray *maps, const BpMapOrigin *origin,
                        const BpProgressCallback *progress_callback, GError **error);
