#include "filters/zones/params.h"

#include <glib/gi18n-lib.h>

bool bp_needs_fitting(const BpSettings *settings)
{
    return !bp_settings_is_set(settings, &bp_param_classifier);
}

BpMethod bp_resolve_method(const BpSettings *settings)
{
    BpMethod method = (BpMethod)bp_settings_get(settings, &bp_param_method);
    if (method != BP_METHOD_AUTO || bp_settings_is_set(settings, &bp_param_training))
        return method;
    return bp_settings_is_set(settings, &bp_param_limits) ? BP_METHOD_RANGE : BP_METHOD_KMEANS;
}

static bool uses_training(const BpSettings *settings)
{
    return bp_needs_fitting(settings) && bp_settings_get(settings, &bp_param_method) != BP_METHOD_KMEANS;
}

static bool uses_kmeans(const BpSettings *settings)
{
    return bp_needs_fitting(settings) && bp_resolve_method(settings) == BP_METHOD_KMEANS;
}

static bool uses_limits(const BpSettings *settings)
{
    return bp_needs_fitting(settings) && bp_resolve_method(settings) == BP_METHOD_RANGE;
}

const BpParam bp_param_training = {
    .name = "training",
    .label = N_("_Training"),
    .help =
        N_("Samples of each class: a layer group with a painted layer for each, or a picture of class numbers in "
           "which nodata, or else 0, is unmarked"),
    .type = BP_PARAM_LABELS,
    .is_enabled = uses_training,
};

const BpParam bp_param_method = {
    .name = "method",
    .label = N_("_Method"),
    .help = N_("How pixels are told apart. Automatic tries the methods on the training samples; without samples it "
               "follows the limits, or finds clusters"),
    .type = BP_PARAM_CHOICE,
    .choices = bp_methods,
    .is_enabled = bp_needs_fitting,
};

const BpParam bp_param_clusters = {
    .name = "clusters",
    .label = N_("Clusters"),
    .help = N_("How many zones k-means looks for"),
    .type = BP_PARAM_INTEGER,
    .default_value = 6,
    .minimum = 2,
    .maximum = BP_MAX_CLASSES,
    .slider_maximum = 32,
    .is_enabled = uses_kmeans,
};

const BpParam bp_param_seed = {
    .name = "seed",
    .label = N_("Seed"),
    .help = N_("Where k-means starts. The same seed gives the same zones"),
    .type = BP_PARAM_INTEGER,
    .maximum = 1000000,
    .slider_maximum = 100,
    .advanced = true,
    .is_enabled = uses_kmeans,
};

const BpParam bp_param_limits = {
    .name = "limits",
    .label = N_("Limits"),
    .help =
        N_("For range, a low and a high stored number, once or for each band: 10:80, 0:255, 40:90. Without them "
           "the training or the selection gives the limits"),
    .type = BP_PARAM_TEXT,
    .is_enabled = uses_limits,
};

const BpParam bp_param_classifier = {
    .name = "classifier",
    .label = N_("Saved classifier"),
    .help = N_("A file that save wrote, to apply in place of training"),
    .type = BP_PARAM_INPUT_FILE,
    .advanced = true,
};

const BpParam bp_param_standardise = {
    BP_PARAM_STANDARDISE_FIELDS,
    .help =
        N_("Scale the bands to equal spread for kmeans, distance, angle and the KNN filter, so that their units "
           "do not matter. The other methods always do"),
    .is_enabled = bp_needs_fitting,
};

static bool loads_classifier(const BpSettings *settings)
{
    return !bp_needs_fitting(settings);
}

const BpParam bp_param_match_names = {
    .name = "match-names",
    .label = N_("Match bands by name"),
    .help = N_("Find a saved classifier's bands by their names. Otherwise their order counts"),
    .type = BP_PARAM_BOOLEAN,
    .default_value = true,
    .advanced = true,
    .is_enabled = loads_classifier,
};

static bool has_expected_range(const BpSettings *settings)
{
    return loads_classifier(settings) || uses_limits(settings);
}

const BpParam bp_param_check_range = {
    .name = "check-range",
    .label = N_("Check the range"),
    .help = N_("Reject limits that no pixel can meet, and a source far outside a saved classifier's training data"),
    .type = BP_PARAM_BOOLEAN,
    .default_value = true,
    .advanced = true,
    .is_enabled = has_expected_range,
};
