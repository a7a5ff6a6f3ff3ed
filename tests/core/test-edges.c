/* Properties of `sobel`, `canny` and `laplacian` on every back end. tests/reference compares them with SciPy and
 * scikit-image. */
#include "cpu/backend.h"
#include "tests/core/harness.h"

static const BpSample samples[] = {BP_U8, BP_U16, BP_F32};
static const char *const filters[] = {"canny", "laplacian", "sobel"};

static int count_line_pixels(const BpImage *lines, BpBox box)
{
    int count = 0;
    for (int y = box.top; y < MIN(box.bottom, lines->height); y++)
        for (int x = box.left; x < MIN(box.right, lines->width); x++)
            count += get_sample(lines, x, y, 0) != 0;
    return count;
}

static const BpBox everywhere = {0, 0, INT_MAX, INT_MAX};

/* `level` gives 0..255 for each pixel, which is scaled to the depth. */
static BpImage *draw_image(int width, int height, BpSample sample, int (*level)(int x, int y))
{
    BpImage *image = new_image(width, height, 1, sample);
    FOR_EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, level(x, y) * (bp_get_full_scale(sample) / 255.));
    return image;
}

static void test_devices_agree(const BpBackend *backend)
{
    static const char *const calls[][2] = {
        {"sobel", "units=data"},
        {"sobel", "units=data result=x sigma=1.3 operator=scharr"},
        {"sobel", "units=data result=y sigma=7"},
        {"laplacian", "units=data result=response"},
        {"laplacian", "units=data result=response sigma=6.5 channels=luminance"},
        {"laplacian", "result=response sigma=4"},
        {"sobel", "sigma=9"},
        {"sobel", "result=direction sigma=0.8"},
        {"sobel", "operator=prewitt alpha=missing"},
        {"canny", ""},
        {"canny", "sigma=0 thresholds=manual"},
        {"canny", "sigma=5.5 channels=luminance alpha=missing"},
        {"canny", "sigma=11"},
        {"laplacian", ""},
        {"laplacian", "sigma=0"},
        {"laplacian", "sigma=8 threshold=0.02"},
        {"laplacian", "sigma=3.1"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(40);
    bool is_exact = matches_reference_rounding(backend);
    for (int i = 0; i < (is_quick() ? 2 : 12) * (int)G_N_ELEMENTS(calls); i++) {
        const char *const *call = calls[i % G_N_ELEMENTS(calls)];
        int width =
            i % 5 == 4 ? g_rand_int_range(random, 1, 5) : g_rand_int_range(random, 1, 160) * (i % 2 ? 4 : 3);
        g_autoptr(BpImage) scene =
            random_scene(random, width, g_rand_int_range(random, 1, 80), 1 + i / 3 % 4, samples[i % 3]);
        if (g_rand_boolean(random))
            set_sample(scene, width / 2, 0, bp_image_get_channel_count(scene) - 1,
                       scene->sample == BP_F32 ? NAN : 0);
        g_test_message("%s %s on %dx%d, format %d", call[0], call[1], width, scene->height, i % 12);
        g_autoptr(BpImage) expected = run_filter(bp_cpu_get_backend(0), call[0], call[1], scene);
        g_autoptr(BpImage) actual = run_filter(backend, call[0], call[1], scene);
        int differing = 0;
        FOR_EACH_PIXEL (actual, x, y)
            for (int c = 0; c < actual->colours; c++) {
                double a = get_sample(actual, x, y, c), b = get_sample(expected, x, y, c);
                differing +=
                    isnan(a) != isnan(b) || fabs(a - b) > (is_exact ? 0 : .005 * bp_get_full_scale(scene->sample));
            }
        g_assert_cmpint(differing, <=, is_exact ? 0 : 2 + bp_image_get_area(scene) / 100);
    }
}

static int halves(int x, G_GNUC_UNUSED int y)
{
    return x < 8 ? 0 : 255;
}

static void test_step(const BpBackend *backend)
{
    static const char *const calls[][2] = {
        {"canny", ""}, {"canny", "sigma=0"}, {"laplacian", ""}, {"laplacian", "sigma=0"}};
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(calls); i++) {
        g_autoptr(BpImage) step = draw_image(16, 16, samples[i % 3], halves);
        g_autoptr(BpImage) lines = run_filter(backend, calls[i / 3][0], calls[i / 3][1], step);
        g_assert_cmpint(count_line_pixels(lines, everywhere), ==, 16);
        g_assert_cmpint(count_line_pixels(lines, (BpBox){7, 0, 9, 16}), ==, 16);
    }
}

static int low_step(int x, G_GNUC_UNUSED int y)
{
    return x < 600 ? 100 : 151;
}

/* A step of 0.2 passes a threshold just below that and no higher one, and its line is single, at any sigma. */
static void test_thresholds_are_step_heights(const BpBackend *backend)
{
    static const double sigmas[] = {0, 1.4, 5, 6, 30, 100};
    g_autoptr(BpImage) step = draw_image(1200, 3, BP_U8, low_step);
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(sigmas); i++) {
        bool passes = i % 2;
        g_autofree char *settings =
            g_strdup_printf(i / 2 % 2 ? "sigma=%g threshold=%g" : "sigma=%g thresholds=manual high=%g",
                            sigmas[i / 4], passes ? .194 : .206);
        g_autoptr(BpImage) lines = run_filter(backend, filters[i / 2 % 2], settings, step);
        g_assert_cmpint(count_line_pixels(lines, everywhere), ==, 3 * passes);
        g_assert_cmpint(count_line_pixels(lines, (BpBox){598, 0, 602, 3}), ==, 3 * passes);
    }
}

