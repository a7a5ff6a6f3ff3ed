/* Maps at several scales as one tree of layer groups. */
#pragma once

#include "plugin/procedures/maps.h"

static inline bool bp_maps_are_pyramid(const GPtrArray *maps)
{
    return ((const BpMap *)maps->pdata[0])->cell_size > 0;
}

/* Adds one group called `name` to the initialised `scratch`. Every layer in it is upsampled to the size of the main
 * map, which is at the bottom and is visible unless there is just one group above it. */
bool bp_pyramid_add_layers(BpScratchImage *scratch, const GPtrArray *maps, const char *name,
                           const BpMapOrigin *origin, const BpProgressCallback *progress_callback, GError **error);
