#include "tests/core/spy.h"

#define FAULT "injected fault"

static Spy spy;
static GHashTable *sizes;

static bool fails(void)
{
    return spy.fails ? spy.fails() : ++spy.calls == spy.failing_call;
}

static size_t available(void)
{
    return spy.available      ? spy.available
           : spy.memory_limit ? spy.memory_limit - spy.bytes
                              : spy.real->get_available_memory();
}

static const char *allocate(void **memory, size_t size)
{
    const char *cause = fails() ? FAULT
                        : spy.memory_limit && spy.bytes + size > spy.memory_limit
                            ? "out of memory"
                            : spy.real->allocate(memory, size);
    if (!cause) {
        g_hash_table_insert(sizes, *memory, GSIZE_TO_POINTER(size));
        spy.bytes += size;
        spy.peak_bytes = MAX(spy.peak_bytes, spy.bytes);
    }
    return cause;
}

static void release(void *memory)
{
    spy.bytes -= GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, memory));
    g_hash_table_remove(sizes, memory);
    spy.real->free(memory);
}

static const char *copy(void *to, const void *from, size_t size)
{
    return fails() ? FAULT : spy.real->copy(to, from, size);
}

static const char *clear(void *memory, size_t size)
{
    return fails() ? FAULT : spy.real->clear(memory, size);
}

static const char *launch(int kernel, BpGrid grid, const void *args)
{
    spy.launches[kernel]++;
    if (spy.times_kernels)
        spy.real->finish();
    gint64 start = g_get_monotonic_time();
    const char *cause = fails() ? FAULT : spy.real->launch(kernel, grid, args);
    if (spy.times_kernels)
        spy.real->finish();
    spy.kernel_ms[kernel] += (double)(g_get_monotonic_time() - start) / 1000;
    return cause;
}

static bool supports_fast_path(int kernel, const void *args)
{
    return spy.fast_path_modes[kernel] ? spy.fast_path_modes[kernel] == ALWAYS
                                       : spy.real->supports_fast_path(kernel, args);
}

static bool has_fft(void)
{
    return !spy.lacks_fft && spy.real->has_fft();
}

static const char *fft(const BpFftBatch *batch)
{
    return fails() ? FAULT : spy.lacks_fft ? "cuFFT is not installed" : spy.real->run_fft(batch);
}

static const char *finish(void)
{
    const char *cause = spy.real->finish();
    return fails() ? FAULT : cause;
}

static void *allocate_pinned(size_t size)
{
    return spy.real->is_host ? NULL : spy.real->allocate_pinned(size);
}

Spy *spy_on(const BpBackend *real)
{
    if (!sizes)
        sizes = g_hash_table_new(NULL, NULL);
    bp_job_cache_clear();
    spy = (Spy){
        .backend = {"cuda", "Spy", false, real->get_thread_count, available, allocate, release, real->trim,
                    allocate_pinned, real->free_pinned, copy, clear, launch, supports_fast_path, has_fft, fft,
                    finish},
        .real = real,
    };
    return &spy;
}

#define NAME(name, ...) #name,

const char *get_kernel_name(int kernel)
{
    static const char *const names[] = {BP_ALL_KERNELS(NAME)};
    return names[kernel];
}
