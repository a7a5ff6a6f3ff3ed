/* The CUDA back end: initialisation, memory and kernel dispatch. */
#include "cuda/launch.cuh"

#include <utility>

cudaStream_t bp_stream;

namespace
{

cudaMemPool_t pool;
cudaError_t library_status;

/* Returns nullptr on success. Also clears the error, so that a GPU that was out of memory can run the next job. */
const char *consume_error(cudaError_t status)
{
    if (status == cudaSuccess)
        return nullptr;
    cudaGetLastError();
    return cudaGetErrorString(status);
}

size_t get_available_memory()
{
    size_t free = 0, total = 0;
    uint64_t reserved = 0, used = 0;
    consume_error(cudaMemGetInfo(&free, &total));
    consume_error(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
    consume_error(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    return free + reserved - used;
}

void free_memory(void *memory)
{
    consume_error(cudaFreeAsync(memory, bp_stream));
}

const char *finish()
{
    return consume_error(cudaStreamSynchronize(bp_stream));
}

void trim()
{
    finish();
    bp_cuda_clear_plans();
    consume_error(cudaMemPoolTrimTo(pool, 0));
}

/* Retries after trim(): the pool's unused blocks and cuFFT's cached plans may be what fills the GPU. */
const char *allocate(void **memory, size_t size)
{
    if (!consume_error(cudaMallocFromPoolAsync(memory, size, pool, bp_stream)))
        return nullptr;
    trim();
    return consume_error(cudaMallocFromPoolAsync(memory, size, pool, bp_stream));
}

void *allocate_pinned(size_t size)
{
    void *memory;
    return consume_error(cudaMallocHost(&memory, size)) ? nullptr : memory;
}

void free_pinned(void *memory)
{
    consume_error(cudaFreeHost(memory));
}

/* The driver stages pageable memory before it returns, so an upload from there needs no synchronisation. */
const char *copy(void *destination, const void *source, size_t size)
{
    cudaPointerAttributes source_attributes = {};
    cudaError_t status = cudaPointerGetAttributes(&source_attributes, source);
    status = status ? status : cudaMemcpyAsync(destination, source, size, cudaMemcpyDefault, bp_stream);
    return status || source_attributes.type == cudaMemoryTypeUnregistered ? consume_error(status) : finish();
}

const char *clear(void *memory, size_t size)
{
    return consume_error(cudaMemsetAsync(memory, 0, size, bp_stream));
}

#define LAUNCH_CASE(name, ...)                                         \
    case BP_KERNEL_##name:                                             \
        bp_launch(grid, *static_cast<const bp_##name##_args *>(args)); \
        break;

const char *launch(int kernel, BpGrid grid, const void *args)
{
    switch (kernel) {
        BP_ALL_KERNELS(LAUNCH_CASE)
    }
    return consume_error(library_status ? std::exchange(library_status, cudaSuccess) : cudaGetLastError());
}

#define FAST_PATH_CASE(name) \
    case BP_KERNEL_##name:   \
        return bp_supports_fast_path(*static_cast<const bp_##name##_args *>(args));

bool supports_fast_path(int kernel, const void *args)
{
    switch (kernel) {
        BP_FAST_PATH_KERNELS(FAST_PATH_CASE)
    }
    return false;
}

/* Loading it tests whether this build has code for the GPU's architecture. */
__global__ void probe()
{
}

cudaError_t initialise_device(cudaDeviceProp *properties)
{
    cudaMemPoolProps pool_properties = {};
    pool_properties.allocType = cudaMemAllocationTypePinned;
    pool_properties.location = {cudaMemLocationTypeDevice, 0};
    uint64_t release_threshold = UINT64_MAX;
    cudaFuncAttributes attributes;

    cudaError_t status = cudaGetDeviceProperties(properties, 0);
    status = status ? status : cudaFuncGetAttributes(&attributes, probe);
    status = status ? status : cudaStreamCreateWithFlags(&bp_stream, cudaStreamNonBlocking);
    status = status ? status : cudaMemPoolCreate(&pool, &pool_properties);
    return status ? status : cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &release_threshold);
}

} // namespace

bool bp_cuda_record_error(cudaError_t status)
{
    library_status = status;
    return status != cudaSuccess;
}

extern "C" __attribute__((visibility("default"))) int bp_cuda_count()
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

extern "C" __attribute__((visibility("default"))) const BpBackend *bp_cuda_open(BpCudaOpenError *open_error)
{
    static cudaDeviceProp properties;
    static const BpBackend backend = {
        .name = "cuda",
        .description = properties.name,
        .is_host = false,
        .get_thread_count = nullptr,
        .get_available_memory = get_available_memory,
        .allocate = allocate,
        .free = free_memory,
        .trim = trim,
        .allocate_pinned = allocate_pinned,
        .free_pinned = free_pinned,
        .copy = copy,
        .clear = clear,
        .launch = launch,
        .supports_fast_path = supports_fast_path,
        .has_fft = bp_cuda_has_fft,
        .run_fft = bp_cuda_run_fft,
        .finish = finish,
    };
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    cudaError_t status = initialise_device(&properties);
    *open_error = {consume_error(status), driver_version > 0, status == cudaErrorMemoryAllocation};
    return status ? nullptr : &backend;
}
