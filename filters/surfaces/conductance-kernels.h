/* Computes the conductance between adjacent cells from the source and the boundary strength. */
#pragma once

#include "filters/common/scaling.h"
#include "filters/surfaces/cells.h"

struct bp_average_cells_args {
    BpImage source;
    BpPlanes cells;
    BpScaleFactor scale;
};

/* The model's input cannot serve as cells: it is stretched and clipped, and its means are rounded. Here colours are
 * summed as differences from the first, so that the mean of a flat area is exact. */
BP_DEVICE void bp_average_cells_at(const struct bp_average_cells_args *args, BpKernelIndex at)
{
    BpSourceSpan columns = bp_get_source_span(at.x, args->scale.x), rows = bp_get_source_span(at.y, args->scale.y);
    BpSanitisedPixel first = {{0, 0, 0}, 0}, sum = first;
    for (int y = rows.first; y <= rows.last && first.opacity == 0; y++)
        for (int x = columns.first; x <= columns.last && first.opacity == 0; x++)
            first = bp_sanitise_pixel(bp_load_pixel(&args->source, at, x, y), at);

    float area = 0, deviation = 0;
    for (int y = rows.first; y <= rows.last; y++)
        for (int x = columns.first; x <= columns.last; x++) {
            BpSanitisedPixel pixel = bp_sanitise_pixel(bp_load_pixel(&args->source, at, x, y), at);
            float coverage = bp_span_get_coverage(rows, y) * bp_span_get_coverage(columns, x),
                  weight = coverage * pixel.opacity;
            BP_UNROLL
            for (int c = 0; c < 3; c++)
                sum.colour[c] = bp_fma(pixel.colour[c] - first.colour[c], weight, sum.colour[c]);
            deviation = bp_fma(bp_compute_opponent_contrast(pixel.colour, first.colour), weight, deviation);
            sum.opacity += weight;
            area += coverage;
        }

    float inverse_weight = 1 / bp_maxf(sum.opacity, FLT_MIN);
    BP_UNROLL
    for (int c = 0; c < 3; c++)
        bp_planes_get_row(args->cells, c, at.y)[at.x] = bp_fma(sum.colour[c], inverse_weight, first.colour[c]);
    bp_planes_get_row(args->cells, BP_CELL_OPACITY, at.y)[at.x] = sum.opacity / area;
    bp_planes_get_row(args->cells, BP_CELL_DEVIATION, at.y)[at.x] = deviation * inverse_weight;
}

/* The planes of roughness: the contrast between cells, and that plus the deviation within the cell. */
enum { BP_CELL_ROUGHNESS, BP_PIXEL_ROUGHNESS, BP_ROUGHNESS_PLANE_COUNT };

struct bp_measure_roughness_args {
    BpPlanes cells, roughness, max_gradient;
};

/* The two pairs that straddle the centre cover an isolated nodata cell. */
BP_DEVICE void bp_measure_roughness_at(const struct bp_measure_roughness_args *args, BpKernelIndex at)
{
    BpSanitisedPixel centre = bp_load_neighbour_cell(args->cells, at, 0, 0);
    float sum = 0, pair_count = 0, max_gradient = 0;
    BP_UNROLL
    for (int is_vertical = 0; is_vertical < 2; is_vertical++) {
        BpSanitisedPixel line[3] = {centre, bp_load_neighbour_cell(args->cells, at, 1 - is_vertical, is_vertical),
                                    bp_load_neighbour_cell(args->cells, at, is_vertical - 1, -is_vertical)};
        BP_UNROLL
        for (int i = 0; i < 3; i++) {
            sum += bp_compute_cell_contrast(line[i], line[(i + 1) % 3]);
            pair_count += bp_are_both_visible(line[i], line[(i + 1) % 3]) ? 1.f : 0.f;
        }
        max_gradient = bp_maxf(max_gradient, bp_compute_cell_contrast(centre, line[1]));
    }
    float mean = sum / bp_maxf(pair_count, 1);
    bp_planes_get_row(args->roughness, BP_CELL_ROUGHNESS, at.y)[at.x] = mean;
    bp_planes_get_row(args->roughness, BP_PIXEL_ROUGHNESS, at.y)[at.x] =
        mean + bp_planes_get_row(args->cells, BP_CELL_DEVIATION, at.y)[at.x];
    bp_planes_get_row(args->max_gradient, 0, at.y)[at.x] = max_gradient;
}

/* Texture is roughness that fills a whole square of this radius, which an edge or a line does not. */
#define BP_TEXTURE_RADIUS 3

/* The maximum of `sign` times the values in the square window of `radius` around a cell. */
BP_DEVICE float bp_find_window_max(BpPlanes planes, BpKernelIndex at, int radius, float sign)
{
    float maximum = -FLT_MAX;
    BP_UNROLL
    for (int dy = -radius; dy <= radius; dy++) {
        const float *row = bp_planes_get_row(planes, at.z, bp_clamp(at.y + dy, 0, planes.height - 1));
        BP_UNROLL
        for (int dx = -radius; dx <= radius; dx++)
            maximum = bp_maxf(maximum, sign * row[bp_clamp_x(at, dx, planes.width)]);
    }
    return maximum;
}

