/* The results of `segment` on every back end, checked against each other and against the source. */
#include "cpu/backend.h"
#include "tests/core/spy.h"

static int get_label(const BpImage *labels, int x, int y)
{
    return (int)get_sample(labels, MIN(x, labels->width - 1), MIN(y, labels->height - 1), 0);
}

/* It also checks that the labels count up from 1 as they are met. */
static int count_labels(const BpImage *labels)
{
    int highest = 0;
    FOR_EACH_PIXEL (labels, x, y) {
        g_assert_cmpint(get_label(labels, x, y), <=, highest + 1);
        highest = MAX(highest, get_label(labels, x, y));
    }
    return highest;
}

static void check_colours(const BpImage *colours, const BpImage *labels, const BpImage *source)
{
    g_autofree double(*sums)[4] = g_malloc0_n(count_labels(labels) + 1, sizeof *sums);
    FOR_EACH_PIXEL (source, x, y) {
        double weight = source->has_alpha ? get_sample(source, x, y, source->colours) : 1;
        for (int c = 0; c < source->colours; c++)
            sums[get_label(labels, x, y)][c] += weight * get_sample(source, x, y, c);
        sums[get_label(labels, x, y)][3] += weight;
    }
    FOR_EACH_PIXEL (source, x, y)
        for (int c = 0; c < bp_image_get_channel_count(source); c++) {
            const double *sum = sums[get_label(labels, x, y)];
            double expected = c < source->colours ? sum[c] / sum[3] : get_sample(source, x, y, c);
            g_assert_cmpfloat_with_epsilon(get_sample(colours, x, y, c), expected,
                                           source->sample == BP_F32 ? 1e-6 : .51);
        }
}

static BpImage *run_segment(const BpBackend *backend, const char *result, const char *others, const BpImage *source)
{
    g_autofree char *settings = g_strdup_printf("result=%s %s", result, others);
    return run_filter(backend, "segment", settings, source);
}

static void test_results_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int i = 0; i < get_repeat_count(12); i++) {
        BpSample sample = (BpSample[]){BP_U8, BP_U16, BP_F32}[i % 3];
        g_autoptr(BpImage) scene = random_scene(random, g_rand_int_range(random, 1, 140),
                                                g_rand_int_range(random, 1, 140), 4 - i / 3, sample);
        double white = bp_get_full_scale(sample);
        for (int x = 0; scene->has_alpha && x < scene->width; x++)
            set_sample(scene, x, 0, scene->colours, white / 2);
        const char *size = i % 2 ? "working-size=0" : "working-size=53";
        g_autoptr(BpImage) labels = run_segment(backend, "labels", size, scene);
        g_autoptr(BpImage) colours = run_segment(backend, "colours", size, scene);
        g_autoptr(BpImage) outlines = run_segment(backend, "outlines", size, scene);
        g_autoptr(BpImage) hierarchy = run_segment(backend, "hierarchy", size, scene);
        check_colours(colours, labels, scene);
        FOR_EACH_PIXEL (scene, x, y) {
            int label = get_label(labels, x, y);
            bool is_border = label != get_label(labels, x + 1, y) || label != get_label(labels, x, y + 1);
            double above_cut = get_sample(hierarchy, x, y, 0) / white - .365;
            g_assert_cmpfloat(get_sample(outlines, x, y, 0), ==, is_border * white);
            g_assert_true(is_border ? above_cut > -.002 : above_cut < .002);
        }
    }
}

static void test_devices_agree(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autoptr(BpImage) scene = random_scene(random, 211, 160, 3, BP_U8);
    g_autoptr(BpImage) expected = run_segment(bp_cpu_get_backend(0), "colours", "working-size=128", scene);
    g_autoptr(BpImage) actual = run_segment(backend, "colours", "working-size=128", scene);
    assert_images_equal(actual, expected);
}

static void assert_nested(const BpImage *finer, const BpImage *coarser)
{
    g_autofree int *parents = g_new0(int, count_labels(finer) + 1);
    FOR_EACH_PIXEL (finer, x, y) {
        int *parent = &parents[get_label(finer, x, y)];
        g_assert_true(*parent == 0 || *parent == get_label(coarser, x, y));
        *parent = get_label(coarser, x, y);
    }
}

static void test_nesting(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    g_autoptr(BpImage) scene = random_scene(random, 150, 120, 3, BP_U8);
    g_autoptr(BpImage) finer = run_segment(backend, "labels", "working-size=100 detail=1", scene);
    int basins = count_labels(finer);
    for (int tenths = 9; tenths >= 0; tenths -= 3) {
        g_autofree char *settings = g_strdup_printf("working-size=100 detail=0.%d", tenths);
        g_autoptr(BpImage) coarser = run_segment(backend, "labels", settings, scene);
        assert_nested(finer, coarser);
        bp_image_free(finer);
        finer = g_steal_pointer(&coarser);
    }
    g_assert_cmpint(count_labels(finer), <=, basins / 2);
}

/* Counts the 4-connected components, by flood fill. */
static int count_components(const BpImage *labels)
{
    const int width = labels->width, area = (int)bp_image_get_area(labels);
    g_autofree bool *is_seen = g_new0(bool, area);
    g_autofree int *stack = g_new(int, area);
    int component_count = 0;
    for (int seed = 0; seed < area; seed++) {
        if (is_seen[seed])
            continue;
        component_count++;
        stack[0] = seed;
        is_seen[seed] = true;
        for (int size = 1; size > 0;) {
            const int pixel = stack[--size], x = pixel % width, y = pixel / width;
            for (int side = 0; side < 4; side++) {
                const int u = bp_clamp(x + (side == 0) - (side == 1), 0, width - 1),
                          v = bp_clamp(y + (side == 2) - (side == 3), 0, labels->height - 1);
                if (!is_seen[v * width + u] && get_label(labels, u, v) == get_label(labels, x, y)) {
                    is_seen[v * width + u] = true;
                    stack[size++] = v * width + u;
                }
            }
        }
    }
    return component_count;
}

