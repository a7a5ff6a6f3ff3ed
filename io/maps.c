#include "io/maps.h"

#include "io/bands.h"
#include "io/encoder.h"
#include "io/inheritance.h"
#include "io/montage.h"

static BpResultKind get_result_kind(const BpMap *map)
{
    return map->kind == BP_MAP_COLOURS || map->kind == BP_MAP_VISUALISATIONS ? BP_RESULT_IMAGE
           : map->kind == BP_MAP_LABELS || map->kind == BP_MAP_ZONES         ? BP_RESULT_LABELS
                                                                             : BP_RESULT_DATA;
}

static BpImage get_shape(const BpMap *map)
{
    const BpScene *scene = map->scene;
    if (map->kind == BP_MAP_COLOURS)
        return (BpImage){scene->width, scene->height, 3, true, BP_U8};
    if (map->kind == BP_MAP_VISUALISATIONS)
        return bp_montage_get_shape(scene);
    return (BpImage){scene->width, scene->height, bp_scene_get_band_count(scene), false,
                     (BpSample)bp_bands_get_encoding(scene).sample};
}

static bool check_format(const BpFormat *format, const BpMap *map, GError **error)
{
    BpImage shape = get_shape(map);
    return bp_format_check(format, &shape, (BpFileSample)shape.sample, get_result_kind(map), error);
}

const BpFormat *bp_map_choose_format(const BpMap *map, const BpFormat *requested)
{
    /* Three masks are no colour image, and only a geospatial file keeps their names. */
    bool has_bands = bp_scene_get_band_count(map->scene) > 1 && map->kind != BP_MAP_VISUALISATIONS;
    if (requested && check_format(requested, map, nullptr) && (requested->holds_any_bands || !has_bands))
        return requested;
    BpImage shape = get_shape(map);
    return bp_format_choose(&shape, (BpFileSample)shape.sample, get_result_kind(map),
                            has_bands || bp_header_needs_geotiff(map->scene));
}

bool bp_map_check(const BpTarget *target, const BpMap *map, GError **error)
{
    if (check_format(target->format, map, error) && (target->format->options || bp_geo_get_version(error)))
        return true;
    g_prefix_error(error, "%s: ", target->path);
    return false;
}

/* A montage of several bands has another size than the scene, and so inherits no georeference. */
static bool write_rendering(const BpTarget *target, const BpMap *map, BpEncodeRequest *request, GError **error)
{
    g_autoptr(BpImage) image = map->kind == BP_MAP_COLOURS
                                   ? bp_zones_to_rgba(bp_scene_get_band(map->scene, 0), error)
                                   : bp_montage_new(map->scene, error);
    if (!image)
        return false;
    g_autoptr(BpScene) header = request->scene =
        bp_inherit_header(map->scene, image, (BpResultInfo){BP_RESULT_LINES});
    request->image = image;
    request->options.has_alpha = image->has_alpha;
    return bp_encode(target, request, error);
}

bool bp_map_write(const BpTarget *target, const BpMap *map, const char *name, GPtrArray *warnings, GError **error)
{
    BpEncodeRequest request = {map->scene, .options = {target->is_compressed}, .name = name, .warnings = warnings};
    if (get_result_kind(map) == BP_RESULT_IMAGE)
        return write_rendering(target, map, &request, error);
    BpBand *first = bp_scene_get_band(map->scene, 0);
    if (get_result_kind(map) == BP_RESULT_LABELS && isnan(first->nodata))
        first->nodata = 0;
    request.needs_gdal = true; /* for the bands' names and nodata */
    return bp_encode(target, &request, error);
}
