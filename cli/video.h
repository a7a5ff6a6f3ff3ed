/* Runs a filter chain on a stream of video frames. */
#pragma once

#include "cli/workers.h"

BpProcessMainFunc bp_run_on_video;
