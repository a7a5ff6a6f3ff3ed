/* Reads layers as the bands of a scene, with their raw values. */
#pragma once

#include "plugin/procedures/location.h"
#include "plugin/procedures/scan.h"

typedef struct {
    GeglRectangle frame; /* the part of the canvas that the scene covers */
    uint8_t min_opacity; /* pixels below it are nodata */
    bool is_labels;      /* a layer without a record may hold 8-bit class numbers that GIMP has rescaled */
    bool ignores_canvas; /* only layers with a location of their own give one */
} BpCrop;

/* Reads the bands of the nullptr-terminated `drawables` in order. A group of grey layers gives those layers, and
 * any other group its composite. A colour layer gives three bands, unless it is one of several and all grey. Sets
 * `location` to that of `crop->frame`. Fails if a layer's location conflicts with the first, or its original values
 * are lost. */
BpScene *bp_read_bands(GimpDrawable *const *drawables, const BpCrop *crop, BpLocation *location,
                       const BpProgressCallback *progress_callback, GError **error);

/* Sets the pixels of `scene` that the mask of `group` hides to nodata, for a group that is read layer by layer. */
bool bp_apply_group_mask(BpScene *scene, GimpDrawable *group, const BpCrop *crop,
                         const BpProgressCallback *progress_callback, GError **error);

/* The selection's coverage of `frame`, as U8. */
BpImage *bp_read_selection(GimpImage *image, const GeglRectangle *frame,
                           const BpProgressCallback *progress_callback, GError **error);
