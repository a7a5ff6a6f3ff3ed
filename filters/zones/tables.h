/* Area and accuracy tables of a map of zones. `selection`, which may be nullptr, limits the pixels counted. */
#pragma once

#include "engine/analysis.h"

BpTable *bp_tabulate_areas(const BpBand *zones, const BpImage *selection, double pixel_area);

typedef struct {
    BpTable *confusion;
    double overall, kappa;
    size_t excluded_count; /* test pixels that were excluded, since they are training pixels too */
} BpAccuracy;

/* `training` may be nullptr. */
bool bp_measure_accuracy(BpAccuracy *accuracy, const BpBand *zones, const BpBand *test, const BpBand *training,
                         const BpImage *selection, GError **error);
