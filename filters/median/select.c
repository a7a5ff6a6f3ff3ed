#include "filters/median/select.h"

/* Samples in the patches of one launch. The CPU uses fewer, to report progress and check for cancellation. */
#define BATCH_SAMPLES (1 << 28)
#define BATCH_SAMPLES_PER_THREAD (1 << 22)

/* The outcome of the fast methods. */
typedef struct {
    bool is_done, may_have_nodata;
} FirstPass;

static FirstPass try_fast_methods(BpJob *job, const BpRankSelection *selection)
{
    const BpImage *source = &selection->source;
    bool is_float = source->sample == BP_F32;
    if (BP_SUPPORTS_FAST_PATH(job, select_by_network, *selection)) {
        int may_have_nodata = source->has_alpha,
            *flag = is_float ? bp_job_allocate_zeros(job, sizeof may_have_nodata) : nullptr;
        BP_LAUNCH(job, select_by_network,
                  bp_make_grid(source->width * bp_image_get_channel_count(source), source->height), *selection,
                  flag);
        if (is_float && !may_have_nodata)
            bp_job_read(job, &may_have_nodata, flag, sizeof may_have_nodata);
        return (FirstPass){true, may_have_nodata};
    }
    bool uses_histogram = BP_SUPPORTS_FAST_PATH(job, select_by_histogram, *selection);
    if (uses_histogram)
        BP_LAUNCH(job, select_by_histogram, ((BpGrid){source->width, source->height, source->colours}), *selection);
    return (FirstPass){uses_histogram, source->has_alpha || is_float};
}

typedef struct {
    const BpBlockFlags *blocks; /* nullptr if nothing is missing */
    int column_count, row_count;
} NodataMap;

static NodataMap build_nodata_map(BpJob *job, const BpImage *source)
{
    NodataMap nodata = {nullptr, bp_div_up(source->width, BP_RUN_LENGTH), bp_div_up(source->height, BP_RUN_LENGTH)};
    size_t count = (size_t)nodata.column_count * nodata.row_count;
    BpBlockFlags *on_device = bp_job_allocate_zeros(job, sizeof(BpBlockFlags) * count);
    BP_LAUNCH(job, find_nodata_blocks, bp_make_run_grid(bp_make_word_grid(source)), *source, on_device);
    const BpBlockFlags *blocks = bp_job_fetch(job, on_device, sizeof(BpBlockFlags) * count);
    for (size_t i = 0; blocks && i < count; i++)
        if (blocks[i].has_missing)
            nodata.blocks = blocks;
    return nodata;
}

static BpBlockFlags get_box_flags(NodataMap nodata, BpBox box)
{
    BpBlockFlags flags = {.has_present = !nodata.blocks};
    for (int y = MAX(box.top, 0) / BP_RUN_LENGTH;
         nodata.blocks && y < MIN(bp_div_up(box.bottom, BP_RUN_LENGTH), nodata.row_count); y++)
        for (int x = MAX(box.left, 0) / BP_RUN_LENGTH;
             x < MIN(bp_div_up(box.right, BP_RUN_LENGTH), nodata.column_count); x++) {
            flags.has_missing |= nodata.blocks[y * nodata.column_count + x].has_missing;
            flags.has_present |= nodata.blocks[y * nodata.column_count + x].has_present;
        }
    return flags;
}

/* Larger tiles sort fewer halo samples twice, and smaller ones have fewer samples outside a window to search. */
static void choose_tile_size(struct bp_select_in_patches_args *args)
{
    int radius = args->selection.outline.window.radius,
        side = bp_round_up(MIN(3 * radius, 48 + 5 * radius / 4), BP_RUN_LENGTH);
    G_STATIC_ASSERT(4 * BP_MAX_MEDIAN_RADIUS <= BP_MAX_PATCH_SIDE);
    args->tile_width = MIN(side, bp_round_up(args->selection.source.width, BP_RUN_LENGTH));
    args->tile_height = MIN(side, args->selection.source.height);
    args->patch_width = bp_round_up(args->tile_width + 2 * radius, 8);
    args->patch_height = bp_round_up(args->tile_height + 2 * radius, BP_RANK_GROUP_SIZE / 8);
}

/* Lists the tiles that have valid samples and for which `first_pass` has no correct result. */
static BpPatchOrigin *list_patches(BpJob *job, struct bp_select_in_patches_args *args, NodataMap nodata,
                                   FirstPass first_pass)
{
    const BpImage *source = &args->selection.source;
    int width = args->tile_width, height = args->tile_height, radius = args->selection.outline.window.radius;
    size_t capacity = (size_t)bp_div_up(source->width, width) * bp_div_up(source->height, height) * source->colours;
    BpPatchOrigin *origins = bp_job_allocate_host(job, sizeof(BpPatchOrigin) * capacity);
    for (int y = 0; origins && y < source->height; y += height)
        for (int x = 0; x < source->width; x += width) {
            BpBox tile = {x, y, x + width, y + height};
            BpBox patch = {x - radius, y - radius, tile.right + radius, tile.bottom + radius};
            if (get_box_flags(nodata, tile).has_present &&
                (!first_pass.is_done || get_box_flags(nodata, patch).has_missing))
                for (int channel = 0; channel < source->colours; channel++)
                    origins[args->count++] = (BpPatchOrigin){x, y, channel};
        }
    return origins;
}

