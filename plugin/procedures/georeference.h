/* An image's georeference, in the parasites that GIMP's own TIFF loader and exporter keep it in. GIMP never updates
 * them: inspector.h decides whether they still hold. */
#pragma once

#include "plugin/procedures/location.h"

#include <libgimp/gimp.h>

bool bp_image_has_georeference(GimpImage *image);

/* Returns a zeroed location if `image` has no georeference or GDAL is unavailable. */
BpLocation bp_georeference_read(GimpImage *image);

/* Whether the image's size differs from the one at bp_georeference_write(), or from its imported file's. */
bool bp_image_was_resized(GimpImage *image);

void bp_georeference_write(GimpImage *image, const BpLocation *canvas);

/* Copies tags that give no affine transform, such as ground control points, unless `from` was resized. */
void bp_georeference_copy_opaque(GimpImage *from, GimpImage *to);
