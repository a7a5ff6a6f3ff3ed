/* The model was trained on images that span black to white. Other ranges are stretched to match. */
#pragma once

#include "filters/launch.h"

BpExposure bp_choose_exposure(BpJob *job, const BpImage *source);
