/* What every reader of scenes does to its bands. */
#pragma once

#include "engine/scene.h"
#include "io/encoding.h"

/* The metadata items that hold a band's scale and offset. They are not applied to its samples. */
#define BP_SCALE_KEY "STORED_SCALE"
#define BP_OFFSET_KEY "STORED_OFFSET"

/* For a file of more than BP_MAX_BANDS. Returns false. */
bool bp_reject_band_count(gint64 count, GError **error);

/* Gives each band its path and, if its name is empty, one from the file's. */
void bp_bands_set_source_path(BpScene *scene, const char *path);

/* Makes the pixels where `alpha` is 0 missing in every band. */
bool bp_bands_apply_mask(BpScene *scene, const BpImage *alpha, GError **error);

/* The same with the scene's last band, which is removed. */
bool bp_bands_apply_alpha(BpScene *scene, GError **error);

/* In an RGB image of unsigned integers, a pixel is missing only if all three samples are nodata: (0, 40, 90) is a
 * colour. Makes the bands say so. */
bool bp_bands_apply_colour_nodata(BpScene *scene, GError **error);

bool bp_band_contains_nodata(const BpBand *band);

/* Copies the name, path, unit, metadata items and classes. */
void bp_band_copy_metadata(BpBand *band, const BpBand *source);

/* Whether the band has a unit, or a scale and an offset, that give its samples a physical meaning. */
bool bp_band_has_physical_scale(const BpBand *band);

/* Whether it is one band with classes. */
bool bp_scene_is_class_map(const BpScene *scene);

/* Appends a warning if `page_count` is more than 1. */
void bp_warn_of_pages(GPtrArray *warnings, const char *name, int page_count);

/* A palette lists far more classes than the band has. */
void bp_band_drop_absent_classes(BpBand *band);

/* The widest type and the nodata of the bands. If their nodata differ, floats with NaN. */
BpEncoding bp_bands_get_encoding(const BpScene *scene);

/* The narrowest type that serves all bands. */
BpSample bp_bands_get_widest_sample(const BpScene *scene);
