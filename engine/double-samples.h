/* Single samples of any type as doubles, which hold them all exactly. */
#pragma once

#include "engine/pixels.h"

/* The sample value of white, or of opaque. */
BP_INLINE double bp_get_full_scale_double(BpSample sample)
{
    return sample == BP_U8 ? UINT8_MAX : sample == BP_U16 ? UINT16_MAX : sample == BP_U32 ? UINT32_MAX : 1;
}

BP_INLINE double bp_load_double(const void *row, BpSample sample, size_t index)
{
    switch (sample) {
    case BP_U8:
        return ((const uint8_t *)row)[index];
    case BP_U16:
        return ((const uint16_t *)row)[index];
    case BP_U32:
        return ((const uint32_t *)row)[index];
    default:
        return ((const float *)row)[index];
    }
}

BP_INLINE void bp_store_double(void *row, BpSample sample, size_t index, double value)
{
    switch (sample) {
    case BP_U8:
        ((uint8_t *)row)[index] = (uint8_t)value;
        break;
    case BP_U16:
        ((uint16_t *)row)[index] = (uint16_t)value;
        break;
    case BP_U32:
        ((uint32_t *)row)[index] = (uint32_t)value;
        break;
    default:
        ((float *)row)[index] = (float)value;
    }
}
