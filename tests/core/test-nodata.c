/* Detection of fill values that no nodata tag declares. */
#include "filters/common/nodata.h"

/* Runs the detection on a band that holds `extreme`, NaN, and a ramp from `low` to `high`. */
static double detect_fill(float extreme, float low, float high)
{
    float samples[100] = {extreme, NAN};
    for (int i = 2; i < 100; i++)
        samples[i] = low + (high - low) / 97 * (float)(i - 2);
    return bp_band_detect_fill(&(BpBand){{10, 10, 1, false, BP_F32, samples}, NAN});
}

static void test_isolated_fill_is_detected(void)
{
    const float fills[] = {-9999, -32768, -32767, (float)INT32_MIN, -FLT_MAX, FLT_MAX, 9.96921e36f, 1e20f};
    for (size_t i = 0; i < G_N_ELEMENTS(fills); i++) {
        g_assert_true(detect_fill(fills[i], 0, 1) == fills[i]);
        g_assert_true(detect_fill(fills[i], -2000, 20000) == fills[i]);
        g_assert_true(detect_fill(fills[i], fills[i], fills[i]) == fills[i]);
    }
    g_assert_true(detect_fill(-999, -40, 50) == -999);
}

static void test_measurements_are_not_fill(void)
{
    g_assert_true(isnan(detect_fill(-9999, -9990, 0)));      /* bathymetry */
    g_assert_true(isnan(detect_fill(-9999, -11000, 0)));     /* not the lowest value */
    g_assert_true(isnan(detect_fill(-1024, 0, 3000)));       /* Hounsfield units */
    g_assert_true(isnan(detect_fill(-32768, 32767, 32767))); /* a signed mask */
    g_assert_true(isnan(detect_fill(65535, 0, 4095)));       /* saturation */
    g_assert_true(isnan(detect_fill(2e30f, 1e28f, 1e29f)));  /* stellar masses */
    g_assert_true(isnan(detect_fill(-INFINITY, 0, 1)));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/nodata/isolated-fill-is-detected", test_isolated_fill_is_detected);
    g_test_add_func("/nodata/measurements-are-not-fill", test_measurements_are_not_fill);
    return g_test_run();
}
