/* Per-pixel classification. A block is a work group of warps, and a thread processes several pixels to reuse each
 * weight. */
#define BP_LANES 4
#include "cuda/vector.cuh"

#include "cuda/launch.cuh"
#include "filters/zones/scoring.h"

namespace
{

constexpr int GROUPS_PER_SM = 2, SLOT_BYTES = WARP * sizeof(BpVector), RESERVED_BYTES = 1024;
static_assert(BP_GROUP_PIXELS == WARP * BP_LANES);

/* Scratch slots that do not fit in shared memory are in `args.scratch`, which stays in the cache. */
template <bool HAS_SHARED_FEATURES>
__global__ __launch_bounds__(BP_MAX_GROUP_SIZE *WARP,
                             GROUPS_PER_SM) void classify(const __grid_constant__ bp_classify_args args,
                                                          int pixel_count, bool has_shared_scores)
{
    extern __shared__ BpVector shared_memory[];
    const int feature_slot_count = bp_count_feature_slots(&args),
              slot_count = feature_slot_count + bp_count_score_slots(&args);
    BpScratch shared_scratch = shared_memory + threadIdx.x;
    BpScratch global_scratch = bp_scratch_offset((BpVector *)args.scratch + threadIdx.x, blockIdx.x * slot_count);
    const BpWorkGroup group = {
        (int)threadIdx.y, (int)blockDim.y, HAS_SHARED_FEATURES ? shared_scratch : global_scratch,
        bp_scratch_offset(has_shared_scores ? shared_scratch : global_scratch, feature_slot_count)};
    for (int x = blockIdx.x * BP_GROUP_PIXELS; x < pixel_count; x += gridDim.x * BP_GROUP_PIXELS) {
        bp_classify_pixels(&args, args.first_pixel + x + threadIdx.x * BP_LANES, group);
        bp_group_barrier();
    }
}

int get_max_shared_bytes()
{
    int device = 0, bytes = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    return bytes;
}

} // namespace

void bp_launch(BpGrid grid, const bp_classify_args &args)
{
    const int feature_bytes = bp_count_feature_slots(&args) * SLOT_BYTES,
              total_bytes = feature_bytes + bp_count_score_slots(&args) * SLOT_BYTES;
    const int max_bytes = get_max_shared_bytes();
    const int bytes = GROUPS_PER_SM * (total_bytes + RESERVED_BYTES) <= max_bytes ? total_bytes
                      : feature_bytes <= max_bytes                                ? feature_bytes
                                                                                  : 0;
    const int group_count = bp_div_up(
        bytes == total_bytes ? grid.width : bp_min(grid.width, args.scratch_pixel_count), BP_GROUP_PIXELS);
    auto kernel = bytes ? classify<true> : classify<false>;
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    kernel<<<group_count, dim3(WARP, bp_get_group_size(&args)), bytes, bp_stream>>>(args, grid.width,
                                                                                    bytes == total_bytes);
}
