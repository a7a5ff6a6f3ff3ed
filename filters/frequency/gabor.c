#include "filters/common/overlap-save.h"
#include "filters/edges/edges.h"
#include "filters/frequency/wavelet.h"

#define MIN_PEAK 1e-4f /* of full scale: a stronger stretch would show the FFT's rounding error */

/* The FFT beats separable convolution beyond a radius of about 26 with AVX2, and 45 with AVX-512. */
#define MAX_SEPARABLE_RADIUS 32
G_STATIC_ASSERT(MAX_SEPARABLE_RADIUS <= BP_MAX_FACTOR_RADIUS);

#define GPU_BATCH_SIZE (1 << 23)
#define MIN_TILE_SIDE 64
#define MAX_CACHED_TILE_SIDE 1024
#define MAX_TILE_SIDE (4 * BP_MAX_WAVELET_RADIUS)

static const BpParam wavelength = {
    .name = "wavelength",
    .label = N_("Wavelength"),
    .help = N_("The distance from one stripe to the next"),
    .unit = N_("pixels"),
    .type = BP_PARAM_REAL,
    .default_value = 8,
    .minimum = 2,
    .maximum = 600,
    .slider_maximum = 64,
};

static const BpParam angle = {
    .name = "angle",
    .label = N_("Angle"),
    .help = N_("The direction across the stripes, clockwise from the right: 0 finds upright stripes, and 90 level "
               "ones"),
    .unit = N_("degrees"),
    .type = BP_PARAM_REAL,
    .minimum = -360,
    .maximum = 360,
};

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("The even field answers to lines, and the odd one to edges. Energy joins both, and does not ripple"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_GABOR_ENERGY] = {"energy", N_("Energy")},
                                  [BP_GABOR_EVEN] = {"even", N_("Even")},
                                  [BP_GABOR_ODD] = {"odd", N_("Odd")},
                                  {nullptr}},
};

static const BpParam bandwidth = {
    .name = "bandwidth",
    .label = N_("Bandwidth"),
    .help = N_("The range of wavelengths that pass. Narrower tells stripes apart better, and places them worse"),
    .unit = N_("octaves"),
    .type = BP_PARAM_REAL,
    .default_value = 1,
    .minimum = 0.1,
    .maximum = 4,
};

static const BpParam aspect = {
    .name = "aspect",
    .label = N_("Aspect"),
    .help = N_("The field's size across the stripes over its size along them. Smaller tells angles apart better"),
    .type = BP_PARAM_REAL,
    .default_value = 1,
    .minimum = 0.1,
    .maximum = 4,
};

static BpGaborPart get_part(const BpSettings *settings)
{
    return (BpGaborPart)bp_settings_get(settings, &result);
}

static BpResultInfo describe_result(const BpSettings *settings)
{
    static const char *const names[] = {[BP_GABOR_ENERGY] = N_("Gabor energy"),
                                        [BP_GABOR_EVEN] = N_("Gabor, even"),
                                        [BP_GABOR_ODD] = N_("Gabor, odd")};
    const char *name = names[get_part(settings)];
    if (bp_get_values_for_units(settings) == BP_VALUES_STORED)
        return (BpResultInfo){BP_RESULT_DATA, name, .is_float = true};
    return get_part(settings) == BP_GABOR_ENERGY ? bp_lines_describe_result(settings, name)
                                                 : (BpResultInfo){BP_RESULT_LINES, name};
}

static BpWavelet create_wavelet(const BpSettings *settings)
{
    return bp_wavelet_new(bp_settings_get(settings, &wavelength), bp_settings_get(settings, &angle),
                          bp_settings_get(settings, &bandwidth), bp_settings_get(settings, &aspect));
}

static int get_radius(const BpWavelet *wavelet)
{
    return MAX(wavelet->radius_x, wavelet->radius_y);
}

/* Small tiles waste more on overlap, and large ones exceed a CPU's cache. The kernels count as half a tile. */
static double estimate_axis_cost(BpTileAxis axis, bool on_gpu)
{
    return (axis.count + .5) * axis.side *
           (on_gpu ? 1 : log2(axis.side) + (axis.side > MAX_CACHED_TILE_SIDE ? 16 : 8));
}

/* cuFFT is a quarter slower for any side but a power of two. */
static BpTileAxis choose_tiles(int extent, int kernel_side, bool on_gpu)
{
    const int largest = on_gpu ? 2 * MAX_TILE_SIDE : MAX_TILE_SIDE;
    BpTileAxis best = bp_make_tile_axis(extent, kernel_side, largest);
    for (int side = MIN_TILE_SIDE; side < largest; side += on_gpu ? side : MIN(side, MAX_CACHED_TILE_SIDE / 2))
        if (side > kernel_side && estimate_axis_cost(bp_make_tile_axis(extent, kernel_side, side), on_gpu) <
                                      estimate_axis_cost(best, on_gpu))
            best = bp_make_tile_axis(extent, kernel_side, side);
    return best;
}

