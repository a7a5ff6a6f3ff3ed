#include "io/tiff-tags.h"

#include "io/pixel-size.h"

#include <tiffio.h>

static constexpr uint32_t TAG_GEO_KEY_DIRECTORY = 34735;

static int ignore_message(TIFF *, void *, const char *, const char *, va_list)
{
    return true;
}

/* libtiff lists unregistered tags too, which TIFFGetField() would return in a form that depends on the file. */
static bool has_any_tag(TIFF *tiff, const uint32_t *tags)
{
    for (; *tags; tags++)
        for (int i = 0; i < TIFFGetTagListCount(tiff); i++)
            if (TIFFGetTagListEntry(tiff, i) == *tags)
                return true;
    return false;
}

#define HAS_ANY_TAG(tiff, ...) has_any_tag(tiff, (const uint32_t[]){__VA_ARGS__, 0})

static uint16_t get_short(TIFF *tiff, uint32_t tag, uint16_t default_value)
{
    uint16_t value;
    return TIFFGetField(tiff, tag, &value) ? value : default_value;
}

static uint32_t get_subfile_type(TIFF *tiff)
{
    uint32_t type;
    return TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type) ? type : 0;
}

static GBytes *copy_blob(TIFF *tiff, uint32_t tag)
{
    uint32_t size;
    const void *data;
    return TIFFGetField(tiff, tag, &size, &data) ? g_bytes_new(data, size) : nullptr;
}

static bool is_sparse(TIFF *tiff)
{
    uint32_t block_count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t block = 0; block < block_count; block++)
        if (TIFFGetStrileByteCount(tiff, block) == 0)
            return true;
    return false;
}

static bool is_camera_raw(TIFF *tiff)
{
    uint16_t count;
    const uint64_t *offsets;
    return HAS_ANY_TAG(tiff, TIFFTAG_DNGVERSION) ||
           (get_subfile_type(tiff) & FILETYPE_REDUCEDIMAGE && TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets));
}

static BpTiffLayout read_layout(TIFF *tiff)
{
    BpTiffLayout layout = {
        .photometric = get_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
        .compression = get_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .orientation = get_short(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
        .sample_format = get_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
        .bit_depth = get_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .channel_count = get_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .is_sparse = is_sparse(tiff),
        .block_size = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff),
        .has_geo_keys =
            HAS_ANY_TAG(tiff, TIFFTAG_MODELTIEPOINTTAG, TIFFTAG_MODELTRANSFORMATIONTAG, TAG_GEO_KEY_DIRECTORY),
        .is_camera_raw = is_camera_raw(tiff),
    };
    layout.has_gdal_tags = layout.has_geo_keys ||
                           HAS_ANY_TAG(tiff, TIFFTAG_GDAL_METADATA, TIFFTAG_GDAL_NODATA, TIFFTAG_RPCCOEFFICIENT);
    layout.is_planar =
        layout.channel_count > 1 && get_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;

    const uint16_t *extras;
    if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &layout.extra_channel_count, &extras) &&
        layout.extra_channel_count) {
        uint16_t last = extras[layout.extra_channel_count - 1];
        layout.has_alpha = last != EXTRASAMPLE_UNSPECIFIED && layout.channel_count > 1;
        layout.is_premultiplied = layout.has_alpha && last == EXTRASAMPLE_ASSOCALPHA;
    }
    layout.is_cmyk = layout.photometric == PHOTOMETRIC_SEPARATED && layout.channel_count - layout.has_alpha == 4 &&
                     get_short(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
    return layout;
}

static void read_resolution(TIFF *tiff, const char *description, double resolution[2])
{
    float x = 0, y = 0;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    uint16_t unit = get_short(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    double unit_length = unit == RESUNIT_INCH ? BP_MILLIMETRES_PER_INCH : unit == RESUNIT_CENTIMETER ? 10 : 0;
    bp_find_resolution((double[]){x, y ?: x}, unit_length, description, resolution);
}

/* ImageJ writes a stack of over 4 GB with a directory for its first page only. */
static int count_imagej_pages(const char *description)
{
    static constexpr char KEY[] = "\nimages=";
    const char *entry = g_str_has_prefix(description, "ImageJ=") ? strstr(description, KEY) : nullptr;
    return entry ? (int)MIN(g_ascii_strtoull(entry + strlen(KEY), nullptr, 10), G_MAXINT) : 0;
}

bool bp_read_tiff_tags(const char *path, GBytes *contents, BpTiffLayout *layout, BpMetadata *metadata)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, nullptr);
    TIFF *tiff = TIFFOpenExt(path, "rmO", options); /* no mapping, and block offsets on demand */
    TIFFOpenOptionsFree(options);
    if (!tiff)
        return false;

    *layout = read_layout(tiff);
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const int imagej_page_count = count_imagej_pages(description);
    read_resolution(tiff, description, metadata->resolution);
    metadata->profile = copy_blob(tiff, TIFFTAG_ICCPROFILE);
    metadata->xmp = copy_blob(tiff, TIFFTAG_XMLPACKET);
    if (HAS_ANY_TAG(tiff, TIFFTAG_EXIFIFD, TIFFTAG_MAKE, TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT, TIFFTAG_DATETIME))
        metadata->exif = g_bytes_ref(contents);
    do {
        layout->page_count += !(get_subfile_type(tiff) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
        layout->has_gdal_tags |= get_subfile_type(tiff) & FILETYPE_MASK;
    } while (TIFFReadDirectory(tiff));
    TIFFClose(tiff);
    layout->page_count = MAX(layout->page_count, imagej_page_count);
    return true;
}
