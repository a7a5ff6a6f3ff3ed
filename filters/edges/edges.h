/* What `sobel`, `canny` and `laplacian` share: parameters, input conversion and output rendering. */
#pragma once

#include "filters/common/lines.h"
#include "filters/edges/gaussian.h"

extern const BpParam bp_param_channels;

enum { BP_FULL_SCALE_AUTO, BP_FULL_SCALE_TYPE };
extern const BpChoice bp_full_scale_choices[];

#define BP_PARAM_FULL_SCALE_FIELDS                                                                              \
    .name = "full-scale", .label = N_("Full scale"), .type = BP_PARAM_CHOICE, .choices = bp_full_scale_choices, \
    .advanced = true,                                                                                           \
    .help = N_("What thresholds are a share of. Automatic takes the range of the data if it does not fill its " \
               "sample type, as in a mask or 12-bit data. The sample type's is 255, 65535, or 1 for floats")

#define BP_PARAM_SIGMA_FIELDS                                                                                 \
    .name = "sigma", .label = N_("Smoothing"), .unit = N_("pixels"), .type = BP_PARAM_REAL,                   \
    .help = N_("The sigma of the Gaussian blur that comes first. Larger passes over finer detail and noise"), \
    .maximum = BP_MAX_SIGMA, .slider_maximum = 10

enum { BP_UNITS_DISPLAY, BP_UNITS_DATA };
extern const BpChoice bp_units_choices[];

#define BP_PARAM_UNITS_FIELDS                                                                                    \
    .name = "units", .label = N_("Units"), .type = BP_PARAM_CHOICE, .choices = bp_units_choices,                 \
    .help = N_("Display scales the result to fit the layer, with zero at mid-grey if it has a sign. Data gives " \
               "unscaled floats from the stored numbers, band by band, as SciPy does")

extern const BpParam bp_param_units;

/* For a filter that lists bp_param_units. */
BpValueKind bp_get_values_for_units(const BpSettings *settings);

#define BP_SOBEL ((BpStencil){1, 2})

typedef struct {
    BpChannelReader reader;
    BpGaussian gaussian;
    BpImageView view;
    BpImageView inlier_view;  /* for statistics: `view`, but computed without the source's outliers */
    bool has_nodata;          /* missing pixels are inpainted in `view` */
    float min_peak;           /* limits the contrast stretch for display */
    double full_scale, level; /* see BpSourceRange; in the units of `view`, and 0 for `units=data` */
} BpEdgeInput;

/* Replaces `input->view` by a filter's response to it. */
typedef void BpEdgeResponseFunc(BpJob *job, const BpSettings *settings, BpEdgeInput *input);

/* How the source's outliers are handled. With `units=data` they are always kept. */
typedef enum {
    BP_KEEP_OUTLIERS,               /* `inlier_view` is not used */
    BP_KEEP_OUTLIERS_AND_RECOMPUTE, /* if there are any, the response is recomputed for `inlier_view` */
    BP_REMOVE_OUTLIERS,             /* for transforms, which would spread them and their rounding over the image */
} BpOutlierPolicy;

typedef struct {
    double sigma;
    BpEdgeResponseFunc *compute_response;
    BpOutlierPolicy outliers;
} BpEdgePlan;

/* Reads `source`, and returns its response in `view`. */
BpEdgeInput bp_edges_compute_response(BpJob *job, const BpSettings *settings, const BpImage *source,
                                      BpEdgePlan plan);

/* Returns the step height, in the view's units, that `threshold` is a multiple of. `full_scale` is the value of
 * that parameter. No step exceeds the data's range, so a threshold above 1 is a multiple of the sample type's. */
double bp_edges_get_threshold_unit(const BpEdgeInput *input, int full_scale, double threshold);

/* Converts the view to float planes if necessary. They may alias the source, which is then not freed. */
BpPlanes bp_edges_get_planes(BpJob *job, BpEdgeInput *input);
void bp_edges_free_planes(BpJob *job, const BpEdgeInput *input, BpPlanes planes);

BpGrid bp_view_get_grid(const BpImageView *view);

/* Returns a device pointer to the float bits of the largest magnitude of `quantity`. */
int *bp_edges_find_peak(BpJob *job, BpImageView view, BpStencil stencil, BpQuantity quantity);

/* Like bp_lines_postprocess(), but skips the nodata pass unless `input->has_nodata`. */
BpImage bp_edges_postprocess(BpJob *job, const BpSettings *settings, const BpEdgeInput *input, BpImage intensity);

/* Renders `quantity` of the strongest channel, scaled to the source's sample type. Zero is mid-grey, except in a
 * drawing. */
BpImage bp_edges_render_display(BpJob *job, const BpSettings *settings, const BpEdgeInput *input, BpStencil stencil,
                                BpQuantity quantity);

/* Renders `quantity` of each channel as unscaled values. */
BpImage bp_edges_render_data(BpJob *job, const BpEdgeInput *input, BpStencil stencil, BpQuantity quantity,
                             BpSample sample);

BpCost bp_edges_estimate_cost(const BpSettings *settings, const BpImage *source, double sigma);