struct bp_erode_roughness_args {
    BpPlanes roughness, eroded;
};

/* Windows are shifted inside the image, since a line along the border would fill a truncated window. */
BP_DEVICE void bp_erode_roughness_at(const struct bp_erode_roughness_args *args, BpKernelIndex at)
{
    const int radius = BP_TEXTURE_RADIUS;
    BpPlanes roughness = args->roughness;
    BpKernelIndex inside = at;
    inside.x = at.inner ? at.x : bp_max(bp_min(at.x, roughness.width - 1 - radius), radius);
    inside.y = bp_max(bp_min(at.y, roughness.height - 1 - radius), radius);
    bp_planes_get_row(args->eroded, at.z, at.y)[at.x] = -bp_find_window_max(roughness, inside, radius, -1);
}

typedef struct {
    BpPlanes strength;
    float half_weight_strength; /* the strength at which the edge weight is 0.5 */
} BpEdgeStop;

BP_DEVICE float bp_get_edge_weight(BpEdgeStop edge_stop, int x, int y)
{
    float square = bp_square_float(bp_planes_get_row(edge_stop.strength, 0, y)[x]);
    return square / bp_fma(edge_stop.half_weight_strength, edge_stop.half_weight_strength, square);
}

struct bp_compute_contrast_gain_args {
    BpPlanes eroded, cells;
    BpEdgeStop edge_stop;
};

/* Between cells, a contrast stands out at `boundary_factor` times the texture on a boundary, and at
 * `interior_factor` times the texture elsewhere. */
BP_DEVICE void bp_compute_contrast_gain_at(const struct bp_compute_contrast_gain_args *args, BpKernelIndex at)
{
    const float interior_factor = 20, boundary_factor = 3, pixel_factor = 1.5f;
    float texture = bp_find_window_max(args->eroded, at, BP_TEXTURE_RADIUS, 1);
    float cell_factor =
        bp_lerp(interior_factor, boundary_factor, bp_square_float(bp_get_edge_weight(args->edge_stop, at.x, at.y)));
    float factor = at.z == BP_CELL_ROUGHNESS ? cell_factor : pixel_factor;
    bp_planes_get_row(args->cells, BP_CELL_CONTRAST_GAIN + at.z, at.y)[at.x] =
        1 / bp_fma(factor, texture, BP_MIN_CELL_CONTRAST);
}

/* Flushes a tiny conductance to 0, so that very bright colours do not leak and no product is denormal. */
BP_DEVICE float bp_flush_conductance(float edge_conductance)
{
    return edge_conductance > 1e-5f ? edge_conductance : 0;
}

/* `conductance` has two planes: to the cell on the right, and to the cell below. */
struct bp_compute_conductance_args {
    BpPlanes cells, max_gradient, conductance;
    BpEdgeStop edge_stop;
    float base_resistance; /* per cell, away from boundaries */
};

/* A boundary is several cells wide, so it adds resistance only where the colour gradient peaks or the opacity
 * changes. A contrast that stands out from the texture adds resistance even without a boundary. */
BP_DEVICE void bp_compute_conductance_at(const struct bp_compute_conductance_args *args, BpKernelIndex at)
{
    const float max_edge_resistance = 12, max_resistance = 20;
    BpPlanes cells = args->cells;
    BpSanitisedPixel centre = bp_load_cell(cells, at.x, at.y);
    float max_gradient = bp_find_window_max(args->max_gradient, at, 2, 1) + BP_MIN_CELL_CONTRAST;
    BP_UNROLL
    for (int is_vertical = 0; is_vertical < 2; is_vertical++) {
        int x = bp_clamp_x(at, 1 - is_vertical, cells.width), y = bp_min(at.y + is_vertical, cells.height - 1);
        BpSanitisedPixel neighbour = bp_load_cell(cells, x, y);
        float contrast = bp_compute_cell_contrast(centre, neighbour);
        float edge_weight =
            .5f * (bp_get_edge_weight(args->edge_stop, at.x, at.y) + bp_get_edge_weight(args->edge_stop, x, y));
        float contrast_gain = bp_minf(bp_planes_get_row(cells, BP_CELL_CONTRAST_GAIN, at.y)[at.x],
                                      bp_planes_get_row(cells, BP_CELL_CONTRAST_GAIN, y)[x]);
        float change =
            bp_square_float(contrast / max_gradient) + bp_square_float(4 * (centre.opacity - neighbour.opacity));
        float resistance =
            bp_fma(max_edge_resistance * edge_weight, change, bp_square_float(contrast * contrast_gain)) +
            args->base_resistance;
        float edge_conductance = bp_flush_conductance(bp_exp2(-BP_LOG2_E * bp_minf(resistance, max_resistance)));
        bool is_connected = (is_vertical ? y > at.y : x > at.x) & bp_are_both_visible(centre, neighbour);
        bp_planes_get_row(args->conductance, is_vertical, at.y)[at.x] = is_connected ? edge_conductance : 0;
    }
}
