/* Coordinate mapping for resampling, in 32.32 fixed point, so that it is exact at any size on any device. */
#pragma once

#include "engine/kernel.h"

#define BP_FIXED_POINT_ONE ((int64_t)1 << 32)

/* Source pixels per target pixel. */
typedef struct {
    int64_t x, y;
} BpScaleFactor;

BP_INLINE BpScaleFactor bp_make_scale_factor(int source_width, int source_height, int target_width,
                                             int target_height)
{
    BpScaleFactor scale = {source_width * BP_FIXED_POINT_ONE / target_width,
                           source_height * BP_FIXED_POINT_ONE / target_height};
    return scale;
}

typedef struct {
    int integer;
    float fraction;
} BpPosition;

BP_DEVICE BpPosition bp_split_fixed_point(int64_t fixed)
{
    BpPosition position = {(int)(fixed >> 32), (float)(int)((uint32_t)fixed >> 8) * 0x1p-24f};
    return position;
}

/* Maps the centre of target pixel `index` to source coordinates whose integers are pixel centres. */
BP_DEVICE BpPosition bp_map_pixel_centre(int index, int64_t step)
{
    return bp_split_fixed_point(index * step + step / 2 - BP_FIXED_POINT_ONE / 2);
}

/* Returns the source pixel that contains the centre of target pixel `index`, and the offset within it. */
BP_DEVICE BpPosition bp_locate_pixel_centre(int index, int64_t step)
{
    return bp_split_fixed_point(index * step + step / 2);
}

BP_DEVICE int bp_get_nearest_source_index(int index, int64_t step)
{
    return bp_locate_pixel_centre(index, step).integer;
}

/* Returns the first target pixel whose centre lies at or after the fixed-point source coordinate `position`. */
BP_DEVICE int bp_get_first_target_at_position(int64_t position, int64_t step)
{
    return (int)((position + (step - 1) / 2) / step);
}

/* Returns the first target pixel whose centre lies at or after the centre of source pixel `index`. */
BP_DEVICE int bp_get_first_target_at_centre(int index, int64_t step)
{
    return index < 0 ? 0
                     : bp_get_first_target_at_position(index * BP_FIXED_POINT_ONE + BP_FIXED_POINT_ONE / 2, step);
}

/* The source pixels that one target pixel covers. The first and the last may be covered in part. */
typedef struct {
    int first, last;
    float first_coverage, last_coverage;
} BpSourceSpan;

BP_DEVICE BpSourceSpan bp_get_source_span(int index, int64_t step)
{
    BpPosition start = bp_split_fixed_point(index * step), end = bp_split_fixed_point((index + 1) * step - 1);
    BpSourceSpan span = {start.integer, end.integer, 1 - start.fraction, end.fraction + 0x1p-24f};
    return span;
}

BP_DEVICE float bp_span_get_coverage(BpSourceSpan span, int index)
{
    return index == span.first ? span.first_coverage : index == span.last ? span.last_coverage : 1;
}

/* Catmull-Rom interpolation between `b` and `c`. */
BP_DEVICE float bp_interpolate_cubic(float a, float b, float c, float d, float t)
{
    float complement = 1 - t, tangent_weight = -.5f * t * complement;
    float smoothstep = t * t * bp_fma(-2, t, 3);
    return bp_fma(tangent_weight * t, d - b, bp_fma(tangent_weight * complement, a - c, bp_lerp(b, c, smoothstep)));
}
