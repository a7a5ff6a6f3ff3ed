/* Converts the label of each pixel to a selection mask. */
#pragma once

#include "engine/samples.h"

struct bp_convert_labels_to_mask_args {
    const int *labels; /* 0 or 1 */
    BpPlanes mask;
};

BP_DEVICE void bp_convert_labels_to_mask_at(const struct bp_convert_labels_to_mask_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->mask.width + at.x;
    args->mask.values[index] = (float)args->labels[index];
}

struct bp_store_selection_args {
    BpPlanes mask;
    void *selection;
};

BP_DEVICE void bp_store_selection_at(const struct bp_store_selection_args *args, BpKernelIndex at)
{
    size_t index = (size_t)at.y * args->mask.width + at.x;
    bp_store_sample(args->selection, index, BP_U8, 255 * bp_clampf(args->mask.values[index], 0, 1));
}
