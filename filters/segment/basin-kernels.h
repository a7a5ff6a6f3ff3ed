/* Watershed basins of the boundary strength, and the borders between them. */
#pragma once

#include "engine/atomics.h"
#include "engine/kernel.h"

/* One int per pixel. */
typedef struct {
    int *values;
    int width, height;
} BpIntPlane;

struct bp_find_descent_args {
    BpPlanes strength;
    int *parents;
};

/* A pixel's parent is the lowest of itself and its four neighbours. Ties go to the lowest index, so there are no
 * cycles. */
BP_DEVICE void bp_find_descent_at(const struct bp_find_descent_args *args, BpKernelIndex at)
{
    int width = args->strength.width, row = at.y * width, index = row + at.x;
    int candidates[5] = {bp_max(at.y - 1, 0) * width + at.x, row + bp_clamp_x(at, -1, width), index,
                         row + bp_clamp_x(at, 1, width),
                         bp_min(at.y + 1, args->strength.height - 1) * width + at.x};
    int parent = at.y ? candidates[0] : candidates[1];
    float min_value = at.y ? args->strength.values[candidates[0]] : INFINITY;
    BP_UNROLL
    for (int i = 1; i < 5; i++) {
        float value = args->strength.values[candidates[i]];
        parent = value < min_value ? candidates[i] : parent;
        min_value = bp_minf(value, min_value);
    }
    args->parents[index] = parent;
}

/* A pixel's interior pixel is three descent steps away: in the same basin, and clear of the border. */
struct bp_find_interior_pixels_args {
    BpIntPlane parents;
    int *interior_pixels;
};

BP_DEVICE void bp_find_interior_pixels_at(const struct bp_find_interior_pixels_args *args, BpKernelIndex at)
{
    const int *parents = args->parents.values;
    int index = at.y * args->parents.width + at.x;
    args->interior_pixels[index] = parents[parents[parents[index]]];
}

/* A border runs through a pixel that is within half a pixel of a ridge of the strength. `ridge_distance` is twice
 * that distance, estimated by one Newton step and clamped to 1. */
struct bp_measure_ridge_distance_args {
    BpPlanes strength, ridge_distance;
};

BP_DEVICE void bp_measure_ridge_distance_at(const struct bp_measure_ridge_distance_args *args, BpKernelIndex at)
{
    const float min_distance = .01f;
    const BpPlanes strength = args->strength;
    const float *row = bp_planes_get_row(strength, 0, at.y);
    float left = row[bp_clamp_x(at, -1, strength.width)], right = row[bp_clamp_x(at, 1, strength.width)];
    float above = bp_planes_get_row(strength, 0, bp_max(at.y - 1, 0))[at.x];
    float below = bp_planes_get_row(strength, 0, bp_min(at.y + 1, strength.height - 1))[at.x];
    float gradient = bp_sqrt(bp_fma(right - left, right - left, (below - above) * (below - above)));
    float concavity = bp_fma(4, row[at.x], -(left + right + above + below));
    bp_planes_get_row(args->ridge_distance, 0, at.y)[at.x] =
        gradient < concavity ? bp_maxf(gradient / concavity, min_distance) : 1;
}

struct bp_resolve_sinks_args {
    BpIntPlane parents;
};

/* Pointer jumping to the sink. Each step is stored atomically, so that upstream pixels can skip ahead. */
BP_DEVICE void bp_resolve_sinks_at(const struct bp_resolve_sinks_args *args, BpKernelIndex at)
{
    int *parents = args->parents.values, *address = parents + (at.y * args->parents.width + at.x);
    for (int parent = bp_atomic_load(address), next; (next = bp_atomic_load(parents + parent)) != parent;
         parent = next)
        bp_atomic_store(address, next);
}

BP_DEVICE int bp_get_run_start(BpIntPlane map, BpKernelIndex at)
{
    return at.y * map.width + at.x * BP_RUN_LENGTH;
}

BP_DEVICE int bp_get_run_end(BpIntPlane map, BpKernelIndex at)
{
    return at.y * map.width + bp_min((at.x + 1) * BP_RUN_LENGTH, map.width);
}

BP_DEVICE int bp_get_run_index(BpIntPlane map, BpKernelIndex at)
{
    return at.y * bp_div_up(map.width, BP_RUN_LENGTH) + at.x;
}

struct bp_count_sinks_args {
    BpIntPlane sinks;
    int *counts; /* per run */
};

BP_DEVICE void bp_count_sinks_at(const struct bp_count_sinks_args *args, BpKernelIndex at)
{
    int count = 0;
    for (int i = bp_get_run_start(args->sinks, at), end = bp_get_run_end(args->sinks, at); i < end; i++)
        count += args->sinks.values[i] == i;
    args->counts[bp_get_run_index(args->sinks, at)] = count;
}

