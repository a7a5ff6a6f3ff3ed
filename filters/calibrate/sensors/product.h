/* Which product an image belongs to, and which of its bands it is. */
#pragma once

#include "engine/scene.h"
#include "filters/calibrate/sensors/sensor.h"

BpProduct *bp_product_read(const char *path, GError **error);
void bp_product_free(BpProduct *product);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpProduct, bp_product_free)

typedef enum { BP_PRODUCT_MISMATCH, BP_PRODUCT_UNCERTAIN, BP_PRODUCT_MATCH } BpProductMatch;

/* Whether the name of an image or layer contains a scene identifier. */
bool bp_name_has_scene_id(const char *name);

/* Returns the first band ID in `name`, without its prefix: "4" for B04. Returns nullptr if there is none. */
char *bp_name_find_band_id(const char *name);

/* Whether `calibrate` made the band. */
bool bp_band_is_calibrated(const BpBand *band);

/* Whether the band holds a product's raw values, of which 0 is fill. Decided by its names, or else by sidecar
 * metadata, whose path is then added to `dependencies`. */
bool bp_band_has_product_fill(const BpBand *band, GPtrArray *dependencies);

/* Whether the image or layer `name` belongs to `product`. */
BpProductMatch bp_product_match_name(const BpProduct *product, const char *name);

/* Whether `name` contains `part` as whole words, ignoring case. */
bool bp_name_contains(const char *name, const char *part);

/* Finds and reads the metadata in the image's directory or at the root of its product. `name` is the image's or its
 * layer's. */
BpProduct *bp_product_find_for_image(const char *image_path, const char *name, BpProductMatch *match,
                                     GError **error);

/* Finds a band by its name or alias, as given in the `band` parameter. */
const BpProductBand *bp_product_find_band(const BpProduct *product, const char *name, GError **error);

/* Finds the band that an image or layer `name` contains. Returns nullptr without an error if there is none. */
const BpProductBand *bp_product_find_band_in_name(const BpProduct *product, const char *name, GError **error);

/* Rejects a quantity that the band or the processing level does not have. */
bool bp_product_build_calibration(BpCalibration *calibration, const BpProduct *product,
                                  const BpBandRequest *request, GError **error);
