/* Removes the fragments that border refinement disconnects from their regions. */
#pragma once

#include "filters/segment/paint.h"

/* Gives each fragment in `basins`, a map on the device, to an adjacent region. A fragment is a 4-connected
 * component that is not the largest of its region and has at most `cut->max_fragment_area` pixels. Cuts stay
 * nested. */
void bp_remove_fragments(BpJob *job, const BpCut *cut, BpIntPlane basins);
