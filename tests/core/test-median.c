/* Every method of `median` against a plain sort. */
#include "tests/core/spy.h"

static const char *const shapes[] = {"circle", "square", "diamond"};

typedef struct {
    int shape, radius;
    int tenths; /* of a percent */
    double threshold;
} Call;

static bool is_missing(const BpImage *image, int x, int y, int c)
{
    double alpha = image->has_alpha ? get_sample(image, x, y, image->colours) : 1;
    return !isfinite(get_sample(image, x, y, c)) || !isfinite(alpha) || alpha <= 0;
}

static int compare_ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return first == second ? !!signbit(second) - !!signbit(first) : first < second ? -1 : 1;
}

static double reference_median(const BpImage *image, Call call, int x, int y, int c)
{
    double own = get_sample(image, x, y, c);
    if (c == image->colours || is_missing(image, x, y, c))
        return own;
    int r = call.radius, count = 0;
    g_autofree double *values = g_new(double, (size_t)(2 * r + 1) * (2 * r + 1));
    for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++) {
            int u = bp_clamp(x + dx, 0, image->width - 1), v = bp_clamp(y + dy, 0, image->height - 1);
            bool is_inside = call.shape == 0 ? hypot(dx, dy) <= r + .5 : call.shape == 1 || abs(dx) + abs(dy) <= r;
            if (is_inside && !is_missing(image, u, v, c))
                values[count++] = get_sample(image, u, v, c);
        }
    qsort(values, count, sizeof *values, compare_ascending);
    return values[MIN(count - 1, count * call.tenths / 1000)];
}

/* One channel that reaches the threshold replaces a whole RGB pixel. */
static double compute_expected(const BpImage *image, Call call, int x, int y, int channel)
{
    double full_scale =
        (double[]){[BP_U8] = 255, [BP_U16] = 65535, [BP_U32] = UINT32_MAX, [BP_F32] = 1}[image->sample];
    const bool is_coupled = image->colours == 3 && call.threshold > 0;
    for (int c = is_coupled ? 0 : channel; c <= (is_coupled ? 2 : channel); c++)
        if (fabs(get_sample(image, x, y, c) - reference_median(image, call, x, y, c)) >=
            call.threshold * full_scale)
            return reference_median(image, call, x, y, channel);
    return get_sample(image, x, y, channel);
}

static BpImage *run_median(const BpBackend *backend, Call call, const BpImage *image)
{
    g_autofree char *settings =
        g_strdup_printf("shape=%s radius=%d percentile=%d.%d threshold=%g", shapes[call.shape], call.radius,
                        call.tenths / 10, call.tenths % 10, call.threshold);
    return run_filter(backend, "median", settings, image);
}

/* The general method gives the same bytes everywhere as the device's choice, and as many samples as there is time
 * for are checked by sorting. */
static void check_median(const BpBackend *backend, GRand *random, Call call, const BpImage *image)
{
    g_test_message("%dx%dx%d+%d of type %d, %s %d, %d tenths", image->width, image->height, image->colours,
                   image->has_alpha, image->sample, shapes[call.shape], call.radius, call.tenths);
    g_autoptr(BpImage) chosen = run_median(backend, call, image);
    Spy *spy = spy_on(backend);
    spy->fast_path_modes[BP_KERNEL_select_by_network] = NEVER;
    g_autoptr(BpImage) without_networks = run_median(&spy->backend, call, image);
    spy->fast_path_modes[BP_KERNEL_select_by_histogram] = NEVER;
    g_autoptr(BpImage) general = run_median(&spy->backend, call, image);
    assert_images_equal(chosen, general);
    assert_images_equal(without_networks, general);

    int channels = bp_image_get_channel_count(image), samples = (int)bp_image_get_area(image) * channels;
    int max_samples = 3 + 10000 / (call.radius * call.radius);
    for (int i = 0; i < MIN(samples, max_samples); i++) {
        int index = samples <= max_samples ? i : g_rand_int_range(random, 0, samples);
        int x = index / channels % image->width, y = index / channels / image->width, c = index % channels;
        double actual = get_sample(chosen, x, y, c), expected = compute_expected(image, call, x, y, c);
        g_assert_cmpmem(&actual, sizeof actual, &expected, sizeof expected);
    }
}

