/* Vectorises a line image into few, long strokes, in time linear in the pixel count. */
#pragma once

#include "engine/image.h"

/* A pixel's column and row. */
typedef struct {
    int x, y;
} BpVertex;

/* Straight segments from vertex to vertex. A closed stroke does not repeat its first vertex, and a dot has one. */
typedef struct {
    guint first, count;
    bool is_closed;
} BpStroke;

typedef struct {
    GArray *vertices, *strokes;
} BpTrace;

/* Traces the centrelines of the 8-bit grey image `lines`, where it is at least half white. A stroke takes the
 * straightest path through each junction, and deviates at most `tolerance` pixels from the centreline. */
BpTrace *bp_trace_lines(const BpImage *lines, double tolerance);
void bp_trace_free(BpTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpTrace, bp_trace_free)
