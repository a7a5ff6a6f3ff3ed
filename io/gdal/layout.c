/* Which bands of a dataset hold measurements, which is alpha, and how their samples are encoded. */
#include "engine/maths.h"
#include "io/bands.h"
#include "io/gdal/parts.h"

/* An alpha band is judged by this many square windows, of this side. */
enum { WINDOW_COUNT = 48, WINDOW_SIDE = 8 };

static GDALColorInterp get_role(BpDataset *dataset, int number)
{
    return GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, number));
}

static int get_bit_depth(GDALRasterBandH band)
{
    const char *stated = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    return stated ? (int)g_ascii_strtoll(stated, nullptr, 10)
                  : GDALGetDataTypeSizeBits(GDALGetRasterDataType(band));
}

GDALColorTableH bp_gdal_get_palette(GDALRasterBandH band)
{
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    if (!palette || GDALGetMetadataItem(GDALGetBandDataset(band), "MINISWHITE", "IMAGE_STRUCTURE"))
        return nullptr;
    if (GDALGetRasterDataType(band) != GDT_Byte && !bp_gdal_has_class_names(band))
        return nullptr; /* a display table for deep samples, as microscopes write */
    static const GDALColorEntry black = {0, 0, 0}, white = {255, 255, 255};
    const size_t rgb_size = offsetof(GDALColorEntry, c4);
    bool is_bilevel = GDALGetColorEntryCount(palette) == 2 &&
                      !memcmp(GDALGetColorEntry(palette, 0), &black, rgb_size) &&
                      !memcmp(GDALGetColorEntry(palette, 1), &white, rgb_size);
    return is_bilevel && get_bit_depth(band) == 1 ? nullptr : palette;
}

/* Real alpha is nearly all transparent or opaque, or one constant opacity. */
static bool holds_measurements(GDALRasterBandH band)
{
    int width = GDALGetRasterBandXSize(band), height = GDALGetRasterBandYSize(band);
    int columns = MIN(width, WINDOW_SIDE), rows = MIN(height, WINDOW_SIDE), partial_count = 0, opaque_count = 0;
    double opaque = GDALDataTypeIsInteger(GDALGetRasterDataType(band)) ? ldexp(1, get_bit_depth(band)) - 1 : 1;
    double samples[WINDOW_SIDE * WINDOW_SIDE], low = INFINITY, high = -INFINITY;
    for (int window = 0; window < WINDOW_COUNT; window++) {
        int x = (int)(bp_hash64(window) % (width - columns + 1)),
            y = (int)((int64_t)window * (height - rows) / (WINDOW_COUNT - 1));
        if (GDALRasterIO(band, GF_Read, x, y, columns, rows, samples, columns, rows, GDT_Float64, 0, 0) != CE_None)
            return false;
        for (int i = 0; i < columns * rows; i++)
            if (samples[i] == opaque || samples[i] == UINT8_MAX) {
                opaque_count++;
            } else if (fabs(samples[i]) > 0) {
                partial_count++;
                low = fmin(low, samples[i]);
                high = fmax(high, samples[i]);
            }
    }
    return partial_count > 3 * opaque_count && low < high;
}

/* GDAL tags the last of four 8-bit bands as alpha unless it is told otherwise, which hides many a near-infrared
 * band, and libvips tags the first extra band of any TIFF. Returns the band's number, or 0. */
static int find_alpha(BpBandLayout *layout, BpDataset *dataset, const BpGeoRequest *request)
{
    int total = GDALGetRasterCount(dataset), number = 2;
    while (number <= total && get_role(dataset, number) != GCI_AlphaBand)
        number++;
    if (number > total)
        return 0;
    int colour_count = request->is_cmyk ? 4 : get_role(dataset, 1) == GCI_RedBand ? 3 : 1;
    bool may_be_mistagged = (request->type == BP_FILE_TIFF || request->type == BP_FILE_JPEG_2000) &&
                            (total != colour_count + 1 || (total == 4 && GDALGetSpatialRef(dataset)));
    bp_gdal_clear_failure(); /* of an unknown coordinate system */
    if (may_be_mistagged && holds_measurements(GDALGetRasterBand(dataset, number)))
        layout->measured_alpha = number;
    return layout->measured_alpha ? 0 : number;
}

static bool is_in_range(double nodata, GDALDataType type)
{
    int is_clamped, is_rounded;
    GDALAdjustValueToDataType(type, nodata, &is_clamped, &is_rounded);
    return !is_clamped && !is_rounded;
}

