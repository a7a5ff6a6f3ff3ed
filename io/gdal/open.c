/* Opening a local file with the one driver that suits it. */
#include "io/envi-header.h"
#include "io/file-header.h"
#include "io/gdal/parts.h"
#include "io/paths.h"

#include <cpl_string.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

/* GDAL sees a cube in memory, next to a normalised copy of its header. */
#define CUBE_DIRECTORY "/vsimem/cube"
#define CUBE_DATA CUBE_DIRECTORY "/data"
#define CUBE_HEADER CUBE_DATA ".hdr"

#define PADDING 512 /* some writers fill the last block */

/* Threads take a block each, which would slow down the plain rows of an uncompressed file sixfold. With LZMA, GDAL
 * 3.10's threads ignore the predictor. */
static bool decodes_in_parallel(BpDataset *dataset)
{
    const char *compression = GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE");
    return compression && !g_str_equal(compression, "LZMA");
}

static bool open_with(BpSource *source, const char *name, BpFileType type, GError **error)
{
    static const char *const driver_names[BP_FILE_TYPE_COUNT] = {
        [BP_FILE_BMP] = "BMP",
        [BP_FILE_ENVI] = "ENVI",
        [BP_FILE_ERDAS] = "HFA",
        [BP_FILE_FITS] = "FITS",
        [BP_FILE_GIF] = "GIF",
        [BP_FILE_JPEG] = "JPEG",
        [BP_FILE_JPEG_2000] = "JP2OpenJPEG",
        [BP_FILE_NETPBM] = "PNM",
        [BP_FILE_PNG] = "PNG",
        [BP_FILE_TGA] = "TGA",
        [BP_FILE_TIFF] = "GTiff",
        [BP_FILE_WEBP] = "WEBP",
    };
    const char *drivers[] = {driver_names[type], nullptr};
    if (!drivers[0] || !bp_gdal_get_driver(drivers[0])) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("this GDAL has no driver for %s"),
                    bp_get_file_type_name(type));
        return false;
    }
    source->dataset = GDALOpenEx(name, GDAL_OF_RASTER, drivers, nullptr, NULL);

    if (source->dataset && type == BP_FILE_TIFF && decodes_in_parallel(source->dataset)) {
        GDALClose(source->dataset);
        g_autofree char *threads = bp_gdal_format_thread_option();
        source->dataset = GDALOpenEx(name, GDAL_OF_RASTER, drivers, (const char *[]){threads, nullptr}, NULL);
    }
    return (source->dataset && !bp_gdal_has_failed()) || bp_source_fail(error);
}

/* GDAL opens a FITS file of several images as a list of them, with two items for each. */
static bool open_first_image(BpSource *source, GError **error)
{
    if (GDALGetRasterCount(source->dataset) > 0)
        return true;
    g_autoptr(BpDataset) list = g_steal_pointer(&source->dataset);
    char **items = GDALGetMetadata(list, "SUBDATASETS");
    source->image_count = CSLCount(items) / 2;
    const char *name = CSLFetchNameValue(items, "SUBDATASET_1_NAME");
    return name ? open_with(source, name, BP_FILE_FITS, error)
                : bp_set_error(error, BP_ERROR_INPUT, _("it holds no image"));
}

/* What the header says. */
static const char *get_header_field(BpDataset *dataset, const char *key)
{
    return GDALGetMetadataItem(dataset, key, "ENVI") ?: "";
}

/* GDAL would guess, and a wrong guess gives an image all the same. */
static bool check_header(BpDataset *dataset, GError **error)
{
    bool has_order =
        GDALGetRasterCount(dataset) == 1 ||
        g_regex_match_simple("^(bsq|bil|bip)$", get_header_field(dataset, "interleave"), G_REGEX_CASELESS, 0);
    const char *unclear = !*get_header_field(dataset, "data_type") ? "data type"
                          : !has_order                             ? "interleave"
                          : !g_regex_match_simple("^[01]?$", get_header_field(dataset, "byte_order"), 0, 0)
                              ? "byte order"
                              : nullptr;
    if (unclear)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("its ENVI header gives no valid “%s”"), unclear);
    return !unclear;
}

