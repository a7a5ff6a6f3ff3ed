/* Widgets for the parameters that hold text: typed values, files and images. */
#pragma once

#include "engine/filter.h"

#include <libgimp/gimpui.h>

/* The widget edits `config`. An image parameter lists the layers of all open images, those of `image` first. */
GtkWidget *bp_picker_new(const BpParam *param, GObject *config, GimpImage *image);
