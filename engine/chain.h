/* Filters that run in sequence in one job, so that the intermediate images stay on the device. */
#pragma once

#include "engine/run.h"

#define BP_MAX_STEPS 8

/* Plain data. An analysis is a chain of one step, which these functions do not run. */
typedef struct {
    BpSettings steps[BP_MAX_STEPS];
    int count;
} BpChain;

/* Rejects an analysis among other steps, and labels or raw data as the input of a perceptual filter. */
bool bp_chain_check(const BpChain *chain, GError **error);

void bp_chain_set_device(BpChain *chain, BpDeviceChoice device);
BpDeviceChoice bp_chain_get_device(const BpChain *chain);

/* Returns BP_VALUES_PERCEPTUAL if any step requires it. */
BpValueKind bp_chain_get_value_kind(const BpChain *chain);

/* Combines the steps' `kind`, `drops_georeference` and `depends_on_order_only`. A median of lines is still lines.
 */
BpResultInfo bp_chain_get_result_info(const BpChain *chain);

/* As bp_result_predict(). */
BpImage bp_chain_predict(const BpChain *chain, const BpImage *shape);

/* Opens the device that bp_chain_run() would choose, and reads no pixels. */
void bp_chain_prepare(const BpChain *chain, const BpImage *shape);

/* As bp_run(). */
BpImage *bp_chain_run(const BpChain *chain, const BpImage *source, BpRunStats *stats, GError **error);
