/* Sentinel-2's MSI at Levels 1C and 2A, in the products of every baseline. */
#include "filters/calibrate/sensors/sensor.h"

#include <glib/gi18n-lib.h>

/* In the order of the metadata's band numbers. */
static const char *const band_names[] = {"B01", "B02", "B03", "B04", "B05", "B06", "B07",
                                         "B08", "B8A", "B09", "B10", "B11", "B12"};
enum { CIRRUS = 10 }; /* it does not observe the surface, so Level 2A omits it */

/* The last is Level 1C's. */
static const char *const scale_keys[] = {"BOA_QUANTIFICATION_VALUE", "L2A_BOA_QUANTIFICATION_VALUE",
                                         "QUANTIFICATION_VALUE"};

static const char *find_scale_key(const BpMetadataFile *metadata)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scale_keys); i++)
        if (bp_metadata_file_find(metadata, nullptr, scale_keys[i], ""))
            return scale_keys[i];
    return nullptr;
}

static bool recognise_product(BpProduct *product)
{
    const char *key = find_scale_key(product->metadata);
    if (!key)
        return false;
    product->is_surface = strstr(key, "BOA");
    product->id = bp_metadata_file_find(product->metadata, nullptr, "PRODUCT_URI", "");
    if (!product->id)
        product->id = bp_metadata_file_find(product->metadata, nullptr, "PRODUCT_URI_2A", "");
    for (int i = 0; i < (int)G_N_ELEMENTS(band_names); i++)
        if (i != CIRRUS || !product->is_surface)
            g_array_append_vals(product->bands, &(BpProductBand){band_names[i], .number = i}, 1);
    return true;
}

static double get_band_value(const BpMetadataFile *metadata, const char *prefix, int band, GError **error)
{
    g_autofree char *suffix = g_strdup_printf("_%d", band);
    return bp_metadata_file_get_number(metadata, nullptr, prefix, suffix, error);
}

/* Depends on the tags, never on the date: old scenes gain an offset when they are reprocessed. */
static double get_band_offset(const BpProduct *product, int band, GError **error)
{
    const char *prefix = product->is_surface ? "BOA_ADD_OFFSET" : "RADIO_ADD_OFFSET";
    for (guint i = 0; i < product->metadata->entries->len; i++)
        if (g_ascii_strncasecmp(g_array_index(product->metadata->entries, BpMetadataEntry, i).key, prefix,
                                strlen(prefix)) == 0)
            return get_band_value(product->metadata, prefix, band, error);
    return 0;
}

/* Returns the path in the product's tile directory if it exists, or else the sibling of the product's metadata. */
static char *find_tile_metadata_path(const BpMetadataFile *metadata)
{
    g_autofree char *root = g_path_get_dirname(metadata->path);
    const char *image = bp_metadata_file_find(metadata, nullptr, "IMAGE_FILE", "");
    g_auto(GStrv) tile = bp_pattern_find("^GRANULE/\\w+", image ? image : "");
    g_autofree char *path = g_build_filename(root, *tile ? *tile : "", "MTD_TL.xml", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path)
                                                 : g_build_filename(root, "MTD_TL.xml", NULL);
}

static double read_mean_sun_zenith(const BpMetadataFile *metadata, GError **error)
{
    g_autofree char *path = find_tile_metadata_path(metadata);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        bp_metadata_file_set_error(
            metadata, error,
            _("radiance needs the sun's angle from the tile's MTD_TL.xml, which is neither in its "
              "GRANULE folder nor beside this file"));
    g_autoptr(BpMetadataFile) tile = *error ? nullptr : bp_metadata_file_read(path, error);
    if (!tile)
        return NAN;
    const char *id = bp_metadata_file_find(tile, nullptr, "TILE_ID", "");
    g_auto(GStrv) orbit_and_tile = bp_pattern_find("A\\d{6}_T\\d\\d[A-Z]{3}", id ? id : "");
    if (*orbit_and_tile && !bp_metadata_file_contains(metadata, *orbit_and_tile))
        bp_metadata_file_set_error(tile, error, _("it is of another scene than %s"), metadata->name);
    return bp_metadata_file_get_number(tile, "Mean_Sun_Angle", "ZENITH_ANGLE", "", error);
}

static void convert_to_radiance(BpCalibration *calibration, const BpMetadataFile *metadata, int band,
                                GError **error)
{
    double irradiance = bp_calibration_add_coefficient(calibration, "ESUN",
                                                       get_band_value(metadata, "SOLAR_IRRADIANCE", band, error));
    double distance_correction = bp_calibration_add_coefficient(
        calibration, "U", bp_metadata_file_get_number(metadata, nullptr, "U", "", error));
    double zenith =
        bp_calibration_add_coefficient(calibration, "mean_zenith", read_mean_sun_zenith(metadata, error));
    bp_calibration_scale(calibration, irradiance * distance_correction * cos(zenith * G_PI / 180) / G_PI);
    bp_calibration_set_formula(calibration, "%s * ESUN * U * cos(mean_zenith) / pi", calibration->formula);
}

static void build_calibration(BpCalibration *calibration, const BpProduct *product, const BpBandRequest *request,
                              GError **error)
{
    const BpMetadataFile *metadata = product->metadata;
    double offset = request->applies_offset ? get_band_offset(product, request->band->number, error) : 0;
    calibration->transfer.missing[BP_FILL] = 0;
    calibration->transfer.missing[BP_OVERFLOW] = UINT16_MAX;
    calibration->max_dn = UINT16_MAX;
    calibration->removable_offset = -offset;
    calibration->transfer.offset = bp_calibration_add_coefficient(calibration, "offset", offset);
    bp_calibration_scale(
        calibration, 1 / bp_calibration_add_coefficient(
                             calibration, "quantification",
                             bp_metadata_file_get_number(metadata, nullptr, find_scale_key(metadata), "", error)));
    bp_calibration_set_formula(calibration, "(DN + offset) / quantification");
    if (request->quantity == BP_RADIANCE)
        convert_to_radiance(calibration, metadata, request->band->number, error);
}

#define TILE "T\\d\\d[A-Z]{3}"
#define TIMESTAMP "\\d{8}T\\d{6}"

const BpSensor bp_sensor_sentinel2 = {
    .metadata_pattern = "(?:MTD_(?:MSI|SAF)L(?:1C|2A).*|PRODUCT_METADATA)\\.XML$",
    .directory_pattern = "/GRANULE/[^/]+/(?:IMG|QI|AUX)_DATA(?:/R\\d0M)?$",
    .scene_pattern =
        BP_WORD_START "(?:" TILE "|" TIMESTAMP "(?=_(?:[BN]\\d|A\\d{6}))|(?<=" TILE "_)" TIMESTAMP ")" BP_WORD_END,
    .level_patterns = {"(?:MSI|" BP_WORD_START ")L1C_|^" TILE "_" TIMESTAMP "_B..\\.JP2$",
                       "(?:MSI|" BP_WORD_START ")L2A_|^" TILE "_" TIMESTAMP "_B.._\\d0M\\.JP2$"},
    .auxiliary_pattern = BP_WORD_START "(?:TCI|SCL|AOT|WVP|PVI|CLD|SNW|DEM|MSK|QA\\d0)" BP_WORD_END,
    .recognise_product = recognise_product,
    .build_calibration = build_calibration,
};
