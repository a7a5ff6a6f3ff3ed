/* The range of a source's values, and its outliers, as the edge filters and the vision model both define them.
 * Sources are grey or RGB, of any sample type but U32. docs/range.md describes the rule. */
#pragma once

#include "filters/common/inspection.h"

/* In raw sample values. */
typedef struct {
    double low, high; /* without outliers; equal if the source is constant or has no visible pixel */
    double level;     /* the quantisation step; differences of a few levels may be banding */
    double noise;     /* the standard deviation of the noise */
    double max_step;  /* the largest difference within 3x3 pixels, without spikes */
    double white;     /* the full scale of the sample type */
    bool is_nominal;  /* the values lie mostly within 0..white */
    bool is_8_bit;    /* they are multiples of white / 255, whatever the sample type */
    bool is_scanned;  /* every pixel was read. Otherwise `noise` and the outliers are unknown */
    bool has_outliers;
    BpOutlierLimits outlier_limits;
} BpSourceRange;

/* Reads a few hundred pixels if they show that the source fills its type, and otherwise all of them. */
BpSourceRange bp_measure_range(BpJob *job, const BpImage *source);

/* Whether the source spans enough of 0..white to be used unscaled. A constant source does. */
bool bp_range_fills_type(const BpSourceRange *range);

/* `high - low`, widened to at least `min_level_count` levels and to well above the noise. */
double bp_range_get_span(const BpSourceRange *range, int min_level_count);

/* The step height that a threshold of 1 stands for. */
double bp_range_get_full_scale(const BpSourceRange *range);

typedef enum { BP_ALL_OUTLIERS, BP_SPIKES_ONLY } BpOutlierKinds;

/* Returns a copy of the source in which outliers are replaced from their surroundings, for statistics that they
 * must not affect. Returns the source itself if it has none. */
BpImage bp_remove_outliers(BpJob *job, const BpInspectedSource *source, BpSourceRange range, BpOutlierKinds kinds);
