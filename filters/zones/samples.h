/* Pixels sampled from a scene for fitting. None of them is missing in any band. */
#pragma once

#include "filters/zones/bands.h"
#include "filters/zones/matrix.h"

/* Returns up to `max_count` pixels from all over the scene, one per row; all pixels if there are no more. */
BpMatrix bp_sample_stratified(BpBands bands, int max_count);

/* Sorted by class, and within a class in row-major order. No class is empty. */
typedef struct {
    BpMatrix values;
    int class_count, starts[BP_MAX_CLASSES + 1];
    size_t *pixels; /* each row's index in the scene; set only by bp_sample_labelled() and bp_samples_subsample() */
} BpSamples;

static inline void bp_samples_clear(BpSamples *samples)
{
    bp_matrix_clear(&samples->values);
    g_clear_pointer(&samples->pixels, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpSamples, bp_samples_clear)

/* The copy has no `pixels`. */
static inline BpSamples bp_samples_copy(const BpSamples *samples)
{
    BpSamples copy = *samples;
    copy.values = bp_matrix_copy(samples->values);
    copy.pixels = nullptr;
    return copy;
}

static inline BpMatrix bp_samples_get_class(const BpSamples *samples, int class)
{
    return bp_matrix_get_rows(samples->values, samples->starts[class],
                              samples->starts[class + 1] - samples->starts[class]);
}

/* Fills `counts` with the number of valid pixels of each class of `labels`. Fails if a class has none. */
bool bp_count_class_pixels(BpBands bands, const BpBand *labels, size_t *counts, GError **error);

/* Both subsample the largest classes evenly, until at most `max_count` samples remain. */
BpSamples bp_sample_labelled(BpBands bands, const BpBand *labels, const size_t *counts, int max_count);
BpSamples bp_samples_subsample(const BpSamples *samples, int max_count);