/* A band that winds inwards. It is faint but for a bright start, which fades too gently to be an edge. */
static int spiral(int x, int y)
{
    double radius = hypot(x - 200, y - 200), turns = radius / 16 - atan2(y - 200, x - 200) / (2 * G_PI);
    bool is_on = turns - floor(turns) < .5 && floor(turns) >= 1 && floor(turns) <= 11;
    return is_on ? 40 + (int)fmax(0, 120 - 3 * hypot(x - 380, y - 200)) : 10;
}

static void test_spiral(const BpBackend *backend)
{
    g_autoptr(BpImage) image = draw_image(401, 401, BP_U8, spiral);
    g_autoptr(BpImage) all = run_filter(backend, "canny", "thresholds=manual low=0.07 high=0.07", image);
    g_autoptr(BpImage) strong = run_filter(backend, "canny", "thresholds=manual low=0.3 high=0.3", image);
    g_assert_cmpint(count_line_pixels(all, everywhere), >, 12000);
    g_assert_cmpint(count_line_pixels(strong, everywhere), <, 300);
    for (int i = 0; i < get_repeat_count(20); i++) {
        g_autoptr(BpImage) followed = run_filter(backend, "canny", "thresholds=manual low=0.07 high=0.3", image);
        assert_images_equal(followed, all);
    }
}

static int diamond(int x, int y)
{
    return abs(x - 30) + abs(y - 33) <= 20 ? 200 : 50;
}

static int mirrored_diamond(int x, int y)
{
    return diamond(63 - x, y);
}

static int inverted_diamond(int x, int y)
{
    return 255 - diamond(x, y);
}

static void test_diamond(const BpBackend *backend)
{
    int (*const levels[])(int, int) = {diamond, mirrored_diamond, inverted_diamond};
    for (int i = 0; i < 6; i++) {
        g_autoptr(BpImage) image = draw_image(64, 64, BP_U8, levels[i % 3]);
        g_autoptr(BpImage) lines = run_filter(backend, filters[i / 3], "", image);
        for (int y = 15; y < 52; y++) {
            g_assert_cmpint(count_line_pixels(lines, (BpBox){0, y, i % 3 == 1 ? 33 : 30, y + 1}), >=, 1);
            g_assert_cmpint(count_line_pixels(lines, (BpBox){i % 3 == 1 ? 34 : 31, y, 64, y + 1}), >=, 1);
        }
    }
}

static int block(int x, int y)
{
    return x >= 10 && x < 30 && y >= 12 && y < 27 ? 180 : 70;
}

