/* The HTML report on all items of a batch, generated from their manifests. */
#pragma once

#include "batch/item.h"
#include "batch/score.h"
#include "batch/shard.h"

#include <stdio.h>

typedef struct {
    BpFailures *failures;
    int process_count;
    double seconds;
} BpBatchRunInfo;

/* Fails if an existing index.html is not a Bipole report, unless --overwrite is given. */
bool bp_html_report_check_ownership(const BpBatchOptions *options, GError **error);

/* Also adds the items to `score`, if the batch has ground truth. */
bool bp_html_report_write(BpBatch *batch, const BpBatchRunInfo *run_info, BpScore *score, GError **error);

/* Sections of the report. An item is a thumbnail and an overlay view. `item_number` starts at 1. */
void bp_html_report_add_item(FILE *stream, const BpItem *item, int item_number, int item_count);
void bp_html_report_add_score(FILE *stream, const BpScore *score);

extern const char *const bp_phase_titles[BP_PHASE_COUNT];

/* Removes an unchanged report that shows the previous result of `item`, unless this run writes a new report. */
void bp_html_report_remove_if_stale(const BpItem *item);
