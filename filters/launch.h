/* Kernel launches and their grids. */
#pragma once

#include "engine/job.h"
#include "filters/kernels.h"

#define BP_LAUNCH(job, name, grid, ...) \
    bp_job_launch(job, BP_KERNEL_##name, grid, &(struct bp_##name##_args){__VA_ARGS__})

#define BP_SUPPORTS_FAST_PATH(job, name, ...) \
    bp_job_get_backend(job)->supports_fast_path(BP_KERNEL_##name, &(struct bp_##name##_args){__VA_ARGS__})

static inline BpGrid bp_make_grid(int width, int height)
{
    return (BpGrid){width, height, 1};
}

/* A cell for each pixel of one plane. */
static inline BpGrid bp_make_plane_grid(BpPlanes planes)
{
    return bp_make_grid(planes.width, planes.height);
}

/* A cell for each value of each plane. */
static inline BpGrid bp_make_volume_grid(BpPlanes planes)
{
    return (BpGrid){planes.width, planes.height, planes.count};
}

/* A grid for a kernel that is specialised for the format of `image`. */
static inline BpGrid bp_make_typed_grid(const BpImage *image, int width, int height)
{
    return (BpGrid){width, height, 1, image->sample, bp_image_get_channel_count(image)};
}

static inline BpGrid bp_make_image_grid(const BpImage *image)
{
    return bp_make_typed_grid(image, image->width, image->height);
}

/* For kernels whose BP_F32 specialisation also handles BP_U32. */
static inline BpGrid bp_make_word_grid(const BpImage *image)
{
    BpGrid grid = bp_make_image_grid(image);
    grid.sample = grid.sample == BP_U32 ? BP_F32 : grid.sample;
    return grid;
}

/* A cell for each BP_RUN_LENGTH pixels of a row. */
static inline BpGrid bp_make_run_grid(BpGrid grid)
{
    grid.width = bp_div_up(grid.width, BP_RUN_LENGTH);
    return grid;
}
