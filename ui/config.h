/* A filter's parameters as libgimp stores them: properties of a config object, with choices as strings. */
#pragma once

#include "ui/run-request.h"

#include <libgimp/gimp.h>

/* Config properties in addition to the filter's parameters. */
#define BP_CONFIG_EDITABLE "editable"
#define BP_CONFIG_PREVIEW "preview"

/* Adds the procedure's arguments. */
void bp_config_declare(GimpProcedure *procedure, const BpFilter *filter);
void bp_config_declare_param(GimpProcedure *procedure, const BpParam *param);

/* `config` belongs to a procedure or to a live filter. */
BpSettings bp_config_get_settings(GObject *config, const BpFilter *filter);
void bp_config_set_settings(GObject *config, const BpSettings *settings);

/* `config` must belong to a procedure. */
BpRunRequest bp_config_get_run_request(GObject *config, const BpFilter *filter);
BpOutputMode bp_config_get_output(GObject *config, const BpFilter *filter); /* as requested, even if unsupported */
void bp_config_reset(GObject *config, const BpFilter *filter);
bool bp_config_is_editable(GObject *config, const BpFilter *filter);

/* For a text parameter, or an image parameter as an ID string (ui/layers.h). The returned text is interned. */
const char *bp_config_get_text(GObject *config, const BpParam *param);
void bp_config_set_text(GObject *config, const BpParam *param, const char *text);

bool bp_config_get_boolean(GObject *config, const char *name);
