#include "io/gdal/parts.h"

/* The keys as GDAL spells them. A list has an item for each band. */
static const struct {
    const char *key;
    bool is_list;
} fields[] = {
    {"wavelength", true},
    {"wavelength_units"},
    {"fwhm", true},
    {"bbl", true},
    {"reflectance_scale_factor"},
    {"data_reflectance_gain_values", true},
    {"data_reflectance_offset_values", true},
    {"solar_irradiance", true},
};

GStrv bp_envi_add_band_fields(GStrv entries, GDALRasterBandH band)
{
    BpDataset *dataset = GDALGetBandDataset(band);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *text = GDALGetMetadataItem(dataset, fields[i].key, "ENVI");
        if (!text || g_environ_getenv(entries, fields[i].key))
            continue;
        g_auto(GStrv) items = g_strsplit_set(text + (*text == '{'), ",}", -1);
        guint index = fields[i].is_list ? GDALGetBandNumber(band) - 1 : 0;
        if (index < g_strv_length(items) && *g_strstrip(items[index]))
            entries = g_environ_setenv(entries, fields[i].key, items[index], true);
    }
    return entries;
}

/* The item `key` of every band, or null if one lacks it. */
static GPtrArray *collect_values(BpDataset *dataset, const char *key)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (int number = 1; number <= GDALGetRasterCount(dataset); number++) {
        const char *value = GDALGetMetadataItem(GDALGetRasterBand(dataset, number), key, nullptr);
        if (!value)
            return nullptr;
        g_ptr_array_add(values, (char *)value);
    }
    return g_steal_pointer(&values);
}

static void set_common_value(BpDataset *dataset, const char *key, const GPtrArray *values)
{
    for (guint i = 1; i < values->len; i++)
        if (!g_str_equal(values->pdata[i], values->pdata[0]))
            return;
    g_autofree char *value = g_strdelimit(g_strdup(values->pdata[0]), "{}=\r\n", ' ');
    GDALSetMetadataItem(dataset, key, value, "ENVI");
}

void bp_envi_write_band_fields(BpDataset *dataset)
{
    for (int number = 1; number <= GDALGetRasterCount(dataset); number++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        g_autofree char *name = g_strdelimit(g_strdup(GDALGetDescription(band)), "{},=\r\n", ' ');
        GDALSetDescription(band, name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autoptr(GPtrArray) values = collect_values(dataset, fields[i].key);
        if (values && fields[i].is_list)
            bp_gdal_set_list_item(dataset, fields[i].key, values, "ENVI");
        else if (values)
            set_common_value(dataset, fields[i].key, values);
    }
}
