#include "filters/trace/skeleton.h"

enum { FOREGROUND = 1, QUEUED = 2 };
enum { SIDES = 0x55, CORNERS = 0xaa };

/* Bit d of the result is bit d + `shift` of `ring`. */
static unsigned rotate_ring(unsigned ring, int shift)
{
    return (ring >> shift | ring << (BP_DIRECTION_COUNT - shift)) & 0xff;
}

static unsigned get_neighbour_ring(const BpSkeleton *skeleton, const guint8 *pixel)
{
    unsigned ring = 0;
    for (int direction = 0; direction < BP_DIRECTION_COUNT; direction++)
        ring |= (unsigned)(pixel[skeleton->neighbour_offsets[direction]] & FOREGROUND) << direction;
    return ring;
}

/* Whether the pixel is not an endpoint, and its neighbours stay connected without it. */
static bool is_deletable(unsigned ring)
{
    unsigned components = ~ring & SIDES & (rotate_ring(ring, 1) | rotate_ring(ring, 2));
    return __builtin_popcount(components) == 1 && __builtin_popcount(ring) > 1;
}

/* Deletable pixels with background on the same `side` can be deleted together without breaking a line. */
static void thin_side(const BpSkeleton *skeleton, guint8 *map, const GArray *candidates, int side, GArray *exposed)
{
    g_autoptr(GArray) to_delete = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < candidates->len; i++) {
        int index = g_array_index(candidates, int, i);
        if (map[index] & FOREGROUND && !(map[index + skeleton->neighbour_offsets[side]] & FOREGROUND) &&
            is_deletable(get_neighbour_ring(skeleton, map + index)))
            g_array_append_val(to_delete, index);
    }
    for (guint i = 0; i < to_delete->len; i++) {
        int index = g_array_index(to_delete, int, i);
        map[index] = 0;
        for (int direction = 0; direction < BP_DIRECTION_COUNT; direction++) {
            int neighbour = index + skeleton->neighbour_offsets[direction];
            if (map[neighbour] == FOREGROUND) {
                map[neighbour] |= QUEUED;
                g_array_append_val(exposed, neighbour);
            }
        }
    }
}

/* A pixel is tested again only after a neighbour is deleted, so thick regions take linear time too. */
static void thin_lines(const BpSkeleton *skeleton, guint8 *map)
{
    static const int sides[] = {6, 2, 0, 4};

    GArray *candidates = g_array_copy(skeleton->pixels);
    while (candidates->len) {
        GArray *exposed = g_array_new(false, false, sizeof(int));
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
            thin_side(skeleton, map, candidates, sides[i], exposed);
        for (guint i = 0; i < exposed->len; i++)
            map[g_array_index(exposed, int, i)] &= FOREGROUND;
        g_array_unref(candidates);
        candidates = exposed;
    }
    g_array_unref(candidates);
}

/* A diagonal neighbour that is reachable through a 4-neighbour gets no link, which would form a three-pixel cycle.
 */
static void link_skeleton_pixels(BpSkeleton *skeleton, const guint8 *map)
{
    guint simplified = 0;
    for (guint i = 0; i < skeleton->pixels->len; i++) {
        int index = g_array_index(skeleton->pixels, int, i);
        if (!map[index])
            continue;
        unsigned ring = get_neighbour_ring(skeleton, map + index);
        skeleton->links[index] = (guint8)(ring & ~(CORNERS & (rotate_ring(ring, 1) | rotate_ring(ring, 7))));
        g_array_index(skeleton->pixels, int, simplified++) = index;
    }
    g_array_set_size(skeleton->pixels, simplified);
}

BpSkeleton bp_skeletonise(const BpImage *lines)
{
    int stride = lines->width + 2;
    size_t size = (size_t)stride * (lines->height + 2);
    BpSkeleton skeleton = {
        .stride = stride,
        .neighbour_offsets = {1, stride + 1, stride, stride - 1, -1, -stride - 1, -stride, -stride + 1},
        .pixels = g_array_new(false, false, sizeof(int)),
        .links = g_malloc0(size),
        .size = size,
    };

    g_autofree guint8 *map = g_malloc0(size);
    const guint8 *intensity = lines->pixels;
    for (int y = 1; y <= lines->height; y++)
        for (int index = y * stride + 1; index < (y + 1) * stride - 1; index++)
            if (*intensity++ > UINT8_MAX / 2) {
                map[index] = FOREGROUND;
                g_array_append_val(skeleton.pixels, index);
            }
    thin_lines(&skeleton, map);
    link_skeleton_pixels(&skeleton, map);
    return skeleton;
}

void bp_skeleton_clear(BpSkeleton *skeleton)
{
    g_array_unref(skeleton->pixels);
    g_free(skeleton->links);
}
