/* The guide: one value per pixel, by which the KNN filter measures similarity. */
#pragma once

#include "filters/zones/classifier.h"

typedef struct {
    BpClassifier *projection; /* its one feature is the first principal component, or the only band */
    BpInterval fences;        /* values beyond them are excluded from the guide's range */
} BpGuide;

/* With `standardises`, the component does not depend on the bands' units or on their outliers. */
BpGuide bp_guide_fit(BpBands bands, bool standardises);
void bp_guide_clear(BpGuide *guide);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpGuide, bp_guide_clear)
