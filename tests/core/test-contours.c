/* Properties of `contours` on every back end. tests/reference checks the model's values themselves. */
#include "cpu/backend.h"
#include "tests/core/spy.h"

#define STRENGTH "thin=false"

static const BpSample samples[] = {BP_U8, BP_U16, BP_F32};

static void test_devices_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < get_repeat_count(24); i++) {
        int longest = i % 4 == 3 ? 5 : 150;
        g_autoptr(BpImage) scene =
            random_scene(random, g_rand_int_range(random, 1, longest), g_rand_int_range(random, 1, longest),
                         1 + i / 3 % 4, samples[i % 3]);
        set_sample(scene, 0, 0, bp_image_get_channel_count(scene) - 1, scene->sample == BP_F32 ? NAN : 0);
        bool is_exact = matches_reference_rounding(backend);
        g_autofree char *settings =
            g_strdup_printf("thin=%s working-size=%d", is_exact && i % 5 < 3 ? "true" : "false", i % 2 ? 0 : 47);
        g_autoptr(BpImage) expected = run_filter(bp_cpu_get_backend(0), "contours", settings, scene);
        g_autoptr(BpImage) actual = run_filter(backend, "contours", settings, scene);
        if (is_exact)
            assert_images_equal(actual, expected);
        else
            g_assert_cmpfloat(get_max_difference(actual, expected), <=,
                              ceil(1e-4 * bp_get_full_scale(scene->sample)));
    }
}

/* The GPU takes other kernels for large images. */
static void test_large_image(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(BpImage) scene = random_scene(random, is_quick() ? 300 : 1500, is_quick() ? 270 : 1210, 3, BP_F32);
    g_autoptr(BpImage) expected = run_filter(bp_cpu_get_backend(0), "contours", STRENGTH " working-size=0", scene);
    g_autoptr(BpImage) actual = run_filter(backend, "contours", STRENGTH " working-size=0", scene);
    g_assert_cmpfloat(get_max_difference(actual, expected), <=, matches_reference_rounding(backend) ? 0 : 1e-4);
}

static void test_methods_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(BpImage) scene = random_scene(random, 131, 77, 3, BP_F32);
    Spy *spy = spy_on(backend);
    g_autoptr(BpImage) direct = run_filter(&spy->backend, "contours", STRENGTH " convolution=direct", scene);
    g_assert_cmpint(spy->launches[BP_KERNEL_multiply_spectra], ==, 0);
    g_autoptr(BpImage) spectral = run_filter(&spy->backend, "contours", STRENGTH " convolution=frequency", scene);
    g_assert_cmpint(spy->launches[BP_KERNEL_multiply_spectra], >, 0);
    g_assert_cmpfloat(get_max_difference(direct, spectral), <, 1e-4);
}

static void test_tiles(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int upright = 0; upright < get_repeat_count(2); upright++) {
        g_autoptr(BpImage) scene = random_scene(random, upright ? 21 : 2101, upright ? 2101 : 21, 3, BP_F32);
        g_autoptr(BpImage) whole = run_filter(backend, "contours", STRENGTH " working-size=0", scene);
        Spy *spy = spy_on(backend);
        spy->available = 1;
        g_autoptr(BpImage) tiled = run_filter(&spy->backend, "contours", STRENGTH " working-size=0", scene);
        g_assert_cmpint(spy->launches[BP_KERNEL_read_out], >, 1);
        assert_images_equal(tiled, whole);
    }
}

static void test_cpu_reuses_the_strength(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(31);
    g_autoptr(BpImage) scene = random_scene(random, 90, 70, 4, BP_U8);
    g_autoptr(BpImage) fresh =
        run_filter(bp_cpu_get_backend(0), "contours", "working-size=60 threshold=0.2", scene);
    Spy *spy = spy_on(bp_cpu_get_backend(0));
    spy->backend.is_host = true;
    bp_image_free(run_filter(&spy->backend, "contours", "working-size=60", scene));
    g_autoptr(BpImage) again = run_filter(&spy->backend, "contours", "working-size=60 threshold=0.2", scene);
    g_assert_cmpint(spy->launches[BP_KERNEL_read_out], ==, 1);
    assert_images_equal(again, fresh);

    set_sample(scene, 40, 30, 0, 255 - get_sample(scene, 40, 30, 0));
    bp_image_free(run_filter(&spy->backend, "contours", "working-size=60", scene));
    g_assert_cmpint(spy->launches[BP_KERNEL_read_out], ==, 2);
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
}

