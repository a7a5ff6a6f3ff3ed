#pragma once

#include "filters/launch.h"

/* Replaces each NaN by a smooth blend of the surrounding values, which creates no false edge. */
void bp_inpaint_nodata(BpJob *job, BpPlanes planes);
