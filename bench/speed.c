/* Times the engine alone. It prints one line of JSON per case, for bench/run.
 *
 *   speed [OPTION]... "FILTER NAME=VALUE..."...
 *   speed [OPTION]... banks
 *   speed [OPTION]... calibration
 */
#include "bench/speed-analysis.h"
#include "bench/timing.h"
#include "filters/calibrate/conversion.h"
#include "filters/common/bank.h"
#include "tests/core/spy.h"

static char *device_name = "", *pixel_file, *method;
static int width = 6000, height = 4000, channels = 3, bits = 8, threads;
static double seconds = 0.5;
static gboolean shows_kernels, keeps_cache, is_selected;

static const GOptionEntry options[] = {
    {"device", 0, 0, G_OPTION_ARG_STRING, &device_name, "The GPU, the best CPU code, or part of a name",
     "cuda|cpu|AVX2"},
    {"width", 0, 0, G_OPTION_ARG_INT, &width, "", "N"},
    {"height", 0, 0, G_OPTION_ARG_INT, &height, "", "N"},
    {"channels", 0, 0, G_OPTION_ARG_INT, &channels, "", "N"},
    {"bits", 0, 0, G_OPTION_ARG_INT, &bits, "32 is float", "8|16|32"},
    {"pixels", 0, 0, G_OPTION_ARG_FILENAME, &pixel_file, "Raw pixels, in place of a random scene", "FILE"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "", "N"},
    {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long to repeat each case", "S"},
    {"kernels", 0, 0, G_OPTION_ARG_NONE, &shows_kernels, "Also time each kernel", NULL},
    {"method", 0, 0, G_OPTION_ARG_STRING, &method, "Force this kernel, and no other shortcut", "NAME"},
    {"reuse", 0, 0, G_OPTION_ARG_NONE, &keeps_cache, "Let runs reuse the hierarchy", NULL},
    {"selected", 0, 0, G_OPTION_ARG_NONE, &is_selected, "Give an analysis the middle as a selection", NULL},
    {NULL},
};

typedef struct {
    const BpBackend *backend;
    const BpImage *source;
    BpSettings settings;
    BpBank bank;
    BpConvolutionMethod method;
    BpJob *job; /* in whose memory the next two lie */
    BpConversion conversion;
    float *result;
} Case;

static void clear_cache(void)
{
    if (!keeps_cache)
        bp_job_cache_clear();
}

/* From the source on the device to the result on the device. */
static double device_ms(const void *data)
{
    const Case *c = data;
    BpRunStats stats;
    clear_cache();
    BpJob *job = bp_job_start(c->backend, NULL, &stats);
    BpImage source = bp_job_import_image(job, c->source);
    c->backend->finish();
    double start = get_time_ms();
    if (c->settings.filter)
        c->settings.filter->run(job, &c->settings, &source);
    else
        bp_bank_apply(job, (BpPlanes){source.pixels, source.width, source.height, 1}, c->bank, c->method);
    c->backend->finish();
    double ms = get_time_ms() - start;
    g_autoptr(GError) error = NULL;
    if (!bp_job_end(job, &error))
        g_error("%s", error->message);
    return ms;
}

/* From host memory to host memory. */
static double total_ms(const void *data)
{
    const Case *c = data;
    BpRunStats stats;
    clear_cache();
    bp_image_free(bp_run(&c->settings, c->source, NULL, &stats, NULL));
    return stats.compute_ms;
}

/* The device, with all fast paths ruled out but the one named. */
static const BpBackend *restrict_fast_paths(const BpBackend *backend)
{
    Spy *spy = spy_on(backend);
    for (int kernel = 0; kernel < BP_KERNEL_COUNT; kernel++)
        spy->fast_path_modes[kernel] = g_str_equal(get_kernel_name(kernel), method) ? ALWAYS : NEVER;
    return &spy->backend;
}

static void time_filter(const Device *device, const BpImage *source, const char *call)
{
    g_auto(GStrv) tokens = g_strsplit(call, " ", 2);
    Case c = {device->backend, source, parse_settings(tokens[0], tokens[1] ? tokens[1] : "")};
    BpDeviceChoice choice = c.backend->is_host ? BP_DEVICE_CPU : BP_DEVICE_CUDA;
    bp_settings_set(&c.settings, &bp_param_device, choice, NULL);
    bp_backend_replace(choice, c.backend);
    if (c.settings.filter->analyse) {
        g_print("{\"case\": \"%s\", \"device\": \"%s\", \"with_copies_ms\": %.3f}\n", call, device->name,
                time_analysis_ms(&c.settings, source, is_selected, seconds));
        return;
    }
    c.backend = method ? restrict_fast_paths(device->backend) : device->backend;
    double ms = time_median_ms(device_ms, &c, seconds),
           with_copies = choice == BP_DEVICE_CPU ? ms : time_median_ms(total_ms, &c, seconds);

    Spy *spy = spy_on(device->backend);
    spy->times_kernels = true;
    c.backend = &spy->backend;
    device_ms(&c);
    g_print("{\"case\": \"%s\", \"device\": \"%s\", \"ms\": %.4f, \"with_copies_ms\": %.3f, \"peak_mb\": %zu", call,
            device->name, ms, with_copies, spy->peak_bytes / 1000000);
    for (int kernel = 0; shows_kernels && kernel < BP_KERNEL_COUNT; kernel++)
        if (spy->launches[kernel])
            g_print(", \"%s\": %.3f", get_kernel_name(kernel), spy->kernel_ms[kernel]);
    g_print("}\n");
}

/* Eight kernels on one plane, by both convolution methods. */
static void time_banks(const Device *device)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(BpImage) plane = random_scene(random, width, height, 1, BP_F32);
    for (int radius = 2; radius <= 16; radius += radius < 8 ? 1 : 2) {
        g_autoptr(BpImage) taps = random_scene(random, 2 * radius + 1, 8 * (2 * radius + 1), 1, BP_F32);
        Case c = {device->backend, plane, .bank = {radius, 8, taps->pixels}, .method = BP_CONVOLUTION_DIRECT};
        double direct = time_median_ms(device_ms, &c, seconds);
        c.method = BP_CONVOLUTION_FFT;
        g_print("{\"radius\": %d, \"device\": \"%s\", \"direct_ms\": %.3f, \"frequency_ms\": %.3f}\n", radius,
                device->name, direct, time_median_ms(device_ms, &c, seconds));
    }
}

