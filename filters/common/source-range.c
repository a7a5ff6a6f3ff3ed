#include "filters/common/source-range.h"

#include "filters/common/quickselect.h"

typedef struct {
    int pixel_count;
    double tail_fraction; /* of the sample, on each side, that does not count for its quantile range */
} Sampling;

static constexpr Sampling QUICK_SAMPLING = {256, .02};
static constexpr Sampling FULL_SAMPLING = {4096, .005};

/* A photograph spans at least this fraction of 0..white. Of its nonzero samples, at most MAX_OUTSIDE_FRACTION lie
 * more than NOMINAL_MARGIN outside that. */
static constexpr double MIN_SPAN = .4;
static constexpr double MAX_OUTSIDE_FRACTION = .25;
static constexpr double NOMINAL_MARGIN = .25;

/* The lower quartiles of `roughness` and of `step`, on white noise of standard deviation 1. */
static constexpr double QUARTILE_ROUGHNESS = 6 * .3186;
static constexpr double QUARTILE_STEP = 1.44;

/* Spikes are noise if they are this fraction of the pixels, with at most so many other foreground pixels each. */
static constexpr double MIN_SPARSE_NOISE_FRACTION = .01;
static constexpr int MAX_FOREGROUND_PER_SPIKE = 4;

/* In standard deviations of the noise: the widest quantile range of pure noise, and the narrowest that is
 * stretched. */
static constexpr double NOISE_SPAN = 6;
static constexpr double MIN_SPAN_IN_NOISE = 20;

/* A float's level relative to its magnitude, which covers the rounding of a blur; and the smallest level. */
static constexpr double FLOAT_LEVEL = 4e-6;
static constexpr double MIN_FLOAT_LEVEL = 1e-32;

/* Values within this many levels of the quantile range are no outliers, so 8-bit photographs have only spikes. */
static constexpr double MIN_OUTLIER_LEVELS = 255;

/* The largest and the median step of a mask exceed these fractions of its range. Unless that starts at 0, the
 * median is also MIN_MASK_STEP levels or more. A mask counts as having MASK_LEVELS levels. */
static constexpr double MASK_MAX_STEP = .5;
static constexpr double MASK_MEDIAN_STEP = .2;
static constexpr double MIN_MASK_STEP = 5;
static constexpr double MASK_LEVELS = 255;

/* With this many levels in full scale, default thresholds are above the steps of banding and of JPEG blocks. */
static constexpr int MIN_THRESHOLD_LEVELS = 48;

/* A spike is an outlier if it is this many times the largest step elsewhere. */
static constexpr double MIN_SPIKE_RATIO = 2;

/* Beside steps of this fraction of white, a spike within 0..white cannot dominate a result. */
static constexpr double MIN_SHARP_STEP = 1. / 32;

typedef struct {
    BpSourceRange range; /* `low` and `high` are quantiles */
    float lowest, highest;
    float median_step; /* of those above 0; it is measured with the noise */
    int value_count;
    bool is_grey;
} SampleStatistics;

static bool is_8_bit_value(double value, double white)
{
    double levels = 255 * value / white;
    return fabs(levels - round(levels)) <= 2e-5 * levels && round(levels) <= 255;
}

static double get_level(const BpSourceRange *range, BpSample sample)
{
    if (range->is_8_bit)
        return range->white / 255;
    return sample == BP_F32 ? fmax(FLOAT_LEVEL * fmax(fabs(range->low), fabs(range->high)), MIN_FLOAT_LEVEL) : 1;
}

static bool is_outside_nominal(double value, double white)
{
    return value < -NOMINAL_MARGIN * white || value > (1 + NOMINAL_MARGIN) * white;
}

static SampleStatistics summarise_samples(const BpLocalStatistics *samples, int sample_count, const BpImage *source,
                                          double tail_fraction)
{
    const double white = bp_get_full_scale(source->sample);
    SampleStatistics statistics = {{.white = white, .is_8_bit = true}, INFINITY, -INFINITY, .is_grey = true};
    BpSourceRange *range = &statistics.range;
    g_autofree float *values = g_new(float, sample_count);
    int value_count = 0, nonzero_count = 0, outside_count = 0;
    for (int i = 0; i < sample_count; i++) {
        const float value = samples[i].despeckled;
        if (isnan(value))
            continue;
        values[value_count++] = value;
        nonzero_count += value != 0;
        outside_count += is_outside_nominal(value, white);
        statistics.lowest = MIN(statistics.lowest, value);
        statistics.highest = MAX(statistics.highest, value);
        statistics.is_grey &= value == samples[i - i % source->colours].despeckled;
        range->max_step = MAX(range->max_step, samples[i].step);
        range->is_8_bit = range->is_8_bit && (source->sample == BP_U8 || is_8_bit_value(value, white));
    }
    statistics.value_count = value_count;
    range->is_nominal = outside_count <= MAX_OUTSIDE_FRACTION * nonzero_count;
    if (value_count) {
        const int tail = (int)(tail_fraction * value_count);
        range->low = bp_quickselect(values, value_count, tail);
        range->high = bp_quickselect(values, value_count, value_count - 1 - tail);
    }
    range->level = get_level(range, source->sample);
    return statistics;
}

