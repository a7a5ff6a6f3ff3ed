#include "filters/edges/sliding.h"

/* With this period, copies of the Gaussian do not overlap each other's windows, and their sum is a Fourier series
 * of BP_HARMONIC_COUNT terms, both to float precision. */
#define PERIOD_SIGMAS 10.4

typedef struct {
    double frequency; /* of the first harmonic */
    double amplitudes[BP_HARMONIC_COUNT + 1];
} Series;

static Series compute_series(BpTruncatedGaussian gaussian)
{
    double sigma = gaussian.sigma, total = 0;
    for (int k = -gaussian.radius; k <= gaussian.radius; k++)
        total += exp(-k * k / (2 * sigma * sigma));

    Series series = {2 * G_PI / (PERIOD_SIGMAS * sigma)};
    for (int harmonic = 0; harmonic <= BP_HARMONIC_COUNT; harmonic++) {
        double square = pow(harmonic * series.frequency, 2);
        series.amplitudes[harmonic] = (harmonic ? 2 : 1) * sqrt(2 * G_PI) / (PERIOD_SIGMAS * total) *
                                      exp(-square * sigma * sigma / 2) *
                                      (gaussian.is_second_derivative ? -square : 1);
    }
    return series;
}

static double sum_taps(const Series *series, int radius)
{
    double sum = series->amplitudes[0] * (2 * radius + 1);
    for (int harmonic = 1; harmonic <= BP_HARMONIC_COUNT; harmonic++) {
        double half_step = harmonic * series->frequency / 2;
        sum += series->amplitudes[harmonic] * sin(half_step * (2 * radius + 1)) / sin(half_step);
    }
    return sum;
}

/* Tabulates the basis functions from row `first` on, multiplied by `amplitudes` unless that is nullptr. */
static const float *tabulate_basis(BpJob *job, double frequency, const double *amplitudes, int first, int row_count)
{
    size_t size = sizeof(float) * BP_BASIS_COUNT * row_count;
    float *table = bp_job_allocate_host(job, size);
    for (int i = 0; table && i < BP_BASIS_COUNT * row_count; i++) {
        int row = first + i / BP_BASIS_COUNT, term = i % BP_BASIS_COUNT, harmonic = (term + 1) / 2;
        double angle = harmonic * frequency * row;
        table[i] = (float)((term % 2 ? sin(angle) : cos(angle)) * (amplitudes ? amplitudes[harmonic] : 1));
    }
    return bp_job_import(job, table, size);
}

void bp_slide_gaussian(BpJob *job, BpTruncatedGaussian gaussian, BpPlanes source, BpPlanes result, bool accumulates)
{
    Series series = compute_series(gaussian);
    int radius = gaussian.radius, span = MIN(2 * radius, source.height);
    const float *basis = tabulate_basis(job, series.frequency, nullptr, -radius, span + 2 * radius);
    const float *weights = tabulate_basis(job, series.frequency, series.amplitudes, 0, span);
    BP_LAUNCH(job, slide_window, ((BpGrid){source.width, bp_div_up(source.height, span), source.count}), source,
              result, radius, span, basis, weights, (float)sum_taps(&series, radius), accumulates);
}
