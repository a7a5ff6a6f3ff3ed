/* The model's input: an image at the working size. A filter that uses it must list bp_param_working_size,
 * bp_param_alpha and bp_param_convolution. */
#pragma once

#include "filters/vision/layer-hook.h"

extern const BpParam bp_param_working_size;

typedef struct {
    BpPlanes colour;
    BpPlanes shape; /* the alpha channel as a grey image; empty if it is unused or constant */
    BpConvolutionMethod method;
    uint64_t digest;         /* hash of all inputs of the strength; valid only with `needs_digest` */
    const BpLayerHook *hook; /* for the colour pass; nullptr unless the caller sets it */
} BpModelInput;

BpModelInput bp_model_input_prepare(BpJob *job, const BpSettings *settings, const BpImage *source,
                                    bool needs_digest);

/* The type 2 cells, at half the working size. */
BpPlanes bp_model_compute_colours(BpJob *job, BpModelInput input);

/* Returns the boundary strength in 0..1, at the working size. Frees the planes of `input`, and reports progress up
 * to `end_progress`. */
BpPlanes bp_model_compute_strength(BpJob *job, BpModelInput input, double end_progress);

/* Like bp_model_compute_strength(), but cached by `input.digest`, which must be valid. The result is read-only. */
BpPlanes bp_model_get_cached_strength(BpJob *job, BpModelInput input, double end_progress);

/* The source's shape at the working size. */
BpImage bp_model_get_input_shape(const BpSettings *settings, const BpImage *source);

BpCost bp_model_estimate_cost(const BpSettings *settings, const BpImage *source);
