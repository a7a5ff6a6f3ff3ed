/* The one way out to a file: picks the library that stores the samples and metadata, and commits the file. */
#pragma once

#include "io/formats.h"
#include "io/geo.h"

typedef struct {
    /* The metadata, and the bands. Those have their pixels unless `image` is given. What the format cannot hold
     * is removed from it. */
    BpScene *scene;
    const BpImage *image; /* interleaved; may be null */
    BpGeoOptions options;
    bool needs_gdal; /* for more than the encoder sees in `scene` and `options` */

    const char *name;    /* of the file in warnings */
    GPtrArray *warnings; /* may be null */
} BpEncodeRequest;

/* The file appears whole, or not at all. Errors begin with its path. */
bool bp_encode(const BpTarget *target, const BpEncodeRequest *request, GError **error);
