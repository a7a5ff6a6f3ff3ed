#include "plugin/procedures/layer-metadata.h"

#include "filters/common/labels.h"
#include "ui/parasite.h"

#define PARASITE "bipole-bands"

static const char *const groups[] = {"band 1", "band 2", "band 3"};

static void set_text(GKeyFile *file, const char *group, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
    if (valid)
        g_key_file_set_string(file, group, key, valid);
}

static void store_band(GKeyFile *file, const char *group, const BpBand *band)
{
    g_autofree char *uri = band->path ? g_filename_to_uri(band->path, nullptr, nullptr) : nullptr;

    g_key_file_set_double(file, group, "nodata", band->nodata);
    set_text(file, group, "file", uri);
    set_text(file, group, "unit", band->unit);
    for (int i = 0; band->metadata && band->metadata[i]; i++) {
        g_autofree char *key = g_strdup_printf("note-%d", i + 1);
        set_text(file, group, key, band->metadata[i]);
    }
    for (guint i = 0; band->classes && i < band->classes->len; i++) {
        const BpClass *class = bp_classes_get(band->classes, i);
        g_autofree char *key = g_strdup_printf("class-%d", class->number);
        g_autofree char *text = g_strdup_printf("#%06x %s", class->colour, class->name);
        set_text(file, group, key, text);
    }
}

void bp_layer_metadata_store(GimpDrawable *layer, BpLayerMetadata metadata, const BpScene *scene, int first)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    for (int i = 0; i < metadata.band_count; i++)
        store_band(file, groups[i], bp_scene_get_band(scene, first + i));
    if (metadata.has_class_colours)
        g_key_file_set_boolean(file, groups[0], "paint", true);

    g_autoptr(GimpParasite) parasite = bp_parasite_from_key_file(PARASITE, GIMP_PARASITE_PERSISTENT, file);
    gimp_item_attach_parasite(GIMP_ITEM(layer), parasite);
}

static GKeyFile *load_key_file(GimpDrawable *layer)
{
    return bp_parasite_to_key_file(gimp_item_get_parasite(GIMP_ITEM(layer), PARASITE));
}

BpLayerMetadata bp_layer_metadata_load(GimpDrawable *layer)
{
    g_autoptr(GKeyFile) file = load_key_file(layer);
    int band_count = g_key_file_has_group(file, groups[2]) ? 3 : g_key_file_has_group(file, groups[0]);

    return (BpLayerMetadata){band_count, g_key_file_get_boolean(file, groups[0], "paint", nullptr)};
}

char *bp_layer_metadata_get_path(GimpDrawable *layer)
{
    g_autoptr(GKeyFile) file = load_key_file(layer);
    g_autofree char *uri = g_key_file_get_string(file, groups[0], "file", nullptr);
    return uri ? g_filename_from_uri(uri, nullptr, nullptr) : nullptr;
}

static void restore_class(BpBand *band, const char *number, const char *text)
{
    guint64 value;
    char *name;

    if (*text != '#' || !g_ascii_string_to_unsigned(number, 10, 0, BP_MAX_CLASSES, &value, nullptr))
        return;
    uint32_t colour = g_ascii_strtoull(text + 1, &name, 16) & 0xffffff;
    bp_band_add_class(band, (int)value, name + (*name == ' '), colour);
}

static void restore_band(GKeyFile *file, const char *group, BpBand *band)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, nullptr, nullptr);
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();

    for (char **key = keys; key && *key; key++) {
        g_autofree char *text = g_key_file_get_string(file, group, *key, nullptr);
        if (!text)
            continue;
        if (g_str_equal(*key, "nodata"))
            band->nodata = g_ascii_strtod(text, nullptr);
        else if (g_str_equal(*key, "file"))
            band->path = g_filename_from_uri(text, nullptr, nullptr);
        else if (g_str_equal(*key, "unit"))
            band->unit = g_steal_pointer(&text);
        else if (g_str_has_prefix(*key, "note-"))
            g_strv_builder_add(entries, text);
        else if (g_str_has_prefix(*key, "class-"))
            restore_class(band, *key + strlen("class-"), text);
    }
    band->metadata = g_strv_builder_end(entries);
}

void bp_layer_metadata_restore(GimpDrawable *layer, BpScene *scene)
{
    g_autoptr(GKeyFile) file = load_key_file(layer);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        restore_band(file, groups[i], bp_scene_get_band(scene, i));
}

void bp_layer_metadata_copy(GimpDrawable *from, GimpDrawable *to)
{
    g_autoptr(GimpParasite) parasite = gimp_item_get_parasite(GIMP_ITEM(from), PARASITE);
    if (parasite)
        gimp_item_attach_parasite(GIMP_ITEM(to), parasite);
}
