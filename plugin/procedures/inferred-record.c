#include "plugin/procedures/inferred-record.h"

#include "io/geo.h"
#include "plugin/procedures/georeference.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/stretch.h"

void bp_file_cache_clear(BpFileCache *cache)
{
    g_clear_pointer(&cache->path, g_free);
    g_clear_pointer(&cache->scene, bp_scene_free);
}

static BpScene *read_scene(BpFileCache *cache, const char *path)
{
    if (g_strcmp0(cache->path, path) != 0) {
        bp_file_cache_clear(cache);
        *cache = (BpFileCache){g_strdup(path), bp_geo_read(path, nullptr, nullptr)};
    }
    return cache->scene;
}

/* File > Open and Open as Layers name a layer after its file. */
static char *find_imported_file(GimpDrawable *layer)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(layer)), *path = bp_drawable_find_file(layer);
    g_autofree char *basename = path ? g_path_get_basename(path) : nullptr;
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(layer));
    g_autoptr(GFile) imported_file = gimp_image_get_imported_file(image);
    g_autofree GimpLayer **layers = gimp_image_get_layers(image);
    bool is_bottom = GIMP_DRAWABLE(layers[gimp_core_object_array_get_length((GObject **)layers) - 1]) == layer;

    return g_strcmp0(basename, name) == 0 || (imported_file && is_bottom) ? g_steal_pointer(&path) : nullptr;
}

/* Returns the index of the band that the layer's name identifies, or -1. */
static int find_band(const BpScene *scene, GimpDrawable *layer)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(layer));
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        if (g_str_equal(bp_scene_get_band(scene, i)->name, name))
            return i;
    return bp_scene_get_band_count(scene) == 1 ? 0 : -1;
}

/* GIMP's loader keeps unsigned integers as they are, but for a colour profile, which may make the image linear. */
static GimpPrecision get_imported_precision(const BpBand *band, GimpDrawable *layer)
{
    if (bp_image_hash_profile(gimp_item_get_image(GIMP_ITEM(layer))) || gimp_drawable_is_indexed(layer))
        return 0;
    return band->image.sample == BP_U8    ? GIMP_PRECISION_U8_NON_LINEAR
           : band->image.sample == BP_U16 ? GIMP_PRECISION_U16_NON_LINEAR
                                          : 0;
}

static void set_precision(BpLayerRecord *record, GimpPrecision precision)
{
    record->has_raw_values = precision != 0;
    if (precision)
        record->precision = precision;
}

static void compare_with_file(BpLayerRecord *record, GimpDrawable *layer, BpFileCache *cache)
{
    bool is_imported = bp_layer_metadata_load(layer).band_count == 0;
    g_autofree char *path = is_imported ? find_imported_file(layer) : bp_layer_metadata_get_path(layer);
    const BpScene *scene = path ? read_scene(cache, path) : nullptr;
    int first = !scene ? -1 : is_imported ? 0 : find_band(scene, layer);
    if (first < 0)
        return;

    if (is_imported)
        set_precision(record, get_imported_precision(bp_scene_get_band(scene, 0), layer));
    record->location = bp_location_from_georeference(&scene->georeference);
    record->canvas = (GeglRectangle){0, 0, scene->width, scene->height};
    record->fingerprint =
        bp_fingerprint_from_bands(scene, first, is_imported && scene->is_colour ? 3 : 1, record->precision);
}

BpLayerRecord bp_layer_record_infer(GimpDrawable *layer, BpFileCache *cache)
{
    if (!GIMP_IS_LAYER(layer) || GIMP_IS_GROUP_LAYER(layer))
        return (BpLayerRecord){};
    GimpPrecision stretch_precision = bp_stretch_get_precision(layer);
    bool has_georeference = bp_image_has_georeference(gimp_item_get_image(GIMP_ITEM(layer)));
    if (!stretch_precision && !has_georeference)
        return (BpLayerRecord){};

    BpLayerRecord record = bp_layer_record_capture(layer);
    record.is_inferred = true;
    record.has_stretch = false; /* the file's values may differ, so a merged stretch is undetectable */
    set_precision(&record, bp_layer_metadata_load(layer).band_count ? stretch_precision : 0);
    if (has_georeference)
        compare_with_file(&record, layer, cache);
    return record.has_raw_values || record.fingerprint ? record : (BpLayerRecord){};
}
