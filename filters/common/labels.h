/* Label images, which assign classes to pixels. */
#pragma once

#include "engine/analysis.h"

/* Converts `image`, a band of class numbers or an image with a colour per class, to one U8 band with classes sorted
 * by number. Classes of the same name are merged into the first, with a warning. `image` must have the size of
 * `source`, and `role` names it in messages. Unlabelled pixels hold the band's nodata: 0, unless that is a class.
 */
BpScene *bp_labels_read(const BpScene *image, const BpScene *source, const char *role, BpResults *results,
                        GError **error);

/* Fails if `image` and `source` differ in size. */
bool bp_check_same_size(const BpScene *image, const BpScene *source, const char *role, GError **error);

/* Adds a class whose name and colour are derived from `number`. */
void bp_band_add_default_class(BpBand *band, int number);

static inline const BpClass *bp_classes_get(const GArray *classes, guint index)
{
    return &g_array_index(classes, BpClass, index);
}

/* These return nullptr if no class matches, or if `classes` is nullptr. */
const BpClass *bp_classes_find_by_number(const GArray *classes, int number);
const BpClass *bp_classes_find_by_name(const GArray *classes, const char *name);

/* Returns the nodata value for a map of `classes`: 0, or else the highest unused class number. */
int bp_classes_choose_nodata(const GArray *classes);

/* Computes the histogram of the U8 image `labels`. With a `selection`, only pixels that are at least half selected
 * count. */
void bp_labels_count(const BpImage *labels, const BpImage *selection, size_t counts[BP_MAX_CLASSES + 1]);

#define BP_SELECTION_THRESHOLD 128
