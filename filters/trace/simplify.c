#include "filters/trace/simplify.h"

/* Douglas-Peucker finds corners, but is quadratic on a spiral. A bounded segment length keeps it linear. */
enum { MAX_SEGMENT_VERTICES = 1024 };

static double get_squared_distance(BpVertex point, BpVertex from, BpVertex to)
{
    double x = point.x - from.x, y = point.y - from.y, dx = to.x - from.x, dy = to.y - from.y;
    double along = x * dx + y * dy, across = x * dy - y * dx, squared_length = dx * dx + dy * dy;

    if (along <= 0)
        return x * x + y * y;
    if (along >= squared_length)
        return (x - dx) * (x - dx) + (y - dy) * (y - dy);
    return across * across / squared_length;
}

/* The vertex farthest from the segment between `from` and `to`, or nullptr if none is beyond the tolerance. */
static const BpVertex *find_split_vertex(const BpVertex *from, const BpVertex *to, double tolerance)
{
    const BpVertex *split_vertex = nullptr;
    double max_distance = tolerance * tolerance;

    for (const BpVertex *vertex = from + 1; vertex < to; vertex++) {
        double distance = get_squared_distance(*vertex, *from, *to);
        if (distance > max_distance) {
            max_distance = distance;
            split_vertex = vertex;
        }
    }
    return split_vertex;
}

void bp_simplify_polyline(const BpVertex *chain, guint count, double tolerance, GArray *simplified)
{
    const BpVertex *endpoints[MAX_SEGMENT_VERTICES], *from = chain, *last = chain + count - 1;
    int stack_size = 0;

    g_array_append_vals(simplified, from, 1);
    while (from < last) {
        if (!stack_size)
            endpoints[stack_size++] = from + MIN(last - from, MAX_SEGMENT_VERTICES);

        const BpVertex *split_vertex = find_split_vertex(from, endpoints[stack_size - 1], tolerance);
        if (split_vertex) {
            endpoints[stack_size++] = split_vertex;
        } else {
            from = endpoints[--stack_size];
            g_array_append_vals(simplified, from, 1);
        }
    }
}
