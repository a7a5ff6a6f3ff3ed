/* `gabor` and `spectrum` against the sums that define them, and on the inputs that trip such filters. */
#include "cpu/backend.h"
#include "tests/core/spy.h"

#include <complex.h>

static const char *const both_filters[] = {"gabor", "spectrum"};

static BpImage *make_noise_image(GRand *random, int width, int height, int channels, BpSample sample)
{
    BpImage *image = new_image(width, height, channels, sample);
    image->colours = channels;
    image->has_alpha = false;
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < channels; c++)
            set_sample(image, x, y, c, g_rand_int_range(random, 0, 256));
    return image;
}

static BpImage *make_flat_image(int width, int height, int channels, BpSample sample, double fraction)
{
    BpImage *image = new_image(width, height, channels, sample);
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < channels; c++)
            set_sample(image, x, y, c, (c < image->colours ? fraction : 1) * bp_get_full_scale(sample));
    return image;
}

typedef struct {
    double wavelength, angle, bandwidth, aspect;
} Gabor;

static double complex reference_gabor(const BpImage *image, Gabor g, int x, int y, int channel)
{
    double c = cos(g.angle * G_PI / 180), s = sin(g.angle * G_PI / 180);
    double a = g.wavelength / G_PI * sqrt(log(2) / 2) / tanh(g.bandwidth * log(2) / 2), b = a / g.aspect;
    int radius_x = (int)ceil(3 * fmax(fabs(a * c), fabs(b * s))),
        radius_y = (int)ceil(3 * fmax(fabs(a * s), fabs(b * c)));
    double complex sum = 0;
    for (int dy = -radius_y; dy <= radius_y; dy++)
        for (int dx = -radius_x; dx <= radius_x; dx++) {
            double u = dx * c + dy * s, v = dy * c - dx * s;
            sum += cexp(-(u * u / (a * a) + v * v / (b * b)) / 2 + I * 2 * G_PI * u / g.wavelength) *
                   get_sample(image, bp_mirror_periodic(x - dx, image->width),
                              bp_mirror_periodic(y - dy, image->height), channel);
        }
    return sum / (2 * G_PI * a * b);
}

/* Often on the border. */
static int random_position(GRand *random, int size)
{
    return bp_clamp(g_rand_int_range(random, -size / 4, size + size / 4), 0, size - 1);
}

static void test_gabor_sums(const BpBackend *backend)
{
    static const char *const parts[] = {"even", "odd", "energy"};
    static const int longest[] = {3, 40, 700, 12};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < get_repeat_count(36); i++) {
        g_autoptr(BpImage) image =
            make_noise_image(random, g_rand_int_range(random, 1, longest[i % 4]),
                             g_rand_int_range(random, 1, longest[i / 2 % 4]), 1 + i % 5, (BpSample)(i / 3 % 4));
        Gabor g = {g_rand_int_range(random, 2, 20), g_rand_int_range(random, -360, 360) + .5,
                   g_rand_int_range(random, 2, 9) / 4., g_rand_int_range(random, 2, 9) / 4.};
        g_autofree char *call =
            g_strdup_printf("units=data result=%s wavelength=%g angle=%g bandwidth=%g aspect=%g", parts[i % 3],
                            g.wavelength, g.angle, g.bandwidth, g.aspect);
        g_autoptr(BpImage) actual = run_filter(backend, "gabor", call, image);
        for (int k = 0; k < 30; k++) {
            int x = random_position(random, image->width), y = random_position(random, image->height);
            double complex sum = reference_gabor(image, g, x, y, k % image->colours);
            double expected[] = {creal(sum), cimag(sum), cabs(sum)};
            g_assert_cmpfloat_with_epsilon(get_sample(actual, x, y, k % image->colours), expected[i % 3], 3e-4);
        }
    }
}

