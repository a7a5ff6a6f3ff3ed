/* Per-pixel classification. The maths is in scoring.h. */
#pragma once

#include "engine/kernel.h"

/* An input band in device memory. Its values are standardised as (value - centre) * scale. */
typedef struct {
    const void *pixels;
    BpSample sample;
    float nodata, fill; /* a pixel equal to either is missing */
    float centre, scale;
    bool may_have_nodata;
} BpDeviceBand;

/* Beyond this, squares would overflow. */
#define BP_MAX_BAND_MAGNITUDE 1e17f

/* The output buffers of a kernel. Each is optional. */
typedef struct {
    BpImage labels;       /* the number of the most probable class, and `nodata` where missing */
    float *confidence;    /* its probability, and NaN where missing */
    float *probabilities; /* a plane of probabilities for each class */
    float nodata;
} BpPrediction;

typedef enum {
    BP_SCORE_LINEAR,    /* a row of weights for each class gives its log-likelihood */
    BP_SCORE_ANGLE,     /* the same, for features that are scaled to a length of 1 */
    BP_SCORE_QUADRATIC, /* a class's constant minus the squared norm of its triangular transform */
    BP_SCORE_KERNEL,    /* the rows are support vectors, which enter the one-versus-one decision values */
    BP_SCORE_BOX,       /* `constants` has a low and a high limit per class and band; the last class is outside */
    BP_SCORE_NONE,      /* the features are written to `probabilities` */
} BpScoring;

/* Weight rows are grouped into blocks of this many. A block is column-major, and its last column is the bias. */
#define BP_BLOCK_ROWS 8

/* On a GPU, the workers of a work group process the same pixels together. */
#define BP_BANDS_PER_WORKER 12
#define BP_MAX_GROUP_SIZE 8
#define BP_GROUP_PIXELS 128

/* The grid is one row, with a cell for each pixel from `first_pixel` on. */
struct bp_classify_args {
    const BpDeviceBand *device_bands;
    int band_count, feature_count, class_count;
    const float *projection; /* from bands to features; nullptr for the identity */
    BpScoring scoring;
    const float *weights;
    const int *first_blocks;   /* the index of each class's first block, then the block count */
    const float *coefficients; /* per block of support vectors, BP_BLOCK_ROWS for each class */
    const float *constants;
    const float *class_numbers; /* one for each class */
    BpPrediction prediction;
    int first_pixel, area;
    float *scratch; /* GPU only: the feature and score slots of `scratch_pixel_count` pixels */
    int scratch_pixel_count;
};

BP_INLINE int bp_count_class_pairs(int class_count)
{
    return class_count * (class_count - 1) / 2;
}

/* Pairs are in the order 0-1, 0-2, ... 1-2, ... */
BP_INLINE int bp_get_pair_index(int a, int b, int class_count)
{
    int low = bp_min(a, b);
    return bp_count_class_pairs(class_count) - bp_count_class_pairs(class_count - low) + bp_max(a, b) - low - 1;
}

BP_INLINE int bp_get_group_size(const struct bp_classify_args *args)
{
    return bp_min(bp_div_up(args->band_count, BP_BANDS_PER_WORKER), BP_MAX_GROUP_SIZE);
}

/* Scratch slots for the bands, followed by their projection. */
BP_INLINE int bp_count_feature_slots(const struct bp_classify_args *args)
{
    return args->band_count + (args->projection ? bp_round_up(args->feature_count, BP_BLOCK_ROWS) : 0);
}

/* Scratch slots for the class scores, the pairwise decision values, and a block of kernel values per worker. The
 * workers first use them to exchange their nodata flags. */
BP_INLINE int bp_count_score_slots(const struct bp_classify_args *args)
{
    int svm_slot_count = bp_count_class_pairs(args->class_count) + bp_get_group_size(args) * BP_BLOCK_ROWS;
    return bp_max(bp_round_up(args->class_count, BP_BLOCK_ROWS), BP_MAX_GROUP_SIZE) +
           (args->scoring == BP_SCORE_KERNEL ? svm_slot_count : 0);
}
