/* Computes the class probabilities of a vector of pixels, in one pass over their bands. */
#pragma once

#include "filters/zones/argmax.h"

/* The workers that process the same pixels and share scratch memory. A CPU thread is a group of size 1. */
typedef struct {
    int rank, size;
    BpScratch features, scores;
} BpWorkGroup;

#define BP_GROUP_FOR_EACH(i, group, count) for (int i = (group).rank; i < (count); i += (group).size)

/* Blocks until all workers of the group have arrived. */
BP_DEVICE void bp_group_barrier(void)
{
#ifdef __CUDACC__
    __syncthreads();
#endif
}

/* Loads and standardises the bands into `group.features`. Returns 0, or NaN where any band is missing. */
BP_DEVICE BpVector bp_load_bands(const struct bp_classify_args *args, int first_pixel, BpWorkGroup group)
{
    BpVector nodata_flag = bp_vector_splat(0);
    BP_GROUP_FOR_EACH (band, group, args->band_count) {
        const BpDeviceBand *input = args->device_bands + band;
#ifndef __CUDACC__
        /* The hardware prefetcher cannot track hundreds of streams. */
        bp_prefetch((const char *)input->pixels + (size_t)first_pixel * bp_get_sample_size(input->sample) + 256);
#endif
        BpVector value = bp_vector_read(input->pixels, input->sample, first_pixel, args->area);
        if (input->may_have_nodata) {
            BpMask is_valid = (value >= -BP_MAX_BAND_MAGNITUDE) & (value <= BP_MAX_BAND_MAGNITUDE) &
                              (value != input->nodata) & (value != input->fill);
            nodata_flag = bp_vector_select(is_valid, nodata_flag, bp_vector_splat(NAN));
        }
        bp_scratch_store(group.features, band, (value - input->centre) * input->scale);
    }
    bp_scratch_store(group.scores, group.rank, nodata_flag);
    bp_group_barrier();
    for (int rank = 0; rank < group.size; rank++)
        nodata_flag += bp_scratch_load(group.scores, rank);
    bp_group_barrier();
    return nodata_flag;
}

/* Multiplies block `index` of `blocks` by the `count` features. Only the first `used_count` have nonzero
 * weights. */
BP_DEVICE void bp_multiply_block(BpVector *sums, const float *blocks, int index, BpScratch features, int count,
                                 int used_count)
{
    const float *block =
        (const float *)__builtin_assume_aligned(blocks + (size_t)index * BP_BLOCK_ROWS * (count + 1), 16);
    BP_UNROLL
    for (int row = 0; row < BP_BLOCK_ROWS; row++)
        sums[row] = bp_vector_splat(block[count * BP_BLOCK_ROWS + row]);
#ifdef __CUDACC__
#pragma unroll 8 /* keeps many loads of weights in flight */
#endif
    for (int k = 0; k < used_count; k++) {
        BpVector feature = bp_scratch_load(features, k);
        BP_UNROLL
        for (int row = 0; row < BP_BLOCK_ROWS; row++)
            sums[row] = bp_vector_fma(block[k * BP_BLOCK_ROWS + row], feature, sums[row]);
    }
}

BP_DEVICE void bp_multiply_weights(BpScratch output, int row_count, const float *blocks, BpWorkGroup group,
                                   int count)
{
    BP_GROUP_FOR_EACH (block, group, bp_div_up(row_count, BP_BLOCK_ROWS)) {
        BpVector sums[BP_BLOCK_ROWS];
        bp_multiply_block(sums, blocks, block, group.features, count, count);
        BP_UNROLL
        for (int row = 0; row < BP_BLOCK_ROWS; row++)
            bp_scratch_store(output, block * BP_BLOCK_ROWS + row, sums[row]);
    }
    bp_group_barrier();
}

BP_DEVICE void bp_score_quadratic(const struct bp_classify_args *args, BpWorkGroup group)
{
    BP_GROUP_FOR_EACH (c, group, args->class_count) {
        BpVector score = bp_vector_splat(args->constants[c]);
        for (int block = args->first_blocks[c]; block < args->first_blocks[c + 1]; block++) {
            BpVector sums[BP_BLOCK_ROWS];
            int used_count = bp_min((block - args->first_blocks[c] + 1) * BP_BLOCK_ROWS, args->feature_count);
            bp_multiply_block(sums, args->weights, block, group.features, args->feature_count, used_count);
            BP_UNROLL
            for (int row = 0; row < BP_BLOCK_ROWS; row++)
                score -= sums[row] * sums[row];
        }
        bp_scratch_store(group.scores, c, score);
    }
    bp_group_barrier();
}

