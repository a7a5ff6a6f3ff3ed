/* The lasso's choice, on made-up strengths. tests/reference snaps to the shapes in images. */
#include "cpu/backend.h"
#include "engine/pool.h"
#include "filters/snap/basin-labelling.h"
#include "filters/snap/window.h"
#include "tests/core/harness.h"

enum { WIDTH = 70, HEIGHT = 50, VISITED = 2 };

static BpImage *make_ellipse(double half_width, double half_height)
{
    BpImage *selection = new_image(WIDTH, HEIGHT, 1, BP_U8);
    FOR_EACH_PIXEL (selection, x, y)
        set_sample(selection, x, y, 0, hypot((x - 30) / half_width, (y - 25) / half_height) <= 1 ? 255 : 0);
    return selection;
}

/* Visits a connected piece, and counts its pixels that the lasso has on the same side. */
static int count_agreeing(int map[HEIGHT][WIDTH], const BpImage *lasso, int x, int y, int side)
{
    if (x < 0 || y < 0 || x >= WIDTH || y >= HEIGHT || map[y][x] != side)
        return 0;
    map[y][x] = VISITED;
    return ((get_sample(lasso, x, y, 0) > 0) == side) + count_agreeing(map, lasso, x - 1, y, side) +
           count_agreeing(map, lasso, x + 1, y, side) + count_agreeing(map, lasso, x, y - 1, side) +
           count_agreeing(map, lasso, x, y + 1, side);
}

static void select_regions(int map[HEIGHT][WIDTH], BpPlanes strength, const BpImage *lasso, double radius)
{
    BpSelectionDistance rough;
    g_assert_true(bp_compute_selection_distance(&rough, lasso, WIDTH, HEIGHT, NULL));
    BpJob *job = bp_job_start(bp_cpu_get_backend(0), NULL, NULL);
    const BpHierarchy *hierarchy =
        bp_hierarchy_build(job, strength, make_empty_colours(job), (BpHierarchyOptions){0});
    g_autofree int *sides = g_new(int, hierarchy->count);
    bp_label_basins_by_lasso(job, hierarchy, &rough, radius, sides);
    FOR_EACH_PIXEL (lasso, x, y)
        map[y][x] = sides[hierarchy->basins.values[y * WIDTH + x]];
    g_assert_true(bp_job_end(job, NULL));
    bp_pool_free(rough.plane.values);
}

static void test_no_stray_island_or_hole(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(BpImage) lasso = make_ellipse(20, 14);
    for (int i = 0; i < get_repeat_count(400); i++) {
        float values[HEIGHT][WIDTH];
        FOR_EACH_PIXEL (lasso, x, y)
            values[y][x] = (float)pow(g_rand_double(random), 1 + i % 5);
        int map[HEIGHT][WIDTH];
        select_regions(map, (BpPlanes){(float *)values, WIDTH, HEIGHT, 1}, lasso, 3 + i % 7);
        g_assert_cmpint(map[25][30], ==, 1);
        FOR_EACH_PIXEL (lasso, x, y)
            if (map[y][x] != VISITED)
                g_assert_cmpint(count_agreeing(map, lasso, x, y, map[y][x]), >, 0);
    }
}

static void test_window(void)
{
    g_autoptr(BpImage) lasso = make_ellipse(5, 3);
    BpBox usual = bp_get_selection_window(lasso, 10), shorter = bp_get_selection_window(lasso, 2),
          wide = bp_get_selection_window(lasso, 50);
    g_assert_cmpmem(&usual, sizeof usual, &shorter, sizeof shorter);
    g_assert_true(0 < wide.left && wide.left < usual.left && usual.left < 25);
    g_assert_true(HEIGHT > wide.bottom && wide.bottom > usual.bottom && usual.bottom > 29);

    g_autoptr(BpImage) part = bp_window_crop(lasso, usual, NULL);
    g_autoptr(BpImage) again = bp_window_paste(part, usual, lasso, NULL);
    assert_images_equal(again, lasso);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/snap/no-stray-island-or-hole", test_no_stray_island_or_hole);
    g_test_add_func("/snap/window", test_window);
    return g_test_run();
}
