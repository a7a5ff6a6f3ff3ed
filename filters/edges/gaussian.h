/* Gaussian smoothing and Gaussian derivatives of an image view. */
#pragma once

#include "filters/launch.h"

#define BP_MAX_SIGMA 100

typedef struct {
    double sigma;
    /* Uses SciPy's taps at any sigma, truncated at 4 sigma. Otherwise the Laplacian of a constant image is zero,
     * and a wide Gaussian is applied untruncated at a lower resolution. */
    bool matches_scipy;
} BpGaussian;

/* A wide Gaussian accepts only float planes. */
bool bp_gaussian_is_wide(BpGaussian gaussian);

/* Returns the view from which a strip kernel computes the gradient with `stencil`. Both functions free `source`. */
BpImageView bp_gaussian_smooth(BpJob *job, BpGaussian gaussian, BpImageView source, BpStencil stencil);
BpImageView bp_gaussian_apply_laplacian(BpJob *job, BpGaussian gaussian, BpImageView source);

/* Returns the Sobel magnitude at a unit step, after smoothing or after the Laplacian of Gaussian. */
double bp_gaussian_get_step_gain(double sigma, bool is_laplacian);

/* Returns the standard deviation of each Sobel component after smoothing, for white noise of unit variance. */
double bp_gaussian_get_noise_gain(double sigma);

BpImageView bp_view_from_planes(BpPlanes planes);
BpPlanes bp_view_to_planes(BpImageView view);
