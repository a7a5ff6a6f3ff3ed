/* Copies the model's cells to planes, and quantises planes to 8 bits. */
#pragma once

#include "filters/common/range.h"
#include "filters/vision/network.h"

struct bp_gather_cells_args {
    BpModelStage stage;
    BpPlanes feature_planes; /* the retina's planes, or the bank's responses to them */
    BpActivations activations;
    int channel_count, orientation_count;
    int pool_size;                             /* the number of channels averaged into each of `planes` */
    BpPlanes planes;                           /* the orientations of the first channel, then those of the next */
    BpCellOffset source_origin, target_origin; /* of the grid: among the cells, and in `planes` */
};

BP_DEVICE float bp_load_stage_cell(const struct bp_gather_cells_args *args, int channel, int orientation, int x,
                                   int y)
{
    if (args->stage < BP_SIMPLE_CELLS)
        return bp_planes_get_row(args->feature_planes, args->stage == BP_TYPE1_CELLS ? BP_CONTRAST : channel, y)[x];
    if (args->stage > BP_SIMPLE_CELLS)
        return *bp_get_activation_address(args->activations, args->channel_count, channel, orientation, x, y);
    int response = channel / 2 * BP_FIELD_COUNT + 2 * orientation + channel % 2;
    return bp_activate_simple_cell(bp_planes_get_row(args->feature_planes, response, y)[x]);
}

BP_DEVICE void bp_gather_cells_at(const struct bp_gather_cells_args *args, BpKernelIndex at)
{
    int first_channel = at.z / args->orientation_count * args->pool_size;
    float sum = 0;
    for (int channel = first_channel; channel < first_channel + args->pool_size; channel++)
        sum += bp_load_stage_cell(args, channel, at.z % args->orientation_count, args->source_origin.x + at.x,
                                  args->source_origin.y + at.y);
    bp_planes_get_row(args->planes, at.z, args->target_origin.y + at.y)[args->target_origin.x + at.x] =
        sum / (float)args->pool_size;
}

/* The orientations of a channel share a range, so that their intensities are comparable. */
struct bp_measure_cells_args {
    BpPlanes planes;
    int orientation_count;
    BpRange *ranges;
};

BP_DEVICE void bp_measure_cells_at(const struct bp_measure_cells_args *args, BpKernelIndex at)
{
    const float *row = bp_planes_get_row(args->planes, at.z, at.y);
    BpRange range = {0, 0};
    for (int x = at.x * BP_RUN_LENGTH; x < bp_min((at.x + 1) * BP_RUN_LENGTH, args->planes.width); x++)
        bp_range_include(&range, row[x], true);
    bp_range_merge_atomic(&args->ranges[at.z / args->orientation_count], range);
}

typedef struct {
    float black, gain;
} BpGreyMapping;

struct bp_quantise_cells_args {
    BpPlanes planes;
    int orientation_count;
    const BpGreyMapping *mappings;
    uint8_t *intensities;
};

BP_DEVICE void bp_quantise_cells_at(const struct bp_quantise_cells_args *args, BpKernelIndex at)
{
    BpGreyMapping mapping = args->mappings[at.z / args->orientation_count];
    ptrdiff_t index = bp_planes_get_row(args->planes, at.z, at.y) - args->planes.values + at.x;
    args->intensities[index] =
        (uint8_t)(int)bp_clampf(bp_fma(args->planes.values[index] - mapping.black, mapping.gain, .5f), 0, 255);
}
