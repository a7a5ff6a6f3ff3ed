/* The types that the GEGL module registers. They are static types, because the module is never unloaded. */
#pragma once

#include "engine/filter.h"

#include <glib-object.h>

/* `bipole:NAME`: for editable filters, for scripts, and for any other program that uses GEGL. */
void bp_filter_operation_register(const BpFilter *filter);

/* The procedures' private operation: see plugin/call.h. */
GType bp_call_operation_get_type(void);

/* `bipole:stretch`, which makes a layer of measurements visible. */
GType bp_stretch_operation_get_type(void);
