#include "engine/device.h"

#include "cpu/backend.h"
#include "cpu/threads.h"
#include "engine/backends.h"
#include "engine/error.h"
#include "engine/job.h"
#include "engine/modules.h"
#include "engine/pool.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#define CUDA_MODULE "cuda/libbipole-cuda.so"
#define RETRY_SECONDS 3 /* a failed start is as slow as a successful one */

const BpParam bp_param_device = {
    .name = "device",
    .label = N_("Device"),
    .help = N_("Where the work runs. Automatic takes the GPU where that is faster, and the CPU if the GPU fails"),
    .type = BP_PARAM_CHOICE,
    .advanced = true,
    .choices =
        (const BpChoice[]){{"auto", N_("Automatic")}, {"cpu", N_("CPU")}, {"cuda", N_("NVIDIA GPU")}, {nullptr}},
};

/* Starting CUDA takes half a second, so callers that do not need the GPU must not take this mutex. */
static GMutex gpu_start_mutex;
static GError *gpu_error;
static const BpBackend *_Atomic cpu, *_Atomic gpu;
static atomic_bool keep_warm;

/* The module is never closed: CUDA cannot be unloaded from a running process. */
static const BpBackend *open_cuda(GError **error)
{
    if (!BP_HAS_CUDA) {
        g_set_error(error, BP_ERROR, BP_ERROR_NO_DRIVER, _("Bipole was built without CUDA"));
        return nullptr;
    }
    BpCudaOpen *open = (BpCudaOpen *)bp_module_find_symbol(CUDA_MODULE, "bp_cuda_open");
    if (!open) {
        g_set_error(error, BP_ERROR, BP_ERROR_DEVICE, _("The CUDA module cannot be loaded: %s"), dlerror());
        return nullptr;
    }
    BpCudaOpenError open_error;
    const BpBackend *backend = open(&open_error);
    if (!backend && open_error.has_driver)
        g_set_error(error, BP_ERROR, open_error.is_out_of_memory ? BP_ERROR_MEMORY : BP_ERROR_DEVICE,
                    _("The GPU cannot be used: %s"), open_error.reason);
    else if (!backend)
        g_set_error(error, BP_ERROR, BP_ERROR_NO_DRIVER,
                    _("The GPU cannot be used: no NVIDIA driver is installed"));
    return backend;
}

/* Retries after RETRY_SECONDS if the GPU was out of memory: it may have some later, and GIMP stays open for days.
 */
static void start_gpu_if_due(void)
{
    static gint64 retry_time;
    if (g_error_matches(gpu_error, BP_ERROR, BP_ERROR_MEMORY) && g_get_monotonic_time() > retry_time)
        g_clear_error(&gpu_error);
    if (gpu || gpu_error)
        return;
    gpu = open_cuda(&gpu_error);
    retry_time = g_get_monotonic_time() + RETRY_SECONDS * G_TIME_SPAN_SECOND;
}

const BpBackend *bp_backend_open(BpDeviceChoice device, GError **error)
{
    if (device != BP_DEVICE_CUDA)
        return cpu ? cpu : (cpu = bp_cpu_get_backend(0));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gpu_start_mutex);
    start_gpu_if_due();
    if (!gpu)
        g_propagate_error(error, g_error_copy(gpu_error));
    return gpu;
}

bool bp_backend_is_gpu_start_amortised(void)
{
    return gpu || keep_warm;
}

const BpBackend *bp_backend_get_warm_gpu(void)
{
    return keep_warm ? gpu : nullptr;
}

void bp_backend_replace(BpDeviceChoice device, const BpBackend *backend)
{
    *(device == BP_DEVICE_CUDA ? &gpu : &cpu) = backend;
}

const char *bp_device_describe(BpDeviceChoice device, GError **error)
{
    const BpBackend *backend = bp_backend_open(device, error);
    return backend ? backend->description : nullptr;
}

int bp_devices_count_gpus(void)
{
    BpCudaCount *count_gpus =
        BP_HAS_CUDA ? (BpCudaCount *)bp_module_find_symbol(CUDA_MODULE, "bp_cuda_count") : nullptr;
    return count_gpus ? count_gpus() : 0;
}

void bp_devices_keep_warm(void)
{
    keep_warm = true;
}

void bp_devices_release_memory(void)
{
    bp_job_cache_clear();
    bp_pool_trim();
    if (gpu)
        gpu->trim();
}

void bp_devices_set_thread_count(int thread_count)
{
    bp_cpu_set_thread_count(thread_count);
}

int bp_devices_get_thread_count(void)
{
    return bp_cpu_get_thread_count();
}
