/* Calibration without metadata, against plain formulas. tests/reference has the products. */
#include "cpu/backend.h"
#include "tests/core/call.h"

/* In runs of three rows, as a writer would ask for them. */
static BpImage *read_band_pixels(const BpBand *band)
{
    BpImage *image = new_image(band->image.width, band->image.height, 1, band->image.sample);
    for (int top = 0; top < image->height; top += 3)
        g_assert_nonnull(bp_band_get_rows(band, top, MIN(3, image->height - top),
                                          (char *)image->pixels + top * bp_image_get_row_bytes(image), NULL));
    return image;
}

static double get_metadata_number(const BpBand *band, const char *key)
{
    return g_ascii_strtod(g_environ_getenv(band->metadata, key), NULL);
}

static BpScene *make_scene(int width, int height, BpSample sample, const double *values)
{
    BpScene *scene = bp_scene_new(width, height);
    BpImage *image = &bp_scene_add_band(scene, "band", sample, NULL)->image;
    for (int i = 0; i < width * height; i++)
        set_sample(image, i % width, i / width, 0, values[i]);
    return scene;
}
#define SCENE(width, height, sample, ...) make_scene(width, height, sample, (const double[]){__VA_ARGS__})

static void assert_near(double value, double expected, double tolerance)
{
    g_assert_cmpint(!isnan(value), ==, !isnan(expected));
    if (!isnan(expected))
        g_assert_cmpfloat(fabs(value - expected), <=, tolerance * fabs(expected));
}

static void assert_row(const Call *call, const double *expected, size_t count)
{
    g_autoptr(BpImage) image = read_band_pixels(get_result_band(call, 0, 0));
    for (int x = 0; x < (int)count; x++)
        assert_near(get_sample(image, x, 0, 0), expected[x], 1e-7);
}
#define ASSERT_ROW(call, ...) \
    assert_row(call, (const double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

/* The line crosses zero inside the samples' range, where floats would lose their digits. */
static void test_line(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < get_repeat_count(32); round++) {
        BpSample sample = (BpSample)(round % 4);
        int width = g_rand_int_range(random, 1, round % 3 ? 40 : 3000), height = g_rand_int_range(random, 1, 20);
        g_auto(Call) call = make_call(backend, "calibrate",
                                      "gain=0.0123,-7 offset=-1.2299 nodata=3,4 saturation=250 saturated=true",
                                      make_noise_scene(random, width, height, 2, sample, 0, 255));
        run_analysis(&call);
        for (int band = 0; band < 2; band++) {
            g_autoptr(BpImage) values = read_band_pixels(get_result_band(&call, 0, band));
            g_autoptr(BpImage) mask = read_band_pixels(get_result_band(&call, 1, band));
            int missing = 0, saturated = 0;
            FOR_EACH_PIXEL (values, x, y) {
                double number = get_sample(&bp_scene_get_band(call.inputs.source, band)->image, x, y, 0);
                missing += number == 3 + band;
                saturated += number >= 250;
                assert_near(get_sample(values, x, y, 0),
                            number == 3 + band ? NAN : (band ? -7 : .0123) * number - 1.2299, 6e-8);
                g_assert_cmpfloat(get_sample(mask, x, y, 0), ==, number >= 250 ? 255 : 0);
            }
            g_assert_cmpfloat(get_metadata_number(get_result_band(&call, 0, band), "BIPOLE_MISSING"), ==, missing);
            g_assert_cmpfloat(get_metadata_number(get_result_band(&call, 0, band), "BIPOLE_SATURATED"), ==,
                              saturated);
        }
    }
}

static void test_temperature(const BpBackend *backend)
{
    g_autoptr(BpImage) values = new_image(256, 256, 1, BP_U16);
    FOR_EACH_PIXEL (values, x, y)
        set_sample(values, x, y, 0, 256 * y + x);
    BpJob *job = bp_job_start(backend, NULL, &(BpRunStats){0});
    BpImage source = bp_job_import_image(job, values),
            result = bp_job_allocate_image(job, (BpImage){256, 256, 1, false, BP_F32});
    BP_LAUNCH(job, calibrate, bp_make_image_grid(&source), source.pixels, result.pixels, 256, 256 * 256,
              {{NAN, NAN, NAN}, 3.342e-4, -.01, 774.8853f, 1321.0789f});
    g_autoptr(BpImage) kelvin = bp_job_export_image(job, &result);
    g_assert_true(bp_job_end(job, NULL));
    FOR_EACH_PIXEL (values, x, y) {
        double radiance = 3.342e-4 * (256 * y + x) - .01;
        assert_near(get_sample(kelvin, x, y, 0), radiance > 0 ? 1321.0789 / log(774.8853 / radiance + 1) : NAN,
                    5e-7);
    }
}

/* A frame's pixel, or the mean of a line scan's column. */
static double get_reference_level(const BpScene *reference, int band, int x, int y, int source_height)
{
    const BpImage *image = &bp_scene_get_band(reference, bp_scene_get_band_count(reference) > 1 ? band : 0)->image;
    if (image->height == source_height)
        return get_sample(image, x, y, 0);
    double sum = 0;
    for (int line = 0; line < image->height; line++)
        sum += get_sample(image, x, line, 0);
    return sum / image->height;
}

/* Frames and line scans, with one band and with all, in every mixture. One white column lies below the dark. */
static void test_references(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int mix = 0; mix < 16; mix++) {
        int width = g_rand_int_range(random, 1, 600), height = g_rand_int_range(random, 5, 12), missing = 0;
        g_auto(Call) call = make_call(backend, "calibrate", "panel=0.99,0.5",
                                      make_noise_scene(random, width, height, 2, BP_U16, 0, 4000));
        BpScene *dark = set_input(
            &call, "dark", make_noise_scene(random, width, mix & 1 ? height : 2, mix & 2 ? 2 : 1, BP_U16, 0, 200));
        BpScene *white =
            set_input(&call, "white",
                      make_noise_scene(random, width, mix & 4 ? height : 4, mix & 8 ? 2 : 1, BP_U16, 300, 900));
        for (int band = 0; band < bp_scene_get_band_count(white); band++)
            for (int y = 0; y < white->height; y++)
                set_sample(get_band_image(white, band), width / 2, y, 0, 0);
        run_analysis(&call);
        for (int band = 0; band < 2; band++) {
            g_autoptr(BpImage) values = read_band_pixels(get_result_band(&call, 0, band));
            FOR_EACH_PIXEL (values, x, y) {
                double low = get_reference_level(dark, band, x, y, height),
                       span = get_reference_level(white, band, x, y, height) - low;
                double number = get_sample(&bp_scene_get_band(call.inputs.source, band)->image, x, y, 0);
                missing += span <= 0;
                assert_near(get_sample(values, x, y, 0), span > 0 ? (number - low) / span * (band ? .5 : .99) : NAN,
                            2e-7);
            }
            missing -= (int)get_metadata_number(get_result_band(&call, 0, band), "BIPOLE_MISSING");
            g_assert_cmpint(missing, ==, 0);
        }
    }
}

