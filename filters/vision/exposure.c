#include "filters/vision/exposure.h"

#include "filters/common/source-range.h"

/* The stretched range spans at least this many levels, since quantisation steps would otherwise become edges. */
static constexpr int MIN_LEVEL_COUNT = 96;

BpExposure bp_choose_exposure(BpJob *job, const BpImage *source)
{
    const BpSourceRange range = bp_measure_range(job, source);
    if (bp_range_fills_type(&range))
        return (BpExposure){(float)(1 / range.white), 0};
    double gain = 1 / bp_range_get_span(&range, MIN_LEVEL_COUNT);
    return (BpExposure){(float)gain, (float)(.5 - gain * (range.low + range.high) / 2)};
}
