/* Exact k-nearest-neighbour search for a vector of pixels, without a neighbour list: the first pass finds the
 * distance to the k-th neighbour, and the second visits all pixels within it in row-major order, which also breaks
 * ties. */
#pragma once

#include "filters/knn/kernels.h"
#include "filters/zones/argmax.h"

typedef struct {
    int x, y;
    BpVector guide;
    BpVector squared_radius;  /* to the k-th neighbour; negative for a pixel that has none */
    BpVector tie_count;       /* the number of neighbours at exactly that distance */
    float max_squared_radius; /* over all lanes */
} BpSearchCircle;

BP_DEVICE BpVector bp_read_at_offset(BpPlanes planes, int plane, const BpSearchCircle *circle, int dx, int dy)
{
    return bp_vector_read(bp_planes_get_row(planes, plane, circle->y + dy), BP_F32, circle->x + dx, planes.width);
}

/* Returns NaN if either pixel is missing. Uses no fused multiply-add, so that all devices round identically. */
BP_DEVICE BpVector bp_compute_squared_distance(const struct bp_knn_filter_args *args, const BpSearchCircle *circle,
                                               int dx, int dy)
{
    BpVector difference = (bp_read_at_offset(args->guide, 0, circle, dx, dy) - circle->guide) * args->guide_scale;
    return difference * difference + (float)(dx * dx + dy * dy);
}

/* Sorted insertion without per-lane branches. The value at `index` is discarded. */
BP_DEVICE void bp_insert_sorted(BpScratch sorted, int index, BpVector distance)
{
    BpVector current = bp_scratch_load(sorted, index);
    for (; bp_mask_any(distance < current); index -= BP_INSERT_UNROLL) {
        BP_UNROLL
        for (int i = 0; i < BP_INSERT_UNROLL; i++) {
            BpVector previous = bp_scratch_load(sorted, index - i - 1);
            bp_scratch_store(sorted, index - i, bp_vector_max(bp_vector_min(distance, current), previous));
            current = previous;
        }
    }
}

/* Scans square rings of increasing radius until the next cannot contain a nearer pixel. */
BP_DEVICE void bp_sort_distances(const struct bp_knn_filter_args *args, const BpSearchCircle *circle,
                                 BpScratch sorted)
{
    const int last = args->neighbour_count - 1, height = args->guide.height;
    BpVector empty = bp_vector_max(circle->guide * 0 + INFINITY, bp_vector_splat(-1));
    for (int index = -BP_INSERT_UNROLL; index <= last; index++)
        bp_scratch_store(sorted, index, index < 0 ? bp_vector_splat(-1) : empty);

    int visited_count = 0;
    for (int r = 0; r <= args->search_radius && bp_mask_any(bp_scratch_load(sorted, last) > (float)(r * r)); r++)
        for (int dy = bp_max(-r, -circle->y); dy <= bp_min(r, height - 1 - circle->y); dy++)
            for (int dx = -r; dx <= r; dx += abs(dy) == r ? 1 : 2 * r)
                bp_insert_sorted(sorted, bp_min(visited_count++, last),
                                 bp_compute_squared_distance(args, circle, dx, dy));
}

BP_DEVICE BpSearchCircle bp_find_search_circle(const struct bp_knn_filter_args *args, int x, int y,
                                               BpScratch scratch)
{
    BpScratch sorted = bp_scratch_offset(scratch, BP_INSERT_UNROLL);
    BpSearchCircle circle = {x, y};
    circle.guide = bp_read_at_offset(args->guide, 0, &circle, 0, 0);
    bp_sort_distances(args, &circle, sorted);
    circle.squared_radius = bp_scratch_load(sorted, args->neighbour_count - 1);
    for (int index = 0; index < args->neighbour_count; index++)
        circle.tie_count = bp_vector_select(bp_scratch_load(sorted, index) == circle.squared_radius,
                                            circle.tie_count + 1, circle.tie_count);
    circle.max_squared_radius = bp_clampf(bp_vector_reduce_max(circle.squared_radius), 0,
                                          (float)(2 * args->search_radius * args->search_radius));
    return circle;
}

/* Returns the half-length of the circle's chord at `offset` from its centre, rounded up slightly. */
BP_DEVICE int bp_get_half_chord(const struct bp_knn_filter_args *args, const BpSearchCircle *circle, int offset)
{
    return bp_min((int)bp_sqrt(circle->max_squared_radius + .5f - (float)(offset * offset)), args->search_radius);
}

#define BP_FOR_EACH_CIRCLE_OFFSET(args, circle, dx, dy)                                           \
    for (int y_radius = bp_get_half_chord(args, circle, 0), dy = bp_max(-y_radius, -(circle)->y); \
         dy <= bp_min(y_radius, (args)->guide.height - 1 - (circle)->y); dy++)                    \
        for (int x_radius = bp_get_half_chord(args, circle, dy), dx = -x_radius; dx <= x_radius; dx++)

