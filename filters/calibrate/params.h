/* The parameters of `calibrate`, and their validation. */
#pragma once

#include "engine/settings.h"

typedef enum { BP_REFLECTANCE, BP_RADIANCE, BP_TEMPERATURE } BpPhysicalQuantity;
typedef enum { BP_HAZE_NONE, BP_HAZE_DOS1 } BpHaze;
typedef enum { BP_REFERENCES_AUTO, BP_REFERENCES_FRAMES, BP_REFERENCES_LINES } BpReferenceKind;

extern const BpParam bp_param_metadata, bp_param_band, bp_param_quantity, bp_param_haze, bp_param_haze_pixels,
    bp_param_product_offset, bp_param_gain, bp_param_offset, bp_param_dark, bp_param_flat, bp_param_white,
    bp_param_panel, bp_param_references, bp_param_targets, bp_param_reflectances, bp_param_saturation,
    bp_param_saturated, bp_param_coefficients;

/* Whether `gain` or `offset` is given. */
bool bp_calibrate_has_gain(const BpSettings *settings);

/* True unless the user gives coefficients, references or targets. */
bool bp_calibrate_uses_metadata(const BpSettings *settings);

bool bp_calibrate_may_have_haze(const BpSettings *settings);

/* Rejects parameters that contradict each other, or that would have no effect. */
bool bp_calibrate_check_settings(const BpSettings *settings, GError **error);

/* These fill `values` from a parameter that holds one value for all bands, or one for each. If it is empty, offsets
 * are 0 and factors 1. A factor of 0 is rejected. */
bool bp_settings_get_offsets(const BpSettings *settings, const BpParam *param, int band_count, double *values,
                             GError **error);
bool bp_settings_get_factors(const BpSettings *settings, const BpParam *param, int band_count, double *values,
                             GError **error);
