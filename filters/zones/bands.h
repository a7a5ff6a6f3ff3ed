/* The bands of a scene that `zones` and `knn` read, with the values that mark their missing pixels. */
#pragma once

#include "engine/analysis.h"
#include "filters/common/nodata.h"

typedef struct {
    const BpBand *band;
    int index;           /* in the scene */
    double nodata, fill; /* both mark a missing pixel; NaN if unused */
} BpInputBand;

typedef struct {
    const BpScene *scene;
    int count;
    BpInputBand *items;
} BpBands;

/* All bands of `scene`, without fill values. `nodata` has a value for each. */
BpBands bp_bands_new(const BpScene *scene, const double *nodata);
void bp_bands_clear(BpBands *bands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpBands, bp_bands_clear)

/* Sets each band's `fill` to its product's fill value, or to an untagged one. */
void bp_bands_detect_fill(BpBands bands, BpResults *results);

/* Removes the bands that are flagged as bad or have no valid pixel, with a warning, unless all are such. */
void bp_bands_remove_bad(BpBands *bands, BpResults *results);

/* Whether the band is flagged as bad or has no valid pixel. */
bool bp_input_band_is_bad(const BpInputBand *input);

/* Returns NaN for a missing pixel. */
double bp_input_band_read(const BpInputBand *input, size_t pixel);

/* Reads one pixel of all bands. Returns false if it is missing in any. */
bool bp_bands_read(BpBands bands, size_t pixel, double *values);
