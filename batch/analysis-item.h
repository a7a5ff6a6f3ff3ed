/* Runs an analysis on one item: reads its bands, and writes maps, tables and output files. */
#pragma once

#include "batch/item.h"

/* Reads the images that the parameters name into `batch->scenes`, and appends their warnings to `warnings`. */
bool bp_batch_read_image_params(BpBatch *batch, GPtrArray *warnings, GError **error);

bool bp_item_analyse(BpItem *item, GError **error);
