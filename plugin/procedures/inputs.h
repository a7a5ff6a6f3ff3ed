/* The inputs of an analysis: its source, its image parameters, and the selection. */
#pragma once

#include "engine/analysis.h"
#include "plugin/procedures/location.h"
#include "ui/run-request.h"

#include <libgimp/gimp.h>

typedef struct {
    BpInputs inputs;
    GimpDrawable *top;   /* the topmost source layer; the selection channel for bands from a file */
    GeglRectangle frame; /* the source's bounds on the canvas */
    char *name;          /* the source's, or nullptr if it is several layers */
    BpLocation location; /* of `frame` */
} BpDrawableInputs;

void bp_drawable_inputs_clear(BpDrawableInputs *drawable_inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpDrawableInputs, bp_drawable_inputs_clear)

bool bp_drawable_inputs_read(BpDrawableInputs *drawable_inputs, GimpDrawable **drawables,
                             const BpRunRequest *request, const BpProgressCallback *progress_callback,
                             GError **error);

/* Reads drawables of one size as a scene with the bounds of the first and their georeference, which is also stored
 * in `location`. If the georeference is lost, the scene has a warning. */
BpScene *bp_read_source_scene(GimpDrawable **drawables, BpLocation *location,
                              const BpProgressCallback *progress_callback, GError **error);

/* bp_geo_read(), on the worker's thread. */
BpScene *bp_read_scene_file(const char *path, const BpProgressCallback *progress_callback, GError **error);
