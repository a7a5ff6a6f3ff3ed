/* The values of one filter's parameters. */
#pragma once

#include "engine/filter.h"

#define BP_MAX_PARAMS 24

/* Plain data: copy it by assignment. A boolean is 0 or 1 and a choice is its index. */
struct BpSettings {
    const BpFilter *filter;
    double values[BP_MAX_PARAMS];     /* in the order of filter->params */
    const char *texts[BP_MAX_PARAMS]; /* interned, so equal strings are equal pointers */
};

BpSettings bp_settings_get_defaults(const BpFilter *filter);

/* `param` must be one of the filter's. */
int bp_param_get_index(const BpFilter *filter, const BpParam *param);
double bp_settings_get(const BpSettings *settings, const BpParam *param);
bool bp_settings_set(BpSettings *settings, const BpParam *param, double value, GError **error);

static inline bool bp_param_is_text(const BpParam *param)
{
    return param->type >= BP_PARAM_TEXT;
}

static inline bool bp_param_is_image(const BpParam *param)
{
    return param->type == BP_PARAM_BANDS || param->type == BP_PARAM_LABELS;
}

/* Never nullptr. For an image parameter, it is the front end's identifier of the image. */
const char *bp_settings_get_text(const BpSettings *settings, const BpParam *param);
void bp_settings_set_text(BpSettings *settings, const BpParam *param, const char *text);

static inline bool bp_settings_is_set(const BpSettings *settings, const BpParam *param)
{
    return *bp_settings_get_text(settings, param);
}

/* Parses a text parameter as finite doubles, separated by commas, semicolons, colons or spaces. */
GArray *bp_settings_get_numbers(const BpSettings *settings, const BpParam *param, GError **error);

/* Sets a parameter from text as a user types it, with a decimal point in every locale. */
bool bp_settings_parse(BpSettings *settings, const char *name, const char *text, GError **error);

/* The text that bp_settings_parse() reads back as `value`. */
char *bp_param_format(const BpParam *param, double value);

/* Describes the valid values of `param`: "0 to 1", "auto, cpu, cuda". */
char *bp_param_describe_range(const BpParam *param);
