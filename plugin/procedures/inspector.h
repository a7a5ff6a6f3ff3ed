/* Compares a layer with its record, to find its current location and whether its original values are intact. */
#pragma once

#include "plugin/procedures/inferred-record.h"

/* A cache for the layers of one call. It must be zero-initialised, and must not outlive an edit by the user. */
typedef struct {
    GimpImage *image;
    BpLocation canvas; /* of `image` */
    BpFileCache file;
} BpInspector;

void bp_inspector_clear(BpInspector *inspector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpInspector, bp_inspector_clear)

typedef struct {
    BpLocation location;     /* of the layer's first pixel */
    bool has_own_location;   /* otherwise `location` follows from its offset on the canvas */
    GimpPrecision precision; /* of its original values; 0 if it is not known to hold raw values */
    bool is_converted;       /* its image has another precision */
    bool is_inferred;        /* see inferred-record.h */
    GError *value_error;     /* why its original values cannot be restored, or nullptr */
} BpLayerState;

void bp_layer_state_clear(BpLayerState *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpLayerState, bp_layer_state_clear)

BpLayerState bp_inspect_layer(BpInspector *inspector, GimpDrawable *layer);

/* The location of the canvas's first pixel, as the layers that were opened with the image now imply it. */
BpLocation bp_inspect_canvas(BpInspector *inspector, GimpImage *image);
