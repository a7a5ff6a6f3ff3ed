/* Preloaded into GIMP and its plug-ins, it replaces the GPU back end with the spy, with the real GPU behind it if
 * there is one. A test controls and inspects it through the file $BIPOLE_MOCK_GPU_CONTROL. */
#include "engine/pool.h"
#include "tests/core/spy.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

/* tests/gimp/mock_gpu.py has the same fields. Calls are the device's, blocks are the host's, and both count from 1.
 */
static struct {
    atomic_llong failing_call, failing_block, fatal_block, memory_limit, bypasses_cache;
    atomic_llong calls, blocks, held_blocks, device_bytes, trims;
} *control;

static Spy *spy;
static BpBackend mock_backend;

__attribute__((constructor)) static void map_control_file(void)
{
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED,
                   open(g_getenv("BIPOLE_MOCK_GPU_CONTROL"), O_RDWR | O_CLOEXEC), 0);
    bp_devices_keep_warm(); /* or `auto` would leave small images to the CPU */
}

static bool next_call_fails(void)
{
    return ++control->calls == control->failing_call;
}

/* Every job ends with it. */
static const char *finish(void)
{
    control->device_bytes = (long long)spy->bytes;
    return spy->backend.finish();
}

static void trim(void)
{
    spy->backend.trim();
    control->trims++;
}

const BpBackend *bp_backend_open(BpDeviceChoice device, GError **error)
{
    if (device == BP_DEVICE_CUDA && !spy) {
        spy = spy_on(REAL(bp_backend_open)(device, NULL) ?: bp_backend_open(BP_DEVICE_CPU, NULL));
        spy->fails = next_call_fails;
        mock_backend = spy->backend;
        mock_backend.finish = finish;
        mock_backend.trim = trim;
        bp_backend_replace(device, &mock_backend);
    }
    if (spy)
        spy->memory_limit = control->memory_limit;
    return REAL(bp_backend_open)(device, error);
}

void *bp_pool_alloc(size_t size, const BpBackend *pinning_backend)
{
    long long block = ++control->blocks;
    if (block == control->fatal_block)
        raise(SIGKILL);
    void *memory = block == control->failing_block ? NULL : REAL(bp_pool_alloc)(size, pinning_backend);
    control->held_blocks += memory != NULL;
    return memory;
}

void bp_pool_free(void *memory)
{
    control->held_blocks--;
    REAL(bp_pool_free)(memory);
}

void *bp_job_cache_lookup(const BpJob *job, uint64_t digest)
{
    return control->bypasses_cache ? NULL : REAL(bp_job_cache_lookup)(job, digest);
}
