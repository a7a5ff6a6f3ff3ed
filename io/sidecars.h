/* The files next to an image that GDAL, and so Bipole, may read with it. Lookups take a fixed number of stat()
 * calls and never list a directory. */
#pragma once

#include <glib.h>

typedef enum {
    BP_SIDECAR_METADATA = 1 << 0,   /* .aux.xml and .aux, which may hold a georeference, nodata and band names */
    BP_SIDECAR_TRANSFORM = 1 << 1,  /* world files and MapInfo's .tab */
    BP_SIDECAR_PROJECTION = 1 << 2, /* .prj */
    BP_SIDECAR_RPC = 1 << 3,        /* .rpb, .rpc and _rpc.txt */
    BP_SIDECAR_MASK = 1 << 4,       /* .msk */
    BP_SIDECAR_OVERVIEWS = 1 << 5,  /* .ovr */
    BP_SIDECAR_GEOREFERENCE = BP_SIDECAR_METADATA | BP_SIDECAR_TRANSFORM | BP_SIDECAR_PROJECTION | BP_SIDECAR_RPC,
    BP_SIDECAR_ANY = BP_SIDECAR_GEOREFERENCE | BP_SIDECAR_MASK | BP_SIDECAR_OVERVIEWS,
} BpSidecarKinds;

/* The existing sidecars of `image_path` that are of one of `kinds`. For ENVI, pass the data file. */
GStrv bp_sidecars_find(const char *image_path, BpSidecarKinds kinds);
bool bp_sidecars_exist(const char *image_path, BpSidecarKinds kinds);

/* The sidecars that would wrongly describe a new file at `image_path`. It omits those that another data set with
 * the same stem uses, such as a.wld for a.png when a.jpg exists. */
GStrv bp_sidecars_find_stale(const char *image_path);

/* Every file that reading `path` may read: the pixels' file first, then an ENVI header, then the sidecars. */
GStrv bp_list_image_files(const char *path);
