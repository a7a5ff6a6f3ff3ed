/* The metadata of a layer's bands: file, nodata, unit, KEY=value entries and classes. It is a key file in the
 * parasite "bipole-bands", with a group for each band, and is saved in XCF files. */
#pragma once

#include "engine/scene.h"

#include <libgimp/gimp.h>

typedef struct {
    int band_count;         /* 1 or 3, or 0 if the layer has no metadata */
    bool has_class_colours; /* pixels are class colours, not class numbers */
} BpLayerMetadata;

/* Stores the metadata of `metadata.band_count` bands of `scene`, from index `first` on. */
void bp_layer_metadata_store(GimpDrawable *layer, BpLayerMetadata metadata, const BpScene *scene, int first);

BpLayerMetadata bp_layer_metadata_load(GimpDrawable *layer);

/* The file of its first band, or nullptr. */
char *bp_layer_metadata_get_path(GimpDrawable *layer);

/* Copies the metadata to the bands of `scene`, whose band count must equal the stored one. */
void bp_layer_metadata_restore(GimpDrawable *layer, BpScene *scene);

void bp_layer_metadata_copy(GimpDrawable *from, GimpDrawable *to);
