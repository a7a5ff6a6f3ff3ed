#include "engine/job.h"

#include "engine/backends.h"
#include "engine/pool.h"

#include <glib/gi18n-lib.h>

struct BpJob {
    const BpBackend *backend;
    const BpProgressCallback *progress_callback;
    BpRunStats *stats;
    GPtrArray *device_memory, *host_memory;
    GError *error;
};

/* Recursive, since a progress callback may run a main loop that calls bp_devices_release_memory(). */
static GRecMutex job_mutex;
static BpJob *running_job;

typedef struct {
    const BpBackend *backend;
    uint64_t digest;
    void *block;
} CacheEntry;

static CacheEntry newer_entry, older_entry;

static void set_device_error(BpJob *job, const char *reason)
{
    if (reason)
        g_set_error(&job->error, BP_ERROR, BP_ERROR_DEVICE, _("%s failed: %s"), job->backend->description, reason);
}

static void set_memory_error(BpJob *job, const char *device_name, size_t size, const char *reason)
{
    g_autofree char *size_text = g_format_size(size);
    g_set_error(&job->error, BP_ERROR, BP_ERROR_MEMORY, _("%s cannot provide another %s: %s"), device_name,
                size_text, reason);
}

static bool steal_block(GPtrArray *blocks, const void *memory)
{
    guint index;
    return g_ptr_array_find(blocks, memory, &index) && g_ptr_array_steal_index_fast(blocks, index);
}

BpJob *bp_job_start(const BpBackend *backend, const BpProgressCallback *progress_callback, BpRunStats *stats)
{
    g_rec_mutex_lock(&job_mutex);
    BpJob job = {backend, progress_callback, stats, g_ptr_array_new_with_free_func(backend->free),
                 g_ptr_array_new_with_free_func(bp_pool_free)};
    return running_job = g_memdup2(&job, sizeof job);
}

bool bp_job_end(BpJob *job, GError **error)
{
    g_ptr_array_unref(job->device_memory);
    const char *reason = job->backend->finish();
    if (!job->error)
        set_device_error(job, reason);
    g_ptr_array_unref(job->host_memory);
    /* A job that ran out of memory has filled the pool, which would starve every other process. cuFFT reports that
     * as a device error. */
    if (g_error_matches(job->error, BP_ERROR, BP_ERROR_MEMORY) ||
        g_error_matches(job->error, BP_ERROR, BP_ERROR_DEVICE))
        job->backend->trim();
    bool succeeded = !job->error;
    if (!succeeded)
        g_propagate_error(error, job->error);
    g_free(job);
    running_job = nullptr;
    g_rec_mutex_unlock(&job_mutex);
    return succeeded;
}

const BpBackend *bp_job_get_backend(const BpJob *job)
{
    return job->backend;
}

bool bp_job_has_failed(const BpJob *job)
{
    return job->error;
}

void *bp_job_allocate(BpJob *job, size_t size)
{
    if (job->error)
        return nullptr;
    void *memory;
    const char *reason = job->backend->allocate(&memory, size);
    if (reason) {
        set_memory_error(job, job->backend->description, size, reason);
        return nullptr;
    }
    g_ptr_array_add(job->device_memory, memory);
    return memory;
}

void *bp_job_allocate_zeros(BpJob *job, size_t size)
{
    void *memory = bp_job_allocate(job, size);
    if (memory)
        set_device_error(job, job->backend->clear(memory, size));
    return memory;
}

BpPlanes bp_job_allocate_planes(BpJob *job, int width, int height, int count)
{
    return (BpPlanes){bp_job_allocate(job, sizeof(float) * width * height * count), width, height, count};
}

BpImage bp_job_allocate_image(BpJob *job, BpImage shape)
{
    shape.pixels = bp_job_allocate(job, bp_image_get_bytes(&shape));
    return shape;
}

void bp_job_free(BpJob *job, const void *memory)
{
    g_ptr_array_remove_fast(job->device_memory, (void *)memory);
}

static void *allocate_host(BpJob *job, size_t size, const BpBackend *pinning_backend)
{
    if (job->error)
        return nullptr;
    void *host = bp_pool_alloc(size, pinning_backend);
    if (host)
        g_ptr_array_add(job->host_memory, host);
    else
        set_memory_error(job, _("The computer"), size, g_strerror(ENOMEM));
    return host;
}

