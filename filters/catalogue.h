/* Every filter, in the order of the menu. */
#pragma once

#include "engine/filter.h"

/* Ends with nullptr. */
extern const BpFilter *const bp_filters[];

/* Returns nullptr if no filter has that name. */
const BpFilter *bp_filter_find(const char *name);
