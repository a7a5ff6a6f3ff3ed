/* The text of an ENVI header, made safe for GDAL to read. */
#pragma once

#include <glib.h>

/* Rejects a header that is past the limits, or describes a cube that is. Errors lack the file's name. */
GString *bp_envi_read_header(const char *path, GError **error);
