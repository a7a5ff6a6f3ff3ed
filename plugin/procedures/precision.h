/* What GIMP's precisions can hold. GIMP rescales every stored value when it converts between them. */
#pragma once

#include <libgimp/gimp.h>

/* False for a number that is no GimpPrecision, as a corrupt parasite may hold. */
bool bp_precision_is_valid(int precision);

bool bp_precision_is_linear(GimpPrecision precision);

/* The stored value of white: 255, 65535 or 4294967295 for integers, and 1 for floats. */
double bp_precision_get_full_scale(GimpPrecision precision);

/* Whether a pixel has the same stored values in both. */
bool bp_precision_is_equivalent(GimpPrecision a, GimpPrecision b);

/* Whether converting from `original` to `current` and back restores every number. */
bool bp_precision_is_reversible(GimpPrecision original, GimpPrecision current);

/* GIMP's translated name for it, such as "16-bit linear integer". */
const char *bp_precision_get_name(GimpPrecision precision);
