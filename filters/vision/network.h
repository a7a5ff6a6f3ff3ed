/* The cortex: complex cells, iterations of competition and cooperation, and the fusion of scales.
 *
 * Every layer is a weighted sum per cell. Its weights are a row of biases, then one row per input, each with a
 * value per output channel. The back ends accumulate the inputs in that order, one fused multiply-add each, so
 * their results are bit-identical. */
#pragma once

#include "filters/common/inpaint-kernels.h"
#include "filters/vision/retina-kernels.h"
#include "filters/vision/simple-cells.h"

#define BP_SCALE_COUNT 5
#define BP_ITERATION_COUNT 2
#define BP_MAX_CHANNELS 32

/* Channels per orientation. Scale 0 is the finest, and each further one has half its width and height. */
#define BP_CHANNEL_COUNT(scale) ((scale) < 3 ? 8 + 8 * (scale) : BP_MAX_CHANNELS)
#define BP_LOBE_RADIUS(iteration) (2 + 2 * (iteration))
#define BP_MAX_LOBE_RADIUS BP_LOBE_RADIUS(BP_ITERATION_COUNT - 1)

typedef enum {
    BP_TYPE2_CELLS,
    BP_TYPE1_CELLS,
    BP_SIMPLE_CELLS,
    BP_COMPLEX_CELLS,
    BP_UPWARD_ITERATIONS,
    BP_FUSION,
    BP_DOWNWARD_ITERATIONS,
    BP_STRENGTH,
} BpModelStage;

/* BP_CELL_ORIENTATION_COUNT x BP_CHANNEL_COUNT(scale) floats per pixel. */
typedef struct {
    float *values;
    int width, height;
} BpActivations;

/* The memory layout depends on the back end: see cuda/layer.cuh and cpu/kernels/layer.h. */
BP_DEVICE float *bp_get_activation_address(BpActivations activations, int channel_count, int channel,
                                           int orientation, int x, int y)
{
#ifdef __CUDACC__
    size_t pixel = (size_t)(channel * activations.height + y) * activations.width + x;
    return activations.values + pixel * BP_CELL_ORIENTATION_COUNT + orientation;
#else
    size_t pixel = (size_t)y * activations.width + x;
    return activations.values + (pixel * BP_CELL_ORIENTATION_COUNT + orientation) * channel_count + channel;
#endif
}

/* A complex cell's inputs are the retina's planes, then two simple cells per plane, then the finer scale's
 * channels. */
#define BP_FEATURE_COUNT (3 * BP_RETINA_PLANE_COUNT)

typedef struct {
    BpPlanes retina;
    BpPlanes responses; /* of the bank to the retina; if empty, the kernel applies `bank` on the fly */
    BpFoldedBank bank;
    const float *weights;
} BpInputFeatures;

BP_DEVICE float bp_normalise_retina_input(float value, int plane)
{
    return 3 * (plane == BP_LUMINANCE ? value - .55f : value);
}

BP_DEVICE float bp_rectify(float value)
{
    return bp_maxf(value, 0);
}

BP_DEVICE float bp_average_pair_sums(float first_sum, float second_sum)
{
    return (first_sum + second_sum) * .25f;
}

BP_DEVICE float bp_average_four(float a, float b, float c, float d)
{
    return bp_average_pair_sums(a + b, c + d);
}

/* Scale 0 would be the largest array by far, and has no iterations. It is therefore stored only after the 2x2
 * average pooling that scale 1 needs, and read_out recomputes it. */
struct bp_compute_complex_cells_args {
    BpInputFeatures features;
    BpActivations finer, activations;
    int scale;
};

/* Each channel gives a cell six inputs. A seventh, the mean over the orientations, is the same for all four cells
 * of a pixel, and is accumulated separately. */
#define BP_ITERATION_INPUT_COUNT 6
#define BP_ITERATION_ROW_COUNT (BP_ITERATION_INPUT_COUNT + 1)

struct bp_run_iteration_args {
    BpActivations input, output;
    const float *weights;
    int scale, iteration;
};

typedef struct {
    int x, y;
} BpCellOffset;

/* The offset from a cell to its forward lobe. Its flanks are the lobes of the perpendicular orientation. */
BP_INLINE BpCellOffset bp_get_lobe_offset(int orientation, int radius)
{
    int diagonal = (radius * 707 + 500) / 1000;
    BpCellOffset offsets[BP_CELL_ORIENTATION_COUNT] = {
        {radius, 0}, {diagonal, diagonal}, {0, radius}, {-diagonal, diagonal}};
    return offsets[orientation % BP_CELL_ORIENTATION_COUNT];
}

/* A cell's neighbours are read from the activations after a 1-2-1 blur, first horizontal and then vertical. */
BP_DEVICE float bp_finish_blur(float above, float centre, float below)
{
    return bp_sum_binomial3(above, centre, below) * (1.f / 16);
}

/* The minimum of the two lobes is the bipole's AND; the flanks and the adjacent orientations compete. */
BP_DEVICE void bp_compute_iteration_inputs(float inputs[BP_ITERATION_INPUT_COUNT], float centre,
                                           float next_orientation, float previous_orientation, float ahead,
                                           float behind, float left, float right)
{
    inputs[0] = centre;
    inputs[1] = (next_orientation + previous_orientation) * .5f;
    inputs[2] = bp_minf(ahead, behind);
    inputs[3] = bp_maxf(ahead, behind);
    inputs[4] = bp_minf(left, right);
    inputs[5] = bp_maxf(left, right);
}

BP_DEVICE float bp_apply_residual(float centre, float residual, float pooled_residual)
{
    return bp_rectify(centre + (residual + pooled_residual));
}

/* Projects the channels of scale + 1 to those of `scale`, at the coarser resolution. */
struct bp_project_feedback_args {
    BpActivations coarser, feedback;
    const float *weights;
    int scale;
};

struct bp_fuse_feedback_args {
    BpActivations feedback, activations;
    int scale;
};

BP_DEVICE float bp_fuse_feedback(float activation, float centre, float horizontal, float vertical, float diagonal)
{
    return bp_rectify(activation + bp_interpolate_2x(centre, horizontal, vertical, diagonal));
}

/* Writes `valid_box` of `strength`. (left, top) is the position of the retina's origin in `strength`. */
struct bp_read_out_args {
    BpInputFeatures features;
    BpActivations feedback;
    const float *weights;
    BpPlanes strength;
    BpBox valid_box;
    int left, top;
};

BP_DEVICE float bp_compute_log_odds(const float channels[BP_CHANNEL_COUNT(0)], const float *weights)
{
    float sum = weights[0];
    BP_UNROLL
    for (int c = 0; c < BP_CHANNEL_COUNT(0); c++)
        sum = bp_fma(channels[c], weights[1 + c], sum);
    return sum;
}

/* Sums the odds of a boundary over the orientations, and returns sigmoid(log(sum) - 1). */
BP_DEVICE float bp_compute_boundary_strength(const float log_odds[BP_CELL_ORIENTATION_COUNT])
{
    float odds = 0;
    BP_UNROLL
    for (int o = 0; o < BP_CELL_ORIENTATION_COUNT; o++)
        odds += bp_exp2(bp_clampf(log_odds[o], -40, 40) * BP_LOG2_E);
    return odds / (odds + 2.71828183f);
}
