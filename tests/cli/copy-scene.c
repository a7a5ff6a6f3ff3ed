/* copy-scene MODE OUTPUT INPUT... passes a scene through io/ with no analysis between, and prints a line of
 * tab-separated words for each thing known about it. The modes:
 *   bands, labels   as the source of an analysis, or as its parameter of labels
 *   tags            as bands, with the georeference turned into GeoTIFF's tags and back */
#include "io/geo.h"
#include "io/scenes.h"

#include <stdio.h>

static void print_band(const BpBand *band)
{
    printf("band\t%s\t%s\t%s\t%.17g\n", band->name, band->path, band->unit ?: "", band->nodata);
    for (char **entry = band->metadata; entry && *entry; entry++)
        printf("note\t%s\n", *entry);
    for (guint i = 0; band->classes && i < band->classes->len; i++) {
        const BpClass *class = &g_array_index(band->classes, BpClass, i);
        printf("class\t%d\t%s\t%06x\n", class->number, class->name, class->colour);
    }
}

static void print_scene(const BpScene *scene)
{
    printf("area\t%.17g\ncolour\t%d\n", scene->georeference.pixel_area, scene->is_colour);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        print_band(bp_scene_get_band(scene, i));
    for (guint i = 0; i < scene->warnings->len; i++)
        printf("remark\t%s\n", (const char *)scene->warnings->pdata[i]);
}

static gboolean pass_through_tags(BpGeoreference *georeference, GError **error)
{
    g_auto(BpGeoTags) tags = {0};
    if (!bp_geo_encode_tags(georeference, &tags, error))
        return FALSE;
    for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
        GBytes *tag = tags.contents[i];
        g_autofree char *text = tag ? g_base64_encode(g_bytes_get_data(tag, NULL), g_bytes_get_size(tag)) : NULL;
        if (text)
            printf("tag\t%s\t%s\n", bp_geo_tag_parasites[i], text);
    }
    g_free(georeference->crs);
    *georeference = (BpGeoreference){0};
    return bp_geo_decode_tags(georeference, &tags, error);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 4);
    g_autoptr(GError) error = NULL;
    g_autoptr(BpScene) scene = g_str_equal(argv[1], "labels")
                                   ? bp_scene_read_labels(argv[3], &error)
                                   : bp_scene_read((const char *const *)argv + 3, argc - 3, &error);
    if (!scene || (g_str_equal(argv[1], "tags") && !pass_through_tags(&scene->georeference, &error)) ||
        !bp_geo_write(argv[2], scene, NULL, &error)) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    print_scene(scene);
    return 0;
}
