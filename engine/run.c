#include "engine/run.h"

#include "cpu/threads.h"
#include "engine/backends.h"
#include "engine/job.h"

#include <glib/gi18n-lib.h>

#define CUDA_START_SECONDS 0.3
#define GPU_CORE_EQUIVALENT 30 /* CPU cores that match a modest GPU */
#define BUS_BYTES_PER_SECOND 8e9

static double estimate_cpu_seconds(const BpWork *work)
{
    return work->cost.core_seconds / bp_cpu_get_thread_count();
}

static double estimate_gpu_seconds(const BpWork *work)
{
    return work->cost.core_seconds / GPU_CORE_EQUIVALENT + (double)work->transfer_bytes / BUS_BYTES_PER_SECOND;
}

static bool should_use_gpu(const BpSettings *settings, const BpWork *work)
{
    BpDeviceChoice choice = (BpDeviceChoice)bp_settings_get(settings, &bp_param_device);
    if (choice != BP_DEVICE_AUTO)
        return choice == BP_DEVICE_CUDA;
    if (bp_backend_is_gpu_start_amortised())
        return !work->is_lightweight || estimate_cpu_seconds(work) > estimate_gpu_seconds(work);
    return estimate_cpu_seconds(work) > CUDA_START_SECONDS + estimate_gpu_seconds(work);
}

/* Linux overcommits memory and then kills the process, so a job that cannot fit is rejected beforehand. */
static bool check_host_memory(const BpBackend *cpu, size_t required_bytes, GError **error)
{
    if (required_bytes <= cpu->get_available_memory())
        return true;
    g_autofree char *required_text = g_format_size(required_bytes);
    g_autofree char *limit_text = g_format_size(cpu->get_available_memory());
    g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, _("This job needs %s of memory, and the limit here is %s"),
                required_text, limit_text);
    return false;
}

static bool run_on_device(BpDeviceChoice device, const BpWork *work, const BpProgressCallback *progress_callback,
                          BpRunStats *stats, GError **error)
{
    const BpBackend *backend = bp_backend_open(device, error);
    if (!backend || (device == BP_DEVICE_CPU && !check_host_memory(backend, work->cost.bytes, error)))
        return false;
    stats->device = backend->name;
    stats->device_name = backend->description;

    BpJob *job = bp_job_start(backend, progress_callback, stats);
    gint64 start = g_get_monotonic_time();
    work->run(job, work->data);
    bool succeeded = bp_job_end(job, error);
    stats->compute_ms += (double)(g_get_monotonic_time() - start) / 1000;
    return succeeded;
}

/* Warns once per error code. There is no warning on a machine without a driver. */
static void set_fallback_warning(BpRunStats *stats, const GError *gpu_error)
{
    static guint warned_codes;
    guint bit = 1U << gpu_error->code;
    if (gpu_error->code != BP_ERROR_NO_DRIVER && !(g_atomic_int_or(&warned_codes, bit) & bit))
        g_snprintf(stats->warning, sizeof stats->warning, _("%s. The CPU is used instead."), gpu_error->message);
}

bool bp_run_work(const BpSettings *settings, const BpWork *work, const BpProgressCallback *progress_callback,
                 BpRunStats *stats, GError **error)
{
    if (should_use_gpu(settings, work)) {
        g_autoptr(GError) gpu_error = nullptr;
        if (run_on_device(BP_DEVICE_CUDA, work, progress_callback, stats, &gpu_error))
            return true;
        if (gpu_error->code == BP_ERROR_CANCELLED || gpu_error->code == BP_ERROR_INPUT ||
            bp_settings_get(settings, &bp_param_device) == BP_DEVICE_CUDA) {
            g_propagate_error(error, g_steal_pointer(&gpu_error));
            return false;
        }
        if (work->max_cpu_seconds > 0 && estimate_cpu_seconds(work) > work->max_cpu_seconds)
            return bp_set_error(error, BP_ERROR_TOO_SLOW, gpu_error->message);
        set_fallback_warning(stats, gpu_error);
    }
    return run_on_device(BP_DEVICE_CPU, work, progress_callback, stats, error);
}

