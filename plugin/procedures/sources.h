/* The drawables that a procedure is given. */
#pragma once

#include "engine/filter.h"

#include <libgimp/gimp.h>

/* The bounds of `drawable` in canvas coordinates. */
GeglRectangle bp_drawable_get_bounds(GimpDrawable *drawable);
GeglRectangle bp_get_canvas_bounds(GimpImage *image);

/* The file that `drawable` was loaded from, or else its XCF file; nullptr if GIMP knows neither. */
char *bp_drawable_find_file(GimpDrawable *drawable);

static inline bool bp_are_same_size(GeglRectangle a, GeglRectangle b)
{
    return a.width == b.width && a.height == b.height;
}

/* Fails if `sources` is empty or has a drawable of another image. */
bool bp_check_sources(GimpImage *image, GimpDrawable **sources, GError **error);

/* Fails if `drawable` is deleted, floating or too large. */
bool bp_check_drawable(GimpDrawable *drawable, GError **error);

typedef enum { BP_MASK_HIDES_NOTHING, BP_MASK_HIDES_PART, BP_MASK_HIDES_ALL } BpMaskEffect;

/* What the layer mask does to the selected pixels, or to the whole layer if there is no selection. */
BpMaskEffect bp_get_mask_effect(GimpDrawable *source);

/* bp_check_drawable(), and fails if `source` is outside the selection or its mask hides the whole selection. */
bool bp_check_source(GimpDrawable *source, GError **error);

/* bp_check_drawable() for each of a list, which must all have one size. */
bool bp_check_bands(GimpDrawable *const *drawables, GError **error);

/* Warns once if reading `source` as `values` loses precision. */
void bp_warn_about_rounding(GimpDrawable *source, BpValueKind values);

/* Orders drawables of one image as the Layers dock does. GIMP lists them as they were clicked. */
void bp_sort_top_first(GimpDrawable **drawables);
