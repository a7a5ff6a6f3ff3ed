#include "filters/common/overlap-save.h"

/* Values per thread in one batch of products: enough to keep it busy, and few enough to stay in its cache. */
#define BATCH_SIZE_PER_THREAD (1 << 18)

static BpPlanes new_spectra(BpJob *job, int width, int height, int count)
{
    return bp_job_allocate_planes(job, 2 * (width / 2 + 1), height, count);
}

static void run_fft(BpJob *job, BpPlanes tiles, BpPlanes spectra, bool inverse)
{
    bp_job_run_fft(job,
                   (BpFftBatch){tiles.width, tiles.height, spectra.count, inverse, tiles.values, spectra.values});
}

BpPlanes bp_compute_half_spectra(BpJob *job, BpPlanes planes)
{
    BpPlanes spectra = new_spectra(job, planes.width, planes.height, planes.count);
    run_fft(job, planes, spectra, false);
    return spectra;
}

BpTileAxis bp_make_tile_axis(int extent, int kernel_side, int tile_side)
{
    int step = tile_side - kernel_side + 1;
    return (BpTileAxis){tile_side, kernel_side / 2, step, bp_div_up(extent, step)};
}

static int count_tiles(const BpOverlapSave *overlap_save)
{
    return overlap_save->tiling.x.count * overlap_save->tiling.y.count * overlap_save->plan.planes.count;
}

/* A small image gets a power of two, which limits the number of FFT plans. */
static int choose_batch_size(const BpBackend *backend, const BpOverlapSave *overlap_save)
{
    int values = backend->get_thread_count ? backend->get_thread_count() * BATCH_SIZE_PER_THREAD
                                           : overlap_save->plan.gpu_batch_size;
    int max_tile_count = values / (overlap_save->plan.tile_width * overlap_save->plan.tile_height) /
                         overlap_save->plan.kernels.count;
    return bp_clamp(max_tile_count, 1, 1 << g_bit_storage(count_tiles(overlap_save) / 2));
}

BpOverlapSave bp_overlap_save_start(BpJob *job, BpOverlapSavePlan plan)
{
    const int width = plan.tile_width, height = plan.tile_height;
    BpPlanes kernels = plan.kernels;
    BpOverlapSave overlap_save = {plan,
                                  {bp_make_tile_axis(plan.planes.width, kernels.width, width),
                                   bp_make_tile_axis(plan.planes.height, kernels.height, height)}};
    int batch_size = choose_batch_size(bp_job_get_backend(job), &overlap_save);
    overlap_save.tiling.first = -batch_size;
    overlap_save.tiles = bp_job_allocate_planes(job, width, height, batch_size * kernels.count);

    BpPlanes padded = overlap_save.tiles;
    padded.count = kernels.count;
    BP_LAUNCH(job, pad_kernels, bp_make_volume_grid(padded), kernels, padded);
    overlap_save.kernel_spectra = bp_compute_half_spectra(job, padded);
    overlap_save.spectra = new_spectra(job, width, height, batch_size);
    overlap_save.products = new_spectra(job, width, height, overlap_save.tiles.count);
    return overlap_save;
}

bool bp_overlap_save_next_batch(BpJob *job, BpOverlapSave *overlap_save)
{
    overlap_save->tiling.first += overlap_save->spectra.count;
    if (overlap_save->tiling.first >= count_tiles(overlap_save) || bp_job_has_failed(job)) {
        bp_job_free(job, overlap_save->tiles.values);
        bp_job_free(job, overlap_save->kernel_spectra.values);
        bp_job_free(job, overlap_save->spectra.values);
        bp_job_free(job, overlap_save->products.values);
        return false;
    }
    BpPlanes extracted = bp_planes_slice(overlap_save->tiles, 0, overlap_save->spectra.count),
             products = overlap_save->products;
    BP_LAUNCH(job, extract_tiles, bp_make_volume_grid(extracted), overlap_save->plan.planes, extracted,
              overlap_save->tiling, overlap_save->plan.mirrors_borders, overlap_save->plan.subtracts_offset);
    run_fft(job, extracted, overlap_save->spectra, false);
    BP_LAUNCH(job, multiply_spectra, ((BpGrid){products.width / 2, products.height, products.count}),
              overlap_save->spectra, overlap_save->kernel_spectra, products);
    run_fft(job, overlap_save->tiles, products, true);
    return true;
}

BpGrid bp_overlap_save_get_grid(const BpOverlapSave *overlap_save)
{
    int tiles = MIN(overlap_save->spectra.count, count_tiles(overlap_save) - overlap_save->tiling.first);
    return (BpGrid){overlap_save->tiling.x.step, overlap_save->tiling.y.step,
                    tiles * overlap_save->plan.kernels.count};
}

double bp_overlap_save_get_progress(const BpOverlapSave *overlap_save)
{
    return (double)overlap_save->tiling.first / count_tiles(overlap_save);
}
