/* From a scene to a file. */
#include "engine/signals.h"
#include "io/bands.h"
#include "io/formats.h"
#include "io/gdal/parts.h"
#include "io/paths.h"

#define PAM_ENDING ".aux.xml"
#define WIDEST_TILED_ROW (256 << 10)

typedef struct {
    const BpScene *scene;
    const BpGeoOptions *options;
    const BpProgressCallback *progress_callback;
    BpEncoding encoding;
    BpAtomicWrite *write;
    char *temp_name; /* of the main file, in the form that GDAL takes */
} Writer;

bool bp_gdal_fail_to_write(GError **error)
{
    return bp_gdal_fail(error, BP_ERROR_OUTPUT, _("the file cannot be written"));
}

/* The name for GDAL of the temporary file, with its suffix replaced by `suffix`. */
static char *get_scratch_name(const Writer *writer, const char *suffix)
{
    g_autofree char *stem = bp_path_strip_suffix(writer->temp_name);
    return g_strconcat(stem, ".", suffix, NULL);
}

static bool finish(BpDataset *dataset, GError **error)
{
    return (dataset && GDALClose(dataset) == CE_None && !bp_gdal_has_failed()) || bp_gdal_fail_to_write(error);
}

/* GDAL takes the nodata of 64-bit integers only as an integer. */
static void set_nodata(GDALRasterBandH band, const BpEncoding *encoding)
{
    union {
        int64_t as_signed;
        uint64_t as_unsigned;
    } nodata;
    GDALCopyWords(&encoding->nodata, GDT_Float64, 0, &nodata, bp_gdal_get_file_type(encoding->sample), 0, 1);
    if (encoding->sample == BP_FILE_I64)
        GDALSetRasterNoDataValueAsInt64(band, nodata.as_signed);
    else if (encoding->sample == BP_FILE_U64)
        GDALSetRasterNoDataValueAsUInt64(band, nodata.as_unsigned);
    else
        GDALSetRasterNoDataValue(band, encoding->nodata);
}

/* With all but its pixels. */
static BpDataset *create(const Writer *writer, const char *driver, const char *name, char **options, GError **error)
{
    const BpScene *scene = writer->scene;
    const BpEncoding *encoding = &writer->encoding;
    BpDataset *dataset =
        GDALCreate(bp_gdal_get_driver(driver), name, scene->width, scene->height, bp_scene_get_band_count(scene),
                   bp_gdal_get_file_type(encoding->sample), options);
    if (!dataset) {
        bp_gdal_fail_to_write(error);
        return nullptr;
    }
    bp_gdal_write_georeference(&scene->georeference, dataset);
    bp_gdal_write_metadata(&scene->metadata, dataset);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, i + 1);
        if (encoding->starts_with_rgb && i < 3)
            GDALSetRasterColorInterpretation(band, GCI_RedBand + i);
        if (writer->options->has_alpha && i == bp_scene_get_band_count(scene) - 1)
            GDALSetRasterColorInterpretation(band, GCI_AlphaBand);
        if (bp_file_sample_is_float(encoding->sample) || !isnan(encoding->nodata))
            set_nodata(band, encoding);
        bp_gdal_write_band_metadata(bp_scene_get_band(scene, i), band);
    }
    return dataset;
}

