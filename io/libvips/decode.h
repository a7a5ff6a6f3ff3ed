/* From a file to an upright image, of which only the header has been read. */
#pragma once

#include "io/image-file.h"
#include "io/libvips/common.h"

VipsImage *bp_vips_load(const BpImageFile *file, GError **error);

bool bp_vips_has_loader(BpFileType type);

/* The error for a file whose header or pixels could not be decoded. Returns false. */
bool bp_vips_fail_to_decode(GError **error);
