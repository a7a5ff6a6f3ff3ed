#include "cpu/backend.h"

#include "cpu/fft.h"
#include "cpu/resource-limits.h"
#include "cpu/threads.h"
#include "cpu/tiles.h"
#include "engine/pool.h"

#include <glib.h>

/* A quarter is reserved for the source image and for the host program. */
static size_t get_available_memory(void)
{
    return bp_get_resource_limits().memory_bytes / 4 * 3;
}

static const char *allocate(void **memory, size_t size)
{
    *memory = bp_pool_alloc(size, nullptr);
    return *memory ? nullptr : g_strerror(ENOMEM);
}

static const char *copy(void *destination, const void *source, size_t size)
{
    memcpy(destination, source, size);
    return nullptr;
}

static const char *clear(void *memory, size_t size)
{
    memset(memory, 0, size);
    return nullptr;
}

static bool has_fft(void)
{
    return true;
}

static const char *finish(void)
{
    return nullptr;
}

#define DEFINE_BACKEND(isa, label)                                                \
    extern const BpCpuKernel *const bp_kernels_##isa[];                           \
    static const char *launch_##isa(int kernel, BpGrid grid, const void *args)    \
    {                                                                             \
        bp_cpu_run_tiles(bp_kernels_##isa[kernel], grid, args);                   \
        return nullptr;                                                           \
    }                                                                             \
    static bool supports_fast_path_##isa(int kernel, const void *args)            \
    {                                                                             \
        return bp_kernels_##isa[kernel]->supports_fast_path(args);                \
    }                                                                             \
    static const BpBackend isa = {.name = "cpu",                                  \
                                  .description = "CPU (" label ")",               \
                                  .is_host = true,                                \
                                  .get_thread_count = bp_cpu_get_thread_count,    \
                                  .supports_fast_path = supports_fast_path_##isa, \
                                  .get_available_memory = get_available_memory,   \
                                  .allocate = allocate,                           \
                                  .free = bp_pool_free,                           \
                                  .trim = bp_pool_trim,                           \
                                  .copy = copy,                                   \
                                  .clear = clear,                                 \
                                  .launch = launch_##isa,                         \
                                  .has_fft = has_fft,                             \
                                  .run_fft = bp_cpu_run_fft,                      \
                                  .finish = finish};

#ifdef __x86_64__
DEFINE_BACKEND(avx512, "AVX-512")
DEFINE_BACKEND(avx2, "AVX2")
DEFINE_BACKEND(baseline, "SSE2")
#else
DEFINE_BACKEND(baseline, "baseline")
#endif

const BpBackend *bp_cpu_get_backend(int rank)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("x86-64-v4") && rank-- == 0)
        return &avx512;
    if (__builtin_cpu_supports("x86-64-v3") && rank-- == 0)
        return &avx2;
#endif
    return rank == 0 ? &baseline : nullptr;
}
