/* The edge filters and the vision model on sources that do not fill their type or have outliers, on every back end.
 */
#include "cpu/backend.h"
#include "filters/common/source-range.h"
#include "tests/core/spy.h"

typedef struct {
    const char *filter, *settings;
} FilterCall;

static const FilterCall line_calls[] = {
    {"canny", ""}, {"canny", "thresholds=manual"}, {"laplacian", ""}, {"contours", "threshold=0.2"}};

static const FilterCall display_calls[] = {
    {"sobel", ""}, {"sobel", "sigma=1.5 result=x"}, {"laplacian", "result=response"}, {"gabor", "wavelength=4"}};

/* A value v in 0..1 is stored as offset + gain * v. */
typedef struct {
    BpSample sample;
    double gain, offset;
} Encoding;

static const Encoding encodings[] = {
    {BP_U16, 4095, 0}, {BP_U16, 2000, 29000}, {BP_F32, 3500, -500}, {BP_F32, .13, .02},
    {BP_F32, 30, 280}, {BP_F32, 3e-19, 0},    {BP_F32, 2e9, -1e9},
};

static BpImage *encode(const BpImage *source, Encoding encoding)
{
    BpImage *image = new_image(source->width, source->height, bp_image_get_channel_count(source), encoding.sample);
    FOR_EACH_PIXEL (image, x, y)
        for (int c = 0; c < bp_image_get_channel_count(source); c++) {
            double value = get_sample(source, x, y, c);
            set_sample(image, x, y, c,
                       c < source->colours ? encoding.offset + encoding.gain * value
                                           : bp_get_full_scale(image->sample) * value);
        }
    return image;
}

static BpImage *run_call(const BpBackend *backend, FilterCall call, const BpImage *source)
{
    g_test_message("%s %s, sample type %d", call.filter, call.settings, source->sample);
    return run_filter(backend, call.filter, call.settings, source);
}

static void fill_box(BpImage *image, BpBox box, double value)
{
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            for (int c = 0; c < image->colours; c++)
                set_sample(image, x, y, c, value);
}

static double get_intensity(const BpImage *image, int x, int y)
{
    return get_sample(image, x, y, 0) / bp_get_full_scale(image->sample);
}

static int count_line_pixels(const BpImage *lines)
{
    int count = 0;
    FOR_EACH_PIXEL (lines, x, y)
        count += get_intensity(lines, x, y) > .5;
    return count;
}

/* Counts the pixels from column `left` on whose intensities differ by more than `tolerance`. */
static int count_differences(const BpImage *a, const BpImage *b, int left, double tolerance)
{
    int count = 0;
    FOR_EACH_PIXEL (a, x, y)
        count += x >= left && !(fabs(get_intensity(a, x, y) - get_intensity(b, x, y)) <= tolerance);
    return count;
}

/* Floats that span exactly 0..1. */
static BpImage *make_scene(GRand *rng, int channel_count)
{
    BpImage *scene = random_scene(rng, 96, 72, channel_count, BP_F32);
    fill_box(scene, (BpBox){40, 8, 52, 20}, 0);
    fill_box(scene, (BpBox){52, 8, 64, 20}, 1);
    return scene;
}

static void assert_similar_lines(const BpImage *actual, const BpImage *expected, int left)
{
    g_assert_cmpint(count_line_pixels(expected), >, 50);
    g_assert_cmpint(count_differences(actual, expected, left, .5), <=, count_line_pixels(expected) / 20);
}

static void test_type_and_unit_do_not_matter(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(50);
    for (int i = 0; i < get_repeat_count(2 * G_N_ELEMENTS(encodings)); i++) {
        g_autoptr(BpImage) scene = make_scene(rng, i % 2 ? 3 : 1);
        g_autoptr(BpImage) encoded = encode(scene, encodings[i % G_N_ELEMENTS(encodings)]);
        for (size_t k = 0; k < G_N_ELEMENTS(line_calls); k++) {
            g_autoptr(BpImage) expected = run_call(backend, line_calls[k], scene);
            g_autoptr(BpImage) actual = run_call(backend, line_calls[k], encoded);
            assert_similar_lines(actual, expected, 0);
        }
        for (size_t k = 0; k < G_N_ELEMENTS(display_calls); k++) {
            g_autoptr(BpImage) expected = run_call(backend, display_calls[k], scene);
            g_autoptr(BpImage) actual = run_call(backend, display_calls[k], encoded);
            /* Rounding may change which of two equally steep channels is shown. */
            g_assert_cmpint(count_differences(actual, expected, 0, .005), <=, scene->colours == 1 ? 0 : 50);
        }
    }
}

