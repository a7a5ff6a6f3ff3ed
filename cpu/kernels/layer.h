/* The model's activations on the CPU, and the matrix product of its layers.
 *
 * The layout is [y][x][orientation][channel]. A pixel's cells are thus whole vectors, and border handling only
 * clamps the pixel index. */
#pragma once

#include "cpu/kernels/vector.h"
#include "filters/vision/network.h"

/* bp_apply_layer() processes cells in multiples of this. */
#define BP_CELL_BLOCK_SIZE 12

/* The number of floats per cell in an array of sums: `channel_count` rounded up to whole vectors. */
#define BP_SUM_STRIDE(channel_count) (((channel_count) + BP_LANES - 1) / BP_LANES * BP_LANES)

/* Calls function(..., scale) with the scale as a constant, so that each gets its own unrolled code. */
#define BP_WITH_SCALE(scale, function, ...)    \
    ((scale) == 0   ? function(__VA_ARGS__, 0) \
     : (scale) == 1 ? function(__VA_ARGS__, 1) \
     : (scale) == 2 ? function(__VA_ARGS__, 2) \
     : (scale) == 3 ? function(__VA_ARGS__, 3) \
                    : function(__VA_ARGS__, 4))

BP_INLINE float *bp_get_pixel_cells(BpActivations activations, int x, int y, int channel_count)
{
    return bp_get_activation_address(activations, channel_count, 0, 0, x, y);
}

/* Strides are in floats: between cells, between groups of inputs, and between the inputs of a group. */
typedef struct {
    const float *values;
    ptrdiff_t cell_stride, group_stride, member_stride;
} BpLayerInputs;

typedef struct {
    const float *initial; /* the biases, or partial sums */
    ptrdiff_t initial_stride;
    const float *weights;
    int group_count, member_count, rows_per_group;
    int channel_count;
} BpLayer;

/* sums[cell] = initial[cell] + inputs[cell] x weights. All sizes except `cell_count` must be constants. */
BP_INLINE void bp_apply_layer(float *sums, ptrdiff_t sum_stride, int cell_count, BpLayerInputs inputs,
                              BpLayer layer)
{
    enum { MAX_VECTOR_COUNT = BP_MAX_CHANNELS / BP_LANES };
    const int vector_count = BP_SUM_STRIDE(layer.channel_count) / BP_LANES;
    const int row_count = bp_min(BP_ACCUMULATORS / vector_count, BP_CELL_BLOCK_SIZE);
    for (int first = 0; first < cell_count; first += row_count) {
        BpVector sum[BP_CELL_BLOCK_SIZE][MAX_VECTOR_COUNT];
        BP_UNROLL
        for (int i = 0; i < row_count * vector_count; i++)
            sum[i / vector_count][i % vector_count] = bp_vector_load(
                layer.initial + (first + i / vector_count) * layer.initial_stride + i % vector_count * BP_LANES);

#pragma GCC unroll 1
        for (int group = 0; group < layer.group_count; group++) {
#pragma GCC unroll 1
            for (int member = 0; member < layer.member_count; member++) {
                const float *weights =
                    layer.weights + (group * layer.rows_per_group + member) * layer.channel_count;
                const float *input = inputs.values + first * inputs.cell_stride + group * inputs.group_stride +
                                     member * inputs.member_stride;
                BP_UNROLL
                for (int i = 0; i < row_count * vector_count; i++) {
                    BpVector *accumulator = &sum[i / vector_count][i % vector_count];
                    *accumulator =
                        bp_vector_fma(input[i / vector_count * inputs.cell_stride],
                                      bp_vector_load(weights + i % vector_count * BP_LANES), *accumulator);
                }
            }
        }

        BP_UNROLL
        for (int i = 0; i < row_count * vector_count; i++)
            bp_vector_store(sums + (first + i / vector_count) * sum_stride + i % vector_count * BP_LANES,
                            sum[i / vector_count][i % vector_count]);
    }
}

BP_INLINE void bp_add_feedback(float *cells, BpActivations feedback, int x, int y, int channel_count)
{
    int far_x = bp_get_far_coarse_index(x, feedback.width), far_y = bp_get_far_coarse_index(y, feedback.height);
    const float *centre = bp_get_pixel_cells(feedback, x / 2, y / 2, channel_count),
                *horizontal = bp_get_pixel_cells(feedback, far_x, y / 2, channel_count);
    const float *vertical = bp_get_pixel_cells(feedback, x / 2, far_y, channel_count),
                *diagonal = bp_get_pixel_cells(feedback, far_x, far_y, channel_count);
    BP_INDEPENDENT
    for (int i = 0; i < BP_CELL_ORIENTATION_COUNT * channel_count; i++)
        cells[i] = bp_fuse_feedback(cells[i], centre[i], horizontal[i], vertical[i], diagonal[i]);
}