static GStrv list_tiff_options(const Writer *writer)
{
    const BpGeoOptions *options = writer->options;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add_many(list, "BIGTIFF=IF_SAFER",
                            writer->encoding.starts_with_rgb ? "PHOTOMETRIC=RGB" : "PHOTOMETRIC=MINISBLACK", NULL);

    /* Tiles compress quicker and smaller than strips, but a whole row of them is held at once. */
    size_t row_size = (size_t)writer->scene->width * bp_scene_get_band_count(writer->scene) *
                      GDALGetDataTypeSizeBytes(bp_gdal_get_file_type(writer->encoding.sample));
    g_autofree char *strips = g_strdup_printf("BLOCKYSIZE=%zu", MAX(BP_STRIP_BYTES / row_size, 1));
    g_strv_builder_add(list, options->is_compressed && row_size <= WIDEST_TILED_ROW ? "TILED=YES" : strips);
    g_autofree char *bits = g_strdup_printf("NBITS=%d", bp_get_packed_bit_depth(&writer->encoding));
    if (bp_get_packed_bit_depth(&writer->encoding))
        g_strv_builder_add(list, bits);
    g_autofree char *threads = bp_gdal_format_thread_option();
    if (options->is_compressed)
        g_strv_builder_add_many(list, "COMPRESS=DEFLATE", "ZLEVEL=1", threads, NULL);
    GBytes *icc = writer->scene->metadata.profile;
    if (icc) {
        g_autofree char *text = g_base64_encode(g_bytes_get_data(icc, NULL), g_bytes_get_size(icc));
        g_autofree char *profile = g_strconcat("SOURCE_ICC_PROFILE=", text, NULL);
        g_strv_builder_add(list, profile);
    }
    return g_strv_builder_end(list);
}

static bool write_mask(BpDataset *dataset, const BpImage *mask, GError **error)
{
    return (GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET) == CE_None &&
            GDALRasterIO(GDALGetMaskBand(GDALGetRasterBand(dataset, 1)), GF_Write, 0, 0, mask->width, mask->height,
                         mask->pixels, mask->width, mask->height, GDT_Byte, 0, 0) == CE_None) ||
           bp_gdal_fail_to_write(error);
}

static BpDataset *create_tiff(const Writer *writer, const char *name, GError **error)
{
    g_auto(GStrv) options = list_tiff_options(writer);
    g_autoptr(BpDataset) dataset = create(writer, "GTiff", name, options, error);
    if (!dataset ||
        !bp_gdal_write_rows(dataset, writer->scene, &writer->encoding, writer->progress_callback, error) ||
        (writer->options->mask && !write_mask(dataset, writer->options->mask, error)))
        return nullptr;
    return g_steal_pointer(&dataset);
}

static bool reads_last_pixel(GDALRasterBandH band)
{
    return GDALRasterIO(band, GF_Read, GDALGetRasterBandXSize(band) - 1, GDALGetRasterBandYSize(band) - 1, 1, 1,
                        &(double){0}, 1, 1, GDT_Float64, 0, 0) == CE_None;
}

/* GDAL does not notice when the disk fills within the last 64 KB of a TIFF. */
static bool check_tiff_end(const Writer *writer, GError **error)
{
    g_autoptr(BpDataset) dataset = GDALOpen(writer->temp_name, GA_ReadOnly);
    GDALRasterBandH band = dataset ? GDALGetRasterBand(dataset, 1) : nullptr;
    if (band && reads_last_pixel(band) && (!writer->options->mask || reads_last_pixel(GDALGetMaskBand(band))) &&
        !bp_gdal_has_failed())
        return true;
    return bp_gdal_fail_to_write(error);
}

/* GDAL writes a sidecar for what a TIFF has no tags for: class names, and a few coordinate systems. */
static bool add_sidecar(const Writer *writer, const char *path, GError **error)
{
    g_autofree char *scratch_path = g_strconcat(writer->temp_name, PAM_ENDING, NULL), *text = nullptr;
    g_autofree char *sidecar = g_strconcat(path, PAM_ENDING, NULL);
    size_t size;
    return !g_file_get_contents(scratch_path, &text, &size, nullptr) ||
           bp_atomic_write_add_contents(writer->write, sidecar, text, size, error);
}

static bool write_tiff(const Writer *writer, const char *path, GError **error)
{
    BpDataset *dataset = create_tiff(writer, writer->temp_name, error);
    return dataset && finish(dataset, error) && check_tiff_end(writer, error) && add_sidecar(writer, path, error);
}

