/* Landsat 1 to 9: the MTL files of every generation, at Levels 1 and 2. */
#include "filters/calibrate/sensors/sensor.h"
#include "filters/calibrate/sensors/sun.h"

#include <glib/gi18n-lib.h>

#define SURFACE_REFLECTANCE "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS"
#define SURFACE_TEMPERATURE "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS"

/* Constants that pre-collection files omit. The values are those of GRASS's i.landsat.toar. */
typedef struct {
    const char *name;
    int first_satellite, last_satellite;
    int first_thermal, last_thermal;
    double max_dn, k1, k2;
    double irradiances[12]; /* by band, in W/(m² µm) */
} Instrument;

static const Instrument instruments[] = {
    {"MSS", 1, 3, 8, 8, 255, 0, 0, {[4] = 1824, 1570, 1249, 853.4}},
    {"MSS", 4, 5, 0, 0, 255, 0, 0, {[1] = 1824, 1570, 1249, 853.4}},
    {"TM", 4, 4, 6, 6, 255, 671.62, 1284.30, {[1] = 1957, 1825, 1557, 1033, 214.9, 0, 80.72}},
    {"TM", 5, 5, 6, 6, 255, 607.76, 1260.56, {[1] = 1957, 1826, 1554, 1036, 215, 0, 80.67}},
    {"", 7, 7, 6, 6, 255, 666.09, 1282.71, {[1] = 1969, 1840, 1551, 1044, 225.7, 0, 82.07, 1368}},
    {"", 8, 9, 10, 11, 65535},
};

/* Keys before 2012 end in 61 and 62 for the two thermal bands of ETM+. */
static const char *const level1_names[] = {"1",        "2", "3", "4", "5",  "6", "6_VCID_1",
                                           "6_VCID_2", "7", "8", "9", "10", "11"};

static const BpProductBand level2_bands[] = {
    {"1", "SR_B1"},
    {"2", "SR_B2"},
    {"3", "SR_B3"},
    {"4", "SR_B4"},
    {"5", "SR_B5"},
    {"6", "SR_B6"},
    {"7", "SR_B7"},
    {"ST_B6", "6", .is_thermal = true},
    {"ST_B10", "10", .is_thermal = true},
};

static const char *find_with_fallback(const BpMetadataFile *metadata, const char *key, const char *legacy_key)
{
    const char *value = bp_metadata_file_find(metadata, nullptr, key, "");
    return value ? value : bp_metadata_file_find(metadata, nullptr, legacy_key, "");
}

/* Returns nullptr if the metadata is not Landsat's. */
static const Instrument *find_instrument(const BpMetadataFile *metadata)
{
    const char *spacecraft = bp_metadata_file_find(metadata, nullptr, "SPACECRAFT_ID", "");
    const char *sensor = bp_metadata_file_find(metadata, nullptr, "SENSOR_ID", "");
    g_auto(GStrv) number = bp_pattern_find("^LANDSAT.?(\\d)$", spacecraft ? spacecraft : "");
    for (size_t i = 0; *number && i < G_N_ELEMENTS(instruments); i++) {
        const Instrument *instrument = &instruments[i];
        int satellite = g_ascii_digit_value(**number);
        if (satellite >= instrument->first_satellite && satellite <= instrument->last_satellite &&
            g_ascii_strncasecmp(sensor ? sensor : "", instrument->name, strlen(instrument->name)) == 0)
            return instrument;
    }
    return nullptr;
}

static const char *get_legacy_name(const BpProductBand *band)
{
    return band->alias ? band->alias : band->name;
}

