#include "plugin/procedures/maps.h"

#include "plugin/formats.h"
#include "plugin/procedures/fill.h"
#include "plugin/procedures/layer-metadata.h"
#include "plugin/procedures/layer-record.h"
#include "plugin/procedures/pending-result.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/stretch.h"

#include <glib/gi18n-lib.h>

static int get_bands_per_layer(const BpMap *map)
{
    return map->scene->is_colour ? 3 : 1;
}

int bp_map_count_layers(const BpMap *map)
{
    return bp_scene_get_band_count(map->scene) / get_bands_per_layer(map);
}

int bp_maps_count_layers(const GPtrArray *maps)
{
    int count = 0;
    for (guint i = 0; i < maps->len; i++)
        count += bp_map_count_layers(maps->pdata[i]);
    return count;
}

static bool has_colours(const BpMap *map)
{
    return bp_map_uses_class_colours(map) || map->scene->is_colour;
}

/* The sample type of the values that must be stored exactly. */
static BpSample get_sample_type(const BpMap *map)
{
    BpSample sample = BP_U8;
    for (int i = 0; map->kind != BP_MAP_FRACTIONS && i < bp_scene_get_band_count(map->scene); i++)
        sample = MAX(sample, bp_scene_get_band(map->scene, i)->image.sample);
    return sample;
}

bool bp_maps_fit_drawable(const GPtrArray *maps, GimpDrawable *drawable)
{
    GimpImageBaseType type = gimp_image_get_base_type(gimp_item_get_image(GIMP_ITEM(drawable)));
    bool fit = type != GIMP_INDEXED;

    for (guint i = 0; fit && i < maps->len; i++)
        fit = (type == GIMP_RGB || !has_colours(maps->pdata[i])) &&
              bp_format_can_represent(gimp_drawable_get_format(drawable), get_sample_type(maps->pdata[i]));
    return fit;
}

BpImage bp_maps_get_shape(const GPtrArray *maps)
{
    BpImage shape = {.colours = 1, .sample = BP_U8};

    for (guint i = 0; i < maps->len; i++) {
        const BpMap *map = maps->pdata[i];
        shape.colours = has_colours(map) ? 3 : shape.colours;
        shape.sample = MAX(shape.sample, map->kind == BP_MAP_FRACTIONS ? BP_U16 : get_sample_type(map));
    }
    return shape;
}

static char *get_layer_name(const BpMap *map, const BpBand *band, const BpMapOrigin *origin)
{
    const char *source = bp_map_count_layers(map) > 1 ? band->name : origin->name;

    if (map->kind == BP_MAP_MASKS)
        /* TRANSLATORS: a layer's name, from what it marks: "Water mask" */
        return g_strdup_printf(_("%s mask"), band->name);
    if (!map->title || (map->kind == BP_MAP_MEASUREMENTS && !map->scene->is_colour))
        return g_strdup(band->name);
    return source ? bp_format_layer_name(map->title, source) : g_strdup(map->title);
}

static bool may_be_transparent(const BpMap *map, const BpBand *band)
{
    if (map->kind == BP_MAP_SELECTION || map->kind == BP_MAP_VISUALISATIONS)
        return false;
    return map->kind != BP_MAP_MEASUREMENTS || band->image.sample == BP_F32 || !isnan(band->nodata);
}

static BpLayerRecord new_record(GimpDrawable *layer, const BpMap *map, const BpMapOrigin *origin)
{
    BpLayerRecord record = bp_layer_record_capture(layer);

    record.has_raw_values =
        map->kind == BP_MAP_MEASUREMENTS || map->kind == BP_MAP_FRACTIONS || map->kind == BP_MAP_LABELS;
    record.location = origin->location;
    if (record.has_raw_values || bp_location_is_known(&record.location))
        record.fingerprint = bp_fingerprint_new(map->scene->width, map->scene->height, record.precision);
    return record;
}

bool bp_map_add_layer(BpScratchImage *scratch, const BpMap *map, int first, const BpMapOrigin *origin,
                      const BpProgressCallback *progress_callback, GError **error)
{
    const BpScene *scene = map->scene;
    const BpBand *band = bp_scene_get_band(scene, first);
    if (!bp_scratch_image_add_layer(scratch, scene->width, scene->height, may_be_transparent(map, band), error))
        return false;

    GimpDrawable *layer = GIMP_DRAWABLE(scratch->layer);
    g_autofree char *name = get_layer_name(map, band, origin), *valid_name = g_utf8_make_valid(name, -1);
    gimp_item_set_name(GIMP_ITEM(layer), valid_name);
    gimp_item_set_visible(GIMP_ITEM(layer), false);
    gimp_layer_set_offsets(scratch->layer, origin->x, origin->y);

    g_auto(BpLayerRecord) record = new_record(layer, map, origin);
    if (!bp_fill_layer(layer, map, first, record.fingerprint, progress_callback, error))
        return false;

    bp_layer_metadata_store(layer, (BpLayerMetadata){get_bands_per_layer(map), bp_map_uses_class_colours(map)},
                            scene, first);
    if (map->kind == BP_MAP_MEASUREMENTS)
        bp_stretch_add(layer, scene, first, get_bands_per_layer(map));
    record.has_stretch = map->kind == BP_MAP_MEASUREMENTS;
    if (record.fingerprint || record.location.is_lost)
        bp_layer_record_store(layer, &record, GIMP_PARASITE_PERSISTENT);
    return true;
}

bool bp_maps_add_layers(BpScratchImage *scratch, const GPtrArray *maps, const BpMapOrigin *origin,
                        const BpProgressCallback *progress_callback, GError **error)
{
    int count = bp_maps_count_layers(maps), added_count = 0;
    for (guint i = maps->len; i-- > 0;) {
        const BpMap *map = maps->pdata[i];
        for (int layer = bp_map_count_layers(map); layer-- > 0; added_count++)
            if (!bp_map_add_layer(scratch, map, layer * get_bands_per_layer(map), origin,
                                  BP_PROGRESS_STEP(progress_callback, added_count, count), error))
                return false;
    }
    return gimp_item_set_visible(GIMP_ITEM(scratch->layer), true) || bp_set_pdb_error(error);
}
