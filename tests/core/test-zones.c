/* Zones on every back end. tests/reference has the methods against scikit-learn. */
#include "cpu/backend.h"
#include "tests/core/call.h"

static const char *const methods[] = {"likelihood", "lda", "distance", "angle", "svm", "range", "kmeans"};

typedef struct {
    int width, height, bands, classes;
    BpSample sample;
    int noise;
} SceneSpec;

static int get_class(SceneSpec spec, int x)
{
    return 1 + x * spec.classes / spec.width;
}

/* Upright stripes of random spectra, of which every other row is marked. */
static Call make_zones_call(const BpBackend *backend, SceneSpec spec, const char *method, const char *more)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(spec.width);
    g_autoptr(BpScene) spectra = make_noise_scene(random, spec.classes + 1, 1, spec.bands, BP_U8, 10, 200);
    g_autofree char *settings = g_strdup_printf("method=%s clusters=%d %s", method, spec.classes, more);
    Call call =
        make_call(backend, "zones", settings,
                  make_noise_scene(random, spec.width, spec.height, spec.bands, spec.sample, 0, spec.noise));
    for (int band = 0; band < spec.bands; band++) {
        BpImage *image = get_band_image(call.inputs.source, band);
        FOR_EACH_PIXEL (image, x, y)
            set_sample(image, x, y, 0,
                       get_sample(image, x, y, 0) +
                           get_sample(get_band_image(spectra, band), get_class(spec, x), 0, 0));
    }
    BpImage *marks = get_band_image(
        set_input(&call, "training", make_noise_scene(random, spec.width, spec.height, 1, BP_U8, 0, 0)), 0);
    FOR_EACH_PIXEL (marks, x, y)
        set_sample(marks, x, y, 0, y % 2 ? 0 : get_class(spec, x));
    return call;
}

static SceneSpec make_random_spec(GRand *random, int noise)
{
    return (SceneSpec){g_rand_int_range(random, 30, 70), g_rand_int_range(random, 7, 12),
                       g_rand_int_range(random, 4, 22),  g_rand_int_range(random, 2, 12),
                       g_rand_int_range(random, 0, 4),   noise};
}

static void test_distinct_classes_are_found(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(62);
    for (int round = 0; round < get_repeat_count(24); round++) {
        const char *method = methods[round % 6];
        SceneSpec spec = make_random_spec(random, g_str_equal(method, "range") || round % 5 == 0 ? 0 : 3);
        g_auto(Call) call = make_zones_call(backend, spec, method, "neighbours=0");
        run_analysis(&call);
        FOR_EACH_PIXEL (&spec, x, y) {
            g_assert_cmpfloat(get_sample(&get_result_band(&call, 0, 0)->image, x, y, 0), ==, get_class(spec, x));
            g_assert_cmpfloat(get_sample(&get_result_band(&call, 1, 0)->image, x, y, 0), >, .5);
            g_assert_cmpfloat(get_sample(&get_result_band(&call, 1, 0)->image, x, y, 0), <=, 1);
        }
    }
}

static void assert_devices_agree(const BpBackend *backend, SceneSpec spec, const char *method, const char *more)
{
    g_auto(Call) first = make_zones_call(bp_cpu_get_backend(0), spec, method, more);
    run_analysis(&first);
    g_auto(Call) call = make_zones_call(backend, spec, method, more);
    run_analysis(&call);
    for (int map = 0; map < 2 && matches_reference_rounding(backend); map++)
        assert_images_equal(&get_result_band(&call, map, 0)->image, &get_result_band(&first, map, 0)->image);
    g_assert_cmpfloat(
        get_max_difference(&get_result_band(&call, 1, 0)->image, &get_result_band(&first, 1, 0)->image), <, 1e-3);
}

static void test_devices_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(63);
    for (int round = 0; round < MAX(get_repeat_count(14), 7); round++)
        assert_devices_agree(backend, make_random_spec(random, 55), methods[round % 7],
                             round % 2 ? "neighbours=0" : "");
}

/* A GPU then works in larger teams, whose shelves outgrow shared memory. */
static void test_devices_agree_on_many_bands(const BpBackend *backend)
{
    for (size_t m = 0; m < G_N_ELEMENTS(methods); m++)
        assert_devices_agree(backend, (SceneSpec){45, 7, 60 + 9 * (int)m, 9, BP_U16, 2000}, methods[m], "");
    assert_devices_agree(backend, (SceneSpec){45, 7, 512, 9, BP_U16, 2000}, "angle", "");
}

