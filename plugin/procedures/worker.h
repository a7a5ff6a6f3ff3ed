/* Runs engine work on a worker thread of the plug-in's process. */
#pragma once

#include "engine/run.h"

typedef void *(*BpWorkerFunc)(void *data, const BpProgressCallback *progress_callback, GError **error);

/* Calls `func` on a worker thread, and returns its result. The progress callback runs on the calling thread every
 * PROGRESS_INTERVAL, however long a step takes, so that it can keep a dialog responsive. */
void *bp_worker_run(BpWorkerFunc func, void *data, const BpProgressCallback *progress_callback, GError **error);
