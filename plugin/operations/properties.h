/* A filter's parameters as the properties of a GEGL operation. */
#pragma once

#include "engine/filter.h"

#include <gegl.h>

GParamSpec *bp_property_new(const BpFilter *filter, const BpParam *param);

/* Conversion between a property's GValue and the double that BpSettings stores. */
double bp_property_get_number(const GValue *value);
void bp_property_set_number(GValue *value, double number);
