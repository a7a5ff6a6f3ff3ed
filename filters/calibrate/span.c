#include "filters/calibrate/span.h"

#include "filters/common/nodata.h"
#include "filters/common/quickselect.h"

/* A usable span is at least this many counts, this fraction of the band's upper decile, and this multiple of its
 * noise. */
static constexpr float MIN_COUNTS = 5;
static constexpr float MIN_FRACTION = .01f;
static constexpr float MIN_NOISE_MULTIPLE = 4;

static constexpr int MAX_SAMPLE_SIZE = 4096;

/* Whether the values are a sensor's counts. Floats that are small integers are a normalised flat field. */
static bool holds_counts(const BpBand *reference)
{
    bool has_large_value = reference->image.sample != BP_F32;
    for (size_t i = 0; reference->image.sample == BP_F32 && i < bp_image_get_area(&reference->image); i++) {
        double value = bp_band_get_value(reference, i, reference->nodata);
        if (value > floor(value))
            return false;
        has_large_value |= value >= MIN_COUNTS;
    }
    return has_large_value;
}

/* Only noise makes a span negative. If the magnitude of a negative lower decile exceeds the median, it estimates
 * the noise. */
static float estimate_min_span(BpPlanes span)
{
    float sample[MAX_SAMPLE_SIZE];
    size_t area = bp_planes_get_area(span);
    int count = 0;
    for (size_t i = 0; i < MIN(area, (size_t)MAX_SAMPLE_SIZE); i++) {
        sample[count] = span.values[area <= MAX_SAMPLE_SIZE ? i : bp_hash64(i) % area];
        count += !isnan(sample[count]);
    }
    if (count == 0)
        return 0;
    float low = bp_quickselect(sample, count, count / 10), median = bp_quickselect(sample, count, count / 2);
    float high = bp_quickselect(sample, count, count - 1 - count / 10);
    return fmaxf(MIN_FRACTION * high, median < -low ? MIN_NOISE_MULTIPLE * -low : 0);
}

double bp_span_subtract_dark(BpPlanes span, BpPlanes dark, const BpBand *reference)
{
    for (int y = 0; dark.values && y < span.height; y++)
        for (int x = 0; x < span.width; x++)
            bp_planes_get_row(span, 0, y)[x] -= bp_get_reference_row(dark, y)[x];

    float min_span = fmaxf(estimate_min_span(span), holds_counts(reference) ? MIN_COUNTS : FLT_MIN);
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < bp_planes_get_area(span); i++) {
        bool is_usable = span.values[i] >= min_span;
        sum += is_usable ? span.values[i] : 0;
        count += is_usable;
        span.values[i] = is_usable ? span.values[i] : NAN;
    }
    return count ? sum / (double)count : NAN;
}
