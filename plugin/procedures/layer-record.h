/* A layer's state when Bipole made it, from which inspector.h infers later conversions and transforms. It is kept
 * in the parasites "bipole-layer", a key file, and "bipole-fingerprint". Both are saved in XCF files. */
#pragma once

#include "plugin/procedures/fingerprint.h"
#include "plugin/procedures/location.h"

typedef struct {
    GimpPrecision precision; /* of its original values; 0 if there is no record */
    bool has_raw_values;     /* measurements or labels, as opposed to colours */
    bool has_stretch;
    bool is_inferred;   /* see inferred-record.h */
    guint profile_hash; /* bp_image_hash_profile() */

    BpLocation location;
    GeglRectangle canvas;       /* its image's bounds, relative to the layer */
    BpFingerprint *fingerprint; /* may be nullptr if the location is not known */
} BpLayerRecord;

void bp_layer_record_clear(BpLayerRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpLayerRecord, bp_layer_record_clear)

/* The layer's current state, without a location or a fingerprint. */
BpLayerRecord bp_layer_record_capture(GimpDrawable *layer);

/* `flags` are those of the parasites. Without GIMP_PARASITE_PERSISTENT the image is not marked as changed. */
void bp_layer_record_store(GimpDrawable *layer, const BpLayerRecord *record, guint32 flags);

/* Its precision is 0 if the layer has no valid record. */
BpLayerRecord bp_layer_record_load(GimpDrawable *layer);

/* 0 for GIMP's built-in profiles. */
guint bp_image_hash_profile(GimpImage *image);
