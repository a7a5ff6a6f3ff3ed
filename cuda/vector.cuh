/* The vectors of engine/vector.h on a GPU: the BP_LANES pixels of one thread. Define BP_LANES before including
 * this. */
#pragma once

#include "engine/samples.h"

#define BP_FOR_EACH_LANE(lane) \
    BP_UNROLL                  \
    for (int lane = 0; lane < BP_LANES; lane++)

namespace
{

template <typename Lane> struct alignas(sizeof(Lane) * BP_LANES) Lanes {
    Lane lane[BP_LANES];

    Lanes() = default;

    __device__ __forceinline__ Lanes(Lane value)
    {
        BP_FOR_EACH_LANE (i)
            lane[i] = value;
    }
};

using BpVector = Lanes<float>;
using BpMask = Lanes<bool>;

#define BP_LANEWISE(Result, signature, expression) \
    __device__ __forceinline__ Result signature    \
    {                                              \
        Result result;                             \
        BP_FOR_EACH_LANE (i)                       \
            result.lane[i] = expression;           \
        return result;                             \
    }

#define BP_OPERATOR(Result, Operand, op) \
    BP_LANEWISE(Result, operator op(Operand a, Operand b), a.lane[i] op b.lane[i])

#define BP_ARITHMETIC(op)                                                   \
    BP_OPERATOR(BpVector, BpVector, op)                                     \
    __device__ __forceinline__ void operator op##=(BpVector &a, BpVector b) \
    {                                                                       \
        a = a op b;                                                         \
    }

BP_ARITHMETIC(+)
BP_ARITHMETIC(-)
BP_OPERATOR(BpVector, BpVector, *)
BP_OPERATOR(BpVector, BpVector, /)
BP_OPERATOR(BpMask, BpVector, <)
BP_OPERATOR(BpMask, BpVector, <=)
BP_OPERATOR(BpMask, BpVector, ==)
BP_OPERATOR(BpMask, BpVector, !=)
BP_OPERATOR(BpMask, BpVector, >=)
BP_OPERATOR(BpMask, BpVector, >)
BP_OPERATOR(BpMask, BpMask, &)
BP_OPERATOR(BpMask, BpMask, |)

BP_LANEWISE(BpVector, bp_vector_splat(float value), value)
BP_LANEWISE(BpVector, bp_vector_min(BpVector a, BpVector b), fminf(a.lane[i], b.lane[i]))
BP_LANEWISE(BpVector, bp_vector_max(BpVector a, BpVector b), fmaxf(a.lane[i], b.lane[i]))
BP_LANEWISE(BpVector, bp_vector_fma(float a, BpVector b, BpVector c), fmaf(a, b.lane[i], c.lane[i]))
BP_LANEWISE(BpVector, bp_vector_select(BpMask mask, BpVector a, BpVector b), mask.lane[i] ? a.lane[i] : b.lane[i])
BP_LANEWISE(BpVector, bp_vector_load(const float *values), values[i])

template <typename Sample>
BP_LANEWISE(BpVector, bp_widen(const Sample *samples), (float)samples[i])

/* Branches on `sample` outside the lane loop, so that all lanes load at once. */
__device__ __forceinline__ BpVector bp_vector_convert(const void *samples, size_t first, BpSample sample)
{
    return sample == BP_U8    ? bp_widen((const uint8_t *)samples + first)
           : sample == BP_U16 ? bp_widen((const uint16_t *)samples + first)
           : sample == BP_U32 ? bp_widen((const uint32_t *)samples + first)
                              : bp_widen((const float *)samples + first);
}

__device__ __forceinline__ void bp_vector_store(float *values, BpVector vector)
{
    BP_FOR_EACH_LANE (i)
        values[i] = vector.lane[i];
}

__device__ __forceinline__ bool bp_mask_any(BpMask mask)
{
    bool any = false;
    BP_FOR_EACH_LANE (i)
        any |= mask.lane[i];
    return any;
}

/* The threads of a warp interleave their scratch memory. */
constexpr int WARP = 32, BP_SCRATCH_PITCH = WARP;

} // namespace
