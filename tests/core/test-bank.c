/* Both convolution methods of a filter bank, against the sum that defines it. */
#include "filters/common/bank.h"
#include "tests/core/spy.h"

static float *random_values(GRand *random, size_t count)
{
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double_range(random, -1, 1);
    return values;
}

static double reference_response(BpPlanes planes, BpBank bank, int response, int x, int y)
{
    const float *tap =
        bank.taps + (ptrdiff_t)(response % bank.count) * bp_bank_get_side(bank) * bp_bank_get_side(bank);
    double sum = 0;
    for (int dy = -bank.radius; dy <= bank.radius; dy++)
        for (int dx = -bank.radius; dx <= bank.radius; dx++)
            sum += (double)*tap++ *
                   bp_planes_get_row(planes, response / bank.count,
                                     CLAMP(y + dy, 0, planes.height - 1))[CLAMP(x + dx, 0, planes.width - 1)];
    return sum;
}

static void check_method(const BpBackend *backend, GRand *random, BpPlanes planes, BpBank bank,
                         BpConvolutionMethod method)
{
    BpJob *job = bp_job_start(backend, NULL, NULL);
    BpPlanes input = planes;
    input.values = bp_job_import(job, planes.values, sizeof(float) * bp_planes_get_area(planes) * planes.count);
    BpPlanes responses = bp_bank_apply(job, input, bank, method);
    responses.values =
        bp_job_fetch(job, responses.values, sizeof(float) * bp_planes_get_area(planes) * responses.count);
    g_assert_nonnull(responses.values);

    for (int i = 0; i < 400; i++) {
        /* Past the borders, so that the edge pixels come up often. */
        int x = bp_clamp(g_rand_int_range(random, -9, planes.width + 9), 0, planes.width - 1);
        int y = bp_clamp(g_rand_int_range(random, -9, planes.height + 9), 0, planes.height - 1);
        int response = g_rand_int_range(random, 0, responses.count);
        g_assert_cmpfloat_with_epsilon(bp_planes_get_row(responses, response, y)[x],
                                       reference_response(planes, bank, response, x, y),
                                       2e-5 * bp_bank_get_side(bank));
    }
    g_assert_true(bp_job_end(job, NULL));
}

static void test_methods(const BpBackend *backend)
{
    static const int radii[] = {4, 32, 0, 1, 9, 17, 40, 2};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < get_repeat_count(16); i++) {
        int longest = i % 3 == 2 ? 6 : is_quick() ? 70 : 300;
        BpPlanes planes = {NULL, g_rand_int_range(random, 1, longest), g_rand_int_range(random, 1, longest),
                           1 + i % 3};
        BpBank bank = {radii[i % G_N_ELEMENTS(radii)], g_rand_int_range(random, 1, 11)};
        g_autofree float *values = random_values(random, bp_planes_get_area(planes) * planes.count);
        g_autofree float *taps =
            random_values(random, (size_t)bp_bank_get_side(bank) * bp_bank_get_side(bank) * bank.count);
        planes.values = values;
        bank.taps = taps;
        check_method(backend, random, planes, bank, BP_CONVOLUTION_DIRECT);
        check_method(backend, random, planes, bank, BP_CONVOLUTION_FFT);
    }
}

static void test_choice(const BpBackend *backend)
{
    Spy *spy = spy_on(backend);
    BpBank narrow = {BP_FIELD_RADIUS, 1}, wide = {BP_MAX_DIRECT_RADIUS, 1};
    BpJob *job = bp_job_start(&spy->backend, NULL, NULL);
    g_assert_cmpint(bp_bank_choose_method(job, narrow, BP_CONVOLUTION_AUTO), ==, BP_CONVOLUTION_DIRECT);
    g_assert_cmpint(bp_bank_choose_method(job, wide, BP_CONVOLUTION_AUTO), ==, BP_CONVOLUTION_FFT);
    g_assert_cmpint(bp_bank_choose_method(job, narrow, BP_CONVOLUTION_FFT), ==, BP_CONVOLUTION_FFT);
    g_assert_cmpint(bp_bank_choose_method(job, wide, BP_CONVOLUTION_DIRECT), ==, BP_CONVOLUTION_DIRECT);
    spy->lacks_fft = true;
    g_assert_cmpint(bp_bank_choose_method(job, wide, BP_CONVOLUTION_FFT), ==, BP_CONVOLUTION_DIRECT);
    g_assert_true(bp_job_end(job, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_device_test("/bank/routes-equal-the-plain-sum", test_methods);
    add_device_test("/bank/choice-of-route", test_choice);
    return g_test_run();
}
