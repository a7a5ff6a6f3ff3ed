/* The interface of bipole-vips.so: libvips' codecs, and colour conversion by babl. Errors lack the file's name. */
#pragma once

#include "io/formats.h"
#include "io/image-file.h"
#include "io/image-header.h"

#include <babl/babl.h>

typedef struct _VipsImage VipsImage;

typedef struct {
    const char *(*version)(void);

    /* How many threads work on one image. */
    void (*set_threads)(int threads);

    /* Whether this build of libvips has the loader for `type`. */
    bool (*has_loader)(BpFileType type);

    /* Reads the header, and returns the pipeline that decodes the pixels. With `is_perceptual`, samples of less
     * than 8 bits are scaled to 255. */
    VipsImage *(*open)(const BpImageFile *file, bool is_perceptual, BpImageHeader *header, GError **error);

    /* Makes `*pipeline` convert its pixels from `space` to sRGB floats, and updates `shape`. */
    bool (*append_srgb_conversion)(VipsImage **pipeline, BpImage *shape, const Babl *space, GError **error);

    /* Each frees `pipeline`. */
    bool (*decode)(BpImage *image, VipsImage *pipeline, GError **error);
    void (*close)(void *pipeline);

    /* The space of an ICC profile. Null, which means sRGB, if `profile` is null or sRGB's, or if GIMP would not
     * compute with it: it is corrupt, made of tables, or meant for another `colour_count`. */
    const Babl *(*find_space)(GBytes *profile, int colour_count);

    /* A new reference to the profile of linear light with sRGB's primaries. */
    GBytes *(*get_linear_profile)(void);

    /* `from` may be CMYK. */
    bool (*convert_colours)(BpImage *to, const Babl *to_space, const BpImage *from, const Babl *from_space,
                            GError **error);

    /* Writes the image with the resolution, profile and XMP of `metadata`. A pending signal cancels it. */
    bool (*encode)(const BpTarget *target, const BpImage *image, const BpMetadata *metadata, GError **error);
} BpVips;

[[gnu::visibility("default")]] extern const BpVips bp_vips_module;
