/* How a file stores its samples. Filters compute with the four types of BpSample, and a result that is still the
 * source's image goes back to the source's encoding. */
#pragma once

#include "engine/double-samples.h"

#include <glib.h>

typedef enum {
    BP_FILE_U8 = BP_U8,
    BP_FILE_U16 = BP_U16,
    BP_FILE_U32 = BP_U32,
    BP_FILE_F32 = BP_F32,

    /* These are F32 in memory. */
    BP_FILE_I8,
    BP_FILE_I16,
    BP_FILE_I32,
    BP_FILE_I64,
    BP_FILE_U64,
    BP_FILE_F64,
    BP_FILE_SAMPLE_COUNT
} BpFileSample;

typedef struct {
    BpFileSample sample;
    double white_level;   /* of unsigned integers that do not fill their type, such as 4095; otherwise 0 */
    double nodata;        /* exact, if all bands share it; otherwise NaN */
    bool starts_with_rgb; /* any bands after the first three are not colours */

    /* If not null, each band but alpha holds ranks in the BpRankTable of the same index: see io/ranks.h. */
    GPtrArray *rank_tables;
} BpEncoding;

static inline BpSample bp_get_memory_sample(BpFileSample sample)
{
    return (BpSample)MIN(sample, BP_FILE_F32);
}

static inline bool bp_file_sample_is_float(BpFileSample sample)
{
    return sample == BP_FILE_F32 || sample == BP_FILE_F64;
}

/* The stored number that means white: 1 for signed integers too, which have no such convention. */
static inline double bp_get_white_level(const BpEncoding *encoding)
{
    return encoding->white_level ?: bp_get_full_scale_double(bp_get_memory_sample(encoding->sample));
}

/* 1, 2 or 4 if a TIFF shows the samples rightly only when they are packed; otherwise 0. Few programs read other
 * depths. */
static inline int bp_get_packed_bit_depth(const BpEncoding *encoding)
{
    double level = encoding->white_level;
    return level == 1 ? 1 : level == 3 ? 2 : level == 15 ? 4 : 0;
}

static inline bool bp_is_same_nodata(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}
