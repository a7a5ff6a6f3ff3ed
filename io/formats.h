/* The file formats that results are written in, and what each can hold. */
#pragma once

#include "engine/result.h"
#include "io/encoding.h"

typedef struct {
    const char *name;
    const char *suffixes[9]; /* without the dot; ends with null */
    const char *options;     /* for libvips' saver; null if only GDAL writes it */
    BpSample max_sample;
    int max_side;
    bool holds_alpha, holds_raw_values, holds_any_bands, holds_georeference;
} BpFormat;

enum {
    BP_FORMAT_PNG,
    BP_FORMAT_TIFF,
    BP_FORMAT_JPEG,
    BP_FORMAT_WEBP,
    BP_FORMAT_JPEG_2000,
    BP_FORMAT_ENVI,
    BP_FORMAT_COUNT
};

extern const BpFormat bp_formats[BP_FORMAT_COUNT];

/* A file to write. */
typedef struct {
    char *path;
    const BpFormat *format;
    bool is_compressed; /* if it is a TIFF */
} BpTarget;

static inline void bp_target_clear(BpTarget *target)
{
    g_free(target->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpTarget, bp_target_clear)

/* The format with this suffix, in any case. */
const BpFormat *bp_format_find(const char *suffix, GError **error);
const BpFormat *bp_format_find_for_path(const char *path, GError **error);

/* In the rest, `sample` counts instead of the sample type of `shape`. */

/* PNG, or TIFF for what PNG cannot hold. */
const BpFormat *bp_format_choose(const BpImage *shape, BpFileSample sample, BpResultKind kind, bool needs_geotiff);

bool bp_format_holds_sample(const BpFormat *format, BpFileSample sample);

/* Whether GDAL stores the transform unchanged. It writes another one, in silence, for a south-up JPEG 2000 and for
 * a mirrored, sheared or half-turned ENVI file. */
bool bp_format_holds_transform(const BpFormat *format, const double transform[6]);

/* Rejects a result that the format would clip, flatten or blur. */
bool bp_format_check(const BpFormat *format, const BpImage *shape, BpFileSample sample, BpResultKind kind,
                     GError **error);

/* The file of that name, or the data and the header of a cube. `format` may be null. */
GStrv bp_format_list_files(const BpFormat *format, const char *path);

/* Whether a file can be written there. `format` is null for one that is no image. */
bool bp_format_check_path(const BpFormat *format, const char *path, GError **error);

/* "png, tif, ..." */
char *bp_format_list_suffixes(void);
