/* The source of `knn` as labels. */
#pragma once

#include "filters/zones/bands.h"

/* Whether all bands hold only non-negative integers. */
bool bp_bands_hold_labels(BpBands bands);

typedef struct {
    BpBands bands;   /* one band of unsigned integers */
    BpScene *copy;   /* holds that band, unless it is the source's own */
    double nodata;   /* for the missing pixels of the result */
    GArray *classes; /* nullptr if the labels have no names or colours */
    bool is_colour;  /* the source has a colour for each class */
} BpLabelSource;

/* 0 is a label where nodata is another number, and in a mask without nodata. Otherwise it is missing. */
bool bp_label_source_open(BpLabelSource *labels, BpBands source, BpResults *results, GError **error);
void bp_label_source_clear(BpLabelSource *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpLabelSource, bp_label_source_clear)
