/* The fitting methods. None of them sets the classifier's `classes`. */
#pragma once

#include "filters/zones/solvers.h"
#include "filters/zones/training.h"

/* means.c. With `standardises`, these and k-means are invariant to the bands' units; the other methods always
 * are. */
BpClassifier *bp_fit_distance(const BpSamples *samples, bool standardises);
BpClassifier *bp_fit_angle(const BpSamples *samples, bool standardises);

/* Sets the classifier's `centre` and `scale` so that each band has the standard deviation `deviation`, and returns
 * the scaled samples. */
BpSamples bp_standardise_samples(BpClassifier *classifier, const BpSamples *samples, double deviation);

/* gaussians.c */
BpClassifier *bp_fit_likelihood(const BpSolvers *solvers, const BpSamples *samples);
BpClassifier *bp_fit_lda(const BpSolvers *solvers, const BpSamples *samples);

/* svm.c. A `gamma_factor` of 1 is scikit-learn's default gamma on standardised bands. */
BpClassifier *bp_fit_svm(const BpSolvers *solvers, const BpSamples *samples, double cost, double gamma_factor);

/* kmeans.c. Finds fewer than `cluster_count` clusters if there are too few distinct pixels. Numbers them from dark
 * to bright. */
BpClassifier *bp_fit_kmeans(BpMatrix pixels, int cluster_count, guint32 seed, bool standardises);

/* range.c. Both add a class for the pixels outside all boxes. The boxes of `labels` exclude the outliers of the
 * bands' `ranges`. `limits` holds one (low, high) pair for all bands, or one for each band of the scene. */
BpClassifier *bp_fit_range(BpBands bands, const BpBand *labels, const BpInterval *ranges);
BpClassifier *bp_range_new_from_limits(const GArray *limits, BpBands bands, GError **error);

/* Fails if no value in the range of some band can lie within the limits of bp_range_new_from_limits(). */
bool bp_range_check_limits(const BpClassifier *classifier, BpBands bands, GError **error);

/* model-selection.c. If `method` has several candidates, selects one by cross-validation and adds a table to the
 * results. */
BpClassifier *bp_fit_best(const BpTrainingContext *context, BpMethod method, const BpSamples *samples,
                          GError **error);
