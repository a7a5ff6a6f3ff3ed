/* Converts a line drawing to per-pixel coverage, as selections and masks store it. */
#pragma once

#include <libgimp/gimp.h>

typedef struct {
    GimpDrawable *lines;  /* white on black, in a grey image */
    GimpDrawable *source; /* of the same size; gives the offset of `lines` relative to the selection */
    float unselected;     /* the coverage outside the selection */
} BpCoverage;

/* Writes the coverage to `target`, a grey buffer of the drawing's size, without tone curve conversion. */
void bp_coverage_write(const BpCoverage *coverage, GeglBuffer *target);
