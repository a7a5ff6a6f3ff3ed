#include "io/geo.h"

#include "engine/modules.h"
#include "io/bands.h"
#include "io/formats.h"
#include "io/gdal/module.h"
#include "io/paths.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>

const char *const bp_geo_tag_parasites[BP_GEO_TAG_COUNT] = {
    "Gimp_GeoTIFF_ModelPixelScale", "Gimp_GeoTIFF_ModelTiePoint", "Gimp_GeoTIFF_ModelTransformation",
    "Gimp_GeoTIFF_KeyDirectory",    "Gimp_GeoTIFF_DoubleParams",  "Gimp_GeoTIFF_Asciiparams",
};

static const BpGdal *open_module(GError **error)
{
    if (!BP_HAS_GDAL) {
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, _("Bipole was built without GDAL"));
        return nullptr;
    }
    BpGdalStart *start = (BpGdalStart *)bp_module_find_symbol("io/bipole-gdal.so", "bp_gdal_start");
    if (!start)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("GDAL cannot be loaded: %s"), dlerror());
    return start ? start() : nullptr;
}

/* The module keeps one failure for all threads. */
static GMutex gdal_mutex;
#define LOCK_GDAL() G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gdal_mutex)

/* It is tried once. */
static const BpGdal *gdal(GError **error)
{
    static const BpGdal *module;
    static GError *failure;
    static gsize tried;
    if (g_once_init_enter(&tried)) {
        module = open_module(&failure);
        g_once_init_leave(&tried, true);
    }
    if (!module)
        g_propagate_error(error, g_error_copy(failure));
    return module;
}

const char *bp_geo_get_version(GError **error)
{
    return gdal(error) ? gdal(NULL)->version : nullptr;
}

BpScene *bp_geo_read_with(const BpGeoRequest *request, BpGeoLayout *layout,
                          const BpProgressCallback *progress_callback, GError **error)
{
    LOCK_GDAL();
    return gdal(error) ? gdal(NULL)->read(request, layout, progress_callback, error) : nullptr;
}

static BpScene *read_geospatial_file(BpGeoRequest request, const BpProgressCallback *progress_callback,
                                     GError **error)
{
    request.name = request.path;
    request.type = bp_detect_file_type(request.path);
    if (request.type != BP_FILE_JPEG_2000 && !bp_file_type_is_geospatial(request.type) &&
        request.type != BP_FILE_TIFF)
        request.type = BP_FILE_UNKNOWN;
    BpScene *scene = bp_geo_read_with(&request, &(BpGeoLayout){}, progress_callback, error);
    if (!scene)
        g_prefix_error(error, "%s: ", request.path);
    return scene;
}

BpScene *bp_geo_read(const char *path, const BpProgressCallback *progress_callback, GError **error)
{
    return read_geospatial_file((BpGeoRequest){path}, progress_callback, error);
}

BpScene *bp_geo_read_header(const char *path, GError **error)
{
    return read_geospatial_file((BpGeoRequest){path, .is_header_only = true}, nullptr, error);
}

double bp_geo_measure_system_shift(const BpGeoreference *georeference, const char *other_system)
{
    if (!georeference->crs || !other_system || g_str_equal(georeference->crs, other_system))
        return 0;
    LOCK_GDAL();
    return gdal(NULL) ? gdal(NULL)->measure_system_shift(georeference, other_system) : 0;
}

bool bp_geo_encode(BpAtomicWrite *write, const char *path, const char *temp_path, const BpScene *scene,
                   const BpGeoOptions *options, const BpProgressCallback *progress_callback, GError **error)
{
    LOCK_GDAL();
    return gdal(error) && gdal(NULL)->encode(write, path, temp_path, scene, options, progress_callback, error);
}

static bool write_scene(const char *path, const BpScene *scene, const BpProgressCallback *progress_callback,
                        GError **error)
{
    const BpFormat *format = bp_format_find(bp_path_get_suffix(path), NULL);
    if (!format || !format->holds_georeference)
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("end the name with .tif for GeoTIFF, .jp2 for JPEG 2000 or .img for ENVI"));
    BpEncoding encoding = bp_bands_get_encoding(scene);
    BpImage shape = {scene->width, scene->height, bp_scene_get_band_count(scene)};
    if (!bp_format_check(format, &shape, encoding.sample, BP_RESULT_DATA, error) ||
        !bp_format_check_path(format, path, error))
        return false;

    g_auto(GStrv) files = bp_format_list_files(format, path);
    g_autoptr(BpAtomicWrite) write = bp_atomic_write_new();
    const char *temp_path = bp_atomic_write_add(write, files[0], error);
    return temp_path && bp_geo_encode(write, path, temp_path, scene, &(BpGeoOptions){}, progress_callback, error) &&
           bp_atomic_write_commit(write, error);
}

bool bp_geo_write(const char *path, const BpScene *scene, const BpProgressCallback *progress_callback,
                  GError **error)
{
    if (write_scene(path, scene, progress_callback, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

void bp_geo_tags_clear(BpGeoTags *tags)
{
    for (int i = 0; i < BP_GEO_TAG_COUNT; i++)
        g_clear_pointer(&tags->contents[i], g_bytes_unref);
}

bool bp_geo_decode_tags(BpGeoreference *georeference, const BpGeoTags *tags, GError **error)
{
    LOCK_GDAL();
    bool is_empty = memcmp(tags, &(BpGeoTags){0}, sizeof *tags) == 0;
    return is_empty || (gdal(error) && gdal(NULL)->decode_tags(georeference, tags, error));
}

bool bp_geo_encode_tags(const BpGeoreference *georeference, BpGeoTags *tags, GError **error)
{
    LOCK_GDAL();
    return !bp_georeference_is_known(georeference) ||
           (gdal(error) && gdal(NULL)->encode_tags(georeference, tags, error));
}
