#include "plugin/procedures/georeference.h"

#include "io/geo.h"
#include "plugin/procedures/pdb.h"
#include "ui/parasite.h"

#include <glib/gi18n-lib.h>

static void warn_georeference_lost(const GError *error)
{
    g_autofree char *warning = g_strdup_printf(_("The georeference cannot be used. %s"), error->message);
    bp_notify_once(warning);
}

#define SIZE_PARASITE "bipole-georeference-size"

static char *format_size(int width, int height)
{
    return g_strdup_printf("%dx%d", width, height);
}

static char *get_size_string(GimpImage *image)
{
    return format_size(gimp_image_get_width(image), gimp_image_get_height(image));
}

static void store_size(GimpImage *image)
{
    g_autofree char *size = get_size_string(image);
    g_autoptr(GimpParasite) parasite =
        gimp_parasite_new(SIZE_PARASITE, GIMP_PARASITE_PERSISTENT, strlen(size), size);
    gimp_image_attach_parasite(image, parasite);
}

/* The image's size when it got its georeference, or nullptr if that is unknown. */
static char *get_original_size(GimpImage *image)
{
    g_autoptr(GimpParasite) parasite = gimp_image_get_parasite(image, SIZE_PARASITE);
    if (parasite)
        return g_strndup(parasite->data, parasite->size);
    g_autoptr(GFile) file = gimp_image_get_imported_file(image);
    const char *path = file ? g_file_peek_path(file) : nullptr;
    g_autoptr(BpScene) header = path ? bp_geo_read_header(path, nullptr) : nullptr;
    return header ? format_size(header->width, header->height) : nullptr;
}

bool bp_image_was_resized(GimpImage *image)
{
    g_autofree char *original = get_original_size(image), *current = get_size_string(image);
    return original && !g_str_equal(original, current);
}

bool bp_image_has_georeference(GimpImage *image)
{
    g_auto(GStrv) parasites = gimp_image_get_parasite_list(image);
    for (int i = 0; parasites && i < BP_GEO_TAG_COUNT; i++)
        if (g_strv_contains((const char *const *)parasites, bp_geo_tag_parasites[i]))
            return true;
    return false;
}

BpLocation bp_georeference_read(GimpImage *image)
{
    g_auto(BpGeoTags) tags = {0};
    g_autoptr(GError) error = nullptr;
    BpGeoreference georeference = {0};
    if (!bp_image_has_georeference(image))
        return (BpLocation){};

    for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
        g_autoptr(GimpParasite) parasite = gimp_image_get_parasite(image, bp_geo_tag_parasites[i]);
        if (parasite)
            tags.contents[i] = g_bytes_new(parasite->data, parasite->size);
    }
    if (!bp_geo_decode_tags(&georeference, &tags, &error))
        warn_georeference_lost(error);

    BpLocation location = bp_location_from_georeference(&georeference);
    g_free(georeference.crs);
    return location;
}

void bp_georeference_write(GimpImage *image, const BpLocation *canvas)
{
    g_auto(BpGeoTags) tags = {0};
    g_autoptr(GError) error = nullptr;
    BpGeoreference georeference = bp_location_to_georeference(canvas);

    if (!bp_geo_encode_tags(&georeference, &tags, &error))
        warn_georeference_lost(error);
    g_free(georeference.crs);
    for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
        if (!tags.contents[i])
            continue;
        g_autoptr(GimpParasite) parasite =
            gimp_parasite_new(bp_geo_tag_parasites[i], GIMP_PARASITE_PERSISTENT, g_bytes_get_size(tags.contents[i]),
                              g_bytes_get_data(tags.contents[i], nullptr));
        gimp_image_attach_parasite(image, parasite);
    }
    store_size(image);
}

void bp_georeference_copy_opaque(GimpImage *from, GimpImage *to)
{
    BpLocation location = bp_georeference_read(from);
    if (bp_location_has_transform(&location) || !bp_image_has_georeference(from) || bp_image_was_resized(from))
        return;

    store_size(to);
    for (int i = 0; i < BP_GEO_TAG_COUNT; i++) {
        g_autoptr(GimpParasite) parasite = gimp_image_get_parasite(from, bp_geo_tag_parasites[i]);
        if (parasite)
            gimp_image_attach_parasite(to, parasite);
    }
}
