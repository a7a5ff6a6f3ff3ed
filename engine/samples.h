/* Single samples of any type as floats. */
#pragma once

#include "engine/kernel.h"

/* The sample value of white, or of opaque. */
BP_INLINE float bp_get_full_scale(BpSample sample)
{
    return sample == BP_U8 ? 255 : sample == BP_U16 ? 65535 : sample == BP_U32 ? 0x1p32f : 1;
}

BP_DEVICE float bp_load_sample(const void *samples, size_t index, BpSample sample)
{
    return sample == BP_U8    ? (float)((const uint8_t *)samples)[index]
           : sample == BP_U16 ? (float)((const uint16_t *)samples)[index]
           : sample == BP_U32 ? (float)((const uint32_t *)samples)[index]
                              : ((const float *)samples)[index];
}

/* `value` must be within the range of `sample`, and below 2³¹. */
BP_DEVICE void bp_store_sample(void *samples, size_t index, BpSample sample, float value)
{
    if (sample == BP_U8)
        ((uint8_t *)samples)[index] = (uint8_t)(int)(value + .5f);
    else if (sample == BP_U16)
        ((uint16_t *)samples)[index] = (uint16_t)(int)(value + .5f);
    else if (sample == BP_U32)
        ((uint32_t *)samples)[index] = (uint32_t)(int)(value + .5f);
    else
        ((float *)samples)[index] = value;
}
