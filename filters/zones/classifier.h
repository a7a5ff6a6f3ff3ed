/* A fitted classifier: the parameters of the `classify` kernel, for every method. */
#pragma once

#include "engine/scene.h"
#include "engine/settings.h"
#include "filters/zones/kernels.h"
#include "filters/zones/outliers.h"

typedef enum {
    BP_METHOD_AUTO,
    BP_METHOD_LIKELIHOOD,
    BP_METHOD_LDA,
    BP_METHOD_DISTANCE,
    BP_METHOD_ANGLE,
    BP_METHOD_SVM,
    BP_METHOD_RANGE,
    BP_METHOD_KMEANS,
} BpMethod;

extern const BpChoice bp_methods[];

/* The SVM is one-versus-one: it has a binary classifier for each pair of classes. */
#define BP_MAX_SVM_CLASSES 64

/* For the ranges of the bands in training. */
#define BP_TRAINING_TRIMMING ((BpTrimming){.tail = .01})

/* A band that a classifier was fitted to. */
typedef struct {
    char *name;
    char *key;        /* identifies it in another scene; nullptr if its name was generated */
    int index;        /* in the scene */
    BpInterval range; /* of the scene and the samples, trimmed */
} BpBandRecord;

/* Returns an empty array of BpBandRecord that owns their strings. */
GArray *bp_band_records_new(void);

static inline const BpBandRecord *bp_band_records_get(const GArray *records, guint index)
{
    return &g_array_index(records, BpBandRecord, index);
}

/* Rows of weights end with their bias. */
typedef struct {
    BpMethod method;
    int class_count;
    GArray *classes;  /* their names, numbers and colours; nullptr during cross-validation */
    double magnitude; /* mean absolute value of the training scene; 0 if it had no valid pixel */

    GArray *band_records;    /* one for each band; nullptr if its file has none */
    int scene_band_count;    /* with the bad bands, which have no records */
    bool standardises_guide; /* of the KNN filter */

    BpMatrix centre, scale; /* one row, with a column for each band */
    BpMatrix projection;    /* a row for each feature; no rows if the features are the bands */
    BpMatrix weights;       /* see BpScoring */
    BpMatrix sizes;         /* one row: each class's count of weight rows, where that is not 1 */
    BpMatrix coefficients;  /* for each support vector, a column for each class */
    BpMatrix constants;     /* one row */

    int first_regularised_class; /* 1 + the index of the first class whose covariance was regularised, or 0 */
} BpClassifier;

/* Returns a classifier whose features are the unchanged bands: `centre` is 0 and `scale` is 1. */
BpClassifier *bp_classifier_new(BpMethod method, int band_count, int class_count);
void bp_classifier_free(BpClassifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpClassifier, bp_classifier_free)

BpScoring bp_classifier_get_scoring(const BpClassifier *classifier);

static inline int bp_classifier_get_band_count(const BpClassifier *classifier)
{
    return classifier->centre.column_count;
}

static inline int bp_classifier_get_feature_count(const BpClassifier *classifier)
{
    return classifier->projection.row_count ? classifier->projection.row_count
                                            : bp_classifier_get_band_count(classifier);
}

/* The format is in docs/filters/zones.md. Saving fails for a classifier that would be too large to load. */
GBytes *bp_classifier_save(const BpClassifier *classifier, GError **error);
BpClassifier *bp_classifier_load(const char *path, GError **error);
