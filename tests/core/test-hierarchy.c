/* Basins and merges, against walking downhill from every pixel and recounting every border at every step. */
#include "filters/segment/paint.h"
#include "tests/core/harness.h"

static int reference_sink(BpPlanes strength, int x, int y)
{
    static const int steps[5][2] = {{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}};
    int best = -1;
    for (int i = 0; i < 5; i++) {
        int u = x + steps[i][0], v = y + steps[i][1], index = v * strength.width + u;
        if (u >= 0 && v >= 0 && u < strength.width && v < strength.height &&
            (best < 0 || strength.values[index] < strength.values[best]))
            best = index;
    }
    return best == y * strength.width + x ? best
                                          : reference_sink(strength, best % strength.width, best / strength.width);
}

static void check_basins(const BpHierarchy *hierarchy, BpPlanes strength)
{
    int sinks = 0;
    FOR_EACH_PIXEL (&strength, x, y) {
        int here = y * strength.width + x, sink = reference_sink(strength, x, y);
        g_assert_cmpint(hierarchy->basins.values[here], ==,
                        sink == here ? sinks++ : hierarchy->basins.values[sink]);
    }
    g_assert_cmpint(hierarchy->count, ==, sinks);
}

typedef struct {
    const BpHierarchy *hierarchy;
    BpPlanes strength, colours;
    int min_area;
    double *max_costs; /* for the edges right of and below each pixel: their border's maximum cost so far */
    float level;
} Replay;

typedef struct {
    double area, strength, colour[3];
} Means;

static int get_region(const Replay *replay, int x, int y, int step)
{
    int basin = replay->hierarchy->basins.values[y * replay->strength.width + x];
    while (replay->hierarchy->merges[basin].step < step)
        basin = replay->hierarchy->merges[basin].into;
    return basin;
}

static Means *measure_regions(const Replay *replay, int step)
{
    const BpPlanes colours = replay->colours;
    Means *regions = g_new0(Means, replay->hierarchy->count);
    g_autofree int *names = g_new(int, replay->hierarchy->count);
    bp_hierarchy_get_regions(replay->hierarchy, step, names);
    FOR_EACH_PIXEL (&replay->strength, x, y) {
        int name = names[replay->hierarchy->basins.values[y * replay->strength.width + x]];
        g_assert_cmpint(name, ==, get_region(replay, x, y, step));
        Means *means = &regions[name];
        means->area++;
        means->strength += (bp_planes_get_row(replay->strength, 0, y)[x] - means->strength) / means->area;
        for (int c = 0; c < 3; c++) {
            float colour =
                bp_planes_get_row(colours, c, MIN(y / 2, colours.height - 1))[MIN(x / 2, colours.width - 1)];
            means->colour[c] += (colour - means->colour[c]) / means->area;
        }
    }
    return regions;
}

/* As docs/filters/segment.md gives it. */
static double reference_cost(double sum, int length, Means a, Means b, int min_area)
{
    double area = fmin(a.area, b.area);
    double d = hypot(hypot(a.colour[0] - b.colour[0], a.colour[1] - b.colour[1]), a.colour[2] - b.colour[2]);
    return 2.5 * sum / length * pow(length / sqrt(area), .04) / sqrt(1 + 100 / area) * sqrt((d + .1) / (d + .5)) /
               pow(1 + fmax(a.strength, b.strength) / .03, .15) -
           5 * (area < min_area);
}

/* A merge joins two neighbours, at no less than their border costs now. No border that has always been cheaper may
 * be left, and levels never fall. */
static void check_step(Replay *replay, int step)
{
    const BpPlanes strength = replay->strength;
    const size_t count = replay->hierarchy->count;
    g_autofree Means *regions = measure_regions(replay, step);
    g_autofree double *sums = g_new0(double, count *count);
    g_autofree int *lengths = g_new0(int, count *count);
    g_autofree size_t *pairs = g_new0(size_t, 2 * bp_planes_get_area(strength));
    FOR_EACH_PIXEL (&strength, x, y)
        for (int down = 0; down < 2; down++) {
            int u = MIN(x + !down, strength.width - 1), v = MIN(y + down, strength.height - 1);
            int a = get_region(replay, x, y, step), b = get_region(replay, u, v, step);
            size_t pair = pairs[2 * (y * strength.width + x) + down] = MIN(a, b) * count + MAX(a, b);
            sums[pair] += MAX(bp_planes_get_row(strength, 0, y)[x], bp_planes_get_row(strength, 0, v)[u]);
            lengths[pair] += a != b;
        }

    int removed = 0;
    while (replay->hierarchy->merges[removed].step != step)
        g_assert_cmpint(++removed, <, count);
    BpMerge merge = replay->hierarchy->merges[removed];
    size_t merged = MIN(removed, merge.into) * count + MAX(removed, merge.into);
    g_assert_cmpint(lengths[merged], >, 0);
    g_assert_cmpfloat(merge.level, >=, replay->level);
    for (size_t edge = 0; edge < 2 * bp_planes_get_area(strength); edge++) {
        size_t pair = pairs[edge];
        if (!lengths[pair])
            continue;
        double cost = reference_cost(sums[pair], lengths[pair], regions[pair / count], regions[pair % count],
                                     replay->min_area);
        replay->max_costs[edge] = step ? fmax(replay->max_costs[edge], cost) : cost;
        g_assert_cmpfloat(merge.level, <=, fmax(replay->max_costs[edge], replay->level) + 1e-5);
        if (pair == merged)
            g_assert_cmpfloat(merge.level, >=, fmin(cost, 1) - 1e-5);
    }
    replay->level = merge.level;
}

