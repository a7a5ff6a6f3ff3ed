/* The request to a procedure: a filter's settings and the output mode. */
#pragma once

#include "engine/settings.h"

typedef enum { BP_OUTPUT_LAYER, BP_OUTPUT_SELECTION, BP_OUTPUT_MASK, BP_OUTPUT_PATHS } BpOutputMode;

/* Additional parameters of the procedure of a filter that draws lines. */
extern const BpParam bp_param_output, bp_param_tolerance;

/* Additional parameter of the procedure of an analysis. */
extern const BpParam bp_param_file;

typedef struct {
    BpSettings settings;
    BpOutputMode output;
    double tolerance;
    const char *file; /* interned, and empty if the drawables hold the bands */
} BpRunRequest;

static inline BpOutputMode bp_get_default_output(const BpFilter *filter)
{
    return filter->makes_selection ? BP_OUTPUT_SELECTION : BP_OUTPUT_LAYER;
}

/* `output` is replaced by the default mode unless the result is a drawing. Parameters that the mode overrides are
 * reset to their defaults. */
BpRunRequest bp_make_run_request(const BpSettings *settings, BpOutputMode output, double tolerance);

/* Whether `param`, of the filter or of its procedure, has an effect on `request`. */
bool bp_run_request_uses_param(const BpRunRequest *request, const BpParam *param);

bool bp_run_request_equal(const BpRunRequest *a, const BpRunRequest *b);
