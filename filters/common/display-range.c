#include "filters/common/display-range.h"

#include "engine/maths.h"
#include "filters/common/quickselect.h"

enum { SAMPLE_SIZE = 4096, MAX_ATTEMPTS = 64 * SAMPLE_SIZE };

static BpDisplayRange get_trimmed_range(float *sample, int count, int tail_count)
{
    float low = bp_quickselect(sample, count, tail_count);
    return (BpDisplayRange){low, bp_quickselect(sample, count, count - 1 - tail_count)};
}

BpDisplayRange bp_estimate_display_range(double (*get_value)(const void *band, size_t index), const void *band,
                                         size_t area)
{
    float sample[SAMPLE_SIZE];
    int count = 0;
    for (size_t i = 0; i < area && i < MAX_ATTEMPTS && count < SAMPLE_SIZE; i++) {
        sample[count] = (float)get_value(band, area <= SAMPLE_SIZE ? i : bp_hash64(i) % area);
        count += isfinite(sample[count]) != 0;
    }
    if (count == 0)
        return (BpDisplayRange){NAN, NAN};
    BpDisplayRange range = get_trimmed_range(sample, count, count / 50);
    return range.low < range.high ? range : get_trimmed_range(sample, count, 0);
}
