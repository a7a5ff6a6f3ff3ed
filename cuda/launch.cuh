/* Declarations shared by the files of the CUDA back end. */
#pragma once

#include "engine/backend.h"
#include "filters/kernel-list.h"

#include <cuda_runtime.h>
#include <type_traits>

/* All work is queued on this one stream, so freed memory can be reused at once. */
extern cudaStream_t bp_stream;

#define BP_DECLARE_LAUNCH(name, ...) void bp_launch(BpGrid grid, const struct bp_##name##_args &args);
BP_ALL_KERNELS(BP_DECLARE_LAUNCH)

#define BP_DECLARE_FAST_PATH(name) bool bp_supports_fast_path(const struct bp_##name##_args &args);
BP_FAST_PATH_KERNELS(BP_DECLARE_FAST_PATH)

/* Records `status` as the launch's result, and returns whether it is an error. CUB returns its errors instead of
 * leaving them for cudaGetLastError(). */
bool bp_cuda_record_error(cudaError_t status);

bool bp_cuda_has_fft();
const char *bp_cuda_run_fft(const BpFftBatch *batch);
void bp_cuda_clear_plans();

inline dim3 bp_count_blocks(BpGrid grid, int tile_width, int tile_height)
{
    return dim3(bp_div_up(grid.width, tile_width), bp_div_up(grid.height, tile_height), grid.depth);
}

/* Calls `function` with a value of FIRST..LAST as a compile-time constant. */
template <int FIRST, int LAST, typename Function> void bp_dispatch_constant(int value, Function function)
{
    if (value == FIRST)
        function(std::integral_constant<int, FIRST>());
    else if constexpr (FIRST < LAST)
        bp_dispatch_constant<FIRST + 1, LAST>(value, function);
}
