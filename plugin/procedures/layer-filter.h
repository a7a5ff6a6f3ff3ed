/* bp_render_drawable() for a layer that may have a record: the filter reads its original values, and the result
 * gets a record too. */
#pragma once

#include "plugin/procedures/pending-result.h"

BpPendingResult *bp_filter_layer(GimpDrawable *source, const BpRunRequest *request,
                                 const BpProgressCallback *progress_callback, GError **error);

/* Stores on `layer` the record of a result with the bounds of `scratch_layer`. That takes a pass over the pixels
 * and a preview needs none, so it is deferred to the commit. An analysis stores records as it writes its maps. */
void bp_store_result_record(const BpPendingResult *pending, GimpLayer *layer, GimpLayer *scratch_layer);
