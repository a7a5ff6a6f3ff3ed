#include "filters/segment/hierarchy.h"

#include "filters/segment/merging.h"
#include "filters/vision/model-input.h"

/* A planar map has fewer than three borders per region. */
#define SLOTS_PER_BASIN 4

/* Labels the basins in the raster order of their sinks, and returns their count. */
static int find_basins(BpJob *job, BpPlanes strength, int *basins, int *interior_pixels)
{
    BpGrid pixels = bp_make_plane_grid(strength), runs = bp_make_run_grid(pixels);
    BpIntPlane sinks = {bp_job_allocate(job, sizeof(int) * bp_planes_get_area(strength)), strength.width,
                        strength.height};
    BP_LAUNCH(job, find_descent, pixels, strength, sinks.values);
    if (interior_pixels)
        BP_LAUNCH(job, find_interior_pixels, pixels, sinks, interior_pixels);
    BP_LAUNCH(job, resolve_sinks, pixels, sinks);

    int run_count = runs.width * runs.height, basin_count = 0;
    int *counts = bp_job_allocate(job, sizeof(int) * run_count);
    BP_LAUNCH(job, count_sinks, runs, sinks, counts);
    int *offsets = bp_job_fetch(job, counts, sizeof(int) * run_count);
    for (int run = 0; offsets && run < run_count; run++) {
        int count = offsets[run];
        offsets[run] = basin_count;
        basin_count += count;
    }

    BP_LAUNCH(job, label_sinks, runs, sinks, bp_job_import(job, offsets, sizeof(int) * run_count), basins);
    BP_LAUNCH(job, label_basins, pixels, sinks, basins);
    bp_job_free(job, sinks.values);
    return basin_count;
}

/* `interior_pixels` and `ridge_distance` follow `basins` in the same allocation. */
static void prepare_upsampling(BpJob *job, BpHierarchy *hierarchy, BpPlanes strength, const int *interior_pixels)
{
    const size_t area = bp_planes_get_area(strength);
    hierarchy->interior_pixels = hierarchy->basins;
    hierarchy->interior_pixels.values += area;
    hierarchy->ridge_distance = (float *)(hierarchy->interior_pixels.values + area);
    bp_job_read(job, hierarchy->interior_pixels.values, interior_pixels, sizeof(int) * area);

    BpPlanes ridge_distance = bp_job_allocate_planes(job, strength.width, strength.height, 1);
    BP_LAUNCH(job, measure_ridge_distance, bp_make_plane_grid(strength), strength, ridge_distance);
    bp_job_read(job, hierarchy->ridge_distance, ridge_distance.values, sizeof(float) * area);
    bp_job_free(job, ridge_distance.values);
}

static BpBasinStats compute_basin_stats(BpJob *job, BpIntPlane basins, int basin_count, BpPlanes strength,
                                        BpPlanes colours)
{
    const int slot_count = SLOTS_PER_BASIN * basin_count;
    BpRegionSums *region_sums = bp_job_allocate_zeros(job, sizeof *region_sums * basin_count);
    BpBorder *borders = bp_job_allocate_zeros(job, sizeof *borders * slot_count);
    BP_LAUNCH(job, accumulate_basins, bp_make_run_grid(bp_make_plane_grid(strength)), basins, strength.values,
              colours, region_sums);
    BP_LAUNCH(job, accumulate_borders, bp_make_plane_grid(strength), basins, strength.values, borders, slot_count);
    return (BpBasinStats){bp_job_fetch(job, region_sums, sizeof *region_sums * basin_count),
                          bp_job_fetch(job, borders, sizeof *borders * slot_count), slot_count};
}

BpHierarchy *bp_hierarchy_build(BpJob *job, BpPlanes strength, BpPlanes colours, BpHierarchyOptions options)
{
    size_t map_size = sizeof(int) * bp_planes_get_area(strength);
    BpIntPlane basins = {bp_job_allocate(job, map_size), strength.width, strength.height};
    int *interior_pixels = options.is_upsampled ? bp_job_allocate(job, map_size) : nullptr;
    int count = find_basins(job, strength, basins.values, interior_pixels);
    BpBasinStats stats = compute_basin_stats(job, basins, count, strength, colours);

    BpHierarchy *hierarchy = bp_job_allocate_staging(job, sizeof(BpHierarchy) + sizeof(BpMerge) * count +
                                                              map_size * (1 + 2 * options.is_upsampled));
    if (!hierarchy)
        return nullptr;
    *hierarchy = (BpHierarchy){{(int *)(hierarchy->merges + count), basins.width, basins.height}, .count = count};
    bp_job_read(job, hierarchy->basins.values, basins.values, map_size);
    if (interior_pixels)
        prepare_upsampling(job, hierarchy, strength, interior_pixels);
    bp_merge_basins(job, hierarchy, stats, options.min_area);
    bp_job_free(job, interior_pixels);
    bp_job_free(job, basins.values);
    return bp_job_has_failed(job) ? nullptr : hierarchy;
}

const BpHierarchy *bp_hierarchy_get_cached(BpJob *job, const BpSettings *settings, const BpImage *source,
                                           double min_pixel_count)
{
    BpModelInput input = bp_model_input_prepare(job, settings, source, true);
    if (bp_job_has_failed(job))
        return nullptr;
    double area_ratio = (double)bp_planes_get_area(input.colour) / (double)bp_image_get_area(source);
    BpHierarchyOptions options = {ceil(min_pixel_count * area_ratio), area_ratio < 1};
    uint64_t digest = bp_hash64(input.digest) + 2 * (uint64_t)options.min_area + options.is_upsampled;
    BpHierarchy *hierarchy = bp_job_cache_lookup(job, digest);
    if (hierarchy)
        return hierarchy;

    BpPlanes colours = bp_model_compute_colours(job, input);
    BpPlanes strength = bp_model_get_cached_strength(job, input, BP_MERGING_PROGRESS);
    hierarchy = bp_hierarchy_build(job, strength, colours, options);
    bp_job_free(job, colours.values);
    bp_job_free(job, strength.values);
    if (hierarchy)
        bp_job_cache_insert(job, digest, hierarchy);
    return hierarchy;
}

int bp_hierarchy_count_merges_below(const BpHierarchy *hierarchy, double level)
{
    int merge_count = 0;
    for (int basin = 0; basin < hierarchy->count; basin++)
        merge_count += hierarchy->merges[basin].level < level;
    return merge_count;
}

void bp_hierarchy_get_regions(const BpHierarchy *hierarchy, int merge_count, int *regions)
{
    for (int basin = 0; basin < hierarchy->count; basin++) {
        /* The region of a basin with a lower index is already known. */
        int root = basin;
        while (root >= basin && hierarchy->merges[root].step < merge_count)
            root = hierarchy->merges[root].into;
        regions[basin] = root < basin ? regions[root] : root;
    }
}
