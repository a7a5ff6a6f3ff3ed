/* Connected components against a flood fill, and the finish of lines against its definition. */
#include "filters/common/components.h"
#include "tests/core/harness.h"

enum { EMPTY, PLAIN, SEED };

/* Gives each 8-connected component a number from 1 in `labels`, and counts its pixels and its seeds. */
static void label_components(const BpImage *kinds, int *labels, int (*counts)[2])
{
    g_autofree int *stack = g_new(int, bp_image_get_area(kinds));
    const uint8_t *kind = kinds->pixels;
    for (int start = 0, label = 0; start < (int)bp_image_get_area(kinds); start++) {
        if (!kind[start] || labels[start])
            continue;
        labels[stack[0] = start] = ++label;
        for (int depth = 1; depth;) {
            int here = stack[--depth];
            counts[label][0]++;
            counts[label][1] += kind[here] == SEED;
            for (int i = 0; i < 9; i++) {
                int next = bp_clamp(here / kinds->width + i / 3 - 1, 0, kinds->height - 1) * kinds->width +
                           bp_clamp(here % kinds->width + i % 3 - 1, 0, kinds->width - 1);
                if (kind[next] && !labels[next])
                    labels[stack[depth++] = next] = label;
            }
        }
    }
}

static BpBitmap import_bits(BpJob *job, const BpImage *kinds, int kind)
{
    BpBitmap bits = {NULL, bp_div_up(kinds->width, 32), kinds->width, kinds->height};
    size_t size = sizeof(uint32_t) * bits.words_per_row * bits.height;
    uint32_t *tokens = memset(bp_job_allocate_host(job, size), 0, size);
    FOR_EACH_PIXEL (kinds, x, y)
        tokens[y * bits.words_per_row + x / 32] |= (uint32_t)(get_sample(kinds, x, y, 0) == kind) << x % 32;
    bits.words = bp_job_import(job, tokens, size);
    return bits;
}

static void test_components(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(30);
    for (int i = 0; i < get_repeat_count(80); i++) {
        int longest = i == 40 || i == 41 ? 1500 : 150, minimum = i % 2 ? g_rand_int_range(random, 1, 60) : 0;
        g_autoptr(BpImage) kinds =
            new_image(g_rand_int_range(random, 1, longest), g_rand_int_range(random, 1, longest), 1, BP_U8);
        double density =
            i % 10 == 9 ? .97 : g_rand_double_range(random, .2, .5); /* around where clusters join up */
        FOR_EACH_PIXEL (kinds, x, y)
            if (g_rand_double(random) < density)
                set_sample(kinds, x, y, 0, !minimum && g_rand_double(random) < .005 ? SEED : PLAIN);
        g_autofree int *labels = g_new0(int, bp_image_get_area(kinds));
        g_autofree int(*counts)[2] = g_malloc0_n(bp_image_get_area(kinds) + 1, sizeof *counts);
        label_components(kinds, labels, counts);

        BpJob *job = bp_job_start(backend, NULL, NULL);
        BpBitmap bits = import_bits(job, kinds, PLAIN);
        if (minimum)
            bp_remove_small_components(job, bits, minimum);
        else
            bp_apply_hysteresis(job, bits, import_bits(job, kinds, SEED), (BpBitmap){0});
        const uint32_t *kept = bp_job_fetch(job, bits.words, sizeof(uint32_t) * bits.words_per_row * bits.height);
        FOR_EACH_PIXEL (kinds, x, y) {
            const int *count = counts[labels[y * kinds->width + x]];
            g_assert_cmpint(kept[y * bits.words_per_row + x / 32] >> x % 32 & 1, ==,
                            minimum ? count[0] >= minimum : count[1] > 0);
        }
        g_assert_true(bp_job_end(job, NULL));
    }
}

static const char *const drawings[][2] = {
    {"canny", ""}, {"sobel", ""}, {"laplacian", ""}, {"contours", ""}, {"segment", "result=outlines "},
};

/* The sanitizers meet the vision model often enough elsewhere. */
static size_t count_drawings(void)
{
    return is_quick() ? 3 : G_N_ELEMENTS(drawings);
}

static BpImage *draw(const BpBackend *backend, size_t drawing, const char *finish, const BpImage *scene)
{
    g_autofree char *settings = g_strconcat(drawings[drawing][1], finish, NULL);
    return run_filter(backend, drawings[drawing][0], settings, scene);
}

