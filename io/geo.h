/* Geospatial files, and the layouts of other formats that only GDAL decodes. GDAL is loaded on first use, and its
 * absence is an error like any other. Any thread may call; calls are serialised. */
#pragma once

#include "engine/run.h"
#include "engine/scene.h"
#include "io/atomic-write.h"
#include "io/encoding.h"
#include "io/file-type.h"

/* Such as "3.10.3", or null and why GDAL cannot be used. */
const char *bp_geo_get_version(GError **error);

/* Every band of a GeoTIFF, JPEG 2000, ENVI, ERDAS or FITS file with its true numbers, name, nodata, unit and
 * metadata items. `progress_callback` may be null. Errors begin with `path`. */
BpScene *bp_geo_read(const char *path, const BpProgressCallback *progress_callback, GError **error);

/* The same scene, but its bands have no pixels. */
BpScene *bp_geo_read_header(const char *path, GError **error);

typedef struct {
    BpEncoding encoding;
    bool has_alpha;          /* the scene's last band is alpha */
    bool has_missing_pixels; /* or may have: the file has nodata or a mask */
} BpGeoLayout;

typedef enum {
    BP_PALETTE_INDICES,
    BP_PALETTE_COLOURS,
    BP_PALETTE_CLASSES_OR_COLOURS, /* the indices of a class map, which has nodata or class names */
} BpPaletteUse;

typedef struct {
    const char *path;
    const char *name; /* for warnings and the bands' names */
    BpFileType type;
    bool is_cmyk; /* a TIFF whose inks are returned as bands */
    BpPaletteUse palette;
    bool is_header_only;
    bool keeps_alpha;   /* as the last band. Otherwise, transparent pixels are missing */
    bool is_perceptual; /* alpha must then have a maximum, which signed and 64-bit integers lack */
    bool accepts_ranks; /* the caller then owns the encoding's `rank_tables` */
    bool detects_fill;  /* in samples that become ranks. It is then the encoding's nodata */
} BpGeoRequest;

/* Errors lack the file's name. */
BpScene *bp_geo_read_with(const BpGeoRequest *request, BpGeoLayout *layout,
                          const BpProgressCallback *progress_callback, GError **error);

/* By how many pixels the origin of `georeference` moves if its coordinates are taken to be in `other_system`. 0 if
 * either system is unknown. */
double bp_geo_measure_system_shift(const BpGeoreference *georeference, const char *other_system);

/* In the format that the name's suffix gives. The file appears whole, or not at all. Bands that share a `nodata`
 * keep it, and their NaNs become that number. Bands that do not are stored as floats, with NaN. Errors begin
 * with `path`. */
bool bp_geo_write(const char *path, const BpScene *scene, const BpProgressCallback *progress_callback,
                  GError **error);

typedef struct {
    bool is_compressed;         /* for a GeoTIFF */
    bool has_alpha;             /* the last band is alpha */
    const BpEncoding *encoding; /* null for the bands' own type and nodata */
    const BpImage *mask;        /* U8, and 0 where a GeoTIFF has no data; may be null */
} BpGeoOptions;

/* Creates the file at `temp_path`, which is from bp_atomic_write_add(), and adds any header
 * or sidecar for `path` to `write`. Errors lack the file's name. */
bool bp_geo_encode(BpAtomicWrite *write, const char *path, const char *temp_path, const BpScene *scene,
                   const BpGeoOptions *options, const BpProgressCallback *progress_callback, GError **error);

/* The contents of GeoTIFF's tags in this machine's byte order, as GIMP keeps them in parasites. */
#define BP_GEO_TAG_COUNT 6

typedef struct {
    GBytes *contents[BP_GEO_TAG_COUNT]; /* null for a tag that is absent */
} BpGeoTags;

/* The names of those parasites, in the same order. */
extern const char *const bp_geo_tag_parasites[BP_GEO_TAG_COUNT];

void bp_geo_tags_clear(BpGeoTags *tags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpGeoTags, bp_geo_tags_clear)

/* These fill in an empty `georeference` or empty `tags`. With nothing to convert, they do not need GDAL. */
bool bp_geo_decode_tags(BpGeoreference *georeference, const BpGeoTags *tags, GError **error);
bool bp_geo_encode_tags(const BpGeoreference *georeference, BpGeoTags *tags, GError **error);

static inline bool bp_georeference_has_transform(const BpGeoreference *georeference)
{
    return georeference->transform[1] != 0 || georeference->transform[2] != 0;
}

static inline bool bp_georeference_is_known(const BpGeoreference *georeference)
{
    return georeference->crs || bp_georeference_has_transform(georeference);
}