static void add_level1_band(BpProduct *product, const Instrument *instrument, const char *name)
{
    const BpMetadataFile *metadata = product->metadata;
    const char *alias = !strstr(name, "VCID") ? nullptr : g_str_has_suffix(name, "1") ? "61" : "62";
    BpProductBand band = {name, alias, .number = (int)g_ascii_strtoll(name, nullptr, 10)};
    g_autofree char *file_key = g_strconcat("FILE_NAME_BAND_", band.name, NULL);
    g_autofree char *legacy_file_key = g_strconcat("BAND", get_legacy_name(&band), "_FILE_NAME", NULL);
    band.file = find_with_fallback(metadata, file_key, legacy_file_key);
    band.is_thermal = band.number >= instrument->first_thermal && band.number <= instrument->last_thermal;
    if (band.file || bp_metadata_file_find(metadata, nullptr, "RADIANCE_MAXIMUM_BAND_", band.name) ||
        bp_metadata_file_find(metadata, nullptr, "RADIANCE_MULT_BAND_", band.name) ||
        bp_metadata_file_find(metadata, nullptr, "REFLECTANCE_MULT_BAND_", band.name) ||
        bp_metadata_file_find(metadata, nullptr, "LMAX_BAND", get_legacy_name(&band)))
        g_array_append_val(product->bands, band);
}

/* A Level 2 file repeats the keys of Level 1 with other values, so there the group matters. */
static bool recognise_product(BpProduct *product)
{
    const BpMetadataFile *metadata = product->metadata;
    const Instrument *instrument = find_instrument(metadata);
    if (!instrument)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(level2_bands); i++)
        if (bp_metadata_file_find(metadata, SURFACE_REFLECTANCE, "REFLECTANCE_MULT_BAND_", level2_bands[i].name) ||
            bp_metadata_file_find(metadata, SURFACE_TEMPERATURE, "TEMPERATURE_MULT_BAND_", level2_bands[i].name))
            g_array_append_val(product->bands, level2_bands[i]);
    const char *level = bp_metadata_file_find(metadata, "PRODUCT_CONTENTS", "PROCESSING_LEVEL", "");
    product->is_surface = product->bands->len || (level && bp_pattern_matches("^L2", level));
    for (size_t i = 0; !product->is_surface && i < G_N_ELEMENTS(level1_names); i++)
        add_level1_band(product, instrument, level1_names[i]);

    product->id = bp_metadata_file_find(metadata, "PRODUCT_CONTENTS", "LANDSAT_PRODUCT_ID", "");
    product->id =
        product->id ? product->id : find_with_fallback(metadata, "LANDSAT_PRODUCT_ID", "LANDSAT_SCENE_ID");
    product->id = product->id ? product->id : bp_metadata_file_find(metadata, nullptr, "METADATA_L1_FILE_NAME", "");
    return true;
}

/* The state while one band's calibration is built. */
typedef struct {
    BpCalibration *calibration;
    const BpMetadataFile *metadata;
    const Instrument *instrument;
    const BpProductBand *band;
    GError **error;
} CalibrationBuilder;

static bool has_band_key(const CalibrationBuilder *builder, const char *prefix)
{
    return bp_metadata_file_find(builder->metadata, nullptr, prefix, builder->band->name);
}

/* Reads a number from the metadata, and records it as the coefficient `term`. */
static double read_coefficient(const CalibrationBuilder *builder, const char *term, const char *group,
                               const char *prefix, const char *suffix)
{
    return bp_calibration_add_coefficient(
        builder->calibration, term,
        bp_metadata_file_get_number(builder->metadata, group, prefix, suffix, builder->error));
}

static void read_gain_and_offset(const CalibrationBuilder *builder, const char *group, const char *quantity)
{
    g_autofree char *mult_prefix = g_strconcat(quantity, "_MULT_BAND_", NULL);
    g_autofree char *add_prefix = g_strconcat(quantity, "_ADD_BAND_", NULL);
    builder->calibration->transfer.gain = read_coefficient(builder, "M", group, mult_prefix, builder->band->name);
    builder->calibration->transfer.offset = read_coefficient(builder, "A", group, add_prefix, builder->band->name);
    bp_calibration_set_formula(builder->calibration, "M * DN + A");
}