/* The outlier lies in the leftmost columns, and results are compared beyond the filters' radius. */
static void test_outlier_decides_nothing(const BpBackend *backend)
{
    static const struct {
        Encoding encoding;
        double value;
        int side;
    } cases[] = {
        {{BP_U16, 4095}, 65535, 1},     {{BP_F32, 1}, 1e6, 1},      {{BP_F32, 1}, -9999, 1},
        {{BP_F32, 30, 280}, 0, 1},      {{BP_U16, 4095}, 65535, 3}, {{BP_F32, .13, .02}, 500, 2},
        {{BP_F32, 3500, -500}, 1e9, 2},
    };
    g_autoptr(GRand) rng = g_rand_new_with_seed(51);
    for (int i = 0; i < get_repeat_count(2 * G_N_ELEMENTS(cases)); i++) {
        auto outlier = cases[i % G_N_ELEMENTS(cases)];
        g_autoptr(BpImage) scene = make_scene(rng, i % 2 ? 3 : 1);
        g_autoptr(BpImage) clean = encode(scene, outlier.encoding);
        g_autoptr(BpImage) with_outlier = encode(scene, outlier.encoding);
        const int top = g_rand_int_range(rng, 0, scene->height - outlier.side);
        fill_box(with_outlier, (BpBox){i % 3, top, i % 3 + outlier.side, top + outlier.side}, outlier.value);
        for (size_t k = 0; k < G_N_ELEMENTS(line_calls); k++) {
            g_autoptr(BpImage) expected = run_call(backend, line_calls[k], clean);
            g_autoptr(BpImage) actual = run_call(backend, line_calls[k], with_outlier);
            assert_similar_lines(actual, expected, 32);
        }
        for (size_t k = 0; k < G_N_ELEMENTS(display_calls); k++) {
            g_autoptr(BpImage) expected = run_call(backend, display_calls[k], clean);
            g_autoptr(BpImage) actual = run_call(backend, display_calls[k], with_outlier);
            g_assert_cmpint(count_differences(actual, expected, 32, .02), ==, 0);
        }
        g_autoptr(BpImage) expected = run_filter(backend, "spectrum", "borders=wrap", clean);
        g_autoptr(BpImage) actual = run_filter(backend, "spectrum", "borders=wrap", with_outlier);
        g_assert_cmpint(count_differences(actual, expected, 0, .15), <=, bp_image_get_area(scene) / 20);
    }
}

/* The spike stays within the range of the values, but is far steeper than any slope. */
static void test_spike_on_smooth_terrain(const BpBackend *backend)
{
    for (int i = 0; i < 2; i++) {
        g_autoptr(BpImage) terrain = new_image(400, 60, 1, i ? BP_F32 : BP_U16);
        const double height = i ? 3000 : 60000;
        FOR_EACH_PIXEL (terrain, x, y)
            set_sample(terrain, x, y, 0, height * pow(sin(x / 200.), 2));
        g_autoptr(BpImage) expected = run_filter(backend, "sobel", "", terrain);
        set_sample(terrain, 5, 30, 0, height);
        g_autoptr(BpImage) actual = run_filter(backend, "sobel", "", terrain);
        g_assert_cmpint(count_differences(actual, expected, 7, 0), ==, 0);
        g_assert_cmpfloat(get_intensity(actual, 6, 30), ==, 1);
    }
}

