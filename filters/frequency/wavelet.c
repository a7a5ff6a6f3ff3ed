#include "filters/frequency/wavelet.h"

#include <complex.h>

#define TRUNCATION_SIGMAS 3 /* sigmas */

static int get_radius(double along, double across)
{
    return (int)ceil(fmax(fmax(fabs(along), fabs(across)), 1));
}

BpWavelet bp_wavelet_new(double wavelength, double degrees, double octaves, double aspect)
{
    double angle = degrees * (G_PI / 180), ratio = exp2(octaves);
    double sigma = wavelength / G_PI * sqrt(G_LN2 / 2) * (ratio + 1) / (ratio - 1);
    BpWavelet wavelet = {wavelength, cos(angle), sin(angle), sigma, sigma / aspect};
    double along = TRUNCATION_SIGMAS * wavelet.sigma_along, across = TRUNCATION_SIGMAS * wavelet.sigma_across;
    wavelet.radius_x = get_radius(along * wavelet.cosine, across * wavelet.sine);
    wavelet.radius_y = get_radius(along * wavelet.sine, across * wavelet.cosine);
    return wavelet;
}

/* A mirrored image has a period of twice its size, so a kernel with a larger radius is folded. */
BpPlanes bp_wavelet_get_shape(const BpWavelet *wavelet, BpGaborPart part, const BpImage *image)
{
    return (BpPlanes){nullptr, 2 * MIN(wavelet->radius_x, image->width) + 1,
                      2 * MIN(wavelet->radius_y, image->height) + 1, part == BP_GABOR_ENERGY ? 2 : 1};
}

/* Kernels are cross-correlated, not flipped as in a convolution, so the frequency is negated. */
static double get_angular_frequency(const BpWavelet *wavelet)
{
    return -2 * G_PI / wavelet->wavelength;
}

/* The components are those of the axis's unit vector, parallel and perpendicular to the wave vector. */
static BpWaveletAxis import_axis(BpJob *job, const BpWavelet *wavelet, int radius, double along_component,
                                 double across_component)
{
    const size_t size = sizeof(float complex) * (2 * radius + 1);
    float complex *phasors = bp_job_allocate_host(job, size);
    for (int k = -radius; phasors && k <= radius; k++)
        phasors[radius + k] = (float complex)cexp(I * get_angular_frequency(wavelet) * along_component * k);
    return (BpWaveletAxis){radius, (float)(along_component / wavelet->sigma_along),
                           (float)(across_component / wavelet->sigma_across), bp_job_import(job, phasors, size)};
}

static void remove_dc(BpJob *job, BpPlanes kernels)
{
    const size_t size = sizeof(double) * kernels.height * kernels.count;
    double *sums = bp_job_allocate(job, size), even = 0, envelope = 0;
    BP_LAUNCH(job, sum_rows, ((BpGrid){kernels.height, kernels.count, 1}), kernels, sums);
    const double *rows = bp_job_fetch(job, sums, size);
    if (!rows)
        return;
    for (int y = 0; y < kernels.height; y++) {
        even += rows[BP_WAVELET_EVEN * kernels.height + y];
        envelope += rows[BP_WAVELET_ENVELOPE * kernels.height + y];
    }
    BP_LAUNCH(job, remove_wavelet_dc, bp_make_plane_grid(kernels), kernels, (float)(even / envelope));
}

BpPlanes bp_wavelet_make_kernels(BpJob *job, const BpWavelet *wavelet, BpGaborPart part, const BpImage *image,
                                 bool removes_dc)
{
    BpPlanes shape = bp_wavelet_get_shape(wavelet, part, image);
    BpPlanes kernels = bp_job_allocate_planes(job, shape.width, shape.height, BP_WAVELET_PLANE_COUNT);
    BpWaveletAxis x = import_axis(job, wavelet, wavelet->radius_x, wavelet->cosine, -wavelet->sine);
    BpWaveletAxis y = import_axis(job, wavelet, wavelet->radius_y, wavelet->sine, wavelet->cosine);
    BP_LAUNCH(job, make_wavelet, bp_make_plane_grid(kernels), kernels, x, y,
              (float)(1 / (2 * G_PI * wavelet->sigma_along * wavelet->sigma_across)));
    if (removes_dc)
        remove_dc(job, kernels);
    if (bp_job_has_failed(job))
        return shape;
    return bp_planes_slice(kernels, part == BP_GABOR_ODD ? BP_WAVELET_ODD : BP_WAVELET_EVEN, shape.count);
}

/* Returns the even factor's sum over the envelope's. */
static double make_factor(BpGaborFactor *factor, const BpWavelet *wavelet, int radius, double along_component)
{
    const double sigma = wavelet->sigma_along;
    double even_sum = 0, envelope_sum = 0;
    factor->radius = radius;
    for (int k = 0; k <= radius; k++) {
        double envelope = exp(-k * k / (2 * sigma * sigma)) / (sigma * sqrt(2 * G_PI)) * (k ? 1 : .5);
        double phase = get_angular_frequency(wavelet) * along_component * k;
        factor->even[k] = (float)(envelope * cos(phase));
        factor->odd[k] = (float)(envelope * sin(phase));
        factor->envelope[k] = (float)envelope;
        even_sum += factor->even[k];
        envelope_sum += factor->envelope[k];
    }
    return even_sum / envelope_sum;
}

float bp_wavelet_factorise(const BpWavelet *wavelet, BpGaborFactor *column, BpGaborFactor *row)
{
    return (float)(make_factor(column, wavelet, wavelet->radius_y, wavelet->sine) *
                   make_factor(row, wavelet, wavelet->radius_x, wavelet->cosine));
}
