#include "tests/core/harness.h"

#include "cpu/backend.h"
#include "engine/double-samples.h"

#define MAX_DEVICES 8
#define DISCS 7

const Device *get_all_devices(void)
{
    static Device devices[MAX_DEVICES];
    if (!devices->name) {
        devices[0] = (Device){"cuda", bp_backend_open(BP_DEVICE_CUDA, NULL)};
        for (int rank = 0; bp_cpu_get_backend(rank); rank++)
            devices[1 + rank] = (Device){bp_cpu_get_backend(rank)->description, bp_cpu_get_backend(rank)};
    }
    return devices;
}

typedef struct {
    void (*test)(const BpBackend *backend);
    const BpBackend *backend;
} DeviceTest;

static void run_device_test(const void *data)
{
    const DeviceTest *device_test = data;
    if (device_test->backend)
        device_test->test(device_test->backend);
    else
        g_test_skip("no GPU");
}

void add_device_test(const char *path, void (*test)(const BpBackend *backend))
{
    for (const Device *device = get_all_devices(); device->name; device++) {
        g_autofree char *full_path = g_strdup_printf("%s/%s", path, device->name);
        DeviceTest device_test = {test, device->backend};
        g_test_add_data_func_full(full_path, g_memdup2(&device_test, sizeof device_test), run_device_test, g_free);
    }
}

bool is_quick(void)
{
    return g_getenv("BIPOLE_TEST_QUICK");
}

bool matches_reference_rounding(const BpBackend *backend)
{
    return !strstr(backend->description, "SSE2") && !strstr(bp_cpu_get_backend(0)->description, "SSE2");
}

int get_repeat_count(int usual)
{
    return is_quick() ? bp_div_up(usual, 8) : usual;
}

BpSettings parse_settings(const char *filter, const char *assignments)
{
    BpSettings settings = bp_settings_get_defaults(bp_filter_find(filter));
    g_auto(GStrv) tokens = g_strsplit_set(assignments, " =", -1);
    for (char **token = tokens; token[0] && token[1]; token += 2) {
        g_autoptr(GError) error = NULL;
        bp_settings_parse(&settings, token[0], token[1], &error);
        g_assert_no_error(error);
    }
    return settings;
}

BpImage *run_filter(const BpBackend *backend, const char *filter, const char *assignments, const BpImage *source)
{
    BpSettings settings = parse_settings(filter, assignments);
    BpDeviceChoice device = backend->is_host ? BP_DEVICE_CPU : BP_DEVICE_CUDA;
    bp_settings_set(&settings, &bp_param_device, device, NULL);
    bp_backend_replace(device, backend);

    BpRunStats stats;
    g_autoptr(GError) error = NULL;
    BpImage *result = bp_run(&settings, source, NULL, &stats, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(stats.device, ==, backend->name);
    return result;
}

BpImage *new_image(int width, int height, int channels, BpSample sample)
{
    bool has_alpha = channels == 2 || channels == 4;
    BpImage *image = bp_image_new(&(BpImage){width, height, channels - has_alpha, has_alpha, sample}, NULL);
    memset(image->pixels, 0, bp_image_get_bytes(image));
    return image;
}

BpImage *random_scene(GRand *random, int width, int height, int channels, BpSample sample)
{
    struct {
        double x, y, radius, colour[3];
    } discs[DISCS];
    for (int i = 0; i < DISCS; i++) {
        discs[i].x = g_rand_double(random) * width;
        discs[i].y = g_rand_double(random) * height;
        discs[i].radius = i == DISCS - 1 ? INFINITY : g_rand_double_range(random, .1, .3) * MAX(width, height);
        for (int c = 0; c < 3; c++)
            discs[i].colour[c] = g_rand_double(random) * .94;
    }

    BpImage *image = new_image(width, height, channels, sample);
    FOR_EACH_PIXEL (image, x, y) {
        int i = 0;
        while (hypot(x - discs[i].x, y - discs[i].y) > discs[i].radius)
            i++;
        for (int c = 0; c < channels; c++) {
            double value = c < image->colours ? discs[i].colour[c] + .06 * g_rand_double(random) : 1;
            set_sample(image, x, y, c, value * bp_get_full_scale(sample));
        }
    }
    return image;
}

double gaussian_noise(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static size_t get_sample_index(const BpImage *image, int x, int y, int channel)
{
    return ((size_t)y * image->width + x) * bp_image_get_channel_count(image) + channel;
}

double get_sample(const BpImage *image, int x, int y, int channel)
{
    return bp_load_double(image->pixels, image->sample, get_sample_index(image, x, y, channel));
}

void set_sample(BpImage *image, int x, int y, int channel, double value)
{
    size_t index = get_sample_index(image, x, y, channel);
    if (image->sample == BP_U32)
        ((uint32_t *)image->pixels)[index] = (uint32_t)value;
    else
        bp_store_sample(image->pixels, index, image->sample, (float)value);
}

void assert_images_equal(const BpImage *a, const BpImage *b)
{
    g_assert_cmpint(a->width, ==, b->width);
    g_assert_cmpint(a->sample, ==, b->sample);
    g_assert_cmpmem(a->pixels, bp_image_get_bytes(a), b->pixels, bp_image_get_bytes(b));
}

double get_max_difference(const BpImage *a, const BpImage *b)
{
    double largest = 0;
    FOR_EACH_PIXEL (a, x, y)
        for (int c = 0; c < bp_image_get_channel_count(a); c++) {
            double difference = fabs(get_sample(a, x, y, c) - get_sample(b, x, y, c));
            largest = isnan(difference) ? INFINITY : MAX(largest, difference);
        }
    return largest;
}

BpPlanes make_empty_colours(BpJob *job)
{
    return (BpPlanes){bp_job_allocate_zeros(job, 3 * sizeof(float)), 1, 1, 3};
}
