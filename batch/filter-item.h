/* Runs a filter chain on one item: one input image, one output image. */
#pragma once

#include "batch/item.h"

bool bp_item_filter(BpItem *item, GError **error);

/* Reads the input's header, and reserves memory for `copy_count` times its pixels. Single-image analyses use it
 * too. */
BpInput *bp_item_open_input(BpItem *item, size_t copy_count, GError **error);
