/* Joint upsampling of the basins from the working size, so that borders follow the source's edges.
 *
 * A pixel near a border selects among the basins of the 4x4 working pixels around it, by spatial weight and by
 * colour. It descends the hierarchy, last merge first, so that a coarser cut is still a union of finer regions. */
#pragma once

#include "engine/bits.h"
#include "filters/common/premultiplied.h"
#include "filters/segment/paint-kernels.h"

/* A working pixel on a border mixes the colours of both sides, so each is sampled at its interior pixel. */
struct bp_sample_interior_colours_args {
    BpImage source;
    BpIntPlane interior_pixels;
    BpScaleFactor scale; /* from the source to the working size */
    BpPremultiplied *colours;
};

BP_DEVICE void bp_sample_interior_colours_at(const struct bp_sample_interior_colours_args *args, BpKernelIndex at)
{
    int index = at.y * args->interior_pixels.width + at.x, interior_pixel = args->interior_pixels.values[index];
    args->colours[index] = bp_premultiplied_box_mean(
        &args->source, at, bp_get_nearest_source_index(interior_pixel % args->interior_pixels.width, args->scale.x),
        bp_get_nearest_source_index(interior_pixel / args->interior_pixels.width, args->scale.y), 1);
}

struct bp_upsample_basins_nearest_args {
    BpIntPlane coarse, fine;
    BpScaleFactor scale;
};

BP_DEVICE void bp_upsample_basins_nearest_at(const struct bp_upsample_basins_nearest_args *args, BpKernelIndex at)
{
    const int *row = args->coarse.values + bp_get_nearest_source_index(at.y, args->scale.y) * args->coarse.width;
    args->fine.values[at.y * args->fine.width + at.x] = row[bp_get_nearest_source_index(at.x, args->scale.x)];
}

/* The grid has a cell for each corner of the working pixels. */
struct bp_refine_borders_args {
    BpImage source;
    BpIntPlane coarse, fine;
    BpScaleFactor scale;
    const BpMerge *merges;
    const int *regions; /* of each basin, in the cut. Basins of one region are interchangeable */
    const BpPremultiplied *colours;
    const float *ridge_distance;
    int radius; /* over which the source's noise is averaged */
};

#define BP_NEIGHBOUR_COUNT 16

/* A bit mask of neighbours, and the subset that was merged with the others last. */
typedef struct {
    uint16_t mask, subset;
    float confidence; /* in the colour term: a weak border has no edge to follow */
} BpNeighbourSplit;

typedef struct {
    int basins[BP_NEIGHBOUR_COUNT];
    BpPremultiplied colours[BP_NEIGHBOUR_COUNT];
    float ridge_distance[BP_NEIGHBOUR_COUNT];    /* a weight that centres the border on the ridge */
    BpNeighbourSplit splits[BP_NEIGHBOUR_COUNT]; /* each precedes the splits of its subsets */
    int split_count;
} BpNeighbourhood4x4;

/* Appends a split, unless all neighbours in `mask` belong to one region. */
BP_DEVICE void bp_split_neighbours(const struct bp_refine_borders_args *args, BpNeighbourhood4x4 *neighbourhood,
                                   uint32_t mask)
{
    const int first = neighbourhood->basins[bp_find_lowest_bit(mask)];
    BpMerge last = {0, -1, 0};
    uint32_t subset = 0;
    for (uint32_t remaining = mask; remaining; remaining &= remaining - 1) {
        int basin = neighbourhood->basins[bp_find_lowest_bit(remaining)];
        if (args->regions[basin] == args->regions[first])
            continue;
        BpMerge merge = bp_find_common_merge(args->merges, first, basin);
        subset = merge.step > last.step ? 0 : subset;
        last = merge.step > last.step ? merge : last;
        subset |= merge.step == last.step ? remaining & -remaining : 0;
    }
    BpNeighbourSplit split = {(uint16_t)mask, (uint16_t)subset, bp_clampf(10 * last.level - .5f, 0, 1)};
    if (subset)
        neighbourhood->splits[neighbourhood->split_count++] = split;
}

typedef struct {
    float weight, variance;
    BpPremultiplied mean;
} BpSideStats;

/* Colours are taken relative to the first neighbour's: with a large offset, as in kelvins, the variance would be
 * lost to cancellation. */
BP_DEVICE BpSideStats bp_compute_side_stats(const BpNeighbourhood4x4 *neighbourhood, uint32_t mask,
                                            const float *spatial_weights, bool needs_colours)
{
    const BpPremultiplied first = neighbourhood->colours[bp_find_lowest_bit(mask)];
    BpSideStats side = {0, 0, {{0, 0, 0, 0}}};
    for (; mask; mask &= mask - 1) {
        int neighbour = bp_find_lowest_bit(mask);
        side.weight += spatial_weights[neighbour];
        if (needs_colours) {
            BpPremultiplied colour = bp_premultiplied_add_scaled(neighbourhood->colours[neighbour], -1, first);
            side.mean = bp_premultiplied_add_scaled(side.mean, spatial_weights[neighbour], colour);
            side.variance = bp_fma(spatial_weights[neighbour], bp_premultiplied_dot(colour, colour), side.variance);
        }
    }
    side.variance = (side.variance - bp_premultiplied_dot(side.mean, side.mean) / side.weight) / side.weight;
    side.mean = bp_premultiplied_add_scaled(first, 1 / side.weight, side.mean);
    return side;
}

/* Colour outweighs distance where the sides differ by much more than their variances. Its log odds are limited to
 * `max_log2_odds`, so a border that cannot reach its edge still follows a smooth curve. */
