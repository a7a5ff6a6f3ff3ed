/* Polyline simplification. */
#pragma once

#include "filters/trace/trace.h"

/* Appends to `simplified` both ends of `chain`, and enough vertices between them to pass within `tolerance` of all.
 */
void bp_simplify_polyline(const BpVertex *chain, guint count, double tolerance, GArray *simplified);
