/* Predicts the format of a result before it is computed. */
#pragma once

#include "engine/settings.h"

/* A raw result is written to a layer or a file unchanged, with no colour management. */
static inline bool bp_result_is_raw(BpResultKind kind)
{
    return kind == BP_RESULT_LABELS || kind == BP_RESULT_DATA;
}

/* The size, channels and sample type of the result for a source like `shape`. Labels may need a wider type. */
BpImage bp_result_predict(const BpSettings *settings, const BpImage *shape);
