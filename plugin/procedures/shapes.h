/* Converts a line drawing to a selection, a layer mask or a path. */
#pragma once

#include "engine/run.h"
#include "plugin/procedures/pdb.h"
#include "ui/run-request.h"

/* Fails if `output` is a layer mask and `source` cannot get one. */
bool bp_check_output(GimpDrawable *source, BpOutputMode output, GError **error);

/* A path, or else a channel of the source's size, not yet added to the source's image. `lines` is white on black,
 * and counts only within the selection. */
GimpItem *bp_shape_new(GimpDrawable *lines, GimpDrawable *source, const BpRunRequest *request,
                       const BpProgressCallback *progress_callback, GError **error);