void *bp_job_allocate_host(BpJob *job, size_t size)
{
    return allocate_host(job, size, nullptr);
}

void *bp_job_allocate_staging(BpJob *job, size_t size)
{
    return allocate_host(job, size, job->backend->is_host ? nullptr : bp_backend_get_warm_gpu());
}

void *bp_job_import(BpJob *job, const void *host, size_t size)
{
    if (job->backend->is_host)
        return (void *)host;
    void *memory = bp_job_allocate(job, size);
    if (memory)
        set_device_error(job, job->backend->copy(memory, host, size));
    return memory;
}

BpImage bp_job_import_image(BpJob *job, const BpImage *host)
{
    BpImage image = *host;
    image.pixels = bp_job_import(job, host->pixels, bp_image_get_bytes(host));
    return image;
}

bool bp_job_read(BpJob *job, void *host, const void *memory, size_t size)
{
    if (!job->error)
        set_device_error(job, job->backend->copy(host, memory, size));
    return !job->error;
}

void *bp_job_fetch(BpJob *job, const void *memory, size_t size)
{
    if (job->error)
        return nullptr;
    if (job->backend->is_host)
        return (void *)memory;
    void *host = bp_job_allocate_staging(job, size);
    return bp_job_read(job, host, memory, size) ? host : nullptr;
}

BpImage *bp_job_export_image(BpJob *job, const BpImage *image)
{
    if (job->error)
        return nullptr;
    if (job->backend->is_host && steal_block(job->device_memory, image->pixels))
        return g_memdup2(image, sizeof *image);
    g_autoptr(BpImage) host = bp_image_new(image, &job->error);
    return host && bp_job_read(job, host->pixels, image->pixels, bp_image_get_bytes(image)) ? g_steal_pointer(&host)
                                                                                            : nullptr;
}

void bp_job_launch(BpJob *job, int kernel, BpGrid grid, const void *args)
{
    if (!job->error)
        set_device_error(job, job->backend->launch(kernel, grid, args));
}

void bp_job_run_fft(BpJob *job, BpFftBatch batch)
{
    if (!job->error)
        set_device_error(job, job->backend->run_fft(&batch));
}

void bp_job_report_progress(BpJob *job, double progress)
{
    if (!job->error && job->progress_callback &&
        !job->progress_callback->report_progress(progress, job->progress_callback->data))
        g_set_error(&job->error, BP_ERROR, BP_ERROR_CANCELLED, _("Cancelled"));
}

void bp_job_set_summary(BpJob *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(job->stats->summary, sizeof job->stats->summary, format, arguments);
    va_end(arguments);
}

void bp_job_set_scalar_outputs(BpJob *job, const double *values, int count)
{
    memcpy(job->stats->scalar_outputs, values, sizeof *values * count);
}

void bp_job_fail(BpJob *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!job->error)
        job->error = g_error_new_valist(BP_ERROR, BP_ERROR_INPUT, format, arguments);
    va_end(arguments);
}

void bp_job_cache_insert(BpJob *job, uint64_t digest, void *block)
{
    steal_block(job->host_memory, block);
    g_clear_pointer(&older_entry.block, bp_pool_free);
    older_entry = newer_entry;
    newer_entry = (CacheEntry){job->backend, digest, block};
}

static bool entry_matches(CacheEntry entry, const BpJob *job, uint64_t digest)
{
    return entry.block && entry.backend == job->backend && entry.digest == digest;
}

void *bp_job_cache_lookup(const BpJob *job, uint64_t digest)
{
    if (entry_matches(older_entry, job, digest)) {
        CacheEntry used = older_entry;
        older_entry = newer_entry;
        newer_entry = used;
    }
    return entry_matches(newer_entry, job, digest) ? newer_entry.block : nullptr;
}

void bp_job_cache_clear(void)
{
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&job_mutex);
    if (running_job)
        return;
    g_clear_pointer(&newer_entry.block, bp_pool_free);
    g_clear_pointer(&older_entry.block, bp_pool_free);
}