/* Whatever a missing pixel holds, the rest of the map is the same. */
static void test_missing_pixels_stay_alone(const BpBackend *backend)
{
    static const double marks[] = {NAN, INFINITY, -9999, -3.4e38};
    SceneSpec spec = {33, 9, 14, 3, BP_F32, 55};
    for (size_t m = 0; m < G_N_ELEMENTS(methods); m += is_quick() ? 3 : 1) {
        g_auto(Call) first = make_zones_call(backend, spec, methods[m], "nodata=-9999");
        g_auto(Call) call = make_zones_call(backend, spec, methods[m], "nodata=-9999");
        set_sample(get_band_image(first.inputs.source, 0), 11, 4, 0, NAN);
        set_sample(get_band_image(call.inputs.source, 3), 11, 4, 0, marks[m % G_N_ELEMENTS(marks)]);
        run_analysis(&first);
        run_analysis(&call);
        assert_images_equal(&get_result_band(&call, 0, 0)->image, &get_result_band(&first, 0, 0)->image);
        FOR_EACH_PIXEL (&spec, x, y) {
            g_assert_cmpint(get_sample(&get_result_band(&call, 0, 0)->image, x, y, 0) == 0, ==, x == 11 && y == 4);
            g_assert_cmpint(!!isnan(get_sample(&get_result_band(&call, 1, 0)->image, x, y, 0)), ==,
                            x == 11 && y == 4);
        }
    }
}

static void test_selection_is_the_sample_of_a_range(const BpBackend *backend)
{
    SceneSpec spec = {30, 8, 3, 3, BP_U8, 0};
    g_auto(Call) marked = make_zones_call(backend, spec, "range", "");
    g_auto(Call) call = make_call(backend, "zones", "method=range", bp_scene_new(spec.width, spec.height));
    bp_scene_join((BpScene *)call.inputs.source, (BpScene *)marked.inputs.source, NULL);
    assert_fails(&call, "limits, training or a selection");

    g_autoptr(BpImage) selection = new_image(spec.width, spec.height, 1, BP_U8);
    FOR_EACH_PIXEL (selection, x, y)
        set_sample(selection, x, y, 0, x == 15 && y == 2 ? 255 : x == 3 ? 100 : 0);
    call.inputs.selection = selection;
    run_analysis(&call);
    g_assert_true(call.results->selection_is_sample);
    FOR_EACH_PIXEL (&spec, x, y)
        g_assert_cmpfloat(get_sample(&get_result_band(&call, 0, 0)->image, x, y, 0), ==,
                          get_class(spec, x) == 2 ? 1 : 2);
}

/* Whichever call to the GPU fails, `cuda` gives an error, `auto` the right map, and nothing leaks. */
static void check_every_fault(const BpBackend *backend, Call *call)
{
    use_backend(call, &spy_on(backend)->backend);
    Spy *spy = spy_on(backend);
    g_autoptr(BpResults) expected = bp_analyse(&call->settings, &call->inputs, NULL, NULL);
    const BpImage *map = get_band_image(((BpMap *)expected->maps->pdata[0])->scene, 0);
    for (int failing = spy->calls; failing > 0; failing -= is_quick() ? 5 : 1) {
        use_backend(call, &spy->backend);
        spy_on(backend)->failing_call = failing;
        assert_fails(call, "injected fault");
        g_assert_cmpuint(spy->bytes, ==, 0);

        spy_on(backend)->failing_call = failing;
        bp_settings_set(&call->settings, &bp_param_device, BP_DEVICE_AUTO, NULL);
        run_analysis(call);
        g_assert_cmpstr(call->results->stats.device, ==, "cpu");
        assert_images_equal(&get_result_band(call, 0, 0)->image, map);
    }
}

static bool count_down(double progress, void *calls_left)
{
    g_assert_true(progress >= 0 && progress <= 1);
    return (*(int *)calls_left)-- > 0;
}

static void check_every_cancel(const Call *call)
{
    g_autoptr(BpResults) results = NULL;
    for (int calls = 0; !results; calls++) {
        g_autoptr(GError) error = NULL;
        results =
            bp_analyse(&call->settings, &call->inputs, &(BpProgressCallback){count_down, &(int){calls}}, &error);
        g_assert_true(results ? calls > 0 : g_error_matches(error, BP_ERROR, BP_ERROR_CANCELLED));
    }
}

static void test_faults_and_cancels(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(64);
    g_auto(Call) zones = make_zones_call(bp_cpu_get_backend(0), (SceneSpec){12, 5, 3, 3, BP_U16, 3}, "svm", "");
    check_every_fault(backend, &zones);
    check_every_cancel(&zones);

    g_auto(Call) knn = make_call(bp_cpu_get_backend(0), "knn", "confidence=true",
                                 make_noise_scene(random, 12, 5, 2, BP_U8, 0, 255));
    set_input(&knn, "guide", make_noise_scene(random, 12, 5, 1, BP_U8, 0, 255));
    check_every_fault(backend, &knn);
    check_every_cancel(&knn);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/zones/distinct-classes-are-found", test_distinct_classes_are_found);
    add_device_test("/zones/devices-agree", test_devices_agree);
    add_device_test("/zones/devices-agree-on-many-bands", test_devices_agree_on_many_bands);
    add_device_test("/zones/missing-pixels-stay-alone", test_missing_pixels_stay_alone);
    add_device_test("/zones/selection-is-the-sample-of-a-range", test_selection_is_the_sample_of_a_range);
    add_device_test("/zones/faults-and-cancels", test_faults_and_cancels);
    return g_test_run();
}
