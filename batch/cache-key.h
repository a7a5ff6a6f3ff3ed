/* The part of the cache key that all items of a batch have in common. */
#pragma once

#include "batch/item.h"

/* The filters and options that affect the results. The device is not one of them. */
char *bp_batch_options_format_settings(const BpBatchOptions *options);

/* A digest of the settings, of the files that parameters name, and of Bipole's library and modules. */
char *bp_batch_digest_settings(const BpBatch *batch);