static double conversion_ms(const void *data)
{
    const Case *c = data;
    double start = get_time_ms();
    bp_conversion_launch(c->job, &c->conversion, c->result);
    c->backend->finish();
    return get_time_ms() - start;
}

static double copy_ms(const void *data)
{
    const Case *c = data;
    double start = get_time_ms();
    c->backend->copy(c->result, c->conversion.raw.pixels, bp_image_get_bytes(&c->conversion.raw));
    c->backend->finish();
    return get_time_ms() - start;
}

/* Calibration's kernel alone, against a copy of floats on the same device. Both count bytes read and written. */
static void time_calibration(const Device *device)
{
    static const struct {
        const char *name;
        BpSample sample;
        float k1;
    } cases[] = {{"line, float", BP_F32},
                 {"line, 16-bit", BP_U16},
                 {"line, 8-bit", BP_U8},
                 {"temperature, 16-bit", BP_U16, 775}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double copy_rate = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(BpImage) band = random_scene(random, width, height, 1, cases[i].sample);
        double result_bytes = sizeof(float) * (double)bp_image_get_area(band);
        BpRunStats stats;
        Case c = {device->backend, .job = bp_job_start(device->backend, NULL, &stats)};
        c.conversion =
            (BpConversion){bp_job_import_image(c.job, band), {{NAN, 0, NAN}, 3.3e-4, .1, cases[i].k1, 1321}};
        c.result = bp_job_allocate_planes(c.job, width, height, 1).values;
        g_assert_false(bp_job_has_failed(c.job));
        if (cases[i].sample == BP_F32)
            copy_rate = 2 * result_bytes / time_median_ms(copy_ms, &c, seconds) / 1e6;
        double ms = time_median_ms(conversion_ms, &c, seconds),
               rate = ((double)bp_image_get_bytes(band) + result_bytes) / ms / 1e6;
        g_assert_true(bp_job_end(c.job, NULL));
        g_print("{\"case\": \"%s\", \"device\": \"%s\", \"ms\": %.4f, \"gb_per_s\": %.1f, \"copy_gb_per_s\": %.1f, "
                "\"share_of_copy\": %.3f}\n",
                cases[i].name, device->name, ms, rate, copy_rate, rate / copy_rate);
    }
}

static BpImage *make_source(GError **error)
{
    BpSample sample = bits == 8 ? BP_U8 : bits == 16 ? BP_U16 : BP_F32;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    if (!pixel_file)
        return random_scene(random, width, height, channels, sample);
    g_autoptr(GMappedFile) file = g_mapped_file_new(pixel_file, FALSE, error);
    if (!file)
        return NULL;
    BpImage *source = new_image(width, height, channels, sample);
    g_assert_cmpuint(g_mapped_file_get_length(file), ==, bp_image_get_bytes(source));
    memcpy(source->pixels, g_mapped_file_get_contents(file), bp_image_get_bytes(source));
    return source;
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("\"FILTER NAME=VALUE...\"... | banks | calibration");
    g_option_context_add_main_entries(context, options, NULL);
    const Device *devices = get_all_devices();
    bp_devices_keep_warm();
    g_autoptr(GError) error = NULL;
    g_autoptr(BpImage) source = g_option_context_parse(context, &argc, &argv, &error) ? make_source(&error) : NULL;
    if (!source) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    bp_devices_set_thread_count(threads);

    for (const Device *device = devices; device->name; device++)
        for (int i = 1; is_chosen(device, device_name) && i < argc; i++)
            if (g_str_equal(argv[i], "banks"))
                time_banks(device);
            else if (g_str_equal(argv[i], "calibration"))
                time_calibration(device);
            else
                time_filter(device, source, argv[i]);
    return 0;
}
