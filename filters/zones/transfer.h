/* Applying a saved classifier to another scene: what it records of its bands, and the checks against that. */
#pragma once

#include "filters/zones/classifier.h"

/* Records the names and `ranges` of the bands that the classifier was fitted to, and the magnitude of `pixels`. */
void bp_classifier_record_bands(BpClassifier *classifier, BpBands bands, const BpInterval *ranges, BpMatrix pixels);

/* Reduces `bands`, which are all of a scene's, to the classifier's own, in its order. */
bool bp_classifier_select_bands(const BpClassifier *classifier, BpBands *bands, bool matches_names, GError **error);

/* Fails if `pixels`, a sample of the selected `bands`, lie far outside the training data. */
bool bp_classifier_check_ranges(const BpClassifier *classifier, BpBands bands, BpMatrix pixels, GError **error);
