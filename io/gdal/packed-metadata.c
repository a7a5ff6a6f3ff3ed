/* ENVI and JPEG 2000 cannot store a band's metadata items, so those become one item of the whole file:
 *     band 1 notes = {KEY:value, KEY:value}
 * with percent signs for what would end a value. */
#include "io/gdal/parts.h"

#define PACKED_KEY "band_%d_notes"
#define UNESCAPED_CHARACTERS " !#$&'()*+/:<>?@[]^|"

GStrv bp_gdal_unpack_band_metadata(GDALRasterBandH band)
{
    BpDataset *dataset = GDALGetBandDataset(band);
    g_autofree char *key = g_strdup_printf(PACKED_KEY, GDALGetBandNumber(band));
    const char *packed = GDALGetMetadataItem(dataset, key, "ENVI") ?: GDALGetMetadataItem(dataset, key, NULL);
    g_auto(GStrv) items = g_strsplit_set(packed ?: "", "{,}", -1);

    GStrv entries = g_strdupv(GDALGetMetadata(band, NULL));
    for (char **item = items; *item; item++) {
        g_autofree char *entry = g_uri_unescape_string(g_strchug(*item), NULL);
        g_auto(GStrv) halves = g_strsplit(entry ?: "", ":", 2);
        if (g_strv_length(halves) == 2 && !strchr(halves[0], '='))
            entries = g_environ_setenv(entries, halves[0], halves[1], true);
    }
    return entries;
}

void bp_gdal_set_list_item(BpDataset *dataset, const char *key, const GPtrArray *items, const char *domain)
{
    g_autoptr(GString) list = g_string_new("{");
    for (guint i = 0; i < items->len; i++) {
        g_string_append(list, i ? ",\n " : "");
        g_string_append_uri_escaped(list, items->pdata[i], UNESCAPED_CHARACTERS, true);
    }
    GDALSetMetadataItem(dataset, key, g_string_append_c(list, '}')->str, domain);
}

void bp_gdal_pack_band_metadata(BpDataset *dataset, const char *domain)
{
    for (int number = 1; number <= GDALGetRasterCount(dataset); number++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        bp_gdal_add_band_properties(band);
        g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
        for (char **item = GDALGetMetadata(band, NULL); item && *item; item++) {
            GString *entry = g_string_new(*item);
            g_string_replace(entry, "=", ":", 1);
            g_ptr_array_add(items, g_string_free_and_steal(entry));
        }
        g_autofree char *key = g_strdup_printf(PACKED_KEY, number);
        if (items->len)
            bp_gdal_set_list_item(dataset, key, items, domain);
    }
}