/* Dark on the left and bright on the right. */
static BpImage *make_step_image(int side, int channels, BpSample sample)
{
    BpImage *image = new_image(side, side, channels, sample);
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < channels; c++)
            set_sample(image, x, y, c,
                       (c == image->colours ? 255
                        : x < side / 2      ? 51
                                            : 204) *
                           bp_get_full_scale(sample) / 255);
    return image;
}

/* Each row has a line of at most two pixels at its middle, and nothing else. */
static void assert_line_down_the_middle(const BpImage *lines, int tolerance)
{
    for (int y = 0; y < lines->height; y++) {
        int count = 0;
        for (int x = 0; x < lines->width; x++)
            if (get_sample(lines, x, y, 0) > .15 * bp_get_full_scale(lines->sample)) {
                g_assert_cmpfloat(fabs(x + .5 - lines->width / 2.), <, tolerance);
                count++;
            }
        g_assert_cmpint(count, >=, 1);
        g_assert_cmpint(count, <=, 2);
    }
}

static void test_step(const BpBackend *backend)
{
    g_autoptr(BpImage) step = make_step_image(64, 3, BP_U8);
    g_autoptr(BpImage) lines = run_filter(backend, "contours", "", step);
    assert_line_down_the_middle(lines, 1);

    g_autoptr(BpImage) large = make_step_image(350, 1, BP_U16);
    g_autoptr(BpImage) enlarged = run_filter(backend, "contours", "working-size=64", large);
    assert_line_down_the_middle(enlarged, 3);
}

static void test_flat_image(const BpBackend *backend)
{
    g_autoptr(BpImage) flat = new_image(50, 37, 3, BP_U8);
    memset(flat->pixels, 120, bp_image_get_bytes(flat));
    g_autoptr(BpImage) lines = run_filter(backend, "contours", "", flat);
    FOR_EACH_PIXEL (lines, x, y)
        g_assert_cmpfloat(get_sample(lines, x, y, 0), ==, 0);
}

static void test_formats_agree(const BpBackend *backend)
{
    g_autoptr(BpImage) plain = make_step_image(24, 1, BP_F32);
    g_autoptr(BpImage) expected = run_filter(backend, "contours", STRENGTH, plain);
    for (int format = 0; format < 12; format += is_quick() ? 5 : 1) {
        g_autoptr(BpImage) step = make_step_image(24, 1 + format / 3, samples[format % 3]);
        g_autoptr(BpImage) actual = run_filter(backend, "contours", STRENGTH, step);
        g_assert_cmpint(actual->sample, ==, step->sample);
        FOR_EACH_PIXEL (actual, x, y)
            g_assert_cmpfloat_with_epsilon(get_sample(actual, x, y, 0),
                                           get_sample(expected, x, y, 0) * bp_get_full_scale(step->sample), .51);
    }
}

static void test_missing_pixels(const BpBackend *backend)
{
    g_autoptr(BpImage) step = make_step_image(48, 3, BP_F32);
    g_autoptr(BpImage) expected = run_filter(backend, "contours", STRENGTH, step);
    static const struct {
        int x, y;
        double value;
    } holes[] = {{5, 7, NAN}, {40, 30, INFINITY}, {0, 47, -INFINITY}};
    for (size_t i = 0; i < G_N_ELEMENTS(holes); i++) {
        set_sample(step, holes[i].x, holes[i].y, (int)i, holes[i].value);
        set_sample(expected, holes[i].x, holes[i].y, 0, 0);
    }
    g_autoptr(BpImage) actual = run_filter(backend, "contours", STRENGTH, step);
    g_assert_cmpfloat(get_max_difference(actual, expected), <, 1e-4);
}

