/* Progress reporting for work with several steps. */
#pragma once

#include "engine/run.h"

/* GIMP's progress bar. It is created at the first update, so that quick jobs show none. */
typedef struct {
    const char *title;
    bool has_started;
} BpProgressBar;

bool bp_progress_bar_update(double fraction, void *bar);

typedef struct {
    const BpProgressCallback *parent;
    double from, to;
} BpNestedProgress;

bool bp_nested_progress_update(double fraction, void *nested);

/* A progress callback that maps 0..1 to `from`..`to` of `parent`. It lives as long as the enclosing block. */
#define BP_PROGRESS_RANGE(parent, from, to) \
    (&(BpProgressCallback){bp_nested_progress_update, &(BpNestedProgress){parent, from, to}})
#define BP_PROGRESS_STEP(parent, index, count) \
    BP_PROGRESS_RANGE(parent, (double)(index) / (count), ((index) + 1.0) / (count))

/* Reports `fraction`. Fails with BP_ERROR_CANCELLED if the callback returns false. */
bool bp_update_progress(const BpProgressCallback *progress_callback, double fraction, GError **error);
