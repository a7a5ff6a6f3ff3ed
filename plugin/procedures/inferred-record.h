/* Infers the record of a layer that has none: one from GIMP's own TIFF loader, or one whose XCF file has only the
 * parasite of layer-metadata.h. The display stretch gives its precision, and its file the rest. */
#pragma once

#include "plugin/procedures/layer-record.h"

/* Caches the last file read, since the bands of a stack share one file. */
typedef struct {
    char *path;
    BpScene *scene; /* nullptr if it cannot be read */
} BpFileCache;

void bp_file_cache_clear(BpFileCache *cache);

/* Its precision is 0 if there is no evidence. It has a location only if the layer's image has a georeference. */
BpLayerRecord bp_layer_record_infer(GimpDrawable *layer, BpFileCache *cache);
