/* The mapping from one band's DNs to a physical quantity: the kernel's parameters and their provenance. */
#pragma once

#include "filters/calibrate/kernels.h"
#include "filters/calibrate/params.h"

typedef struct {
    BpTransfer transfer;
    double max_dn;           /* the DN at which the product saturates; 0 without metadata */
    double removable_offset; /* the offset that the product adds to its DNs, and some suppliers remove */

    const char *quantity; /* marked with N_() */
    const char *unit;     /* nullptr if dimensionless */
    char *formula;
    GString *coefficients;        /* "M=2e-05, A=-0.1" */
    const char *band;             /* the provider's name; this and the next two may be nullptr */
    char *metadata_file;          /* the file's name */
    const char *constants_source; /* the source of coefficients that the file lacks */
} BpCalibration;

/* Initialises `calibration` to the identity. */
void bp_calibration_init(BpCalibration *calibration, double nodata);
void bp_calibration_clear(BpCalibration *calibration);

/* Records a coefficient, and returns `value`. */
double bp_calibration_add_coefficient(BpCalibration *calibration, const char *name, double value);

/* Replaces the formula, which may be one of the arguments. */
void bp_calibration_set_formula(BpCalibration *calibration, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Multiplies both gain and offset by `factor`. */
void bp_calibration_scale(BpCalibration *calibration, double factor);

/* Applies `gain` and `offset` to the current result, and records them. */
void bp_calibration_append_linear(BpCalibration *calibration, double gain, double offset);

/* Whether the result overflows a float for any DN from 0 to `max_dn`. */
bool bp_calibration_overflows(const BpCalibration *calibration, float max_dn);
