/* The modules that wrap libvips, OpenEXR and gexiv2. Each is loaded on first use, and never unloaded. */
#pragma once

#include "io/exif/module.h"
#include "io/exr/module.h"
#include "io/libvips/module.h"

const BpVips *bp_load_libvips(GError **error);
const BpExrModule *bp_load_openexr(GError **error);
const BpExifModule *bp_load_gexiv2(GError **error);

/* The formats that this installation reads, or else those that it lacks a decoder for, as "BMP, ENVI". */
char *bp_list_readable_formats(bool is_present);
