/* The widgets for a filter's parameters. */
#pragma once

#include "engine/filter.h"

#include <libgimp/gimpui.h>

/* Returns a GtkScrolledWindow, whose height the caller limits, with controls that edit `config`. A control is
 * insensitive while its parameter has no effect; advanced ones are in an expander. For a batch `image` is nullptr,
 * which omits the output and device controls. */
GtkWidget *bp_controls_new(const BpFilter *filter, GObject *config, GimpImage *image);

/* Shows a warning icon on, and reveals, each control whose parameter `message` names. An empty `message` clears the
 * icons. */
void bp_controls_highlight_invalid(GtkWidget *controls, const char *message);
