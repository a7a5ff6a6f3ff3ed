/* Finds the flip, quarter turn, crop or scaling that a layer has undergone since its fingerprint was taken. */
#pragma once

#include "plugin/procedures/fingerprint.h"

typedef enum {
    BP_MATCH_NONE,    /* any other transform, or too little of the layer is left to tell */
    BP_MATCH_ORDER,   /* the values have changed throughout, but adjacent samples keep their order */
    BP_MATCH_PARTIAL, /* some samples have changed, as by painting */
    BP_MATCH_EXACT,
} BpMatchKind;

typedef struct {
    BpMatchKind kind;
    double transform[6]; /* from the layer's pixel coordinates to the fingerprint's, in GDAL's order */
    float *samples; /* the layer's intensity at each sample, or NaN outside it; nullptr if there is no pairing */
} BpMatch;

void bp_match_clear(BpMatch *match);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpMatch, bp_match_clear)

/* The expected position of the fingerprint's first pixel in the layer. It decides where the content cannot. */
typedef struct {
    int x, y;
} BpMatchHint;

/* `hint` may be nullptr. */
BpMatch bp_fingerprint_match(const BpFingerprint *fingerprint, const BpImage *intensities, const BpMatchHint *hint);