static void test_extreme_values(const BpBackend *backend)
{
    g_autoptr(BpImage) step = make_step_image(48, 3, BP_F32);
    set_sample(step, 3, 3, 0, -FLT_MAX);
    set_sample(step, 44, 3, 1, FLT_MAX);
    g_autoptr(BpImage) actual = run_filter(backend, "contours", STRENGTH, step);
    FOR_EACH_PIXEL (actual, x, y)
        g_assert_true(get_sample(actual, x, y, 0) >= 0 && get_sample(actual, x, y, 0) <= 1);
    g_assert_cmpfloat(get_sample(actual, 24, 40, 0), >, .15);
}

/* A black shape on the right half of a transparent layer, with noise hidden in the left half. */
static BpImage *make_shape_on_transparent(int seed, BpSample sample)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    BpImage *image = new_image(64, 64, 4, sample);
    FOR_EACH_PIXEL (image, x, y)
        if (x >= 32)
            set_sample(image, x, y, 3, bp_get_full_scale(sample));
        else
            set_sample(image, x, y, y % 3,
                       sample == BP_F32 && g_rand_boolean(random) ? NAN : g_rand_int_range(random, 0, 255));
    return image;
}

static void test_alpha(const BpBackend *backend)
{
    for (int i = 0; i < get_repeat_count(2); i++) {
        g_autoptr(BpImage) shape = make_shape_on_transparent(1, i ? BP_F32 : BP_U8);
        g_autoptr(BpImage) variant = make_shape_on_transparent(2, shape->sample);
        g_autoptr(BpImage) outline = run_filter(backend, "contours", "", shape);
        g_autoptr(BpImage) variant_outline = run_filter(backend, "contours", "", variant);
        assert_line_down_the_middle(outline, 1);
        assert_images_equal(outline, variant_outline);

        g_autoptr(BpImage) nothing = run_filter(backend, "contours", "alpha=missing threshold=0.05", shape);
        FOR_EACH_PIXEL (nothing, x, y)
            g_assert_cmpfloat(get_sample(nothing, x, y, 0), ==, 0);
    }
}

static void test_threshold_and_styles(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(BpImage) scene = random_scene(random, 70, 45, 3, BP_U16);
    g_autoptr(BpImage) intensities = run_filter(backend, "contours", "", scene);
    g_autoptr(BpImage) solid = run_filter(backend, "contours", "threshold=0.25", scene);
    g_autoptr(BpImage) dark = run_filter(backend, "contours", "style=black-on-white", scene);
    g_autoptr(BpImage) clear = run_filter(backend, "contours", "style=transparent", scene);
    g_assert_true(clear->has_alpha);
    int strong = 0;
    FOR_EACH_PIXEL (scene, x, y) {
        double intensity = get_sample(intensities, x, y, 0);
        strong += intensity > 16384;
        g_assert_true(intensity == 16384 || get_sample(solid, x, y, 0) == (intensity > 16384 ? 65535 : 0));
        g_assert_cmpfloat(get_sample(dark, x, y, 0), ==, 65535 - intensity);
        g_assert_cmpfloat(get_sample(clear, x, y, 0), ==, 0);
        g_assert_cmpfloat(get_sample(clear, x, y, 1), ==, intensity);
    }
    g_assert_cmpint(strong, >, 30);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/contours/devices-agree", test_devices_agree);
    add_device_test("/contours/large-picture", test_large_image);
    add_device_test("/contours/routes-agree", test_methods_agree);
    add_device_test("/contours/tiles-have-no-seams", test_tiles);
    add_device_test("/contours/step-gives-one-line", test_step);
    add_device_test("/contours/flat-picture-has-no-frame", test_flat_image);
    add_device_test("/contours/formats-agree", test_formats_agree);
    add_device_test("/contours/missing-pixels-do-no-harm", test_missing_pixels);
    add_device_test("/contours/extreme-values", test_extreme_values);
    add_device_test("/contours/alpha", test_alpha);
    add_device_test("/contours/threshold-and-styles", test_threshold_and_styles);
    g_test_add_func("/contours/cpu-reuses-the-strength", test_cpu_reuses_the_strength);
    return g_test_run();
}