static void find_encoding(BpBandLayout *layout, BpDataset *dataset, int bit_depth)
{
    BpEncoding *encoding = &layout->summary.encoding;
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    *encoding = (BpEncoding){bp_gdal_get_file_sample(layout->type), .starts_with_rgb = layout->count >= 3};
    if (encoding->sample <= BP_FILE_U32 && bit_depth < GDALGetDataTypeSizeBits(layout->type))
        encoding->white_level = bp_gdal_get_palette(first) ? 0 : ldexp(1, bit_depth) - 1;

    bool shares_nodata = true;
    for (int i = 0; i < layout->count; i++) {
        double nodata = bp_gdal_get_nodata(GDALGetRasterBand(dataset, layout->numbers[i]));
        nodata = GDALDataTypeIsInteger(layout->type) && !is_in_range(nodata, layout->type) ? NAN : nodata;
        shares_nodata &= i == 0 || bp_is_same_nodata(nodata, encoding->nodata);
        encoding->nodata = nodata;
        layout->summary.has_missing_pixels |= !isnan(nodata);
        encoding->starts_with_rgb &= i >= 3 || (int)get_role(dataset, layout->numbers[i]) == GCI_RedBand + i;
    }
    if (shares_nodata)
        return;
    /* PNG's transparent colour is a nodata value for each band. Only NaN can mark them all. */
    encoding->nodata = NAN;
    encoding->sample =
        encoding->starts_with_rgb || encoding->sample == BP_FILE_F64 ? encoding->sample : BP_FILE_F32;
}

static bool has_translucent_entry(GDALColorTableH palette, double nodata)
{
    for (int index = 0; index < GDALGetColorEntryCount(palette); index++)
        if (index != nodata && GDALGetColorEntry(palette, index)->c4 != UINT8_MAX)
            return true;
    return false;
}

static void plan_palette(BpBandLayout *layout, GDALRasterBandH band, BpPaletteUse use)
{
    BpGeoLayout *summary = &layout->summary;
    GDALColorTableH palette = layout->count == 1 ? bp_gdal_get_palette(band) : nullptr;
    bool is_class_map = summary->has_missing_pixels || bp_gdal_has_class_names(band);
    bool keeps_indices = (use == BP_PALETTE_INDICES || (use == BP_PALETTE_CLASSES_OR_COLOURS && is_class_map));
    if (!palette || keeps_indices)
        return;
    layout->palette = palette;
    summary->has_alpha = has_translucent_entry(palette, summary->encoding.nodata);
    summary->encoding = (BpEncoding){BP_FILE_U8, .nodata = NAN, .starts_with_rgb = true};
}

bool bp_gdal_find_layout(BpBandLayout *layout, BpDataset *dataset, const BpGeoRequest *request, GError **error)
{
    int total = GDALGetRasterCount(dataset);
    if (total < 1 || total > BP_MAX_BANDS + 1)
        return bp_reject_band_count(total, error);
    if (!bp_image_check_size(GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), error))
        return false;
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    layout->type = GDALGetRasterDataType(first);
    int alpha = find_alpha(layout, dataset, request), bit_depth = 0;
    for (int number = 1; number <= total; number++)
        if (number != alpha) {
            GDALRasterBandH band = GDALGetRasterBand(dataset, number);
            layout->type = GDALDataTypeUnion(layout->type, GDALGetRasterDataType(band));
            bit_depth = MAX(bit_depth, get_bit_depth(band));
            layout->numbers[layout->count++] = number;
        }
    if (layout->count > BP_MAX_BANDS)
        return bp_reject_band_count(total, error);
    if (GDALDataTypeIsComplex(layout->type))
        return bp_set_error(error, BP_ERROR_INPUT,
                            _("its numbers are complex; save their amplitude or their phase"));

    /* GDAL clips the deeper bands of a JPEG 2000 file to the type of its first. */
    if (bit_depth > GDALGetDataTypeSizeBits(layout->type))
        return bp_set_error(error, BP_ERROR_INPUT, _("its bands have different depths, which GDAL cannot decode"));

    find_encoding(layout, dataset, bit_depth);
    plan_palette(layout, first, request->palette);

    BpFileSample sample = bp_gdal_get_file_sample(layout->type);
    if (alpha && request->keeps_alpha &&
        (!request->is_perceptual || sample <= BP_FILE_F32 || sample == BP_FILE_F64)) {
        layout->numbers[layout->count++] = alpha;
        layout->summary.has_alpha = true;
    } else if (alpha) {
        layout->mask = GDALGetRasterBand(dataset, alpha);
    }
    if (!layout->mask && GDALGetMaskFlags(first) == GMF_PER_DATASET)
        layout->mask = GDALGetMaskBand(first);
    layout->summary.has_missing_pixels |= layout->mask != nullptr;
    return true;
}
