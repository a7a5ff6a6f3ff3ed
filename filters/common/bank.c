#include "filters/common/bank.h"

#include "filters/common/overlap-save.h"

#include <glib/gi18n-lib.h>

/* With larger batches, the model's scales would need more FFT plans than the GPU caches. */
#define GPU_BATCH_SIZE (1 << 21)

const BpParam bp_param_convolution = {
    .name = "convolution",
    .label = N_("Convolution"),
    .help = N_("How the receptive fields are applied. The results agree; automatic takes the faster route"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_CONVOLUTION_AUTO] = {"auto", N_("Automatic")},
                                  [BP_CONVOLUTION_FFT] = {"frequency", N_("Fourier transform")},
                                  [BP_CONVOLUTION_DIRECT] = {"direct", N_("Direct")},
                                  {nullptr}},
    .advanced = true,
};

BpConvolutionMethod bp_bank_choose_method(const BpJob *job, BpBank bank, BpConvolutionMethod requested)
{
    const BpBackend *backend = bp_job_get_backend(job);
    if (bank.radius > BP_MAX_DIRECT_RADIUS)
        return BP_CONVOLUTION_FFT;
    bool prefers_fft = requested == BP_CONVOLUTION_AUTO ? !BP_SUPPORTS_FAST_PATH(job, convolve_direct, .bank = bank)
                                                        : requested == BP_CONVOLUTION_FFT;
    return prefers_fft && backend->has_fft() ? BP_CONVOLUTION_FFT : BP_CONVOLUTION_DIRECT;
}

/* The tile size is independent of the image size, so a new image size needs no new FFT plan. */
static void convolve_by_fft(BpJob *job, BpPlanes planes, BpBank bank, BpPlanes responses)
{
    int side = 64;
    while (side < 8 * bank.radius)
        side *= 2;
    BpPlanes kernels = {(float *)bank.taps, bp_bank_get_side(bank), bp_bank_get_side(bank), bank.count};
    BpOverlapSave overlap_save =
        bp_overlap_save_start(job, (BpOverlapSavePlan){planes, kernels, side, side, GPU_BATCH_SIZE});
    while (bp_overlap_save_next_batch(job, &overlap_save))
        BP_LAUNCH(job, merge_tiles, bp_overlap_save_get_grid(&overlap_save), overlap_save.tiles, responses,
                  overlap_save.tiling, bank.count);
}

BpPlanes bp_bank_apply(BpJob *job, BpPlanes planes, BpBank bank, BpConvolutionMethod requested)
{
    BpPlanes responses = bp_job_allocate_planes(job, planes.width, planes.height, planes.count * bank.count);
    bank.taps =
        bp_job_import(job, bank.taps, sizeof(float) * bp_bank_get_side(bank) * bp_bank_get_side(bank) * bank.count);
    if (bp_bank_choose_method(job, bank, requested) == BP_CONVOLUTION_FFT)
        convolve_by_fft(job, planes, bank, responses);
    else
        BP_LAUNCH(job, convolve_direct, bp_make_volume_grid(planes), planes, responses, bank);
    bp_job_free(job, bank.taps);
    return responses;
}
