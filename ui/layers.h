/* Layer enumeration and lookup. */
#pragma once

#include <libgimp/gimp.h>

/* All layers, including groups and their descendants, in the order of the Layers dock. */
GPtrArray *bp_list_all_layers(GimpImage *image);

/* The value of an image parameter: the ID of `drawable`, or "" for nullptr. The string is interned. */
const char *bp_drawable_to_id_string(GimpDrawable *drawable);

/* Returns nullptr if `text` is empty or the drawable no longer exists. */
GimpDrawable *bp_drawable_from_id_string(const char *text);
