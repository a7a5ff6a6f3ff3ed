/* The mean of the class probabilities over each pixel's nearest neighbours in (guide, λx, λy). */
#pragma once

#include "filters/knn/guide.h"
#include "filters/zones/predict.h"

#include <glib/gi18n-lib.h>

#define BP_DEFAULT_NEIGHBOURS 40

#define BP_PARAM_NEIGHBOURS_FIELDS                                                                           \
    .name = "neighbours", .label = N_("Neighbours"), .type = BP_PARAM_INTEGER, .maximum = BP_MAX_NEIGHBOURS, \
    .slider_maximum = 100

#define BP_PARAM_LAMBDA_FIELDS                                                                                  \
    .name = "lambda", .label = N_("Lambda"), .type = BP_PARAM_REAL, .default_value = .035, .minimum = .001,     \
    .maximum = 1000, .slider_maximum = .2,                                                                      \
    .help = N_("The share of the guide's range that weighs as much as one pixel of distance. Less keeps finer " \
               "features, and reaches further")

typedef struct {
    int neighbour_count;
    double lambda;
} BpNeighbourhood;

/* Modifies `guide`. If `class_numbers` is nullptr, `values` is one plane of labels, and the neighbours vote. */
void bp_apply_knn_filter(BpJob *job, BpNeighbourhood neighbourhood, BpPlanes guide, BpInterval fences,
                         BpPlanes values, const float *class_numbers, BpPrediction prediction,
                         BpProgressRange progress);

/* Includes the memory of the guide and the values. */
BpCost bp_estimate_knn_cost(BpNeighbourhood neighbourhood, size_t area, int plane_count);
