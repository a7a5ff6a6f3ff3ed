/* What the files of the GDAL module share. */
#pragma once

#include "io/gdal/module.h"
#include "io/ranks.h"

#include <cpl_conv.h>
#include <gdal.h>
#include <glib/gi18n-lib.h>

typedef void BpDataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpDataset, GDALClose)

/* Pixels pass through in strips that stay in the processor's cache. */
#define BP_STRIP_BYTES (2 << 20)

/* module.c */

/* GDAL reports some failures only to its error handler, and from any thread. These ask about the first since the
 * last call of any of the latter three. */
bool bp_gdal_has_failed(void);
void bp_gdal_clear_failure(void);
bool bp_gdal_fail(GError **error, BpError code, const char *what);
bool bp_source_fail(GError **error); /* to decode a file */

/* A spelling of `path` that GDAL cannot take for a URL, a virtual file or a subdataset. */
char *bp_gdal_get_local_name(const char *path);

GDALDataType bp_gdal_get_file_type(BpFileSample sample);
BpFileSample bp_gdal_get_file_sample(GDALDataType type);

static inline GDALDataType bp_gdal_get_type(BpSample sample)
{
    return bp_gdal_get_file_type((BpFileSample)sample);
}

/* GDAL's own count of processors ignores a container's quota. */
static inline char *bp_gdal_format_thread_option(void)
{
    return g_strdup_printf("NUM_THREADS=%d", bp_devices_get_thread_count());
}

/* Registers the driver on first use. Null if this GDAL lacks it. */
GDALDriverH bp_gdal_get_driver(const char *name);

/* Whole rows of blocks, for `bands` bands of this type. */
int bp_gdal_get_strip_height(GDALRasterBandH band, int bands, GDALDataType type);

bool bp_gdal_report_progress(const BpProgressCallback *progress_callback, double done, GError **error);

/* open.c */

typedef struct {
    BpDataset *dataset;
    GMappedFile *cube; /* null unless it is ENVI */
    int image_count;   /* of a FITS file with several, whose first is `dataset` */
} BpSource;

bool bp_source_open(BpSource *source, const BpGeoRequest *request, GError **error);
void bp_source_close(BpSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpSource, bp_source_close)

/* layout.c */

/* What the bands of a dataset are for. */
typedef struct {
    int numbers[BP_MAX_BANDS + 2], count; /* of the bands to read: measurements, then any alpha that is kept */
    GDALDataType type;
    GDALRasterBandH mask;    /* a mask, alpha that is not kept, or null */
    GDALColorTableH palette; /* null unless the indices are to become colours */
    int measured_alpha;      /* the number of a band that is tagged as alpha and holds measurements, or 0 */
    BpGeoLayout summary;
} BpBandLayout;

bool bp_gdal_find_layout(BpBandLayout *layout, BpDataset *dataset, const BpGeoRequest *request, GError **error);

/* The palette that gives the band its colours, or null. GDAL also invents one for a bilevel or inverted TIFF. */
GDALColorTableH bp_gdal_get_palette(GDALRasterBandH band);

/* read.c */

BpScene *bp_gdal_read(const BpGeoRequest *request, BpGeoLayout *summary,
                      const BpProgressCallback *progress_callback, GError **error);

/* rows-in.c */

/* Fills the scene's bands, which are those of the dataset with these `numbers`. Sets `*has_rounded` if their floats
 * cannot hold a sample. */
bool bp_gdal_read_rows(BpDataset *dataset, int *numbers, BpScene *scene, bool *has_rounded,
                       const BpProgressCallback *progress_callback, GError **error);

/* Replaces the rounded floats of `band` with the ranks of the samples of `stored`. */
BpRankTable *bp_gdal_read_ranks(GDALRasterBandH stored, BpBand *band, GError **error);

/* write.c */

bool bp_gdal_encode(BpAtomicWrite *write, const char *path, const char *temp_path, const BpScene *scene,
                    const BpGeoOptions *options, const BpProgressCallback *progress_callback, GError **error);

/* Returns false. */
bool bp_gdal_fail_to_write(GError **error);

/* rows-out.c */

/* What is missing in a band of floats, or in one that is stored as floats, becomes the encoding's nodata. */
bool bp_gdal_write_rows(BpDataset *dataset, const BpScene *scene, const BpEncoding *encoding,
                        const BpProgressCallback *progress_callback, GError **error);

/* classes.c: a class map's palette and names. */

void bp_gdal_read_classes(BpBand *band, GDALRasterBandH from, GStrv entries);
bool bp_gdal_has_class_names(GDALRasterBandH band);
void bp_gdal_write_classes(const BpBand *band, GDALRasterBandH to);

/* metadata.c */

void bp_gdal_read_metadata(BpMetadata *metadata, BpDataset *dataset);
void bp_gdal_write_metadata(const BpMetadata *metadata, BpDataset *dataset);

/* envi-fields.c: the header's fields that describe bands. Each is a metadata item of the bands. */

GStrv bp_envi_add_band_fields(GStrv entries, GDALRasterBandH band);
void bp_envi_write_band_fields(BpDataset *dataset);

/* band-metadata.c: all that is known about a band, but for its pixels. */

/* NaN if the band has none. */
double bp_gdal_get_nodata(GDALRasterBandH band);

void bp_gdal_read_band_metadata(BpBand *band, GDALRasterBandH from);
void bp_gdal_write_band_metadata(const BpBand *band, GDALRasterBandH to);

/* Repeats the band's name, unit and nodata as metadata items, for a format that cannot store them. */
void bp_gdal_add_band_properties(GDALRasterBandH band);

/* packed-metadata.c */

/* The band's own metadata items and those that were packed. null if it has none. */
GStrv bp_gdal_unpack_band_metadata(GDALRasterBandH band);
void bp_gdal_pack_band_metadata(BpDataset *dataset, const char *domain);

/* Sets an item to "{a, b}", with percent signs for what would end a value. */
void bp_gdal_set_list_item(BpDataset *dataset, const char *key, const GPtrArray *items, const char *domain);

/* georeference.c */

void bp_gdal_read_georeference(BpGeoreference *georeference, BpDataset *dataset);
void bp_gdal_write_georeference(const BpGeoreference *georeference, BpDataset *dataset);
double bp_gdal_measure_system_shift(const BpGeoreference *georeference, const char *other_system);

/* The system as WKT, or null. */
char *bp_gdal_format_system(OGRSpatialReferenceH system);

/* tags.c */

bool bp_gdal_decode_tags(BpGeoreference *georeference, const BpGeoTags *tags, GError **error);
bool bp_gdal_encode_tags(const BpGeoreference *georeference, BpGeoTags *tags, GError **error);
