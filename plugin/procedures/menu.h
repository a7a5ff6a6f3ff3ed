/* Shared by all procedures: the entry under Filters > Bipole, and the loader of the dialog module. */
#pragma once

#include "ui/dialog.h"

/* Registers `procedure` for one or more drawables of any type. Translates `title`, `summary` and `help`. `icon` is
 * a file name without its extension. */
void bp_menu_add(GimpProcedure *procedure, const char *icon, const char *title, const char *summary,
                 const char *help);

/* Returns the function `name` that the dialog module exports (ui/dialog.h), or nullptr on failure. */
void *bp_load_dialog_symbol(const char *name, GError **error);
