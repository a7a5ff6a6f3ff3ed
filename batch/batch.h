/* Runs a batch on files and directories, for the command and for the plug-in. */
#pragma once

#include "batch/progress.h"
#include "batch/queue.h"
#include "batch/shard.h"

typedef struct {
    /* Called on the calling thread for each item in index order, whether processed, up to date or failed. Return
     * false to stop. */
    bool (*on_item_done)(const BpItem *item, const BpBatchProgress *progress, void *user_data);
    void (*on_warning)(const char *text, void *user_data);
    void *user_data;

    /* Optional replacement for bp_item_process(), for file formats that Bipole does not read or write. Runs on any
     * thread. */
    BpProcessItemFunc *process_item;

    bool waits_for_lock; /* on the output directory; otherwise the batch fails at once */
} BpFrontEnd;

typedef struct {
    int processed_count, up_to_date_count; /* in this shard */
    int concurrently_processed_count;      /* up-to-date items that a concurrent run wrote during this run */
    int failed_count;                      /* in all shards if this one finished last, otherwise 0 */
    bool has_report;                       /* this shard wrote the report */
    double ods, ois;                       /* NaN unless the report has a score */
} BpBatchStats;

/* A failed item is reported to `front_end`, and the others continue. `error` is set only if the whole batch
 * fails. */
bool bp_batch_run(const BpBatchOptions *options, const BpShard *shard, const BpFrontEnd *front_end,
                  BpBatchStats *stats, GError **error);

/* Reads the input, computes the result and writes it to temporary files. */
BpProcessItemFunc bp_item_process;
