/* The interface of bipole-exr.so. libvips reads EXR only as half-precision RGBA, so this calls OpenEXR itself. */
#pragma once

#include "io/image-header.h"

/* Both read the data window of the first part, as floats with premultiplied alpha. Errors lack the file's name. */
typedef struct {
    bool (*read_header)(const char *path, BpImageHeader *header, GError **error);
    bool (*decode)(BpImage *image, const char *path, GError **error);
} BpExrModule;

[[gnu::visibility("default")]] extern const BpExrModule bp_exr_module;