/* A square, and then shapes too small for a sample to hit: a thin line, a block and a single pixel. */
static void test_masks_have_edges(const BpBackend *backend)
{
    static const BpBox shapes[] = {
        {16, 16, 48, 48}, {300, 200, 301, 212}, {700, 90, 704, 94}, {500, 500, 501, 501}};
    static const Encoding mask_encodings[] = {
        {BP_U8, 1}, {BP_U16, 1}, {BP_F32, 1000}, {BP_F32, 1 / 255.}, {BP_U16, 20, 1000}};
    for (int i = 0; i < get_repeat_count(G_N_ELEMENTS(shapes) * G_N_ELEMENTS(mask_encodings)); i++) {
        const int shape = i % G_N_ELEMENTS(shapes), side = shape ? 800 : 64;
        g_autoptr(BpImage) mask = new_image(side, side, 1, BP_F32);
        fill_box(mask, shapes[shape], 1);
        g_autoptr(BpImage) encoded = encode(mask, mask_encodings[i % G_N_ELEMENTS(mask_encodings)]);
        static const FilterCall calls[] = {{"canny", ""}, {"laplacian", "sigma=1"}, {"contours", "threshold=0.2"}};
        for (int k = 0; k < (shape ? 2 : 3); k++) {
            g_autoptr(BpImage) expected = run_call(backend, calls[k], mask);
            g_autoptr(BpImage) actual = run_call(backend, calls[k], encoded);
            g_assert_cmpint(count_line_pixels(expected), >=, 4);
            g_assert_cmpint(count_differences(actual, expected, 0, .5), <=, count_line_pixels(expected) / 10);
        }
    }
}

static void test_saturated_blob_does_not_hide_a_mask(const BpBackend *backend)
{
    g_autoptr(BpImage) mask = new_image(128, 96, 1, BP_U8);
    fill_box(mask, (BpBox){48, 24, 100, 70}, 1);
    g_autoptr(BpImage) expected = run_filter(backend, "canny", "", mask);
    fill_box(mask, (BpBox){3, 3, 6, 6}, 255);
    g_autoptr(BpImage) actual = run_filter(backend, "canny", "", mask);
    assert_similar_lines(actual, expected, 32);
}

static void test_label_map_has_edges(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(60);
    for (int highest = 2; highest <= 16; highest *= 2) {
        g_autoptr(BpImage) labels = new_image(120, 120, 1, BP_U8);
        for (int i = 0; i < 36; i++)
            fill_box(labels, (BpBox){i % 6 * 20, i / 6 * 20, i % 6 * 20 + 20, i / 6 * 20 + 20},
                     i < 2 ? i * highest : g_rand_int_range(rng, 0, highest + 1));
        g_autoptr(BpImage) stretched = encode(labels, (Encoding){BP_F32, 1. / highest});
        g_autoptr(BpImage) expected = run_filter(backend, "laplacian", "", stretched);
        g_autoptr(BpImage) actual = run_filter(backend, "laplacian", "", labels);
        assert_similar_lines(actual, expected, 0);
    }
}

static BpImage *make_noise(GRand *rng, int side, BpSample sample, double mean, double deviation)
{
    BpImage *image = new_image(side, side, 1, sample);
    FOR_EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, mean + deviation * gaussian_noise(rng));
    return image;
}

static void test_noise_is_not_stretched(const BpBackend *backend)
{
    static const Encoding noises[] = {
        {BP_U8, .6, 5}, {BP_U8, 2, 128}, {BP_U16, 30, 2000}, {BP_F32, .5, 300}, {BP_F32, 1e-3}};
    g_autoptr(GRand) rng = g_rand_new_with_seed(52);
    for (int i = 0; i < get_repeat_count(G_N_ELEMENTS(noises)); i++) {
        const Encoding noise = noises[i];
        g_autoptr(BpImage) image = make_noise(rng, 160, noise.sample, noise.offset, noise.gain);
        for (size_t k = 0; k < G_N_ELEMENTS(line_calls); k++) {
            g_autoptr(BpImage) lines = run_call(backend, line_calls[k], image);
            g_assert_cmpint(count_line_pixels(lines), ==, 0);
        }
        fill_box(image, (BpBox){70, 70, 80, 80}, noise.offset + 60 * noise.gain);
        for (size_t k = 0; k < G_N_ELEMENTS(line_calls); k++) {
            g_autoptr(BpImage) lines = run_call(backend, line_calls[k], image);
            g_assert_cmpint(count_line_pixels(lines), >=, 24);
            fill_box(lines, (BpBox){65, 65, 85, 85}, 0);
            g_assert_cmpint(count_line_pixels(lines), ==, 0);
        }
    }
}