static void test_against_brute_force(const BpBackend *backend)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int i = 0; i < get_repeat_count(30); i++) {
        BpPlanes strength = {NULL, g_rand_int_range(random, 1, i % 7 == 6 ? 2 : 45),
                             g_rand_int_range(random, 1, 16), 1};
        g_autofree float *values = g_new0(float, bp_planes_get_area(strength));
        int levels = (int[]){1000000, 3, 1}[i % 3]; /* few levels make plateaus and ties */
        for (size_t k = 0; k < bp_planes_get_area(strength); k++)
            values[k] = (float)g_rand_int_range(random, 0, levels) / (float)levels;

        BpPlanes colours = {NULL, MAX(strength.width / 2, 1), MAX(strength.height / 2, 1), 3};
        g_autofree float *colour_values = g_new(float, 3 * bp_planes_get_area(colours));
        for (size_t k = 0; k < 3 * bp_planes_get_area(colours); k++)
            colour_values[k] = (float)g_rand_double_range(random, -1, 1);

        BpJob *job = bp_job_start(backend, NULL, NULL);
        strength.values = bp_job_import(job, values, sizeof(float) * bp_planes_get_area(strength));
        colours.values = bp_job_import(job, colour_values, sizeof(float) * 3 * bp_planes_get_area(colours));
        int min_area = i % 2 * 25;
        const BpHierarchy *hierarchy = bp_hierarchy_build(job, strength, colours, (BpHierarchyOptions){min_area});
        strength.values = values;
        colours.values = colour_values;
        check_basins(hierarchy, strength);
        g_autofree double *max_costs = g_new(double, 2 * bp_planes_get_area(strength));
        Replay replay = {hierarchy, strength, colours, min_area, max_costs, -INFINITY};
        for (int step = 0; step < hierarchy->count - 1; step++)
            check_step(&replay, step);
        g_assert_true(bp_job_end(job, NULL));
    }
}

/* A flat source has no edge to follow, as where a thin line parts two regions of one colour. */
static void test_enlarged_border_follows_the_ridge(const BpBackend *backend)
{
    enum { WIDTH = 60, HEIGHT = 12, ZOOM = 8 };
    const double top = 4.2, slope = .05;
    float values[HEIGHT][WIDTH];
    BpPlanes strength = {NULL, WIDTH, HEIGHT, 1};
    FOR_EACH_PIXEL (&strength, x, y)
        values[y][x] = .9f * expf((float)-pow(y + .5 - top - slope * (x + .5), 2) / 3);
    g_autoptr(BpImage) flat = new_image(WIDTH * ZOOM, HEIGHT * ZOOM, 1, BP_U8);
    memset(flat->pixels, 0, bp_image_get_bytes(flat));

    BpJob *job = bp_job_start(backend, NULL, &(BpRunStats){0});
    strength.values = bp_job_import(job, values, sizeof values);
    const BpHierarchy *hierarchy =
        bp_hierarchy_build(job, strength, make_empty_colours(job), (BpHierarchyOptions){.is_upsampled = true});
    BpImage source = bp_job_import_image(job, flat);
    BpCut cut = bp_cut_new(job, hierarchy, hierarchy->count - 2, &source, BP_ALPHA_SHAPE);
    BpImage painted = bp_paint_labels(job, &cut);
    g_autoptr(BpImage) labels = bp_job_export_image(job, &painted);
    g_assert_true(bp_job_end(job, NULL));
    FOR_EACH_PIXEL (labels, x, y) {
        double depth = y + .5 - ZOOM * top - slope * (x + .5);
        if (fabs(depth) > 1.5)
            g_assert_cmpfloat(get_sample(labels, x, y, 0), ==, depth < 0 ? 1 : 2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/hierarchy/equals-a-plain-search", test_against_brute_force);
    add_device_test("/hierarchy/enlarged-border-follows-the-crest", test_enlarged_border_follows_the_ridge);
    return g_test_run();
}
