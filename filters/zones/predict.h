/* The stages that read a scene's bands on a device. */
#pragma once

#include "filters/launch.h"
#include "filters/zones/classifier.h"
#include "filters/zones/samples.h"

/* Bands whose pixels are in device memory. */
typedef struct {
    BpDeviceBand *items; /* the array itself is in host memory */
    int count, width, height;
} BpDeviceBands;

BpDeviceBands bp_device_bands_import(BpJob *job, BpBands bands);

/* The interval of a job's progress that a stage covers. */
typedef struct {
    double from, to;
} BpProgressRange;

/* `class_numbers` is in device memory. */
void bp_predict(BpJob *job, const BpClassifier *classifier, BpDeviceBands device_bands, const float *class_numbers,
                BpPrediction prediction, BpProgressRange progress);

/* A classifier's features as planes of floats, which are NaN where any band is missing. */
BpPlanes bp_extract_features(BpJob *job, const BpClassifier *classifier, BpDeviceBands device_bands,
                             BpProgressRange progress);

/* Copies the numbers of `classes` to the device, or 1 to `count` if `classes` is nullptr. */
const float *bp_import_class_numbers(BpJob *job, const GArray *classes, int count);

double bp_estimate_predict_seconds(const BpClassifier *classifier, size_t area);
