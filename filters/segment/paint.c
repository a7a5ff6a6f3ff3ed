#include "filters/segment/paint.h"

#include "filters/common/lines.h"
#include "filters/segment/connectivity.h"

BpCut bp_cut_new(BpJob *job, const BpHierarchy *hierarchy, int merge_count, const BpImage *source,
                 BpAlphaMode alpha)
{
    int *regions = bp_job_allocate_host(job, sizeof(int) * hierarchy->count);
    if (regions)
        bp_hierarchy_get_regions(hierarchy, merge_count, regions);
    return (BpCut){hierarchy, merge_count, source, alpha, regions, INT32_MAX};
}

static BpIntPlane import_int_plane(BpJob *job, BpIntPlane map)
{
    map.values = bp_job_import(job, map.values, sizeof(int) * map.width * map.height);
    return map;
}

static const BpMerge *import_merges(BpJob *job, const BpHierarchy *hierarchy)
{
    return bp_job_import(job, hierarchy->merges, sizeof(BpMerge) * hierarchy->count);
}

BpIntPlane bp_upsample_basins(BpJob *job, const BpCut *cut)
{
    const BpImage *source = cut->source;
    BpIntPlane coarse = import_int_plane(job, cut->hierarchy->basins);
    if (!cut->hierarchy->interior_pixels.values)
        return coarse;

    BpGrid working_grid = bp_make_typed_grid(source, coarse.width, coarse.height);
    BpPremultiplied *colours = bp_job_allocate(job, sizeof(BpPremultiplied) * coarse.width * coarse.height);
    BP_LAUNCH(job, sample_interior_colours, working_grid, *source,
              import_int_plane(job, cut->hierarchy->interior_pixels),
              bp_make_scale_factor(source->width, source->height, coarse.width, coarse.height), colours);

    BpIntPlane fine = {bp_job_allocate(job, sizeof(int) * bp_image_get_area(source)), source->width,
                       source->height};
    BpScaleFactor scale = bp_make_scale_factor(coarse.width, coarse.height, fine.width, fine.height);
    BpGrid corner_grid = bp_make_typed_grid(source, coarse.width + 1, coarse.height + 1);
    int radius = MAX(fine.width / coarse.width, fine.height / coarse.height) < 4 ? 1 : 2;
    BP_LAUNCH(job, upsample_basins_nearest, bp_make_image_grid(source), coarse, fine, scale);
    BP_LAUNCH(job, refine_borders, corner_grid, *source, coarse, fine, scale, import_merges(job, cut->hierarchy),
              bp_job_import(job, cut->regions, sizeof(int) * cut->hierarchy->count), colours,
              bp_job_import(job, cut->hierarchy->ridge_distance, sizeof(float) * coarse.width * coarse.height),
              radius);
    bp_job_free(job, colours);
    bp_remove_fragments(job, cut, fine);
    return fine;
}

static void report_region_count(BpJob *job, int region_count)
{
    bp_job_set_summary(job, g_dngettext(GETTEXT_PACKAGE, "%d region", "%d regions", region_count), region_count);
}

/* Returns each region's sums at the index of its root basin. They are accumulated per basin, to reduce atomic
 * contention. */
static BpColourSums *measure_regions(BpJob *job, const BpCut *cut, const BpImage *source, BpIntPlane basins)
{
    size_t size = sizeof(BpColourSums) * cut->hierarchy->count;
    BpColourSums *device_sums = bp_job_allocate_zeros(job, size);
    BP_LAUNCH(job, measure_basins, bp_make_run_grid(bp_make_image_grid(source)), *source, basins, device_sums,
              cut->alpha);
    BpColourSums *colour_sums = bp_job_fetch(job, device_sums, size);

    for (int basin = 0; colour_sums && basin < cut->hierarchy->count; basin++) {
        BpColourSums *partial = &colour_sums[basin], *total = &colour_sums[cut->regions[basin]];
        if (partial == total)
            continue;
        for (int c = 0; c < 3; c++)
            total->colour[c] += partial->colour[c];
        total->weight += partial->weight;
        total->reverse_first_index = MAX(total->reverse_first_index, partial->reverse_first_index);
        *partial = (BpColourSums){0};
    }
    return colour_sums;
}

