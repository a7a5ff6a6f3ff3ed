/* Filtering a stream of frames. Reading, computing and writing each have a thread. */
#pragma once

#include "batch/manifest.h"
#include "engine/chain.h"

#include <stdio.h>

typedef struct {
    int frame_count;                     /* written */
    double milliseconds[BP_PHASE_COUNT]; /* totals for all frames, including time blocked on the streams */
    BpRunStats run_stats;                /* of the last frame, with the warning of any frame */
} BpVideoStats;

/* Every frame before one that fails is written. */
bool bp_video_run(const BpChain *chain, FILE *input, FILE *output, BpVideoStats *stats, GError **error);
