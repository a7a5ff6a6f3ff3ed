/* The dialog of `bipole-batch`: directories, a tab for each filter of a chain, and the progress of a run. */
#pragma once

#include "engine/chain.h"

#include <libgimp/gimp.h>

/* Names of the procedure's arguments. */
#define BP_BATCH_INPUT "input"
#define BP_BATCH_OUTPUT "output"
#define BP_BATCH_FILTERS "filters"
#define BP_BATCH_FORMAT "format"
#define BP_BATCH_REPORT "report"
#define BP_BATCH_OVERWRITE "overwrite"

/* Reports progress; `fraction` is from 0 to 1. Return false to stop the batch. */
typedef bool BpBatchProgressFunc(double fraction, const char *text, void *data);

/* Runs the batch that `config` and `chain` describe, while iterating the main loop. Returns a summary or an error
 * message, and sets `report_path` if a report was written. */
typedef char *BpBatchRunFunc(GObject *config, const BpChain *chain, BpBatchProgressFunc *on_progress, void *data,
                             char **report_path);

/* `chain` gives the initial tabs. Returns true if the user ran at least one batch. */
typedef bool BpBatchDialogRunFunc(GObject *config, const BpChain *chain, BpBatchRunFunc *run_func);
G_MODULE_EXPORT BpBatchDialogRunFunc bp_batch_dialog_run;
