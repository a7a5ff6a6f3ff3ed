/* The georeference of a pixel grid. Unlike a BpGeoreference it owns no memory, and can be marked as lost. */
#pragma once

#include "engine/scene.h"

typedef struct {
    const char *crs; /* interned WKT, or nullptr */
    double transform[6];
    double pixel_area;
    bool is_lost; /* an edit has made the georeference unknown; the other fields are then zero */
} BpLocation;

#define BP_LOST_LOCATION ((BpLocation){.is_lost = true})

BpLocation bp_location_from_georeference(const BpGeoreference *georeference);

/* The caller frees the returned CRS string. */
BpGeoreference bp_location_to_georeference(const BpLocation *location);

bool bp_location_has_transform(const BpLocation *location);
bool bp_location_is_known(const BpLocation *location);

/* The location of another grid, whose coordinates `transform` maps to those of this one. */
BpLocation bp_location_transform(const BpLocation *location, const double transform[6]);

/* The location of the grid that starts at the pixel (x, y). */
BpLocation bp_location_translate(const BpLocation *location, int x, int y);

/* Finds the pixel of `location` at which `other` starts. Returns false if that is no whole pixel. */
bool bp_location_find_offset(const BpLocation *location, const BpLocation *other, int *x, int *y);

/* Whether `a` and `b` map the centre of a `width` x `height` grid to the same point. */
bool bp_location_has_same_centre(const BpLocation *a, const BpLocation *b, int width, int height);

/* Whether `a` and `b` are known, and differ by more than a quarter of a pixel on a `width` x `height` grid. */
bool bp_location_conflicts(const BpLocation *a, const BpLocation *b, int width, int height);

/* Sets the error for two named inputs whose locations conflict, and returns false. */
bool bp_set_location_error(GError **error, const char *name, const BpLocation *location, const char *other_name,
                           const BpLocation *other);
