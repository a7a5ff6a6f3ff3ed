/* The one module that decides which of a source's metadata still hold for a result. */
#pragma once

#include "engine/filter.h"
#include "engine/scene.h"
#include "io/formats.h"

/* Returns the header of a result like `shape`: a band without pixels for each channel, alpha included. */
BpScene *bp_inherit_header(const BpScene *source, const BpImage *shape, BpResultInfo result);

/* Whether only a format that GDAL writes can hold what `header` says. */
bool bp_header_needs_geotiff(const BpScene *header);

/* Appends a warning that the file `name` does not keep `what`. */
void bp_warn_of_loss(GPtrArray *warnings, const char *name, const BpFormat *format, const char *what);

/* The same for all that `header` says and `format` cannot hold. */
void bp_warn_of_lost_metadata(GPtrArray *warnings, const char *name, const BpScene *header, const BpFormat *format);

/* Whether libvips can store the resolution in `format`. */
bool bp_libvips_holds_resolution(const BpFormat *format, const BpMetadata *metadata);