struct bp_label_sinks_args {
    BpIntPlane sinks;
    const int *offsets; /* per run */
    int *basins;
};

BP_DEVICE void bp_label_sinks_at(const struct bp_label_sinks_args *args, BpKernelIndex at)
{
    int basin = args->offsets[bp_get_run_index(args->sinks, at)];
    for (int i = bp_get_run_start(args->sinks, at), end = bp_get_run_end(args->sinks, at); i < end; i++)
        if (args->sinks.values[i] == i)
            args->basins[i] = basin++;
}

struct bp_label_basins_args {
    BpIntPlane sinks;
    int *basins;
};

BP_DEVICE void bp_label_basins_at(const struct bp_label_basins_args *args, BpKernelIndex at)
{
    int index = at.y * args->sinks.width + at.x, sink = args->sinks.values[index];
    if (sink != index)
        args->basins[index] = args->basins[sink];
}

/* Sums are in fixed point, so that their order does not matter. */
#define BP_STRENGTH_FIXED_ONE 0x1p30f
#define BP_COLOUR_FIXED_ONE 0x1p20f

/* Sums over the pixels of a basin or region. The colour sums are signed. */
typedef struct {
    BpUint64 area, strength, colour[3];
} BpRegionSums;

/* The grid has a cell per BP_RUN_LENGTH pixels. */
struct bp_accumulate_basins_args {
    BpIntPlane basins;
    const float *strength;
    BpPlanes colours; /* opponent colours, at half the working size */
    BpRegionSums *region_sums;
};

BP_DEVICE void bp_accumulate_basins_at(const struct bp_accumulate_basins_args *args, BpKernelIndex at)
{
    const int *basins = args->basins.values, row = at.y * args->basins.width,
              end = bp_get_run_end(args->basins, at);
    const BpPlanes colours = args->colours;
    for (int index = bp_get_run_start(args->basins, at); index < end;) {
        const int basin = basins[index];
        BpRegionSums partial = {0};
        for (; index < end && basins[index] == basin; index++) {
            int x = bp_min((index - row) / 2, colours.width - 1), y = bp_min(at.y / 2, colours.height - 1);
            partial.area++;
            partial.strength += (BpUint64)(int)(args->strength[index] * BP_STRENGTH_FIXED_ONE);
            BP_UNROLL
            for (int c = 0; c < 3; c++)
                partial.colour[c] +=
                    (BpUint64)(int64_t)(int)(bp_planes_get_row(colours, c, y)[x] * BP_COLOUR_FIXED_ONE);
        }
        BpRegionSums *total = args->region_sums + basin;
        bp_atomic_add(&total->area, partial.area);
        bp_atomic_add(&total->strength, partial.strength);
        BP_UNROLL
        for (int c = 0; c < 3; c++)
            bp_atomic_add(&total->colour[c], partial.colour[c]);
    }
}

typedef struct {
    BpUint64 pair; /* the lower basin index in the high 32 bits, the higher one in the low; 0 marks a free slot */
    BpUint64 strength, length;
} BpBorder;

struct bp_accumulate_borders_args {
    BpIntPlane basins;
    const float *strength;
    BpBorder *table;
    uint32_t slot_count; /* must exceed the number of borders */
};

BP_DEVICE void bp_accumulate_crack_edge(const struct bp_accumulate_borders_args *args, int index, int neighbour)
{
    int a = args->basins.values[index], b = args->basins.values[neighbour];
    if (a == b)
        return;
    BpUint64 pair = (BpUint64)bp_min(a, b) << 32 | (BpUint64)bp_max(a, b);
    uint32_t slot = (uint32_t)((bp_hash64(pair) >> 32) * args->slot_count >> 32);
    for (;; slot = slot + 1 < args->slot_count ? slot + 1 : 0) {
        BpUint64 stored_pair = bp_atomic_load(&args->table[slot].pair);
        if (!stored_pair)
            stored_pair = bp_atomic_cas(&args->table[slot].pair, 0, pair);
        if (!stored_pair || stored_pair == pair)
            break;
    }
    float strength = bp_maxf(args->strength[index], args->strength[neighbour]);
    bp_atomic_add(&args->table[slot].strength, (BpUint64)(int)(strength * BP_STRENGTH_FIXED_ONE));
    bp_atomic_add(&args->table[slot].length, (BpUint64)1);
}

BP_DEVICE void bp_accumulate_borders_at(const struct bp_accumulate_borders_args *args, BpKernelIndex at)
{
    int index = at.y * args->basins.width + at.x;
    if (at.x + 1 < args->basins.width)
        bp_accumulate_crack_edge(args, index, index + 1);
    if (at.y + 1 < args->basins.height)
        bp_accumulate_crack_edge(args, index, index + args->basins.width);
}
