/* Between a dataset and BpMetadata. A TIFF's resolution, profile, EXIF and XMP are read by io/tiff-tags.c. */
#include "io/gdal/parts.h"

#include <cpl_string.h>

/* GDAL lists EXIF with its location and a FITS observer's site here, beside items about the file's layout and the
 * bands' own metadata items. */
static constexpr char DROPPED_ITEMS[] =
    "^(EXIF_|STATISTICS_|TIFFTAG_(?!ARTIST|COPYRIGHT|DATETIME|DOCUMENTNAME)|band_\\d+(_notes)?=|wavelength_units="
    "|SITE(LAT|LONG|ELEV)|OBSGEO|OBS-?(LAT|LONG)|(LAT|LONG|ALT)-OBS)";

static bool has_driver(BpDataset *dataset, const char *name)
{
    return g_str_equal(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), name);
}

static GStrv read_items(BpDataset *dataset)
{
    if (!has_driver(dataset, "GTiff") && !has_driver(dataset, "JP2OpenJPEG") && !has_driver(dataset, "FITS"))
        return nullptr;
    g_autoptr(GRegex) dropped = g_regex_new(DROPPED_ITEMS, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (char **item = GDALGetMetadata(dataset, nullptr); item && *item; item++)
        if (!g_regex_match(dropped, *item, 0, nullptr))
            g_strv_builder_add(items, *item);
    return g_strv_builder_end(items);
}

static void read_control_points(BpMetadata *metadata, BpDataset *dataset)
{
    const GDAL_GCP *point = GDALGetGCPs(dataset);
    int count = GDALGetGCPCount(dataset);
    if (count == 0)
        return;
    metadata->control_crs = bp_gdal_format_system(GDALGetGCPSpatialRef(dataset));
    metadata->control_points = g_array_sized_new(false, false, sizeof(BpControlPoint), count);
    for (; count-- > 0; point++) {
        BpControlPoint copy = {point->dfGCPPixel, point->dfGCPLine, point->dfGCPX, point->dfGCPY, point->dfGCPZ};
        g_array_append_val(metadata->control_points, copy);
    }
}

static double get_number(BpDataset *dataset, const char *key)
{
    return g_ascii_strtod(GDALGetMetadataItem(dataset, key, nullptr) ?: "", nullptr);
}

/* GDAL gives a JPEG 2000 file's resolution in pixels per centimetre. */
static void read_jpeg_2000_boxes(BpMetadata *metadata, BpDataset *dataset)
{
    double x = get_number(dataset, "TIFFTAG_XRESOLUTION"), y = get_number(dataset, "TIFFTAG_YRESOLUTION");
    if (x > 0 && y > 0) {
        metadata->resolution[0] = x / 10;
        metadata->resolution[1] = y / 10;
    }
    const char *xmp = CSLGetField(GDALGetMetadata(dataset, "xml:XMP"), 0);
    metadata->xmp = *xmp ? g_bytes_new(xmp, strlen(xmp)) : nullptr;
}

void bp_gdal_read_metadata(BpMetadata *metadata, BpDataset *dataset)
{
    read_control_points(metadata, dataset);
    char **rpc = GDALGetMetadata(dataset, "RPC");
    metadata->rpc = CSLCount(rpc) ? g_strdupv(rpc) : nullptr;
    metadata->items = read_items(dataset);
    if (has_driver(dataset, "JP2OpenJPEG"))
        read_jpeg_2000_boxes(metadata, dataset);
    bp_gdal_clear_failure(); /* such as a corrupt RPC file, which leaves the pixels as they are */
}

static void write_control_points(const BpMetadata *metadata, BpDataset *dataset)
{
    int count = (int)metadata->control_points->len;
    g_autofree GDAL_GCP *points = g_new(GDAL_GCP, count);
    for (int i = 0; i < count; i++) {
        const BpControlPoint *point = &g_array_index(metadata->control_points, BpControlPoint, i);
        points[i] = (GDAL_GCP){"", "", point->column, point->row, point->x, point->y, point->z};
    }
    GDALSetGCPs(dataset, count, points, metadata->control_crs ?: "");
}

static void write_resolution(const double resolution[2], BpDataset *dataset)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    GDALSetMetadataItem(dataset, "TIFFTAG_XRESOLUTION", g_ascii_dtostr(text, sizeof text, 10 * resolution[0]),
                        nullptr);
    GDALSetMetadataItem(dataset, "TIFFTAG_YRESOLUTION", g_ascii_dtostr(text, sizeof text, 10 * resolution[1]),
                        nullptr);
    GDALSetMetadataItem(dataset, "TIFFTAG_RESOLUTIONUNIT", "3 (pixels/cm)", nullptr);
}

void bp_gdal_write_metadata(const BpMetadata *metadata, BpDataset *dataset)
{
    if (has_driver(dataset, "ENVI")) /* its control points have no coordinate system */
        return;

    /* A file holds a transform or control points, and the transform is what programs use. */
    if (metadata->control_points && GDALGetGeoTransform(dataset, (double[6]){}) != CE_None)
        write_control_points(metadata, dataset);
    if (metadata->items)
        GDALSetMetadata(dataset, metadata->items, nullptr);
    if (metadata->rpc)
        GDALSetMetadata(dataset, metadata->rpc, "RPC");
    if (metadata->resolution[0])
        write_resolution(metadata->resolution, dataset);
    if (metadata->xmp) {
        g_autofree char *text =
            g_strndup(g_bytes_get_data(metadata->xmp, nullptr), g_bytes_get_size(metadata->xmp));
        GDALSetMetadata(dataset, (char *[]){text, nullptr}, "xml:XMP");
    }
}
