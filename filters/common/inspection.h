/* The first pass over a source, which finds its missing pixels and its untagged fill value. */
#pragma once

#include "filters/launch.h"

typedef struct {
    BpImage image; /* the source itself, or a copy with NaN in place of `fill` */
    float fill;    /* see bp_band_detect_fill(); NaN if there is none */
    BpInspection inspection;
} BpInspectedSource;

/* Reads the whole source, unless it has integer samples and no alpha. */
BpInspectedSource bp_inspect_source(BpJob *job, const BpImage *source);

/* Like bp_inspect_source(), but never reads integer samples: `has_translucent` is then `has_alpha`. */
BpInspectedSource bp_inspect_floats(BpJob *job, const BpImage *source);

/* Writes `fill` into `result` wherever `source` holds it. Both images have the same format. */
void bp_restore_fill(BpJob *job, const BpImage *source, float fill, const BpImage *result);