/* Older files round the gain to three decimals, an error of 0.4 K, so the radiance range takes precedence. */
static void build_radiance(const CalibrationBuilder *builder)
{
    static const char *const keys[][4] = {
        {"RADIANCE_MINIMUM_BAND_", "RADIANCE_MAXIMUM_BAND_", "QUANTIZE_CAL_MIN_BAND_", "QUANTIZE_CAL_MAX_BAND_"},
        {"LMIN_BAND", "LMAX_BAND", "QCALMIN_BAND", "QCALMAX_BAND"},
    };
    bool is_legacy = bp_metadata_file_find(builder->metadata, nullptr, "LMAX_BAND", get_legacy_name(builder->band));
    const char *gain =
        bp_metadata_file_find(builder->metadata, nullptr, "RADIANCE_MULT_BAND_", builder->band->name);
    if (!is_legacy && gain && (!has_band_key(builder, keys[0][1]) || g_ascii_strtod(gain, nullptr) == 0)) {
        read_gain_and_offset(builder, nullptr, "RADIANCE");
        return;
    }
    const char *band = is_legacy ? get_legacy_name(builder->band) : builder->band->name;
    double l_min = read_coefficient(builder, "Lmin", nullptr, keys[is_legacy][0], band);
    double l_max = read_coefficient(builder, "Lmax", nullptr, keys[is_legacy][1], band);
    double q_min = read_coefficient(builder, "Qmin", nullptr, keys[is_legacy][2], band);
    double q_max = read_coefficient(builder, "Qmax", nullptr, keys[is_legacy][3], band);
    BpTransfer *transfer = &builder->calibration->transfer;
    transfer->gain = (l_max - l_min) / (q_max - q_min);
    transfer->offset = l_min - transfer->gain * q_min;
    bp_calibration_set_formula(builder->calibration, "Lmin + (Lmax - Lmin) * (DN - Qmin) / (Qmax - Qmin)");
}

static void build_temperature(const CalibrationBuilder *builder)
{
    build_radiance(builder);
    BpCalibration *calibration = builder->calibration;
    const char *band = builder->band->name;
    bool is_in_metadata = has_band_key(builder, "K1_CONSTANT_BAND_") || builder->instrument->k1 == 0;
    calibration->transfer.k1 =
        (float)(is_in_metadata ? read_coefficient(builder, "K1", nullptr, "K1_CONSTANT_BAND_", band)
                               : bp_calibration_add_coefficient(calibration, "K1", builder->instrument->k1));
    calibration->transfer.k2 =
        (float)(is_in_metadata ? read_coefficient(builder, "K2", nullptr, "K2_CONSTANT_BAND_", band)
                               : bp_calibration_add_coefficient(calibration, "K2", builder->instrument->k2));
    calibration->constants_source = is_in_metadata ? nullptr : "K1 and K2 of GRASS i.landsat.toar";
    bp_calibration_set_formula(calibration, "K2 / ln(K1 / L + 1); L = %s", calibration->formula);
    if (calibration->transfer.k1 <= 0 || calibration->transfer.k2 <= 0)
        bp_metadata_file_set_error(builder->metadata, builder->error,
                                   _("the thermal constants of band %s are zero or less"), band);
}

static double read_sun_distance(const CalibrationBuilder *builder)
{
    const BpMetadataFile *metadata = builder->metadata;
    if (bp_metadata_file_find(metadata, nullptr, "EARTH_SUN_DISTANCE", ""))
        return read_coefficient(builder, "d", nullptr, "EARTH_SUN_DISTANCE", "");
    double distance =
        bp_compute_sun_distance(find_with_fallback(metadata, "DATE_ACQUIRED", "ACQUISITION_DATE"),
                                find_with_fallback(metadata, "SCENE_CENTER_TIME", "SCENE_CENTER_SCAN_TIME"));
    if (isnan(distance))
        bp_metadata_file_set_error(metadata, builder->error,
                                   _("the date and time must be given as in 1988-08-14 and 13:00:47"));
    return bp_calibration_add_coefficient(builder->calibration, "d", distance);
}