static void test_unusable_white_is_missing(const BpBackend *backend)
{
    g_auto(Call) one_count = make_call(backend, "calibrate", "", SCENE(2, 1, BP_U16, 150, 150));
    set_input(&one_count, "white", SCENE(2, 1, BP_U16, 101, 101));
    set_input(&one_count, "dark", SCENE(2, 1, BP_U16, 100, 100));
    run_analysis(&one_count);
    ASSERT_ROW(&one_count, NAN, NAN);
    g_assert_nonnull(strstr(one_count.results->warnings->pdata[0], "too close to the dark level"));

    g_auto(Call) weak = make_call(backend, "calibrate", "", SCENE(4, 1, BP_U16, 1000, 1000, 1000, 1000));
    set_input(&weak, "white", SCENE(4, 1, BP_U16, 4000, 20, 200, 65535));
    run_analysis(&weak);
    ASSERT_ROW(&weak, .25, NAN, 5, NAN);

    g_auto(Call) floats = make_call(backend, "calibrate", "", SCENE(3, 1, BP_F32, .25, .25, -9999));
    set_input(&floats, "white", SCENE(3, 1, BP_F32, .5, .001, .5));
    run_analysis(&floats);
    ASSERT_ROW(&floats, .5, NAN, NAN);

    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_auto(Call) unlit = make_call(backend, "calibrate", "", make_noise_scene(random, 50, 20, 1, BP_U16, 100, 200));
    set_input(&unlit, "white", make_noise_scene(random, 50, 20, 1, BP_U16, 101, 121));
    set_input(&unlit, "dark", make_noise_scene(random, 50, 20, 1, BP_U16, 100, 120));
    run_analysis(&unlit);
    g_assert_cmpfloat(get_metadata_number(get_result_band(&unlit, 0, 0), "BIPOLE_MISSING"), ==, 1000);
}

