#include "filters/snap/selection-distance.h"

#include "filters/common/labels.h"

/* A working pixel is inside if any of its pixels is, so that a thin stroke does not get lost. */
static void init_distances(BpPlanes plane, const BpImage *selection)
{
    const float max_distance = (float)(plane.width + plane.height);
    for (size_t i = 0; i < bp_planes_get_area(plane); i++)
        plane.values[i] = -max_distance;
    for (int y = 0; y < selection->height; y++) {
        const uint8_t *row = (const uint8_t *)selection->pixels + (size_t)y * selection->width;
        float *distances = bp_planes_get_row(plane, 0, (int)((int64_t)y * plane.height / selection->height));
        for (int x = 0, source_x = 0; x < plane.width; x++)
            for (int source_end = (int)((int64_t)(x + 1) * selection->width / plane.width); source_x < source_end;
                 source_x++)
                distances[x] = row[source_x] >= BP_SELECTION_THRESHOLD ? max_distance : distances[x];
    }
}

/* One pass of a chamfer distance transform, for both sides of the outline at once. `direction` is 1 or -1. */
static void run_chamfer_pass(BpPlanes plane, int direction)
{
    static const int offsets[4][2] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}};
    for (int row = 0; row < plane.height; row++)
        for (int column = 0; column < plane.width; column++) {
            int x = direction > 0 ? column : plane.width - 1 - column,
                y = direction > 0 ? row : plane.height - 1 - row;
            float *value = bp_planes_get_row(plane, 0, y) + x, sign = *value > 0 ? 1 : -1,
                  min_distance = fabsf(*value);
            for (int i = 0; i < 4; i++) {
                float neighbour =
                    sign *
                    bp_planes_get_row(
                        plane, 0,
                        bp_clamp(y + direction * offsets[i][1], 0,
                                 plane.height - 1))[bp_clamp(x + direction * offsets[i][0], 0, plane.width - 1)];
                min_distance = bp_minf(min_distance, bp_maxf(neighbour, -.5f) + (i < 2 ? 1 : (float)G_SQRT2));
            }
            *value = sign * min_distance;
        }
}

bool bp_compute_selection_distance(BpSelectionDistance *distance, const BpImage *selection, int width, int height,
                                   GError **error)
{
    g_autofree BpImage *buffer = bp_image_new(&(BpImage){width, height, 1, false, BP_F32}, error);
    if (!buffer)
        return false;
    *distance = (BpSelectionDistance){{buffer->pixels, width, height, 1}};
    init_distances(distance->plane, selection);
    run_chamfer_pass(distance->plane, 1);
    run_chamfer_pass(distance->plane, -1);
    for (size_t i = 0; i < bp_planes_get_area(distance->plane); i++) {
        distance->area += distance->plane.values[i] > 0;
        distance->thickness = MAX(distance->thickness, distance->plane.values[i]);
    }
    return true;
}
