/* Strokes, against the distances between them and the pixels that they were traced from. */
#include "filters/trace/skeleton.h"
#include "filters/trace/trace.h"
#include "tests/core/harness.h"

#define ROUNDING 1e-9

typedef struct {
    double x, y;
} Point;

static BpImage *new_blank(int width, int height)
{
    BpImage *lines = new_image(width, height, 1, BP_U8);
    memset(lines->pixels, 0, bp_image_get_bytes(lines));
    return lines;
}

static Point interpolate(Point a, Point b, double fraction)
{
    return (Point){a.x + fraction * (b.x - a.x), a.y + fraction * (b.y - a.y)};
}

static double distance_to_segment(Point point, Point a, Point b)
{
    double dx = b.x - a.x, dy = b.y - a.y;
    double fraction = ((point.x - a.x) * dx + (point.y - a.y) * dy) / fmax(dx * dx + dy * dy, ROUNDING);
    Point nearest = interpolate(a, b, CLAMP(fraction, 0, 1));
    return hypot(point.x - nearest.x, point.y - nearest.y);
}

static void draw_line(BpImage *lines, Point a, Point b, double width)
{
    FOR_EACH_PIXEL (lines, x, y)
        if (distance_to_segment((Point){x, y}, a, b) <= width / 2)
            set_sample(lines, x, y, 0, 255);
}

static void draw_circle(BpImage *lines, Point centre, double radius, double width)
{
    FOR_EACH_PIXEL (lines, x, y)
        if (fabs(hypot(x - centre.x, y - centre.y) - radius) <= width / 2)
            set_sample(lines, x, y, 0, 255);
}

static BpStroke get_stroke(const BpTrace *trace, guint index)
{
    return g_array_index(trace->strokes, BpStroke, index);
}

/* An open stroke stays at its last vertex, and a closed one goes round. */
static Point get_point(const BpTrace *trace, BpStroke stroke, guint index)
{
    index = stroke.is_closed ? index % stroke.count : MIN(index, stroke.count - 1);
    BpVertex vertex = g_array_index(trace->vertices, BpVertex, stroke.first + index);
    return (Point){vertex.x, vertex.y};
}

static double distance_to_strokes(const BpTrace *trace, Point point)
{
    double minimum = INFINITY;
    for (guint i = 0; i < trace->strokes->len; i++) {
        BpStroke stroke = get_stroke(trace, i);
        for (guint j = 0; j < stroke.count; j++)
            minimum = fmin(
                minimum, distance_to_segment(point, get_point(trace, stroke, j), get_point(trace, stroke, j + 1)));
    }
    return minimum;
}

static bool has_line_pixel_within(const BpImage *lines, Point point, double radius)
{
    for (int y = MAX((int)(point.y - radius), 0); y <= point.y + radius && y < lines->height; y++)
        for (int x = MAX((int)(point.x - radius), 0); x <= point.x + radius && x < lines->width; x++)
            if (get_sample(lines, x, y, 0) && hypot(x - point.x, y - point.y) <= radius)
                return true;
    return false;
}

/* Between two pixels, a line is up to half a diagonal from both. */
static void assert_strokes_stay_near_lines(const BpTrace *trace, const BpImage *lines, double tolerance)
{
    for (guint i = 0; i < trace->strokes->len; i++) {
        BpStroke stroke = get_stroke(trace, i);
        for (guint j = 0; j < stroke.count; j++)
            for (int eighth = 0; eighth < 8; eighth++) {
                Point point =
                    interpolate(get_point(trace, stroke, j), get_point(trace, stroke, j + 1), eighth / 8.);
                g_assert_true(has_line_pixel_within(lines, point, tolerance + G_SQRT2 / 2 + ROUNDING));
            }
    }
}

static Point random_point(GRand *random, const BpImage *lines)
{
    return (Point){g_rand_double_range(random, 0, lines->width), g_rand_double_range(random, 0, lines->height)};
}

static void test_strokes_follow_lines(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < get_repeat_count(150); round++) {
        g_autoptr(BpImage) lines = new_blank(g_rand_int_range(random, 1, 90), g_rand_int_range(random, 1, 90));
        double width = g_rand_double_range(random, 1, 5), tolerance = g_rand_double_range(random, 0, 4);
        for (int i = 0; i < 2; i++) {
            Point a = random_point(random, lines), b = random_point(random, lines);
            draw_line(lines, a, b, width);
            draw_circle(lines, interpolate(a, b, 0.5), g_rand_double_range(random, 8, 40), width);
        }
        g_autoptr(BpTrace) trace = bp_trace_lines(lines, tolerance);

        /* Lines that run side by side are one line of their joint width. */
        FOR_EACH_PIXEL (lines, x, y)
            if (get_sample(lines, x, y, 0))
                g_assert_cmpfloat(distance_to_strokes(trace, (Point){x, y}), <=, tolerance + 2 * width + 1);
        assert_strokes_stay_near_lines(trace, lines, tolerance);
    }
}