/* GDAL would make up zeros for what the data lacks. Twice too much is a sign of the wrong header. */
static bool check_length(BpDataset *dataset, GError **error)
{
    bool is_packed = g_str_equal(get_header_field(dataset, "file_compression"), "1");
    VSIStatBufL status = {0};
    double size = VSIStatL(is_packed ? "/vsigzip/" CUBE_DATA : CUBE_DATA, &status) ? 0 : (double)status.st_size;
    double offset = g_ascii_strtod(get_header_field(dataset, "header_offset"), NULL);
    double needed = (double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                    GDALGetRasterCount(dataset) *
                    GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    if (size >= offset + needed && size < offset + MAX(2 * needed, needed + PADDING))
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                size < offset + needed
                    ? _("the file is cut short: its header describes %.0f bytes, and there are %.0f")
                    : _("its header describes %.0f bytes, and cannot be meant for a file of %.0f"),
                offset + needed, size);
    return false;
}

static bool open_cube(BpSource *source, const char *path, const char *header, GError **error)
{
    g_autofree char *data = bp_envi_find_data(path, error);
    g_autoptr(GString) normalised = data ? bp_envi_read_header(header, error) : nullptr;
    if (!normalised || !(source->cube = g_mapped_file_new(data, false, error)))
        return false;

    if (g_mapped_file_get_length(source->cube) == 0) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the file is cut short: %s is empty"), data);
        return false;
    }

    VSIFCloseL(VSIFileFromMemBuffer(CUBE_HEADER, (GByte *)CPLStrdup(normalised->str), normalised->len, true));
    VSIFCloseL(VSIFileFromMemBuffer(CUBE_DATA, (GByte *)g_mapped_file_get_contents(source->cube),
                                    g_mapped_file_get_length(source->cube), false));
    return open_with(source, CUBE_DATA, BP_FILE_ENVI, error) && check_header(source->dataset, error) &&
           check_length(source->dataset, error);
}

/* CFITSIO reads brackets in a name as options, so it gets the name of a descriptor. */
static bool open_fits(BpSource *source, const char *path, GError **error)
{
    g_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return open_with(source, name, BP_FILE_FITS, error) && open_first_image(source, error);
}

static bool check_file_header(const BpGeoRequest *request, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(request->path, false, error);
    if (!file)
        return false;
    size_t size = g_mapped_file_get_length(file);
    BpFileHeader header = bp_parse_file_header(request->type, g_mapped_file_get_contents(file), size);
    if (header.is_scaled)
        return bp_set_error(error, BP_ERROR_INPUT,
                            _("GDAL would clip the samples of a FITS file with BSCALE or BZERO"));
    return bp_check_file_header(&header, size, error);
}

bool bp_source_open(BpSource *source, const BpGeoRequest *request, GError **error)
{
    const char *path = request->path;
    bp_gdal_clear_failure();
    struct stat status;
    const char *fault =
        stat(path, &status) || access(path, R_OK) ? g_strerror(errno)
        : !S_ISREG(status.st_mode)                ? _("this is not a file")
        : status.st_size == 0                     ? _("the file is empty")
        : request->type == BP_FILE_UNKNOWN
            ? _("not a GeoTIFF, a JPEG 2000, ERDAS or FITS file, or ENVI data with a header beside it")
            : nullptr;
    if (fault)
        return bp_set_error(error, BP_ERROR_INPUT, fault);

    if (request->type == BP_FILE_ENVI) {
        g_autofree char *header = bp_envi_find_header(path);
        return open_cube(source, path, header ?: path, error);
    }
    if (request->type == BP_FILE_FITS)
        return check_file_header(request, error) && open_fits(source, path, error);

    /* Without the prefix, GDAL converts inks to 8-bit RGB and ignores their profile. */
    g_autofree char *local_name = bp_gdal_get_local_name(path);
    g_autofree char *name = g_strconcat(request->is_cmyk ? "GTIFF_RAW:" : "", local_name, NULL);
    return check_file_header(request, error) && open_with(source, name, request->type, error);
}

void bp_source_close(BpSource *source)
{
    g_clear_pointer(&source->dataset, GDALClose);
    if (source->cube)
        VSIRmdirRecursive(CUBE_DIRECTORY);
    g_clear_pointer(&source->cube, g_mapped_file_unref);
}
