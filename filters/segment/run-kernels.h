/* A region map as runs: the maximal stretches of a row that belong to one region. */
#pragma once

#include "filters/segment/basin-kernels.h"

/* The grids have a cell for each span of this many pixels in a row. */
#define BP_RUN_SPAN 256

typedef struct {
    int y, left, region;
} BpRegionRun;

/* Finds the runs that start in each span. Without `runs` it writes their number to `counts`. With `runs` it stores
 * them in raster order, and `counts` holds the index of each span's first run, and then the total. */
struct bp_encode_runs_args {
    BpIntPlane basins;
    const int *regions; /* of each basin */
    int *counts;
    BpRegionRun *runs;
};

BP_DEVICE void bp_encode_runs_at(const struct bp_encode_runs_args *args, BpKernelIndex at)
{
    const int width = args->basins.width, left = at.x * BP_RUN_SPAN, right = bp_min(left + BP_RUN_SPAN, width);
    const int *row = args->basins.values + (size_t)at.y * width;
    int *span_count = args->counts + ((size_t)at.y * bp_div_up(width, BP_RUN_SPAN) + at.x);
    if (args->runs && span_count[0] == span_count[1])
        return;
    int count = 0, previous = left ? args->regions[row[left - 1]] : -1;
    for (int x = left; x < right; x++) {
        const BpRegionRun run = {at.y, x, args->regions[row[x]]};
        if (run.region == previous)
            continue;
        if (args->runs)
            args->runs[*span_count + count] = run;
        count++;
        previous = run.region;
    }
    if (!args->runs)
        *span_count = count;
}

typedef struct {
    int first_pixel, length, basin;
} BpRunUpdate;

/* The grid is one row, with a cell for each update. */
struct bp_update_runs_args {
    int *basins;
    const BpRunUpdate *updates;
};

BP_DEVICE void bp_update_runs_at(const struct bp_update_runs_args *args, BpKernelIndex at)
{
    const BpRunUpdate update = args->updates[at.x];
    for (int i = 0; i < update.length; i++)
        args->basins[update.first_pixel + i] = update.basin;
}
