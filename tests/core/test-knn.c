/* The KNN filter against brute force. */
#include "tests/core/call.h"

typedef struct {
    float square;
    int index;
} Candidate;

static int compare_distances(const void *a, const void *b)
{
    const Candidate *p = a, *q = b;
    return p->square != q->square ? (p->square > q->square) - (p->square < q->square) : p->index - q->index;
}

static int compare_indices(const void *a, const void *b)
{
    return ((const Candidate *)a)->index - ((const Candidate *)b)->index;
}

typedef struct {
    const BpImage *guide;
    const BpScene *values;
    bool are_labels;
    int neighbours;
    float lambda, pixels_apart;
} Problem;

static float get_value(const BpImage *image, int index)
{
    return (float)get_sample(image, index % image->width, index / image->width, 0);
}

static bool has_values(const Problem *problem, int index)
{
    for (int i = 0; i < bp_scene_get_band_count(problem->values); i++)
        if (!isfinite(get_value(get_band_image(problem->values, i), index)))
            return false;
    return !problem->are_labels || get_value(get_band_image(problem->values, 0), index) > 0;
}

static float get_guide_scale(const Problem *problem)
{
    double low = INFINITY, high = -INFINITY;
    FOR_EACH_PIXEL (problem->guide, x, y) {
        double value = get_sample(problem->guide, x, y, 0);
        low = isfinite(value) ? fmin(low, value) : low;
        high = isfinite(value) ? fmax(high, value) : high;
    }
    return high > low ? (float)(1 / ((high - low) * problem->lambda)) : 0;
}

/* Sorts every pixel by its distance. Returns how many are neighbours, which then stand in the order of the rows. */
static int find_neighbours(const Problem *problem, int own, Candidate *candidates)
{
    const BpImage *guide = problem->guide;
    int count = 0;
    for (int i = 0; i < (int)bp_image_get_area(guide); i++) {
        int dx = i % guide->width - own % guide->width, dy = i / guide->width - own / guide->width;
        volatile float difference = (get_value(guide, i) - get_value(guide, own)) * problem->pixels_apart;
        volatile float square = difference * difference;
        if (i == own || (isfinite(square) && has_values(problem, i)))
            candidates[count++] = (Candidate){i == own ? 0 : square + (float)(dx * dx + dy * dy), i};
    }
    qsort(candidates, count, sizeof *candidates, compare_distances);
    count = MIN(count, problem->neighbours);
    qsort(candidates, count, sizeof *candidates, compare_indices);
    return count;
}

static void check_means(const Problem *problem, const Call *call, int own, const Candidate *found, int count)
{
    for (int band = 0; band < bp_scene_get_band_count(problem->values); band++) {
        float sum = 0, mean = get_value(&get_result_band(call, 0, band)->image, own);
        for (int i = 0; i < count; i++)
            sum += get_value(get_band_image(problem->values, band), found[i].index);
        if (has_values(problem, own))
            g_assert_cmpfloat(mean, ==, sum / (float)count);
        else
            g_assert_true(isnan(mean));
    }
}

static void check_vote(const Problem *problem, const Call *call, int own, const Candidate *found, int count)
{
    const BpImage *labels = get_band_image(problem->values, 0);
    float winner = 0;
    int maximum = 0;
    for (int i = 0; i < count && has_values(problem, own); i++) {
        float label = get_value(labels, found[i].index);
        int votes = 0;
        for (int j = 0; j < count; j++)
            votes += get_value(labels, found[j].index) == label;
        if (votes > maximum || (votes == maximum && label < winner)) {
            maximum = votes;
            winner = label;
        }
    }
    float confidence = get_value(&get_result_band(call, 1, 0)->image, own);
    g_assert_cmpfloat(get_value(&get_result_band(call, 0, 0)->image, own), ==, winner);
    g_assert_true(maximum ? confidence == (float)maximum / (float)count : isnan(confidence));
}

static void set_random_pixels(GRand *random, BpImage *image, double fraction, double value)
{
    FOR_EACH_PIXEL (image, x, y)
        if (g_rand_double(random) < fraction)
            set_sample(image, x, y, 0, value);
}

