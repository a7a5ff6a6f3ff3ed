/* Classes are stored twice: as the colour table and category names that other programs show, and as metadata items,
 * which hold any name in every format. */
#include "filters/common/labels.h"
#include "io/gdal/parts.h"

#include <cpl_string.h>

#define CLASS_KEY "BIPOLE_CLASS_%d" /* "#rrggbb name" */

enum { COLOUR_LENGTH = sizeof "#rrggbb" - 1 };

static void read_class(BpBand *band, GDALRasterBandH from, GStrv entries, int number)
{
    g_autofree char *key = g_strdup_printf(CLASS_KEY, number);
    g_autofree char *stored = g_utf8_make_valid(g_environ_getenv(entries, key) ?: "", -1);
    if (strspn(stored, "#0123456789abcdef") == COLOUR_LENGTH && stored[COLOUR_LENGTH] == ' ') {
        bp_band_add_class(band, number, stored + COLOUR_LENGTH + 1, g_ascii_strtoull(stored + 1, nullptr, 16));
        return;
    }

    GDALColorTableH palette = bp_gdal_get_palette(from);
    const GDALColorEntry *entry = palette ? GDALGetColorEntry(palette, number) : nullptr;
    g_autofree char *name = g_utf8_make_valid(CSLGetField(GDALGetRasterCategoryNames(from), number), -1);
    if (!*name && !entry)
        return;
    bp_band_add_default_class(band, number);
    BpClass *class = &g_array_index(band->classes, BpClass, band->classes->len - 1);
    if (*name)
        g_set_str(&class->name, name);
    if (entry)
        class->colour = (entry->c1 & 255) << 16 | (entry->c2 & 255) << 8 | (entry->c3 & 255);
}

void bp_gdal_read_classes(BpBand *band, GDALRasterBandH from, GStrv entries)
{
    bool is_zero_a_class = !isnan(band->nodata) && band->nodata != 0;
    for (int number = is_zero_a_class ? 0 : 1; number <= BP_MAX_CLASSES; number++)
        read_class(band, from, entries, number);
}

bool bp_gdal_has_class_names(GDALRasterBandH band)
{
    return CSLCount(GDALGetRasterCategoryNames(band)) > 0;
}

static void write_palette(const BpBand *band, GDALRasterBandH to)
{
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    for (guint i = 0; i < band->classes->len; i++) {
        const BpClass *class = bp_classes_get(band->classes, i);
        uint8_t red = class->colour >> 16, green = class->colour >> 8, blue = class->colour;
        GDALSetColorEntry(palette, class->number, &(GDALColorEntry){red, green, blue, UINT8_MAX});
    }
    GDALSetRasterColorTable(to, palette);
    GDALDestroyColorTable(palette);
}

/* ENVI's header has no escapes, and GDAL drops an empty name from its list. */
static void write_category_names(const BpBand *band, GDALRasterBandH to)
{
    bool is_envi = g_str_equal(GDALGetDriverShortName(GDALGetDatasetDriver(GDALGetBandDataset(to))), "ENVI");
    int last_number = 0;
    for (guint i = 0; i < band->classes->len; i++)
        last_number = MAX(last_number, bp_classes_get(band->classes, i)->number);
    g_auto(GStrv) names = g_new0(char *, last_number + 2);
    for (int number = 0; number <= last_number; number++) {
        const BpClass *class = bp_classes_find_by_number(band->classes, number);
        names[number] = g_strdup(class ? class->name : is_envi ? "Unclassified" : "");
        if (is_envi)
            g_strdelimit(names[number], "{},=\r\n", ' ');
    }
    GDALSetRasterCategoryNames(to, names);
}

void bp_gdal_write_classes(const BpBand *band, GDALRasterBandH to)
{
    for (guint i = 0; i < band->classes->len; i++) {
        const BpClass *class = bp_classes_get(band->classes, i);
        g_autofree char *key = g_strdup_printf(CLASS_KEY, class->number);
        g_autofree char *value = g_strdup_printf("#%06x %s", class->colour, class->name);
        GDALSetMetadataItem(to, key, value, NULL);
    }
    if (GDALGetRasterCount(GDALGetBandDataset(to)) > 1)
        return;
    write_category_names(band, to);
    if (GDALGetRasterDataType(to) == GDT_Byte || GDALGetRasterDataType(to) == GDT_UInt16)
        write_palette(band, to);
}