/* A CPU applies an isotropic kernel separably, and a slightly elliptical one of the same size by FFT. */
static void test_gabor_methods_agree(const BpBackend *backend)
{
    static const char *const parts[] = {"even", "odd", "energy"};
    static const int widths[] = {64, 257, 300, 513, 90};
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int i = 0; i < get_repeat_count(12); i++) {
        g_autoptr(BpImage) image =
            make_noise_image(random, widths[i % 5], g_rand_int_range(random, 64, 90), i % 4 < 2 ? 1 : 3, BP_F32);
        g_autofree char *round =
            g_strdup_printf("units=%s result=%s wavelength=%d angle=%d", i % 2 ? "data" : "display", parts[i % 3],
                            18 - i, g_rand_int_range(random, -360, 360));
        g_autofree char *oval = g_strconcat(round, " aspect=1.0000001", NULL);
        Spy *spy = spy_on(backend);
        g_autoptr(BpImage) actual = run_filter(&spy->backend, "gabor", round, image);
        g_autoptr(BpImage) expected = run_filter(&spy->backend, "gabor", oval, image);
        g_assert_cmpint(spy->launches[BP_KERNEL_separable_gabor], ==, backend->is_host);
        g_assert_cmpfloat(get_max_difference(actual, expected), <, 3e-4);
    }
}

static double complex reference_spectrum(const BpImage *image, int position_x, int position_y, int channel)
{
    int u = position_x - image->width / 2, v = position_y - image->height / 2;
    double complex sum = 0;
    FOR_EACH_PIXEL (image, x, y)
        sum += get_sample(image, x, y, channel) *
               cexp(-2 * G_PI * I * ((double)u * x / image->width + (double)v * y / image->height));
    return sum;
}

static void test_spectrum_sums(const BpBackend *backend)
{
    static const int sizes[][2] = {{1, 1}, {37, 6}, {64, 64}, {5, 128}, {2, 1},   {1, 2},  {2, 2},    {3, 3},
                                   {1, 9}, {6, 41}, {4, 5},   {67, 64}, {94, 47}, {7, 35}, {1031, 2}, {3, 5503}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < get_repeat_count(G_N_ELEMENTS(sizes)); i++) {
        g_autoptr(BpImage) image = make_noise_image(random, sizes[i][0], sizes[i][1], 1 + i % 5, (BpSample)(i % 4));
        g_autoptr(BpImage) real = run_filter(backend, "spectrum", "units=data result=real", image);
        g_autoptr(BpImage) imaginary = run_filter(backend, "spectrum", "units=data result=imaginary", image);
        g_autoptr(BpImage) magnitude = run_filter(backend, "spectrum", "units=data", image);
        g_autoptr(BpImage) phase = run_filter(backend, "spectrum", "units=data result=phase", image);
        for (int k = 0; k < 30; k++) {
            int x = random_position(random, image->width), y = random_position(random, image->height);
            int c = k % image->colours;
            double complex sum = reference_spectrum(image, x, y, c);
            double rounding = 1e-6 * 128 * (double)bp_image_get_area(image);
            g_assert_cmpfloat(cabs(get_sample(real, x, y, c) + I * get_sample(imaginary, x, y, c) - sum), <,
                              rounding);
            g_assert_cmpfloat(cabs(get_sample(magnitude, x, y, c) * cexp(I * get_sample(phase, x, y, c)) - sum), <,
                              rounding);
        }
    }
}

/* The seamless image has the mean of the source, and its Laplacian with wrapped borders is that of the source
 * with mirrored ones. */
static void test_seamless(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < get_repeat_count(12); i++) {
        int width = g_rand_int_range(random, 1, 24), height = g_rand_int_range(random, 1, 24);
        g_autoptr(BpImage) image = make_noise_image(random, width, height, 1, BP_F32);
        g_autoptr(BpImage) laplacian =
            run_filter(backend, "laplacian", "units=data result=response sigma=0", image);
        g_autoptr(BpImage) real = run_filter(backend, "spectrum", "units=data borders=seamless result=real", image);
        g_autoptr(BpImage) imaginary =
            run_filter(backend, "spectrum", "units=data borders=seamless result=imaginary", image);
        FOR_EACH_PIXEL (image, x, y) {
            int u = x - width / 2, v = y - height / 2;
            double gain = 2 * cos(2 * G_PI * u / width) + 2 * cos(2 * G_PI * v / height) - 4;
            double complex expected =
                u || v ? reference_spectrum(laplacian, x, y, 0) / gain : reference_spectrum(image, x, y, 0);
            g_assert_cmpfloat(cabs(get_sample(real, x, y, 0) + I * get_sample(imaginary, x, y, 0) - expected), <,
                              .05);
        }
    }
}

