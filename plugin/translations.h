/* The plug-in and the GEGL module share the message catalogues of the rest of Bipole. */
#pragma once

#include <glib/gi18n-lib.h>

static inline void bp_translations_bind(void)
{
    bindtextdomain(GETTEXT_PACKAGE, BP_LOCALE_DIRECTORY);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}
