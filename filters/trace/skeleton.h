/* Lines, thinned to one pixel, as a graph. */
#pragma once

#include "engine/image.h"

/* Directions go clockwise from east. The even ones lead to a pixel's sides, and the odd ones to its corners. */
enum { BP_DIRECTION_COUNT = 8 };

static inline int bp_reverse_direction(int direction)
{
    return direction ^ 4;
}

/* Its arrays have one pixel of zero padding, so that every line pixel has eight neighbours. */
typedef struct {
    int stride;
    int neighbour_offsets[BP_DIRECTION_COUNT]; /* from a pixel's index to its neighbour's */
    GArray *pixels;                            /* the indices of those on a line, ascending */
    guint8 *links; /* for each pixel, a bit for each direction in which its line goes on */
    size_t size;
} BpSkeleton;

/* `lines` is 8-bit grey, and a pixel is on a line if it is at least half white. Topology is preserved. */
BpSkeleton bp_skeletonise(const BpImage *lines);
void bp_skeleton_clear(BpSkeleton *skeleton);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpSkeleton, bp_skeleton_clear)
