/* Labels as a stack of layers: for each region, the source's pixels under a mask. */
#pragma once

#include "plugin/procedures/pending-result.h"

/* Moves the labels from `pending->result` to `pending->preview`, and puts the new layers in `pending->result`. */
bool bp_split_into_layers(BpPendingResult *pending, const BpProgressCallback *progress_callback, GError **error);
