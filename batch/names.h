/* Generates output names that do not collide. */
#pragma once

#include <glib.h>

/* For each input, its result's name in an output directory, without a suffix. The names are unique even if case is
 * ignored: a.jpg gives "a"; together with a.png, they give "a.jpg" and "a.png"; a second a.jpg gives "a.jpg-2". */
GStrv bp_make_output_names(char *const *inputs);

/* bp_name_join() keeps at least this many bytes of a stem. */
#define BP_MIN_STEM_LENGTH 120

/* Appends `ending` to the path `stem`. If the file name exceeds NAME_MAX bytes, "~" and a hash replace its
 * middle. */
char *bp_name_join(const char *stem, const char *ending);

/* a.tif and "mask" give a-mask.tif. `suffix` is NULL to keep that of `path`. */
char *bp_name_make_sibling(const char *path, const char *tag, const char *suffix);
