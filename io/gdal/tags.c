/* Between a georeference and GeoTIFF's raw tags, by way of a TIFF of one pixel in memory. */
#include "io/gdal/parts.h"

#define TINY_TIFF "/vsimem/place.tif"

enum { ASCII = 2, SHORT = 3, LONG = 4, DOUBLE = 12 };
enum { WIDTH = 256, HEIGHT, BITS, PHOTOMETRIC = 262, STRIP_OFFSETS = 273, STRIP_SIZES = 279 };

static const struct {
    uint16_t number, type, item_size;
} geo_tags[BP_GEO_TAG_COUNT] = {
    {33550, DOUBLE, 8}, {33922, DOUBLE, 8}, {34264, DOUBLE, 8},
    {34735, SHORT, 2},  {34736, DOUBLE, 8}, {34737, ASCII, 1},
};

typedef struct {
    uint16_t byte_order, version;
    uint32_t directory;
} Header;

typedef struct {
    uint16_t tag, type;
    uint32_t count, value; /* or where it lies, if it has more than four bytes */
} Entry;

static GByteArray *build_tiff(const BpGeoTags *tags)
{
    Entry entries[6 + BP_GEO_TAG_COUNT] = {
        {WIDTH, LONG, 1, 1},       {HEIGHT, LONG, 1, 1},        {BITS, LONG, 1, 8},
        {PHOTOMETRIC, LONG, 1, 1}, {STRIP_OFFSETS, LONG, 1, 4}, {STRIP_SIZES, LONG, 1, 1},
    };
    uint16_t count = 6;
    GByteArray *file = g_byte_array_set_size(g_byte_array_new(), sizeof(Header));
    for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
        size_t size = 0;
        const void *contents = tags->contents[i] ? g_bytes_get_data(tags->contents[i], &size) : nullptr;
        if (!contents)
            continue;
        Entry entry = {geo_tags[i].number, geo_tags[i].type, size / geo_tags[i].item_size, file->len};
        if (size <= sizeof entry.value)
            memcpy(&entry.value, contents, size);
        entries[count++] = entry;
        g_byte_array_append(file, contents, size);
    }
    Header header = {G_BYTE_ORDER == G_LITTLE_ENDIAN ? 'I' * 0x101 : 'M' * 0x101, 42, file->len};
    memcpy(file->data, &header, sizeof header);
    g_byte_array_append(file, (const void *)&count, sizeof count);
    g_byte_array_append(file, (const void *)entries, count * sizeof *entries);
    return g_byte_array_append(file, (const void *)&(uint32_t){0}, sizeof(uint32_t));
}

bool bp_gdal_decode_tags(BpGeoreference *georeference, const BpGeoTags *tags, GError **error)
{
    bp_gdal_clear_failure();
    g_autoptr(GByteArray) file = build_tiff(tags);
    VSIFCloseL(VSIFileFromMemBuffer(TINY_TIFF, file->data, file->len, false));
    g_autoptr(BpDataset) dataset =
        GDALOpenEx(TINY_TIFF, GDAL_OF_RASTER, (const char *[]){"GTiff", nullptr}, nullptr, NULL);
    if (dataset)
        bp_gdal_read_georeference(georeference, dataset);
    VSIUnlink(TINY_TIFF);
    return dataset || bp_gdal_fail(error, BP_ERROR_INPUT, _("The image's GeoTIFF tags cannot be read"));
}

/* The file is GDAL's own, and so is trusted. */
static void extract_tags(BpGeoTags *tags, const GByte *file)
{
    Header header;
    uint16_t count;
    memcpy(&header, file, sizeof header);
    memcpy(&count, file + header.directory, sizeof count);
    for (int n = 0; n < count; n++) {
        Entry entry;
        memcpy(&entry, file + header.directory + sizeof count + n * sizeof entry, sizeof entry);
        for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
            size_t size = (size_t)entry.count * geo_tags[i].item_size;
            if (entry.tag == geo_tags[i].number)
                tags->contents[i] = g_bytes_new(
                    size <= sizeof entry.value ? (const GByte *)&entry.value : file + entry.value, size);
        }
    }
}

bool bp_gdal_encode_tags(const BpGeoreference *georeference, BpGeoTags *tags, GError **error)
{
    bp_gdal_clear_failure();
    BpDataset *dataset = GDALCreate(bp_gdal_get_driver("GTiff"), TINY_TIFF, 1, 1, 1, GDT_Byte,
                                    (char *[]){"ENDIANNESS=NATIVE", nullptr});
    if (dataset)
        bp_gdal_write_georeference(georeference, dataset);
    bool is_made = dataset && GDALClose(dataset) == CE_None && !bp_gdal_has_failed();
    if (is_made)
        extract_tags(tags, VSIGetMemFileBuffer(TINY_TIFF, nullptr, false));
    VSIUnlink(TINY_TIFF);
    return is_made || bp_gdal_fail(error, BP_ERROR_OUTPUT, _("The georeference cannot be put into GeoTIFF tags"));
}
