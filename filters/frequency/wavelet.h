/* Gabor kernels: a sinusoid under a Gaussian envelope, with scikit-image's size and gain. */
#pragma once

#include "filters/launch.h"

#define BP_MAX_WAVELET_RADIUS 1024

typedef struct {
    double wavelength, cosine, sine;
    double sigma_along, sigma_across; /* relative to the wave vector */
    int radius_x, radius_y;
} BpWavelet;

BpWavelet bp_wavelet_new(double wavelength, double degrees, double octaves, double aspect);

/* Returns the kernels' dimensions for `image`, without values. Energy needs two: the even one, then the odd. */
BpPlanes bp_wavelet_get_shape(const BpWavelet *wavelet, BpGaborPart part, const BpImage *image);

/* Creates the kernels on the device, for mirrored borders. With `removes_dc`, the even kernel sums to zero, as the
 * odd one does. */
BpPlanes bp_wavelet_make_kernels(BpJob *job, const BpWavelet *wavelet, BpGaborPart part, const BpImage *image,
                                 bool removes_dc);

/* Requires an isotropic envelope with radii of at most BP_MAX_FACTOR_RADIUS. Returns the even kernel's sum over the
 * envelope's. */
float bp_wavelet_factorise(const BpWavelet *wavelet, BpGaborFactor *column, BpGaborFactor *row);
