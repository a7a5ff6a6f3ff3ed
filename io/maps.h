/* Writing the maps of an analysis. Errors begin with the file's name. */
#pragma once

#include "engine/analysis.h"
#include "io/formats.h"

/* `requested` if that can hold the map, or else a format that can. `requested` may be null. */
const BpFormat *bp_map_choose_format(const BpMap *map, const BpFormat *requested);

bool bp_map_check(const BpTarget *target, const BpMap *map, GError **error);

/* As bp_output_write(). */
bool bp_map_write(const BpTarget *target, const BpMap *map, const char *name, GPtrArray *warnings, GError **error);