/* The step is within the span of the noise, so only a blur shows it. */
static void test_hot_pixel_beside_a_faint_edge(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(59);
    g_autoptr(BpImage) image = make_noise(rng, 96, BP_F32, 300, 1);
    FOR_EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, get_sample(image, x, y, 0) + (x < 60 ? 0 : 1.5));
    g_autoptr(BpImage) expected = run_filter(backend, "canny", "sigma=4", image);
    set_sample(image, 5, 40, 0, 1e6);
    g_autoptr(BpImage) actual = run_filter(backend, "canny", "sigma=4", image);
    assert_similar_lines(actual, expected, 32);
}

static void test_banding_draws_nothing(const BpBackend *backend)
{
    for (int i = 0; i < 6; i++) {
        const BpSample sample = (BpSample[]){BP_U8, BP_U16, BP_F32}[i % 3];
        g_autoptr(BpImage) ramp = new_image(120, 40, 1, sample);
        FOR_EACH_PIXEL (ramp, x, y) {
            int level = (i < 3 ? 0 : 120) + x / 20;
            set_sample(ramp, x, y, 0, level * (bp_get_full_scale(sample) / 255.));
        }
        for (size_t k = 0; k < G_N_ELEMENTS(line_calls) - 1; k++) {
            g_autoptr(BpImage) lines = run_call(backend, line_calls[k], ramp);
            g_assert_cmpint(count_line_pixels(lines), ==, 0);
        }
    }
}

/* It gives the same results as NaN, and stays in those that keep the source's unit. */
static void test_untagged_fill_is_missing(const BpBackend *backend)
{
    static const FilterCall calls[] = {{"canny", ""},    {"sobel", ""},    {"gabor", "units=data"},
                                       {"contours", ""}, {"spectrum", ""}, {"segment", "result=labels"},
                                       {"segment", ""},  {"surfaces", ""}};
    g_autoptr(GRand) rng = g_rand_new_with_seed(53);
    g_autoptr(BpImage) scene = make_scene(rng, 3);
    g_autoptr(BpImage) with_nan = encode(scene, encodings[2]);
    g_autoptr(BpImage) with_fill = encode(scene, encodings[2]);
    const BpBox border = {0, 0, 30, scene->height};
    fill_box(with_nan, border, NAN);
    fill_box(with_fill, border, -9999);
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autoptr(BpImage) expected = run_call(backend, calls[i], with_nan);
        g_autoptr(BpImage) actual = run_call(backend, calls[i], with_fill);
        if (i >= G_N_ELEMENTS(calls) - 2)
            fill_box(expected, border, -9999);
        assert_images_equal(actual, expected);
    }
}

static void test_colours_keep_their_unit(const BpBackend *backend)
{
    g_autoptr(BpImage) heights = new_image(64, 48, 1, BP_F32);
    fill_box(heights, (BpBox){0, 0, 32, 48}, -500);
    fill_box(heights, (BpBox){32, 0, 64, 48}, 3000);
    set_sample(heights, 10, 10, 0, 1e9);
    g_autoptr(BpImage) surfaces = run_filter(backend, "surfaces", "", heights);
    g_autoptr(BpImage) means = run_filter(backend, "segment", "regions=2", heights);
    FOR_EACH_PIXEL (heights, x, y) {
        g_assert_cmpfloat_with_epsilon(get_sample(means, x, y, 0), x < 32 ? -500 : 3000, 1);
        g_assert_cmpfloat_with_epsilon(get_sample(surfaces, x, y, 0), get_sample(heights, x, y, 0), 1);
    }
}

