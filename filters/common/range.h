/* The minimum and maximum of floats, as a parallel reduction. */
#pragma once

#include "engine/atomics.h"
#include "engine/maths.h"

/* Each bound is a key that increases as the range widens, so a zero-initialised range is empty. */
typedef struct {
    uint32_t lowest, highest;
} BpRange;

BP_DEVICE uint32_t bp_range_encode_key(float value)
{
    int32_t bits = bp_float_to_bits(value);
    return (uint32_t)bits ^ ((uint32_t)(bits >> 31) | 0x80000000);
}

BP_DEVICE void bp_range_include(BpRange *range, float value, bool is_valid)
{
    uint32_t key = bp_range_encode_key(value), high = is_valid ? key : 0, low = is_valid ? ~key : 0;
    range->highest = high > range->highest ? high : range->highest;
    range->lowest = low > range->lowest ? low : range->lowest;
}

BP_DEVICE void bp_range_extend_atomic(uint32_t *bound, uint32_t key)
{
    for (uint32_t current = bp_atomic_load(bound); current < key;)
        current = bp_atomic_cas(bound, current, key);
}

BP_DEVICE void bp_range_merge_atomic(BpRange *shared, BpRange local)
{
    bp_range_extend_atomic(&shared->lowest, local.lowest);
    bp_range_extend_atomic(&shared->highest, local.highest);
}

/* These return NaN for an empty range. */

BP_DEVICE float bp_range_decode_key(uint32_t key)
{
    return bp_bits_to_float((int32_t)(key >> 31 ? key ^ 0x80000000 : ~key));
}

BP_DEVICE float bp_range_get_low(BpRange range)
{
    return bp_range_decode_key(~range.lowest);
}

BP_DEVICE float bp_range_get_high(BpRange range)
{
    return bp_range_decode_key(range.highest);
}