BP_DEVICE bool bp_is_in_subset(const BpNeighbourhood4x4 *neighbourhood, BpNeighbourSplit split,
                               const float *spatial_weights, BpPremultiplied pixel_colour)
{
    const float max_log2_odds = 6, variance_factor = 24;
    BpSideStats a = bp_compute_side_stats(neighbourhood, split.subset, spatial_weights, split.confidence > 0);
    BpSideStats b =
        bp_compute_side_stats(neighbourhood, split.mask ^ split.subset, spatial_weights, split.confidence > 0);
    BpPremultiplied difference = bp_premultiplied_add_scaled(a.mean, -1, b.mean),
                    from_b = bp_premultiplied_add_scaled(pixel_colour, -1, b.mean);
    float contrast = bp_premultiplied_dot(difference, difference),
          projection = bp_premultiplied_dot(from_b, difference) / contrast;
    BpPremultiplied residual = bp_premultiplied_add_scaled(from_b, -bp_clampf(projection, 0, 1), difference);
    float noise_variance =
        bp_fma(variance_factor, bp_maxf(a.variance + b.variance, 0), 4 * bp_premultiplied_dot(residual, residual));
    float colour_weight = split.confidence * max_log2_odds * contrast / (contrast + noise_variance);
    float colour_log2_odds = bp_is_finite(projection) && bp_is_finite(colour_weight)
                                 ? colour_weight * bp_clampf(6 * projection - 3, -1, 1)
                                 : 0;
    return a.weight * bp_exp2(colour_log2_odds) > b.weight;
}

/* A cubic B-spline, which smooths staircase borders. No weight is exactly zero, so that each side has a mean. */
BP_DEVICE float bp_get_cubic_spline_weight(int tap, float t)
{
    float u = tap < 2 ? 1 - t : t;
    return tap % 3 ? bp_fma(bp_fma(bp_fma(-3, u, 3), u, 3), u, 1) : bp_fma(u * u, u, 1e-3f);
}

BP_DEVICE int bp_select_basin(const struct bp_refine_borders_args *args, const BpNeighbourhood4x4 *neighbourhood,
                              BpKernelIndex at, int x, int y)
{
    const float fraction_x = bp_map_pixel_centre(x, args->scale.x).fraction,
                fraction_y = bp_map_pixel_centre(y, args->scale.y).fraction;
    float spatial_weights[BP_NEIGHBOUR_COUNT];
    BP_UNROLL
    for (int i = 0; i < BP_NEIGHBOUR_COUNT; i++)
        spatial_weights[i] = bp_get_cubic_spline_weight(i % 4, fraction_x) *
                             bp_get_cubic_spline_weight(i / 4, fraction_y) * neighbourhood->ridge_distance[i];
    BpPremultiplied pixel_colour = neighbourhood->splits[0].confidence > 0
                                       ? bp_premultiplied_box_mean(&args->source, at, x, y, args->radius)
                                       : neighbourhood->colours[0];
    uint32_t mask = neighbourhood->splits[0].mask;
    for (int i = 0; i < neighbourhood->split_count; i++) {
        BpNeighbourSplit split = neighbourhood->splits[i];
        if (split.mask == mask)
            mask = bp_is_in_subset(neighbourhood, split, spatial_weights, pixel_colour) ? split.subset
                                                                                        : split.mask ^ split.subset;
    }
    return neighbourhood->basins[bp_find_lowest_bit(mask)];
}

BP_DEVICE int bp_get_neighbour_index(BpIntPlane coarse, BpKernelIndex at, int neighbour)
{
    return bp_clamp(at.y - 2 + neighbour / 4, 0, coarse.height - 1) * coarse.width +
           bp_clamp(at.x - 2 + neighbour % 4, 0, coarse.width - 1);
}

BP_DEVICE void bp_refine_borders_at(const struct bp_refine_borders_args *args, BpKernelIndex at)
{
    BpNeighbourhood4x4 neighbourhood;
    neighbourhood.split_count = 0;
    for (int i = 0; i < BP_NEIGHBOUR_COUNT; i++)
        neighbourhood.basins[i] = args->coarse.values[bp_get_neighbour_index(args->coarse, at, i)];
    bp_split_neighbours(args, &neighbourhood, (1U << BP_NEIGHBOUR_COUNT) - 1);
    if (!neighbourhood.split_count)
        return;
    for (int i = 0; i < neighbourhood.split_count; i++) {
        bp_split_neighbours(args, &neighbourhood, neighbourhood.splits[i].subset);
        bp_split_neighbours(args, &neighbourhood, neighbourhood.splits[i].mask ^ neighbourhood.splits[i].subset);
    }
    for (int i = 0; i < BP_NEIGHBOUR_COUNT; i++) {
        neighbourhood.colours[i] = args->colours[bp_get_neighbour_index(args->coarse, at, i)];
        neighbourhood.ridge_distance[i] = args->ridge_distance[bp_get_neighbour_index(args->coarse, at, i)];
    }

    const BpIntPlane fine = args->fine;
    const int left = bp_get_first_target_at_centre(at.x - 1, args->scale.x),
              right = bp_min(bp_get_first_target_at_centre(at.x, args->scale.x), fine.width);
    const int bottom = bp_min(bp_get_first_target_at_centre(at.y, args->scale.y), fine.height);
    for (int y = bp_get_first_target_at_centre(at.y - 1, args->scale.y); y < bottom; y++)
        for (int x = left; x < right; x++)
            fine.values[y * fine.width + x] = bp_select_basin(args, &neighbourhood, at, x, y);
}