BpImage bp_paint_colours(BpJob *job, const BpCut *cut, const BpImage *colour_source)
{
    int count = cut->hierarchy->count, region_count = 0;
    BpIntPlane basins = bp_upsample_basins(job, cut);
    const BpColourSums *colour_sums = measure_regions(job, cut, colour_source, basins);
    float(*colours)[3] = bp_job_allocate_host(job, sizeof *colours * count);
    for (int basin = 0; colours && basin < count; basin++) {
        const BpColourSums *region = &colour_sums[cut->regions[basin]];
        for (int c = 0; c < 3; c++)
            colours[basin][c] = region->weight > 0 ? (float)(region->colour[c] / region->weight) : 0;
        region_count += colour_sums[basin].reverse_first_index > 0;
    }
    report_region_count(job, region_count);

    BpImage output = bp_job_allocate_image(job, *cut->source);
    BP_LAUNCH(job, paint_colours, bp_make_image_grid(cut->source), *cut->source, basins.values,
              bp_job_import(job, colours, sizeof *colours * count), output.pixels);
    return output;
}

typedef struct {
    int reverse_first_index, region;
} RegionStart;

static int compare_region_starts(const void *a, const void *b)
{
    return ((const RegionStart *)b)->reverse_first_index - ((const RegionStart *)a)->reverse_first_index;
}

/* Stores a label per basin in `labels`, and returns the highest. A region with only nodata pixels gets 0. */
static int assign_labels(BpJob *job, const BpCut *cut, const BpColourSums *colour_sums, int *labels)
{
    int count = cut->hierarchy->count, region_count = 0;
    RegionStart *starts = bp_job_allocate_host(job, sizeof(RegionStart) * count);
    if (!starts)
        return 0;
    for (int basin = 0; basin < count; basin++) {
        labels[basin] = 0;
        if (colour_sums[basin].reverse_first_index)
            starts[region_count++] = (RegionStart){colour_sums[basin].reverse_first_index, basin};
    }
    qsort(starts, region_count, sizeof(RegionStart), compare_region_starts);
    for (int i = 0; i < region_count; i++)
        labels[starts[i].region] = i + 1;
    for (int basin = 0; basin < count; basin++)
        labels[basin] = labels[cut->regions[basin]];
    return region_count;
}

BpImage bp_paint_labels(BpJob *job, const BpCut *cut)
{
    size_t size = sizeof(int) * cut->hierarchy->count;
    BpIntPlane basins = bp_upsample_basins(job, cut);
    int *labels = bp_job_allocate_host(job, size);
    int region_count = assign_labels(job, cut, measure_regions(job, cut, cut->source, basins), labels);
    report_region_count(job, region_count);

    BpSample sample = region_count <= UINT8_MAX ? BP_U8 : region_count <= UINT16_MAX ? BP_U16 : BP_U32;
    BpImage output =
        bp_job_allocate_image(job, (BpImage){basins.width, basins.height, .colours = 1, .sample = sample});
    BP_LAUNCH(job, paint_labels, bp_make_image_grid(cut->source), *cut->source, output, basins.values,
              bp_job_import(job, labels, size), cut->alpha);
    return output;
}

BpImage bp_paint_borders(BpJob *job, const BpCut *cut, bool draws_levels)
{
    const BpHierarchy *hierarchy = cut->hierarchy;
    report_region_count(job, hierarchy->count - cut->merge_count);
    BpIntPlane basins = bp_upsample_basins(job, cut);
    const BpMerge *merges = import_merges(job, hierarchy);
    BpImage lines = bp_lines_allocate_image(job, cut->source);
    BP_LAUNCH(job, paint_borders, bp_make_image_grid(&lines), basins, merges, lines.pixels, cut->merge_count,
              draws_levels);
    return lines;
}