/* Returns the quantile `fraction` of the members at `offset` in `samples` that exceed `bound`, or 0 if none does.
 */
static float get_quantile_above(const BpLocalStatistics *samples, int sample_count, size_t offset, float bound,
                                double fraction)
{
    g_autofree float *values = g_new(float, sample_count);
    int count = 0;
    for (int i = 0; i < sample_count; i++) {
        values[count] = G_STRUCT_MEMBER(float, &samples[i], offset);
        count += values[count] > bound;
    }
    return count ? bp_quickselect(values, count, (int)(fraction * count)) : 0;
}

#define GET_QUANTILE(samples, sample_count, member, fraction) \
    get_quantile_above(samples, sample_count, offsetof(BpLocalStatistics, member), -INFINITY, fraction)
#define GET_POSITIVE_MEDIAN(samples, sample_count, member) \
    get_quantile_above(samples, sample_count, offsetof(BpLocalStatistics, member), 0, .5)

/* Noise that leaves most pixels at one value, such as low counts, shows as spikes. In a mask, the pixels that
 * differ from that value are mostly adjacent to each other. */
static double estimate_sparse_noise(const BpLocalStatistics *samples, int sample_count)
{
    const float median = GET_QUANTILE(samples, sample_count, despeckled, .5);
    int spike_count = 0, foreground_count = 0;
    for (int i = 0; i < sample_count; i++) {
        spike_count += samples[i].spike > 0;
        foreground_count += islessgreater(samples[i].despeckled, median);
    }
    const double fraction = (double)spike_count / sample_count;
    if (fraction < MIN_SPARSE_NOISE_FRACTION || foreground_count > MAX_FOREGROUND_PER_SPIKE * spike_count)
        return 0;
    return sqrt(fraction) * GET_POSITIVE_MEDIAN(samples, sample_count, spike);
}

/* Lower quartiles are zero in a mask, however intricate, and are raised little by texture. Lossy compression
 * removes the frequencies that Immerkær's mask responds to, so in an 8-bit image steps count as well. */
static double estimate_noise(const BpLocalStatistics *samples, int sample_count, bool is_8_bit)
{
    double noise = GET_QUANTILE(samples, sample_count, roughness, .25) / QUARTILE_ROUGHNESS;
    if (is_8_bit)
        noise = fmax(noise, GET_QUANTILE(samples, sample_count, step, .25) / QUARTILE_STEP);
    return noise > 0 ? noise : estimate_sparse_noise(samples, sample_count);
}

static SampleStatistics sample_source(BpJob *job, const BpImage *source, Sampling sampling, bool estimates_noise)
{
    const int sample_count = sampling.pixel_count * source->colours;
    const size_t size = sizeof(BpLocalStatistics) * sample_count;
    BpLocalStatistics *on_device = bp_job_allocate(job, size);
    BP_LAUNCH(job, sample_neighbourhoods, bp_make_grid(sample_count, 1), *source, on_device);
    const BpLocalStatistics *samples = bp_job_fetch(job, on_device, size);
    SampleStatistics statistics =
        summarise_samples(samples, samples ? sample_count : 0, source, sampling.tail_fraction);
    if (samples && estimates_noise) {
        statistics.range.noise = estimate_noise(samples, sample_count, statistics.range.is_8_bit);
        statistics.median_step = GET_POSITIVE_MEDIAN(samples, sample_count, step);
    }
    bp_job_free(job, on_device);
    return statistics;
}

/* Scans all of `source`. The bounds are NaN if it has no visible pixel. */
static BpExtremes find_extremes(BpJob *job, const BpImage *source, const SampleStatistics *sample)
{
    BpExtremes extremes = {0}, *on_device = bp_job_allocate_zeros(job, sizeof extremes);
    BP_LAUNCH(job, find_extremes, bp_make_grid(source->width, source->height), *source, sample->lowest,
              sample->highest, (float)sample->range.max_step, on_device);
    bp_job_read(job, &extremes, on_device, sizeof extremes);
    return extremes;
}

/* A mask or a label map: noise-free and grey, with steps that banding would not make. */
static bool is_mask(const BpSourceRange *range, const SampleStatistics *sample)
{
    const double span = range->high - range->low;
    const double step = sample->median_step > 0 ? sample->median_step : range->max_step;
    const bool is_sharp = range->max_step > MASK_MAX_STEP * span && step > MASK_MEDIAN_STEP * span;
    return sample->is_grey && range->noise == 0 && span > 0 && is_sharp &&
           (fabs(range->low) <= range->level || step >= MIN_MASK_STEP * range->level);
}

static void refine_level(BpSourceRange *range, const SampleStatistics *sample, BpSample sample_type)
{
    range->level = get_level(range, sample_type);
    if (is_mask(range, sample))
        range->level = fmin(range->level, (range->high - range->low) / MASK_LEVELS);
}

