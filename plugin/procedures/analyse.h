/* Runs an analysis on all the drawables at once, in the plug-in's process. */
#pragma once

#include "plugin/procedures/pending-result.h"

/* Leaves their image untouched, and writes no file. */
BpPendingResult *bp_analyse_drawables(GimpDrawable **drawables, const BpRunRequest *request,
                                      const BpProgressCallback *progress_callback, GError **error);