static double random_value(GRand *random, BpSample sample, int kind)
{
    if (sample == BP_F32)
        return kind == 0   ? ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -140, 120))
               : kind == 1 ? (double[]){-0., 0, 1}[g_rand_int_range(random, 0, 3)]
                           : g_rand_int_range(random, -64, 64) / 64.;
    uint32_t largest = UINT32_MAX >> (32 - 8 * bp_get_sample_size(sample)), bits = g_rand_int(random);
    return kind == 0 ? bits & largest : kind == 1 ? (bits & 1) * largest : largest / 2 + bits % 9;
}

/* Noise over the whole range, two or three values, or a few levels; with no missing pixel, one, or many. */
static BpImage *make_random_image(GRand *random, int width, int height, BpSample sample)
{
    BpImage shape = {width, height, (int[]){1, 1, 3, 3, 2, 4, 5}[g_rand_int_range(random, 0, 7)],
                     g_rand_int_range(random, 0, 3) == 0, sample};
    BpImage *image = bp_image_new(&shape, NULL);
    int kind = g_rand_int_range(random, 0, 3), channels = bp_image_get_channel_count(image);
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < channels; c++)
            set_sample(image, x, y, c, c == image->colours ? 1 + x % 2 : random_value(random, sample, kind));

    int nodata_count = (int[]){0, 0, 1, width * height}[g_rand_int_range(random, 0, 4)];
    for (int i = 0; i < nodata_count; i++) {
        int x = g_rand_int_range(random, 0, width), y = g_rand_int_range(random, 0, height);
        if (sample == BP_F32 && g_rand_boolean(random))
            set_sample(image, x, y, g_rand_int_range(random, 0, channels),
                       (double[]){NAN, INFINITY, -INFINITY}[i % 3]);
        else if (image->has_alpha)
            set_sample(image, x, y, image->colours, 0);
    }
    return image;
}

static void test_random_calls(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(20);
    for (int i = 0; i < get_repeat_count(160); i++) {
        Call call = {g_rand_int_range(random, 0, 3), (int)pow(40, g_rand_double(random)),
                     g_rand_boolean(random) ? 500 : bp_clamp(g_rand_int_range(random, -100, 1100), 0, 1000),
                     i % 7 ? 0 : .25};
        g_autoptr(BpImage) image = make_random_image(random, (int)pow(300, g_rand_double(random)),
                                                     (int)pow(120, g_rand_double(random)), (BpSample)(i % 4));
        check_median(backend, random, call, image);
    }
}

/* Each of the GPU's networks is a kernel of its own. */
static void check_every_small_window(const BpBackend *backend, BpSample sample)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(21);
    for (int i = 0; i < 3 * 8; i++) {
        g_autoptr(BpImage) image = random_scene(random, is_quick() ? 45 : 361, is_quick() ? 21 : 53, 3, sample);
        check_median(backend, random, (Call){i % 3, 1 + i / 3, 500}, image);
    }
}

static void test_small_windows_of_bytes(const BpBackend *backend)
{
    check_every_small_window(backend, BP_U8);
}

static void test_small_windows_of_words(const BpBackend *backend)
{
    check_every_small_window(backend, BP_U16);
}

static void test_small_windows_of_floats(const BpBackend *backend)
{
    check_every_small_window(backend, BP_F32);
}

static void test_wide_windows(const BpBackend *backend)
{
    static const int radii[] = {127, 16, 12, 128, 200, 144, 60};
    g_autoptr(GRand) random = g_rand_new_with_seed(22);
    for (int i = 0; i < get_repeat_count(3 * G_N_ELEMENTS(radii)); i++) {
        g_autoptr(BpImage) image =
            random_scene(random, is_quick() ? 70 : 650, is_quick() ? 20 : 310, 1, i % 4 == 3 ? BP_U16 : BP_U8);
        check_median(backend, random, (Call){i % 3, radii[i / 3], i % 2 ? 500 : 333}, image);
    }
}