static int report_encoding_progress(double done, G_GNUC_UNUSED const char *message, void *progress_callback)
{
    return bp_gdal_report_progress(progress_callback, done, NULL);
}

/* GDAL makes these only as copies. */
static bool write_jpeg_2000(const Writer *writer, const char *, GError **error)
{
    g_autofree char *scratch_name = get_scratch_name(writer, "tif");
    g_autoptr(BpDataset) original = create_tiff(writer, scratch_name, error);
    if (!original)
        return false;
    bp_gdal_pack_band_metadata(original, NULL);
    char *options[] = {"CODEC=JP2", "REVERSIBLE=YES", "QUALITY=100", "WRITE_METADATA=YES", nullptr};
    BpDataset *copy = GDALCreateCopy(bp_gdal_get_driver("JP2OpenJPEG"), writer->temp_name, original, false, options,
                                     report_encoding_progress, (void *)writer->progress_callback);
    return (copy || bp_gdal_report_progress(writer->progress_callback, 1, error)) && finish(copy, error);
}

/* GDAL puts the temporary file's name in the header's description. */
static bool add_header(const Writer *writer, const char *path, GError **error)
{
    g_autofree char *scratch_header = get_scratch_name(writer, "hdr"), *text = nullptr;
    if (!g_file_get_contents(scratch_header, &text, nullptr, error))
        return false;
    g_autoptr(GString) revised = g_string_new(text);
    g_string_replace(revised, writer->temp_name, "Written by Bipole", 1);
    g_autofree char *header = bp_envi_get_header_path(path);
    return bp_atomic_write_add_contents(writer->write, header, revised->str, revised->len, error);
}

static bool write_cube(const Writer *writer, const char *path, GError **error)
{
    g_autofree char *data = bp_envi_get_data_path(path);
    bool is_interleaved = bp_path_has_suffix(data, (const char *[]){"bil", "bip", nullptr});
    g_autofree char *order = g_strconcat("INTERLEAVE=", is_interleaved ? bp_path_get_suffix(data) : "bsq", NULL);
    g_autoptr(BpDataset) dataset = create(writer, "ENVI", writer->temp_name, (char *[]){order, nullptr}, error);
    if (!dataset ||
        !bp_gdal_write_rows(dataset, writer->scene, &writer->encoding, writer->progress_callback, error))
        return false;
    bp_gdal_pack_band_metadata(dataset, "ENVI");
    bp_envi_write_band_fields(dataset);
    return finish(g_steal_pointer(&dataset), error) && add_header(writer, path, error);
}

/* `data` is the caller's monitor, which may be null. A pending signal cancels the write. */
static bool report_progress(double fraction, void *data)
{
    return !bp_signal_is_pending() && bp_gdal_report_progress(data, fraction, nullptr);
}

bool bp_gdal_encode(BpAtomicWrite *write, const char *path, const char *temp_path, const BpScene *scene,
                    const BpGeoOptions *options, const BpProgressCallback *progress_callback, GError **error)
{
    static bool (*const writers[BP_FORMAT_COUNT])(const Writer *, const char *, GError **) = {
        [BP_FORMAT_TIFF] = write_tiff, [BP_FORMAT_JPEG_2000] = write_jpeg_2000, [BP_FORMAT_ENVI] = write_cube};
    const BpFormat *format = bp_format_find(bp_path_get_suffix(path), NULL);
    g_autofree char *temp_name = bp_gdal_get_local_name(temp_path);
    Writer writer = {scene,
                     options,
                     &(BpProgressCallback){report_progress, (void *)progress_callback},
                     options->encoding ? *options->encoding : bp_bands_get_encoding(scene),
                     write,
                     temp_name};
    if (writer.encoding.sample == BP_FILE_I8 && format != &bp_formats[BP_FORMAT_TIFF])
        writer.encoding.sample = BP_FILE_I16;
    bp_gdal_clear_failure();
    return writers[format - bp_formats](&writer, path, error);
}
