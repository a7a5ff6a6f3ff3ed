#include "filters/common/components.h"

BpBitmap bp_bits_new(BpJob *job, int width, int height)
{
    int words_per_row = bp_div_up(width, 32);
    return (BpBitmap){bp_job_allocate(job, sizeof(uint32_t) * words_per_row * height), words_per_row, width,
                      height};
}

static void filter_components(BpJob *job, BpComponents components)
{
    BpGrid words = bp_make_grid(components.bits.words_per_row, components.bits.height);
    size_t size = sizeof(int) * (1 + (size_t)BP_MAX_RUNS_PER_WORD * words.width * words.height);
    components.parents = bp_job_allocate(job, size);
    components.sizes = components.min_size ? bp_job_allocate(job, size) : nullptr;
    BP_LAUNCH(job, init_runs, words, components);
    BP_LAUNCH(job, link_runs, words, components);
    if (components.sizes)
        BP_LAUNCH(job, count_runs, words, components);
    BP_LAUNCH(job, filter_runs, words, components);
    bp_job_free(job, components.sizes);
    bp_job_free(job, components.parents);
}

static void flood_from_row(BpJob *job, BpBitmap bits, BpBitmap seeds, int top)
{
    int block_count = (bits.height - top) / BP_FLOOD_ROWS;
    if (block_count <= 0 || bp_job_has_failed(job))
        return;
    bits.words += (size_t)top * bits.words_per_row;
    seeds.words += (size_t)top * bits.words_per_row;
    BP_LAUNCH(job, flood_blocks, bp_make_grid(bits.words_per_row, block_count), bits, seeds);
}

void bp_apply_hysteresis(BpJob *job, BpBitmap bits, BpBitmap seeds, BpBitmap output_mask)
{
    flood_from_row(job, bits, seeds, 0);
    /* On a CPU the flood fill is vectorised but union-find is not, so a second pass with offset blocks pays off. */
    if (bp_job_get_backend(job)->is_host)
        flood_from_row(job, bits, seeds, BP_FLOOD_ROWS / 2);
    filter_components(job, (BpComponents){bits, seeds, .output_mask = output_mask});
}

void bp_remove_small_components(BpJob *job, BpBitmap bits, int min_size)
{
    filter_components(job, (BpComponents){bits, .min_size = min_size});
}