static void test_width(const BpBackend *backend)
{
    static const double widths[] = {20, 1.5, 3, 2, 7.25};
    g_autoptr(GRand) random = g_rand_new_with_seed(31);
    for (size_t i = 0; i < count_drawings(); i++) {
        g_autoptr(BpImage) scene = random_scene(random, 283, 37, 3, (BpSample[]){BP_U8, BP_U16, BP_F32}[i % 3]);
        g_autofree char *finish = g_strdup_printf("width=%g", widths[i]);
        g_autoptr(BpImage) thin = draw(backend, i, "", scene);
        g_autoptr(BpImage) wide = draw(backend, i, finish, scene);
        g_assert_cmpfloat(get_max_difference(wide, thin), >, 0);
        int radius = (int)widths[i] / 2 + 1;
        FOR_EACH_PIXEL (scene, x, y) {
            double expected = 0;
            for (int v = MAX(y - radius, 0); v <= MIN(y + radius, scene->height - 1); v++)
                for (int u = MAX(x - radius, 0); u <= MIN(x + radius, scene->width - 1); u++)
                    expected = fmax(expected,
                                    get_sample(thin, u, v, 0) * fmin(widths[i] / 2 + .5 - hypot(u - x, v - y), 1));
            g_assert_cmpfloat_with_epsilon(get_sample(wide, x, y, 0), expected,
                                           scene->sample == BP_F32 ? 1e-6 : .51);
        }
    }
}

/* A speck, and a step across the image. */
static void test_min_length(const BpBackend *backend)
{
    g_autoptr(BpImage) scene = new_image(90, 200, 1, BP_U8);
    FOR_EACH_PIXEL (scene, x, y)
        set_sample(scene, x, y, 0, x >= 60 || hypot(x - 20, y - 100) < 11 ? 220 : 30);
    for (size_t i = 0; i < count_drawings(); i++) {
        g_autoptr(BpImage) all = draw(backend, i, "", scene);
        g_autoptr(BpImage) long_only = draw(backend, i, "min-length=195", scene);
        int speck = 0, step = 0;
        FOR_EACH_PIXEL (scene, x, y) {
            double intensity = get_sample(all, x, y, 0);
            *(x < 40 ? &speck : &step) += intensity > 25;
            g_assert_cmpfloat(get_sample(long_only, x, y, 0), ==, x >= 40 && intensity > 25 ? intensity : 0);
        }
        g_assert_cmpint(speck, >, 10);
        g_assert_cmpint(step, >=, 200);
    }
}

static void test_colours(const BpBackend *backend)
{
    static const struct {
        const char *settings;
        int channels, paper[4], line[4];
    } cases[] = {
        {"colour=#ff8000", 3, {0, 0, 0}, {255, 128, 0}},
        {"colour=#ff8000 style=black-on-white", 3, {255, 255, 255}, {255, 128, 0}},
        {"colour=#0000ff style=transparent", 4, {0, 0, 255, 0}, {0, 0, 255, 255}},
        {"colour=#404040", 1, {0}, {64}},
        {"colour=#ffffff style=black-on-white", 1, {255}, {0}},
        {"colour=#ffffff style=transparent", 2, {255, 0}, {255, 255}},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(32);
    g_autoptr(BpImage) scene = random_scene(random, 50, 30, 1, BP_U8);
    g_autoptr(BpImage) shape = run_filter(backend, "sobel", "", scene);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(BpImage) lines = run_filter(backend, "sobel", cases[i].settings, scene);
        g_assert_cmpint(bp_image_get_channel_count(lines), ==, cases[i].channels);
        FOR_EACH_PIXEL (scene, x, y)
            for (int c = 0; c < cases[i].channels; c++)
                g_assert_cmpfloat_with_epsilon(get_sample(lines, x, y, c),
                                               cases[i].paper[c] + (cases[i].line[c] - cases[i].paper[c]) *
                                                                       get_sample(shape, x, y, 0) / 255,
                                               .51);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/lines/components-equal-a-flood-fill", test_components);
    add_device_test("/lines/width", test_width);
    add_device_test("/lines/min-length", test_min_length);
    add_device_test("/lines/colours", test_colours);
    return g_test_run();
}
