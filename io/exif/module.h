/* The interface of bipole-exif.so, which passes a photograph's EXIF and XMP on to a result. It leaves out the
 * location, the embedded previews, and what describes the source's file, such as its orientation. */
#pragma once

#include <glib.h>

typedef struct {
    /* Returns the packet to embed. */
    GBytes *(*filter_xmp)(GBytes *xmp, GError **error);

    /* Adds the tags of `exif`, a TIFF structure, to the image file at `path`. */
    bool (*embed_exif)(GBytes *exif, const char *path, GError **error);
} BpExifModule;

[[gnu::visibility("default")]] extern const BpExifModule bp_exif_module;
