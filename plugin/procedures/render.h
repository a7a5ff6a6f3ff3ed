/* Runs a filter on one drawable, in GIMP's process or in the plug-in's. */
#pragma once

#include "plugin/procedures/pending-result.h"

/* Leaves the source's image untouched. `progress_callback` is called only if the work is done in this process. */
BpPendingResult *bp_render_drawable(GimpDrawable *source, const BpRunRequest *request,
                                    const BpProgressCallback *progress_callback, GError **error);

/* Reads `source` into this process, with its children, live filters and mask applied. */
BpImage *bp_read_drawable_image(GimpDrawable *source, BpValueKind values, GError **error);