/* How far beyond the range a value must lie to be an outlier. */
static double get_outlier_margin(const BpSourceRange *range)
{
    return fmax(range->high - range->low, MIN_OUTLIER_LEVELS * range->level);
}

static bool is_only_noise(const BpSourceRange *range)
{
    return range->high - range->low <= NOISE_SPAN * range->noise;
}

/* Extends the quantile range to `low` and `high`, each unless it is an outlier. On a background of pure noise,
 * extreme values are signal. */
static void extend_range(BpSourceRange *range, double low, double high)
{
    const bool is_background = is_only_noise(range);
    const double margin = is_background ? INFINITY : get_outlier_margin(range);
    if (range->low - low <= margin)
        range->low = low;
    if (high - range->high <= margin)
        range->high = high;
    range->is_8_bit =
        range->is_8_bit && is_8_bit_value(range->low, range->white) && is_8_bit_value(range->high, range->white);
    if (is_background)
        range->is_nominal = !is_outside_nominal(low, range->white) && !is_outside_nominal(high, range->white);
}

static BpSourceRange scan_range(BpJob *job, const BpImage *source)
{
    const SampleStatistics sample = sample_source(job, source, FULL_SAMPLING, true);
    const BpExtremes extremes = find_extremes(job, source, &sample);
    const double raw_low = fminf(sample.lowest, bp_range_get_low(extremes.raw)),
                 raw_high = fmaxf(sample.highest, bp_range_get_high(extremes.raw)),
                 max_spike = fmaxf(0, bp_range_get_high(extremes.spikes));
    BpSourceRange range = sample.range;
    range.is_scanned = true;
    if (raw_low > raw_high)
        return range;

    range.max_step = fmax(range.max_step, bp_range_get_high(extremes.steps));
    refine_level(&range, &sample, source->sample);
    extend_range(&range, fminf(sample.lowest, bp_range_get_low(extremes.despeckled)),
                 fmaxf(sample.highest, bp_range_get_high(extremes.despeckled)));
    /* If the source has nothing but spikes, they are its signal. */
    const bool has_only_spikes = range.low == range.high;
    if (has_only_spikes) {
        extend_range(&range, raw_low, raw_high);
        range.max_step = max_spike;
    }
    refine_level(&range, &sample, source->sample);

    /* In a single row or column, every local extremum would be a spike. */
    const double min_spike = MIN(source->width, source->height) > 1
                                 ? fmax(MIN_SPIKE_RATIO * range.max_step, MIN_SPAN_IN_NOISE * range.noise)
                                 : INFINITY;
    const double margin = get_outlier_margin(&range);
    const BpOutlierLimits limits = {range.low - raw_low > margin ? (float)range.low : -INFINITY,
                                    raw_high - range.high > margin ? (float)range.high : INFINITY,
                                    (float)min_spike};
    range.outlier_limits = limits;
    range.has_outliers =
        !has_only_spikes && (raw_low < limits.low || raw_high > limits.high || max_spike > limits.spike);
    return range;
}

BpSourceRange bp_measure_range(BpJob *job, const BpImage *source)
{
    const SampleStatistics sample = sample_source(job, source, QUICK_SAMPLING, false);
    const bool is_conclusive = sample.value_count >= 1 / QUICK_SAMPLING.tail_fraction &&
                               sample.range.low < sample.range.high && bp_range_fills_type(&sample.range);
    return is_conclusive ? sample.range : scan_range(job, source);
}

bool bp_range_fills_type(const BpSourceRange *range)
{
    return range->is_nominal && (range->high - range->low >= MIN_SPAN * range->white || range->low == range->high);
}

double bp_range_get_span(const BpSourceRange *range, int min_level_count)
{
    double min_span = fmax(min_level_count * range->level, MIN_SPAN_IN_NOISE * range->noise);
    return fmax(range->high - range->low, range->is_nominal ? fmin(min_span, range->white) : min_span);
}

double bp_range_get_full_scale(const BpSourceRange *range)
{
    const bool is_pale_image = range->is_8_bit && range->high >= MIN_SPAN * range->white;
    return bp_range_fills_type(range) || is_pale_image ? range->white
                                                       : bp_range_get_span(range, MIN_THRESHOLD_LEVELS);
}

BpImage bp_remove_outliers(BpJob *job, const BpInspectedSource *source, BpSourceRange range, BpOutlierKinds kinds)
{
    const BpImage *image = &source->image;
    if (!range.is_scanned && (source->inspection.has_large_values || range.max_step < MIN_SHARP_STEP * range.white))
        range = scan_range(job, image);
    if (!range.has_outliers)
        return *image;

    BpOutlierLimits limits = range.outlier_limits;
    if (kinds == BP_SPIKES_ONLY)
        limits = (BpOutlierLimits){-INFINITY, INFINITY, limits.spike};
    BpImage result = bp_job_allocate_image(job, *image);
    BP_LAUNCH(job, replace_outliers, bp_make_grid(image->width, image->height), *image, result.pixels, limits);
    return result;
}
