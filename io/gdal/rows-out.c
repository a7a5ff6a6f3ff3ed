/* Writing pixels a strip at a time, so that a computed band never takes up memory. */
#include "io/gdal/parts.h"

/* Flushing after each strip would make the threads that compress wait, so GDAL's cache is kept small instead. */
#define CACHE_BYTES (32 << 20)

typedef struct {
    BpDataset *dataset;
    const BpScene *scene;
    GDALDataType type;
    const BpEncoding *encoding;
    void *scratch;     /* for one band's rows, where they are of another type */
    uint64_t *samples; /* for the same, where they are ranks */
} RowWriter;

static void mark_missing(float *values, size_t count, float old_marker, float marker)
{
    for (size_t i = 0; i < count; i++)
        values[i] = isnan(values[i]) || values[i] == old_marker ? marker : values[i];
}

/* GDAL converts NaN to the integer 0, and a rank table does so for infinity too. */
static void restore_missing(const RowWriter *writer, const float *values, size_t count, char *to)
{
    const int size = GDALGetDataTypeSizeBytes(writer->type);
    const double nodata = writer->encoding->nodata;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            GDALCopyWords(&(double){isnan(nodata) || isinf(values[i]) ? values[i] : nodata}, GDT_Float64, 0,
                          to + i * size, writer->type, 0, 1);
}

static bool fill_rows(const RowWriter *writer, int index, int top, int rows, void *to, GError **error)
{
    const BpBand *band = bp_scene_get_band(writer->scene, index);
    const GPtrArray *tables = writer->encoding->rank_tables;
    GDALDataType type = bp_gdal_get_type(band->image.sample);
    size_t count = (size_t)band->image.width * rows;
    const void *values = bp_band_get_rows(band, top, rows, type == writer->type ? to : writer->scratch, error),
               *from = values;
    if (!values)
        return false;
    if (tables && index < (int)tables->len) {
        bp_rank_table_look_up(tables->pdata[index], values, count, writer->samples);
        from = writer->samples;
        type = bp_gdal_get_file_type(bp_get_rank_table_type(writer->encoding->sample));
    }
    if (from != to)
        GDALCopyWords64(from, type, GDALGetDataTypeSizeBytes(type), to, writer->type,
                        GDALGetDataTypeSizeBytes(writer->type), (GPtrDiff_t)count);
    if (writer->type == GDT_Float32 && !isnan(band->nodata))
        mark_missing(to, count, (float)band->nodata, (float)writer->encoding->nodata);
    else if (writer->type != GDT_Float32 && band->image.sample == BP_F32)
        restore_missing(writer, values, count, to);
    return true;
}

static bool write_strip(const RowWriter *writer, int top, int rows, char *strip, GError **error)
{
    int width = writer->scene->width, count = bp_scene_get_band_count(writer->scene);
    size_t size = (size_t)width * rows * GDALGetDataTypeSizeBytes(writer->type);
    for (int i = 0; i < count; i++)
        if (!fill_rows(writer, i, top, rows, strip + i * size, error))
            return false;

    bool is_written = GDALDatasetRasterIO(writer->dataset, GF_Write, 0, top, width, rows, strip, width, rows,
                                          writer->type, count, nullptr, 0, 0, 0) == CE_None;
    return (is_written && !bp_gdal_has_failed()) || bp_gdal_fail_to_write(error);
}

bool bp_gdal_write_rows(BpDataset *dataset, const BpScene *scene, const BpEncoding *encoding,
                        const BpProgressCallback *progress_callback, GError **error)
{
    GDALDataType type = GDALGetRasterDataType(GDALGetRasterBand(dataset, 1));
    int height = bp_gdal_get_strip_height(GDALGetRasterBand(dataset, 1), bp_scene_get_band_count(scene), type);
    size_t size = (size_t)scene->width * height * GDALGetDataTypeSizeBytes(type);
    g_autofree void *scratch = g_try_new(float, (size_t)scene->width *height);
    g_autofree void *strip = g_try_malloc_n(size, bp_scene_get_band_count(scene));
    g_autofree uint64_t *samples = g_try_new(uint64_t, encoding->rank_tables ? (size_t)scene->width *height : 1);
    if (!scratch || !strip || !samples)
        return bp_set_error(error, BP_ERROR_MEMORY, _("there is not enough memory to encode it"));
    RowWriter writer = {dataset, scene, type, encoding, scratch, samples};
    GIntBig usual_cache = GDALGetCacheMax64();
    GDALSetCacheMax64(MAX(CACHE_BYTES, 2 * size * bp_scene_get_band_count(scene)));
    bool is_written = true;
    for (int top = 0; is_written && top < scene->height; top += height)
        is_written = bp_gdal_report_progress(progress_callback, (double)top / scene->height, error) &&
                     write_strip(&writer, top, MIN(height, scene->height - top), strip, error);
    GDALSetCacheMax64(usual_cache);
    return is_written;
}
