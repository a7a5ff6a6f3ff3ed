/* Reading pixels in the order in which the file has them, a strip at a time. */
#include "io/gdal/parts.h"

#include <float.h>

/* GDAL's threads wait for each other after each call, so rows that need no buffer are read in longer runs. */
#define DIRECT_STRIPS 8
#define DEINTERLEAVE_BYTES (32 << 10)

typedef struct {
    BpDataset *dataset;
    int *numbers;
    BpScene *scene;
    int band_count_per_read; /* the bands that are read at once */
    GDALDataType type;       /* doubles, for numbers that floats may not hold */
    void *buffer;            /* null if the rows go straight to their band */
    bool is_interleaved;     /* the buffer has each pixel's samples side by side */
    bool has_rounded;
} RowReader;

static void narrow_to_floats(RowReader *reader, int index, const double *from, float *to, size_t count)
{
    int has_nodata;
    double nodata =
        GDALGetRasterNoDataValue(GDALGetRasterBand(reader->dataset, reader->numbers[index]), &has_nodata);
    float marker = (float)bp_scene_get_band(reader->scene, index)->nodata;
    for (size_t i = 0; i < count; i++) {
        bool is_missing = has_nodata && from[i] == nodata;
        float value = fabs(from[i]) <= FLT_MAX || isinf(from[i]) ? (float)from[i] : NAN;
        to[i] = is_missing ? marker : value == marker ? nextafterf(value, 0) : value;
        /* From 2^53 on, the double may itself be a rounded integer. */
        reader->has_rounded |= !is_missing && isfinite(from[i]) && (to[i] != from[i] || fabs(from[i]) >= 0x1p53);
    }
}

static void *get_rows(const BpScene *scene, int index, int top)
{
    const BpImage *image = &bp_scene_get_band(scene, index)->image;
    return (char *)image->pixels + top * bp_image_get_row_bytes(image);
}

/* A few pixels at a time, which stay in the cache while each band takes its part. */
static void deinterleave_strip(const RowReader *reader, int top, size_t count)
{
    const size_t sample_size = GDALGetDataTypeSizeBytes(reader->type),
                 pixel_size = sample_size * reader->band_count_per_read;
    const size_t step = DEINTERLEAVE_BYTES / pixel_size;
    void *bands[BP_MAX_BANDS];
    for (size_t done = 0; done < count; done += step) {
        for (int i = 0; i < reader->band_count_per_read; i++)
            bands[i] = (char *)get_rows(reader->scene, i, top) + done * sample_size;
        GDALDeinterleave((const char *)reader->buffer + done * pixel_size, reader->type,
                         reader->band_count_per_read, bands, reader->type, MIN(step, count - done));
    }
}

static bool read_strip(RowReader *reader, int first, int top, int rows, GError **error)
{
    int width = reader->scene->width, sample_size = GDALGetDataTypeSizeBytes(reader->type);
    int band_step = reader->is_interleaved ? sample_size : 0; /* 0 is a plane for each */
    size_t count = (size_t)width * rows, size = count * sample_size;
    if (GDALDatasetRasterIO(reader->dataset, GF_Read, 0, top, width, rows,
                            reader->buffer ?: get_rows(reader->scene, first, top), width, rows, reader->type,
                            reader->band_count_per_read, reader->numbers + first,
                            band_step * reader->band_count_per_read, 0, band_step) != CE_None ||
        bp_gdal_has_failed())
        return bp_source_fail(error);

    if (reader->is_interleaved)
        deinterleave_strip(reader, top, count);
    for (int i = 0; i < reader->band_count_per_read; i++) {
        void *to = get_rows(reader->scene, first + i, top);
        if (reader->buffer && reader->type == GDT_Float64)
            narrow_to_floats(reader, first + i, (const double *)reader->buffer + i * count, to, count);
        else if (reader->buffer && !reader->is_interleaved)
            memcpy(to, (const char *)reader->buffer + i * size, size);
        /* No block is needed twice, and GDAL would keep them all. */
        GDALFlushRasterCache(GDALGetRasterBand(reader->dataset, reader->numbers[first + i]));
    }
    return true;
}

