/* The output maps of `zones` and `knn`. */
#pragma once

#include "engine/analysis.h"
#include "filters/launch.h"

/* A BpPrediction in host memory. */
typedef struct {
    BpImage *labels, *confidence;
    double nodata; /* of `labels` */
} BpHostPrediction;

void bp_host_prediction_clear(BpHostPrediction *host_prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpHostPrediction, bp_host_prediction_clear)

BpPrediction bp_prediction_new(BpJob *job, const BpScene *scene, BpSample sample, bool with_confidence);
void bp_prediction_export(BpJob *job, BpPrediction prediction, BpHostPrediction *host_prediction);

/* Moves the images of `host_prediction` into `results`, and returns the band of labels. `classes` may be
 * nullptr. */
const BpBand *bp_add_prediction_maps(BpResults *results, BpHostPrediction *host_prediction, BpMapKind kind,
                                     const GArray *classes, const BpScene *prototype);

void bp_add_class_masks(BpResults *results, const BpBand *zones, const BpScene *prototype);

#define BP_PARAM_CONFIDENCE_FIELDS                                             \
    .name = "confidence", .label = N_("Confidence"), .type = BP_PARAM_BOOLEAN, \
    .help = N_("Also give the probability of each pixel's class, from 0 to 1")
