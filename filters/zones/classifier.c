#include "filters/zones/classifier.h"

#include <glib/gi18n-lib.h>

const BpChoice bp_methods[] = {
    [BP_METHOD_AUTO] = {"auto", N_("Automatic")},
    [BP_METHOD_LIKELIHOOD] = {"likelihood", N_("Maximum likelihood")},
    [BP_METHOD_LDA] = {"lda", N_("Linear discriminants")},
    [BP_METHOD_DISTANCE] = {"distance", N_("Minimum distance")},
    [BP_METHOD_ANGLE] = {"angle", N_("Spectral angle")},
    [BP_METHOD_SVM] = {"svm", N_("Support vector machine")},
    [BP_METHOD_RANGE] = {"range", N_("Range of values")},
    [BP_METHOD_KMEANS] = {"kmeans", N_("K-means clusters")},
    {nullptr},
};

static void clear_band_record(void *data)
{
    BpBandRecord *record = data;
    g_free(record->name);
    g_free(record->key);
}

GArray *bp_band_records_new(void)
{
    GArray *records = g_array_new(false, false, sizeof(BpBandRecord));
    g_array_set_clear_func(records, clear_band_record);
    return records;
}

BpClassifier *bp_classifier_new(BpMethod method, int band_count, int class_count)
{
    BpClassifier classifier = {method, class_count, .centre = bp_matrix_new_zeros(1, band_count),
                               .scale = bp_matrix_new_zeros(1, band_count)};
    for (int i = 0; i < band_count; i++)
        classifier.scale.values[i] = 1;
    return g_memdup2(&classifier, sizeof classifier);
}

void bp_classifier_free(BpClassifier *classifier)
{
    g_clear_pointer(&classifier->classes, g_array_unref);
    g_clear_pointer(&classifier->band_records, g_array_unref);
    bp_matrix_clear(&classifier->centre);
    bp_matrix_clear(&classifier->scale);
    bp_matrix_clear(&classifier->projection);
    bp_matrix_clear(&classifier->weights);
    bp_matrix_clear(&classifier->sizes);
    bp_matrix_clear(&classifier->coefficients);
    bp_matrix_clear(&classifier->constants);
    g_free(classifier);
}

BpScoring bp_classifier_get_scoring(const BpClassifier *classifier)
{
    switch (classifier->method) {
    case BP_METHOD_LIKELIHOOD:
        return BP_SCORE_QUADRATIC;
    case BP_METHOD_ANGLE:
        return BP_SCORE_ANGLE;
    case BP_METHOD_SVM:
        return BP_SCORE_KERNEL;
    case BP_METHOD_RANGE:
        return BP_SCORE_BOX;
    default:
        return BP_SCORE_LINEAR;
    }
}
