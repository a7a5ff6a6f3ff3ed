/* A setting for the processes that convert one image and end. */
#pragma once

#include <glib.h>

/* At its first conversion of 8-bit pixels, babl spends 0.2 s and 350 MB on finding out whether look-up tables would
 * pay. Call this before any thread starts. */
static inline void bp_disable_babl_lut(void)
{
    g_setenv("BABL_LUT", "0", false);
}
