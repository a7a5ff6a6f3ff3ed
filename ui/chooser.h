/* The file chooser dialog. */
#pragma once

#include "ui/dialog.h"

#include <gtk/gtk.h>

/* Returns the path, or nullptr if the user cancels. `owner` is any widget of the parent window, or nullptr. */
char *bp_choose_file(const BpFileChooserOptions *options, GtkWidget *owner);
