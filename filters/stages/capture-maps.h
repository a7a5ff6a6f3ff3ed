/* Converts stage captures to named maps. */
#pragma once

#include "engine/analysis.h"
#include "filters/stages/capture.h"

/* The name and the title of each BpModelStage, after a first entry that selects all stages. */
extern const BpChoice bp_stage_choices[];

/* `stack` is the result of bp_capture_export(), and `size` is the source's shape at the working size. */
bool bp_capture_add_to_results(BpResults *results, const BpStageCapture *capture, const BpImage *stack,
                               const BpScene *source, const BpImage *size, GError **error);
