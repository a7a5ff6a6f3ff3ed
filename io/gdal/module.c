/* Starting GDAL, and recording its failures. */
#include "io/decode-error.h"
#include "io/gdal/parts.h"

#include <dlfcn.h>
#include <tiffio.h>

static char *first_failure;

/* libtiff only warns when a file ends inside a tag, and libjpeg when it ends inside a tile. */
static void record_failure(CPLErr level, G_GNUC_UNUSED CPLErrorNum number, const char *message)
{
    if (level < CE_Failure && !strstr(message, "IO error") && !strstr(message, "Premature end"))
        return;
    char *text = g_utf8_make_valid(message, (gssize)strcspn(message, "\n"));
    if (!g_atomic_pointer_compare_and_exchange(&first_failure, nullptr, text))
        g_free(text);
}

/* The reason why a write failed goes past GDAL's handler, to libtiff's. */
G_GNUC_PRINTF(2, 0)
static void record_tiff_failure(G_GNUC_UNUSED const char *module, const char *format, va_list values)
{
    g_autofree char *message = g_strdup_vprintf(format, values);
    record_failure(CE_Failure, CPLE_FileIO, message);
}

bool bp_gdal_has_failed(void)
{
    return g_atomic_pointer_get(&first_failure);
}

void bp_gdal_clear_failure(void)
{
    g_free(g_atomic_pointer_exchange(&first_failure, NULL));
}

bool bp_gdal_fail(GError **error, BpError code, const char *what)
{
    g_autofree char *reason = g_atomic_pointer_exchange(&first_failure, NULL);
    g_set_error(error, BP_ERROR, code, reason ? "%s (%s)" : "%s", what, reason);
    return false;
}

bool bp_source_fail(GError **error)
{
    g_autofree char *reason = g_atomic_pointer_exchange(&first_failure, NULL);
    return bp_fail_to_decode(error, "GDAL", reason ?: "");
}

char *bp_gdal_get_local_name(const char *path)
{
    return g_strconcat(g_path_is_absolute(path) ? "/." : "./", path, NULL);
}

GDALDataType bp_gdal_get_file_type(BpFileSample sample)
{
    static const GDALDataType types[] = {
        [BP_FILE_U8] = GDT_Byte,     [BP_FILE_U16] = GDT_UInt16, [BP_FILE_U32] = GDT_UInt32,
        [BP_FILE_F32] = GDT_Float32, [BP_FILE_I8] = GDT_Int8,    [BP_FILE_I16] = GDT_Int16,
        [BP_FILE_I32] = GDT_Int32,   [BP_FILE_I64] = GDT_Int64,  [BP_FILE_U64] = GDT_UInt64,
        [BP_FILE_F64] = GDT_Float64,
    };
    return types[sample];
}

BpFileSample bp_gdal_get_file_sample(GDALDataType type)
{
    for (BpFileSample sample = 0; sample < BP_FILE_SAMPLE_COUNT; sample++)
        if (bp_gdal_get_file_type(sample) == type)
            return sample;
    return BP_FILE_F32;
}

/* No other driver is ever registered, so no file can make GDAL fetch or run something. A distribution may build
 * a driver as a plug-in. */
GDALDriverH bp_gdal_get_driver(const char *name)
{
    if (!GDALGetDriverByName(name)) {
        g_autofree char *symbol = g_strconcat("GDALRegister_", name, NULL);
        void (*register_driver)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, symbol);
        if (register_driver)
            register_driver();
        else
            GDALRegisterPlugin(name);
    }
    return GDALGetDriverByName(name);
}

int bp_gdal_get_strip_height(GDALRasterBandH band, int bands, GDALDataType type)
{
    int block_width, block_height;
    GDALGetBlockSize(band, &block_width, &block_height);
    size_t size = (size_t)GDALGetRasterBandXSize(band) * block_height * bands * GDALGetDataTypeSizeBytes(type);
    return (int)MIN(MAX(BP_STRIP_BYTES / size, 1) * block_height, (size_t)GDALGetRasterBandYSize(band));
}

bool bp_gdal_report_progress(const BpProgressCallback *progress_callback, double done, GError **error)
{
    if (!progress_callback || progress_callback->report_progress(done, progress_callback->data))
        return true;
    return bp_set_error(error, BP_ERROR_CANCELLED, _("Cancelled"));
}

const BpGdal *bp_gdal_start(void)
{
    CPLSetErrorHandler(record_failure);
    TIFFSetErrorHandler(record_tiff_failure);
    CPLSetConfigOption("GTIFF_DIRECT_IO", "YES"); /* three times as fast for an uncompressed file */
    CPLSetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES");
    CPLSetConfigOption("RAW_CHECK_FILE_SIZE", "NO"); /* open.c says it better */
    bp_gdal_get_driver("GTiff");                     /* the format of masks and overviews too */

    static BpGdal module = {
        .read = bp_gdal_read,
        .encode = bp_gdal_encode,
        .measure_system_shift = bp_gdal_measure_system_shift,
        .decode_tags = bp_gdal_decode_tags,
        .encode_tags = bp_gdal_encode_tags,
    };
    module.version = g_intern_string(GDALVersionInfo("RELEASE_NAME"));
    return &module;
}
