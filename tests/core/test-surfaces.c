/* Properties of `surfaces` on every back end. */
#include "cpu/backend.h"
#include "tests/core/spy.h"

#define STEP .3 /* between the shapes and their ground */

static const BpSample samples[] = {BP_U8, BP_U16, BP_F32};

static BpImage *make_random_scene(GRand *random, int format, int longest)
{
    return random_scene(random, g_rand_int_range(random, 1, longest), g_rand_int_range(random, 1, longest),
                        4 - format / 3 % 4, samples[format % 3]);
}

static double get_white_level(const BpImage *image)
{
    return bp_get_full_scale(image->sample);
}

static void test_flat_image_stays(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int format = 0; format < 12; format++) {
        g_autoptr(BpImage) flat = make_random_scene(random, format, format % 2 ? 3 : 50);
        FOR_EACH_PIXEL (flat, x, y)
            for (int c = 0; c < flat->colours; c++)
                set_sample(flat, x, y, c, flat->sample == BP_F32 ? 291.3 - 200 * c : 255 - 101 * c);
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", "working-size=17", flat);
        assert_images_equal(result, flat);
    }
}

/* How much of a pixel is covered by a shape, with this distance from its outline. */
static double get_coverage(double distance)
{
    return CLAMP(.5 - distance, 0, 1);
}

/* A disc and a slanted bar in grey, 240x160. */
static double shapes(int x, int y)
{
    double disc = get_coverage(hypot(x - 70.3, y - 80.6) - 45),
           bar = get_coverage(fabs(.94 * x + .34 * y - 196) - 20);
    return .5 + STEP * (disc - bar);
}

static BpImage *draw_shapes(BpSample sample, double noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    BpImage *image = new_image(240, 160, 3, sample);
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < 3; c++)
            set_sample(image, x, y, c,
                       get_white_level(image) * (shapes(x, y) + noise * g_rand_double_range(random, -1, 1)));
    return image;
}

/* Even a line that is finer than a cell, and a step too faint for the model. */
static void test_drawing_stays(const BpBackend *backend)
{
    g_autoptr(BpImage) drawing = draw_shapes(BP_U8, 0);
    FOR_EACH_PIXEL (drawing, x, y)
        set_sample(drawing, x, y, 2, y == 5 ? 0 : get_sample(drawing, x, y, 2) + (y > 140));
    const char *const calls[] = {"working-size=0 detail=0", "working-size=60", "working-size=107 reach=250"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", calls[i], drawing);
        assert_images_equal(result, drawing);
    }
}

/* Stairs, blur and halos would all show as errors beside the outlines. */
static void test_shapes_are_fitted(const BpBackend *backend)
{
    const double noise = .04;
    g_autoptr(BpImage) noisy = draw_shapes(BP_F32, noise);
    g_autoptr(BpImage) result = run_filter(backend, "surfaces", "working-size=60", noisy);
    double sum = 0;
    FOR_EACH_PIXEL (result, x, y) {
        double expected = shapes(x, y), error = fabs(get_sample(result, x, y, 1) - expected);
        bool is_mixed = fabs(remainder(expected - .5, STEP)) > 1e-9;
        g_assert_cmpfloat(error, <, is_mixed ? STEP / 2 : noise);
        sum += error;
    }
    g_assert_cmpfloat(sum / (double)bp_image_get_area(result), <, noise / 10);
}

static void test_noisy_step(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(BpImage) step = new_image(240, 150, 1, BP_U8);
    FOR_EACH_PIXEL (step, x, y)
        set_sample(step, x, y, 0, (x < 101 ? 80 : 170) + g_rand_int_range(random, -10, 11));
    for (int i = 0; i < 2; i++) {
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", i ? "working-size=80" : "", step);
        FOR_EACH_PIXEL (result, x, y)
            g_assert_cmpfloat(fabs(get_sample(result, x, y, 0) - (x < 101 ? 80 : 170)), <=,
                              abs(x - 101) < 6 ? 10 : 2);
    }
}

static void assert_within_range(const BpImage *result, const BpImage *source, int channel)
{
    double low = INFINITY, high = -INFINITY, tolerance = source->sample == BP_F32 ? 1e-6 : 0;
    FOR_EACH_PIXEL (source, x, y) {
        low = MIN(low, get_sample(source, x, y, channel));
        high = MAX(high, get_sample(source, x, y, channel));
    }
    FOR_EACH_PIXEL (result, x, y) {
        g_assert_cmpfloat(get_sample(result, x, y, channel), >=, low - tolerance);
        g_assert_cmpfloat(get_sample(result, x, y, channel), <=, high + tolerance);
    }
}

static char *make_random_settings(GRand *random)
{
    return g_strdup_printf("working-size=%d reach=%d detail=0.%d alpha=%s", g_rand_int_range(random, 0, 70),
                           1 << g_rand_int_range(random, 0, 8), g_rand_int_range(random, 0, 10),
                           g_rand_boolean(random) ? "shape" : "missing");
}