/* A cut-out's outline must not outweigh the edges inside it because its colours are 12-bit. */
static void test_alpha_has_the_scale_of_the_colours(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(54);
    g_autoptr(BpImage) scene = make_scene(rng, 4);
    FOR_EACH_PIXEL (scene, x, y)
        set_sample(scene, x, y, 3, x >= 12);
    g_autoptr(BpImage) encoded = encode(scene, encodings[0]);
    for (size_t k = 0; k < G_N_ELEMENTS(line_calls); k++) {
        g_autoptr(BpImage) expected = run_call(backend, line_calls[k], scene);
        g_autoptr(BpImage) actual = run_call(backend, line_calls[k], encoded);
        assert_similar_lines(actual, expected, 0);
    }
}

/* A step of 40 in floats that span 3000. */
static void test_absolute_thresholds(const BpBackend *backend)
{
    static const struct {
        FilterCall call;
        int line_count;
    } cases[] = {
        {{"laplacian", "threshold=0.012"}, 2},
        {{"laplacian", "threshold=0.015"}, 1},
        {{"laplacian", "threshold=38"}, 2},
        {{"laplacian", "threshold=42"}, 1},
        {{"laplacian", "threshold=0.5 full-scale=type"}, 2},
        {{"canny", "thresholds=manual low=0.5 high=38"}, 2},
        {{"canny", "thresholds=manual low=0.5 high=42"}, 1},
        {{"canny", "thresholds=manual low=0.5 high=0.5"}, 1},
        {{"canny", "thresholds=manual low=0.5 high=0.5 full-scale=type"}, 2},
    };
    g_autoptr(BpImage) heights = new_image(120, 8, 1, BP_F32);
    fill_box(heights, (BpBox){40, 0, 80, 8}, 40);
    fill_box(heights, (BpBox){80, 0, 120, 8}, 3000);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(BpImage) lines = run_call(backend, cases[i].call, heights);
        g_assert_cmpint(count_line_pixels(lines), ==, 8 * cases[i].line_count);
    }
}

static void test_reported_thresholds_give_the_same_lines(void)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(55);
    g_autoptr(BpImage) scene = make_scene(rng, 1);
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        g_autoptr(BpImage) encoded = encode(scene, encodings[i]);
        set_sample(encoded, 7, 7, 0, 65535);
        BpSettings settings = parse_settings("canny", "device=cpu");
        BpRunStats stats;
        g_autoptr(BpImage) automatic = bp_run(&settings, encoded, nullptr, &stats, nullptr);
        g_autofree char *manual = g_strdup_printf("thresholds=manual low=%.9g high=%.9g", stats.scalar_outputs[0],
                                                  stats.scalar_outputs[1]);
        g_autoptr(BpImage) repeated = run_filter(bp_cpu_get_backend(0), "canny", manual, encoded);
        g_assert_cmpint(count_line_pixels(automatic), >, 50);
        assert_images_equal(repeated, automatic);
    }
}

static void test_photograph_is_only_sampled(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(56);
    for (int i = 0; i < 3; i++) {
        g_autoptr(BpImage) scene = random_scene(rng, 200, 150, 3, (BpSample[]){BP_U8, BP_U16, BP_F32}[i]);
        Spy *spy = spy_on(backend);
        bp_image_free(run_filter(&spy->backend, "canny", "", scene));
        g_assert_cmpint(spy->launches[BP_KERNEL_sample_neighbourhoods], ==, 1);
        g_assert_cmpint(spy->launches[BP_KERNEL_find_extremes], ==, 0);
    }
}

static BpSourceRange measure_range(const BpBackend *backend, const BpImage *image)
{
    BpJob *job = bp_job_start(backend, nullptr, &(BpRunStats){0});
    BpImage source = bp_job_import_image(job, image);
    BpSourceRange range = bp_measure_range(job, &source);
    g_assert_true(bp_job_end(job, nullptr));
    return range;
}