static void test_depths_agree(const BpBackend *backend)
{
    g_autoptr(BpImage) bytes = draw_image(41, 39, BP_U8, block);
    for (int i = 0; i < 6; i++) {
        g_autoptr(BpImage) deeper = draw_image(41, 39, samples[1 + i % 2], block);
        g_autoptr(BpImage) expected = run_filter(backend, filters[i / 2], "", bytes);
        g_autoptr(BpImage) actual = run_filter(backend, filters[i / 2], "", deeper);
        g_assert_cmpint(count_line_pixels(expected, everywhere), >, 50);
        FOR_EACH_PIXEL (actual, x, y)
            g_assert_cmpfloat_with_epsilon(get_sample(actual, x, y, 0) * 255 / bp_get_full_scale(actual->sample),
                                           get_sample(expected, x, y, 0), .51);
    }
}

static int shadow_and_highlight(int x, G_GNUC_UNUSED int y)
{
    return (int[]){5, 45, 210, 250}[x / 8];
}

static void test_brightness_does_not_matter(const BpBackend *backend)
{
    g_autoptr(BpImage) steps = draw_image(32, 4, BP_U8, shadow_and_highlight);
    g_autoptr(BpImage) display = run_filter(backend, "sobel", "", steps);
    g_autoptr(BpImage) data = run_filter(backend, "sobel", "units=data whole-numbers=true", steps);
    g_assert_cmpint(data->sample, ==, BP_U16);
    g_assert_cmpint(count_line_pixels(display, everywhere), ==, 6 * 4);
    g_assert_cmpfloat(get_sample(display, 15, 0, 0), ==, 255);
    for (int x = 7; x < 32; x += 16) {
        g_assert_cmpfloat(get_sample(display, x, 0, 0), ==, round(255. * 40 / 165));
        g_assert_cmpfloat(get_sample(data, x, 0, 0), ==, 4 * 40);
    }
}

/* Neither its border nor its missing pixels draw anything, even when the result is stretched to fit. */
static void test_flat_image(const BpBackend *backend)
{
    g_autoptr(BpImage) flat = new_image(8, 8, 3, BP_F32);
    FOR_EACH_PIXEL (flat, x, y)
        for (int c = 0; c < 3; c++)
            set_sample(flat, x, y, c, x == 2 && y == 2 ? NAN : x == 7 && y == 5 ? INFINITY : .3 + .1 * c);
    for (int i = 0; i < 9; i++) {
        g_autofree char *settings = g_strdup_printf("sigma=%d", (int[]){0, 2, 20}[i % 3]);
        g_autoptr(BpImage) lines = run_filter(backend, filters[i / 3], settings, flat);
        g_assert_cmpint(count_line_pixels(lines, everywhere), ==, 0);
    }
    g_autoptr(BpImage) data = run_filter(backend, "sobel", "units=data sigma=1", flat);
    g_autoptr(BpImage) response = run_filter(backend, "laplacian", "result=response", flat);
    FOR_EACH_PIXEL (flat, x, y) {
        g_assert_true(isfinite(get_sample(flat, x, y, 1)) ? get_sample(data, x, y, 1) == 0
                                                          : isnan(get_sample(data, x, y, 1)));
        g_assert_cmpfloat(get_sample(response, x, y, 0), ==, .5);
    }
}

static void test_noise_and_ramps_draw_nothing(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(41);
    for (int i = 0; i < get_repeat_count(24); i++) {
        g_autoptr(BpImage) image = new_image(is_quick() ? 64 : 64 << i % 4, 250, i % 5 ? 1 : 3, samples[i % 3]);
        double spread = (double[]){.001, .1, 0, .02}[i / 6], slope = spread ? 0 : .9 / image->width;
        FOR_EACH_PIXEL (image, x, y)
            for (int c = 0; c < image->colours; c++) {
                double value = spread ? .5 + spread * gaussian_noise(random) : slope * x;
                set_sample(image, x, y, c, CLAMP(value, 0, 1) * bp_get_full_scale(image->sample));
            }
        g_autoptr(BpImage) lines =
            run_filter(backend, "canny", (const char *[]){"", "sigma=0", "", "sigma=3", ""}[i % 5], image);
        g_test_message("case %d", i);
        g_assert_cmpint(count_line_pixels(lines, everywhere), ==, 0);
    }
}

