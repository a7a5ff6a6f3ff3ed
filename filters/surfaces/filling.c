#include "filters/surfaces/filling.h"

#define STEP_SECONDS_PER_CELL 3e-9
#define UPSAMPLE_SECONDS_PER_PIXEL 1.1e-8

/* The longest step is between `radius` and twice `radius`. */
static int count_scales(double radius)
{
    return (int)g_bit_storage((gulong)radius) + 1;
}

BpCost bp_estimate_filling_cost(const BpImage *source, const BpImage *size, double radius)
{
    int scale_count = count_scales(radius), step_count = scale_count * (scale_count + 1) / 2;
    size_t plane_count = BP_CELL_PLANE_COUNT + 2 * scale_count + 3 * 3;
    return (BpCost){STEP_SECONDS_PER_CELL * step_count * (double)bp_image_get_area(size) +
                        UPSAMPLE_SECONDS_PER_PIXEL * (double)bp_image_get_area(source),
                    sizeof(float) * plane_count * bp_image_get_area(size) + bp_image_get_bytes(source)};
}

static BpPlanes allocate_planes_like(BpJob *job, BpPlanes prototype, int count)
{
    return bp_job_allocate_planes(job, prototype.width, prototype.height, count);
}

/* Computes all planes of `cells`, and the conductance between adjacent cells. */
static void init_cells(BpJob *job, const BpImage *source, BpEdgeStop edge_stop, double radius, BpPlanes cells,
                       BpPlanes conductance)
{
    BpPlanes roughness = allocate_planes_like(job, cells, BP_ROUGHNESS_PLANE_COUNT);
    BpPlanes eroded = allocate_planes_like(job, cells, BP_ROUGHNESS_PLANE_COUNT),
             max_gradient = allocate_planes_like(job, cells, 1);
    BpGrid grid = {cells.width, cells.height, 1, source->sample, bp_image_get_channel_count(source)};
    BP_LAUNCH(job, average_cells, grid, *source, cells,
              bp_make_scale_factor(source->width, source->height, cells.width, cells.height));
    BP_LAUNCH(job, measure_roughness, grid, cells, roughness, max_gradient);
    BP_LAUNCH(job, erode_roughness, bp_make_volume_grid(eroded), roughness, eroded);
    BP_LAUNCH(job, compute_contrast_gain, bp_make_volume_grid(eroded), eroded, cells, edge_stop);
    BP_LAUNCH(job, compute_conductance, grid, cells, max_gradient, conductance, edge_stop, (float)(1 / radius));
    bp_job_free(job, roughness.values);
    bp_job_free(job, eroded.values);
    bp_job_free(job, max_gradient.values);
}

/* The two conductance planes for a step of 2^scale cells. */
static BpPlanes get_scale_conductance(BpPlanes conductance, int scale)
{
    return bp_planes_slice(conductance, 2 * scale, 2);
}

/* Each step is half as long as the previous one, and smooths the streaks that it left. */
static void diffuse_scale(BpJob *job, BpPlanes centre, BpPlanes surround, BpPlanes cells, BpPlanes conductance,
                          int scale)
{
    BpPlanes intermediate = allocate_planes_like(job, cells, 3),
             opacity = bp_planes_slice(cells, BP_CELL_OPACITY, 1);
    for (BpPlanes input = centre; scale >= 0; scale--, input = surround) {
        BpPlanes horizontal = get_scale_conductance(conductance, scale),
                 vertical = bp_planes_slice(horizontal, 1, 1);
        BP_LAUNCH(job, diffuse_colours, bp_make_plane_grid(cells), input, intermediate, opacity, horizontal,
                  1 << scale, 0);
        BP_LAUNCH(job, diffuse_colours, bp_make_plane_grid(cells), intermediate, surround, opacity, vertical, 0,
                  1 << scale);
    }
    bp_job_free(job, intermediate.values);
}

BpImage bp_fill_in_surfaces(BpJob *job, const BpImage *source, BpEdgeStop edge_stop, double radius,
                            double start_progress)
{
    int scale_count = count_scales(radius);
    BpPlanes cells = allocate_planes_like(job, edge_stop.strength, BP_CELL_PLANE_COUNT),
             conductance = allocate_planes_like(job, cells, 2 * scale_count);
    init_cells(job, source, edge_stop, radius, cells, get_scale_conductance(conductance, 0));
    for (int scale = 1; scale < scale_count; scale++) {
        BpPlanes previous = get_scale_conductance(conductance, scale - 1);
        BP_LAUNCH(job, extend_conductance, bp_make_volume_grid(previous), previous,
                  get_scale_conductance(conductance, scale), 1 << (scale - 1));
    }

    BpPlanes surfaces = allocate_planes_like(job, cells, 3), surround = allocate_planes_like(job, cells, 3);
    for (int scale = 0; scale < scale_count; scale++) {
        BpPlanes centre = scale ? surfaces : cells;
        diffuse_scale(job, centre, surround, cells, conductance, scale);
        BP_LAUNCH(job, fuse_scale, bp_make_plane_grid(cells), centre, surround, surfaces, cells);
        bp_job_report_progress(job, start_progress + (1 - start_progress) * (scale + 1) / (2 * scale_count));
    }
    bp_job_free(job, surround.values);
    bp_job_free(job, conductance.values);

    BpImage output = bp_job_allocate_image(job, *source);
    BpGrid grid = bp_make_image_grid(source);
    grid.height = cells.height;
    BP_LAUNCH(job, upsample_surfaces, grid, *source, cells, surfaces,
              bp_make_scale_factor(cells.width, cells.height, source->width, source->height), output.pixels);
    return output;
}
