/* Runs a batch in the plug-in's process on worker threads. GIMP and GTK calls are dispatched to the main thread. */
#pragma once

#include "batch/batch.h"
#include "ui/batch-dialog.h"

typedef struct {
    BpBatchStats counts;
    char *text;        /* `counts` as text, and the first failures and warnings */
    char *report_path; /* nullptr without a report */
    bool has_warnings;
} BpBatchOutcome;

void bp_batch_outcome_clear(BpBatchOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpBatchOutcome, bp_batch_outcome_clear)

/* Runs the main loop until the batch has ended. */
bool bp_run_batch_in_gimp(const BpBatchOptions *options, BpBatchProgressFunc *on_progress, void *data,
                          BpBatchOutcome *outcome, GError **error);
