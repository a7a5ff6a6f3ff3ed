/* Recognises the raw bands of a product, whose fill value has no nodata tag. */
#include "filters/calibrate/sensors/product.h"

/* Landsat Collection 1 Level 2 bands are signed: their fill is -9999, and 0 is a measurement. */
#define SIGNED_BAND_PATTERN "(?:SR|TOA|BT)_BAND\\d"

bool bp_band_is_calibrated(const BpBand *band)
{
    return g_environ_getenv(band->metadata, "BIPOLE_FORMULA");
}

static bool is_quality_layer_name(const char *name)
{
    for (const BpSensor *const *sensor = bp_sensors; *sensor; sensor++)
        if (bp_pattern_matches((*sensor)->auxiliary_pattern, name))
            return true;
    return false;
}

bool bp_band_has_product_fill(const BpBand *band, GPtrArray *dependencies)
{
    if (band->classes || bp_band_is_calibrated(band))
        return false;
    g_autofree char *file_name = band->path ? g_filename_display_basename(band->path) : g_strdup("");
    g_autofree char *names = g_strjoin(" ", file_name, band->name, nullptr);
    g_autofree char *band_id = bp_name_find_band_id(names);
    if (bp_name_has_scene_id(names)) /* without a band ID, 16 bits distinguish a stack from a mask or index */
        return band_id ? !bp_pattern_matches(SIGNED_BAND_PATTERN, names)
                       : band->image.sample == BP_U16 && !is_quality_layer_name(names);
    if (!band_id || !band->path)
        return false;

    BpProductMatch match;
    g_autoptr(BpProduct) product = bp_product_find_for_image(band->path, file_name, &match, nullptr);
    if (product)
        g_ptr_array_add(dependencies, g_strdup(product->metadata->path));
    return product;
}
