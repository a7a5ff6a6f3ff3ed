#pragma once

#include "engine/backend.h"

const char *bp_cpu_run_fft(const BpFftBatch *batch);