typedef struct {
    double from, to;
} ProgressRange;

static void select_in_patches(BpJob *job, struct bp_select_in_patches_args args, NodataMap nodata,
                              FirstPass first_pass, ProgressRange progress)
{
    choose_tile_size(&args);
    BpPatchOrigin *list = list_patches(job, &args, nodata, first_pass);
    int total = args.count, area = args.patch_width * args.patch_height;
    if (!total)
        return;

    /* Each CPU thread reuses one scratch buffer for all its patches, so that it stays in the cache. */
    const BpBackend *backend = bp_job_get_backend(job);
    int thread_count = backend->get_thread_count ? backend->get_thread_count() : 0;
    size_t samples = thread_count
                         ? (size_t)thread_count * BATCH_SAMPLES_PER_THREAD
                         : MIN(BATCH_SAMPLES, backend->get_available_memory() / 2 / BP_SCRATCH_BYTES_PER_SAMPLE);
    int batch_count = bp_div_up(total, bp_clamp((int)(samples / area), 1, BP_MAX_PATCHES));
    int batch_size = bp_div_up(total, batch_count),
        concurrent_count = thread_count ? MIN(thread_count, batch_size) : batch_size;
    args.scratch = bp_job_allocate(job, (size_t)BP_SCRATCH_BYTES_PER_SAMPLE * area * concurrent_count +
                                            BP_SCRATCH_EXTRA_BYTES);
    const BpPatchOrigin *origins = bp_job_import(job, list, sizeof *list * total);

    for (int processed_count = 0; processed_count < total && !bp_job_has_failed(job);
         processed_count += batch_size) {
        args.origins = origins + processed_count;
        args.count = MIN(batch_size, total - processed_count);
        bp_job_launch(job, BP_KERNEL_select_in_patches, (BpGrid){1, 1, MIN(concurrent_count, args.count)}, &args);
        bp_job_report_progress(job, progress.from +
                                        (progress.to - progress.from) * (processed_count + args.count) / total);
    }
    bp_job_free(job, args.scratch);
}

/* The threshold was rounded to a float, which must not push a whole number of levels up to the next. */
static uint32_t min_step(double threshold, BpSample sample)
{
    double full_scale = bp_get_full_scale(sample);
    return (uint32_t)fmin(ceil(threshold * full_scale * (1 - FLT_EPSILON)), UINT32_MAX);
}

static void apply_interleaved(BpJob *job, const BpMedian *median, const BpImage *source, void *result,
                              ProgressRange progress)
{
    BpRankSelection selection = {*source, result, bp_window_get_outline(median->window)};
    selection.rank = bp_percentile_to_rank(selection.outline.area, median->percentile);
    FirstPass first_pass = try_fast_methods(job, &selection);
    NodataMap nodata = first_pass.may_have_nodata ? build_nodata_map(job, source) : (NodataMap){nullptr};
    if (nodata.blocks || !first_pass.is_done)
        select_in_patches(job, (struct bp_select_in_patches_args){selection, median->percentile, nodata.blocks},
                          nodata, first_pass, progress);
    if (nodata.blocks || source->has_alpha || median->threshold > 0)
        BP_LAUNCH(job, restore_samples, bp_make_word_grid(source), *source, result,
                  min_step(median->threshold, source->sample), (float)median->threshold);
}

static void copy_band(BpJob *job, const BpImage *from, int source_channel, const BpImage *to, int target_channel)
{
    BP_LAUNCH(job, copy_band, bp_make_word_grid(from), *from, *to, source_channel, target_channel);
}

static void apply_band_by_band(BpJob *job, const BpMedian *median, const BpImage *source, const BpImage *result)
{
    BpImage band = *source;
    band.colours = 1;
    band = bp_job_allocate_image(job, band);
    BpImage filtered = bp_job_allocate_image(job, band);
    if (source->has_alpha) {
        copy_band(job, source, source->colours, &band, 1);
        copy_band(job, source, source->colours, result, source->colours);
    }
    for (int c = 0; c < source->colours; c++) {
        ProgressRange progress = {(double)c / source->colours, (c + 1.) / source->colours};
        copy_band(job, source, c, &band, 0);
        apply_interleaved(job, median, &band, filtered.pixels, progress);
        copy_band(job, &filtered, 0, result, c);
        bp_job_report_progress(job, progress.to);
    }
}

BpImage bp_median_apply(BpJob *job, const BpMedian *median, const BpImage *source)
{
    BpImage result = bp_job_allocate_image(job, *source);
    if (bp_image_get_channel_count(source) <= BP_MAX_MEDIAN_CHANNELS)
        apply_interleaved(job, median, source, result.pixels, (ProgressRange){0, 1});
    else
        apply_band_by_band(job, median, source, &result);
    return result;
}