/* A pair of pixels is found at any position and in any format, and a single pixel is not counted. */
static void test_scan_finds_every_extreme(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(57);
    for (int i = 0; i < get_repeat_count(96); i++) {
        const int width = g_rand_int_range(rng, 8, 700), height = g_rand_int_range(rng, 8, 80);
        g_autoptr(BpImage) image =
            new_image(width, height, 1 + i / 3 % 4, (BpSample[]){BP_U8, BP_U16, BP_F32}[i % 3]);
        fill_box(image, (BpBox){0, 0, width, height}, 20);
        FOR_EACH_PIXEL (image, x, y)
            if (image->has_alpha)
                set_sample(image, x, y, image->colours, y != 0);
        const int x = i % 5 ? g_rand_int_range(rng, 4, width) : width - 1;
        const int y = i % 7 ? g_rand_int_range(rng, 2, height) : height - 1;
        const int channel = g_rand_int_range(rng, 0, image->colours);
        set_sample(image, x, y, channel, 50);
        set_sample(image, x - i % 2, y - 1, channel, 50);
        set_sample(image, 0, g_rand_int_range(rng, 1, height), channel, 3);
        if (image->has_alpha)
            fill_box(image, (BpBox){0, 0, width, 1}, 200);
        BpSourceRange range = measure_range(backend, image);
        g_assert_cmpfloat(range.low, ==, 20);
        g_assert_cmpfloat(range.high, ==, 50);
    }
}

static void test_devices_agree(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(58);
    for (int i = 0; i < get_repeat_count(12); i++) {
        g_autoptr(BpImage) scene =
            random_scene(rng, g_rand_int_range(rng, 1, 300), g_rand_int_range(rng, 1, 70), 1 + i % 4, BP_F32);
        g_autoptr(BpImage) source = encode(scene, encodings[i % G_N_ELEMENTS(encodings)]);
        set_sample(source, source->width / 2, source->height - 1, 0, 65535);
        static const FilterCall calls[] = {
            {"canny", ""}, {"sobel", ""}, {"laplacian", ""}, {"segment", "working-size=60"}};
        for (size_t k = 0; k < G_N_ELEMENTS(calls); k++) {
            g_autoptr(BpImage) expected = run_call(bp_cpu_get_backend(0), calls[k], source);
            g_autoptr(BpImage) actual = run_call(backend, calls[k], source);
            if (matches_reference_rounding(backend))
                assert_images_equal(actual, expected);
            else if (k < 3)
                g_assert_cmpint(count_differences(actual, expected, 0, .005), <=,
                                2 + bp_image_get_area(scene) / 100);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    add_device_test("/range/type-and-unit-do-not-matter", test_type_and_unit_do_not_matter);
    add_device_test("/range/outlier-decides-nothing", test_outlier_decides_nothing);
    add_device_test("/range/spike-on-smooth-terrain", test_spike_on_smooth_terrain);
    add_device_test("/range/masks-have-edges", test_masks_have_edges);
    add_device_test("/range/saturated-blob-does-not-hide-a-mask", test_saturated_blob_does_not_hide_a_mask);
    add_device_test("/range/label-map-has-edges", test_label_map_has_edges);
    add_device_test("/range/noise-is-not-stretched", test_noise_is_not_stretched);
    add_device_test("/range/hot-pixel-beside-a-faint-edge", test_hot_pixel_beside_a_faint_edge);
    add_device_test("/range/banding-draws-nothing", test_banding_draws_nothing);
    add_device_test("/range/untagged-fill-is-missing", test_untagged_fill_is_missing);
    add_device_test("/range/colours-keep-their-unit", test_colours_keep_their_unit);
    add_device_test("/range/alpha-has-the-scale-of-the-colours", test_alpha_has_the_scale_of_the_colours);
    add_device_test("/range/absolute-thresholds", test_absolute_thresholds);
    add_device_test("/range/photograph-is-only-sampled", test_photograph_is_only_sampled);
    add_device_test("/range/scan-finds-every-extreme", test_scan_finds_every_extreme);
    add_device_test("/range/devices-agree", test_devices_agree);
    g_test_add_func("/range/reported-thresholds", test_reported_thresholds_give_the_same_lines);
    return g_test_run();
}
