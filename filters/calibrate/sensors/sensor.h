/* A family of sensors. To add one, write a file with a BpSensor, and name it here, in product.c and in meson.build.
 */
#pragma once

#include "filters/calibrate/calibration.h"
#include "filters/calibrate/sensors/metadata-file.h"

typedef struct BpSensor BpSensor;

typedef struct {
    const char *name;  /* the provider's name */
    const char *alias; /* an alternative name, or nullptr */
    const char *file;  /* the name of its image, or nullptr */
    int number;        /* for the sensor's own use */
    bool is_thermal;
} BpProductBand;

/* The product that one metadata file describes. */
typedef struct {
    const BpSensor *sensor;
    BpMetadataFile *metadata;
    const char *id;  /* equal in all files of one product; may be nullptr */
    bool is_surface; /* Level 2: corrected for the atmosphere */
    GArray *bands;   /* of BpProductBand */
} BpProduct;

/* `quantity` must be valid for the band and the processing level. */
typedef struct {
    const BpProductBand *band;
    BpPhysicalQuantity quantity;
    bool applies_offset;
} BpBandRequest;

/* The patterns are regular expressions for bp_pattern_find(). */
struct BpSensor {
    const char *metadata_pattern;  /* any text before the match is the product's name */
    const char *directory_pattern; /* the path from the metadata to the images; nullptr if they are siblings */
    const char *scene_pattern;     /* in an image's name: each match must occur in its metadata */
    const char *level_patterns[2]; /* in an image's name: top of atmosphere, then surface */
    const char *auxiliary_pattern; /* in the name of a quality, angle or preview image */

    /* Fills in `product` from its metadata. Returns false if it is of another sensor family. */
    bool (*recognise_product)(BpProduct *product);
    /* Extends `calibration`, or sets `error`, which is not nullptr. */
    void (*build_calibration)(BpCalibration *calibration, const BpProduct *product, const BpBandRequest *request,
                              GError **error);
};

extern const BpSensor bp_sensor_landsat, bp_sensor_sentinel2;

/* Ends with nullptr. */
extern const BpSensor *const bp_sensors[];

/* The expression ignores case. */
GRegex *bp_pattern_compile(const char *pattern);

/* Returns all matches, each as its last group if the pattern has one. A `pattern` of nullptr matches nothing. */
GStrv bp_pattern_find(const char *pattern, const char *text);
bool bp_pattern_matches(const char *pattern, const char *text);

/* Word boundaries in a name. Unlike \b, these treat an underscore as a separator. */
#define BP_WORD_START "(?<![A-Z0-9])"
#define BP_WORD_END "(?![A-Z0-9])"
