/* Results are built in a hidden scratch image. The user's image is unchanged until the commit, so a failure has
 * nothing to undo; and a scratch image has no selection, locks or disabled channels to alter a filter's output. */
#pragma once

#include "engine/filter.h"
#include "plugin/procedures/pdb.h"

/* A hidden image, and the layer that was added to it last. */
typedef struct {
    GimpImage *image;
    GimpLayer *layer;
    GimpLayer *group; /* the parent of new layers, or nullptr */
} BpScratchImage;

/* Deletes the scratch images of plug-in processes that were killed, as by GIMP's Cancel button. */
void bp_delete_orphaned_scratch_images(void);

void bp_scratch_image_clear(BpScratchImage *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpScratchImage, bp_scratch_image_clear)

/* Both replace the image with an empty one: with the size, precision and colour space of `prototype`, but RGB if
 * that is indexed; or in sRGB, with the colour count and sample type of `shape`. */
void bp_scratch_image_init_like(BpScratchImage *scratch, GimpImage *prototype);
void bp_scratch_image_init(BpScratchImage *scratch, int width, int height, const BpImage *shape);

/* Adds a blank layer on top. */
bool bp_scratch_image_add_layer(BpScratchImage *scratch, int width, int height, bool has_alpha, GError **error);

/* Both initialise `scratch` for the image of `source`, and add a blank layer of the size of `source`. */
bool bp_scratch_image_init_blank(BpScratchImage *scratch, GimpDrawable *source, bool has_alpha, GError **error);
bool bp_scratch_image_init_blank_with_shape(BpScratchImage *scratch, GimpDrawable *source, const BpImage *shape,
                                            GError **error);

/* Layers added between these calls go into a hidden, collapsed group, which then becomes `scratch->layer`. */
bool bp_scratch_image_begin_group(BpScratchImage *scratch, const char *name, GError **error);
void bp_scratch_image_end_group(BpScratchImage *scratch);

/* Transfers ownership of the image to the caller, with undo enabled and the top `selected_count` layers
 * selected. */
GimpImage *bp_scratch_image_steal(BpScratchImage *scratch, int selected_count);

/* Whether `drawable` is a group or has live filters. A display stretch does not count for stored values. */
bool bp_drawable_is_computed(GimpDrawable *drawable, BpValueKind values);

/* Returns nullptr unless `drawable` has an enabled layer mask. */
GimpLayerMask *bp_drawable_get_applied_mask(GimpDrawable *drawable);

/* Initialises `scratch` with a flattened copy of `source`: its children, live filters and mask applied. For
 * BP_VALUES_STORED the display stretch is omitted. */
bool bp_scratch_image_init_flattened(BpScratchImage *scratch, GimpDrawable *source, BpValueKind values,
                                     GError **error);