bool bp_gdal_read_rows(BpDataset *dataset, int *numbers, BpScene *scene, bool *has_rounded,
                       const BpProgressCallback *progress_callback, GError **error)
{
    const BpBand *prototype = bp_scene_get_band(scene, 0);
    GDALRasterBandH stored = GDALGetRasterBand(dataset, numbers[0]);
    GDALDataType type = bp_gdal_get_type(prototype->image.sample);
    const char *order = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    bool is_planar = g_strcmp0(order, "BAND") == 0;
    RowReader reader = {dataset, numbers, scene, is_planar ? 1 : bp_scene_get_band_count(scene),
                        GDALDataTypeIsConversionLossy(GDALGetRasterDataType(stored), type) ? GDT_Float64 : type};
    /* Asked for planes, GDAL takes such a file apart with a call for each pixel. */
    reader.is_interleaved = g_strcmp0(order, "PIXEL") == 0 && reader.band_count_per_read > 1 && reader.type == type;

    size_t row_size = (size_t)scene->width * reader.band_count_per_read * GDALGetDataTypeSizeBytes(reader.type);
    bool needs_buffer = reader.band_count_per_read > 1 || reader.type != type;
    int height = bp_gdal_get_strip_height(stored, reader.band_count_per_read, reader.type) *
                 (needs_buffer ? 1 : DIRECT_STRIPS);
    g_autofree void *buffer = reader.buffer = needs_buffer ? g_try_malloc(row_size * height) : nullptr;
    if (needs_buffer && !buffer)
        return bp_gdal_fail(error, BP_ERROR_MEMORY, _("there is not enough memory to decode it"));

    for (int first = 0; first < bp_scene_get_band_count(scene); first += reader.band_count_per_read) {
        for (int top = 0; top < scene->height; top += height) {
            double done =
                (first + (double)reader.band_count_per_read * top / scene->height) / bp_scene_get_band_count(scene);
            if (!bp_gdal_report_progress(progress_callback, done, error) ||
                !read_strip(&reader, first, top, MIN(height, scene->height - top), error))
                return false;
        }
    }
    *has_rounded = reader.has_rounded;
    return true;
}

BpRankTable *bp_gdal_read_ranks(GDALRasterBandH stored, BpBand *band, GError **error)
{
    const BpImage *image = &band->image;
    const size_t area = bp_image_get_area(image);
    BpFileSample type = bp_get_rank_table_type(bp_gdal_get_file_sample(GDALGetRasterDataType(stored)));
    g_autofree void *samples = g_try_malloc_n(area, sizeof(uint64_t));
    if (samples && GDALRasterIO(stored, GF_Read, 0, 0, image->width, image->height, samples, image->width,
                                image->height, bp_gdal_get_file_type(type), 0, 0) != CE_None) {
        bp_source_fail(error);
        return nullptr;
    }
    GDALFlushRasterCache(stored);

    /* A double beyond the range of floats was read as NaN, and has a rank like any other. */
    int has_nodata;
    const double nodata = GDALGetRasterNoDataValue(stored, &has_nodata), *doubles = samples;
    float *ranks = image->pixels;
    for (size_t i = 0; samples && i < area; i++)
        if (ranks[i] == (float)band->nodata)
            ranks[i] = NAN;
        else if (type == BP_FILE_F64 && isfinite(doubles[i]))
            ranks[i] = has_nodata && doubles[i] == nodata ? NAN : 0;
    band->nodata = NAN;

    BpRankTable *table = samples ? bp_rank_table_new(g_steal_pointer(&samples), type, ranks, area) : nullptr;
    if (!table)
        bp_set_error(error, BP_ERROR_MEMORY, _("there is not enough memory to sort its 64-bit samples"));
    return table;
}
