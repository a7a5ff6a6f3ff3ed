/* The progress of a batch. */
#pragma once

#include <glib.h>

typedef struct {
    int completed_count, item_count;
    int up_to_date_count; /* completed items that took no time, which the time estimate excludes */
    double seconds;       /* elapsed */
} BpBatchProgress;

/* "12 of 100, 1:05 left" */
char *bp_progress_describe(const BpBatchProgress *progress);
