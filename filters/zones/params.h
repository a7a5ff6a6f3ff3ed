/* The parameters that select the source of the classifier. */
#pragma once

#include "filters/zones/classifier.h"

extern const BpParam bp_param_training, bp_param_method, bp_param_clusters, bp_param_seed, bp_param_limits,
    bp_param_classifier, bp_param_standardise, bp_param_match_names, bp_param_check_range;

#define BP_PARAM_STANDARDISE_FIELDS                                                                           \
    .name = "standardise", .label = N_("Standardise bands"), .type = BP_PARAM_BOOLEAN, .default_value = true, \
    .advanced = true

bool bp_needs_fitting(const BpSettings *settings);

/* Returns `auto` only with training. Otherwise `auto` resolves to `range` if limits are given, or to `kmeans`. */
BpMethod bp_resolve_method(const BpSettings *settings);
