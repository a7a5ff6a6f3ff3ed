#include "filters/calibrate/sensors/product.h"

#include "engine/error.h"

#include <glib/gi18n-lib.h>

const BpSensor *const bp_sensors[] = {&bp_sensor_landsat, &bp_sensor_sentinel2, nullptr};

BpProduct *bp_product_read(const char *path, GError **error)
{
    BpMetadataFile *metadata = bp_metadata_file_read(path, error);
    if (!metadata)
        return nullptr;
    BpProduct empty = {.metadata = metadata, .bands = g_array_new(false, false, sizeof(BpProductBand))};
    g_autoptr(BpProduct) product = g_memdup2(&empty, sizeof empty);
    for (const BpSensor *const *sensor = bp_sensors; *sensor && !product->sensor; sensor++)
        product->sensor = (*sensor)->recognise_product(product) ? *sensor : nullptr;
    if (product->bands->len)
        return g_steal_pointer(&product);
    bp_metadata_file_set_error(metadata, error,
                               product->sensor
                                   ? _("it has the coefficients of no band")
                                   : _("this is not a product's metadata, such as Landsat's MTL file or "
                                       "Sentinel-2's MTD_MSIL1C.xml and MTD_MSIL2A.xml"));
    return nullptr;
}

void bp_product_free(BpProduct *product)
{
    bp_metadata_file_free(product->metadata);
    g_array_unref(product->bands);
    g_free(product);
}

static bool check_request(const BpProduct *product, const BpBandRequest *request, GError **error)
{
    const char *cause = nullptr;
    if (request->quantity == BP_RADIANCE && product->is_surface)
        cause = _("band %s is corrected to the surface (Level 2), and has no radiance. Level 1 products have it");
    else if (request->quantity == BP_REFLECTANCE && request->band->is_thermal)
        cause = _("band %s is thermal, and has no reflectance. Set “quantity” to temperature");
    else if (request->quantity == BP_TEMPERATURE && !request->band->is_thermal)
        cause = _("band %s is not thermal, and has no temperature");
    return !cause || bp_metadata_file_set_error(product->metadata, error, cause, request->band->name);
}

bool bp_product_build_calibration(BpCalibration *calibration, const BpProduct *product,
                                  const BpBandRequest *request, GError **error)
{
    static const char *const quantities[][2] = {
        [BP_REFLECTANCE] = {N_("Top-of-atmosphere reflectance"), N_("Surface reflectance")},
        [BP_RADIANCE] = {N_("Radiance")},
        [BP_TEMPERATURE] = {N_("Brightness temperature"), N_("Surface temperature")},
    };
    static const char *const units[] = {[BP_RADIANCE] = "W/(m² sr µm)", [BP_TEMPERATURE] = "K"};
    if (!check_request(product, request, error))
        return false;
    calibration->quantity = quantities[request->quantity][product->is_surface];
    calibration->unit = units[request->quantity];
    calibration->band = request->band->name;
    calibration->metadata_file = g_strdup(product->metadata->name);

    GError *cause = nullptr;
    product->sensor->build_calibration(calibration, product, request, &cause);
    if (!(calibration->transfer.gain > 0))
        bp_metadata_file_set_error(product->metadata, &cause,
                                   _("the gain of band %s is zero or less, so its numbers measure nothing"),
                                   calibration->band);
    if (bp_calibration_overflows(calibration, (float)calibration->max_dn))
        bp_metadata_file_set_error(product->metadata, &cause,
                                   _("the coefficients of band %s give numbers too large for 32-bit floats"),
                                   calibration->band);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
