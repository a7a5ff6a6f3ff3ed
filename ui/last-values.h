/* GIMP stores a procedure's last numbers and choices globally. Files, layers and text values are specific to one
 * image, so they are stored in a parasite of that image until it is closed. */
#pragma once

#include "engine/filter.h"

#include <libgimp/gimp.h>

void bp_last_values_store(GObject *config, const BpFilter *filter, GimpImage *image);
void bp_last_values_restore(GObject *config, const BpFilter *filter, GimpImage *image);

/* Clears all text parameters, but sets a labels parameter to the layer group of the same name, if any. */
void bp_last_values_reset(GObject *config, const BpFilter *filter, GimpImage *image);