typedef struct {
    const BpSettings *steps;
    int count;
    const BpImage *source;
    double max_cpu_seconds;
    BpImage *result;
} FilterRun;

static void apply_filters(BpJob *job, void *data)
{
    FilterRun *filter_run = data;
    BpImage image = bp_job_import_image(job, filter_run->source);
    for (int i = 0; i < filter_run->count && !bp_job_has_failed(job); i++) {
        const BpSettings *step = &filter_run->steps[i];
        BpImage input = image;
        image = step->filter->run(job, step, &input);
    }
    bp_job_report_progress(job, 1);
    g_clear_pointer(&filter_run->result, bp_image_free);
    filter_run->result = bp_job_export_image(job, &image);
}

static BpWork make_work(FilterRun *filter_run)
{
    BpWork work = {apply_filters, filter_run, .transfer_bytes = 2 * bp_image_get_bytes(filter_run->source),
                   .max_cpu_seconds = filter_run->max_cpu_seconds};
    for (int i = 0; i < filter_run->count; i++) {
        BpCost cost = filter_run->steps[i].filter->estimate_cost(&filter_run->steps[i], filter_run->source);
        work.cost.core_seconds += cost.core_seconds;
        work.cost.bytes += cost.bytes;
    }
    return work;
}

double bp_predict_steps_seconds(const BpSettings *steps, int count, const BpImage *shape)
{
    BpWork work = make_work(&(FilterRun){steps, count, shape});
    bool on_gpu = should_use_gpu(steps, &work) && bp_backend_open(BP_DEVICE_CUDA, nullptr);
    return on_gpu ? estimate_gpu_seconds(&work) : estimate_cpu_seconds(&work);
}

double bp_predict_seconds(const BpSettings *settings, const BpImage *shape)
{
    return bp_predict_steps_seconds(settings, 1, shape);
}

bool bp_check_source_image(const BpSettings *settings, const BpImage *source, GError **error)
{
    bool is_grey_or_rgb = (source->colours == 1 || source->colours == 3) && source->sample != BP_U32;
    if (settings->filter->get_value_kind(settings) == BP_VALUES_STORED || is_grey_or_rgb)
        return bp_image_check_size(source->width, source->height, error);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("%s takes a grey or RGB picture, not %d bands of %d bits"),
                settings->filter->name, source->colours, 8 * bp_get_sample_size(source->sample));
    return false;
}

static BpImage *run_filters(FilterRun filter_run, const BpProgressCallback *progress_callback, BpRunStats *stats,
                            GError **error)
{
    *stats = (BpRunStats){.device = "", .device_name = ""};
    for (int i = 0; i < filter_run.count; i++)
        if (!bp_check_source_image(&filter_run.steps[i], filter_run.source, error))
            return nullptr;
    BpWork work = make_work(&filter_run);
    if (!bp_run_work(filter_run.steps, &work, progress_callback, stats, error))
        g_clear_pointer(&filter_run.result, bp_image_free);
    return filter_run.result;
}

BpImage *bp_run_steps(const BpSettings *steps, int count, const BpImage *source,
                      const BpProgressCallback *progress_callback, BpRunStats *stats, GError **error)
{
    return run_filters((FilterRun){steps, count, source}, progress_callback, stats, error);
}

BpImage *bp_run_with_cpu_limit(const BpSettings *settings, const BpImage *source, double max_cpu_seconds,
                               BpRunStats *stats, GError **error)
{
    return run_filters((FilterRun){settings, 1, source, max_cpu_seconds}, nullptr, stats, error);
}

BpImage *bp_run(const BpSettings *settings, const BpImage *source, const BpProgressCallback *progress_callback,
                BpRunStats *stats, GError **error)
{
    return bp_run_steps(settings, 1, source, progress_callback, stats, error);
}
