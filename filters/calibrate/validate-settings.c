#include "engine/error.h"
#include "filters/calibrate/params.h"

#include <glib/gi18n-lib.h>

/* In each row, the first parameter conflicts with all the others. */
static const BpParam *const conflicts[][8] = {
    {&bp_param_metadata, &bp_param_gain, &bp_param_offset, &bp_param_dark, &bp_param_flat, &bp_param_white,
     &bp_param_targets},
    {&bp_param_band, &bp_param_gain, &bp_param_offset, &bp_param_dark, &bp_param_flat, &bp_param_white,
     &bp_param_targets},
    {&bp_param_white, &bp_param_gain, &bp_param_offset, &bp_param_flat, &bp_param_targets},
    {&bp_param_targets, &bp_param_gain, &bp_param_offset},
};

/* The first parameter of each pair requires the second. */
static const BpParam *const requirements[][2] = {
    {&bp_param_targets, &bp_param_reflectances},
    {&bp_param_reflectances, &bp_param_targets},
    {&bp_param_panel, &bp_param_white},
};

static bool check_conflicts_and_requirements(const BpSettings *settings, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
        for (const BpParam *const *conflict = conflicts[i] + 1; *conflict; conflict++)
            if (bp_settings_is_set(settings, conflicts[i][0]) && bp_settings_is_set(settings, *conflict)) {
                g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                            _("“%s” and “%s” belong to different ways to calibrate: give only one of them"),
                            conflicts[i][0]->name, (*conflict)->name);
                return false;
            }
    for (size_t i = 0; i < G_N_ELEMENTS(requirements); i++)
        if (bp_settings_is_set(settings, requirements[i][0]) && !bp_settings_is_set(settings, requirements[i][1])) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("“%s” needs “%s” too"), requirements[i][0]->name,
                        requirements[i][1]->name);
            return false;
        }
    return true;
}

/* A gain may yield any quantity, so it does not contradict a request for radiance. */
static const char *find_contradiction(const BpSettings *settings)
{
    BpPhysicalQuantity quantity = (BpPhysicalQuantity)bp_settings_get(settings, &bp_param_quantity);
    bool gives_reflectance =
        bp_settings_is_set(settings, &bp_param_white) || bp_settings_is_set(settings, &bp_param_targets);
    if (quantity == BP_TEMPERATURE && !bp_calibrate_uses_metadata(settings))
        return _("Temperature needs a product's metadata. Without it, leave “quantity” as it is");
    if (quantity == BP_RADIANCE && gives_reflectance)
        return _("A white reference and targets give reflectance, not radiance");
    if (bp_settings_get(settings, &bp_param_haze) == BP_HAZE_NONE || bp_calibrate_may_have_haze(settings))
        return nullptr;
    return quantity == BP_REFLECTANCE ? _("Haze removal does not go with references or targets: set “haze” to none")
                                      : _("Haze is removed from reflectance only: set “haze” to none");
}

bool bp_calibrate_check_settings(const BpSettings *settings, GError **error)
{
    const char *contradiction = find_contradiction(settings);
    if (contradiction)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_SETTING, contradiction);
    return !contradiction && check_conflicts_and_requirements(settings, error);
}

static bool get_per_band_values(const BpSettings *settings, const BpParam *param, int band_count,
                                double default_value, double *values, GError **error)
{
    g_autoptr(GArray) given = bp_settings_get_numbers(settings, param, error);
    if (!given)
        return false;
    if ((int)given->len != band_count &&
        (given->len > 1 || (given->len == 0 && bp_settings_is_set(settings, param)))) {
        g_set_error(error, BP_ERROR, BP_ERROR_SETTING,
                    _("“%s” has %u numbers, and takes one, or one for each band (%d). Decimals follow a point"),
                    param->name, given->len, band_count);
        return false;
    }
    for (int i = 0; i < band_count; i++)
        values[i] = given->len ? g_array_index(given, double, i % given->len) : default_value;
    return true;
}

bool bp_settings_get_offsets(const BpSettings *settings, const BpParam *param, int band_count, double *values,
                             GError **error)
{
    return get_per_band_values(settings, param, band_count, 0, values, error);
}

bool bp_settings_get_factors(const BpSettings *settings, const BpParam *param, int band_count, double *values,
                             GError **error)
{
    if (!get_per_band_values(settings, param, band_count, 1, values, error))
        return false;
    for (int i = 0; i < band_count; i++)
        if (values[i] == 0) {
            g_set_error(error, BP_ERROR, BP_ERROR_SETTING, _("“%s” is zero, which would make every pixel the same"),
                        param->name);
            return false;
        }
    return true;
}
