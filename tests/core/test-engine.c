/* Settings, limits, faults, fallback and cancelling, for every filter in the catalogue. */
#include "cpu/backend.h"
#include "engine/chain.h"
#include "engine/pool.h"
#include "tests/core/spy.h"

#include <malloc.h>

#define FOR_EACH_PICTURE_FILTER(filter)                                 \
    for (const BpFilter *const *filter = bp_filters; *filter; filter++) \
        if (!(*filter)->analyse)

static BpImage *make_small_scene(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    BpImage *scene = random_scene(random, 21, 14, 4, BP_U8);
    set_sample(scene, 3, 3, 3, 0);
    return scene;
}

static void test_defaults_read_back(void)
{
    for (const BpFilter *const *filter = bp_filters; *filter; filter++) {
        BpSettings defaults = bp_settings_get_defaults(*filter), parsed = {*filter};
        for (const BpParam *const *param = (*filter)->params; *param; param++) {
            g_autofree char *text = bp_param_format(*param, (*param)->default_value);
            g_assert_true(bp_settings_parse(&parsed, (*param)->name, text, NULL));
            g_assert_cmpfloat(bp_settings_get(&parsed, *param), ==, bp_settings_get(&defaults, *param));
        }
    }
}

static void test_bad_settings(void)
{
    static const char *const cases[][3] = {
        {"detail", "1.5", "0 to 1"},     {"detail", "nan", "0 to 1"},        {"detail", "0,5", "“0,5”"},
        {"detail", "", "0 to 1"},        {"regions", "2.5", "whole number"}, {"regions", "-1", "0 to 1000000"},
        {"result", "0", "colours, out"}, {"flavour", "red", "no parameter"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        BpSettings settings = parse_settings("segment", "");
        g_autoptr(GError) error = NULL;
        g_assert_false(bp_settings_parse(&settings, cases[i][0], cases[i][1], &error));
        g_assert_error(error, BP_ERROR, BP_ERROR_SETTING);
        g_assert_nonnull(strstr(error->message, cases[i][2]));
    }
}

static void assert_fails(BpImage shape, BpError code)
{
    BpSettings settings = parse_settings("contours", "device=cpu");
    BpRunStats stats;
    g_autoptr(GError) error = NULL;
    g_assert_null(bp_run(&settings, &shape, NULL, &stats, &error));
    g_assert_error(error, BP_ERROR, (int)code);
}

/* These images have no pixels, so reading any would crash. */
static void test_limits(void)
{
    assert_fails((BpImage){0, 5, 3}, BP_ERROR_INPUT);
    assert_fails((BpImage){BP_MAX_SIDE + 1, 1, 3}, BP_ERROR_INPUT);
    assert_fails((BpImage){40000, 40000, 3}, BP_ERROR_INPUT);
    assert_fails((BpImage){9, 9, 5}, BP_ERROR_INPUT);

    Spy *spy = spy_on(bp_cpu_get_backend(0));
    spy->available = 1000000;
    bp_backend_replace(BP_DEVICE_CPU, &spy->backend);
    assert_fails((BpImage){4000, 4000, 3}, BP_ERROR_MEMORY);
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
}

/* Whichever call to the GPU fails, `cuda` gives an error, `auto` the right image, and nothing leaks. */
static void test_every_fault(const BpBackend *backend)
{
    g_autoptr(BpImage) scene = make_small_scene();
    int warning_count = 0;
    FOR_EACH_PICTURE_FILTER (filter) {
        g_autoptr(BpImage) expected = run_filter(bp_cpu_get_backend(0), (*filter)->name, "", scene);
        Spy *spy = spy_on(backend);
        bp_image_free(run_filter(&spy->backend, (*filter)->name, "", scene));
        for (int call = spy->calls; call > 0; call -= is_quick() ? 97 : 1) {
            for (int is_auto = 0; is_auto < 2; is_auto++) {
                spy_on(backend)->failing_call = call;
                BpSettings settings = parse_settings((*filter)->name, is_auto ? "device=auto" : "device=cuda");
                BpRunStats stats;
                g_autoptr(GError) error = NULL;
                g_autoptr(BpImage) result = bp_run(&settings, scene, NULL, &stats, &error);
                g_assert_cmpuint(spy->bytes, ==, 0);
                warning_count += stats.warning[0] != 0;
                if (is_auto) {
                    g_assert_cmpstr(stats.device, ==, "cpu");
                    assert_images_equal(result, expected);
                } else {
                    g_assert_null(result);
                    g_assert_nonnull(strstr(error->message, "injected fault"));
                }
            }
        }
    }
    /* One warning for a full GPU and one for a failed one, in the whole process. */
    static int total_warning_count;
    total_warning_count += warning_count;
    g_assert_cmpint(total_warning_count, >=, 1);
    g_assert_cmpint(total_warning_count, <=, 2);
}

typedef struct {
    int calls_left;
    double progress;
} Countdown;

static bool count_down(double progress, void *data)
{
    Countdown *countdown = data;
    g_assert_cmpfloat(progress, >=, countdown->progress - 1e-9);
    g_assert_cmpfloat(progress, <=, 1);
    countdown->progress = progress;
    return countdown->calls_left-- > 0;
}

static void test_cancel(const BpBackend *backend)
{
    g_autoptr(BpImage) scene = make_small_scene();
    FOR_EACH_PICTURE_FILTER (filter) {
        BpSettings settings = parse_settings((*filter)->name, "");
        g_autoptr(BpImage) result = NULL;
        for (int calls = 0; !result; calls += is_quick() ? 16 : 1) {
            Spy *spy = spy_on(backend);
            bp_backend_replace(BP_DEVICE_CUDA, &spy->backend);
            Countdown countdown = {calls};
            BpRunStats stats;
            g_autoptr(GError) error = NULL;
            result = bp_run(&settings, scene, &(BpProgressCallback){count_down, &countdown}, &stats, &error);
            g_assert_cmpuint(spy->bytes, ==, 0);
            g_assert_true(result ? countdown.progress == 1 && calls > 0
                                 : g_error_matches(error, BP_ERROR, BP_ERROR_CANCELLED));
        }
    }
}

static void test_thread_counts(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    g_autoptr(BpImage) scene = random_scene(random, 173, 139, 3, BP_U16);
    FOR_EACH_PICTURE_FILTER (filter) {
        bp_devices_set_thread_count(1);
        g_autoptr(BpImage) alone = run_filter(bp_cpu_get_backend(0), (*filter)->name, "", scene);
        bp_devices_release_memory();
        bp_devices_set_thread_count(7);
        g_autoptr(BpImage) together = run_filter(bp_cpu_get_backend(0), (*filter)->name, "", scene);
        assert_images_equal(together, alone);
    }
    bp_devices_set_thread_count(0);
}

/* It saves the copy to the host, and the memory and the copy back. */
static void test_chain_stays_on_device(const BpBackend *backend)
{
    g_autoptr(BpImage) scene = make_small_scene();
    Spy *spy = spy_on(backend);
    g_autoptr(BpImage) clean = run_filter(&spy->backend, "median", "", scene);
    g_autoptr(BpImage) expected = run_filter(&spy->backend, "canny", "", clean);
    int calls_apart = spy->calls;

    BpChain chain = {{parse_settings("median", "device=cuda"), parse_settings("canny", "")}, 2};
    spy_on(backend);
    g_autoptr(BpImage) lines = bp_chain_run(&chain, scene, &(BpRunStats){0}, NULL);
    assert_images_equal(lines, expected);
    g_assert_cmpuint(spy->bytes, ==, 0);
    g_assert_cmpint(spy->calls, ==, calls_apart - 3 - 1); /* and one wait for the end of a job */
}

static int trim_count;

static void count_trim(void)
{
    trim_count++;
}

static void test_full_gpu_is_trimmed(void)
{
    g_autoptr(BpImage) scene = make_small_scene();
    Spy *spy = spy_on(bp_cpu_get_backend(0));
    spy->backend.trim = count_trim;
    bp_image_free(run_filter(&spy->backend, "contours", "", scene));
    g_assert_cmpint(trim_count, ==, 0);

    spy->memory_limit = spy->peak_bytes / 100;
    BpSettings settings = parse_settings("contours", "device=cuda");
    g_autoptr(GError) error = nullptr;
    g_assert_null(bp_run(&settings, scene, nullptr, &(BpRunStats){0}, &error));
    g_assert_error(error, BP_ERROR, BP_ERROR_MEMORY);
    g_assert_cmpint(trim_count, ==, 1);
}

static size_t pinned_bytes;

static void *allocate_mock_pinned(size_t size)
{
    void *memory = malloc(size);
    pinned_bytes += malloc_usable_size(memory);
    return memory;
}

static void free_mock_pinned(void *memory)
{
    pinned_bytes -= malloc_usable_size(memory);
    free(memory);
}

static void test_pinned_memory_is_bounded(void)
{
    enum { HOST_BYTES = 4000000, BLOCK_BYTES = 100000, BLOCK_COUNT = 30 };
    const BpBackend gpu = {.allocate_pinned = allocate_mock_pinned, .free_pinned = free_mock_pinned};
    Spy *host = spy_on(bp_cpu_get_backend(0));
    host->available = HOST_BYTES;
    bp_backend_replace(BP_DEVICE_CPU, &host->backend);

    void *oversized = bp_pool_alloc(HOST_BYTES / 2, &gpu), *blocks[BLOCK_COUNT];
    g_assert_nonnull(oversized);
    g_assert_cmpuint(pinned_bytes, ==, 0);
    for (int i = 0; i < BLOCK_COUNT; i++) {
        blocks[i] = bp_pool_alloc(BLOCK_BYTES, &gpu);
        g_assert_nonnull(blocks[i]);
    }
    g_assert_cmpuint(pinned_bytes, >, HOST_BYTES / 5);
    g_assert_cmpuint(pinned_bytes, <=, HOST_BYTES / 4);

    bp_pool_free(oversized);
    for (int i = 0; i < BLOCK_COUNT; i++)
        bp_pool_free(blocks[i]);
    bp_pool_trim();
    g_assert_cmpuint(pinned_bytes, ==, 0);
    bp_backend_replace(BP_DEVICE_CPU, bp_cpu_get_backend(0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/engine/defaults-read-back", test_defaults_read_back);
    g_test_add_func("/engine/bad-settings", test_bad_settings);
    g_test_add_func("/engine/limits", test_limits);
    g_test_add_func("/engine/thread-counts-agree", test_thread_counts);
    g_test_add_func("/engine/full-gpu-is-trimmed", test_full_gpu_is_trimmed);
    g_test_add_func("/engine/pinned-memory-is-bounded", test_pinned_memory_is_bounded);
    add_device_test("/engine/every-fault", test_every_fault);
    add_device_test("/engine/cancel", test_cancel);
    add_device_test("/engine/chain-stays-on-device", test_chain_stays_on_device);
    return g_test_run();
}