/* Noise has every kind of junction. */
static void test_fewest_strokes_cover_the_skeleton(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < get_repeat_count(200); round++) {
        g_autoptr(BpImage) lines = new_blank(g_rand_int_range(random, 1, 40), g_rand_int_range(random, 1, 40));
        double density = g_rand_double(random), tolerance = round % 4;
        FOR_EACH_PIXEL (lines, x, y)
            set_sample(lines, x, y, 0, g_rand_double(random) < density ? 255 : 0);
        g_auto(BpSkeleton) skeleton = bp_skeletonise(lines);
        g_autoptr(BpTrace) trace = bp_trace_lines(lines, tolerance);

        int ends = 0;
        for (guint i = 0; i < skeleton.pixels->len; i++) {
            int at = g_array_index(skeleton.pixels, int, i), row = at / skeleton.stride;
            Point pixel = {at % skeleton.stride - 1, row - 1};
            g_assert_cmpfloat(distance_to_strokes(trace, pixel), <=, tolerance + ROUNDING);
            ends += skeleton.links[at] ? __builtin_popcount(skeleton.links[at]) % 2 : 2;
        }
        for (guint i = 0; i < trace->strokes->len; i++)
            ends -= get_stroke(trace, i).is_closed ? 0 : 2;
        g_assert_cmpint(ends, ==, 0);
        assert_strokes_stay_near_lines(trace, lines, tolerance);
    }
}

static void test_circle_is_one_closed_stroke(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < get_repeat_count(60); round++) {
        g_autoptr(BpImage) lines = new_blank(120, 120);
        Point centre = {59 + g_rand_double(random), 59 + g_rand_double(random)};
        double radius = g_rand_double_range(random, 10, 55);
        draw_circle(lines, centre, radius, 1 + round % 5);
        g_autoptr(BpTrace) trace = bp_trace_lines(lines, 1);

        g_assert_cmpuint(trace->strokes->len, ==, 1);
        BpStroke stroke = get_stroke(trace, 0);
        g_assert_true(stroke.is_closed);
        g_assert_cmpuint(stroke.count, <=, 40);
        for (guint i = 0; i < stroke.count; i++) {
            Point point = get_point(trace, stroke, i);
            g_assert_cmpfloat_with_epsilon(hypot(point.x - centre.x, point.y - centre.y), radius, 1.5);
        }
    }
}

static void test_strokes_go_straight_through_junctions(void)
{
    const Point bars[][2] = {{{5, 30}, {75, 30}}, {{20, 5}, {20, 55}}, {{60, 30}, {60, 58}}};
    g_autoptr(BpImage) lines = new_blank(80, 60);
    for (size_t i = 0; i < G_N_ELEMENTS(bars); i++)
        draw_line(lines, bars[i][0], bars[i][1], 1);
    g_autoptr(BpTrace) trace = bp_trace_lines(lines, 1);

    g_assert_cmpuint(trace->strokes->len, ==, G_N_ELEMENTS(bars));
    g_assert_cmpuint(trace->vertices->len, ==, 2 * G_N_ELEMENTS(bars));
}

static void test_long_meander_is_one_stroke(void)
{
    g_autoptr(BpImage) lines = new_blank(1500, 401);
    FOR_EACH_PIXEL (lines, x, y)
        if (y % 4 == 0 || x == (y % 8 < 4 ? lines->width - 1 : 0))
            set_sample(lines, x, y, 0, 255);
    g_autoptr(BpTrace) trace = bp_trace_lines(lines, 1);

    g_assert_cmpuint(trace->strokes->len, ==, 1);
    g_assert_cmpuint(trace->vertices->len, <, 600);
}

static void test_half_white_is_a_line(void)
{
    g_autoptr(BpImage) lines = new_blank(1, 1);
    for (int intensity = 127; intensity <= 128; intensity++) {
        set_sample(lines, 0, 0, 0, intensity);
        g_autoptr(BpTrace) trace = bp_trace_lines(lines, 1);
        g_assert_cmpuint(trace->vertices->len, ==, intensity == 128);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trace/strokes-follow-lines", test_strokes_follow_lines);
    g_test_add_func("/trace/fewest-strokes-cover-the-skeleton", test_fewest_strokes_cover_the_skeleton);
    g_test_add_func("/trace/circle-is-one-closed-stroke", test_circle_is_one_closed_stroke);
    g_test_add_func("/trace/strokes-go-straight-through-junctions", test_strokes_go_straight_through_junctions);
    g_test_add_func("/trace/long-meander-is-one-stroke", test_long_meander_is_one_stroke);
    g_test_add_func("/trace/half-white-is-a-line", test_half_white_is_a_line);
    return g_test_run();
}