static void test_window_larger_than_image(const BpBackend *backend)
{
    static const int sizes[][2] = {{1, 1}, {5, 3}, {33, 17}, {1, 70}};
    g_autoptr(GRand) random = g_rand_new_with_seed(23);
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(sizes); i++) {
        g_autoptr(BpImage) image = make_random_image(random, sizes[i / 4][0], sizes[i / 4][1], (BpSample)(i % 4));
        check_median(backend, random, (Call){(int)(i % 3), 6, 500}, image);
    }
}

static void test_unchanged(const BpBackend *backend)
{
    g_autoptr(BpImage) zeros = new_image(512, 512, 1, BP_U8);
    g_autoptr(BpImage) constant = new_image(300, is_quick() ? 9 : 300, 1, BP_U8);
    g_autoptr(BpImage) ramp = new_image(65536, 2, 1, BP_U16);
    memset(constant->pixels, 77, bp_image_get_bytes(constant));
    FOR_EACH_PIXEL (ramp, x, y)
        set_sample(ramp, x, y, 0, x);

    const struct {
        const BpImage *image;
        Call call;
    } cases[] = {{zeros, {0, 3, 500}}, {constant, {1, 128, 500}}, {constant, {1, 127, 1000}}, {ramp, {1, 3, 500}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(BpImage) result = run_median(backend, cases[i].call, cases[i].image);
        assert_images_equal(result, cases[i].image);
    }
}

/* 0.2 is exactly 51 levels, though the nearest float is a little more. */
static void test_threshold(const BpBackend *backend)
{
    g_autoptr(BpImage) specks = new_image(9, 5, 1, BP_U8);
    set_sample(specks, 2, 2, 0, 50);
    set_sample(specks, 6, 2, 0, 51);
    g_autoptr(BpImage) result = run_filter(backend, "median", "threshold=0.2", specks);
    set_sample(specks, 6, 2, 0, 0);
    assert_images_equal(result, specks);
}

/* Grey dust on orange differs by the threshold in blue only. Other numbers of bands are independent. */
static void test_threshold_replaces_whole_pixels(const BpBackend *backend)
{
    static const double orange[] = {200, 150, 60, 90, 90}, dust[] = {170, 170, 170, 100, 100};
    for (int band_count = 3; band_count <= 5; band_count++) {
        g_autoptr(BpImage) image = bp_image_new(&(BpImage){9, 5, band_count, false, BP_U8}, nullptr);
        FOR_EACH_PIXEL (image, x, y)
            for (int c = 0; c < band_count; c++)
                set_sample(image, x, y, c, x == 4 && y == 2 ? dust[c] : orange[c]);
        g_autoptr(BpImage) result = run_filter(backend, "median", "threshold=0.2", image);
        for (int c = 0; c < band_count; c++)
            g_assert_cmpfloat(get_sample(result, 4, 2, c), ==, band_count == 3 || c == 2 ? orange[c] : dust[c]);
    }
}

/* With no memory to spare, the GPU takes one patch at a time. */
static void test_small_batches(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(24);
    g_autoptr(BpImage) image = random_scene(random, 140, 70, 3, BP_F32);
    g_autoptr(BpImage) expected = run_median(backend, (Call){0, 20, 500}, image);
    Spy *spy = spy_on(backend);
    spy->available = 1;
    g_autoptr(BpImage) actual = run_median(&spy->backend, (Call){0, 20, 500}, image);
    assert_images_equal(actual, expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/median/random-calls", test_random_calls);
    add_device_test("/median/small-windows-of-bytes", test_small_windows_of_bytes);
    add_device_test("/median/small-windows-of-words", test_small_windows_of_words);
    add_device_test("/median/small-windows-of-floats", test_small_windows_of_floats);
    add_device_test("/median/wide-windows", test_wide_windows);
    add_device_test("/median/window-larger-than-picture", test_window_larger_than_image);
    add_device_test("/median/flat-pictures-and-ramps-stay", test_unchanged);
    add_device_test("/median/threshold", test_threshold);
    add_device_test("/median/threshold-replaces-whole-pixels", test_threshold_replaces_whole_pixels);
    add_device_test("/median/small-batches", test_small_batches);
    return g_test_run();
}
