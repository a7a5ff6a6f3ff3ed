#include "filters/trace/trace.h"

#include "filters/trace/simplify.h"
#include "filters/trace/skeleton.h"

/* The number of pixels of a branch over which its angle at a junction is measured. */
enum { BRANCH_ANGLE_PIXELS = 6 };
enum { NO_DIRECTION = -1 };

typedef struct {
    const BpSkeleton *skeleton;
    double tolerance;
    guint8 *unvisited; /* the links that belong to no stroke yet */
    GArray *chain;     /* every pixel of the current stroke */
    BpTrace *trace;
} Tracer;

static BpVertex get_vertex(const BpSkeleton *skeleton, int index)
{
    return (BpVertex){index % skeleton->stride - 1, index / skeleton->stride - 1};
}

static bool has_link(unsigned links, int direction)
{
    return links >> direction & 1;
}

static int get_other_link(unsigned two_links, int direction)
{
    return __builtin_ctz(two_links & ~(1U << direction));
}

/* The angle at which a branch leaves its junction. */
static double get_branch_angle(const BpSkeleton *skeleton, int junction, int direction)
{
    int index = junction + skeleton->neighbour_offsets[direction];
    for (int step = 1; step < BRANCH_ANGLE_PIXELS && __builtin_popcount(skeleton->links[index]) == 2; step++) {
        direction = get_other_link(skeleton->links[index], bp_reverse_direction(direction));
        index += skeleton->neighbour_offsets[direction];
    }
    BpVertex from = get_vertex(skeleton, junction), to = get_vertex(skeleton, index);
    return atan2(to.y - from.y, to.x - from.x);
}

/* The two of `branches` that are most nearly opposite. */
static unsigned find_straightest_pair(unsigned branches, const double *angles)
{
    unsigned pair = 0;
    double min_cosine = INFINITY;
    for (int a = 0; a < BP_DIRECTION_COUNT; a++)
        for (int b = 0; b < a; b++)
            if (has_link(branches, a) && has_link(branches, b) && cos(angles[a] - angles[b]) < min_cosine) {
                min_cosine = cos(angles[a] - angles[b]);
                pair = 1U << a | 1U << b;
            }
    return pair;
}

/* Returns the direction in which a stroke leaves a pixel that it entered by `entry`. The pairing of links does not
 * depend on `entry`, so a stroke ends only where their count is odd. */
static int get_exit_direction(const BpSkeleton *skeleton, int index, int entry)
{
    unsigned branches = skeleton->links[index];
    if (__builtin_popcount(branches) > 2) {
        double angles[BP_DIRECTION_COUNT];
        for (int direction = 0; direction < BP_DIRECTION_COUNT; direction++)
            angles[direction] = has_link(branches, direction) ? get_branch_angle(skeleton, index, direction) : 0;
        unsigned pair = find_straightest_pair(branches, angles);
        branches = has_link(pair, entry) ? pair : branches & ~pair; /* a pixel has four links at most */
    }
    return __builtin_popcount(branches) == 2 ? get_other_link(branches, entry) : NO_DIRECTION;
}

static void extend_chain(Tracer *tracer, int index)
{
    BpVertex vertex = get_vertex(tracer->skeleton, index);
    g_array_append_val(tracer->chain, vertex);
}

static void add_stroke(Tracer *tracer, int index, int direction)
{
    g_array_set_size(tracer->chain, 0);
    extend_chain(tracer, index);
    while (direction != NO_DIRECTION && has_link(tracer->unvisited[index], direction)) {
        tracer->unvisited[index] ^= 1U << direction;
        index += tracer->skeleton->neighbour_offsets[direction];
        tracer->unvisited[index] ^= 1U << bp_reverse_direction(direction);
        extend_chain(tracer, index);
        direction = get_exit_direction(tracer->skeleton, index, bp_reverse_direction(direction));
    }

    GArray *vertices = tracer->trace->vertices;
    BpStroke stroke = {vertices->len, .is_closed = direction != NO_DIRECTION};
    bp_simplify_polyline((BpVertex *)tracer->chain->data, tracer->chain->len, tracer->tolerance, vertices);
    g_array_set_size(vertices, vertices->len - stroke.is_closed);
    stroke.count = vertices->len - stroke.first;
    g_array_append_val(tracer->trace->strokes, stroke);
}

static void add_open_strokes(Tracer *tracer, int index)
{
    if (!tracer->skeleton->links[index])
        add_stroke(tracer, index, NO_DIRECTION);
    for (int direction = 0; direction < BP_DIRECTION_COUNT; direction++)
        if (has_link(tracer->unvisited[index], direction) &&
            get_exit_direction(tracer->skeleton, index, direction) == NO_DIRECTION)
            add_stroke(tracer, index, direction);
}

BpTrace *bp_trace_lines(const BpImage *lines, double tolerance)
{
    g_auto(BpSkeleton) skeleton = bp_skeletonise(lines);
    g_autofree guint8 *unvisited = g_memdup2(skeleton.links, skeleton.size);
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(BpVertex));
    BpTrace *trace = g_new(BpTrace, 1);
    *trace = (BpTrace){g_array_new(false, false, sizeof(BpVertex)), g_array_new(false, false, sizeof(BpStroke))};
    Tracer tracer = {&skeleton, tolerance, unvisited, chain, trace};
    const int *pixels = (int *)skeleton.pixels->data;

    for (guint i = 0; i < skeleton.pixels->len; i++)
        add_open_strokes(&tracer, pixels[i]);
    /* The remaining links form cycles. */
    for (guint i = 0; i < skeleton.pixels->len; i++)
        while (unvisited[pixels[i]])
            add_stroke(&tracer, pixels[i], __builtin_ctz(unvisited[pixels[i]]));
    return trace;
}

void bp_trace_free(BpTrace *trace)
{
    g_array_unref(trace->vertices);
    g_array_unref(trace->strokes);
    g_free(trace);
}
