/* The model's activations on the GPU, and the weighted sums of its layers.
 *
 * The layout is [channel][y][x][orientation]. A thread holds all four orientations of a pixel, so it transfers 16
 * bytes at a time and uses each weight four times. */
#pragma once

#include "cuda/launch.cuh"
#include "filters/vision/network.h"

struct alignas(16) CellVector {
    float cell[BP_CELL_ORIENTATION_COUNT];
};

__device__ __forceinline__ CellVector *bp_get_cell_vector(BpActivations activations, int channel, int x, int y)
{
    return reinterpret_cast<CellVector *>(bp_get_activation_address(activations, 0, channel, 0, x, y));
}

template <typename Function, typename... CellVectors>
__device__ __forceinline__ CellVector bp_map_cells(Function function, CellVectors... vectors)
{
    return {{function(vectors.cell[0]...), function(vectors.cell[1]...), function(vectors.cell[2]...),
             function(vectors.cell[3]...)}};
}

#define BP_MAP_CELLS(function, ...) bp_map_cells([](auto... values) { return function(values...); }, __VA_ARGS__)

/* Calls function(channel, weight) along a row of weights, which is read 16 bytes at a time. */
template <int CHANNEL_COUNT, typename Function>
__device__ __forceinline__ void bp_for_each_weight(const float *row, Function function)
{
    BP_UNROLL
    for (int c = 0; c < CHANNEL_COUNT; c += 4) {
        float4 weights = *reinterpret_cast<const float4 *>(row + c);
        function(c, weights.x);
        function(c + 1, weights.y);
        function(c + 2, weights.z);
        function(c + 3, weights.w);
    }
}

__device__ __forceinline__ void bp_add_weighted(CellVector &sum, CellVector input, float weight)
{
    sum = bp_map_cells([=](float value, float partial_sum) { return bp_fma(value, weight, partial_sum); }, input,
                       sum);
}

template <int CHANNEL_COUNT>
__device__ __forceinline__ void bp_init_sums(CellVector (&sums)[CHANNEL_COUNT], const float *biases)
{
    bp_for_each_weight<CHANNEL_COUNT>(biases, [&](int c, float bias) { sums[c] = {{bias, bias, bias, bias}}; });
}

template <int CHANNEL_COUNT>
__device__ __forceinline__ void bp_add_input(CellVector (&sums)[CHANNEL_COUNT], CellVector input, const float *row)
{
    bp_for_each_weight<CHANNEL_COUNT>(row, [&](int c, float weight) { bp_add_weighted(sums[c], input, weight); });
}

template <int COUNT>
__device__ __forceinline__ void bp_load_shared_weights(float (&shared_weights)[COUNT], const float *weights)
{
    for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < COUNT; i += blockDim.x * blockDim.y)
        shared_weights[i] = weights[i];
}

__device__ __forceinline__ CellVector bp_add_feedback(CellVector cells, BpActivations feedback, int channel, int x,
                                                      int y)
{
    int far_x = bp_get_far_coarse_index(x, feedback.width), far_y = bp_get_far_coarse_index(y, feedback.height);
    return BP_MAP_CELLS(bp_fuse_feedback, cells, *bp_get_cell_vector(feedback, channel, x / 2, y / 2),
                        *bp_get_cell_vector(feedback, channel, far_x, y / 2),
                        *bp_get_cell_vector(feedback, channel, x / 2, far_y),
                        *bp_get_cell_vector(feedback, channel, far_x, far_y));
}