static BpCost estimate_cost(const BpSettings *settings, const BpImage *source)
{
    BpWavelet wavelet = create_wavelet(settings);
    BpCost total = bp_edges_estimate_cost(settings, source, 0);
    if (get_radius(&wavelet) > BP_MAX_WAVELET_RADIUS)
        return total;
    BpPlanes kernels = bp_wavelet_get_shape(&wavelet, get_part(settings), source);
    BpTileAxis x = choose_tiles(source->width, kernels.width, false),
               y = choose_tiles(source->height, kernels.height, false);
    total.core_seconds += 8e-12 * estimate_axis_cost(x, false) * estimate_axis_cost(y, false) *
                          (1 + kernels.count) * bp_image_get_channel_count(source);
    total.bytes += sizeof(float) * x.side * y.side * (1 + 3 * kernels.count);
    return total;
}

static BpPlanes convolve_by_fft(BpJob *job, BpPlanes planes, BpPlanes kernels, bool removes_dc)
{
    BpPlanes responses = bp_job_allocate_planes(job, planes.width, planes.height, planes.count);
    const bool on_gpu = !bp_job_get_backend(job)->get_thread_count;
    BpTileAxis x = choose_tiles(planes.width, kernels.width, on_gpu),
               y = choose_tiles(planes.height, kernels.height, on_gpu);
    BpOverlapSave overlap_save =
        bp_overlap_save_start(job, (BpOverlapSavePlan){planes, kernels, x.side, y.side, GPU_BATCH_SIZE,
                                                       .mirrors_borders = true, .subtracts_offset = removes_dc});
    while (bp_overlap_save_next_batch(job, &overlap_save)) {
        BpGrid grid = bp_overlap_save_get_grid(&overlap_save);
        grid.depth /= kernels.count;
        if (kernels.count == 1)
            BP_LAUNCH(job, merge_tiles, grid, overlap_save.tiles, responses, overlap_save.tiling, 1);
        else
            BP_LAUNCH(job, merge_energy_tiles, grid, overlap_save.tiles, responses, overlap_save.tiling);
        bp_job_report_progress(job, .2 + .7 * bp_overlap_save_get_progress(&overlap_save));
    }
    return responses;
}

/* False on a GPU, whose strips are narrower than most kernels. */
static bool supports_separable(const BpJob *job, const BpWavelet *wavelet, BpPlanes planes)
{
    return bp_job_get_backend(job)->get_thread_count && wavelet->sigma_along == wavelet->sigma_across &&
           get_radius(wavelet) <= MAX_SEPARABLE_RADIUS && MIN(planes.width, planes.height) >= BP_MAX_FACTOR_RADIUS;
}

static BpPlanes convolve_separably(BpJob *job, BpPlanes planes, const BpWavelet *wavelet, BpGaborPart part,
                                   bool removes_dc)
{
    BpPlanes responses = bp_job_allocate_planes(job, planes.width, planes.height, planes.count);
    BpGaborFactor column, row;
    float dc_ratio = bp_wavelet_factorise(wavelet, &column, &row);
    BP_LAUNCH(job, separable_gabor, bp_make_volume_grid(planes), planes, responses, column, row, part, removes_dc,
              dc_ratio);
    bp_job_report_progress(job, .9);
    return responses;
}

static bool is_for_display(const BpSettings *settings)
{
    return bp_get_values_for_units(settings) == BP_VALUES_PERCEPTUAL;
}

static void convolve_view(BpJob *job, const BpSettings *settings, BpEdgeInput *input)
{
    const BpWavelet wavelet = create_wavelet(settings);
    const BpGaborPart part = get_part(settings);
    const bool removes_dc = is_for_display(settings);
    BpPlanes planes = bp_edges_get_planes(job, input);
    input->view = bp_view_from_planes(
        supports_separable(job, &wavelet, planes)
            ? convolve_separably(job, planes, &wavelet, part, removes_dc)
            : convolve_by_fft(job, planes,
                              bp_wavelet_make_kernels(job, &wavelet, part, &input->reader.source, removes_dc),
                              removes_dc));
    bp_edges_free_planes(job, input, planes);
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    BpWavelet wavelet = create_wavelet(settings);
    if (get_radius(&wavelet) > BP_MAX_WAVELET_RADIUS) {
        bp_job_fail(job,
                    _("The field would reach %d pixels, and the limit is %d. Shorten the wavelength, or raise the "
                      "bandwidth or the aspect"),
                    get_radius(&wavelet), BP_MAX_WAVELET_RADIUS);
        return *source;
    }
    BpEdgePlan plan = {.compute_response = convolve_view, .outliers = BP_REMOVE_OUTLIERS};
    BpEdgeInput input = bp_edges_compute_response(job, settings, source, plan);
    input.min_peak = (float)(MIN_PEAK * input.full_scale);
    return is_for_display(settings) ? bp_edges_render_display(job, settings, &input, BP_SOBEL, BP_SAMPLE_VALUE)
                                    : bp_edges_render_data(job, &input, BP_SOBEL, BP_SAMPLE_VALUE, BP_F32);
}

const BpFilter bp_filter_gabor = {
    .name = "gabor",
    .title = N_("Gabor"),
    .summary = N_("Find stripes, lines and texture of one wavelength and angle"),
    .help = N_(
        "A wave under a Gaussian, like the receptive field of a simple cell in the visual cortex. Long waves are "
        "applied through Fourier transforms, so that they are quick too."),
    .params =
        (const BpParam *const[]){&wavelength, &angle, &result, &bandwidth, &aspect, &bp_param_units,
                                 &bp_param_channels, BP_LINE_PARAMS, &bp_param_alpha, &bp_param_device, nullptr},
    .line_params = &bp_line_params,
    .get_value_kind = bp_get_values_for_units,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
