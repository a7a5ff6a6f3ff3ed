/* Timing an analysis on a plain image, from host memory to host memory. */
#pragma once

#include "tests/core/harness.h"

/* With `is_selected`, the middle quarter of the image is. */
double time_analysis_ms(const BpSettings *settings, const BpImage *image, bool is_selected, double seconds);
