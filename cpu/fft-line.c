#include "cpu/fft-line.h"

#include "engine/portable.h"

#include <glib.h>

/* FFTW has no SIMD code for larger prime factors. Such a length is several times faster with Bluestein's algorithm,
 * a convolution with a chirp. */
#define MAX_FAST_FACTOR 31

static bool has_small_factors(int length, int max_factor)
{
    for (int factor = 2; factor <= max_factor; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

static int get_padded_length(int length)
{
    if (has_small_factors(length, MAX_FAST_FACTOR))
        return length;
    int step = (1 << g_bit_storage(length)) / 4, padded_length = bp_round_up(2 * length, step);
    while (!has_small_factors(padded_length, 5))
        padded_length += step;
    return padded_length;
}

static void make_chirp(BpLinePlan *plan, int sign, fftwf_complex *scratch)
{
    plan->chirp = bp_line_allocate(plan, 2);
    plan->chirp_spectrum = plan->chirp + plan->pitch;
    memset(scratch, 0, sizeof *scratch * plan->padded_length);
    for (int64_t k = 0; k < plan->length; k++) {
        double phase = (double)(k * k % (2 * (int64_t)plan->length)) * G_PI / plan->length;
        plan->chirp[k] = (fftwf_complex)cexp(I * sign * phase);
        scratch[k] = scratch[(plan->padded_length - k) % plan->padded_length] =
            conjf(plan->chirp[k]) / (float)plan->padded_length;
    }
    fftwf_execute_dft(plan->plan, scratch, plan->chirp_spectrum);
}

BpLinePlan bp_line_plan_new(int length, bool inverse)
{
    /* The pitch is an odd number of cache lines, so that adjacent lines do not evict each other. */
    int padded_length = get_padded_length(length), sign = inverse ? FFTW_BACKWARD : FFTW_FORWARD;
    BpLinePlan plan = {length, padded_length, bp_round_up(padded_length, 16) + 8};
    fftwf_complex *lines = bp_line_allocate(&plan, 2);
    plan.plan =
        fftwf_plan_dft_1d(padded_length, lines, lines + plan.pitch, sign, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    if (padded_length > length)
        make_chirp(&plan, sign, lines);
    g_aligned_free(lines);
    return plan;
}

void bp_line_plan_clear(BpLinePlan *plan)
{
    fftwf_destroy_plan(plan->plan);
    g_aligned_free(plan->chirp);
}

fftwf_complex *bp_line_allocate(const BpLinePlan *plan, int count)
{
    return g_aligned_alloc(plan->pitch * count, sizeof(fftwf_complex), 64);
}

/* C's complex product checks for infinities, and is not vectorised. A `sign_before` of -1 conjugates `line`, and a
 * `sign_after` of -1 the product. */
BP_INLINE void multiply_complex(fftwf_complex *result, const fftwf_complex *line, const fftwf_complex *factors,
                                int count, float sign_before, float sign_after)
{
    const float *a = (const float *)line, *b = (const float *)factors;
    float *product = (float *)result;
    BP_DISJOINT
    for (ptrdiff_t i = 0; i < 2 * (ptrdiff_t)count; i += 2) {
        float real = a[i], imaginary = sign_before * a[i + 1];
        product[i] = real * b[i] - imaginary * b[i + 1];
        product[i + 1] = sign_after * (real * b[i + 1] + imaginary * b[i]);
    }
}

void bp_line_transform(const BpLinePlan *plan, fftwf_complex *in, fftwf_complex *out)
{
    if (!plan->chirp) {
        fftwf_execute_dft(plan->plan, in, out);
        return;
    }
    multiply_complex(in, in, plan->chirp, plan->length, 1, 1);
    memset(in + plan->length, 0, sizeof *in * (plan->padded_length - plan->length));
    fftwf_execute_dft(plan->plan, in, out);
    multiply_complex(out, out, plan->chirp_spectrum, plan->padded_length, 1,
                     -1); /* conj(FFT(conj(x))) is the inverse */
    fftwf_execute_dft(plan->plan, out, in);
    multiply_complex(out, in, plan->chirp, plan->length, -1, 1);
}