static void test_known_references(const BpBackend *backend)
{
    g_auto(Call) scan = make_call(backend, "calibrate", "", SCENE(1, 1, BP_U8, 60));
    set_input(&scan, "white", SCENE(1, 2, BP_U8, 100, 120));
    set_input(&scan, "dark", SCENE(1, 2, BP_U8, 8, 12));
    run_analysis(&scan);
    ASSERT_ROW(&scan, .5);

    g_auto(Call) lines = make_call(backend, "calibrate", "references=lines", SCENE(1, 2, BP_U8, 55, 0));
    set_input(&lines, "white", SCENE(1, 2, BP_U8, 100, 120));
    run_analysis(&lines);
    ASSERT_ROW(&lines, .5);

    g_auto(Call) below = make_call(backend, "calibrate", "", SCENE(2, 1, BP_U16, 5, 5));
    set_input(&below, "white", SCENE(2, 1, BP_U16, 10, 110));
    set_input(&below, "dark", SCENE(2, 1, BP_U16, 10, 10));
    run_analysis(&below);
    ASSERT_ROW(&below, NAN, -.05);

    g_auto(Call) flat = make_call(backend, "calibrate", "gain=2 offset=1", SCENE(3, 1, BP_F32, 30, 70, 50));
    set_input(&flat, "flat", SCENE(3, 1, BP_F32, 60, 160, NAN));
    set_input(&flat, "dark", SCENE(3, 1, BP_F32, 10, 10, 10));
    run_analysis(&flat);
    ASSERT_ROW(&flat, 81, 81, NAN);

    g_auto(Call) dark = make_call(backend, "calibrate", "", SCENE(4, 1, BP_F32, 3, NAN, INFINITY, 9));
    set_input(&dark, "dark", SCENE(4, 1, BP_F32, 5, 1, 1, INFINITY));
    run_analysis(&dark);
    ASSERT_ROW(&dark, -2, NAN, NAN, NAN);
    g_assert_cmpfloat(get_metadata_number(get_result_band(&dark, 0, 0), "BIPOLE_MISSING"), ==, 3);
}

static void test_targets(void)
{
    /* The means are 20, 100 and 180: the missing pixel and the saturated one stay out. */
    g_auto(Call) call = make_call(bp_cpu_get_backend(0), "calibrate", "reflectances=0.1,0.2,0.6 nodata=7",
                                  SCENE(7, 1, BP_U8, 10, 30, 100, 7, 180, 255, 60));
    set_input(&call, "targets", SCENE(7, 1, BP_U8, 1, 1, 2, 2, 5, 5, 0));
    run_analysis(&call);
    ASSERT_ROW(&call, .01875, .08125, .3, NAN, .55, .784375, .175);

    g_autoptr(BpScene) second = SCENE(2, 1, BP_U8, 50, 70);
    g_auto(Call) bands =
        make_call(bp_cpu_get_backend(0), "calibrate", "reflectances=0.1,0.2;0.5,0.9", SCENE(2, 1, BP_U8, 10, 30));
    bp_scene_join((BpScene *)bands.inputs.source, second, NULL);
    set_input(&bands, "targets", SCENE(2, 1, BP_U8, 1, 2));
    run_analysis(&bands);
    ASSERT_ROW(&bands, .1, .5);
    g_autoptr(BpImage) values = read_band_pixels(get_result_band(&bands, 0, 1));
    assert_near(get_sample(values, 0, 0, 0), .2, 1e-7);
    assert_near(get_sample(values, 1, 0, 0), .9, 1e-7);
}

static void test_errors(void)
{
    static const struct {
        const char *assignments, *image;
        int width;
        double values[3];
        const char *cause;
    } cases[] = {
        {"", .cause = "No metadata"},
        {"gain=0", .cause = "is zero"},
        {"gain=1,5", .cause = "has 2 numbers"},
        {"gain=,", .cause = "has 0 numbers"},
        {"offset=much", .cause = "“much”"},
        {"gain=2 metadata=MTL.txt", .cause = "“metadata” and “gain”"},
        {"gain=2 quantity=temperature", .cause = "needs a product's metadata"},
        {"haze=dos1 quantity=radiance", .cause = "reflectance only"},
        {"panel=0.9", .cause = "needs “white”"},
        {"", "white", 2, {9, 9}, "2x1 pixels, and the source is 3x1"},
        {"gain=2", "white", 3, {9, 9, 9}, "“white” and “gain”"},
        {"haze=dos1", "dark", 3, {1, 1, 1}, "does not go with references"},
        {"", "targets", 3, {1, 0, 2}, "needs “reflectances”"},
        {"reflectances=0.1", "targets", 3, {1, 0, 1}, "two or more"},
        {"reflectances=0.1,0.2,0.3", "targets", 3, {1, 0, 2}, "each of the 2 targets"},
        {"reflectances=0.1,0.2", "targets", 3, {1, 2, 0}, "equally bright"},
        {"reflectances=0.1,0.1", "targets", 3, {1, 0, 2}, "gain of zero"},
        {"reflectances=0.1,0.2 nodata=9", "targets", 3, {1, 0, 2}, "“2” has no pixel"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Call) call =
            make_call(bp_cpu_get_backend(0), "calibrate", cases[i].assignments, SCENE(3, 1, BP_U8, 5, 5, 9));
        if (cases[i].image)
            set_input(&call, cases[i].image, make_scene(cases[i].width, 1, BP_U8, cases[i].values));
        assert_fails(&call, cases[i].cause);
    }
}