/* In every format, with a missing pixel where there can be one. */
static void test_flat_images(const BpBackend *backend)
{
    for (int i = 0; i < 12; i++) {
        BpSample sample = (BpSample[]){BP_U8, BP_U16, BP_F32}[i % 3];
        g_autoptr(BpImage) flat = make_flat_image(i ? 150 + i : 1, i ? 55 + i : 1, 1 + i / 3, sample, .6);
        if (flat->has_alpha || sample == BP_F32)
            for (int c = 0; c < bp_image_get_channel_count(flat); c++)
                set_sample(flat, 0, 7, c, flat->has_alpha ? 0 : NAN);
        double white = bp_get_full_scale(sample), grey = sample == BP_F32 ? .5 : (white + 1) / 2;
        g_autoptr(BpImage) energy = run_filter(backend, "gabor", "alpha=missing angle=30", flat);
        g_autoptr(BpImage) even = run_filter(backend, "gabor", "alpha=missing result=even", flat);
        g_autoptr(BpImage) spectrum = run_filter(backend, "spectrum", "alpha=missing", flat);
        FOR_EACH_PIXEL (flat, x, y) {
            bool is_centre = x == flat->width / 2 && y == flat->height / 2;
            g_assert_cmpfloat(get_sample(energy, x, y, 0), ==, 0);
            g_assert_cmpfloat(get_sample(even, x, y, 0), ==, grey);
            g_assert_cmpfloat_with_epsilon(get_sample(spectrum, x, y, 0) / white, is_centre, 1e-3);
        }
    }
}

/* Upright stripes on the left and level ones on the right, in blue alone. */
static void test_stripes(const BpBackend *backend)
{
    g_autoptr(BpImage) stripes = make_flat_image(192, 96, 3, BP_U8, .2);
    FOR_EACH_PIXEL (stripes, x, y)
        set_sample(stripes, x, y, 2, 128 + 100 * cos(2 * G_PI * ((x < 96 ? x : y) + .5) / 8));
    g_autoptr(BpImage) upright = run_filter(backend, "gabor", "", stripes);
    g_autoptr(BpImage) level = run_filter(backend, "gabor", "angle=90", stripes);
    FOR_EACH_PIXEL (stripes, x, y)
        if (abs(x - 96) > 16) {
            g_assert_cmpfloat(get_sample(x < 96 ? upright : level, x, y, 0), >, 250);
            g_assert_cmpfloat(get_sample(x < 96 ? level : upright, x, y, 0), <, 3);
        }
    g_autoptr(BpImage) spectrum = run_filter(backend, "spectrum", "", stripes);
    g_assert_cmpfloat(get_sample(spectrum, 96 + 192 / 8, 48, 0), >, 190);
    g_assert_cmpfloat(get_sample(spectrum, 96, 48 - 96 / 8, 0), >, 190);
    g_assert_cmpfloat(get_sample(spectrum, 96 + 192 / 16, 48 - 96 / 16, 0), <, 5);
}

static void test_rounding_is_not_stretched(const BpBackend *backend)
{
    g_autoptr(BpImage) level_stripes = new_image(150, 97, 1, BP_U8);
    FOR_EACH_PIXEL (level_stripes, x, y)
        set_sample(level_stripes, x, y, 0, y % 8 < 4 ? 255 : 0);
    g_autoptr(BpImage) across = run_filter(backend, "gabor", "", level_stripes);
    g_autoptr(BpImage) no_field = run_filter(backend, "gabor", "wavelength=2 angle=90 result=odd", level_stripes);
    FOR_EACH_PIXEL (level_stripes, x, y) {
        g_assert_cmpfloat(get_sample(across, x, y, 0), <=, 2);
        g_assert_cmpfloat_with_epsilon(get_sample(no_field, x, y, 0), 127.5, 1);
    }
}

