#include "plugin/procedures/layer-record.h"

#include "plugin/procedures/precision.h"
#include "plugin/procedures/sources.h"
#include "plugin/procedures/stretch.h"
#include "ui/parasite.h"

#define RECORD_PARASITE "bipole-layer"
#define FINGERPRINT_PARASITE "bipole-fingerprint"
#define VALUES "values"
#define GEOMETRY "geometry"

void bp_layer_record_clear(BpLayerRecord *record)
{
    g_clear_pointer(&record->fingerprint, g_free);
}

guint bp_image_hash_profile(GimpImage *image)
{
    g_autoptr(GimpParasite) profile = gimp_image_get_parasite(image, "icc-profile");
    g_autoptr(GBytes) bytes = profile ? g_bytes_new_static(profile->data, profile->size) : nullptr;
    return bytes ? g_bytes_hash(bytes) : 0;
}

BpLayerRecord bp_layer_record_capture(GimpDrawable *layer)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(layer));
    GeglRectangle bounds = bp_drawable_get_bounds(layer), canvas = bp_get_canvas_bounds(image);

    return (BpLayerRecord){.precision = gimp_image_get_precision(image),
                           .has_stretch = bp_stretch_find(layer),
                           .profile_hash = bp_image_hash_profile(image),
                           .canvas = {-bounds.x, -bounds.y, canvas.width, canvas.height}};
}

static void store_fingerprint(GimpDrawable *layer, const BpFingerprint *fingerprint, guint32 flags)
{
    g_autoptr(GBytes) bytes = bp_fingerprint_serialize(fingerprint);
    g_autoptr(GimpParasite) parasite =
        gimp_parasite_new(FINGERPRINT_PARASITE, flags, g_bytes_get_size(bytes), g_bytes_get_data(bytes, nullptr));
    gimp_item_attach_parasite(GIMP_ITEM(layer), parasite);
}

void bp_layer_record_store(GimpDrawable *layer, const BpLayerRecord *record, guint32 flags)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    BpLocation location = record->location;
    GeglRectangle canvas = record->canvas;

    g_key_file_set_integer(file, VALUES, "precision", record->precision);
    g_key_file_set_boolean(file, VALUES, "holds-numbers", record->has_raw_values);
    g_key_file_set_boolean(file, VALUES, "has-stretch", record->has_stretch);
    g_key_file_set_boolean(file, VALUES, "is-inferred", record->is_inferred);
    g_key_file_set_uint64(file, VALUES, "profile-hash", record->profile_hash);
    g_key_file_set_integer_list(file, GEOMETRY, "canvas", (int[]){canvas.x, canvas.y, canvas.width, canvas.height},
                                4);
    g_key_file_set_double_list(file, GEOMETRY, "transform", location.transform, G_N_ELEMENTS(location.transform));
    g_key_file_set_double(file, GEOMETRY, "pixel-area", location.pixel_area);
    g_key_file_set_boolean(file, GEOMETRY, "is-lost", location.is_lost);
    if (location.crs) {
        g_autofree char *crs = g_utf8_make_valid(location.crs, -1);
        g_key_file_set_string(file, GEOMETRY, "system", crs);
    }

    g_autoptr(GimpParasite) parasite = bp_parasite_from_key_file(RECORD_PARASITE, flags, file);
    gimp_item_attach_parasite(GIMP_ITEM(layer), parasite);
    if (record->fingerprint)
        store_fingerprint(layer, record->fingerprint, flags);
}

static BpFingerprint *load_fingerprint(GimpDrawable *layer, GimpPrecision precision)
{
    g_autoptr(GimpParasite) parasite = gimp_item_get_parasite(GIMP_ITEM(layer), FINGERPRINT_PARASITE);
    g_autoptr(GBytes) bytes = parasite ? g_bytes_new_static(parasite->data, parasite->size) : nullptr;
    return bytes ? bp_fingerprint_deserialize(bytes, precision) : nullptr;
}

BpLayerRecord bp_layer_record_load(GimpDrawable *layer)
{
    g_autoptr(GKeyFile) file = bp_parasite_to_key_file(gimp_item_get_parasite(GIMP_ITEM(layer), RECORD_PARASITE));
    gsize canvas_length = 0, transform_length = 0;
    int precision = g_key_file_get_integer(file, VALUES, "precision", nullptr);
    g_autofree int *canvas = g_key_file_get_integer_list(file, GEOMETRY, "canvas", &canvas_length, nullptr);
    g_autofree double *transform =
        g_key_file_get_double_list(file, GEOMETRY, "transform", &transform_length, nullptr);
    if (!canvas || canvas_length != 4 || !transform || transform_length != 6 || !bp_precision_is_valid(precision))
        return (BpLayerRecord){};

    g_autofree char *crs = g_key_file_get_string(file, GEOMETRY, "system", nullptr);
    BpLayerRecord record = {
        .precision = precision,
        .has_raw_values = g_key_file_get_boolean(file, VALUES, "holds-numbers", nullptr),
        .has_stretch = g_key_file_get_boolean(file, VALUES, "has-stretch", nullptr),
        .is_inferred = g_key_file_get_boolean(file, VALUES, "is-inferred", nullptr),
        .profile_hash = (guint)g_key_file_get_uint64(file, VALUES, "profile-hash", nullptr),
        .location = {.crs = g_intern_string(crs),
                     .pixel_area = g_key_file_get_double(file, GEOMETRY, "pixel-area", nullptr),
                     .is_lost = g_key_file_get_boolean(file, GEOMETRY, "is-lost", nullptr)},
        .canvas = {canvas[0], canvas[1], canvas[2], canvas[3]},
        .fingerprint = load_fingerprint(layer, precision),
    };
    memcpy(record.location.transform, transform, sizeof record.location.transform);
    return record;
}
