/* A sample of a layer's pixels on a regular grid. GIMP keeps no history of crops, flips and conversions, so they
 * are inferred by comparing the layer with the fingerprint that it had when Bipole made it.
 *
 * A pixel's intensity is the mean of its colour channels as a fraction of full scale, in the tone curve of the
 * fingerprint's precision. It does not change when GIMP converts the layer without loss. */
#pragma once

#include "engine/scene.h"

#include <libgimp/gimp.h>

/* The intensity of a transparent or non-finite pixel. */
#define BP_NO_INTENSITY (-FLT_MAX)

/* The minimum number of edges, which are pairs of adjacent samples that differ, for a reliable match. */
enum { BP_MIN_EDGE_COUNT = 32 };

typedef struct {
    GimpPrecision precision;
    int width, height; /* of the layer */
    int step;          /* the sample in column i and row j is the pixel at (i * step, j * step) */
    int column_count, row_count;
    float tolerance;  /* half a count of an integer precision */
    guint64 checksum; /* bp_view_compute_checksum() if the grid has too few edges; otherwise 0 */
    float samples[];
} BpFingerprint;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpFingerprint, g_free)

/* The samples are uninitialised. */
BpFingerprint *bp_fingerprint_new(int width, int height, GimpPrecision precision);

/* Sets the samples in `row_count` rows of pixels from `top` on. The call for the last row completes it. */
void bp_fingerprint_sample_rows(BpFingerprint *fingerprint, GeglBuffer *buffer, int top, int row_count);

BpFingerprint *bp_fingerprint_from_layer(GimpDrawable *layer, GimpPrecision precision);

/* The fingerprint of a layer that holds `band_count` bands of `scene`, from index `first` on. */
BpFingerprint *bp_fingerprint_from_bands(const BpScene *scene, int first, int band_count, GimpPrecision precision);

GBytes *bp_fingerprint_serialize(const BpFingerprint *fingerprint);

/* Returns nullptr if `bytes` is corrupt. */
BpFingerprint *bp_fingerprint_deserialize(GBytes *bytes, GimpPrecision precision);

static inline int bp_fingerprint_count_samples(const BpFingerprint *fingerprint)
{
    return fingerprint->column_count * fingerprint->row_count;
}

/* The relative part allows for GIMP's conversions between grey and RGB, and between tone curves. */
static inline float bp_fingerprint_get_tolerance(const BpFingerprint *fingerprint, float intensity)
{
    return fingerprint->tolerance + 3e-5f * fabsf(intensity);
}

static inline bool bp_fingerprint_is_equal(const BpFingerprint *fingerprint, float expected, float actual)
{
    return fabsf(expected - actual) <= bp_fingerprint_get_tolerance(fingerprint, expected);
}

/* Whether the samples are constant along an axis, so that a flip may leave them as they are. */
bool bp_fingerprint_is_symmetric(const BpFingerprint *fingerprint);

/* Whether the samples in `area` of `buffer` are unchanged, and have BP_MIN_EDGE_COUNT edges. */
bool bp_fingerprint_verify_area(const BpFingerprint *fingerprint, GeglBuffer *buffer, const GeglRectangle *area);

/* The intensities of a whole buffer, as one F32 channel. */
BpImage *bp_read_intensities(GeglBuffer *buffer, GimpPrecision precision, GError **error);

/* A combination of these flags is one of the 8 flips and quarter turns. The transposition comes first. */
enum { BP_FLIP_X = 1, BP_FLIP_Y = 2, BP_TRANSPOSE = 4, BP_ORIENTATION_COUNT = 8 };

/* Intensities in another orientation, without a copy. */
typedef struct {
    const float *origin;
    ptrdiff_t x_stride, y_stride;
    int width, height;
    int orientation;
} BpView;

BpView bp_view_from_intensities(const BpImage *intensities, int orientation);

static inline float bp_view_get(const BpView *view, int x, int y)
{
    return view->origin[x * view->x_stride + y * view->y_stride];
}

/* A hash of the positions of the pixels that differ from the first sample. It covers small features that the grid
 * misses, as in a mask of hot pixels. */
guint64 bp_view_compute_checksum(const BpView *view, const BpFingerprint *fingerprint);
