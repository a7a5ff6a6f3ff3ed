#include "filters/calibrate/calibration.h"

#include <glib/gi18n-lib.h>

void bp_calibration_init(BpCalibration *calibration, double nodata)
{
    *calibration = (BpCalibration){
        .transfer = {.missing = {(float)nodata, NAN, NAN}, .gain = 1},
        .quantity = N_("Calibrated"),
        .formula = g_strdup("DN"),
        .coefficients = g_string_new(nullptr),
    };
}

void bp_calibration_clear(BpCalibration *calibration)
{
    g_free(calibration->formula);
    g_string_free(calibration->coefficients, true);
    g_free(calibration->metadata_file);
}

double bp_calibration_add_coefficient(BpCalibration *calibration, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(calibration->coefficients, "%s%s=%s", calibration->coefficients->len ? ", " : "", name,
                           g_ascii_formatd(text, sizeof text, "%.10g", value));
    return value;
}

void bp_calibration_set_formula(BpCalibration *calibration, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *formula = g_strdup_vprintf(format, values);
    va_end(values);
    g_free(calibration->formula);
    calibration->formula = formula;
}

void bp_calibration_scale(BpCalibration *calibration, double factor)
{
    calibration->transfer.gain *= factor;
    calibration->transfer.offset *= factor;
}

void bp_calibration_append_linear(BpCalibration *calibration, double gain, double offset)
{
    bp_calibration_scale(calibration, bp_calibration_add_coefficient(calibration, "gain", gain));
    calibration->transfer.offset += bp_calibration_add_coefficient(calibration, "offset", offset);
    bp_calibration_set_formula(calibration, "gain * %s + offset", calibration->formula);
}

bool bp_calibration_overflows(const BpCalibration *calibration, float max_dn)
{
    const BpTransfer *transfer = &calibration->transfer;
    return isinf(transfer->gain) || isinf(bp_apply_gain_and_offset(transfer, 0)) ||
           isinf(bp_apply_gain_and_offset(transfer, max_dn)) || isinf(transfer->k1) || isinf(transfer->k2);
}