static int chequers(int x, int y)
{
    return (x / 8 + y / 8) % 2 ? 160 : 90;
}

static void test_dense_pattern_is_no_noise(const BpBackend *backend)
{
    g_autoptr(BpImage) board = draw_image(128, 128, BP_U8, chequers);
    g_autoptr(BpImage) lines = run_filter(backend, "canny", "", board);
    g_assert_cmpint(count_line_pixels(lines, everywhere), >, 2 * 15 * 128 * 2 / 3);
}

/* Red beside a green of the same luminance; and a black shape on a transparent layer that hides noise. */
static void test_colour_and_alpha(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(42);
    g_autoptr(BpImage) hues = new_image(40, 20, 3, BP_U8);
    g_autoptr(BpImage) shape = new_image(40, 20, 4, BP_U8);
    FOR_EACH_PIXEL (hues, x, y) {
        set_sample(hues, x, y, x >= 20, x >= 20 ? 66 : 222);
        set_sample(shape, x, y, x >= 20 ? 3 : y % 3, x >= 20 ? 255 : g_rand_int_range(random, 0, 256));
    }
    for (int i = 0; i < 4; i++) {
        g_autoptr(BpImage) seen = run_filter(backend, filters[i / 2], "", i % 2 ? shape : hues);
        g_autoptr(BpImage) unseen = run_filter(
            backend, filters[i / 2], i % 2 ? "alpha=missing" : "channels=luminance", i % 2 ? shape : hues);
        g_assert_cmpint(count_line_pixels(seen, (BpBox){19, 0, 21, 20}), ==, 20);
        g_assert_cmpint(count_line_pixels(seen, everywhere), ==, 20);
        g_assert_cmpint(count_line_pixels(unseen, everywhere), ==, 0);
    }
}

static void test_reported_thresholds_give_the_same_lines(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(43);
    g_autoptr(BpImage) scene = random_scene(random, 200, 150, 3, BP_U8);
    BpSettings settings = parse_settings("canny", "device=cpu");
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
    BpRunStats stats;
    g_autoptr(BpImage) automatic = bp_run(&settings, scene, NULL, &stats, NULL);
    g_autofree char *manual =
        g_strdup_printf("thresholds=manual low=%.9g high=%.9g", stats.scalar_outputs[0], stats.scalar_outputs[1]);
    g_autoptr(BpImage) repeated = run_filter(bp_cpu_get_backend(0), "canny", manual, scene);
    g_assert_cmpint(count_line_pixels(automatic, everywhere), >, 200);
    assert_images_equal(repeated, automatic);
}

static void test_errors(void)
{
    g_autoptr(BpImage) bands = new_image(4, 4, 5, BP_F32);
    static const char *const cases[][2] = {{"units=data channels=luminance", "5 bands"},
                                           {"units=data whole-numbers=true", "8 or 16 bits"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        BpSettings settings = parse_settings("sobel", cases[i][0]);
        BpRunStats stats;
        g_autoptr(GError) error = NULL;
        g_assert_null(bp_run(&settings, bands, NULL, &stats, &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/edges/devices-agree", test_devices_agree);
    add_device_test("/edges/step-gives-one-line", test_step);
    add_device_test("/edges/thresholds-are-step-heights", test_thresholds_are_step_heights);
    add_device_test("/edges/whole-spiral", test_spiral);
    add_device_test("/edges/diamond-has-four-sides", test_diamond);
    add_device_test("/edges/depths-agree", test_depths_agree);
    add_device_test("/edges/brightness-does-not-matter", test_brightness_does_not_matter);
    add_device_test("/edges/flat-picture", test_flat_image);
    add_device_test("/edges/noise-and-ramps-draw-nothing", test_noise_and_ramps_draw_nothing);
    add_device_test("/edges/dense-pattern-is-no-noise", test_dense_pattern_is_no_noise);
    add_device_test("/edges/colour-and-alpha", test_colour_and_alpha);
    g_test_add_func("/edges/reported-thresholds", test_reported_thresholds_give_the_same_lines);
    g_test_add_func("/edges/refusals", test_errors);
    return g_test_run();
}
