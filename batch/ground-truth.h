/* Scores an item's lines against the ground-truth segmentations STEM-1.png, STEM-2.png and so on, in the --truth
 * directory. Without that option, these functions do nothing. */
#pragma once

#include "batch/item.h"

bool bp_ground_truth_score_item(BpItem *item, const BpImage *lines, GError **error);

/* Whether the previous result was scored against the same files. */
bool bp_ground_truth_is_up_to_date(const BpItem *item);