/* Large enough to be counted by several threads. */
static void test_survey(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    bp_devices_set_thread_count(3);
    for (BpSample sample = BP_U16; sample <= BP_F32; sample += 2) {
        g_auto(Call) call =
            make_call(bp_cpu_get_backend(0), "calibrate", "gain=0.001 haze=dos1 haze-pixels=3 nodata=1",
                      make_noise_scene(random, 2001, 1001, 1, sample, 100, 1100));
        BpImage *image = &bp_scene_get_band(call.inputs.source, 0)->image;
        for (int i = 0; i < 3; i++) {
            set_sample(image, 0, 500 * i, 0, 1);
            set_sample(image, 1, 500 * i, 0, i < 2 ? 20 : 21);
            set_sample(image, 2000, 500 * i, 0, 40);
        }
        run_analysis(&call);
        const BpBand *band = get_result_band(&call, 0, 0);
        g_assert_nonnull(strstr(g_environ_getenv(band->metadata, "BIPOLE_COEFFICIENTS"), "dark_DN=40"));
        g_assert_cmpfloat(get_metadata_number(band, "BIPOLE_MISSING"), ==, 3);
        g_assert_cmpfloat_with_epsilon(get_metadata_number(band, "BIPOLE_DISPLAY_LOW"), .09, .01);
        g_assert_cmpfloat_with_epsilon(get_metadata_number(band, "BIPOLE_DISPLAY_HIGH"), 1.05, .01);
    }
    bp_devices_set_thread_count(0);
}

static void test_every_fault(const BpBackend *backend)
{
    Spy *spy = spy_on(backend);
    g_auto(Call) call = make_call(&spy->backend, "calibrate", "", SCENE(1, 1, BP_U8, 60));
    set_input(&call, "white", SCENE(1, 1, BP_U8, 110));
    set_input(&call, "dark", SCENE(1, 1, BP_U8, 10));
    run_analysis(&call);
    ASSERT_ROW(&call, .5);
    g_assert_cmpint(spy->launches[BP_KERNEL_calibrate], ==, 1);
    for (int fault = spy->calls; fault > 0; fault--) {
        spy_on(backend)->failing_call = fault;
        g_autoptr(GError) error = NULL;
        g_assert_null(bp_band_get_rows(get_result_band(&call, 0, 0), 0, 1, &(float){0}, &error));
        g_assert_nonnull(strstr(error->message, "injected fault"));
        g_assert_cmpuint(spy->bytes, ==, 0);
    }
}

/* The bus alone takes longer than the CPU. */
static void test_auto_stays_on_the_cpu(void)
{
    Spy *spy = spy_on(bp_cpu_get_backend(0));
    g_auto(Call) call = make_call(&spy->backend, "calibrate", "gain=2", SCENE(1, 1, BP_U16, 60));
    bp_settings_set(&call.settings, &bp_param_device, BP_DEVICE_AUTO, NULL);
    run_analysis(&call);
    ASSERT_ROW(&call, 120);
    g_assert_cmpstr(call.results->stats.device, ==, "cpu");
    g_assert_cmpint(spy->calls, ==, 0);
}

static bool cancel_halfway(double progress, G_GNUC_UNUSED void *data)
{
    return progress < .5;
}

static void test_cancel(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_auto(Call) call =
        make_call(bp_cpu_get_backend(0), "calibrate", "gain=2", make_noise_scene(random, 5, 5, 4, BP_U32, 0, 9));
    g_autoptr(GError) error = NULL;
    g_assert_null(bp_analyse(&call.settings, &call.inputs, &(BpProgressCallback){cancel_halfway}, &error));
    g_assert_error(error, BP_ERROR, BP_ERROR_CANCELLED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/calibrate/line", test_line);
    add_device_test("/calibrate/temperature", test_temperature);
    add_device_test("/calibrate/references", test_references);
    add_device_test("/calibrate/known-references", test_known_references);
    add_device_test("/calibrate/unusable-white-is-missing", test_unusable_white_is_missing);
    add_device_test("/calibrate/every-fault", test_every_fault);
    g_test_add_func("/calibrate/targets", test_targets);
    g_test_add_func("/calibrate/refusals", test_errors);
    g_test_add_func("/calibrate/survey", test_survey);
    g_test_add_func("/calibrate/auto-stays-on-the-cpu", test_auto_stays_on_the_cpu);
    g_test_add_func("/calibrate/cancel", test_cancel);
    return g_test_run();
}
