/* Batched FFTs. cuFFT is several hundred megabytes, so it is loaded only when a job needs it. */
#include "cuda/launch.cuh"

#include <cufft.h>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

namespace
{

struct Cufft {
    void *library = dlopen(("libcufft.so." + std::to_string(CUFFT_VER_MAJOR)).c_str(), RTLD_NOW | RTLD_LOCAL);

#define SYMBOL(name) \
    decltype(::name) *name = library ? reinterpret_cast<decltype(::name) *>(dlsym(library, #name)) : nullptr
    SYMBOL(cufftPlanMany);
    SYMBOL(cufftSetStream);
    SYMBOL(cufftExecR2C);
    SYMBOL(cufftExecC2R);
    SYMBOL(cufftDestroy);
};

const Cufft &get_cufft()
{
    static const Cufft instance;
    return instance;
}

/* Each plan holds a work area as large as its batch, and every new image size adds a plan. */
constexpr size_t MAX_PLANS = 8;

std::recursive_mutex plans_mutex;
std::map<std::tuple<int, int, int, bool>, cufftHandle> plans;

cufftResult find_or_create_plan(const BpFftBatch *batch, cufftHandle *plan)
{
    std::tuple key = {batch->width, batch->height, batch->count, batch->inverse};
    if (auto found = plans.find(key); found != plans.end()) {
        *plan = found->second;
        return CUFFT_SUCCESS;
    }
    if (plans.size() >= MAX_PLANS && cudaStreamSynchronize(bp_stream) == cudaSuccess)
        bp_cuda_clear_plans();
    int dimensions[] = {batch->height, batch->width};
    cufftResult status = get_cufft().cufftPlanMany(plan, 2, dimensions, nullptr, 1, 0, nullptr, 1, 0,
                                                   batch->inverse ? CUFFT_C2R : CUFFT_R2C, batch->count);
    return status ? status : get_cufft().cufftSetStream(plans[key] = *plan, bp_stream);
}

} // namespace

bool bp_cuda_has_fft()
{
    return get_cufft().library;
}

const char *bp_cuda_run_fft(const BpFftBatch *batch)
{
    if (!bp_cuda_has_fft())
        return "cuFFT is not installed";
    std::lock_guard guard(plans_mutex);
    auto *spectra = reinterpret_cast<cufftComplex *>(batch->spectra);
    cufftHandle plan;
    cufftResult status = find_or_create_plan(batch, &plan);
    if (!status)
        status = batch->inverse ? get_cufft().cufftExecC2R(plan, spectra, batch->tiles)
                                : get_cufft().cufftExecR2C(plan, batch->tiles, spectra);
    if (!status)
        return nullptr;
    cudaGetLastError();
    return status == CUFFT_ALLOC_FAILED ? "cuFFT is out of memory" : "cuFFT reports an error";
}

void bp_cuda_clear_plans()
{
    std::lock_guard guard(plans_mutex);
    for (const auto &[key, plan] : plans)
        get_cufft().cufftDestroy(plan);
    plans.clear();
}
