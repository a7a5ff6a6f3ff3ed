/* Selects the most probable class, and writes a BpPrediction. */
#pragma once

#include "engine/vector.h"
#include "filters/zones/kernels.h"

typedef struct {
    BpVector number, weight;
} BpArgmax;

BP_DEVICE BpArgmax bp_argmax_init(void)
{
    BpArgmax initial = {bp_vector_splat(0), bp_vector_splat(-INFINITY)};
    return initial;
}

/* On a tie the earlier class is kept, and a NaN `weight` is ignored. */
BP_DEVICE void bp_argmax_update(BpArgmax *argmax, BpVector number, BpVector weight)
{
    argmax->number = bp_vector_select(weight > argmax->weight, number, argmax->number);
    argmax->weight = bp_vector_max(weight, argmax->weight);
}

/* These write the pixels from `first` up to, but not including, `end`. */

BP_DEVICE void bp_write_probability(const BpPrediction *prediction, size_t area, int plane, int first, int end,
                                    BpVector probability)
{
    if (prediction->probabilities)
        bp_vector_write(prediction->probabilities + plane * area, BP_F32, first, end, probability);
}

BP_DEVICE void bp_write_argmax(const BpPrediction *prediction, int first, int end, BpArgmax argmax, BpVector total)
{
    BpMask is_valid = argmax.weight > -INFINITY;
    if (prediction->labels.pixels)
        bp_vector_write(prediction->labels.pixels, prediction->labels.sample, first, end,
                        bp_vector_select(is_valid, argmax.number, bp_vector_splat(prediction->nodata)));
    if (prediction->confidence)
        bp_vector_write(prediction->confidence, BP_F32, first, end,
                        bp_vector_select(is_valid, argmax.weight / total, bp_vector_splat(NAN)));
}
