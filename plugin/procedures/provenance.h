/* A new result layer is selected, so the next call from a menu gets it instead of its source. The layer stores its
 * source IDs in a non-persistent parasite, so that such a call can be redirected to them. */
#pragma once

#include "plugin/procedures/pending-result.h"

/* `sources` ends with nullptr. */
void bp_provenance_store(GimpItem *result, const BpPendingResult *pending, GimpDrawable *const *sources);

typedef struct {
    GPtrArray *sources;  /* ends with nullptr */
    GHashTable *results; /* from a source to the result that it replaces */
} BpRedirection;

void bp_redirection_clear(BpRedirection *redirection);

/* Replaces a result by its sources if the mask that it got from a selection hides the region to filter, or if
 * `filter` is repeated on its own lines, maps or raw values. */
BpRedirection bp_redirect_sources(GimpDrawable *const *drawables, const BpFilter *filter, bool is_repeat);

/* The result that `source` replaces, or else `source`. A zeroed `redirection` replaces nothing. */
GimpDrawable *bp_redirection_find_result(const BpRedirection *redirection, GimpDrawable *source);