static void test_missing_values(const BpBackend *backend)
{
    g_autoptr(BpImage) clean = make_flat_image(8, 8, 1, BP_F32, 1e16),
                       holed = make_flat_image(8, 8, 1, BP_F32, 1e16);
    set_sample(holed, 1, 2, 0, NAN);
    set_sample(holed, 7, 7, 0, INFINITY);
    for (int i = 0; i < 2; i++) {
        g_autoptr(BpImage) expected = run_filter(backend, both_filters[i], "units=data", clean);
        g_autoptr(BpImage) actual = run_filter(backend, both_filters[i], "units=data", holed);
        FOR_EACH_PIXEL (holed, x, y)
            if (i == 0 && !isfinite(get_sample(holed, x, y, 0)))
                g_assert_true(isnan(get_sample(actual, x, y, 0)));
            else
                g_assert_cmpfloat(get_sample(actual, x, y, 0), ==, get_sample(expected, x, y, 0));
    }
}

static void test_hidden_colour(const BpBackend *backend)
{
    static const char *const calls[] = {"alpha=shape", "alpha=missing", "units=data"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(BpImage) scene = random_scene(random, 45, 38, 4, BP_U16);
    for (int i = 0; i < 6; i++) {
        set_sample(scene, 20, 20, 3, 0);
        set_sample(scene, 20, 20, 1, 0);
        g_autoptr(BpImage) dark = run_filter(backend, both_filters[i % 2], calls[i / 2], scene);
        set_sample(scene, 20, 20, 1, 65535);
        g_autoptr(BpImage) bright = run_filter(backend, both_filters[i % 2], calls[i / 2], scene);
        assert_images_equal(dark, bright);
    }
}

static void test_without_transforms(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(BpImage) scene = random_scene(random, 30, 20, 3, BP_U8);
    for (int i = 0; i < 2; i++) {
        g_autoptr(BpImage) expected = run_filter(bp_cpu_get_backend(0), both_filters[i], "", scene);
        Spy *spy = spy_on(backend);
        spy->lacks_fft = true;
        bp_backend_replace(BP_DEVICE_CUDA, &spy->backend);
        BpSettings forced = parse_settings(both_filters[i], "device=cuda"),
                   free = parse_settings(both_filters[i], "");
        BpRunStats stats;
        g_autoptr(GError) error = NULL;
        g_assert_null(bp_run(&forced, scene, NULL, &stats, &error));
        g_assert_nonnull(strstr(error->message, "cuFFT"));
        g_autoptr(BpImage) actual = bp_run(&free, scene, NULL, &stats, NULL);
        assert_images_equal(actual, expected);
    }
}

/* These images have no pixels, so reading any would crash. */
static void assert_past_limit(const char *filter, const char *call, BpImage shape, const char *limit)
{
    Spy *spy = spy_on(bp_cpu_get_backend(0));
    spy->available = SIZE_MAX;
    spy->backend.is_host = true;
    bp_backend_replace(BP_DEVICE_CPU, &spy->backend);
    BpSettings settings = parse_settings(filter, call);
    g_autoptr(GError) error = NULL;
    g_assert_null(bp_run(&settings, &shape, NULL, &(BpRunStats){0}, &error));
    g_assert_error(error, BP_ERROR, BP_ERROR_INPUT);
    g_assert_nonnull(strstr(error->message, limit));
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
}

static void test_limits(void)
{
    assert_past_limit("gabor", "device=cpu wavelength=600 bandwidth=0.1 aspect=0.1", (BpImage){9000, 9000, 1},
                      "1024");
    assert_past_limit("spectrum", "device=cpu", (BpImage){30000, 30000, 3}, "2000000000");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/frequency/gabor-equals-the-plain-sum", test_gabor_sums);
    add_device_test("/frequency/spectrum-equals-the-plain-sum", test_spectrum_sums);
    add_device_test("/frequency/seamless-borders", test_seamless);
    add_device_test("/frequency/flat-pictures", test_flat_images);
    add_device_test("/frequency/stripes", test_stripes);
    add_device_test("/frequency/rounding-is-not-stretched", test_rounding_is_not_stretched);
    add_device_test("/frequency/missing-values", test_missing_values);
    add_device_test("/frequency/hidden-colour", test_hidden_colour);
    add_device_test("/frequency/gpu-without-cufft", test_without_transforms);
    g_test_add_func("/frequency/limits", test_limits);
    add_device_test("/gabor/routes-agree", test_gabor_methods_agree);
    return g_test_run();
}
