#include "filters/calibrate/histogram.h"

#include "cpu/threads.h"
#include "engine/job.h"
#include "filters/common/display-range.h"

#define PIXELS_PER_CHUNK 2000000 /* amortises clearing and merging a chunk's counters */
#define COUNTERS_PER_BIN 2       /* adjacent pixels often share a bin, and would stall on one counter */
#define RUN_LENGTH 1024

typedef struct {
    uint32_t counts[BP_DN_BIN_COUNT + 1][COUNTERS_PER_BIN];
    size_t saturated_count, fractional_count, negative_count;
} PartialHistogram;

typedef struct {
    const BpConversion *conversion;
    float saturation;
    double progress;
    int chunk_count;
    PartialHistogram *partials;
} HistogramTask;

BP_INLINE void count_integers(PartialHistogram *partial, const void *pixels, size_t first, size_t end,
                              BpSample sample)
{
    for (size_t i = first; i < end; i++)
        partial->counts[sample == BP_U8 ? ((const uint8_t *)pixels)[i] : ((const uint16_t *)pixels)[i]]
                       [i % COUNTERS_PER_BIN]++;
}

/* Computes the bins of a run first, in a loop that vectorises. Missing pixels go to an extra bin. */
static void count_floats(PartialHistogram *partial, const HistogramTask *task, const float *raw, int count)
{
    const BpTransfer transfer = task->conversion->transfer;
    const float saturation = task->saturation;
    int bins[RUN_LENGTH], saturated_count = 0, fractional_count = 0, negative_count = 0;
    for (int i = 0; i < count; i++) {
        int is_valid = bp_is_valid_dn(&transfer, raw[i]);
        int bits = bp_float_to_bits(raw[i]) & -is_valid;
        float clamped = bp_bits_to_float(bp_clamp(bits, 0, bp_float_to_bits(BP_DN_BIN_COUNT - 1)));
        int bin = (int)(clamped + .5f);
        bins[i] = bin + (1 - is_valid) * BP_DN_BIN_COUNT;
        saturated_count += bp_is_saturated(&transfer, raw[i], saturation);
        fractional_count += clamped != (float)bin;
        negative_count += is_valid & (raw[i] < 0);
    }
    for (int i = 0; i < count; i++)
        partial->counts[bins[i]][i % COUNTERS_PER_BIN]++;
    partial->saturated_count += saturated_count;
    partial->fractional_count += fractional_count;
    partial->negative_count += negative_count;
}

static void count_chunk(const void *data, int chunk)
{
    const HistogramTask *task = data;
    const BpImage *raw = &task->conversion->raw;
    size_t area = bp_image_get_area(raw), first = area * chunk / task->chunk_count;
    size_t end = area * (chunk + 1) / task->chunk_count;
    if (raw->sample == BP_U8)
        count_integers(&task->partials[chunk], raw->pixels, first, end, BP_U8);
    else if (raw->sample == BP_U16)
        count_integers(&task->partials[chunk], raw->pixels, first, end, BP_U16);
    else
        for (size_t i = first; i < end; i += RUN_LENGTH)
            count_floats(&task->partials[chunk], task, (const float *)raw->pixels + i,
                         (int)MIN(end - i, RUN_LENGTH));
}

/* Runs as a job, since the job mutex serialises the use of the thread pool. */
static void count_all_chunks(BpJob *job, void *data)
{
    const HistogramTask *task = data;
    bp_job_report_progress(job, task->progress);
    if (!bp_job_has_failed(job))
        bp_cpu_parallel_for(task->chunk_count, count_chunk, task);
}

/* Integer samples were counted unconditionally, so missing and saturated values are separated here, per bin. */
static void merge_partial(BpDnHistogram *histogram, const PartialHistogram *partial, const HistogramTask *task)
{
    const BpTransfer *transfer = &task->conversion->transfer;
    bool is_float = task->conversion->raw.sample == BP_F32;
    for (int bin = 0; bin < BP_DN_BIN_COUNT; bin++) {
        uint32_t count = partial->counts[bin][0] + partial->counts[bin][1];
        uint32_t valid_count = is_float | bp_is_valid_dn(transfer, (float)bin) ? count : 0;
        histogram->counts[bin] += valid_count;
        histogram->valid_count += valid_count;
        histogram->saturated_count +=
            !is_float & bp_is_saturated(transfer, (float)bin, task->saturation) ? count : 0;
    }
    histogram->saturated_count += partial->saturated_count;
    histogram->fractional_count += partial->fractional_count;
    histogram->negative_count += partial->negative_count;
}

BpDnHistogram *bp_dn_histogram_compute(const BpConversion *conversion, float saturation, const BpSettings *settings,
                                       const BpProgressCallback *progress_callback, double progress, GError **error)
{
    int chunk_count =
        MIN((int)(bp_image_get_area(&conversion->raw) / PIXELS_PER_CHUNK) + 1, bp_cpu_get_thread_count());
    g_autofree PartialHistogram *partials = g_new0(PartialHistogram, chunk_count);
    HistogramTask task = {conversion, saturation, progress, chunk_count, partials};
    BpSettings cpu_settings = *settings;
    bp_settings_set(&cpu_settings, &bp_param_device, BP_DEVICE_CPU, nullptr);
    if (!bp_run_work(&cpu_settings, &(BpWork){count_all_chunks, &task}, progress_callback, &(BpRunStats){0}, error))
        return nullptr;
    BpDnHistogram *histogram = g_new0(BpDnHistogram, 1);
    for (int i = 0; i < chunk_count; i++)
        merge_partial(histogram, &partials[i], &task);
    return histogram;
}

size_t bp_dn_histogram_count_below(const BpDnHistogram *histogram, double dn)
{
    size_t count = 0;
    for (int bin = 0; bin < BP_DN_BIN_COUNT && bin < dn; bin++)
        count += histogram->counts[bin];
    return count;
}

static double get_converted_value(const void *conversion, size_t index)
{
    return bp_conversion_get_value(conversion, index);
}

void bp_find_display_range(const BpConversion *conversion, double *low, double *high)
{
    BpDisplayRange range =
        bp_estimate_display_range(get_converted_value, conversion, bp_image_get_area(&conversion->raw));
    *low = isnan(range.low) ? 0 : range.low;
    *high = isnan(range.high) ? 1 : range.high;
    if (*low == *high) {
        double margin = *low == 0 ? 1 : fabs(*low) / 10;
        *low -= margin;
        *high += margin;
    }
}
