#include "filters/common/overlap-save.h"
#include "filters/edges/edges.h"

#define MAX_VALUES 2000000000 /* cuFFT counts in 32 bits */

/* The logarithm levels off at about the magnitude of white noise that is this many times fainter than the mean. */
#define MEAN_TO_NOISE_RATIO 100

enum { AUTO, WRAP, SEAMLESS };

static const BpParam result = {
    .name = "result",
    .label = N_("Result"),
    .help = N_("The part of each complex number that is shown. Phase is in radians"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_SPECTRUM_MAGNITUDE] = {"magnitude", N_("Magnitude")},
                                  [BP_SPECTRUM_PHASE] = {"phase", N_("Phase")},
                                  [BP_SPECTRUM_REAL] = {"real", N_("Real part")},
                                  [BP_SPECTRUM_IMAGINARY] = {"imaginary", N_("Imaginary part")},
                                  {nullptr}},
};

static const BpParam borders = {
    .name = "borders",
    .label = N_("Borders"),
    .help = N_("The plain transform wraps around, and the jump between opposite borders draws a cross. Seamless "
               "takes that away. Automatic is seamless for display, and wraps for data"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[AUTO] = {"auto", N_("Automatic")},
                                  [WRAP] = {"wrap", N_("Wrap around")},
                                  [SEAMLESS] = {"seamless", N_("Seamless")},
                                  {nullptr}},
};

static BpResultInfo describe_result(const BpSettings *settings)
{
    static const char *const names[] = {[BP_SPECTRUM_MAGNITUDE] = N_("Spectrum"),
                                        [BP_SPECTRUM_PHASE] = N_("Spectrum, phase"),
                                        [BP_SPECTRUM_REAL] = N_("Spectrum, real part"),
                                        [BP_SPECTRUM_IMAGINARY] = N_("Spectrum, imaginary part")};
    bool is_data = bp_get_values_for_units(settings) == BP_VALUES_STORED;
    return (BpResultInfo){is_data ? BP_RESULT_DATA : BP_RESULT_LINES,
                          names[(int)bp_settings_get(settings, &result)], .is_float = is_data,
                          .drops_georeference = true};
}

static size_t count_values(const BpImage *source)
{
    return bp_image_get_area(source) * bp_image_get_channel_count(source);
}

static BpCost estimate_cost(G_GNUC_UNUSED const BpSettings *settings, const BpImage *source)
{
    return (BpCost){8e-9 * (double)count_values(source), sizeof(float) * 2 * count_values(source)};
}

static BpPlanes tabulate_twiddles(BpJob *job, int length)
{
    size_t size = sizeof(float) * 2 * length;
    float *twiddles = bp_job_allocate_host(job, size);
    for (ptrdiff_t k = 0; twiddles && k < length; k++) {
        double half_angle = G_PI * (double)k / length;
        twiddles[2 * k] = (float)(2 * pow(sin(half_angle), 2));
        twiddles[2 * k + 1] = (float)-sin(2 * half_angle);
    }
    return (BpPlanes){bp_job_import(job, twiddles, size), 2 * length, 1, 1};
}

static BpBorderJumps transform_border_jumps(BpJob *job, BpPlanes planes, int length, size_t stride,
                                            size_t end_offset)
{
    BpPlanes jumps = bp_job_allocate_planes(job, length, 1, planes.count);
    BP_LAUNCH(job, measure_border_jumps, bp_make_volume_grid(jumps), planes, jumps, stride, end_offset);
    return (BpBorderJumps){bp_compute_half_spectra(job, jumps), tabulate_twiddles(job, length)};
}

static BpGrid get_half_spectrum_grid(BpPlanes spectra)
{
    return (BpGrid){spectra.width / 2, spectra.height, spectra.count};
}

static void subtract_smooth_component(BpJob *job, BpPlanes planes, BpPlanes spectra)
{
    BpBorderJumps horizontal =
        transform_border_jumps(job, planes, planes.width, 1, bp_planes_get_area(planes) - planes.width);
    BpBorderJumps vertical = transform_border_jumps(job, planes, planes.height, planes.width, planes.width - 1);
    BP_LAUNCH(job, remove_smooth_component, get_half_spectrum_grid(spectra), spectra, horizontal, vertical);
}

