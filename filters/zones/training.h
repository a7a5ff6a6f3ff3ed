/* Creates a classifier from a file, from samples, from limits or by clustering the image. */
#pragma once

#include "engine/analysis.h"
#include "filters/zones/params.h"
#include "filters/zones/samples.h"

typedef struct {
    BpResults *results;
    const BpSettings *settings;
    const BpInputs *inputs;
    const BpProgressCallback *progress_callback;
    BpBands bands;
    const BpBand *training; /* from bp_labels_read(); nullptr if there is none */
} BpTrainingContext;

/* Returns a classifier with named classes. Reduces context->bands from all of the source's to those that it
 * reads. */
BpClassifier *bp_create_classifier(BpTrainingContext *context, GError **error);