BP_DEVICE BpArgmax bp_find_argmax(const struct bp_classify_args *args, BpScratch scores)
{
    BpArgmax argmax = {bp_vector_splat(args->class_numbers[0]), bp_vector_splat(-FLT_MAX)};
    for (int c = 0; c < args->class_count; c++)
        bp_argmax_update(&argmax, bp_vector_splat(args->class_numbers[c]), bp_scratch_load(scores, c));
    return argmax;
}

/* Converts log-likelihoods to likelihood ratios against the maximum. */
BP_DEVICE void bp_exponentiate_scores(const struct bp_classify_args *args, BpScratch scores)
{
    BpVector max_score = bp_find_argmax(args, scores).weight;
    for (int c = 0; c < args->class_count; c++)
        bp_scratch_store(scores, c, bp_vector_exp(bp_scratch_load(scores, c) - max_score));
}

BP_DEVICE BpVector bp_compute_squared_norm(BpScratch features, int count)
{
    BpVector squared_norm = bp_vector_splat(0);
    for (int k = 0; k < count; k++)
        squared_norm += bp_scratch_load(features, k) * bp_scratch_load(features, k);
    return squared_norm;
}

BP_DEVICE void bp_evaluate_rbf_block(const struct bp_classify_args *args, BpScratch features, BpVector squared_norm,
                                     int block, BpScratch kernel_values)
{
    BpVector sums[BP_BLOCK_ROWS];
    bp_multiply_block(sums, args->weights, block, features, args->feature_count, args->feature_count);
    BP_UNROLL
    for (int row = 0; row < BP_BLOCK_ROWS; row++)
        bp_scratch_store(kernel_values, row, bp_vector_exp(sums[row] - squared_norm));
}

/* Adds a block of class `c` to its decision values. Each pair belongs to one worker, so its summation order is
 * fixed. */
BP_DEVICE void bp_accumulate_decision_values(const struct bp_classify_args *args, BpWorkGroup group, int c,
                                             int block, BpScratch kernel_values, BpScratch decision_values)
{
    BpVector kernel_value[BP_BLOCK_ROWS];
    BP_UNROLL
    for (int row = 0; row < BP_BLOCK_ROWS; row++)
        kernel_value[row] = bp_scratch_load(kernel_values, row);
    for (int other = (group.rank + group.size - c % group.size) % group.size; other < args->class_count;
         other += group.size) {
        if (other == c)
            continue;
        const float *coefficients = args->coefficients + (block * args->class_count + other) * BP_BLOCK_ROWS;
        BpVector sum = bp_scratch_load(decision_values, bp_get_pair_index(c, other, args->class_count));
        BP_UNROLL
        for (int row = 0; row < BP_BLOCK_ROWS; row++)
            sum = bp_vector_fma(coefficients[row], kernel_value[row], sum);
        bp_scratch_store(decision_values, bp_get_pair_index(c, other, args->class_count), sum);
    }
}

/* Each decision value is the log-odds of the lower class of its pair. */
BP_DEVICE void bp_compute_decision_values(const struct bp_classify_args *args, BpWorkGroup group,
                                          BpScratch decision_values)
{
    const int block_count = args->first_blocks[args->class_count];
    BpScratch kernel_values = bp_scratch_offset(decision_values, bp_count_class_pairs(args->class_count));
    BpVector squared_norm = bp_compute_squared_norm(group.features, args->feature_count);
    BP_GROUP_FOR_EACH (pair, group, bp_count_class_pairs(args->class_count))
        bp_scratch_store(decision_values, pair, bp_vector_splat(args->constants[pair]));

    for (int first_block = 0, c = 0; first_block < block_count; first_block += group.size) {
        if (first_block + group.rank < block_count)
            bp_evaluate_rbf_block(args, group.features, squared_norm, first_block + group.rank,
                                  bp_scratch_offset(kernel_values, group.rank * BP_BLOCK_ROWS));
        bp_group_barrier();
        for (int block = first_block; block < bp_min(first_block + group.size, block_count); block++) {
            while (block >= args->first_blocks[c + 1])
                c++;
            bp_accumulate_decision_values(args, group, c, block,
                                          bp_scratch_offset(kernel_values, (block - first_block) * BP_BLOCK_ROWS),
                                          decision_values);
        }
        bp_group_barrier();
    }
}

/* Pairwise coupling: the odds against a class are the sum of the odds against it in each of its pairs. */
BP_DEVICE void bp_couple_pairwise_odds(int class_count, BpWorkGroup group, BpScratch decision_values)
{
    BP_GROUP_FOR_EACH (c, group, class_count) {
        BpVector odds_against = bp_vector_splat(1);
        for (int other = 0; other < class_count; other++)
            if (other != c)
                odds_against +=
                    bp_vector_exp(bp_scratch_load(decision_values, bp_get_pair_index(c, other, class_count)) *
                                  (other < c ? 1.f : -1.f));
        bp_scratch_store(group.scores, c, 1 / odds_against);
    }
    bp_group_barrier();
}