/* Strong noise at the full size makes the fit of the borders cut off many fragments. */
static void test_enlarged_regions_are_connected(const BpBackend *backend)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(13);
    for (int i = 0; i < get_repeat_count(6); i++) {
        g_autoptr(BpImage) scene = random_scene(rng, g_rand_int_range(rng, 150, 600),
                                                g_rand_int_range(rng, 100, 200), i % 2 ? 3 : 1, BP_F32);
        FOR_EACH_PIXEL (scene, x, y)
            set_sample(scene, x, y, 0, get_sample(scene, x, y, 0) + .15 * gaussian_noise(rng));
        g_autoptr(BpImage) finer = nullptr;
        for (int region_count = 2048; region_count > 1; region_count /= 4) {
            g_autofree char *settings = g_strdup_printf("working-size=130 regions=%d", region_count);
            g_autoptr(BpImage) labels = run_segment(backend, "labels", settings, scene);
            g_assert_cmpint(count_components(labels), ==, count_labels(labels));
            if (finer)
                g_assert_cmpint(count_labels(labels), ==, MIN(region_count, count_labels(finer)));
            assert_nested(finer ? finer : labels, labels);
            bp_image_free(finer);
            finer = g_steal_pointer(&labels);
        }
    }
}

static void test_region_count(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(BpImage) scene = new_image(260, 200, 1, BP_U8);
    FOR_EACH_PIXEL (scene, x, y)
        set_sample(scene, x, y, 0, g_rand_int_range(random, 0, 256));
    static const int counts[] = {1, 2, 17, 255, 256};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree char *settings = g_strdup_printf("regions=%d", counts[i]);
        g_autoptr(BpImage) labels = run_segment(backend, "labels", settings, scene);
        g_assert_cmpint(count_labels(labels), ==, counts[i]);
        g_assert_cmpint(labels->sample, ==, counts[i] > 255 ? BP_U16 : BP_U8);
    }
}

static void test_missing_pixel(const BpBackend *backend)
{
    g_autoptr(BpImage) halves = new_image(48, 40, 1, BP_F32);
    FOR_EACH_PIXEL (halves, x, y)
        set_sample(halves, x, y, 0, x == 9 && y == 9 ? NAN : x < 24 ? .125 : .875);
    g_autoptr(BpImage) labels = run_segment(backend, "labels", "regions=2", halves);
    g_autoptr(BpImage) colours = run_segment(backend, "colours", "regions=2", halves);
    FOR_EACH_PIXEL (halves, x, y)
        if (x < 23 || x > 24)
            g_assert_cmpint(get_label(labels, x, y), ==, x == 9 && y == 9 ? 0 : x < 24 ? 1 : 2);
    g_assert_true(isnan(get_sample(colours, 9, 9, 0)));
    g_assert_cmpfloat_with_epsilon(get_sample(colours, 10, 9, 0), .125, .04);
}

static void test_clear_layer(const BpBackend *backend)
{
    g_autoptr(BpImage) clear = new_image(9, 7, 4, BP_U8);
    g_autoptr(BpImage) labels = run_segment(backend, "labels", "alpha=missing", clear);
    g_autoptr(BpImage) colours = run_segment(backend, "colours", "", clear);
    g_assert_cmpint(count_labels(labels), ==, 0);
    assert_images_equal(colours, clear);
}

static void test_hierarchy_is_reused(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    g_autoptr(BpImage) scene = random_scene(random, 60, 50, 4, BP_U8);
    Spy *spy = spy_on(backend);
    const int *models = &spy->launches[BP_KERNEL_find_descent];
    g_autoptr(BpImage) first = run_segment(&spy->backend, "labels", "detail=0.9", scene);
    bp_image_free(run_segment(&spy->backend, "outlines", "detail=0.2", scene));
    g_autoptr(BpImage) again = run_segment(&spy->backend, "labels", "detail=0.9", scene);
    g_assert_cmpint(*models, ==, 1);
    assert_images_equal(again, first);

    for (int channel = 2; channel < 4; channel++) {
        set_sample(scene, 59, 49, channel, (int)get_sample(scene, 59, 49, channel) ^ 1);
        bp_image_free(run_segment(&spy->backend, "labels", "", scene));
        g_assert_cmpint(*models, ==, channel);
    }
    bp_image_free(run_segment(&spy->backend, "labels", "working-size=40", scene));
    g_assert_cmpint(*models, ==, 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/segment/results-agree", test_results_agree);
    add_device_test("/segment/devices-agree", test_devices_agree);
    add_device_test("/segment/regions-are-nested", test_nesting);
    add_device_test("/segment/enlarged-regions-are-connected", test_enlarged_regions_are_connected);
    add_device_test("/segment/region-count", test_region_count);
    add_device_test("/segment/missing-pixel", test_missing_pixel);
    add_device_test("/segment/clear-layer", test_clear_layer);
    add_device_test("/segment/hierarchy-is-reused", test_hierarchy_is_reused);
    return g_test_run();
}
