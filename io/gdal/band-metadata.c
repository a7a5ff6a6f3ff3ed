/* A band's name, nodata, unit, metadata items and classes. What a format cannot store becomes a metadata item. */
#include "io/bands.h"
#include "io/gdal/parts.h"

#include <float.h>

#define NAME_KEY "BIPOLE_BAND_NAME"
#define UNIT_KEY "BIPOLE_BAND_UNIT"
#define NODATA_KEY "BIPOLE_BAND_NODATA"

static char *copy_valid_text(const char *text)
{
    return text && *text ? g_utf8_make_valid(text, -1) : nullptr;
}

static double get_number(GStrv entries, const char *key, double otherwise)
{
    const char *text = g_environ_getenv(entries, key);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

static GStrv set_number(GStrv entries, const char *key, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_environ_setenv(entries, key, g_ascii_dtostr(text, sizeof text, number), true);
}

static char *read_name(GDALRasterBandH from, GStrv entries)
{
    char *name = copy_valid_text(g_environ_getenv(entries, NAME_KEY) ?: GDALGetDescription(from));
    const char *wavelength = g_environ_getenv(entries, "wavelength");
    if (name || !wavelength)
        return name ?: g_strdup("");
    g_autofree char *words = g_strjoin(" ", wavelength, g_environ_getenv(entries, "wavelength_units"), NULL);
    return g_utf8_make_valid(words, -1);
}

/* Statistics would be false of any result. */
static GStrv copy_other_entries(GDALRasterBandH from, GStrv all)
{
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    for (char **item = all; item && *item; item++) {
        g_autofree char *text = g_utf8_make_valid(*item, -1);
        if (!g_str_has_prefix(text, "BIPOLE_BAND_") && !g_str_has_prefix(text, "BIPOLE_CLASS_") &&
            !g_str_has_prefix(text, "STATISTICS_"))
            g_strv_builder_add(others, text);
    }
    GStrv entries = g_strv_builder_end(others);
    double scale = GDALGetRasterScale(from, NULL), offset = GDALGetRasterOffset(from, NULL);
    return scale == 1 && offset == 0 ? entries
                                     : set_number(set_number(entries, BP_SCALE_KEY, scale), BP_OFFSET_KEY, offset);
}

double bp_gdal_get_nodata(GDALRasterBandH band)
{
    int has_nodata;
    double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    g_auto(GStrv) entries = has_nodata ? nullptr : bp_gdal_unpack_band_metadata(band);
    if (!has_nodata)
        return get_number(entries, NODATA_KEY, NAN);
    /* ENVI headers round the lowest float to just beyond it. */
    bool is_float_limit = GDALGetRasterDataType(band) == GDT_Float32 && fabs(fabs(nodata) / FLT_MAX - 1) < 1e-6;
    return is_float_limit ? copysign(FLT_MAX, nodata) : nodata;
}

void bp_gdal_read_band_metadata(BpBand *band, GDALRasterBandH from)
{
    g_auto(GStrv) entries = bp_envi_add_band_fields(bp_gdal_unpack_band_metadata(from), from);
    g_free(band->name);
    band->name = read_name(from, entries);
    band->nodata = bp_gdal_get_nodata(from);
    band->unit = copy_valid_text(g_environ_getenv(entries, UNIT_KEY) ?: GDALGetRasterUnitType(from));
    band->metadata = copy_other_entries(from, entries);
    bp_gdal_read_classes(band, from, entries);
}

void bp_gdal_write_band_metadata(const BpBand *band, GDALRasterBandH to)
{
    GDALSetDescription(to, band->name);
    if (band->unit)
        GDALSetRasterUnitType(to, band->unit);
    if (band->metadata && *band->metadata)
        GDALSetMetadata(to, band->metadata, NULL);
    if (g_environ_getenv(band->metadata, BP_SCALE_KEY)) {
        GDALSetRasterScale(to, get_number(band->metadata, BP_SCALE_KEY, 1));
        GDALSetRasterOffset(to, get_number(band->metadata, BP_OFFSET_KEY, 0));
    }
    if (band->classes)
        bp_gdal_write_classes(band, to);
}

void bp_gdal_add_band_properties(GDALRasterBandH band)
{
    int has_nodata;
    double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (*GDALGetDescription(band))
        GDALSetMetadataItem(band, NAME_KEY, GDALGetDescription(band), NULL);
    if (*GDALGetRasterUnitType(band))
        GDALSetMetadataItem(band, UNIT_KEY, GDALGetRasterUnitType(band), NULL);
    if (has_nodata)
        GDALSetMetadataItem(band, NODATA_KEY, g_ascii_dtostr(text, sizeof text, nodata), NULL);
}