static void build_reflectance(const CalibrationBuilder *builder)
{
    BpCalibration *calibration = builder->calibration;
    double elevation = read_coefficient(builder, "elevation", nullptr, "SUN_ELEVATION", "");
    if (elevation <= 0)
        bp_metadata_file_set_error(
            builder->metadata, builder->error,
            _("the sun is below the horizon (%.1f°), and a night scene has no reflectance. It has radiance "
              "and temperature"),
            elevation);
    if (elevation > 90)
        bp_metadata_file_set_error(builder->metadata, builder->error, _("SUN_ELEVATION is more than 90°"));

    double irradiance = builder->instrument->irradiances[builder->band->number];
    if (has_band_key(builder, "REFLECTANCE_MULT_BAND_") || has_band_key(builder, "REFLECTANCE_ADD_BAND_") ||
        irradiance == 0) {
        read_gain_and_offset(builder, nullptr, "REFLECTANCE");
        bp_calibration_set_formula(calibration, "(%s) / sin(elevation)", calibration->formula);
    } else {
        build_radiance(builder);
        bp_calibration_scale(calibration, G_PI * pow(read_sun_distance(builder), 2) /
                                              bp_calibration_add_coefficient(calibration, "ESUN", irradiance));
        bp_calibration_set_formula(calibration, "pi * L * d^2 / (ESUN * sin(elevation)); L = %s",
                                   calibration->formula);
        calibration->constants_source = "ESUN of GRASS i.landsat.toar";
    }
    bp_calibration_scale(calibration, 1 / sin(elevation * G_PI / 180));
}

static void build_calibration(BpCalibration *calibration, const BpProduct *product, const BpBandRequest *request,
                              GError **error)
{
    CalibrationBuilder builder = {calibration, product->metadata, find_instrument(product->metadata), request->band,
                                  error};
    calibration->transfer.missing[BP_FILL] = 0;
    calibration->max_dn = product->is_surface ? UINT16_MAX : builder.instrument->max_dn;
    if (product->is_surface && request->band->is_thermal)
        read_gain_and_offset(&builder, SURFACE_TEMPERATURE, "TEMPERATURE");
    else if (product->is_surface)
        read_gain_and_offset(&builder, SURFACE_REFLECTANCE, "REFLECTANCE");
    else if (request->quantity == BP_RADIANCE)
        build_radiance(&builder);
    else if (request->quantity == BP_TEMPERATURE)
        build_temperature(&builder);
    else
        build_reflectance(&builder);
}

/* The names of products in the collections, before them, and before 2012. */
#define PRODUCT_ID "L[COTEM]0\\d_L[12][A-Z]{2}_\\d{6}_\\d{8}(?:_\\d{8}_\\d\\d)?"
#define SCENE_ID "L[COTEM]\\d{14}[A-Z]{3}\\d\\d"
#define LEGACY_ID "LM?\\d{7,8}_\\d{11}"

const BpSensor bp_sensor_landsat = {
    .metadata_pattern = BP_WORD_START "MTL.*\\.(?:TXT|JSON|XML)$",
    .scene_pattern = BP_WORD_START "(?:" PRODUCT_ID "|" SCENE_ID "|" LEGACY_ID ")",
    .level_patterns = {"_L1(?:TP|GT|GS)_|" SCENE_ID,
                       "_L2S[PR]_|" BP_WORD_START "(?:(?:SR|ST)_B|(?:SR|TOA|BT)_BAND)\\d"},
    .auxiliary_pattern = BP_WORD_START "(?:B?QA|QUALITY|[SV][AZ]A|ST_[A-Z]{4,5}|ATMOS_OPACITY)" BP_WORD_END,
    .recognise_product = recognise_product,
    .build_calibration = build_calibration,
};