/* Call once for each offset, in order, since it decrements `tie_count`. A pixel without a guide value is its own
 * only neighbour. */
BP_DEVICE BpMask bp_is_neighbour(const struct bp_knn_filter_args *args, BpSearchCircle *circle, int dx, int dy)
{
    BpVector distance = dx || dy
                            ? bp_compute_squared_distance(args, circle, dx, dy)
                            : bp_vector_select(circle->squared_radius < 0, bp_vector_splat(-2), bp_vector_splat(0));
    BpMask is_tied = distance == circle->squared_radius,
           is_neighbour = (distance < circle->squared_radius) | (is_tied & (circle->tie_count > 0));
    circle->tie_count = bp_vector_select(is_tied, circle->tie_count - 1, circle->tie_count);
    return is_neighbour;
}

#define BP_PLANES_PER_PASS 4

/* Sums BP_PLANES_PER_PASS planes from `first` on over the neighbours, and returns the neighbour count. Plane
 * indices are clamped to the last plane. */
BP_DEVICE BpVector bp_sum_neighbour_planes(const struct bp_knn_filter_args *args, BpSearchCircle circle, int first,
                                           BpVector *sums)
{
    BpVector count = bp_vector_splat(0);
    BP_FOR_EACH_CIRCLE_OFFSET (args, &circle, dx, dy) {
        BpMask is_neighbour = bp_is_neighbour(args, &circle, dx, dy);
        count = bp_vector_select(is_neighbour, count + 1, count);
        BP_UNROLL
        for (int i = 0; i < BP_PLANES_PER_PASS; i++) {
            BpVector value =
                bp_read_at_offset(args->values, bp_min(first + i, args->values.count - 1), &circle, dx, dy);
            sums[i] = bp_vector_select(is_neighbour, sums[i] + value, sums[i]);
        }
    }
    return count;
}

BP_DEVICE BpVector bp_average_probabilities(const struct bp_knn_filter_args *args, BpSearchCircle circle,
                                            BpArgmax *argmax)
{
    const int row = circle.y * args->guide.width;
    BpVector total = bp_vector_splat(0);
    for (int first = 0; first < args->values.count; first += BP_PLANES_PER_PASS) {
        BpVector sums[BP_PLANES_PER_PASS] = {0}, count = bp_sum_neighbour_planes(args, circle, first, sums);
        BP_UNROLL
        for (int i = 0; i < BP_PLANES_PER_PASS; i++) {
            if (first + i >= args->values.count)
                break;
            total += sums[i];
            bp_argmax_update(argmax, bp_vector_splat(args->class_numbers[first + i]), sums[i]);
            bp_write_probability(&args->prediction, bp_planes_get_area(args->values), first + i, row + circle.x,
                                 row + args->guide.width, sums[i] / count);
        }
    }
    return total;
}

/* Returns the votes for `*label`, and advances it to the next higher label among the neighbours. */
BP_DEVICE BpVector bp_count_label_votes(const struct bp_knn_filter_args *args, BpSearchCircle circle,
                                        BpVector *label)
{
    BpVector votes = bp_vector_splat(0), next = bp_vector_splat(INFINITY);
    BP_FOR_EACH_CIRCLE_OFFSET (args, &circle, dx, dy) {
        BpMask is_neighbour = bp_is_neighbour(args, &circle, dx, dy);
        BpVector value = bp_read_at_offset(args->values, 0, &circle, dx, dy);
        votes = bp_vector_select(is_neighbour & (value == *label), votes + 1, votes);
        next = bp_vector_select(is_neighbour & (value > *label), bp_vector_min(value, next), next);
    }
    *label = next;
    return votes;
}

/* The cost depends on the number of labels in the neighbourhood, not in the whole map. */
BP_DEVICE BpVector bp_count_votes(const struct bp_knn_filter_args *args, BpSearchCircle circle, BpArgmax *argmax)
{
    BpVector total = bp_vector_splat(0), next = bp_vector_splat(0);
    while (bp_mask_any(next < INFINITY)) {
        BpVector label = next, votes = bp_count_label_votes(args, circle, &next);
        total += votes;
        bp_argmax_update(argmax, label, bp_vector_select(votes > 0, votes, bp_vector_splat(NAN)));
    }
    return total;
}

/* `scratch` has `neighbour_count` + BP_INSERT_UNROLL slots. */
BP_DEVICE void bp_knn_filter_pixels(const struct bp_knn_filter_args *args, int x, int y, BpScratch scratch)
{
    BpSearchCircle circle = bp_find_search_circle(args, x, y, scratch);
    BpArgmax argmax = bp_argmax_init();
    BpVector total = args->class_numbers ? bp_average_probabilities(args, circle, &argmax)
                                         : bp_count_votes(args, circle, &argmax);
    bp_write_argmax(&args->prediction, y * args->guide.width + x, (y + 1) * args->guide.width, argmax, total);
}