static BpScene *random_values(GRand *random, int width, int height, bool are_labels, double missing)
{
    static const int highest[] = {2, 5, 60000};
    BpScene *scene =
        are_labels ? make_noise_scene(random, width, height, 1, BP_U16, 1, highest[g_rand_int_range(random, 0, 3)])
                   : make_noise_scene(random, width, height, g_rand_int_range(random, 1, 11), BP_F32, 0, 1000);
    for (int band = 0; !are_labels && band < bp_scene_get_band_count(scene); band++)
        FOR_EACH_PIXEL (get_band_image(scene, band), x, y)
            set_sample(get_band_image(scene, band), x, y, 0,
                       get_sample(get_band_image(scene, band), x, y, 0) / 1001);
    set_random_pixels(random, get_band_image(scene, bp_scene_get_band_count(scene) - 1), missing,
                      are_labels ? 0 : NAN);
    return scene;
}

/* Few levels make many ties. */
static BpScene *random_guide(GRand *random, int width, int height, int round)
{
    static const int highest[] = {0, 1, 3, 255};
    BpSample sample = round % 3 == 0 ? BP_U8 : round % 3 == 1 ? BP_U16 : BP_F32;
    BpScene *scene = make_noise_scene(random, width, height, 1, sample, 0, highest[g_rand_int_range(random, 0, 4)]);
    if (sample == BP_F32)
        set_random_pixels(random, get_band_image(scene, 0), .05, round % 2 ? NAN : -INFINITY);
    return scene;
}

static void test_equals_brute_force(const BpBackend *backend)
{
    static const int neighbours[] = {40, 1, 2, 7, 40, 13, 100, BP_MAX_NEIGHBOURS};
    static const double lambdas[] = {.035, 1. / 145, 1, .001, .25};
    g_autoptr(GRand) random = g_rand_new_with_seed(60);
    for (int round = 0; round < get_repeat_count(64); round++) {
        int width = g_rand_int_range(random, 1, 40), height = g_rand_int_range(random, 1, 18);
        double missing = round % 4 == 0 ? 0 : round % 4 == 1 ? .8 : .1;
        if (round % 16 == 4) /* its neighbours lie far off */
            width = 1, height = 300;
        else if (round % 16 == 8)
            width = 300, height = 1;
        Problem problem = {.are_labels = g_rand_boolean(random),
                           .neighbours = neighbours[g_rand_int_range(random, 0, G_N_ELEMENTS(neighbours))],
                           .lambda = (float)lambdas[round % G_N_ELEMENTS(lambdas)]};
        problem.values = random_values(random, width, height, problem.are_labels, missing);
        g_autofree char *settings =
            g_strdup_printf("neighbours=%d lambda=%.9g confidence=true values=%s", problem.neighbours,
                            problem.lambda, problem.are_labels ? "labels" : "probabilities");
        g_auto(Call) call = make_call(backend, "knn", settings, (BpScene *)problem.values);
        problem.guide = get_band_image(set_input(&call, "guide", random_guide(random, width, height, round)), 0);
        problem.pixels_apart = get_guide_scale(&problem);
        run_analysis(&call);

        g_autofree Candidate *found = g_new(Candidate, bp_image_get_area(problem.guide));
        for (int own = 0; own < width * height; own++)
            (problem.are_labels ? check_vote : check_means)(&problem, &call, own, found,
                                                            find_neighbours(&problem, own, found));
    }
}

/* An image that repeats down its rows gives a result that does. */
static void test_launches_leave_no_seam(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(61);
    enum { WIDTH = 19, PERIOD = 50, HEIGHT = 33000, MARGIN = 2 * PERIOD };
    g_autoptr(BpScene) pattern = make_noise_scene(random, WIDTH, PERIOD, 2, BP_U8, 1, 4);
    g_auto(Call) call = make_call(backend, "knn", "neighbours=9 lambda=0.5",
                                  make_noise_scene(random, WIDTH, HEIGHT, 1, BP_U8, 0, 0));
    BpImage *inputs[] = {
        get_band_image(call.inputs.source, 0),
        get_band_image(set_input(&call, "guide", make_noise_scene(random, WIDTH, HEIGHT, 1, BP_U8, 0, 0)), 0)};
    for (int i = 0; i < 2; i++)
        FOR_EACH_PIXEL (inputs[i], x, y)
            set_sample(inputs[i], x, y, 0, get_sample(get_band_image(pattern, i), x, y % PERIOD, 0));
    run_analysis(&call);
    const uint8_t *middle = (const uint8_t *)get_result_band(&call, 0, 0)->image.pixels + WIDTH * MARGIN;
    const size_t size = (size_t)WIDTH * (HEIGHT - 2 * MARGIN - PERIOD);
    g_assert_cmpmem(middle, size, middle + WIDTH * PERIOD, size);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/knn/equals-brute-force", test_equals_brute_force);
    add_device_test("/knn/launches-leave-no-seam", test_launches_leave_no_seam);
    return g_test_run();
}