static void test_no_overshoot_and_devices_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int format = 0; format < get_repeat_count(24); format++) {
        g_autoptr(BpImage) scene = make_random_scene(random, format, 300);
        g_autofree char *settings = make_random_settings(random);
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", settings, scene);
        for (int c = 0; c < bp_image_get_channel_count(scene); c++)
            assert_within_range(result, scene, c);

        g_autoptr(BpImage) first = run_filter(bp_cpu_get_backend(0), "surfaces", settings, scene);
        double tolerance = 1e-4 * get_white_level(scene) + (scene->sample != BP_F32);
        g_assert_cmpfloat(get_max_difference(result, first), <=,
                          matches_reference_rounding(backend) ? 0 : tolerance);
    }
}

static bool is_hidden(int x, int y)
{
    return (x > 9 && x < 22) || (x * 7 + y * 13) % 41 == 0;
}

static void test_hidden_colour_stays_hidden(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int format = 0; format < 6; format++) {
        g_autoptr(BpImage) scene = random_scene(random, 50, 40, format < 3 ? 4 : 2, samples[format % 3]);
        g_autofree char *settings = make_random_settings(random);
        int alpha = scene->colours;
        FOR_EACH_PIXEL (scene, x, y)
            set_sample(scene, x, y, alpha, is_hidden(x, y) ? 0 : get_white_level(scene) * (y + 1) / 40);
        g_autoptr(BpImage) expected = run_filter(backend, "surfaces", settings, scene);
        FOR_EACH_PIXEL (scene, x, y) {
            g_assert_cmpfloat(get_sample(expected, x, y, alpha), ==, get_sample(scene, x, y, alpha));
            if (is_hidden(x, y)) {
                set_sample(scene, x, y, 0, scene->sample == BP_F32 ? INFINITY : 255);
                set_sample(expected, x, y, 0, get_sample(scene, x, y, 0));
            }
        }
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", settings, scene);
        assert_images_equal(result, expected);
    }
}

/* Noise around 300 melts beside such pixels, and none of them spreads. */
static void test_extreme_pixels_stay(const BpBackend *backend)
{
    const float extreme_values[] = {NAN, INFINITY, -INFINITY, -FLT_MAX, 1e20f};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(extreme_values); i++) {
        g_autoptr(BpImage) scene = new_image(48, 48, 1, BP_F32);
        FOR_EACH_PIXEL (scene, x, y)
            set_sample(scene, x, y, 0,
                       x == 20 && y == 20 ? extreme_values[i / 2] : g_rand_double_range(random, 299, 301));
        g_autoptr(BpImage) result = run_filter(backend, "surfaces", i % 2 ? "working-size=24" : "detail=0", scene);
        FOR_EACH_PIXEL (scene, x, y)
            if (x == 20 && y == 20)
                g_assert_true(isnan(extreme_values[i / 2]) ? isnan(get_sample(result, x, y, 0))
                                                           : get_sample(result, x, y, 0) == extreme_values[i / 2]);
            else
                g_assert_cmpfloat_with_epsilon(get_sample(result, x, y, 0), 300, .5);
    }
}

static void test_strength_is_reused(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(BpImage) scene = random_scene(random, 60, 50, 3, BP_U8);
    Spy *spy = spy_on(backend);
    const int *models = &spy->launches[BP_KERNEL_read_out];
    bp_image_free(run_filter(&spy->backend, "segment", "", scene));
    int before = *models;
    g_autoptr(BpImage) first = run_filter(&spy->backend, "surfaces", "", scene);
    g_autoptr(BpImage) other = run_filter(&spy->backend, "surfaces", "reach=2 detail=1", scene);
    g_autoptr(BpImage) again = run_filter(&spy->backend, "surfaces", "", scene);
    bp_image_free(run_filter(&spy->backend, "segment", "", scene));
    g_assert_cmpint(spy->launches[BP_KERNEL_find_descent], ==, 1);
    bp_image_free(run_filter(&spy->backend, "segment", "min-size=9", scene));
    bp_image_free(run_filter(&spy->backend, "segment", "min-size=99", scene));
    g_assert_cmpint(*models, ==, before);
    g_assert_cmpfloat(get_max_difference(other, first), >, 0);
    assert_images_equal(again, first);

    set_sample(scene, 59, 49, 2, (int)get_sample(scene, 59, 49, 2) ^ 1);
    bp_image_free(run_filter(&spy->backend, "surfaces", "", scene));
    g_assert_cmpint(*models, >, before);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/surfaces/flat-picture-stays", test_flat_image_stays);
    add_device_test("/surfaces/drawing-stays", test_drawing_stays);
    add_device_test("/surfaces/shapes-are-fitted", test_shapes_are_fitted);
    add_device_test("/surfaces/noisy-step", test_noisy_step);
    add_device_test("/surfaces/no-overshoot-and-devices-agree", test_no_overshoot_and_devices_agree);
    add_device_test("/surfaces/hidden-colour-stays-hidden", test_hidden_colour_stays_hidden);
    add_device_test("/surfaces/wild-pixels-stay", test_extreme_pixels_stay);
    add_device_test("/surfaces/strength-is-reused", test_strength_is_reused);
    return g_test_run();
}