/* Where boxes overlap, a pixel belongs to the one with the largest relative distance to its nearest limit. */
BP_DEVICE void bp_score_boxes(const struct bp_classify_args *args, BpScratch features, BpScratch scores)
{
    const float *limits = args->constants;
    for (int c = 0; c < args->class_count - 1; c++) {
        BpVector margin = bp_vector_splat(1);
        for (int k = 0; k < args->feature_count; k++, limits += 2) {
            BpVector value = bp_scratch_load(features, k);
            float width = bp_maxf(limits[1] - limits[0], 1e-20f);
            margin = bp_vector_min(bp_vector_min(value - limits[0], limits[1] - value) * (1 / width), margin);
        }
        bp_scratch_store(scores, c, margin);
    }
    bp_scratch_store(scores, args->class_count - 1, bp_vector_splat(0));
    BpVector best_class = bp_find_argmax(args, scores).number;
    for (int c = 0; c < args->class_count; c++)
        bp_scratch_store(
            scores, c,
            bp_vector_select(best_class == args->class_numbers[c], bp_vector_splat(1), bp_vector_splat(0)));
}

/* Writes unnormalised probabilities to `group.scores`, for the worker of rank 0 to read. */
BP_DEVICE void bp_score_classes(const struct bp_classify_args *args, BpWorkGroup group)
{
    if (args->scoring == BP_SCORE_KERNEL) {
        BpScratch decision_values = bp_scratch_offset(group.scores, bp_round_up(args->class_count, BP_BLOCK_ROWS));
        bp_compute_decision_values(args, group, decision_values);
        bp_couple_pairwise_odds(args->class_count, group, decision_values);
    } else if (args->scoring == BP_SCORE_BOX) {
        if (group.rank == 0)
            bp_score_boxes(args, group.features, group.scores);
    } else {
        if (args->scoring == BP_SCORE_QUADRATIC)
            bp_score_quadratic(args, group);
        else
            bp_multiply_weights(group.scores, args->class_count, args->weights, group, args->feature_count);
        if (group.rank == 0)
            bp_exponentiate_scores(args, group.scores);
    }
}

/* Scales the features to unit length. Returns 0, or NaN where their length is 0. */
BP_DEVICE BpVector bp_normalise_features(BpWorkGroup group, int count)
{
    float lengths[BP_LANES];
    BpVector squared_norm = bp_compute_squared_norm(group.features, count);
    bp_vector_store(lengths, squared_norm);
    BP_FOR_EACH_LANE (i)
        lengths[i] = bp_sqrt(lengths[i]);
    BpVector scale = 1 / bp_vector_load(lengths);
    bp_group_barrier();
    BP_GROUP_FOR_EACH (k, group, count)
        bp_scratch_store(group.features, k, bp_scratch_load(group.features, k) * scale);
    bp_group_barrier();
    return bp_vector_select(squared_norm > 0, bp_vector_splat(0), bp_vector_splat(NAN));
}

BP_DEVICE void bp_write_prediction(const struct bp_classify_args *args, int first_pixel, BpScratch scores,
                                   BpVector nodata_flag)
{
    BpArgmax argmax = bp_argmax_init();
    BpVector total = nodata_flag;
    for (int c = 0; c < args->class_count; c++) {
        total += bp_scratch_load(scores, c);
        bp_argmax_update(&argmax, bp_vector_splat(args->class_numbers[c]),
                         bp_scratch_load(scores, c) + nodata_flag);
    }
    bp_write_argmax(&args->prediction, first_pixel, args->area, argmax, total);
    BpVector scale = 1 / total;
    for (int c = 0; args->prediction.probabilities && c < args->class_count; c++)
        bp_write_probability(&args->prediction, args->area, c, first_pixel, args->area,
                             bp_scratch_load(scores, c) * scale);
}

BP_DEVICE void bp_classify_pixels(const struct bp_classify_args *args, int first_pixel, BpWorkGroup group)
{
    BpVector nodata_flag = bp_load_bands(args, first_pixel, group);
    if (args->projection) {
        BpScratch projected = bp_scratch_offset(group.features, args->band_count);
        bp_multiply_weights(projected, args->feature_count, args->projection, group, args->band_count);
        group.features = projected;
    }
    if (args->scoring == BP_SCORE_NONE) {
        BP_GROUP_FOR_EACH (k, group, args->feature_count)
            bp_write_probability(&args->prediction, args->area, k, first_pixel, args->area,
                                 bp_scratch_load(group.features, k) + nodata_flag);
        return;
    }
    if (args->scoring == BP_SCORE_ANGLE)
        nodata_flag += bp_normalise_features(group, args->feature_count);
    bp_score_classes(args, group);
    if (group.rank == 0)
        bp_write_prediction(args, first_pixel, group.scores, nodata_flag);
}
