/* `stages` on every back end. tests/reference checks the cells' values themselves. */
#include "cpu/backend.h"
#include "tests/core/call.h"

static Call call_stages(const BpBackend *backend, const char *assignments, const BpImage *image)
{
    Call call = make_call(backend, "stages", assignments, bp_scene_new(image->width, image->height));
    call.inputs.image = image;
    return call;
}

static void assert_same_maps(const Call *actual, const Call *expected)
{
    const GPtrArray *maps = expected->results->maps;
    g_assert_cmpuint(actual->results->maps->len, ==, maps->len);
    for (int map = 0; map < (int)maps->len; map++)
        for (int band = 0; band < bp_scene_get_band_count(((BpMap *)maps->pdata[map])->scene); band++)
            assert_images_equal(&get_result_band(actual, map, band)->image,
                                &get_result_band(expected, map, band)->image);
}

/* A device that rounds otherwise is compared with itself, behind the spy's copies. */
static void test_devices_agree(const BpBackend *backend)
{
    static const char *const settings[] = {"channels=each", "units=data",
                                           "channels=each units=data working-size=30"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3; i++) {
        g_autoptr(BpImage) image =
            random_scene(random, g_rand_int_range(random, 1, 70), g_rand_int_range(random, 1, 70), 2 + i, BP_U8);
        g_auto(Call) expected =
            call_stages(matches_reference_rounding(backend) ? bp_cpu_get_backend(0) : backend, settings[i], image);
        run_analysis(&expected);
        g_auto(Call) actual = call_stages(&spy_on(backend)->backend, settings[i], image);
        run_analysis(&actual);
        assert_same_maps(&actual, &expected);
    }
}

static void test_tiles(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int upright = 0; upright < get_repeat_count(2); upright++) {
        g_autoptr(BpImage) image = random_scene(random, upright ? 5 : 1601, upright ? 1601 : 5, 3, BP_U8);
        g_auto(Call) whole = call_stages(backend, "units=data working-size=0", image);
        run_analysis(&whole);
        Spy *spy = spy_on(backend);
        spy->available = 1;
        g_auto(Call) tiled = call_stages(&spy->backend, "units=data working-size=0", image);
        run_analysis(&tiled);
        g_assert_cmpint(spy->launches[BP_KERNEL_read_out], >, 1);
        assert_same_maps(&tiled, &whole);
    }
}

/* The maps that the GPU had finished must not stay beside those of the CPU. */
static void test_faults(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(BpImage) image = random_scene(random, 9, 7, 3, BP_U8);
    g_auto(Call) expected = call_stages(bp_cpu_get_backend(0), "scale=2", image);
    run_analysis(&expected);
    Spy *spy = spy_on(backend);
    g_auto(Call) actual = call_stages(&spy->backend, "scale=2", image);
    run_analysis(&actual);

    bp_devices_keep_warm();
    bp_settings_set(&actual.settings, &bp_param_device, BP_DEVICE_AUTO, NULL);
    for (int call = spy->calls; call > 0; call -= is_quick() ? 97 : 5) {
        spy_on(backend)->failing_call = call;
        run_analysis(&actual);
        g_assert_cmpint(spy->calls, >=, call);
        g_assert_cmpuint(spy->bytes, ==, 0);
        assert_same_maps(&actual, &expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/stages/devices-agree", test_devices_agree);
    add_device_test("/stages/tiles", test_tiles);
    add_device_test("/stages/faults", test_faults);
    return g_test_run();
}
