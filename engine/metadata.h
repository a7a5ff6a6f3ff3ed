/* A file's metadata for a whole image, apart from its georeference. Readers fill it in, and writers store it. */
#pragma once

#include <glib.h>

/* A ground control point: a pixel position and its coordinates in `control_crs`. */
typedef struct {
    double column, row, x, y, z;
} BpControlPoint;

/* Any pointer may be null. */
typedef struct {
    /* The geometry, which holds for every result on the same pixel grid. */
    double resolution[2];   /* pixels per millimetre along x and y; 0 if unknown */
    GArray *control_points; /* of BpControlPoint */
    char *control_crs;      /* WKT */
    GStrv rpc;              /* rational polynomial coefficients, as GDAL's "KEY=value" items */

    /* The rest describes the source's own content. */
    GStrv items;     /* "KEY=value", such as the acquisition time */
    GBytes *profile; /* ICC */
    GBytes *exif;    /* a TIFF structure that holds the EXIF tags */
    GBytes *xmp;
} BpMetadata;

[[nodiscard]] BpMetadata bp_metadata_copy_geometry(const BpMetadata *source);
[[nodiscard]] BpMetadata bp_metadata_copy(const BpMetadata *source);

/* Moves each part that `metadata` lacks from `other`. */
void bp_metadata_merge(BpMetadata *metadata, BpMetadata *other);

void bp_metadata_clear(BpMetadata *metadata);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpMetadata, bp_metadata_clear)

/* Whether control points or RPCs locate the pixels on the ground. */
static inline bool bp_metadata_has_sensor_model(const BpMetadata *metadata)
{
    return metadata->control_points || metadata->rpc;
}