static BpImage render_display(BpJob *job, const BpImage *source, BpPlanes spectra, BpSpectrumPart part)
{
    BpPlanes strongest = {spectra.values, spectra.width, spectra.height, 1};
    BpGrid grid = get_half_spectrum_grid(strongest);
    for (int other = 1; other < spectra.count; other++)
        BP_LAUNCH(job, select_max_magnitude, grid, spectra, other);
    const int *peak = bp_edges_find_peak(job, bp_view_from_planes(strongest), BP_SOBEL, BP_SAMPLE_VALUE);
    BpImage rendered = bp_lines_allocate_image(job, source);
    grid.sample = source->sample;
    BP_LAUNCH(job, expand_spectrum_display, grid, strongest, rendered, part, peak,
              (float)(MEAN_TO_NOISE_RATIO * sqrt((double)bp_image_get_area(source))));
    return rendered;
}

static BpImage render_data(BpJob *job, BpEdgeInput input, BpPlanes spectra, BpSpectrumPart part)
{
    BpPlanes full_spectra =
        bp_job_allocate_planes(job, input.reader.source.width, input.reader.source.height, spectra.count);
    BP_LAUNCH(job, expand_spectrum_data, get_half_spectrum_grid(spectra), spectra, full_spectra, part);
    bp_job_free(job, spectra.values);
    input.view = bp_view_from_planes(full_spectra);
    input.has_nodata = false; /* the nodata mask does not apply in the frequency domain */
    return bp_edges_render_data(job, &input, BP_SOBEL, BP_SAMPLE_VALUE, BP_F32);
}

static bool is_for_display(const BpSettings *settings)
{
    return bp_get_values_for_units(settings) == BP_VALUES_PERCEPTUAL;
}

/* Replaces `input->view` by its half spectra. */
static void transform_view(BpJob *job, const BpSettings *settings, BpEdgeInput *input)
{
    int border_mode = (int)bp_settings_get(settings, &borders);
    BpPlanes planes = bp_edges_get_planes(job, input), spectra = bp_compute_half_spectra(job, planes);
    bp_job_report_progress(job, .8);
    if (border_mode == SEAMLESS || (border_mode == AUTO && is_for_display(settings)))
        subtract_smooth_component(job, planes, spectra);
    bp_edges_free_planes(job, input, planes);
    input->view = bp_view_from_planes(spectra);
}

static BpImage run_filter(BpJob *job, const BpSettings *settings, const BpImage *source)
{
    if (count_values(source) > MAX_VALUES)
        bp_job_fail(job, _("The picture has %zu values in all its bands, and the limit of a spectrum is %d"),
                    count_values(source), MAX_VALUES);
    BpEdgePlan plan = {.compute_response = transform_view, .outliers = BP_REMOVE_OUTLIERS};
    BpEdgeInput input = bp_edges_compute_response(job, settings, source, plan);
    BpSpectrumPart part = (BpSpectrumPart)bp_settings_get(settings, &result);
    BpPlanes spectra = bp_view_to_planes(input.view);
    return is_for_display(settings) ? render_display(job, source, spectra, part)
                                    : render_data(job, input, spectra, part);
}

const BpFilter bp_filter_spectrum = {
    .name = "spectrum",
    .title = N_("Spectrum"),
    .summary = N_("Show the waves that a picture is made of"),
    .help =
        N_("The Fourier transform of the whole picture, with the mean at the centre and the finest detail at the "
           "rim. Regular patterns show as spots, and straight edges as rays. For display, all but the phase is "
           "on a logarithmic scale."),
    .params = (const BpParam *const[]){&result, &bp_param_units, &borders, &bp_param_channels, &bp_param_alpha,
                                       &bp_param_device, nullptr},
    .get_value_kind = bp_get_values_for_units,
    .get_result_info = describe_result,
    .get_halo = bp_get_whole_image_halo,
    .estimate_cost = estimate_cost,
    .run = run_filter,
};
